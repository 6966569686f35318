(** A family of small problems, for instances and counterexamples.

    h is uniform on [0, 1], and there is one power p. The mean reward is maximised, and the mean
    power is at most 1/2. The class is the constant powers. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Lebesgue Library.Distributions Eisen.Model Eisen.Theorem1.WeakDuality.
Open Scope R_scope.

Definition pair_of (a b : R) : vector := fun i => match i with O => a | _ => b end.

Definition steady (power : R) : policy R := fun _ _ => power.

Definition budget_problem (reward : R -> R -> R) (policies : policy R -> Prop) : Problem R := {|
  fading := lebesgue; m := 1; u := 2; r := 1;
  f p h := pair_of (reward (p 0%nat) h) (- p 0%nat);
  g0 x := x 0%nat;
  g x _ := x 1%nat + 1 / 2;
  X _ := True;
  P := policies
|}.

Global Opaque lebesgue.

Lemma lebesgue_non_atomic : non_atomic lebesgue.
Proof. apply uniform_is_non_atomic, lebesgue_is_uniform. Qed.

Lemma both_entries (Q : nat -> Prop) : Q 0%nat -> Q 1%nat -> forall i, (i < 2)%nat -> Q i.
Proof. intros ? ? [|[|i]] ?; auto; lia. Qed.

Section Budget.
Variables (reward : R -> R -> R) (policies : policy R -> Prop).
Let problem := budget_problem reward policies.

Lemma budget_section_2 : integrable_policies problem -> section_2 problem.
Proof. split; try easy; repeat intro; simpl; unfold blend; lra. Qed.

Lemma budget_assumption_3 : assumption_3 problem.
Proof. intros x x' larger. apply larger. simpl. lia. Qed.

Lemma steady_power c : expected problem (steady c) 1%nat = - c.
Proof. exact (mean_const lebesgue (- c)). Qed.

(** A steady power c earns [earns c] on average. *)
Variable earns : R -> R.
Hypothesis steady_reward : forall c, expected problem (steady c) 0%nat = earns c.
Hypothesis silence : policies (steady 0) /\ earns 0 = 0.

Lemma budget_slater :
  assumption_2 problem (parameterised problem steady) (fun _ => - 1 / 4) (1 / 4).
Proof.
  repeat split; [lra|intros; simpl; lra|]. exists (steady 0). split; [now split; [|exists 0]|].
  apply both_entries; [rewrite steady_reward|rewrite steady_power]; lra.
Qed.

(** If no steady power earns more per unit than full power, the dual mixes it with silence. *)
Lemma budget_dual :
  policies (steady 1) -> 0 <= earns 1 ->
  (forall c, policies (steady c) -> earns c <= earns 1 * c) ->
  solves_dual problem (parameterised problem steady) (pair_of 1 (earns 1)) (fun _ => earns 1)
    (earns 1 / 2).
Proof.
  intros full nonneg best. split.
  - split; [intros [|i] _; simpl; lra|]. split; [easy|]. intros p x [allowed [c ->]] _.
    unfold lagrangian, dot. cbn [problem budget_problem u sum].
    rewrite steady_reward, steady_power. specialize (best c allowed). simpl. lra.
  - intros lambda mu D dual.
    apply (dual_above_mixture _ _ _ _ _ dual 2 (fun _ => 1 / 2) (fun k => steady (pair_of 0 1 k))
      (pair_of (earns 1 / 2) (- 1 / 2))).
    + intros ? ?. lra.
    + simpl. lra.
    + apply both_entries; (split; [easy|eauto]).
    + repeat split; [intros ? ?; simpl; lra|].
      apply both_entries; cbn [sum pair_of]; rewrite ?steady_reward, ?steady_power; lra.
Qed.
End Budget.
