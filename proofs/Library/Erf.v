(** The error function: [erf_derive], and [erf_range], which says that it lies in [-1, 1].

    The range needs the Gaussian integral. Its square and [remainder] have opposite derivatives,
    so their sum keeps the value pi / 4 that it has at 0. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

Definition bell (t : R) : R := exp (- t ^ 2).
Definition erf (x : R) : R := 2 / sqrt PI * RInt bell 0 x.

Lemma root_pi_pos : 0 < sqrt PI.
Proof. apply sqrt_lt_R0, PI_RGT_0. Qed.

Lemma root_pi_square : sqrt PI ^ 2 = PI.
Proof. apply pow2_sqrt, Rlt_le, PI_RGT_0. Qed.

Lemma bell_range t : 0 < bell t <= 1.
Proof.
  split; [apply exp_pos|]. rewrite <- exp_0. unfold bell.
  destruct (pow2_ge_0 t) as [| <-]; [apply Rlt_le, exp_increasing; lra|rewrite Ropp_0; lra].
Qed.

Lemma differentiable_integrable (f : R -> R) a b : (forall t : R, ex_derive f t) -> ex_RInt f a b.
Proof. intros smooth. apply (ex_RInt_continuous f). intros. now apply (ex_derive_continuous f). Qed.

Lemma bell_differentiable (t : R) : ex_derive bell t.
Proof. unfold bell. now auto_derive. Qed.

Lemma area_derive (x : R) : is_derive (fun u : R => RInt bell 0 u) x (bell x).
Proof.
  apply (is_derive_RInt bell _ 0); [|apply (ex_derive_continuous bell), bell_differentiable].
  apply filter_forall. intros u.
  apply (RInt_correct bell), differentiable_integrable, bell_differentiable.
Qed.

Theorem erf_derive (x : R) : is_derive erf x (2 / sqrt PI * bell x).
Proof. apply is_derive_scal, area_derive. Qed.

Definition integrand (x t : R) : R := exp (- x ^ 2 * (1 + t ^ 2)) / (1 + t ^ 2).
Definition remainder (x : R) : R := RInt (integrand x) 0 1.

Lemma integrand_derive (x t : R) :
  is_derive (fun u : R => integrand u t) x (-2 * bell x * (x * bell (x * t + 0))).
Proof.
  unfold integrand, bell. auto_derive; [easy|].
  replace (exp _) with (exp (- x ^ 2) * exp (- (x * t + 0) ^ 2)); [field; nra|].
  rewrite <- exp_plus. f_equal. ring.
Qed.

Lemma integrand_integrable x : ex_RInt (integrand x) 0 1.
Proof. apply differentiable_integrable. intros t. unfold integrand. auto_derive. nra. Qed.

Lemma remainder_derive (x : R) : is_derive remainder x (-2 * bell x * RInt bell 0 x).
Proof.
  replace (_ * _) with (RInt (fun t => Derive (fun u => integrand u t) x) 0 1).
  - apply (is_derive_RInt_param integrand).
    + apply filter_forall. intros u t _. eexists. apply integrand_derive.
    + intros t _. eapply continuity_2d_pt_ext.
      { intros. symmetry. apply is_derive_unique, integrand_derive. }
      assert (through_bell : forall f, continuity_2d_pt f x t ->
                continuity_2d_pt (fun u v => bell (f u v)) x t).
      { intros f. apply continuity_1d_2d_pt_comp, continuity_pt_filterlim.
        apply (ex_derive_continuous bell), bell_differentiable. }
      repeat first [apply continuity_2d_pt_const|apply continuity_2d_pt_id1
                   |apply continuity_2d_pt_id2|apply through_bell
                   |apply continuity_2d_pt_mult|apply continuity_2d_pt_plus].
    + apply filter_forall, integrand_integrable.
  - erewrite RInt_ext by (intros; apply is_derive_unique, integrand_derive).
    apply is_RInt_unique, (is_RInt_scal (fun t => x * bell (x * t + 0))), (is_RInt_comp_lin bell).
    rewrite Rmult_0_r, Rmult_1_r, !Rplus_0_r.
    apply (RInt_correct bell), differentiable_integrable, bell_differentiable.
Qed.

Lemma remainder_0 : remainder 0 = PI / 4.
Proof.
  replace (PI / 4) with (atan 1 - atan 0) by (rewrite atan_1, atan_0; ring).
  apply is_RInt_unique, (is_RInt_derive atan); intros t _; unfold integrand.
  - replace (- 0 ^ 2 * _) with 0 by ring. rewrite exp_0. auto_derive; [easy|field; nra].
  - apply (ex_derive_continuous (integrand 0)). unfold integrand. auto_derive. nra.
Qed.

Lemma gaussian_identity x : RInt bell 0 x ^ 2 + remainder x = PI / 4.
Proof.
  set (total u := RInt bell 0 u ^ 2 + remainder u).
  assert (flat : forall u : R, is_derive total u 0).
  { intros u. replace 0 with (INR 2 * bell u * RInt bell 0 u ^ 1 + -2 * bell u * RInt bell 0 u)
      by (simpl; ring).
    apply (is_derive_plus (fun u => RInt bell 0 u ^ 2)); [|apply remainder_derive].
    apply is_derive_pow, area_derive. }
  assert (start : total 0 = PI / 4).
  { unfold total. rewrite RInt_point, remainder_0. unfold zero. simpl. ring. }
  destruct (MVT_abs total (fun _ => 0) 0 x) as (_ & same & _).
  - intros. now apply is_derive_Reals.
  - rewrite Rabs_R0, Rmult_0_l in same. apply Rabs_eq_0 in same. fold (total x). lra.
Qed.

Theorem erf_range x : -1 <= erf x <= 1.
Proof.
  assert (0 <= remainder x).
  { apply RInt_ge_0; [lra|apply integrand_integrable|]. intros t _.
    apply Rdiv_le_0_compat; [apply Rlt_le, exp_pos|nra]. }
  pose proof (gaussian_identity x) as total. pose proof root_pi_pos.
  replace (RInt bell 0 x) with (erf x * sqrt PI / 2) in total by (unfold erf; field; lra).
  rewrite <- root_pi_square in total at 2.
  assert (erf x ^ 2 <= 1) by (apply (Rmult_le_reg_r (sqrt PI ^ 2)); nra). nra.
Qed.
