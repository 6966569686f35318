(** The arithmetic of Assumption 3: how far each layer may move, and why that is not too far.

    The gradient in W_l will be at most 2 [reach l] times the residual. The residuals fall
    geometrically, so W_l moves by at most [allowance l] in all.

    - [allowance_keeps_norm]: |W_l|_2 stays under 3/2 of its bar in (9).
    - [allowance_keeps_lambda], [allowance_keeps_lambda_F]: the least singular values keep half.
    - [alpha0_positive]: alpha0 > 0, unless all channels or the starting loss are 0. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Song.Model.
Open Scope R_scope.

(** What holds of singular values and norms, whatever matrices they come from. *)
Record plausible (c : initial_conditions) : Prop := {
  lambda_range : forall l, 0 <= lambda c l <= largest c l;
  lambda_F_nonneg : 0 <= lambda_F c;
  data_norm_nonneg : 0 <= data_norm c;
  data_frobenius_nonneg : 0 <= data_frobenius c;
  root_loss_nonneg : 0 <= root_loss c }.

Section Allowance.
Variables (L : nat) (gamma : R) (c : initial_conditions).
Notation bar := (lambda_bar c).
Notation alpha := (alpha0 L gamma c).

Definition other_bars (l : nat) : R := product_from 1 (pred l) bar * product_from (S l) L bar.
Definition reach (l : nat) : R := (3 / 2) ^ (L - 1) * data_frobenius c * other_bars l.
Definition allowance (l : nat) : R := reach l * (2 / alpha) * root_loss c.

Hypothesis deep : (2 <= L)%nat.
Hypothesis gamma_pos : 0 < gamma.
Hypothesis signs : plausible c.
Hypothesis initial : assumption_3 L gamma c.

Lemma bar_pos l : (l <= L)%nat -> 0 < bar l.
Proof.
  intros inside. pose proof (lambda_range c signs l). unfold lambda_bar.
  destruct (Nat.leb_spec l 2); [lra|].
  pose proof (divisors_positive _ _ _ initial l ltac:(lia)). lra.
Qed.

Lemma reach_nonneg l : (l <= L)%nat -> 0 <= reach l.
Proof.
  intros inside. repeat apply Rmult_le_pos; [apply pow_le; lra|apply signs| |];
    apply product_from_nonneg; intros; apply Rlt_le, bar_pos; lia.
Qed.

Let lambdas_pos : 0 < product_from 3 L (lambda c).
Proof. apply product_from_pos, initial. Qed.

Let bars_pos : 0 < product_from 3 L bar.
Proof. apply product_from_pos. intros. apply bar_pos. lia. Qed.

(** alpha0 is the square of the least factor by which the residual reaches W_2. *)
Lemma alpha0_square :
  alpha = (lambda_F c / 2 * product_from 3 L (fun l => gamma * (lambda c l / 2))) ^ 2.
Proof.
  replace (product_from 3 L (fun l => gamma * (lambda c l / 2)))
    with (product_from 3 L (fun l => gamma / 2 * lambda c l)) by (apply product_ext; intros; field).
  rewrite product_from_scale. unfold alpha0.
  replace (gamma ^ 2 / 4) with (gamma / 2 * (gamma / 2)) by field.
  replace L with (2 + (S L - 3))%nat at 1 by lia. rewrite pow_add, !(Rpow_mult_distr (gamma / 2)).
  field. lra.
Qed.

Lemma alpha0_nonneg : 0 <= alpha.
Proof. rewrite alpha0_square. apply pow2_ge_0. Qed.

Lemma thresholds_by_entry :
  0 <= common_factor L gamma c /\
  common_factor L gamma c * bar 1 <= lambda_F c ^ 2 /\
  common_factor L gamma c * bar 2 <= lambda_F c ^ 2 /\
  forall l, (3 <= l <= L)%nat ->
    common_factor L gamma c * (2 * bar 1 * bar 2 / (lambda c l * bar l)) <= lambda_F c ^ 2.
Proof.
  assert (nonneg : 0 <= common_factor L gamma c).
  { destruct signs. apply Rmult_le_pos; [do 3 (apply Rmult_le_pos; try easy)|].
    - pose proof (pow_lt gamma 4 gamma_pos). lra.
    - apply pow_le, Rdiv_le_0_compat; nra.
    - apply Rdiv_le_0_compat; nra. }
  pose proof (Rge_le _ _ (first_inequality _ _ _ initial)) as first.
  unfold first_threshold in first.
  split; [easy|]. repeat split; intros; refine (Rle_trans _ _ _ _ first).
  all: apply Rmult_le_compat_l; [exact nonneg|].
  - eapply Rle_trans; [apply Rmax_l|apply Rmax_r].
  - eapply Rle_trans; [apply Rmax_r|apply Rmax_r].
  - eapply Rle_trans; [|apply Rmax_l]. destruct (Nat.leb_spec L 2); [lia|].
    pose proof (bar_pos 1 ltac:(lia)). pose proof (bar_pos 2 deep).
    apply Rmult_le_compat_l; [nra|]. apply Rinv_le_contravar.
    + apply minimum_from_pos; [lia|]. intros.
      apply Rmult_lt_0_compat; [now apply initial|apply bar_pos; lia].
    + now apply (minimum_from_le 3 L (fun l => lambda c l * bar l)).
Qed.

Lemma lambda_F_positive : 0 < data_frobenius c * root_loss c -> 0 < lambda_F c.
Proof.
  intros nontrivial. destruct thresholds_by_entry as (_ & first & _).
  assert (0 < common_factor L gamma c).
  { unfold common_factor. rewrite (Rmult_assoc _ (data_frobenius c)).
    apply Rmult_lt_0_compat; [do 2 (apply Rmult_lt_0_compat; try easy)|].
    - pose proof (pow_lt gamma 4 gamma_pos). lra.
    - apply pow_lt, Rdiv_lt_0_compat; nra.
    - apply Rdiv_lt_0_compat; nra. }
  pose proof (bar_pos 1 ltac:(lia)). destruct (lambda_F_nonneg c signs) as [|zero]; [easy|].
  rewrite <- zero in first. nra.
Qed.

Theorem alpha0_positive : 0 < data_frobenius c * root_loss c -> 0 < alpha.
Proof.
  intros nontrivial%lambda_F_positive. rewrite alpha0_square.
  apply pow_lt, Rmult_lt_0_compat; [lra|]. apply product_from_pos. intros l inside.
  pose proof (divisors_positive _ _ _ initial l inside). nra.
Qed.

(** Either there is a rate, or nothing will move. *)
Lemma rate_or_rest : 0 < data_frobenius c * root_loss c \/ forall l, reach l * root_loss c = 0.
Proof.
  destruct (Rmult_le_pos _ _ (data_frobenius_nonneg c signs) (root_loss_nonneg c signs))
    as [|zero]; [now left|right]. intros l. unfold reach.
  symmetry in zero. apply Rmult_integral in zero as [-> | ->]; ring.
Qed.

Lemma allowance_at_rest l : reach l * root_loss c = 0 -> allowance l = 0.
Proof. unfold allowance. intros [-> | ->]%Rmult_integral; ring. Qed.

(** This is where the printed constants come from. *)
Lemma allowance_formula l : 0 < lambda_F c -> (1 <= l <= L)%nat ->
  allowance l * (lambda_F c ^ 2 * bar l) = common_factor L gamma c * bar 1 * bar 2.
Proof.
  intros lambda_F_pos inside.
  assert (all_bars : other_bars l = bar 1 * bar 2 * product_from 3 L bar / bar l).
  { pose proof (bar_pos l ltac:(lia)). rewrite Rmult_assoc, <- !product_from_first by lia.
    rewrite (product_from_split 1 (pred l) L), (product_from_first (S (pred l))) by lia.
    replace (S (pred l)) with l by lia. unfold other_bars. field. lra. }
  assert (0 < (gamma ^ 2 / 4) ^ L) by (apply pow_lt; nra).
  assert (per_layer : (6 / gamma ^ 2) ^ L = 3 / 2 * (3 / 2) ^ (L - 1) / (gamma ^ 2 / 4) ^ L).
  { rewrite tech_pow_Rmult. replace (S (L - 1)) with L by lia.
    replace (3 / 2) with (6 / gamma ^ 2 * (gamma ^ 2 / 4)) by (field; lra).
    rewrite (Rpow_mult_distr (6 / gamma ^ 2)). field. lra. }
  pose proof (bar_pos l ltac:(lia)). unfold allowance, reach, alpha0, common_factor.
  rewrite all_bars, per_layer. field. repeat split; lra.
Qed.

Lemma allowance_at_most l bound : (1 <= l <= L)%nat -> 0 <= bound ->
  common_factor L gamma c * bar 1 * bar 2 <= bound * (lambda_F c ^ 2 * bar l) ->
  allowance l <= bound.
Proof.
  intros inside nonneg enough. destruct rate_or_rest as [positive%lambda_F_positive|rest].
  - rewrite <- (allowance_formula l) in enough by easy. apply Rmult_le_reg_r in enough; [easy|].
    apply Rmult_lt_0_compat; [nra|apply bar_pos; lia].
  - now rewrite allowance_at_rest.
Qed.

Theorem allowance_keeps_lambda l : (3 <= l <= L)%nat -> allowance l <= lambda c l / 2.
Proof.
  intros inside. pose proof (divisors_positive _ _ _ initial l inside).
  pose proof (bar_pos l ltac:(lia)). destruct thresholds_by_entry as (_ & _ & _ & entry).
  apply allowance_at_most; [lia|lra|]. specialize (entry l inside).
  apply (Rmult_le_compat_r (lambda c l * bar l / 2)) in entry; [|nra].
  eapply Rle_trans; [|eapply Rle_trans; [exact entry|]]; apply Req_le; field. lra.
Qed.

Theorem allowance_keeps_norm l : (1 <= l <= L)%nat -> largest c l + allowance l <= 3 / 2 * bar l.
Proof.
  intros inside. unfold lambda_bar. destruct (Nat.leb_spec l 2).
  - enough (allowance l <= 1) by lra. apply allowance_at_most; [easy|lra|].
    destruct thresholds_by_entry as (_ & first & second & _).
    pose proof (bar_pos 1 ltac:(lia)). pose proof (bar_pos 2 deep).
    assert (l = 1 \/ l = 2)%nat as [-> | ->] by lia; nra.
  - pose proof (allowance_keeps_lambda l ltac:(lia)). pose proof (lambda_range c signs l). lra.
Qed.

Theorem allowance_keeps_lambda_F : data_norm c * allowance 1 <= lambda_F c / 2.
Proof.
  destruct rate_or_rest as [positive%lambda_F_positive|rest].
  - pose proof (bar_pos 1 ltac:(lia)).
    apply (Rmult_le_reg_r (lambda_F c ^ 2 * bar 1)); [apply Rmult_lt_0_compat; nra|].
    rewrite Rmult_assoc, allowance_formula by (easy || lia).
    pose proof (second_inequality _ _ _ initial) as second. unfold second_threshold in second. nra.
  - rewrite allowance_at_rest by easy. pose proof (lambda_F_nonneg c signs). lra.
Qed.

End Allowance.
