(** Proofs of Claim 1: [whole_family], its instance [bad_local_minimum], [supervised_is_convex]
    and [supervised_finds_labels]. *)

From Coq Require Import Reals Lra Lia Psatz Classical.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.RateGradient Song.Stationary Song.Multipliers.
From PowerProof Require Import Song.Claim1.LinearNetwork Song.Claim1.TwoUsers Song.Claim1.Channels.
From PowerProof Require Export Song.Claim1.Statements.
Open Scope R_scope.

Lemma predicts_allowed h W P :
  predicts h W P -> (forall n, (n < 2)%nat -> feasible 2 1 (P n)) -> allowed h W.
Proof. intros same inside n sample k user. rewrite same by easy. now apply inside. Qed.

Lemma true_labels_feasible n : (n < 2)%nat -> feasible 2 1 (true_labels n).
Proof. revert n. apply below_two; refine (below_two _ _ _); simpl; lra. Qed.

Lemma trapped_feasible n : (n < 2)%nat -> feasible 2 1 (trapped n).
Proof. revert n. apply below_two; refine (below_two _ _ _); simpl; lra. Qed.

Lemma UL_loss_predicted h W P :
  predicts h W P -> UL_loss two_users 2 h (outputs h W) = UL_loss two_users 2 h P.
Proof. intros same. apply sum_ext. intros n sample. f_equal. apply sum_rate_ext. auto. Qed.

Lemma true_label_is_best sample label p :
  is_true_label sample label -> feasible 2 1 p ->
  sum_rate two_users (gains_of 2 sample) p <= sum_rate two_users (gains_of 2 sample) label.
Proof.
  intros best inside.
  destruct (classic (p 0%nat = label 0%nat /\ p 1%nat = label 1%nat)) as [same|other].
  - right. apply sum_rate_ext. now apply below_two.
  - left. now apply best.
Qed.

Lemma true_labels_minimise h W :
  has_true_labels h -> predicts h W true_labels ->
  global_minimum h (fun V => UL_loss two_users 2 h (outputs h V)) W.
Proof.
  intros labels fits. split; [exact (predicts_allowed _ _ _ fits true_labels_feasible)|].
  intros V inside. rewrite (UL_loss_predicted _ _ _ fits). apply sum_le. intros n sample.
  apply Ropp_le_contravar, true_label_is_best; auto.
Qed.

(** (21), for one sample. *)
Lemma first_user_locally_best sample :
  strong_interference sample ->
  exists eps, 0 < eps /\ forall p, feasible 2 1 p ->
    Rabs (p 0%nat - 1) < eps -> Rabs (p 1%nat - 0) < eps ->
    sum_rate two_users (gains_of 2 sample) p <= sum_rate two_users (gains_of 2 sample) (two 1 0).
Proof.
  intros strong. pose proof (strong_gains sample strong).
  destruct (silence_is_locally_best (first_gain sample) (second_gain sample) (cross_gain sample))
    with (x0 := 1) (reward := 0) as (eps & positive & silent);
    try apply leak_cost_positive; try lra.
  exists eps. split; [easy|]. intros p inside first_near second_near.
  destruct (inside 0%nat), (inside 1%nat); try lia.
  rewrite !rate_of_sample by easy. cbn [two]. rewrite rate2_alone.
  apply Rle_trans with (ln (1 + first_gain sample * p 0%nat)); [|apply Rcomplements.ln_le; nra].
  specialize (silent (p 0%nat) (p 1%nat)). lra.
Qed.

(** The first sample is at a local minimum, and the second at its global one. *)
Lemma trapped_is_local_minimum h W :
  constructed h -> predicts h W trapped ->
  local_minimum h (fun V => UL_loss two_users 2 h (outputs h V)) W.
Proof.
  intros family fits.
  destruct (first_user_locally_best (h 0%nat)) as (eps & positive & best); [apply family; lia|].
  apply (local_minimum_of_outputs _ _ _ eps); [|easy|].
  { exact (predicts_allowed _ _ _ fits trapped_feasible). }
  intros V inside near. rewrite (UL_loss_predicted _ _ _ fits).
  apply sum_le, below_two; apply Ropp_le_contravar.
  - pose proof (near 0 0)%nat as first. pose proof (near 0 1)%nat as second.
    rewrite fits in first, second by lia. apply best; auto.
  - apply true_label_is_best; [apply (constructed_true_labels h family 1%nat)|]; auto.
Qed.

Lemma trapped_is_worse h :
  has_true_labels h -> UL_loss two_users 2 h true_labels < UL_loss two_users 2 h trapped.
Proof.
  intros labels. apply Rplus_lt_compat_r, Rplus_lt_compat_l, Ropp_lt_contravar.
  apply (labels 0%nat); [lia|apply trapped_feasible; lia|simpl; lra].
Qed.

Theorem whole_family_holds : whole_family.
Proof.
  intros h family. pose proof (constructed_true_labels h family) as labels.
  split; [exact labels|]. split.
  - destruct (any_outputs h true_labels) as [global ?], (any_outputs h trapped) as [local ?];
      eauto using constructed_independent.
  - intros global local fits_labels fits_trap. destruct (corners_are_stationary h family). split.
    + apply (fit_is_stationary two_users 1 2 h true_labels);
        auto using two_users_noisy, linear_differentiable.
    + apply (fit_is_stationary two_users 1 2 h trapped);
        auto using two_users_noisy, linear_differentiable.
    + now apply true_labels_minimise.
    + now apply trapped_is_local_minimum.
    + rewrite (UL_loss_predicted _ _ _ fits_labels), (UL_loss_predicted _ _ _ fits_trap).
      now apply trapped_is_worse.
Qed.

Lemma example_10 : constructed (example 10).
Proof. apply example_constructed. lra. Qed.

Theorem whole_family_instance : has_instance whole_family.
Proof. exists (example 10). auto using example_10. Qed.

Theorem bad_local_minimum_holds : bad_local_minimum.
Proof.
  destruct (whole_family_holds _ example_10) as (labels & (global & local & ? & ?) & solutions).
  exists (example 10), global, local. auto 6 using example_10.
Qed.

(** * The supervised problem *)

Theorem supervised_is_convex_holds : supervised_is_convex.
Proof.
  intros h y U V t between f. unfold f, f_sup.
  rewrite <- !sum_scale, <- sum_plus. apply sum_le. intros n _.
  rewrite <- !sum_scale, <- sum_plus. apply sum_le. intros k _.
  set (u := powers linear_network h U n k). set (v := powers linear_network h V n k).
  replace (powers _ _ _ n k) with (t * u + (1 - t) * v) by (unfold u, v; cbn; ring).
  assert (0 <= t * (1 - t) * (u - v) ^ 2) by (apply Rmult_le_pos; [nra|apply pow2_ge_0]).
  lra.
Qed.

Theorem supervised_is_convex_instance : has_instance supervised_is_convex.
Proof.
  exists (example 10), true_labels, (fun _ _ _ => 0), (fun _ _ _ => 1), (1 / 2). split; [lra|easy].
Qed.

Theorem supervised_finds_labels_holds : supervised_finds_labels.
Proof.
  intros h samples f. destruct (any_outputs h true_labels) as [W fits].
  { destruct samples; auto using constructed_independent. }
  assert (zero : f W = 0) by now apply (SL_loss_zero_iff 2 2).
  exists W. do 2 (split; [easy|]). split.
  - exact (predicts_allowed _ _ _ fits true_labels_feasible).
  - intros V _. rewrite zero. apply (SL_loss_nonneg 2 2).
Qed.

Theorem supervised_finds_labels_instance : has_instance supervised_finds_labels.
Proof. exists (example 10). auto using example_10. Qed.
