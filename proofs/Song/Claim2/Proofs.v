(** Proofs of Claim 2 ([inclusion] and [inclusion_for_layers]), of [full_rank_equality] and of
    [sigmoid_never_fits]; their instances; and counterexamples to Claim 2 without (i) or (ii). *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Stationary Song.Multipliers.
From PowerProof Require Import Song.Rates.Proofs.
From PowerProof Require Import Song.Claim1.LinearNetwork Song.Claim1.Channels Song.Claim1.Proofs.
From PowerProof Require Export Song.Claim2.Statements.
Open Scope R_scope.

Theorem inclusion_holds : inclusion.
Proof.
  intros s Pmax N h y p W noise_positive differentiable labels zero_loss.
  apply (fit_is_stationary s Pmax N h y); try easy. now apply SL_loss_zero_iff.
Qed.

Theorem inclusion_for_layers_holds : inclusion_for_layers.
Proof.
  intros s Pmax N h y net W noise_positive hidden_slope last_slope outputs labels zero_loss.
  apply (inclusion_holds s Pmax N h y); try easy; [|now rewrite <- outputs].
  intros D. eexists. intros n k _ _. now apply layer_derive.
Qed.

Theorem full_rank_equality_holds : full_rank_equality.
Proof.
  intros s Pmax N h p W noise_positive onto stationary.
  exists (p W). split; [|now apply SL_loss_zero_iff].
  intros n sample. apply stationary_powers_iff; auto using gains_of_are_nonneg.
  apply (stationary_is_blocked _ N _ (UL_loss s N h) p W (f_UL_in_powers s h (p W))); try easy.
  apply UL_loss_gradient; [easy|]. intros m k other user.
  destruct stationary as (lambda & mu & [_ signs]).
  destruct (signs m other) as [inside]. now apply inside.
Qed.

Lemma sigmoid_below_limit L widths sigma Pmax h W n k :
  0 < Pmax -> (1 <= L)%nat -> powers (sigmoid_output L widths sigma Pmax) h W n k < Pmax.
Proof.
  intros positive layers. destruct L as [|L]; [lia|].
  unfold powers. cbn [depth sigmoid_output layer]. set (logit := multiply _ _ _ n k).
  unfold activation_at. simpl. rewrite Nat.eqb_refl. simpl.
  pose proof (exp_pos (- logit)). apply Rlt_div_l; nra.
Qed.

Theorem sigmoid_never_fits_holds : sigmoid_never_fits.
Proof.
  intros s Pmax N h y n L widths sigma W positive layers outputs sample links label.
  destruct (some_user_at_full_power_holds _ _ _ _ links label) as (k & user & full).
  set (P := powers (sigmoid_output L widths sigma Pmax) h W).
  destruct (SL_loss_nonneg (widths L) N y P) as [missed|fitted]; [exact missed|].
  assert (P n k = y n k) by (apply (SL_loss_zero_iff (widths L) N); auto; lia).
  assert (P n k < Pmax) by now apply sigmoid_below_limit.
  lra.
Qed.

(** * Instances: the linear network of Claim 1, fitted to its true labels *)

Lemma example_labels : stationary_labels two_users 1 2 (example 10) true_labels.
Proof. apply corners_are_stationary, example_10. Qed.

Lemma example_fit : exists W, f_sup linear_network 2 (example 10) true_labels W = 0.
Proof.
  destruct (supervised_finds_labels_holds (example 10)) as (W & _ & zero & _);
    eauto using example_10.
Qed.

Theorem inclusion_instance : has_instance inclusion.
Proof.
  destruct example_fit as [W zero].
  exists two_users, 1, 2%nat, (example 10), true_labels, (outputs (example 10)), W.
  auto 6 using two_users_noisy, linear_differentiable, example_labels.
Qed.

Theorem inclusion_for_layers_instance : has_instance inclusion_for_layers.
Proof.
  destruct example_fit as [W zero].
  exists two_users, 1, 2%nat, (example 10), true_labels, linear_network, W.
  auto 8 using two_users_noisy, identity_has_slope, example_labels.
Qed.

Theorem full_rank_equality_instance : has_instance full_rank_equality.
Proof.
  destruct example_fit as [W zero].
  exists two_users, 1, 2%nat, (example 10), (outputs (example 10)), W.
  split; [apply two_users_noisy|].
  split; [apply linear_full_row_rank, constructed_independent, example_10|]. split; [|easy].
  apply (inclusion_holds two_users 1 2%nat _ true_labels);
    auto using two_users_noisy, linear_differentiable, example_labels.
Qed.

Theorem sigmoid_never_fits_instance : has_instance sigmoid_never_fits.
Proof.
  exists two_users, 1, 2%nat, (example 10), true_labels, 0%nat.
  exists 3%nat, (two 4 2)%nat, identity, (fun _ _ _ => 1).
  split; [lra|]. do 3 (split; [simpl; lia|]). split; [|split; [apply example_labels; lia|easy]].
  split; [simpl; lia|apply two_users_noisy|apply gains_of_are_nonneg|intros; simpl; lra|].
  apply below_two; unfold gains_of; simpl; lra.
Qed.

(** * Counterexamples: one weight sets all four powers, and stands at 1/2 *)

Definition shared_power (W : weights) : matrix := fun _ _ => W 1%nat 0%nat 0%nat.
Definition half : weights := fun _ _ _ => 1 / 2.

Lemma shared_velocity W D : has_velocity 2 2 shared_power W D (shared_power D).
Proof. intros n k _ _. unfold shared_power, along. auto_derive; [easy|ring]. Qed.

Lemma shared_differentiable W : differentiable_at 2 2 shared_power W.
Proof. intros D. eexists. apply shared_velocity. Qed.

Lemma half_feasible n : (n < 2)%nat -> feasible 2 1 (shared_power half n).
Proof. intros _ k _. unfold shared_power, half. lra. Qed.

(** No constraint is active, so the multipliers vanish; yet raising the weight raises the rate. *)
Lemma half_is_not_stationary :
  ~ stationary_weights 2 2 1 (UL_loss two_users 2 (example 10)) shared_power half.
Proof.
  intros (lambda & mu & [flat signs]).
  set (G := f_UL_in_powers two_users (example 10) (shared_power half)).
  assert (gradient : output_gradient 2 2 (UL_loss two_users 2 (example 10)) (shared_power half) G).
  { apply (UL_loss_gradient two_users); [apply two_users_noisy|]. intros. now apply half_feasible. }
  pose proof (lagrangian_derive _ _ 1 _ _ _ _ gradient _ _ lambda mu (shared_velocity half half))
    as slope.
  apply (derivatives_agree _ _ _ _ (flat half)) in slope.
  rewrite (sum_ext 2 _ (fun n => sum 2 (fun k => G n k / 2))) in slope.
  - unfold G, f_UL_in_powers, rate_gradient, interference, gains_of, shared_power, half in slope.
    simpl in slope. lra.
  - intros n sample. apply sum_ext. intros k user. destruct (signs n sample) as [_ _ _ low high].
    specialize (low k user). specialize (high k user). unfold shared_power, half in *. lra.
Qed.

Theorem inclusion_for_any_labels_fails : ~ inclusion_for_any_labels.
Proof.
  intros claim. apply half_is_not_stationary.
  apply (claim two_users 1 2%nat _ (shared_power half));
    auto using two_users_noisy, shared_differentiable, half_feasible.
  now apply SL_loss_zero_iff.
Qed.

Theorem inclusion_for_any_loss_fails : ~ inclusion_for_any_loss.
Proof.
  intros claim. apply half_is_not_stationary.
  apply (claim two_users 1 2%nat _ true_labels);
    auto using two_users_noisy, shared_differentiable, half_feasible, example_labels.
  intros V. unfold SL_loss, shared_power, half. simpl.
  pose proof (pow2_ge_0 (V 1%nat 0%nat 0%nat - 1 / 2)). lra.
Qed.
