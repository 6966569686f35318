(** The null gap of (1): [switching_shares_time] makes the achievable set convex up to any error,
    and under Slater's condition that is enough for [dual_reaches_optimum]. The same argument gives
    [dual_has_minimiser]. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Lyapunov Library.Multipliers Eisen.Model.
Open Scope R_scope.

Section NullGap.
Context {H : Type} (problem : Problem H).

Theorem switching_shares_time :
  integrable_policies problem -> assumption_1 problem -> can_switch problem ->
  achievable_set_is_convex problem.
Proof.
  intros means no_atoms switch t p q error share Hp Hq positive.
  destruct (means p Hp) as [_ p_mean], (means q Hq) as [_ q_mean].
  destruct (share_by_event _ _ _ t no_atoms (integrable_difference _ _ _ _ p_mean q_mean) share
    error positive) as (A & HA & close).
  exists (fun h => if A h then p h else q h). split; [auto|]. intros i inside.
  specialize (close i inside). rewrite mean_minus in close by auto.
  destruct (switched _ A _ _ HA (p_mean i inside) (q_mean i inside)) as [_ value].
  unfold blend, expected at 3.
  rewrite (mean_ext _ _
    (fun h => if A h then performance problem p h i else performance problem q h i))
    by (intros h; unfold performance; now destruct A).
  unfold expected. split_Rabs; lra.
Qed.

Variables (x0 : vector) (s Pstar : R).
Hypothesis standing : section_2 problem.
Hypothesis sharing : achievable_set_is_convex problem.
Hypothesis slater : assumption_2 problem (P problem) x0 s.
Hypothesis optimum : is_optimum problem Pstar.

(** Policies come arbitrarily close to the mean performance y, or exceed it. *)
Definition nearly_achievable (y : vector) : Prop := forall error, 0 < error ->
  exists p, P problem p /\ forall i, (i < u problem)%nat -> y i - error <= expected problem p i.

Lemma achieved p : P problem p -> nearly_achievable (expected problem p).
Proof. intros Hp error ?. exists p. split; [easy|]. intros. lra. Qed.

Lemma nearly_achievable_convex : convex blend nearly_achievable.
Proof.
  intros t a b share Ha Hb error positive. assert (half : 0 < error / 2) by lra.
  destruct (Ha _ half) as (p & Hp & p_near), (Hb _ half) as (q & Hq & q_near).
  destruct (sharing t p q _ share Hp Hq half) as (w & Hw & w_near).
  exists w. split; [easy|]. intros i inside. unfold blend in *.
  specialize (p_near i inside). specialize (q_near i inside). specialize (w_near i inside). nra.
Qed.

(** A little of the Slater point pays for the error. *)
Lemma errors_gain_nothing y x :
  nearly_achievable y -> feasible problem y x -> g0 problem x <= Pstar.
Proof.
  intros Hy (Hx & Hg & under). destruct slater as (positive & Hx0 & Hg0 & p0 & Hp0 & margin).
  assert (mixed : forall t, 0 < t <= 1 -> t * g0 problem x0 + (1 - t) * g0 problem x <= Pstar).
  { intros t little. assert (share : 0 <= t <= 1) by lra.
    destruct (nearly_achievable_convex t _ y share (achieved p0 Hp0) Hy (t * s)) as (p & Hp & near);
      [nra|].
    eapply Rle_trans; [now apply (g0_concave _ standing)|].
    apply optimum. exists p, (blend t x0 x). repeat split; auto.
    - now apply (X_convex _ standing).
    - intros j inside. pose proof (g_concave _ standing j inside t x0 x share Hx0 Hx).
      specialize (Hg j inside). specialize (Hg0 j inside). cbv beta in *. nra.
    - intros i inside. specialize (near i inside). specialize (under i inside).
      specialize (margin i inside). unfold blend in *. nra. }
  apply Rnot_lt_le. intros better. pose proof (mixed 1 ltac:(lra)).
  set (t := (g0 problem x - Pstar) / (2 * (g0 problem x - g0 problem x0))).
  assert (t * (2 * (g0 problem x - g0 problem x0)) = g0 problem x - Pstar)
    by (unfold t; field; lra).
  specialize (mixed t ltac:(split; nra)). lra.
Qed.

Lemma multipliers_exist (class : policy H -> Prop) (Y : vector -> Prop) best :
  convex blend Y -> (forall p, class p -> Y (expected problem p)) ->
  assumption_2 problem class x0 s ->
  (forall y x, Y y -> feasible problem y x -> g0 problem x <= best) ->
  exists lambda mu, dual_at_most problem class lambda mu best.
Proof.
  intros Y_convex reached (positive & Hx0 & Hg0 & p0 & Hp0 & margin) optimal.
  (* The problem is convex in the pairs of a mean performance y and a point x. *)
  set (mix t (a b : vector * vector) := (blend t (fst a) (fst b), blend t (snd a) (snd b))).
  set (domain (z : vector * vector) := Y (fst z) /\ X problem (snd z)).
  set (slack i (z : vector * vector) := fst z i - snd z i).
  set (constraint j (z : vector * vector) := g problem (snd z) j).
  set (z0 := (expected problem p0, x0)). assert (inside : domain z0) by now split; [apply reached|].
  assert (domain_convex : convex mix domain).
  { intros t a b share [] []. split; [now apply Y_convex|now apply standing]. }
  assert (utility_concave : concave_on mix domain (fun z => g0 problem (snd z))).
  { intros t a b share [] []. now apply (g0_concave _ standing). }
  assert (constraint_concave : forall j, (j < r problem)%nat ->
    concave_on mix domain (constraint j)).
  { intros j Hj t a b share [] []. now apply (g_concave _ standing j Hj). }
  assert (slack_concave : forall C i, concave_on mix C (slack i)).
  { intros C i t a b _ _ _. unfold slack, mix, blend. simpl. lra. }
  destruct (multipliers mix
    (fun z => domain z /\ forall j, (j < r problem)%nat -> 0 <= constraint j z)
    (u problem) slack best z0 (fun z => g0 problem (snd z))) as (lambda & Hlambda & priced);
    auto using convex_cut, concave_on_part.
  { split; [easy|]. intros j Hj. now apply Rlt_le, Hg0. }
  { intros i Hi%margin. unfold slack. simpl. lra. }
  { intros [y x] [[Hy Hx] Hg] under. apply (optimal y); repeat split; auto.
    intros i Hi%under. unfold slack in Hi. simpl in *. lra. }
  destruct (multipliers mix domain (r problem) constraint best z0
    (fun z => g0 problem (snd z) + sum (u problem) (fun i => lambda i * slack i z)))
    as (mu & Hmu & bounded); auto using concave_priced.
  exists lambda, mu. repeat split; auto. intros p x Hp Hx.
  specialize (bounded (expected problem p, x) (conj (reached p Hp) Hx)).
  unfold lagrangian, dot, slack, constraint in *. simpl in bounded. lra.
Qed.

Theorem dual_reaches_optimum : exists lambda mu, dual_at_most problem (P problem) lambda mu Pstar.
Proof.
  exact (multipliers_exist _ _ _ nearly_achievable_convex achieved slater errors_gain_nothing).
Qed.

(** The minimum in (7) is attained. Its value is the best that mixtures of the class can do. *)
Theorem dual_has_minimiser (class : policy H -> Prop) :
  (forall p, class p -> P problem p) -> assumption_2 problem class x0 s ->
  exists lambda mu Dstar, solves_dual problem class lambda mu Dstar.
Proof.
  intros allowed class_slater.
  set (mixture y := nearly_achievable y /\ forall lambda x bound,
    (forall p, class p -> dot (u problem) lambda (fun i => expected problem p i - x i) <= bound) ->
    dot (u problem) lambda (fun i => y i - x i) <= bound).
  assert (pure : forall p, class p -> mixture (expected problem p)) by (split; auto using achieved).
  destruct (completeness
    (fun v => exists y x, mixture y /\ feasible problem y x /\ v = g0 problem x))
    as (best & above & least).
  { exists Pstar. intros v (y & x & [Hy _] & Hx & ->). now apply (errors_gain_nothing y). }
  { destruct class_slater as (positive & Hx0 & Hg0 & p0 & Hp0%pure & margin).
    exists (g0 problem x0), (expected problem p0), x0. split; [easy|]. repeat split; auto.
    - intros j inside. now apply Rlt_le, Hg0.
    - intros i inside%margin. lra. }
  destruct (multipliers_exist class mixture best) as (lambda & mu & dual); auto.
  { intros t a b share [Ha a_under] [Hb b_under]. split; [now apply nearly_achievable_convex|].
    intros lambda x bound all. specialize (a_under _ _ _ all). specialize (b_under _ _ _ all).
    unfold dot, blend in *. rewrite (sum_ext _ _
      (fun i => t * (lambda i * (a i - x i)) + (1 - t) * (lambda i * (b i - x i))))
      by (intros; ring).
    rewrite sum_plus, !sum_scale. nra. }
  { intros y x Hy Hx. apply above. eauto. }
  exists lambda, mu, best. split; [easy|]. intros lambda' mu' D (Hlambda & Hmu & bounded).
  apply least. intros v (y & x & [_ Hy] & (Hx & Hg & under) & ->).
  pose proof (dot_of_nonnegative _ _ _ Hmu Hg).
  assert (0 <= dot (u problem) lambda' (fun i => y i - x i)).
  { apply dot_of_nonnegative; [easy|]. intros i inside%under. lra. }
  enough (dot (u problem) lambda' (fun i => y i - x i) <= D - g0 problem x) by lra.
  apply Hy. intros p Hp. specialize (bounded p x Hp Hx). unfold lagrangian in bounded. lra.
Qed.
End NullGap.
