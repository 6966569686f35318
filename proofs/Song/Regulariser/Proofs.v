(** Proofs of [regulariser_keeps_trap], [no_strength_suffices] and [regulariser_removes_trap]. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.Stationary Song.Multipliers.
From PowerProof Require Import Song.Claim1.LinearNetwork Song.Claim1.TwoUsers Song.Claim1.Channels.
From PowerProof Require Import Song.Claim1.Proofs Song.Regulariser.OneSample.
From PowerProof Require Export Song.Regulariser.Statements.
Open Scope R_scope.

Section Example.
  Variables strength cross : R.
  Hypotheses (positive : 0 < strength) (large : 5 <= cross).
  Let h := example cross.
  Let c := cross ^ 2.
  Let loss := semi_supervised_loss strength h.
  Let family : constructed h := example_constructed cross large.

  (** The second sample is the first with the users swapped. *)
  Lemma loss_by_sample P :
    loss P = sample_loss strength c (P 0 0)%nat (P 0 1)%nat
             + sample_loss strength c (P 1 1)%nat (P 1 0)%nat.
  Proof.
    unfold loss, semi_supervised_loss, UL_loss, SL_loss, sample_loss. cbn [sum].
    change (users two_users) with 2%nat. rewrite !rate_of_sample by (apply family; lia).
    unfold first_gain, second_gain, cross_gain. cbn -[pow]. fold c.
    rewrite (rate2_swap (2 ^ 2)). replace (2 ^ 2) with 4 by ring. rewrite pow1. ring.
  Qed.

  Lemma label_is_best x y :
    0 <= x <= 1 -> 0 <= y <= 1 -> ~ (y = 1 /\ x = 0) ->
    sample_loss strength c 0 1 < sample_loss strength c x y.
  Proof.
    intros x_feasible y_feasible elsewhere. unfold sample_loss. rewrite !(rate2_swap 1 4).
    assert (rate2 4 1 c y x < rate2 4 1 c 1 0) by (apply stronger_alone_is_best; unfold c; nra).
    assert (0 <= x ^ 2 + (y - 1) ^ 2) by nra. nra.
  Qed.

  Lemma label_is_least x y :
    0 <= x <= 1 -> 0 <= y <= 1 -> sample_loss strength c 0 1 <= sample_loss strength c x y.
  Proof.
    intros. destruct (Req_dec x 0) as [->|], (Req_dec y 1) as [->|]; [lra|..];
      left; apply label_is_best; lra.
  Qed.

  Definition loss_gradient (P : matrix) : matrix :=
    fun n k => f_UL_in_powers two_users h P n k + strength * f_sup_in_powers true_labels P n k.

  Lemma loss_has_gradient W :
    allowed h W -> output_gradient 2 2 loss (outputs h W) (loss_gradient (outputs h W)).
  Proof.
    intros inside. apply output_gradient_combine; [|apply SL_loss_gradient].
    apply (UL_loss_gradient two_users); [apply two_users_noisy|]. intros. now apply inside.
  Qed.

  Definition sample_gradient (x y : R) : vector :=
    two (2 * strength * x - slope2 1 4 c x y) (2 * strength * (y - 1) - slope2 4 1 c y x).
  Definition sample_blocked (x y : R) : Prop := blocked 2 1 (two x y) (sample_gradient x y).

  Lemma gradient_by_sample P k :
    (k < 2)%nat ->
    loss_gradient P 0%nat k = sample_gradient (P 0 0)%nat (P 0 1)%nat k
    /\ loss_gradient P 1%nat k = sample_gradient (P 1 1)%nat (P 1 0)%nat (1 - k)%nat.
  Proof.
    destruct (gradient_of_sample (h 0%nat)) with (p := P 0%nat) as [x_first y_first];
      [apply family; lia|].
    destruct (gradient_of_sample (h 1%nat)) with (p := P 1%nat) as [y_second x_second];
      [apply family; lia|].
    unfold loss_gradient, f_UL_in_powers, f_sup_in_powers. change (users two_users) with 2%nat.
    revert k. apply below_two; [rewrite x_first, y_second|rewrite y_first, x_second];
      unfold first_gain, second_gain, cross_gain; cbn -[pow]; fold c;
      replace (2 ^ 2) with 4 by ring; rewrite pow1; split; ring.
  Qed.

  Lemma blocked_by_sample P :
    (forall n, (n < 2)%nat -> blocked 2 1 (P n) (loss_gradient P n))
    <-> sample_blocked (P 0 0)%nat (P 0 1)%nat /\ sample_blocked (P 1 1)%nat (P 1 0)%nat.
  Proof.
    assert (both : forall Q : nat -> Prop, (forall n, (n < 2)%nat -> Q n) <-> Q 0%nat /\ Q 1%nat).
    { intros Q. split; [auto|]. intros []. now apply below_two. }
    unfold sample_blocked, blocked. rewrite !both.
    destruct (gradient_by_sample P 0) as [-> ->]; [lia|].
    destruct (gradient_by_sample P 1) as [-> ->]; [lia|].
    split; intros [first [second third]]; exact (conj first (conj third second)).
  Qed.

  Lemma label_blocked : sample_blocked 0 1.
  Proof.
    assert (25 <= c) by (unfold c; nra).
    assert (0 < leak_cost 4 1 c 1 0) by (apply leak_cost_positive; lra).
    refine (below_two _ _ _); simpl; [rewrite leak_cost_is_slope|rewrite slope2_alone]; lra.
  Qed.

  Lemma trap_blocked x :
    resting_power strength x -> 2 * strength < leak_cost 1 4 c x 0 -> sample_blocked x 0.
  Proof.
    intros rests costly. pose proof (proj1 rests). pose proof (resting_power_slope _ _ rests).
    assert (25 <= c) by (unfold c; nra).
    refine (below_two _ _ _); simpl;
      [rewrite slope2_alone, Rmult_1_l|rewrite leak_cost_is_slope]; lra.
  Qed.

  Lemma stationary_at W x y :
    predicts h W (two (two x y) (two 1 0)) -> sample_blocked x y ->
    allowed h W /\ stationary_weights 2 2 1 loss (outputs h) W.
  Proof.
    intros fits first.
    assert (stuck : forall n, (n < 2)%nat ->
                      blocked 2 1 (outputs h W n) (loss_gradient (outputs h W) n)).
    { apply blocked_by_sample. rewrite !fits by lia. exact (conj first label_blocked). }
    assert (inside : allowed h W) by (intros n sample k user; now apply stuck).
    split; [exact inside|].
    exact (blocked_is_stationary _ _ _ _ _ _ _ (loss_has_gradient W inside)
             (linear_differentiable h W) stuck).
  Qed.

  Theorem trap_remains_if_costly x :
    resting_power strength x -> 2 * strength < leak_cost 1 4 c x 0 -> trap_remains strength h.
  Proof.
    intros rests costly. pose proof (constructed_independent h family) as free.
    destruct (any_outputs h true_labels free) as [global fits_labels].
    destruct (any_outputs h (two (two x 0) (two 1 0)) free) as [local fits_trap].
    destruct (stationary_at global 0 1 fits_labels label_blocked) as [? ?].
    destruct (stationary_at local x 0 fits_trap (trap_blocked x rests costly)) as [? ?].
    exists x, global, local. do 2 (split; [apply rests|]). do 2 (split; [easy|]).
    fold loss. split; try easy.
    - split; [easy|]. intros V inside. rewrite !loss_by_sample, !fits_labels by lia.
      apply Rplus_le_compat; apply label_is_least; apply inside; lia.
    - destruct (trap_is_locally_best strength c x) as (eps & ? & best); try easy.
      { apply pow2_ge_0. }
      apply (local_minimum_of_outputs _ _ _ eps); try easy. intros V inside near.
      pose proof (near 0 0)%nat as x_near. pose proof (near 0 1)%nat as y_near.
      rewrite fits_trap in x_near, y_near by lia. rewrite !loss_by_sample, !fits_trap by lia.
      apply Rplus_le_compat; [apply best|apply label_is_least]; auto; apply inside; lia.
    - rewrite !loss_by_sample, !fits_labels, !fits_trap by lia. destruct rests as [? _].
      apply Rplus_lt_compat_r, label_is_best; simpl; lra.
  Qed.
End Example.

Theorem regulariser_keeps_trap_holds : regulariser_keeps_trap.
Proof.
  intros strength moderate. destruct (resting_power_exists strength) as [x rests]; [easy|].
  apply trap_remains_if_costly with x; auto using leak_costly_up_to_4; lra.
Qed.

Theorem regulariser_keeps_trap_instance : has_instance regulariser_keeps_trap.
Proof. exists 1. split; [lra|easy]. Qed.

Theorem no_strength_suffices_holds : no_strength_suffices.
Proof.
  intros strength positive. destruct (resting_power_exists strength positive) as [x rests].
  destruct (leak_costly_somewhere strength x positive (proj1 rests)) as (cross & large & costly).
  exists (example cross). pose proof (example_constructed cross large).
  eauto using constructed_true_labels, trap_remains_if_costly.
Qed.

Theorem no_strength_suffices_instance : has_instance no_strength_suffices.
Proof. exists 1000. split; [lra|easy]. Qed.

Lemma strong_sample_blocked strength x y :
  5 <= strength -> sample_blocked strength 10 x y -> x = 0 /\ y = 1.
Proof.
  intros strong stuck.
  destruct (stuck 0%nat) as (? & x_rests & _), (stuck 1%nat) as (? & _ & y_rests); try lia.
  cbn -[pow] in *. replace (10 ^ 2) with 100 in * by ring.
  apply (only_label_is_stationary strength); lra.
Qed.

Theorem regulariser_removes_trap_holds : regulariser_removes_trap.
Proof.
  intros strength W strong h stationary.
  assert (inside : allowed h W).
  { destruct stationary as (lambda & mu & [_ signs]). now intros n []%signs. }
  pose proof (linear_full_row_rank h W (constructed_independent h example_10)) as onto.
  pose proof (stationary_is_blocked _ _ _ _ _ _ _ (loss_has_gradient strength 10 W inside)
                onto stationary) as stuck.
  apply blocked_by_sample in stuck as [first second]; [|lra].
  apply strong_sample_blocked in first as [? ?], second as [? ?]; try easy.
  intros n k sample. revert n sample k. refine (below_two _ _ _); now apply below_two.
Qed.

Theorem regulariser_removes_trap_instance : has_instance regulariser_removes_trap.
Proof.
  destruct (any_outputs _ true_labels (constructed_independent _ example_10)) as [W fits].
  exists 5, W. split; [lra|]. split; [|easy].
  apply stationary_at with 0 1; try apply label_blocked; try lra. exact fits.
Qed.
