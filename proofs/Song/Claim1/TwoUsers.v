(** The rate of two users with direct gains a and d, cross gain c, and powers x and y.

    - [stronger_alone_is_best]: the true labels of the channels (22).
    - [silence_is_locally_best]: Step 1 of the proof of Claim 1. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

(** Minus one sample's part of (25). *)
Definition rate2 (a d c x y : R) : R := ln (1 + a * x / (c * y + 1)) + ln (1 + d * y / (c * x + 1)).

(** Its derivative in x. The one in y is [slope2 d a c y x]. *)
Definition slope2 (a d c x y : R) : R :=
  a / (a * x + (c * y + 1)) - d * y / (d * y + (c * x + 1)) / (c * x + 1) * c.

Lemma rate2_swap a d c x y : rate2 a d c x y = rate2 d a c y x.
Proof. apply Rplus_comm. Qed.

Lemma rate2_alone a d c x : rate2 a d c x 0 = ln (1 + a * x).
Proof.
  unfold rate2, Rdiv. rewrite !Rmult_0_r, Rmult_0_l, Rplus_0_r, Rplus_0_l, ln_1, Rinv_1.
  now rewrite Rmult_1_r, Rplus_0_r.
Qed.

Lemma slope2_alone a d c x : slope2 a d c x 0 = a / (1 + a * x).
Proof. unfold slope2, Rdiv. replace (a * x + (c * 0 + 1)) with (1 + a * x) by ring. ring. Qed.

Lemma sinr_nonneg a c x y : 0 <= a -> 0 <= c -> 0 <= x -> 0 <= y -> 0 <= a * x / (c * y + 1).
Proof. intros. apply Rdiv_le_0_compat; nra. Qed.

Section TrueLabel.
  Variables a d c x y : R.
  Hypotheses (ordered : 0 < d < a) (dominant : a < c) (strong : 4 * d < a * c).
  Hypotheses (x_feasible : 0 <= x <= 1) (y_feasible : 0 < y <= 1).

  (** The product of the two factors 1 + SINR stays under 1 + a, with denominators cleared. *)
  Lemma sharing_loses : d * y * (1 + c * y + a * x) < a * (1 - x + c * y) * (1 + c * x).
  Proof.
    assert (0 <= c * x /\ 0 < c * y /\ 0 < d * y) as (cx & cy & dy) by (repeat split; nra).
    apply Rle_lt_trans with (d * y * (1 + c * y + c * x)); [apply Rmult_le_compat_l; nra|].
    destruct (Rle_dec c 3) as [small|large].
    - assert (c * y <= 3) by nra.
      apply Rle_lt_trans with (d * y * (4 * (1 + c * x))); [apply Rmult_le_compat_l; nra|].
      assert (4 * d * y < a * (1 - x + c * y)) by nra. nra.
    - assert (0 <= (c * c - c - 1) * (x * y)) by (apply Rmult_le_pos; nra).
      assert (y * (1 + c * y + c * x) <= (1 - x + c * y) * (1 + c * x)) by nra.
      assert (0 < y * (1 + c * y + c * x)) by nra. nra.
  Qed.

  Lemma sharing_is_worse : rate2 a d c x y < ln (1 + a).
  Proof.
    assert (0 <= a * x / (c * y + 1)) by (apply sinr_nonneg; lra).
    assert (0 <= d * y / (c * x + 1)) by (apply sinr_nonneg; lra).
    unfold rate2. rewrite <- ln_mult by lra. apply ln_increasing; [nra|].
    apply Rminus_lt_0.
    replace (1 + a - _)
      with ((a * (1 - x + c * y) * (1 + c * x) - d * y * (1 + c * y + a * x))
            / ((c * x + 1) * (c * y + 1))) by (field; nra).
    pose proof sharing_loses. apply Rdiv_lt_0_compat; [lra|apply Rmult_lt_0_compat; nra].
  Qed.
End TrueLabel.

Theorem stronger_alone_is_best a d c x y :
  0 < d < a -> a < c -> 4 * d < a * c -> 0 <= x <= 1 -> 0 <= y <= 1 -> ~ (x = 1 /\ y = 0) ->
  rate2 a d c x y < rate2 a d c 1 0.
Proof.
  intros ordered dominant strong x_feasible [[on| <-] limit] elsewhere; rewrite !rate2_alone.
  - rewrite Rmult_1_r. now apply sharing_is_worse.
  - apply ln_increasing; nra.
Qed.

Lemma ln_below_tangent u v : 0 < u -> 0 < v -> ln u <= ln v + (u - v) / v.
Proof.
  intros. pose proof (exp_ineq1_le (ln (u / v))) as tangent.
  rewrite exp_ln, ln_div in tangent by auto using Rdiv_lt_0_compat.
  replace ((u - v) / v) with (u / v - 1) by (field; lra). lra.
Qed.

(** Each unit of y lowers the rate by at least this much. *)
Definition leak_cost (a d c x y : R) : R :=
  a * c * x / ((1 + a * x) * (c * y + 1)) - d / (c * x + 1).

Lemma leak_lowers_rate a d c x y :
  0 <= a -> 0 <= d -> 0 <= c -> 0 <= x -> 0 <= y ->
  rate2 a d c x y <= ln (1 + a * x) - y * leak_cost a d c x y.
Proof.
  intros. pose proof (sinr_nonneg a c x y). pose proof (sinr_nonneg d c y x).
  eapply Rle_trans.
  - apply Rplus_le_compat; [apply (ln_below_tangent _ (1 + a * x))|apply (ln_below_tangent _ 1)];
      nra.
  - right. rewrite ln_1. unfold leak_cost. field. repeat split; nra.
Qed.

Lemma leak_cost_is_slope a d c x :
  0 <= a -> 0 <= c -> 0 <= x -> slope2 d a c 0 x = - leak_cost a d c x 0.
Proof. intros. unfold slope2, leak_cost. field. split; nra. Qed.

Lemma leak_cost_continuous a d c x :
  0 <= a -> 0 <= c -> 0 <= x -> continuity_2d_pt (leak_cost a d c) x 0.
Proof.
  intros. assert (1 <= 1 + a * x) by nra. unfold leak_cost, Rdiv.
  repeat first [ apply continuity_2d_pt_const | apply continuity_2d_pt_id1
               | apply continuity_2d_pt_id2 | apply continuity_2d_pt_minus
               | apply continuity_2d_pt_plus | apply continuity_2d_pt_mult
               | apply continuity_2d_pt_inv ]; nra.
Qed.

(** Near (x0, 0), where leaking costs more than some reward, it does not pay. *)
Theorem silence_is_locally_best a d c x0 reward :
  0 <= a -> 0 <= d -> 0 <= c -> 0 <= x0 -> reward < leak_cost a d c x0 0 ->
  exists eps, 0 < eps /\ forall x y, 0 <= x -> 0 <= y ->
    Rabs (x - x0) < eps -> Rabs (y - 0) < eps ->
    rate2 a d c x y + reward * y <= ln (1 + a * x).
Proof.
  intros ? ? ? ? margin%Rminus_lt_0.
  destruct (leak_cost_continuous a d c x0) with (eps := mkposreal _ margin) as [eps close]; auto.
  exists eps. split; [apply cond_pos|]. intros x y ? ? x_near y_near.
  destruct (Rabs_def2 _ _ (close x y x_near y_near)) as [_ costly]. simpl in costly.
  assert (rate2 a d c x y <= ln (1 + a * x) - y * leak_cost a d c x y)
    by now apply leak_lowers_rate.
  nra.
Qed.

Lemma leak_cost_positive a d c : 0 < a < c -> 0 < d < a * c -> 0 < leak_cost a d c 1 0.
Proof.
  intros. replace (leak_cost a d c 1 0)
    with ((a * c * (1 + c) - d * (1 + a)) / ((1 + a) * (1 + c))) by (unfold leak_cost; field; lra).
  apply Rdiv_lt_0_compat; nra.
Qed.
