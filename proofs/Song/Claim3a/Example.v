(** One network that meets Assumptions 1-3, with K = N = 2 and widths 4-2-2-2.

    W_2 starts at 0, so the starting loss does not depend on W_3, and a large W_3 meets
    Assumption 3. The main results are [example_meets_assumptions] and [labels_are_stationary]. *)

From Coq Require Import Reals Lra Lia Psatz List.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Library.SingularValues.
From PowerProof Require Import Song.Model Song.Stationary Song.Multipliers Song.Assumption2.Proofs.
From PowerProof Require Import Song.Claim3a.Statements Song.Claim3a.Allowance.
From PowerProof Require Import Song.Claim3a.Neighbourhood.
Import ListNotations.
Open Scope R_scope.

Definition wavy : activation :=
  {| value := fun x => (3 * x + sin x) / 4; slope := fun x => (3 + cos x) / 4 |}.

Definition from_rows (rows : list (list R)) : matrix := fun i j => nth j (nth i rows []) 0.

Definition widths (l : nat) : nat := match l with O => 4 | _ => 2 end.
Definition channels : matrix := from_rows [[2; 1; 1; 1]; [1; 1; 1; 2]].
Definition labels : matrix := from_rows [[1; 0]; [0; 1]].
Definition first_weights : weights := fun l =>
  match l with
  | 1%nat => from_rows [[1; 0]; [-1; 0]; [0; -1]; [0; 1]]
  | 2%nat => fun _ _ => 0
  | _ => from_rows [[100000; 0]; [0; 100000]]
  end.

Notation example := (linear_output 3 widths wavy).
Notation c := (conditions_at example 2 channels labels first_weights).

Lemma wavy_0 : value wavy 0 = 0.
Proof. simpl. rewrite sin_0. lra. Qed.

Lemma wavy_meets_assumption_2 : assumption_2 wavy (1 / 2) (1 / 4).
Proof.
  apply (assumption_2_from_curvature _ (fun x => - sin x / 4)); try lra; [exact wavy_0|intros x..].
  - simpl. auto_derive; [easy|field].
  - pose proof (COS_bound x). simpl. lra.
  - simpl. auto_derive; [easy|field].
  - pose proof (SIN_bound x). apply Rabs_le. lra.
Qed.

Lemma wavy_is_not_linear : slope wavy 0 <> slope wavy PI.
Proof. simpl. rewrite cos_0, cos_PI. lra. Qed.

Lemma multiple_of_identity (A : matrix) a :
  0 <= a -> A 0%nat 0%nat = a -> A 0%nat 1%nat = 0 -> A 1%nat 0%nat = 0 -> A 1%nat 1%nat = a ->
  sigma_min 2 2 A = a /\ spectral_norm 2 2 A = a.
Proof.
  intros nonneg A00 A01 A10 A11.
  assert (stretch : forall x, euclidean 2 (times 2 A x) = a * euclidean 2 x).
  { intros x. rewrite <- (Rabs_pos_eq a), <- euclidean_scale by easy. apply (f_equal sqrt).
    unfold dot, times. simpl. rewrite A00, A01, A10, A11. ring. }
  assert (a <= sigma_min 2 2 A)
    by (apply sigma_min_greatest; [lia|intros x; now rewrite stretch; right]).
  assert (spectral_norm 2 2 A <= a)
    by (apply spectral_norm_least; [easy|intros x; now rewrite stretch; right]).
  pose proof (sigma_min_le_spectral_norm 2 2 A). lra.
Qed.

Lemma sqrt_at_most x bound : 0 <= bound -> x <= bound * bound -> sqrt x <= bound.
Proof. intros. rewrite <- (sqrt_square bound) by easy. now apply sqrt_le_1_alt. Qed.

Ltac entries :=
  unfold frobenius_dot, dot, multiply, channels, labels, first_weights, from_rows; simpl.

Lemma starting_loss : f_sup example 2 channels labels first_weights = 2.
Proof.
  assert (silent : forall n j, layer example channels first_weights 2 n j = 0).
  { intros. rewrite <- wavy_0. apply (f_equal (value wavy)), sum_zero. intros. apply Rmult_0_r. }
  assert (no_power : forall n k, powers example channels first_weights n k = 0).
  { intros. apply (sum_zero 2). intros i _. apply Rmult_eq_0_compat_r, (silent n i). }
  unfold f_sup. cbn [sum width depth linear_output widths]. rewrite !no_power. entries. ring.
Qed.

Lemma channels_norm : 0 < frobenius 2 4 channels <= 4.
Proof. split; [apply sqrt_lt_R0|apply sqrt_at_most]; entries; lra. Qed.

Lemma first_layer_spread : 1 / 2 <= lambda_F c.
Proof.
  assert (large : 1 / 2 <= value wavy 1) by (pose proof (SIN_bound 1); simpl; lra).
  enough (lambda_F c = value wavy 1) by lra.
  apply multiple_of_identity; [lra|..]; try rewrite <- wavy_0; apply (f_equal (value wavy));
    entries; ring.
Qed.

Lemma example_meets_assumption_3 : assumption_3 3 (1 / 2) c.
Proof.
  assert (lambda c 3 = 100000 /\ largest c 3 = 100000) as [low_3 high_3]
    by (apply (multiple_of_identity (first_weights 3%nat)); entries; lra).
  assert (lambda c 2 = 0 /\ largest c 2 = 0) as [_ high_2]
    by (apply (multiple_of_identity (first_weights 2%nat)); entries; lra).
  assert (high_1 : largest c 1 <= 2).
  { eapply Rle_trans; [apply spectral_norm_le_frobenius|]. apply sqrt_at_most; entries; lra. }
  assert (data : data_frobenius c <= 4) by apply channels_norm.
  assert (data_norm c <= data_frobenius c) by apply spectral_norm_le_frobenius.
  assert (root_loss c <= 2) by (apply sqrt_at_most; rewrite ?starting_loss; lra).
  pose proof first_layer_spread as spread.
  destruct (conditions_plausible example 2 channels labels first_weights) as [ranges ? ? ? ?].
  specialize (ranges 1%nat). generalize dependent c. intros c. intros.
  assert (common : 0 <= common_factor 3 (1 / 2) c <= 2304 / 100000).
  { unfold common_factor. rewrite !product_from_single. unfold lambda_bar. simpl Nat.leb.
    rewrite low_3, high_3. replace (_ ^ 4 / 3 * _ ^ 3) with 288 by field. nra. }
  split.
  - intros l only. replace l with 3%nat by lia. lra.
  - apply Rle_ge, Rle_trans with (common_factor 3 (1 / 2) c * 2); [|nra].
    apply Rmult_le_compat_l; [easy|]. unfold minimum_from, lambda_bar. simpl.
    rewrite low_3, high_3, high_2. repeat apply Rmax_lub; lra.
  - unfold second_threshold, lambda_bar. simpl Nat.leb. rewrite high_2.
    pose proof (pow_incr (1 / 2) (lambda_F c) 3 ltac:(lra)). nra.
Qed.

Theorem example_meets_assumptions :
  assumptions_1_to_3 example 2 channels labels first_weights (1 / 2) (1 / 4).
Proof.
  split; [simpl; lia| |exact wavy_meets_assumption_2|exact example_meets_assumption_3].
  split; [easy|]. intros [|l]; simpl; lia.
Qed.

Theorem labels_are_stationary : stationary_labels (plain_system 2) 1 2 channels labels.
Proof.
  intros n sample. apply stationary_powers_iff; [intros k _; simpl; lra|apply gains_of_are_nonneg|].
  intros k user. simpl in user.
  assert (n = 0 \/ n = 1)%nat as [-> | ->] by lia; assert (k = 0 \/ k = 1)%nat as [-> | ->] by lia;
    unfold rate_gradient, interference, gains_of; entries; lra.
Qed.
