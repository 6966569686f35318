(** A problem that meets every hypothesis of Theorem 1, and has a gap.

    The power is on or off, for at most half of the time, and the gain is 3 or 1 with equal chance.
    Sending when the gain is 3 gives P* = 3/2. The class ignores h, and its dual value is 1. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Lebesgue Library.Distributions Eisen.Model Eisen.Budget.
Open Scope R_scope.

Definition strong : R -> bool := below (1 / 2).
Definition on_or_off (a : vector) : Prop := a = (fun _ => 0) \/ a = (fun _ => 1).

Definition on_off : Problem R := budget_problem
  (fun p h => if strong h then 3 * p else p)
  (fun p => integrable lebesgue (fun h => p h 0%nat) /\ forall h, on_or_off (p h)).

Lemma strong_event : event lebesgue strong.
Proof. apply lebesgue_is_uniform. Qed.

Lemma mean_by_gain a b : mean lebesgue (fun h => if strong h then a else b) = (a + b) / 2.
Proof.
  rewrite (proj2 (two_values _ _ a b strong_event)). unfold strong.
  rewrite (proj2 (lebesgue_is_uniform _)); lra.
Qed.

Lemma on_off_integrable : integrable_policies on_off.
Proof.
  intros p [Hp _]. split; [intros [|i] ?; [easy|simpl in *; lia]|].
  intros [|i] _; simpl.
  - apply switched; auto using strong_event with integrable.
  - apply (integrable_ext _ _ _ (integrable_scale _ (-1) _ Hp)). intros; ring.
Qed.

Lemma on_off_section_2 : section_2 on_off.
Proof. apply budget_section_2, on_off_integrable. Qed.

Lemma on_off_assumption_1 : assumption_1 on_off.
Proof. exact lebesgue_non_atomic. Qed.

Lemma on_off_switches : can_switch on_off.
Proof.
  intros A p q HA [Hp p_range] [Hq q_range]. split; [|now intros h; destruct A].
  apply (integrable_ext _ _ _ (proj1 (switched _ A _ _ HA Hp Hq))). intros h. now destruct A.
Qed.

Lemma on_off_steady c : c = 0 \/ c = 1 -> parameterised on_off steady (steady c).
Proof.
  intros level. repeat split; [exact (integrable_const lebesgue c)| |eauto].
  intros h. destruct level as [-> | ->]; [now left|now right].
Qed.

Lemma on_off_earns c : expected on_off (steady c) 0%nat = 2 * c.
Proof. unfold expected, steady. simpl. rewrite mean_by_gain. lra. Qed.

Lemma on_off_slater : assumption_2 on_off (parameterised on_off steady) (fun _ => - 1 / 4) (1 / 4).
Proof.
  apply (budget_slater _ _ _ on_off_earns). split; [apply on_off_steady; auto|lra].
Qed.

Lemma on_off_dual : solves_dual on_off (parameterised on_off steady) (pair_of 1 2) (fun _ => 2) 1.
Proof.
  pose proof (budget_dual _ _ _ on_off_earns) as dual. cbv beta in dual.
  replace (2 * 1) with 2 in dual by ring. replace (2 / 2) with 1 in dual by field.
  apply dual; [split| | |]; try (apply on_off_steady; auto); intros; lra.
Qed.

Definition when_strong : policy R := fun h => if strong h then steady 1 h else steady 0 h.

Lemma on_off_best :
  P on_off when_strong /\ feasible on_off (expected on_off when_strong) (pair_of (3 / 2) (- 1 / 2)).
Proof.
  split; [apply on_off_switches; [apply strong_event|apply on_off_steady..]; auto|].
  repeat split; [intros ? ?; simpl; lra|].
  apply both_entries; unfold expected, when_strong, steady; simpl.
  - rewrite (mean_ext _ _ (fun h => if strong h then 3 else 0)), mean_by_gain; [lra|].
    intros h. destruct strong; lra.
  - rewrite (mean_ext _ _ (fun h => if strong h then -1 else 0)), mean_by_gain; [lra|].
    intros h. destruct strong; lra.
Qed.

Lemma on_off_optimum : is_optimum on_off (3 / 2).
Proof.
  split.
  - intros v (p & x & Hp & (_ & budget & under) & ->).
    pose proof (under 0%nat (le_S _ _ (le_n _))). pose proof (under 1%nat (le_n _)).
    specialize (budget 0%nat (le_n _)). destruct (on_off_integrable p Hp) as [_ means].
    enough (expected on_off p 0%nat + expected on_off p 1%nat <= (2 + 0) / 2) by (simpl in *; lra).
    unfold expected. rewrite <- mean_by_gain, <- mean_plus by (apply means; simpl; lia).
    apply mean_le; [apply integrable_plus; apply means; simpl; lia|apply two_values, strong_event|].
    intros h. simpl. destruct (proj2 Hp h) as [-> | ->], (strong h); lra.
  - intros bound above. apply above. exists when_strong, (pair_of (3 / 2) (- 1 / 2)).
    now destruct on_off_best.
Qed.

(** The error is the share of the time that p is on, or the share that it is off. *)
Lemma on_off_universal : universal on_off norm_sup (parameterised on_off steady) (1 / 2).
Proof.
  intros p [Hp levels]. unfold mean_distance.
  destruct (Rle_dec (mean lebesgue (fun h => p h 0%nat)) (1 / 2));
    [exists (steady 0)|exists (steady 1)]; (split; [apply on_off_steady; auto|]); simpl.
  - erewrite mean_ext; [eassumption|]. intros h. unfold steady.
    rewrite Rmax_right by apply Rabs_pos. destruct (levels h) as [-> | ->]; split_Rabs; lra.
  - rewrite (mean_ext _ _ (fun h => 1 - p h 0%nat)), mean_minus, mean_const;
      auto with integrable; [lra|]. intros h. unfold steady.
    rewrite Rmax_right by apply Rabs_pos. destruct (levels h) as [-> | ->]; split_Rabs; lra.
Qed.

Lemma on_off_range a b h i : on_or_off a -> on_or_off b -> (i < u on_off)%nat ->
  Rabs (f on_off a h i - f on_off b h i) <= 3.
Proof. intros [-> | ->] [-> | ->] _; destruct i; simpl; destruct (strong h); split_Rabs; lra. Qed.

Lemma on_off_apart a b : on_or_off a -> on_or_off b ->
  a = b \/ 1 <= norm_1 (m on_off) (fun i => a i - b i).
Proof. intros [-> | ->] [-> | ->]; auto; right; unfold norm_1; simpl; split_Rabs; lra. Qed.
