(** A counterexample to each reading in Statements.v. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Lebesgue Eisen.Budget Eisen.Readings.HalfReach.
From PowerProof Require Export Eisen.Model Eisen.Readings.Statements.
Open Scope R_scope.

(** With m = 3 and the utility x, P* is 3 and the dual value 3/2. The bound allows a loss of 1/2. *)
Theorem lower_bound_mixed_norms_fails : ~ lower_bound_mixed_norms.
Proof.
  intros bound. set (utility (x : R) := x).
  enough (too_good : utility (INR 3 * 1) - norm_1 1 (fun _ => 1) * 1 * (1 / 2)
                     <= utility (INR 3 * (1 / 2))).
  { unfold utility, norm_1 in too_good. simpl in too_good. split_Rabs; lra. }
  apply (bound _ _ (half_reach 3 utility) capped) with (mu := fun _ => 0);
    [apply half_reach_as_printed|apply half_reach_switches|apply half_reach_optimum
    |apply class_dual|apply whole_dual]; unfold utility; intros; lra.
Qed.

Definition parabola (x : R) : R := Rmin x 2 - Rmin x 2 ^ 2 / 4.

Lemma parabola_rises a b : a <= b -> parabola a <= parabola b.
Proof. unfold parabola, Rmin. repeat destruct Rle_dec; nra. Qed.

Lemma parabola_tangent c x : parabola x <= parabola c + (1 - Rmin c 2 / 2) * (x - c).
Proof.
  pose proof (pow2_ge_0 (Rmin x 2 - Rmin c 2)). unfold parabola, Rmin in *.
  repeat destruct Rle_dec; nra.
Qed.

Lemma parabola_concave t a b : 0 <= t <= 1 ->
  t * parabola a + (1 - t) * parabola b <= parabola (t * a + (1 - t) * b).
Proof.
  intros share. pose proof (parabola_tangent (t * a + (1 - t) * b) a) as at_a.
  pose proof (parabola_tangent (t * a + (1 - t) * b) b) as at_b.
  apply (Rmult_le_compat_l t) in at_a; [|lra]. apply (Rmult_le_compat_l (1 - t)) in at_b; lra.
Qed.

(** P* is 3/4 with multiplier 1/2, and the dual value is 7/16. The bound allows a loss of 1/4. *)
Theorem lower_bound_original_multiplier_fails : ~ lower_bound_original_multiplier.
Proof.
  intros bound.
  enough (too_good :
    parabola (INR 1 * 1) - norm_1 1 (fun _ => 1 - Rmin (INR 1 * 1) 2 / 2) * 1 * (1 / 2)
    <= parabola (INR 1 * (1 / 2))).
  { unfold parabola, norm_1 in too_good. simpl in too_good. rewrite !Rmin_left in too_good by lra.
    split_Rabs; lra. }
  apply (bound _ _ (half_reach 1 parabola) capped)
    with (lambda := fun _ => 1 - Rmin (INR 1 * (1 / 2)) 2 / 2) (mu := fun _ => 0)
      (mu1 := fun _ => 0);
    [apply half_reach_as_printed|apply half_reach_switches|easy|apply half_reach_optimum
    |apply class_dual|apply whole_dual];
    auto using parabola_rises, parabola_concave, parabola_tangent; simpl; rewrite Rmin_left; lra.
Qed.

(** The utility min (x, 3/4) is at its best at a Slater point, so the bound is 0. lambda is 1. *)
Theorem multiplier_bound_outside_class_fails : ~ multiplier_bound_outside_class.
Proof.
  intros bound. set (utility x := Rmin x (3 / 4)).
  enough (too_good : norm_1 1 (fun _ => 1) <= (utility (INR 1 * 1) - utility (3 / 4)) / (1 / 4)).
  { unfold utility, norm_1 in too_good. simpl in too_good. rewrite !Rmin_right in too_good by lra.
    split_Rabs; lra. }
  apply (bound _ _ (half_reach 1 utility) capped 1 (1 / 2) _ _ (fun _ => 0)
    (utility (INR 1 * (1 / 2))))
    with (x0 := fun _ => 3 / 4);
    [apply half_reach_as_printed|apply half_reach_switches|apply half_reach_optimum
    |apply class_dual|];
    try (intros; unfold utility, Rmin; simpl; repeat destruct Rle_dec; nra).
  repeat split; try easy; [lra|]. exists (steady 1). split; [apply half_reach_steady; lra|].
  intros i _. rewrite half_reach_earns. simpl. lra.
Qed.

(** * A convex policy set that cannot share time *)

(** The reward is the square of the power, and P is the constants in [0, 1]. *)
Definition rigid : Problem R :=
  budget_problem (fun p _ => p ^ 2) (fun p => exists c, 0 <= c <= 1 /\ p = steady c).

Lemma rigid_earns c : expected rigid (steady c) 0%nat = c ^ 2.
Proof. exact (mean_const lebesgue (c ^ 2)). Qed.

Lemma rigid_silence : P rigid (steady 0) /\ 0 ^ 2 = 0.
Proof. split; [exists 0; split; [lra|easy]|ring]. Qed.

Lemma rigid_class p : P rigid p -> parameterised rigid steady p.
Proof. intros Hp. split; [easy|]. destruct Hp as (c & _ & ->). eauto. Qed.

Lemma rigid_as_printed : as_printed rigid (parameterised rigid steady) 2 (1 / 100).
Proof.
  split.
  - apply budget_section_2. intros p (c & _ & ->).
    split; intros i _; unfold performance, steady; simpl; apply integrable_const.
  - intros t p q share (a & ? & ->) (b & ? & ->). exists (t * a + (1 - t) * b). split; [nra|easy].
  - split; [lra|]. intros p Hp. exists p. split; [now apply rigid_class|].
    destruct Hp as (c & _ & ->). unfold mean_distance, steady. rewrite mean_const.
    apply norm_sup_le; [lra|]. intros. split_Rabs; lra.
  - exact lebesgue_non_atomic.
  - do 2 eexists. exact (budget_slater _ _ _ rigid_earns rigid_silence).
  - apply budget_assumption_3.
  - split; [lra|]. intros p q (a & ? & ->) (b & ? & ->).
    unfold mean_distance, performance, steady, norm_1. simpl. rewrite !mean_const.
    repeat apply Rmax_lub; split_Rabs; nra.
Qed.

Lemma rigid_optimum : is_optimum rigid (1 / 4).
Proof.
  assert (power : forall c, expected rigid (steady c) 1%nat = - c) by apply steady_power. split.
  - intros v (p & x & (c & ? & ->) & (_ & budget & under) & ->).
    pose proof (under 0%nat (le_S _ _ (le_n _))) as reward. specialize (under 1%nat (le_n _)).
    specialize (budget 0%nat (le_n _)). rewrite rigid_earns in reward. rewrite power in under.
    simpl in *. nra.
  - intros bound above. apply above. exists (steady (1 / 2)), (pair_of (1 / 4) (- 1 / 2)).
    split; [exists (1 / 2); split; [lra|easy]|]. repeat split; [intros ? ?; simpl; lra|].
    apply both_entries; rewrite ?rigid_earns, ?power; simpl; lra.
Qed.

(** P* is 1/4. The dual mixes full power with silence, and its value is 1/2. *)
Theorem upper_bound_any_policy_set_fails : ~ upper_bound_any_policy_set.
Proof.
  intros bound. enough (1 ^ 2 / 2 <= 1 / 4) by lra.
  eapply (bound _ _ rigid steady _ _ _ _ _ _ rigid_as_printed rigid_class rigid_optimum).
  apply (budget_dual _ _ _ rigid_earns rigid_silence); [exists 1; split; [lra|easy]|lra|].
  intros c (c' & ? & same). replace c with c' by exact (f_equal (fun p => p 0 0%nat) (eq_sym same)).
  nra.
Qed.
