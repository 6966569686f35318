(** What follows from evaluating the Lagrangian (5) at one point: [dual_above_point],
    [dual_above_mixture], [lower_side] and [multiplier_at_most]. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Eisen.Model Eisen.Theorem1.Statements.
Open Scope R_scope.

Section WeakDuality.
Context {H : Type} (problem : Problem H) (class : policy H -> Prop).
Variables (lambda mu : vector) (D : R).
Hypothesis dual : dual_at_most problem class lambda mu D.

Lemma dual_above_slack p x slack :
  class p -> X problem x -> nonnegative (r problem) (g problem x) ->
  (forall i, (i < u problem)%nat -> slack <= expected problem p i - x i) ->
  g0 problem x + norm_1 (u problem) lambda * slack <= D.
Proof.
  intros Hp Hx Hg room. destruct dual as (Hlambda & Hmu & bounded).
  specialize (bounded p x Hp Hx). unfold lagrangian in bounded.
  pose proof (dot_of_nonnegative _ _ _ Hmu Hg). pose proof (dot_at_least _ _ _ _ Hlambda room). lra.
Qed.

Lemma dual_above_point p x :
  class p -> feasible problem (expected problem p) x -> g0 problem x <= D.
Proof.
  intros Hp (Hx & Hg & under). enough (g0 problem x + norm_1 (u problem) lambda * 0 <= D) by lra.
  apply (dual_above_slack p); auto. intros i inside%under. lra.
Qed.

Lemma dual_above_mixture n share p x :
  nonnegative n share -> sum n share = 1 -> (forall k, (k < n)%nat -> class (p k)) ->
  feasible problem (fun i => sum n (fun k => share k * expected problem (p k) i)) x ->
  g0 problem x <= D.
Proof.
  intros Hshare whole Hp (Hx & Hg & under). destruct dual as (Hlambda & Hmu & bounded).
  pose proof (dot_of_nonnegative _ _ _ Hmu Hg).
  set (priced k := dot (u problem) lambda (fun i => expected problem (p k) i - x i)).
  assert (at_most : sum n (fun k => share k * priced k) <= sum n share * (D - g0 problem x)).
  { rewrite <- sum_scale_r. apply sum_le. intros k inside. apply Rmult_le_compat_l; [auto|].
    specialize (bounded _ x (Hp k inside) Hx). unfold lagrangian, priced in *. lra. }
  enough (0 <= sum n (fun k => share k * priced k)) by (rewrite whole in at_most; lra).
  unfold priced, dot. erewrite sum_ext by (intros; symmetry; apply sum_scale).
  rewrite sum_swap. apply sum_nonneg. intros i inside.
  rewrite (sum_ext _ _ (fun k => lambda i * (share k * expected problem (p k) i - share k * x i)))
    by (intros; ring).
  rewrite sum_scale, sum_minus, sum_scale_r, whole.
  specialize (under i inside). specialize (Hlambda i inside). cbv beta in under. nra.
Qed.

Lemma lower_side norm4 norm9 factor L epsilon p q x :
  integrable_policies problem ->
  norms_cost (m problem) norm4 norm9 factor -> assumption_4 problem norm9 L ->
  P problem p -> feasible problem (expected problem p) x -> P problem q -> class q ->
  mean_distance (fading problem) norm4 (m problem) p q <= epsilon ->
  g0 problem x - factor * norm_1 (u problem) lambda * L * epsilon <= D.
Proof.
  intros means norms [HL lipschitz] Hp (Hx & Hg & under) Hq in_class close.
  destruct (means p Hp) as [p_mean fp_mean], (means q Hq) as [q_mean fq_mean].
  assert (actions : mean_distance (fading problem) norm9 (m problem) p q <= factor * epsilon).
  { destruct norms; [lra|]. pose proof (pos_INR (m problem)).
    eapply Rle_trans; [now apply mean_norm_1_le_norm_sup, integrable_difference|].
    now apply Rmult_le_compat_l. }
  enough (g0 problem x + norm_1 (u problem) lambda * - (L * (factor * epsilon)) <= D) by lra.
  apply (dual_above_slack q); auto. intros i inside.
  pose proof (mean_entry_le_norm_sup _ _ _ i (integrable_difference _ _ _ _ fp_mean fq_mean) inside)
    as shift. cbv beta in shift. rewrite mean_minus in shift by auto.
  specialize (lipschitz p q Hp Hq). specialize (under i inside).
  unfold expected, mean_distance in *. nra.
Qed.

Lemma multiplier_at_most x0 s Pstar :
  assumption_2 problem class x0 s -> D <= Pstar ->
  norm_1 (u problem) lambda <= (Pstar - g0 problem x0) / s.
Proof.
  intros (positive & Hx & Hg & p0 & Hp & margin) no_gap. apply Rcomplements.Rle_div_r; [easy|].
  enough (g0 problem x0 + norm_1 (u problem) lambda * s <= D) by lra.
  apply (dual_above_slack p0); auto. intros j inside. auto with real.
Qed.
End WeakDuality.
