(** The objective (14) on one sample with direct gains 1 and 4, whose label is (0, 1).

    - [resting_power_exists] and [resting_power_is_best]: where x settles while y is 0.
    - [trap_is_locally_best]: y stays at 0 if leaking costs more than the label pulls.
    - [only_label_is_stationary]: with cross gain 100, a strength of 5 leaves no other rest. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Song.Claim1.TwoUsers.
Open Scope R_scope.

Definition sample_loss (strength c x y : R) : R :=
  - rate2 1 4 c x y + strength * (x ^ 2 + (y - 1) ^ 2).

Definition resting_power (strength x : R) : Prop :=
  0 < x <= 1 /\ (x = 1 /\ 4 * strength <= 1 \/ 2 * strength * x * (1 + x) = 1).

Lemma resting_power_exists strength : 0 < strength -> exists x, resting_power strength x.
Proof.
  intros positive. unfold resting_power. destruct (Rle_dec (4 * strength) 1); [exists 1; lra|].
  destruct (IVT (fun x => 2 * strength * x * (1 + x) - 1) 0 1) as (x & between & root);
    try lra.
  - intros x. apply derivable_continuous_pt, ex_derive_Reals_0. now auto_derive.
  - exists x. destruct (Req_dec x 0) as [->|]; lra.
Qed.

Lemma resting_power_slope strength x :
  resting_power strength x ->
  0 <= 1 / (1 + x) - 2 * strength * x /\ (x = 1 \/ 1 / (1 + x) - 2 * strength * x = 0).
Proof.
  intros (inside & [[-> weak]|root]); [lra|].
  replace (1 / (1 + x)) with (2 * strength * x); [lra|]. rewrite <- root at 1. field. lra.
Qed.

Lemma resting_power_is_best strength x0 x :
  0 < strength -> resting_power strength x0 -> 0 <= x <= 1 ->
  - ln (1 + x0) + strength * x0 ^ 2 <= - ln (1 + x) + strength * x ^ 2.
Proof.
  intros positive rests inside. pose proof (proj1 rests).
  assert (ln (1 + x) <= ln (1 + x0) + (1 + x - (1 + x0)) / (1 + x0))
    by (apply ln_below_tangent; lra).
  assert ((1 / (1 + x0) - 2 * strength * x0) * (x - x0) <= 0).
  { destruct (resting_power_slope _ _ rests) as (rising & [full| ->]); nra. }
  assert (0 <= strength * (x - x0) ^ 2) by (apply Rmult_le_pos; [lra|apply pow2_ge_0]).
  lra.
Qed.

Theorem trap_is_locally_best strength c x0 :
  0 < strength -> 0 <= c -> resting_power strength x0 -> 2 * strength < leak_cost 1 4 c x0 0 ->
  exists eps, 0 < eps /\ forall x y, 0 <= x <= 1 -> 0 <= y ->
    Rabs (x - x0) < eps -> Rabs (y - 0) < eps ->
    sample_loss strength c x0 0 <= sample_loss strength c x y.
Proof.
  intros positive cross rests costly. pose proof (proj1 rests).
  destruct (silence_is_locally_best 1 4 c x0 (2 * strength)) as (eps & ? & silent); try lra.
  exists eps. split; [easy|]. intros x y inside on x_near y_near.
  specialize (silent x y (proj1 inside) on x_near y_near).
  pose proof (resting_power_is_best strength x0 x positive rests inside).
  assert (0 <= strength * y ^ 2) by nra.
  unfold sample_loss. rewrite rate2_alone. rewrite Rmult_1_l in *. lra.
Qed.

Lemma leak_cost_of_example c x :
  0 <= c -> 0 <= x -> leak_cost 1 4 c x 0 = c * x / (1 + x) - 4 / (c * x + 1).
Proof. intros. unfold leak_cost. field. split; nra. Qed.

Lemma leak_costly_up_to_4 strength x :
  0 < strength <= 4 -> resting_power strength x -> 2 * strength < leak_cost 1 4 (10 ^ 2) x 0.
Proof.
  intros moderate (inside & rest). rewrite leak_cost_of_example by lra.
  assert (1 / 10 <= x).
  { destruct rest as [[-> _]|root]; [lra|]. assert (1 <= 8 * (x * (1 + x))) by nra. nra. }
  assert (9 <= 10 ^ 2 * x / (1 + x)) by (apply -> Rle_div_r; lra).
  assert (4 / (10 ^ 2 * x + 1) < 1) by (apply Rlt_div_l; lra).
  lra.
Qed.

Lemma leak_costly_somewhere strength x :
  0 < strength -> 0 < x <= 1 ->
  exists cross, 5 <= cross /\ 2 * strength < leak_cost 1 4 (cross ^ 2) x 0.
Proof.
  intros positive inside. set (cross := (10 + 4 * strength) / x).
  assert (cross * x = 10 + 4 * strength) by (unfold cross; field; lra).
  assert (10 <= cross) by nra.
  assert (10 + 4 * strength <= cross ^ 2 * x) by nra.
  exists cross. split; [lra|]. rewrite leak_cost_of_example by nra.
  assert (5 + 2 * strength <= cross ^ 2 * x / (1 + x)) by (apply -> Rle_div_r; nra).
  assert (4 / (cross ^ 2 * x + 1) < 1) by (apply Rlt_div_l; lra).
  lra.
Qed.

Section Strong.
  Variables strength x y : R.
  Hypotheses (strong : 5 <= strength) (x_feasible : 0 <= x <= 1) (y_feasible : 0 <= y <= 1).

  (** If x is on, it is small, and y is under 1/2, or x would harm user 2 more than it gains. *)
  Lemma wrong_user_is_faint :
    0 < x -> 2 * strength * x <= slope2 1 4 100 x y -> 10 * x * (100 * y + 1) <= 1 /\ y < 1 / 2.
  Proof.
    unfold slope2. intros on held.
    set (benefit := 1 / _) in held. set (share := 4 * y / _) in held.
    assert (benefit * (1 * x + (100 * y + 1)) = 1) by (unfold benefit; field; lra).
    assert (0 <= share) by (apply Rdiv_le_0_compat; lra).
    assert (0 <= share / (100 * x + 1)) by (apply Rdiv_le_0_compat; lra).
    assert (10 * x <= benefit) by nra.
    assert (faint : 10 * x * (100 * y + 1) <= 1) by nra.
    split; [exact faint|]. apply Rnot_le_lt. intros loud.
    assert (x <= 1 / 100) by nra.
    assert (1 / 3 <= share) by (apply -> Rle_div_r; lra).
    assert (1 / 6 <= share / (100 * x + 1)) by (apply -> Rle_div_r; lra).
    nra.
  Qed.

  Lemma right_user_rises :
    10 * x * (100 * y + 1) <= 1 -> x = 0 \/ y < 1 / 2 ->
    2 * strength * (y - 1) < slope2 4 1 100 y x.
  Proof.
    intros faint cases. unfold slope2.
    assert (0 < 4 / (4 * y + (100 * x + 1))) by (apply Rdiv_lt_0_compat; lra).
    assert (1 * x / (1 * x + (100 * y + 1)) <= x) by (apply Rle_div_l; nra).
    enough (1 * x / (1 * x + (100 * y + 1)) / (100 * y + 1) <= (1 - y) / 10) by nra.
    apply Rle_div_l; [lra|]. destruct cases; nra.
  Qed.

  (** The hypotheses are the KKT conditions that keep x from falling and y from rising. *)
  Theorem only_label_is_stationary :
    (slope2 1 4 100 x y < 2 * strength * x -> x = 0) ->
    (2 * strength * (y - 1) < slope2 4 1 100 y x -> y = 1) ->
    x = 0 /\ y = 1.
  Proof.
    intros x_rests y_rests. destruct (Req_dec x 0) as [off|on].
    - split; [easy|]. apply y_rests, right_user_rises; nra.
    - destruct wrong_user_is_faint as [faint quiet]; [lra|apply Rnot_lt_le; tauto|].
      assert (y = 1) by (apply y_rests, right_user_rises; auto). lra.
  Qed.
End Strong.
