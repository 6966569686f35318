(** [assumption_2_from_curvature] reduces Assumption 2 to bounds on two derivatives, and the
    smoothed leaky ReLU meets them. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Lipschitz Library.Erf Song.Model.
From PowerProof Require Export Song.Assumption2.Statements.
Open Scope R_scope.

Lemma assumption_2_from_curvature sigma (curvature : R -> R) gamma beta :
  0 < gamma < 1 -> 0 < beta -> value sigma 0 = 0 ->
  has_slope sigma -> (forall x, gamma <= slope sigma x <= 1) ->
  (forall x : R, is_derive (slope sigma) x (curvature x)) ->
  (forall x, Rabs (curvature x) <= beta) ->
  assumption_2 sigma gamma beta.
Proof.
  intros gamma_range beta_pos through_0 first slopes second bends. split; try assumption.
  - intros x. replace (value sigma x) with (value sigma x - value sigma 0) by lra.
    replace (Rabs x) with (1 * Rabs (x - 0)) by (rewrite Rminus_0_r; ring).
    apply (lipschitz_of_slope _ _ _ first). intros z. specialize (slopes z). apply Rabs_le. lra.
  - exact (lipschitz_of_slope _ _ _ second bends).
Qed.

Theorem leaky_relu_fits_holds : leaky_relu_fits.
Proof.
  intros gamma beta gamma_range beta_pos. pose proof root_pi_pos.
  set (scale := sqrt PI * beta / (1 - gamma)).
  assert (differentiable : forall u : R, ex_derive erf u) by (eexists; apply erf_derive).
  assert (erf' : forall u, Derive (fun v : R => erf v) u = 2 / sqrt PI * bell u)
    by (intros; apply is_derive_unique, erf_derive).
  apply (assumption_2_from_curvature _ (fun x => beta * bell (x * scale))); try easy.
  - cbn [value smooth_leaky_relu]. unfold bell.
    rewrite !Rmult_0_l, pow_i, Ropp_0, exp_0 by auto. ring.
  - intros x. cbn [value slope smooth_leaky_relu]. unfold bell. auto_derive; [auto|].
    rewrite erf'. unfold bell. simpl. field. lra.
  - intros x. simpl. fold scale. pose proof (erf_range (x * scale)). nra.
  - intros x. simpl. auto_derive; [auto|]. rewrite erf'. unfold scale. field. lra.
  - intros x. pose proof (bell_range (x * scale)). apply Rabs_le. nra.
Qed.

Theorem leaky_relu_fits_instance : has_instance leaky_relu_fits.
Proof. exists (1 / 2), 1. lra. Qed.
