(** Proofs of Statements.v. Every instance is the problem of OnOff.v. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Expectation
  Library.EntryNorms Library.Lebesgue Library.Distributions Eisen.Budget
  Eisen.Theorem1.WeakDuality Eisen.Theorem1.NullGap Eisen.Theorem1.OnOff.
From PowerProof Require Export Eisen.Model Eisen.Theorem1.Statements.
Open Scope R_scope.

Theorem weak_duality_holds : weak_duality.
Proof. intros H problem class lambda mu D p x dual. now apply (dual_above_point _ _ lambda mu). Qed.

Theorem mixtures_bound_the_dual_holds : mixtures_bound_the_dual.
Proof.
  intros H problem class lambda mu D n share p x dual. now apply (dual_above_mixture _ _ lambda mu).
Qed.

Theorem lower_bound_steps_holds : lower_bound_steps.
Proof.
  intros H Theta problem phi norm4 norm9 factor L epsilon ? ? ? p x theta ? ? ? ? lambda mu D dual.
  apply (lower_side _ _ _ _ _ dual norm4 norm9 _ _ _ p (phi theta)); auto. split; eauto.
Qed.

Theorem time_sharing_holds : time_sharing.
Proof. exact @switching_shares_time. Qed.

Theorem density_gives_assumption_1_holds : density_gives_assumption_1.
Proof. intros H problem. apply density_is_non_atomic. Qed.

Lemma slater_of_class {H Theta} (problem : Problem H) (phi : Theta -> policy H) x0 s :
  assumption_2 problem (parameterised problem phi) x0 s -> assumption_2 problem (P problem) x0 s.
Proof. intros (? & ? & ? & p0 & [? _] & ?). repeat split; eauto. Qed.

Local Hint Resolve switching_shares_time policies_integrable slater_of_class : core.

Theorem null_gap_holds : null_gap.
Proof.
  intros H problem x0 s Pstar ? ? ? ? optimum.
  destruct (dual_reaches_optimum problem x0 s Pstar) as (lambda & mu & dual); auto.
  exists lambda, mu. split; [easy|]. intros lambda' mu' D other.
  apply optimum. intros v (p & x & Hp & Hx & ->). now apply (dual_above_point _ _ _ _ _ other p).
Qed.

Theorem dual_is_attained_holds : dual_is_attained.
Proof.
  intros H Theta problem phi class ? ? ? x0 s ? Pstar ?.
  apply (dual_has_minimiser problem x0 s Pstar); eauto. now intros p [].
Qed.

(** The class lies inside P, so its dual function is nowhere above that of (1). *)
Lemma upper_side {H Theta} (problem : Problem H) (phi : Theta -> policy H)
    x0 s Pstar lambda mu Dstar :
  section_2 problem -> achievable_set_is_convex problem ->
  assumption_2 problem (parameterised problem phi) x0 s -> is_optimum problem Pstar ->
  solves_dual problem (parameterised problem phi) lambda mu Dstar -> Dstar <= Pstar.
Proof.
  intros ? ? ? ? [_ least].
  destruct (dual_reaches_optimum problem x0 s Pstar) as (lambda' & mu' & ? & ? & bounded); eauto.
  apply (least lambda' mu'). repeat split; auto. intros p x [Hp _]. now apply bounded.
Qed.

Theorem bounds_for_convex_achievable_set_holds : bounds_for_convex_achievable_set.
Proof.
  intros H Theta problem phi class ? ? x0 s ? norm4 norm9 factor L epsilon ? close ?.
  intros Pstar optimum lambda mu Dstar solved.
  assert (upper : Dstar <= Pstar) by now apply (upper_side problem phi x0 s _ lambda mu).
  destruct solved as [dual _]. repeat split; [|easy|now apply (multiplier_at_most _ _ _ _ _ dual)].
  enough (Pstar <= Dstar + factor * norm_1 (u problem) lambda * L * epsilon) by lra.
  apply optimum. intros v (p & x & Hp & Hx & ->). destruct (close p Hp) as (q & in_class & near).
  enough (g0 problem x - factor * norm_1 (u problem) lambda * L * epsilon <= Dstar) by lra.
  apply (lower_side _ _ _ _ _ dual norm4 norm9 _ _ _ p q); auto. apply in_class.
Qed.

Theorem bounds_repaired_holds : bounds_repaired.
Proof.
  intros H Theta problem phi class ? ? ? x0 s ? norm4 norm9 factor L epsilon ? ? ?.
  intros Pstar ? lambda mu Dstar ?.
  now apply (bounds_for_convex_achievable_set_holds H Theta problem phi)
    with (x0 := x0) (s := s) (norm4 := norm4) (norm9 := norm9) (mu := mu); auto.
Qed.

Theorem multiplier_bound_holds : multiplier_bound.
Proof.
  intros H Theta problem phi class ? ? ? x0 s ? Pstar ? lambda mu Dstar solved.
  apply (multiplier_at_most _ _ _ _ _ (proj1 solved)); [easy|].
  apply (upper_side problem phi x0 s _ lambda mu); auto.
Qed.

Theorem discrete_actions_are_lipschitz_holds : discrete_actions_are_lipschitz.
Proof.
  intros H problem action range apart means actions ? ? bounded separated.
  assert (HL : 0 <= range / apart) by now apply Rle_mult_inv_pos.
  split; [easy|]. intros p q Hp Hq. destruct (means p Hp), (means q Hq). unfold mean_distance.
  rewrite <- mean_scale by now apply integrable_norm_1, integrable_difference.
  apply mean_le; auto using integrable_scale, integrable_norm_1, integrable_norm_sup,
    integrable_difference.
  intros h. pose proof (norm_1_nonneg (m problem) (fun i => p h i - q h i)).
  apply norm_sup_le; [nra|]. intros i inside. unfold performance.
  destruct (separated (p h) (q h)) as [same|far]; auto.
  - replace (f problem (p h) h i) with (f problem (q h) h i) by now rewrite same.
    split_Rabs; nra.
  - apply (Rle_trans _ (range / apart * apart)); [|nra].
    replace (range / apart * apart) with range by (field; lra). auto.
Qed.

(** * Instances *)

Lemma on_off_actions p h : P on_off p -> on_or_off (p h).
Proof. now intros []. Qed.

Lemma on_off_assumption_4 : assumption_4 on_off norm_1 (3 / 1).
Proof.
  apply (discrete_actions_are_lipschitz_holds _ _ on_or_off);
    auto using on_off_integrable, on_off_actions, on_off_range, on_off_apart; lra.
Qed.

Lemma on_off_silence : feasible on_off (expected on_off (steady 0)) (fun _ => 0).
Proof.
  repeat split; [intros ? ?; simpl; lra|].
  apply both_entries; [rewrite on_off_earns|unfold on_off; rewrite steady_power]; lra.
Qed.

Theorem weak_duality_instance : has_instance weak_duality.
Proof.
  exists R, on_off. do 4 eexists. exists (steady 0), (fun _ => 0). split; [apply on_off_dual|].
  auto using on_off_steady, on_off_silence.
Qed.

Theorem mixtures_bound_the_dual_instance : has_instance mixtures_bound_the_dual.
Proof.
  exists R, on_off. do 4 eexists.
  exists 2%nat, (fun _ => 1 / 2), (fun k => steady (pair_of 0 1 k)), (pair_of 1 (- 1 / 2)).
  split; [apply on_off_dual|]. split; [intros ? ?; lra|]. split; [simpl; lra|].
  split; [apply both_entries; apply on_off_steady; auto|]. repeat split; [intros ? ?; simpl; lra|].
  apply both_entries; cbn [sum pair_of]; rewrite ?on_off_earns; unfold on_off;
    rewrite ?steady_power; lra.
Qed.

Theorem lower_bound_steps_instance : has_instance lower_bound_steps.
Proof.
  exists R, R, on_off, steady, norm_sup, norm_1, (INR 1), (3 / 1), (1 / 2).
  split; [apply on_off_integrable|]. split; [apply sup_norm_then_1_norm|].
  split; [apply on_off_assumption_4|].
  destruct (on_off_universal _ (proj1 on_off_best)) as (q & [Hq [theta ->]] & near).
  exists when_strong, (pair_of (3 / 2) (- 1 / 2)), theta. do 2 (split; [apply on_off_best|]).
  do 2 (split; [easy|]). do 3 eexists. split; [apply on_off_dual|easy].
Qed.

(** Supplies each hypothesis in turn, and finds the values from them. *)
Ltac meet_with_on_off := repeat first
  [ exact I
  | split; [solve [eauto using on_off_section_2, on_off_switches, on_off_assumption_1,
      on_off_slater, on_off_optimum, on_off_dual, on_off_universal, on_off_assumption_4,
      on_off_integrable, (sup_norm_then_1_norm (m on_off))]|]
  | eexists ].

Theorem time_sharing_instance : has_instance time_sharing.
Proof. exists R, on_off. meet_with_on_off. Qed.

Theorem density_gives_assumption_1_instance : has_instance density_gives_assumption_1.
Proof.
  exists R, on_off, (fun h => h), (fun _ => 1), 0, 1. split; [|easy].
  exact (uniform_has_density _ lebesgue_is_uniform).
Qed.

Theorem null_gap_instance : has_instance null_gap.
Proof. exists R, on_off. meet_with_on_off. Qed.

Theorem dual_is_attained_instance : has_instance dual_is_attained.
Proof. exists R, R, on_off, steady. meet_with_on_off. Qed.

Theorem bounds_repaired_instance : has_instance bounds_repaired.
Proof. exists R, R, on_off, steady. meet_with_on_off. Qed.

Theorem multiplier_bound_instance : has_instance multiplier_bound.
Proof. exists R, R, on_off, steady. meet_with_on_off. Qed.

Theorem bounds_for_convex_achievable_set_instance : has_instance bounds_for_convex_achievable_set.
Proof. exists R, R, on_off, steady. meet_with_on_off. Qed.

Theorem discrete_actions_are_lipschitz_instance : has_instance discrete_actions_are_lipschitz.
Proof.
  exists R, on_off, on_or_off, 3, 1.
  auto 10 using on_off_integrable, on_off_actions, on_off_range, on_off_apart with real.
Qed.
