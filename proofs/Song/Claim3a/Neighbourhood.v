(** The gradient of f_sup, while each layer is within its allowance of the start.

    - [gradient_at_most]: in each layer it is at most 2 reach times the residual.
    - [gradient_at_least]: its squared norm is at least 4 alpha0 f_sup, from W_2 alone.
    - [near_is_bounded]: these weights lie in one ball. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.SingularValues.
From PowerProof Require Import Song.Model Song.Backpropagation Song.LayerBounds Song.Weights.
From PowerProof Require Import Song.Claim3a.Allowance.
Open Scope R_scope.

Lemma conditions_plausible net N h y W : plausible (conditions_at net N h y W).
Proof.
  split; simpl; auto using sigma_min_nonneg, sigma_min_le_spectral_norm, spectral_norm_nonneg,
    frobenius_nonneg, sqrt_pos.
Qed.

Lemma f_sup_nonneg net N h y W : 0 <= f_sup net N h y W.
Proof. do 2 (apply sum_nonneg; intros). apply pow2_ge_0. Qed.

(** |f_L - y|_2 *)
Definition residual net N h y W : R := sqrt (f_sup net N h y W).

Lemma residual_square net N h y W : residual net N h y W ^ 2 = f_sup net N h y W.
Proof. apply pow2_sqrt, f_sup_nonneg. Qed.

Lemma power_gradient_norm net N h y W :
  frobenius N (width net (depth net)) (f_sup_in_powers y (powers net h W))
  = 2 * residual net N h y W.
Proof.
  unfold f_sup_in_powers. rewrite frobenius_scale, Rabs_pos_eq by lra.
  apply f_equal, (f_equal sqrt). do 2 (apply sum_ext; intros). ring.
Qed.

Section Neighbourhood.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R).
Variables (h y : matrix) (start : weights).
Notation net := (linear_output L n sigma).
Notation c := (conditions_at net N h y start).
Notation gradient := (f_sup_gradient net N h y).

Definition near_start (W : weights) : Prop := forall l, (1 <= l <= L)%nat ->
  layer_norm net (weights_difference W start) l <= allowance L gamma c l.

Lemma near_is_bounded : exists radius, forall W, near_start W -> weights_norm net W <= radius.
Proof.
  exists (euclidean L (fun l => allowance L gamma c (S l)) + weights_norm net start).
  intros W near. rewrite !weights_norm_by_layers. apply euclidean_le_plus. intros l inside.
  rewrite Rabs_pos_eq by apply frobenius_nonneg.
  eapply Rle_trans; [|apply Rplus_le_compat_r, near; simpl in inside; lia].
  eapply Rle_trans; [|apply frobenius_triangle].
  apply Req_le, frobenius_ext. intros. unfold weights_difference, difference. ring.
Qed.

Hypothesis deep : (2 <= L)%nat.
Hypothesis smooth : assumption_2 sigma gamma beta.
Hypothesis initial : assumption_3 L gamma c.
Let gamma_pos : 0 < gamma := proj1 (gamma_range _ _ _ smooth).
Let signs : plausible c := conditions_plausible net N h y start.

Variable W : weights.
Hypothesis near : near_start W.

Lemma norms_stay_low l : (1 <= l <= L)%nat ->
  stretches_at_most (n (pred l)) (n l) (W l) (3 / 2 * lambda_bar c l).
Proof.
  intros inside. eapply stretches_at_most_weaken.
  - apply stretches_at_most_near, (spectral_norm_bounds _ _ (start l)).
  - eapply Rle_trans; [apply Rplus_le_compat_l, (near l inside)|].
    now apply (allowance_keeps_norm L gamma c).
Qed.

Lemma lambdas_stay_high l : (3 <= l <= L)%nat ->
  stretches_at_least (n (pred l)) (n l) (W l) (lambda c l / 2).
Proof.
  intros inside. apply stretches_at_least_weaken
    with (lambda c l - layer_norm net (weights_difference W start) l).
  - apply stretches_at_least_near, sigma_min_bounds.
  - pose proof (near l ltac:(lia)).
    pose proof (allowance_keeps_lambda L gamma c deep gamma_pos signs initial l inside). lra.
Qed.

Lemma lambda_F_stays_high :
  stretches_at_least (n 1%nat) N (transpose (layer net h W 1)) (lambda_F c / 2).
Proof.
  set (moved := difference (layer net h W 1) (layer net h start 1)).
  apply stretches_at_least_weaken with (lambda_F c - frobenius (n 1%nat) N (transpose moved)).
  - apply (stretches_at_least_near _ _ _ (transpose (layer net h start 1))), sigma_min_bounds.
  - assert (frobenius N (n 1%nat) moved <= data_norm c * allowance L gamma c 1).
    { eapply Rle_trans; [apply (first_layer_moves net N h gamma beta); [exact smooth|exact deep]|].
      apply Rmult_le_compat_l; [apply signs|apply (near 1%nat); lia]. }
    pose proof (allowance_keeps_lambda_F L gamma c deep gamma_pos signs initial).
    rewrite frobenius_transpose. lra.
Qed.

Theorem gradient_at_most l : (1 <= l <= L)%nat ->
  layer_norm net (gradient W) l <= 2 * reach L c l * residual net N h y W.
Proof.
  intros inside. eapply Rle_trans.
  - apply (backpropagate_le net N h W (fun q => 3 / 2 * lambda_bar c q)); [..|exact inside].
    + intros q [_ below]. pose proof (bar_pos L gamma c deep signs initial q below). lra.
    + exact norms_stay_low.
    + apply smooth.
    + intros q x. pose proof (slope_range _ _ _ smooth x). apply Rabs_le.
      unfold activation_at. destruct (q =? _)%nat; simpl; lra.
  - rewrite power_gradient_norm, !product_from_scale. unfold reach, other_bars.
    replace (L - 1)%nat with ((S (pred l) - 1) + (S L - S l))%nat by lia.
    rewrite pow_add. apply Req_le. cbn [depth linear_output data_frobenius conditions_at]. ring.
Qed.

Theorem gradient_at_least :
  4 * alpha0 L gamma c * f_sup net N h y W <= weights_dot net (gradient W) (gradient W).
Proof.
  set (factor := product_from 3 L (fun l => gamma * (lambda c l / 2))).
  assert (0 <= lambda_F c / 2) by (destruct signs; lra).
  assert (0 <= factor).
  { apply product_from_nonneg. intros l _. pose proof (lambda_range c signs l). nra. }
  assert (0 <= residual net N h y W) by apply sqrt_pos.
  assert (second_layer :
    lambda_F c / 2 * (factor * (2 * residual net N h y W)) <= layer_norm net (gradient W) 2).
  { eapply Rle_trans; [|now apply multiply_left_ge, lambda_F_stays_high].
    apply Rmult_le_compat_l; [easy|]. rewrite <- power_gradient_norm.
    apply (input_sensitivity_ge net N h W gamma (fun l => lambda c l / 2) _ 2);
      [easy|lra|apply smooth|exact deep|].
    intros l inside.
    split; [pose proof (lambda_range c signs l); lra|now apply lambdas_stay_high]. }
  rewrite alpha0_square, <- residual_square, <- weights_norm_square by easy. fold factor.
  apply Rle_trans with ((lambda_F c / 2 * (factor * (2 * residual net N h y W))) ^ 2); [lra|].
  apply pow_incr. split; [repeat (apply Rmult_le_pos; try easy); lra|].
  eapply Rle_trans; [exact second_layer|]. apply layer_le_weights_norm. simpl. lia.
Qed.

End Neighbourhood.
