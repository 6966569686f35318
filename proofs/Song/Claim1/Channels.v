(** The channels (22) and (23) of Claim 1, in terms of their gains.

    - [rate_of_sample] and [gradient_of_sample]: (25) and (26).
    - [constructed_true_labels], [corners_are_stationary] and [constructed_independent].
    - [example_constructed]: our example is one of them. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
From PowerProof Require Import Song.Multipliers.
From PowerProof Require Import Song.Claim1.Statements Song.Claim1.LinearNetwork.
From PowerProof Require Import Song.Claim1.TwoUsers.
Open Scope R_scope.

Definition first_gain (sample : vector) : R := sample 0%nat ^ 2.
Definition second_gain (sample : vector) : R := sample 3%nat ^ 2.
Definition cross_gain (sample : vector) : R := sample 1%nat ^ 2.

Lemma two_users_noisy : noisy two_users.
Proof. intros k _. simpl. lra. Qed.

Section OneSample.
  Variable sample : vector.
  Hypothesis strong : strong_interference sample.
  Let a := first_gain sample.
  Let d := second_gain sample.
  Let c := cross_gain sample.

  Lemma strong_gains : 0 < a < c /\ 0 < d < c /\ 4 * d < a * c.
  Proof.
    destruct strong as (_ & first & second & margin).
    unfold a, d, c, first_gain, second_gain, cross_gain. repeat split; nra.
  Qed.

  Lemma rate_of_sample p :
    sum_rate two_users (gains_of 2 sample) p = rate2 a d c (p 0%nat) (p 1%nat).
  Proof.
    unfold sum_rate, interference, gains_of. cbn -[pow]. rewrite (proj1 strong).
    now rewrite !Rplus_0_l, !Rplus_0_r, !Rmult_1_l.
  Qed.

  Lemma gradient_of_sample p :
    rate_gradient two_users (gains_of 2 sample) p 0%nat = slope2 a d c (p 0%nat) (p 1%nat)
    /\ rate_gradient two_users (gains_of 2 sample) p 1%nat = slope2 d a c (p 1%nat) (p 0%nat).
  Proof.
    unfold rate_gradient, interference, gains_of. cbn -[pow]. rewrite (proj1 strong).
    now rewrite !Rplus_0_l, !Rplus_0_r, !Rmult_1_l.
  Qed.

  Lemma first_user_label : d < a -> is_true_label sample (two 1 0).
  Proof.
    intros ordered p inside elsewhere. pose proof strong_gains. rewrite !rate_of_sample.
    apply stronger_alone_is_best; auto; lra.
  Qed.

  Lemma second_user_label : a < d -> is_true_label sample (two 0 1).
  Proof.
    intros ordered p inside elsewhere. pose proof strong_gains.
    rewrite !rate_of_sample, !(rate2_swap a d).
    apply stronger_alone_is_best; auto; simpl in elsewhere; try tauto; nra.
  Qed.

  Lemma first_user_stationary : stationary_powers two_users 1 (gains_of 2 sample) (two 1 0).
  Proof.
    apply stationary_powers_iff; [apply two_users_noisy|apply gains_of_are_nonneg|].
    pose proof strong_gains. destruct (gradient_of_sample (two 1 0)) as [own other].
    assert (0 < a / (1 + a * 1)) by (apply Rdiv_lt_0_compat; lra).
    assert (0 < leak_cost a d c 1 0) by (apply leak_cost_positive; lra).
    refine (below_two _ _ _); [rewrite own|rewrite other]; cbn [two].
    - rewrite slope2_alone. lra.
    - rewrite leak_cost_is_slope; lra.
  Qed.

  Lemma second_user_stationary :
    a < d -> stationary_powers two_users 1 (gains_of 2 sample) (two 0 1).
  Proof.
    intros ordered. apply stationary_powers_iff; [apply two_users_noisy|apply gains_of_are_nonneg|].
    pose proof strong_gains. destruct (gradient_of_sample (two 0 1)) as [other own].
    assert (0 < d / (1 + d * 1)) by (apply Rdiv_lt_0_compat; lra).
    assert (0 < leak_cost d a c 1 0) by (apply leak_cost_positive; nra).
    refine (below_two _ _ _); [rewrite other|rewrite own]; cbn [two].
    - rewrite leak_cost_is_slope; lra.
    - rewrite slope2_alone. lra.
  Qed.
End OneSample.

Lemma constructed_order h :
  constructed h ->
  first_gain (h 0%nat) < second_gain (h 0%nat) /\ second_gain (h 1%nat) < first_gain (h 1%nat).
Proof.
  intros [strong first second]. unfold first_gain, second_gain.
  destruct (strong 0%nat) as (_ & ? & ? & _), (strong 1%nat) as (_ & ? & ? & _); try lia.
  split; nra.
Qed.

Theorem constructed_true_labels h : constructed h -> has_true_labels h.
Proof.
  intros family. destruct (constructed_order h family).
  refine (below_two _ _ _); [apply second_user_label|apply first_user_label];
    auto using both_strong.
Qed.

Theorem corners_are_stationary h :
  constructed h ->
  stationary_labels two_users 1 2 h true_labels /\ stationary_labels two_users 1 2 h trapped.
Proof.
  intros family. destruct (constructed_order h family).
  split; refine (below_two _ _ _); [apply second_user_stationary|apply first_user_stationary..];
    auto using both_strong.
Qed.

Theorem constructed_independent h : constructed h -> independent h.
Proof.
  intros [strong first second] a b null.
  destruct (strong 0%nat) as (_ & ? & ? & _), (strong 1%nat) as (_ & ? & ? & _); try lia.
  pose proof (null 0%nat ltac:(lia)). pose proof (null 3%nat ltac:(lia)).
  set (determinant := h 0%nat 3%nat * h 1%nat 0%nat - h 0%nat 0%nat * h 1%nat 3%nat).
  assert (0 < determinant) by (unfold determinant; nra).
  assert (a * determinant = 0) by (unfold determinant; nra).
  assert (a = 0) by nra. split; nra.
Qed.

Theorem example_constructed cross : 5 <= cross -> constructed (example cross).
Proof.
  intros large. split; [|simpl; lra..].
  apply below_two; unfold strong_interference; simpl; repeat split; nra.
Qed.
