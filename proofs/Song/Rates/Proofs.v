(** Proofs of [gradient], [scaling_up_helps] and [some_user_at_full_power], with instances. *)

From Coq Require Import Reals Lra Lia Psatz Classical.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.RateGradient Song.Stationary Song.Multipliers.
From PowerProof Require Export Song.Rates.Statements.
Open Scope R_scope.

Theorem gradient_holds : gradient.
Proof. exact sum_rate_derive. Qed.

Lemma sum_lt_somewhere n f g k :
  (k < n)%nat -> (forall i, (i < n)%nat -> f i <= g i) -> f k < g k -> sum n f < sum n g.
Proof.
  intros inside below strictly.
  assert (gap : g k - f k <= sum n (fun i => g i - f i)).
  { apply (sum_term_le n (fun i => g i - f i)); [|easy]. intros i i_inside%below. lra. }
  rewrite sum_minus in gap. lra.
Qed.

Lemma interference_scale K gains p a k :
  interference K gains (fun j => a * p j) k = a * interference K gains p k.
Proof.
  unfold interference. rewrite <- sum_scale. apply sum_ext. intros j _. destruct (j =? k)%nat; ring.
Qed.

(** Signal and interference grow together, and the noise does not. *)
Lemma link_grows signal others floor a :
  0 < signal -> 0 <= others -> 0 < floor -> 1 < a ->
  ln (1 + signal / (others + floor)) < ln (1 + a * signal / (a * others + floor)).
Proof.
  intros. assert (0 < signal / (others + floor)) by (apply Rdiv_lt_0_compat; lra).
  assert (a * signal / (a * others + floor) - signal / (others + floor)
          = signal / (others + floor) * ((a - 1) * floor / (a * others + floor))) by (field; nra).
  assert (0 < (a - 1) * floor / (a * others + floor)) by (apply Rdiv_lt_0_compat; nra).
  apply ln_increasing; nra.
Qed.

Lemma link_slope_positive signal others floor :
  0 < signal -> 0 <= others -> 0 < floor ->
  0 < (signal - signal / (others + floor) * others) / (signal + (others + floor)).
Proof.
  intros. apply Rdiv_lt_0_compat; [|lra].
  replace (signal - _) with (signal * floor / (others + floor)) by (field; lra).
  apply Rdiv_lt_0_compat; nra.
Qed.

(** Compare two sums over the links: silent links tie, and the others win. *)
Lemma active_links_decide K p f g :
  (forall k, (k < K)%nat -> 0 <= p k) -> (exists k, (k < K)%nat /\ 0 < p k) ->
  (forall k, p k = 0 -> f k = g k) -> (forall k, (k < K)%nat -> 0 < p k -> f k < g k) ->
  sum K f < sum K g.
Proof.
  intros nonneg (k & user & active) tie win. apply (sum_lt_somewhere _ _ _ k); auto.
  intros j other. destruct (nonneg j other); [left|right]; auto.
Qed.

Theorem scaling_up_helps_holds : scaling_up_helps.
Proof.
  intros s gains p [_ noise_positive gains_nonneg weighted direct] nonneg active.
  assert (others : forall k, (k < users s)%nat -> 0 <= interference (users s) gains p k)
    by auto using interference_nonneg.
  split.
  - intros a larger. apply (active_links_decide _ p); try easy.
    + intros k ->. unfold Rdiv. now rewrite !Rmult_0_r, !Rmult_0_l.
    + intros k user on. apply Rmult_lt_compat_l; [auto|]. rewrite interference_scale.
      replace (gains k k * (a * p k)) with (a * (gains k k * p k)) by ring.
      apply link_grows; auto using Rmult_lt_0_compat.
  - rewrite rate_gradient_dot. rewrite <- (sum_zero (users s) (fun _ => 0)) at 1 by easy.
    apply (active_links_decide _ p); try easy.
    + intros k ->. unfold Rdiv. ring.
    + intros k user on. apply Rmult_lt_0_compat; [auto|].
      apply link_slope_positive; auto using Rmult_lt_0_compat.
Qed.

Lemma silence_has_positive_slopes s gains p k :
  every_link_counts s gains -> (forall j, (j < users s)%nat -> p j = 0) -> (k < users s)%nat ->
  0 < rate_gradient s gains p k.
Proof.
  intros [_ noise_positive _ weighted direct] silent user. unfold rate_gradient.
  rewrite (sum_zero (users s) (fun j => if (j =? k)%nat then _ else _)).
  - unfold interference. rewrite silent, sum_zero, Rmult_0_r, !Rplus_0_l, Rminus_0_r; auto.
    + apply Rdiv_lt_0_compat; auto using Rmult_lt_0_compat.
    + intros j ->%silent. destruct (j =? k)%nat; ring.
  - intros j ->%silent. unfold Rdiv. destruct (j =? k)%nat; ring.
Qed.

(** Otherwise no slope is positive. That fails if all are silent, and by scaling if some are not. *)
Theorem some_user_at_full_power_holds : some_user_at_full_power.
Proof.
  intros s Pmax gains p links stuck. apply stationary_powers_iff in stuck; try apply links.
  apply NNPP. intros none_full.
  assert (nonneg : forall k, (k < users s)%nat -> 0 <= p k) by (intros; now apply stuck).
  assert (falling : forall k, (k < users s)%nat -> rate_gradient s gains p k <= 0).
  { intros k user. apply Rnot_lt_le. intros rising. apply none_full. exists k.
    split; [easy|]. apply stuck; [easy|lra]. }
  destruct (classic (exists k, (k < users s)%nat /\ 0 < p k)) as [active|silent].
  - destruct (scaling_up_helps_holds s gains p links nonneg active) as [_ rising].
    apply (Rlt_not_le _ _ rising). rewrite <- (sum_zero (users s) (fun _ => 0)) by easy.
    apply sum_le. intros k user. specialize (nonneg k user). specialize (falling k user). nra.
  - apply (Rle_not_lt _ _ (falling O (some_user _ _ links))).
    apply silence_has_positive_slopes; [easy| |apply links].
    intros k user. destruct (nonneg k user); [|easy]. destruct silent. eauto.
Qed.

(** * Instances: three users, with direct gains 4 and cross gains 1 *)

Definition weak_interference : matrix := fun k j => if (k =? j)%nat then 4 else 1.

Lemma weak_interference_counts : every_link_counts (plain_system 3) weak_interference.
Proof.
  unfold weak_interference. split; simpl; [lia|..]; intros k; intros; simpl; try lra.
  - destruct (k =? j)%nat; lra.
  - rewrite Nat.eqb_refl. lra.
Qed.

Theorem gradient_instance : has_instance gradient.
Proof.
  exists (plain_system 3), weak_interference, (fun u _ => u ^ 2), (fun _ => 2), 1.
  do 2 (split; [apply weak_interference_counts|]).
  split; [intros; lra|]. split; [|easy]. intros. auto_derive; [easy|ring].
Qed.

Theorem scaling_up_helps_instance : has_instance scaling_up_helps.
Proof.
  exists (plain_system 3), weak_interference, (fun _ => 1 / 2).
  split; [apply weak_interference_counts|]. split; [intros; lra|]. split; [|easy].
  exists O. simpl. split; [lia|lra].
Qed.

Theorem some_user_at_full_power_instance : has_instance some_user_at_full_power.
Proof.
  exists (plain_system 3), 1, weak_interference, (fun _ => 1).
  split; [apply weak_interference_counts|]. split; [|easy].
  apply stationary_powers_iff; try apply weak_interference_counts.
  intros [|[|[|k]]] user; [..|simpl in user; lia];
    unfold rate_gradient, interference, weak_interference; simpl; lra.
Qed.
