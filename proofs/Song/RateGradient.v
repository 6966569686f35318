(** The derivative of the sum rate (1), for any number of users.

    - [sum_rate_derive]: along a differentiable curve of powers, it is <rate_gradient, velocity>.
    - [rate_gradient_dot]: that inner product, as one term for each link. *)

From Coq Require Import Reals Lra Lia.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model.
Open Scope R_scope.

Lemma interference_nonneg K gains p k :
  (forall j, (j < K)%nat -> 0 <= gains k j) -> (forall j, (j < K)%nat -> 0 <= p j) ->
  0 <= interference K gains p k.
Proof.
  intros gains_nonneg p_nonneg. apply sum_nonneg. intros j user.
  destruct (j =? k)%nat; [lra|apply Rmult_le_pos; auto].
Qed.

Lemma interference_ext K gains p q k :
  (forall j, (j < K)%nat -> p j = q j) -> interference K gains p k = interference K gains q k.
Proof. intros same. apply sum_ext. intros j user. now rewrite same. Qed.

Lemma sum_rate_ext s gains p q :
  (forall j, (j < users s)%nat -> p j = q j) -> sum_rate s gains p = sum_rate s gains q.
Proof.
  intros same. apply sum_ext. intros k user. now rewrite same, (interference_ext _ _ p q).
Qed.

Lemma gains_of_nonneg K sample k j : 0 <= gains_of K sample k j.
Proof. apply pow2_ge_0. Qed.

Lemma interference_derive K gains (p : R -> vector) velocity t k :
  (forall j, (j < K)%nat -> is_derive (fun u : R => p u j) t (velocity j)) ->
  is_derive (fun u : R => interference K gains (p u) k) t (interference K gains velocity k).
Proof.
  intros moves. apply (sum_derive K (fun j u => if (j =? k)%nat then 0 else gains k j * p u j)).
  intros j user. destruct (j =? k)%nat; [now auto_derive|]. apply is_derive_scal; auto.
Qed.

(** The rate of one link, when its signal and all that it does not want to hear both move. *)
Lemma link_derive (signal unwanted : R -> R) t signal' unwanted' :
  0 <= signal t -> 0 < unwanted t -> is_derive signal t signal' -> is_derive unwanted t unwanted' ->
  is_derive (fun u : R => ln (1 + signal u / unwanted u)) t
    ((signal' - signal t / unwanted t * unwanted') / (signal t + unwanted t)).
Proof.
  intros heard noisy signal_moves unwanted_moves.
  assert (0 <= signal t / unwanted t) by now apply Rdiv_le_0_compat.
  auto_derive.
  - repeat split; try (eexists; eassumption); lra.
  - rewrite (is_derive_unique (fun u : R => signal u) t _ signal_moves).
    rewrite (is_derive_unique (fun u : R => unwanted u) t _ unwanted_moves).
    field. lra.
Qed.

Lemma rate_gradient_dot s gains p v :
  let unwanted k := interference (users s) gains p k + noise s k in
  dot (users s) (rate_gradient s gains p) v
  = sum (users s) (fun k => priority s k *
      ((gains k k * v k - gains k k * p k / unwanted k * interference (users s) gains v k)
       / (gains k k * p k + unwanted k))).
Proof.
  intros unwanted.
  set (benefit k := priority s k * gains k k / (gains k k * p k + unwanted k)).
  set (price k := priority s k * (gains k k * p k / (gains k k * p k + unwanted k)) / unwanted k).
  set (harm k j := if (k =? j)%nat then 0 else price k * gains k j).
  transitivity (sum (users s) (fun j => benefit j * v j)
                - sum (users s) (fun j => sum (users s) (fun k => harm k j * v j))).
  { rewrite <- sum_minus. apply sum_ext. intros j _. rewrite sum_scale_r.
    apply Rmult_minus_distr_r. }
  rewrite sum_swap, <- sum_minus. apply sum_ext. intros k _.
  replace (sum (users s) (fun j => harm k j * v j))
    with (price k * interference (users s) gains v k).
  - unfold benefit, price, Rdiv. ring.
  - unfold interference, harm. rewrite <- sum_scale. apply sum_ext. intros j _.
    rewrite Nat.eqb_sym. destruct (k =? j)%nat; ring.
Qed.

(** Only the powers at t have to be non-negative, so the curve may cross the boundary. *)
Theorem sum_rate_derive s gains (p : R -> vector) (velocity : vector) t :
  (forall k, (k < users s)%nat -> 0 < noise s k) ->
  (forall k j, (k < users s)%nat -> (j < users s)%nat -> 0 <= gains k j) ->
  (forall k, (k < users s)%nat -> 0 <= p t k) ->
  (forall k, (k < users s)%nat -> is_derive (fun u : R => p u k) t (velocity k)) ->
  is_derive (fun u : R => sum_rate s gains (p u)) t
    (dot (users s) (rate_gradient s gains (p t)) velocity).
Proof.
  intros noisy gains_nonneg p_nonneg moves. rewrite rate_gradient_dot.
  apply (sum_derive (users s) (fun k u => priority s k *
           ln (1 + gains k k * p u k / (interference (users s) gains (p u) k + noise s k)))).
  intros k user. apply is_derive_scal.
  apply (link_derive (fun u => gains k k * p u k)
                     (fun u => interference (users s) gains (p u) k + noise s k)).
  - apply Rmult_le_pos; auto.
  - apply Rplus_le_lt_0_compat; [apply interference_nonneg|]; auto.
  - apply is_derive_scal; auto.
  - rewrite <- (Rplus_0_r (interference _ _ velocity k)).
    apply (is_derive_plus (fun u : R => interference (users s) gains (p u) k) (fun _ => noise s k)).
    + now apply interference_derive.
    + now auto_derive.
Qed.
