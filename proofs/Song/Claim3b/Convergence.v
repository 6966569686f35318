(** Bounded weights and a small step send the gradient of f_UL to 0.

    - [f_UL_bounded_below]: no rate exceeds that of a link alone at full power.
    - [gradient_vanishes], [limit_points_are_stationary]: the two conclusions, for any smooth loss.
    - [powers_gradient_regular]: Step 1.3 and (52). *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Library.Descent Library.Lipschitz.
From PowerProof Require Import Song.Model Song.RateGradient Song.Stationary Song.Weights.
From PowerProof Require Import Song.Activations Song.Smoothness Song.Claim3b.Statements.
Open Scope R_scope.

Lemma sum_rate_bounded s gains p :
  noisy s -> (forall k j, 0 <= gains k j) -> feasible (users s) 1 p ->
  sum_rate s gains p
  <= sum (users s) (fun k => Rabs (priority s k) * ln (1 + gains k k / noise s k)).
Proof.
  intros noise_positive nonneg in_box. apply sum_le. intros k user.
  assert (0 <= interference (users s) gains p k) by (apply interference_nonneg; auto; apply in_box).
  specialize (noise_positive k user). specialize (in_box k user). specialize (nonneg k k).
  set (sinr := gains k k * p k / _).
  assert (0 <= sinr) by (apply Rdiv_le_0_compat; nra).
  assert (sinr <= gains k k / noise s k).
  { apply Rmult_le_compat; [nra|apply Rlt_le, Rinv_0_lt_compat; lra|nra|].
    apply Rinv_le_contravar; lra. }
  assert (0 <= ln (1 + sinr)) by (rewrite <- ln_1; apply ln_le; lra).
  assert (ln (1 + sinr) <= ln (1 + gains k k / noise s k)) by (apply ln_le; lra).
  pose proof (Rle_abs (priority s k)). pose proof (Rabs_pos (priority s k)). nra.
Qed.

Lemma f_UL_bounded_below s N L n sigma h : noisy s -> (1 <= L)%nat ->
  exists floor, forall W, floor <= f_UL s (sigmoid_output L n sigma 1) N h W.
Proof.
  intros noise_positive deep. eexists. intros W. apply sum_le. intros m _.
  apply Ropp_le_contravar, sum_rate_bounded; auto using gains_of_nonneg.
  intros k _. split; apply Rlt_le; now apply sigmoid_powers_range.
Qed.

Theorem gradient_vanishes (f size : nat -> R) eta floor :
  0 < eta -> (forall m, 0 <= size m) -> (forall m, floor <= f m) ->
  (forall m, f (S m) <= f m - eta / 2 * size m ^ 2) -> is_lim_seq size 0.
Proof.
  intros step nonneg above falls.
  assert (squares : is_lim_seq (fun m => eta / 2 * size m ^ 2) 0).
  { apply (decreases_vanish f _ falls floor); [|exact above]. intros m. specialize (nonneg m). nra.
    }
  apply (is_lim_seq_ext (fun m => sqrt (2 / eta * (eta / 2 * size m ^ 2)))).
  { intros m. rewrite <- (sqrt_pow2 _ (nonneg m)) at 2. f_equal. field. lra. }
  rewrite <- sqrt_0. apply is_lim_seq_continuous; [apply continuity_pt_sqrt; lra|].
  rewrite <- (Rmult_0_r (2 / eta)). apply is_lim_seq_mult'; [apply is_lim_seq_const|exact squares].
Qed.

Theorem limit_points_are_stationary net gradient bound W V :
  smooth_on_balls net gradient -> bounded_by net bound W ->
  is_lim_seq (fun m => weights_norm net (gradient (W m))) 0 ->
  limit_point net W V -> weights_norm net (gradient V) = 0.
Proof.
  intros smooth bounded vanishes%is_lim_seq_spec returns.
  destruct (smooth (Rmax bound (weights_norm net V))) as (C & C_nonneg & bounds).
  destruct (weights_norm_nonneg net (gradient V)) as [positive|zero]; [exfalso|easy].
  set (eps := weights_norm net (gradient V) / (C + 1)).
  assert (eps_positive : 0 < eps) by (apply Rdiv_lt_0_compat; lra).
  assert (weights_norm net (gradient V) = eps + C * eps) by (unfold eps; field; lra).
  destruct (vanishes (mkposreal eps eps_positive)) as [M small].
  destruct (returns eps eps_positive M) as (m & late & near).
  specialize (small m late). simpl in small. apply Rabs_lt_between in small.
  destruct (bounds (W m) V) as [_ change];
    [eapply Rle_trans; [apply bounded|apply Rmax_l]|apply Rmax_r|].
  pose proof (weights_norm_near net (gradient (W m)) (gradient V)). nra.
Qed.

Definition power_box (N K : nat) : region matrix :=
  {| inside := fun p => forall n, (n < N)%nat -> feasible K 1 (p n);
     apart := fun p q => frobenius N K (difference p q);
     apart_nonneg := fun p q => frobenius_nonneg N K _ |}.

Theorem powers_gradient_regular s N h n k : noisy s -> (n < N)%nat -> (k < users s)%nat ->
  regular (power_box N (users s)) (fun p => f_UL_in_powers s h p n k).
Proof.
  intros noise_positive sample user.
  apply regular_opp, (regular_rate_gradient _ s _ (fun p => p n)); auto using gains_of_nonneg.
  - intros p j in_box other. now apply in_box.
  - intros j other. apply (regular_of_bounds _ _ 1 1).
    + intros p in_box. specialize (in_box n sample j other). apply Rabs_le. lra.
    + intros p q _ _. rewrite Rmult_1_l. now apply (entry_le_frobenius _ _ (difference p q)).
Qed.
