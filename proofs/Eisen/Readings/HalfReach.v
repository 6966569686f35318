(** Problems whose class reaches only half of the range: [half_reach_as_printed].

    h is uniform, and P is every integrable function into [0, 1]^n. The class is the constants in
    [0, 1/2]^n. f is the sum of the actions, and there is no g. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Lebesgue Eisen.Model Eisen.Budget Eisen.Theorem1.WeakDuality Eisen.Readings.Statements.
Open Scope R_scope.

Definition capped (theta : vector) : policy R := fun _ i => Rmin (theta i) (1 / 2).

Section HalfReach.
Variables (n : nat) (utility : R -> R).

Definition half_reach : Problem R := {|
  fading := lebesgue; m := n; u := 1; r := 0;
  f p _ _ := sum n p;
  g0 x := utility (x 0%nat);
  g x := x;
  X _ := True;
  P p := integrable_vector lebesgue n p /\ forall h i, (i < n)%nat -> 0 <= p h i <= 1
|}.
Let class := parameterised half_reach capped.

Lemma half_reach_steady c : 0 <= c <= 1 -> P half_reach (steady c).
Proof. split; [intros i _; exact (integrable_const lebesgue c)|easy]. Qed.

Lemma half_reach_earns c i : expected half_reach (steady c) i = INR n * c.
Proof. unfold expected, performance, steady. simpl. now rewrite mean_const, sum_const. Qed.

Lemma half_in_class : class (steady (1 / 2)).
Proof.
  split; [apply half_reach_steady; lra|]. exists (fun _ => 1 / 2). unfold capped.
  now rewrite Rmin_left by lra.
Qed.

Lemma half_reach_switches : can_switch half_reach.
Proof.
  intros A p q HA [Hp p_range] [Hq q_range]. split; [|intros h; destruct A; auto].
  intros i inside.
  apply (integrable_ext _ _ _ (proj1 (switched _ A _ _ HA (Hp i inside) (Hq i inside)))).
  intros h. now destruct A.
Qed.

Lemma half_reach_at_most p c : P half_reach p -> (forall h i, (i < n)%nat -> p h i <= c) ->
  expected half_reach p 0%nat <= INR n * c.
Proof.
  intros [Hp _] bounded. rewrite <- sum_const, <- (mean_const lebesgue (sum _ _)).
  apply mean_le; [now apply (integrable_sum lebesgue n (fun i h => p h i))|apply integrable_const|].
  intros h. apply sum_le. auto.
Qed.

(** If the actions reach c, a tangent to the utility at n c gives the multiplier. *)
Lemma tangent_solves_dual (policies : policy R -> Prop) c price :
  policies (steady c) ->
  (forall p, policies p -> P half_reach p /\ forall h i, (i < n)%nat -> p h i <= c) ->
  0 <= price -> (forall x, utility x <= utility (INR n * c) + price * (x - INR n * c)) ->
  solves_dual half_reach policies (fun _ => price) (fun _ => 0) (utility (INR n * c)).
Proof.
  intros reached limited nonneg tangent. split.
  - repeat split; try easy. intros p x [Hp bounded]%limited _.
    pose proof (half_reach_at_most p c Hp bounded). specialize (tangent (x 0%nat)).
    unfold lagrangian, dot. simpl. nra.
  - intros lambda mu D dual. apply (dual_above_point _ _ _ _ _ dual _ (fun _ => INR n * c) reached).
    repeat split; try easy. intros i _. rewrite half_reach_earns. lra.
Qed.

Lemma whole_dual price :
  0 <= price -> (forall x, utility x <= utility (INR n * 1) + price * (x - INR n * 1)) ->
  solves_dual half_reach (P half_reach) (fun _ => price) (fun _ => 0) (utility (INR n * 1)).
Proof.
  apply tangent_solves_dual; [apply half_reach_steady; lra|]. intros p Hp. split; [easy|apply Hp].
Qed.

Lemma class_dual price :
  0 <= price ->
  (forall x, utility x <= utility (INR n * (1 / 2)) + price * (x - INR n * (1 / 2))) ->
  solves_dual half_reach class (fun _ => price) (fun _ => 0) (utility (INR n * (1 / 2))).
Proof.
  apply tangent_solves_dual; [apply half_in_class|]. intros p [Hp [theta ->]].
  split; [easy|]. intros. apply Rmin_r.
Qed.

Hypothesis rises : forall a b, a <= b -> utility a <= utility b.

Lemma half_reach_optimum : is_optimum half_reach (utility (INR n * 1)).
Proof.
  split.
  - intros v (p & x & Hp & (_ & _ & under) & ->). apply rises.
    apply (Rle_trans _ _ _ (under 0%nat (le_n _))), half_reach_at_most; [easy|apply Hp].
  - intros bound above. apply above. exists (steady 1), (fun _ => INR n * 1).
    split; [apply half_reach_steady; lra|]. repeat split; try easy.
    intros i _. rewrite half_reach_earns. lra.
Qed.

Hypothesis concave : forall t a b, 0 <= t <= 1 ->
  t * utility a + (1 - t) * utility b <= utility (t * a + (1 - t) * b).

Lemma half_reach_integrable : integrable_policies half_reach.
Proof.
  intros p [Hp _]. split; [easy|]. intros i _.
  now apply (integrable_sum lebesgue n (fun i h => p h i)).
Qed.

Theorem half_reach_as_printed : as_printed half_reach class 1 (1 / 2).
Proof.
  split.
  - split; try easy; [apply half_reach_integrable|]. intros t a b share _ _. now apply concave.
  - intros t p q share [Hp p_range] [Hq q_range]. unfold blend. split.
    + intros i inside. auto with integrable.
    + intros h i inside. specialize (p_range h i inside). specialize (q_range h i inside). nra.
  - split; [lra|]. intros p [Hp range]. exists (steady (1 / 2)). split; [apply half_in_class|].
    rewrite <- (mean_const lebesgue (1 / 2)) at 2. apply mean_le; [|apply integrable_const|].
    + apply integrable_norm_sup, integrable_difference; [easy|apply half_in_class].
    + intros h. apply norm_sup_le; [lra|]. intros i inside%(range h). unfold steady.
      split_Rabs; lra.
  - exact lebesgue_non_atomic.
  - exists (fun _ => INR n * (1 / 2) - 1 / 4), (1 / 4). repeat split; try easy; [lra|].
    exists (steady (1 / 2)). split; [apply half_in_class|]. intros i _. rewrite half_reach_earns.
    lra.
  - intros x x' larger. apply rises, larger, le_n.
  - split; [lra|]. intros p q []%half_reach_integrable []%half_reach_integrable. rewrite Rmult_1_l.
    apply mean_le; auto using integrable_norm_1, integrable_norm_sup, integrable_difference.
    intros h. apply norm_sup_le; [apply norm_1_nonneg|]. intros i _. unfold performance. simpl.
    rewrite <- sum_minus. apply sum_abs.
Qed.
End HalfReach.
