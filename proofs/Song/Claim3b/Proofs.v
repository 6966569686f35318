(** The proofs of Claim 3(b) and its steps, their instances, and a cycle for a large step. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Descent.
From PowerProof Require Import Library.Lipschitz Song.Model Song.RateGradient Song.Stationary.
From PowerProof Require Import Song.Backpropagation.
From PowerProof Require Import Song.Weights Song.Activations Song.Smoothness Song.Rates.Proofs.
From PowerProof Require Import Song.Claim3b.Convergence Song.Claim3b.FullRank Song.Claim3b.Example.
From PowerProof Require Export Song.Claim3b.Statements Song.Claim3b.DiagonalHessian.
Open Scope R_scope.

Theorem unsupervised_stationary_holds : unsupervised_stationary.
Proof.
  intros s N L n sigma h bound [noise_positive deep outputs (gamma & beta & fits)] net f gradient.
  split.
  { intros W. apply f_UL_is_gradient; try easy; [apply fits|apply sigmoid_has_slope|].
    intros x. apply sigmoid_nonneg. lra. }
  destruct (f_UL_decreases L n sigma gamma beta N h fits s deep outputs noise_positive bound)
    as (eta0 & positive & decreases).
  destruct (f_UL_bounded_below s N L n sigma h noise_positive deep) as [floor above].
  exists eta0. split; [exact positive|]. intros eta start step W bounded.
  assert (falls : forall m,
    f (W (S m)) <= f (W m) - eta / 2 * weights_norm net (gradient (W m)) ^ 2).
  { intros m. rewrite weights_norm_square. apply decreases; [apply bounded|exact step]. }
  assert (vanishes : is_lim_seq (fun m => weights_norm net (gradient (W m))) 0).
  { apply (gradient_vanishes (fun m => f (W m)) _ eta floor); auto using weights_norm_nonneg.
    apply step. }
  repeat apply conj; [exact falls|exact vanishes|]. intros V.
  apply (limit_points_are_stationary net gradient bound); auto.
  now apply (f_UL_smooth L n sigma gamma beta).
Qed.

(** [bounded_run_exists_holds] shows that this network also has bounded runs. *)
Theorem unsupervised_stationary_instance : has_instance unsupervised_stationary.
Proof.
  exists (plain_system 2), 2%nat, 2%nat, widths, identity, samples, 12.
  auto using example_is_trainable.
Qed.

Lemma gradient_size eta m :
  weights_norm net (gradient (descend gradient eta start m))
  = 2 * (Rabs (scale eta m) * Rabs (push (scale eta m))).
Proof. rewrite <- Rabs_mult. apply shaped_norm, gradient_shape, descend_keeps_shape. Qed.

Theorem bounded_run_exists_holds : bounded_run_exists.
Proof.
  exists 2%nat, 2%nat, widths, identity, samples, start, 12. cbv zeta.
  split; [exact example_is_trainable|]. split; [exact example_is_pyramidal|].
  split; [|exact small_steps_stay_bounded].
  eapply Rlt_le_trans; [|apply Req_le, eq_sym, (gradient_size 0 0)].
  pose proof (push_positive 3 ltac:(lra)). cbn [scale]. rewrite !Rabs_pos_eq; lra.
Qed.

Theorem unsupervised_any_step_fails : ~ unsupervised_any_step.
Proof.
  intros claimed. pose proof (push_positive 3 ltac:(lra)) as pushed.
  set (W := descend gradient large_step start).
  destruct (claimed 2%nat 2%nat 2%nat widths identity samples start large_step 6
              example_is_trainable eq_refl example_is_pyramidal) as [[V converges]|vanishes].
  - apply Rdiv_lt_0_compat; lra.
  - intros m. eapply Rle_trans; [apply Req_le, shaped_norm, descend_keeps_shape|].
    destruct (large_step_alternates m) as (-> & _). lra.
  - assert (near : forall m,
      Rabs (scale large_step m - V 1%nat 0%nat 0%nat) <= distance net (W m) V).
    { intros m. replace (scale large_step m) with (W m 1%nat 0%nat 0%nat)
        by (unfold W; rewrite descend_keeps_shape by (simpl; lia); simpl; ring).
      apply (entry_le_weights_norm net (weights_difference (W m) V)); simpl; lia. }
    apply is_lim_seq_spec in converges. destruct (converges (mkposreal 1 Rlt_0_1)) as [M close].
    assert (within : forall m, (M <= m)%nat -> Rabs (scale large_step m - V 1%nat 0%nat 0%nat) < 1).
    { intros m late%close. rewrite Rminus_0_r in late.
      eapply Rle_lt_trans; [apply near|]. eapply Rle_lt_trans; [apply Rle_abs|exact late]. }
    pose proof (within M ltac:(lia)) as now. pose proof (within (S M) ltac:(lia)) as next.
    destruct (large_step_alternates M) as (size & _ & flips). rewrite flips in next.
    apply Rabs_lt_between in now, next. revert size. apply Rlt_not_eq, Rabs_lt_between. lra.
  - apply (is_lim_seq_ext _ (fun _ => 6 * push 3)), is_lim_seq_unique in vanishes.
    + rewrite Lim_seq_const in vanishes. injection vanishes. lra.
    + intros m. eapply eq_trans; [apply gradient_size|].
      destruct (large_step_alternates m) as (-> & -> & _). rewrite Rabs_pos_eq; lra.
Qed.

Lemma some_term_under_mean (g : nat -> R) M :
  (0 < M)%nat -> exists m, (m < M)%nat /\ INR M * g m <= sum M g.
Proof.
  induction 1 as [|M _ (m & early & under)]; [exists 0%nat; simpl; split; [lia|lra]|].
  rewrite S_INR. cbn [sum]. pose proof (pos_INR M).
  destruct (Rle_or_lt (g m) (g M)); [exists m|exists M]; split; try lia; nra.
Qed.

Theorem telescoping_holds : telescoping.
Proof.
  intros f g eta M step some falls.
  pose proof (total_decrease f (fun m => eta / 2 * g m) falls M) as total.
  rewrite sum_scale in total.
  split; [lra|]. destruct (some_term_under_mean g M some) as (m & early & under).
  exists m. split; [exact early|]. apply lt_0_INR in some. apply Rle_div_r; nra.
Qed.

Theorem telescoping_instance : has_instance telescoping.
Proof.
  exists (fun m => (1 / 2) ^ m), (fun m => (1 / 2) ^ m), 1, 3%nat.
  repeat apply conj; auto; [lra|]. intros m. simpl. lra.
Qed.

Theorem full_hessian_step_holds : full_hessian_step.
Proof.
  intros s N h noise_positive size g.
  edestruct (regular_euclidean (power_box N (users s)) N) as (C & _ & bounds).
  - intros n sample. apply (regular_euclidean _ (users s) (fun k p => g p n k)
                                              (fun k p q => g p n k - g q n k)).
    intros k user. now apply powers_gradient_regular.
  - exists C. intros p q p_in q_in. destruct (bounds p q p_in q_in). unfold size.
    rewrite (frobenius_by_rows _ _ (g p)), (frobenius_by_rows _ _ (difference (g p) _)).
    split; (eapply Rle_trans; [apply Rle_abs|assumption]).
Qed.

Theorem full_hessian_step_instance : has_instance full_hessian_step.
Proof.
  exists (plain_system 2), 2%nat, (fun n j => INR (n + j)).
  split; [apply example_is_trainable|easy].
Qed.

Theorem no_full_rank_stationary_point_holds : no_full_rank_stationary_point.
Proof.
  intros s N L n sigma h W net [_ _ outputs (gamma & beta & fits)] deep (m & sample & links).
  intros first_rank later_ranks. set (p := powers net h W m).
  assert (0 <= layer_norm net (f_UL_gradient s net N h W) 2) as [positive|zero]
    by apply frobenius_nonneg; [exact positive|exfalso].
  assert (powered : forall k, 0 < p k) by (intros; apply sigmoid_powers_range; lia).
  destruct (scaling_up_helps_holds s _ p links) as [_ gains].
  { intros. apply Rlt_le, powered. }
  { exists 0%nat. split; [apply links|apply powered]. }
  apply Rgt_not_eq in gains. apply gains, sum_zero. intros k user.
  enough (f_UL_in_powers s h (powers net h W) m k = 0) by (unfold f_UL_in_powers, p in *; nra).
  apply (no_gradient_no_sensitivity net N h W); auto; [|simpl; lia].
  intros l x. unfold activation_at. destruct (l =? depth net)%nat; [apply sigmoid_slope_range|].
  destruct fits as [range _ _ slopes _ _]. specialize (slopes x). simpl. lra.
Qed.

(** Two users, two samples, widths 4-2-2-2, and layers that keep the first two entries. *)
Theorem no_full_rank_stationary_point_instance : has_instance no_full_rank_stationary_point.
Proof.
  exists (plain_system 2), 2%nat, 3%nat, widths, identity.
  exists (fun n j => INR (1 + n * j)), (fun _ i j => if (i =? j)%nat then 1 else 0).
  destruct example_is_trainable as [noise_positive _ _ fits].
  split; [split; auto|]. split; [lia|]. split; [|split; [|split; [|easy]]].
  - exists 0%nat. split; [lia|]. split; auto; try (intros k; intros; unfold gains_of; simpl; lra).
    simpl. lia.
  - intros x zero j column. pose proof (zero 0%nat ltac:(simpl; lia)) as first.
    pose proof (zero 1%nat ltac:(simpl; lia)) as second.
    unfold times, transpose in first, second. simpl in first, second.
    unfold multiply in first, second. simpl in first, second. destruct j as [|[|]]; lra || lia.
  - intros l range x zero j column. replace l with 3%nat in * by lia.
    rewrite <- (zero j column). unfold times. destruct j as [|[|]]; simpl in *; lra || lia.
Qed.
