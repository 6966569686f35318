(** The KKT conditions without their multipliers: no user gains by a feasible move.

    - [stationary_powers_iff]: that is the meaning of (34).
    - [blocked_is_stationary]: outputs that meet it give (32), for a differentiable network.
    - [stationary_is_blocked]: the converse, where the Jacobian has full row rank.
    - [fit_is_stationary]: so weights whose outputs meet (34) meet (32).
    - [UL_loss_gradient] and [SL_loss_gradient]: the gradients of the losses in the outputs. *)

From Coq Require Import Reals Lra Lia Psatz FunctionalExtensionality.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.RateGradient Song.Backpropagation Song.Stationary.
Open Scope R_scope.

(** Each power is feasible, and is at its bound if the loss falls in that direction. *)
Definition blocked (K : nat) (Pmax : R) (p gradient : vector) : Prop :=
  forall k, (k < K)%nat ->
    0 <= p k <= Pmax /\ (0 < gradient k -> p k = 0) /\ (gradient k < 0 -> p k = Pmax).

Definition positive_part (x : vector) : vector := fun k => Rmax (x k) 0.
Definition negative_part (x : vector) : vector := fun k => Rmax (- x k) 0.

Lemma parts_cancel x k : x k - positive_part x k + negative_part x k = 0.
Proof. unfold positive_part, negative_part, Rmax. repeat destruct Rle_dec; lra. Qed.

Lemma blocked_complementary K Pmax p gradient :
  blocked K Pmax p gradient ->
  complementary K Pmax p (positive_part gradient) (negative_part gradient).
Proof.
  intros stuck. split; intros k user; destruct (stuck k user) as (inside & low & high);
    unfold positive_part, negative_part; try apply Rmax_r.
  - exact inside.
  - unfold Rmax. destruct Rle_dec; [|rewrite low]; lra.
  - unfold Rmax. destruct Rle_dec; [|rewrite high]; lra.
Qed.

Lemma complementary_blocked K Pmax p lambda mu gradient :
  complementary K Pmax p lambda mu ->
  (forall k, (k < K)%nat -> gradient k - lambda k + mu k = 0) -> blocked K Pmax p gradient.
Proof.
  intros [inside lambda_sign mu_sign low high] balanced k user.
  specialize (inside k user). specialize (lambda_sign k user). specialize (mu_sign k user).
  specialize (low k user). specialize (high k user). specialize (balanced k user).
  repeat split; intros; nra.
Qed.

Lemma chain_rule (f g : R -> R) (t a b : R) :
  is_derive f (g t) a -> is_derive g t b -> is_derive (fun u : R => f (g u)) t (a * b).
Proof. intros outer inner. rewrite Rmult_comm. exact (is_derive_comp f g t a b outer inner). Qed.

Lemma constraint_terms_derive K Pmax (p : R -> vector) velocity lambda mu t :
  (forall k, (k < K)%nat -> is_derive (fun u : R => p u k) t (velocity k)) ->
  is_derive (fun u : R => constraint_terms K Pmax (p u) lambda mu) t
    (sum K (fun k => (mu k - lambda k) * velocity k)).
Proof.
  intros moves. apply (sum_derive K (fun k u => - lambda k * p u k + mu k * (p u k - Pmax))).
  intros k user.
  apply (chain_rule (fun x => - lambda k * x + mu k * (x - Pmax)) (fun u => p u k)); [|auto].
  auto_derive; [easy|ring].
Qed.

Lemma derivatives_agree (f : R -> R) (t a b : R) : is_derive f t a -> is_derive f t b -> a = b.
Proof. intros first second. now rewrite <- (is_derive_unique f t a), (is_derive_unique f t b). Qed.

Lemma derivative_equal (f : R -> R) (t a b : R) : is_derive f t a -> a = b -> is_derive f t b.
Proof. now intros derivative <-. Qed.

(** * One sample *)

Lemma raise_zero p k : raise p k 0 = p.
Proof. apply functional_extensionality. intros j. unfold raise. ring. Qed.

Lemma raise_derive p k j :
  is_derive (fun t : R => raise p k t j) 0 (if (j =? k)%nat then 1 else 0).
Proof. unfold raise. destruct (j =? k)%nat; (auto_derive; [easy|ring]). Qed.

Lemma sum_against_unit K f k :
  (k < K)%nat -> sum K (fun j => f j * (if (j =? k)%nat then 1 else 0)) = f k.
Proof.
  intros user. rewrite <- (sum_indicator K f k user). apply sum_ext. intros j _.
  destruct (j =? k)%nat; ring.
Qed.

Lemma rate_partial s gains p k :
  noisy s -> nonneg_gains (users s) gains -> (forall j, (j < users s)%nat -> 0 <= p j) ->
  (k < users s)%nat ->
  is_derive (fun t : R => sum_rate s gains (raise p k t)) 0 (rate_gradient s gains p k).
Proof.
  intros noise_positive gains_nonneg p_nonneg user. eapply derivative_equal.
  - apply (sum_rate_derive s gains (raise p k) (fun j => if (j =? k)%nat then 1 else 0)); auto.
    + now rewrite raise_zero.
    + intros j _. apply raise_derive.
  - rewrite raise_zero. now apply sum_against_unit.
Qed.

(** The first line of (34). *)
Lemma L_WSR_partial s Pmax gains p lambda mu k :
  noisy s -> nonneg_gains (users s) gains -> feasible (users s) Pmax p -> (k < users s)%nat ->
  is_derive (fun t : R => L_WSR s Pmax gains (raise p k t) lambda mu) 0
    (- rate_gradient s gains p k - lambda k + mu k).
Proof.
  intros noise_positive gains_nonneg inside user. eapply derivative_equal.
  - apply (is_derive_plus (fun t : R => - sum_rate s gains (raise p k t))).
    + apply (is_derive_opp (fun t : R => sum_rate s gains (raise p k t))).
      apply rate_partial; auto. intros j other. now apply inside.
    + apply (constraint_terms_derive _ _ (raise p k) (fun j => if (j =? k)%nat then 1 else 0)).
      intros j _. apply raise_derive.
  - rewrite sum_against_unit by easy. unfold plus, opp. simpl. ring.
Qed.

Lemma kkt_balances s Pmax gains p lambda mu :
  noisy s -> nonneg_gains (users s) gains -> kkt_in_powers s Pmax gains p lambda mu ->
  forall k, (k < users s)%nat -> - rate_gradient s gains p k - lambda k + mu k = 0.
Proof.
  intros noise_positive gains_nonneg [flat [inside]] k user.
  eapply derivatives_agree; [apply (L_WSR_partial s Pmax)|apply flat]; easy.
Qed.

Theorem stationary_powers_iff s Pmax gains p :
  noisy s -> nonneg_gains (users s) gains ->
  stationary_powers s Pmax gains p
  <-> blocked (users s) Pmax p (fun k => - rate_gradient s gains p k).
Proof.
  intros noise_positive gains_nonneg. split.
  - intros (lambda & mu & kkt). apply (complementary_blocked _ _ _ lambda mu); [apply kkt|].
    now apply (kkt_balances s Pmax).
  - intros signs%blocked_complementary. eexists _, _. split; [|exact signs].
    intros k user. eapply derivative_equal; [apply L_WSR_partial; try easy; apply signs|].
    apply (parts_cancel (fun k => - rate_gradient s gains p k)).
Qed.

(** * The losses as functions of the outputs *)

(** G is the gradient of the loss at the outputs P, with the chain rule along every curve. *)
Definition output_gradient (K N : nat) (loss : matrix -> R) (P G : matrix) : Prop :=
  forall (curve : R -> matrix) velocity, curve 0 = P ->
    (forall n k, (n < N)%nat -> (k < K)%nat ->
       is_derive (fun t : R => curve t n k) 0 (velocity n k)) ->
    is_derive (fun t : R => loss (curve t)) 0 (frobenius_dot N K G velocity).

Lemma UL_loss_gradient s N h P :
  noisy s -> (forall n k, (n < N)%nat -> (k < users s)%nat -> 0 <= P n k) ->
  output_gradient (users s) N (UL_loss s N h) P (f_UL_in_powers s h P).
Proof.
  intros noise_positive nonneg curve velocity <- moves.
  apply (sum_derive N (fun n t => - sum_rate s (gains_of (users s) (h n)) (curve t n))).
  intros n sample. eapply derivative_equal.
  - apply (is_derive_opp (fun t : R => sum_rate s (gains_of (users s) (h n)) (curve t n))).
    apply (sum_rate_derive s _ (fun t => curve t n) (velocity n)); auto using gains_of_nonneg.
  - unfold opp, dot, f_UL_in_powers. simpl. rewrite <- sum_opp. apply sum_ext. intros. ring.
Qed.

Lemma SL_loss_gradient K N y P : output_gradient K N (SL_loss K N y) P (f_sup_in_powers y P).
Proof.
  intros curve velocity <- moves.
  apply (sum_derive N (fun n t => sum K (fun k => (curve t n k - y n k) ^ 2))). intros n sample.
  apply (sum_derive K (fun k t => (curve t n k - y n k) ^ 2)). intros k user.
  apply (chain_rule (fun x => (x - y n k) ^ 2) (fun t => curve t n k)); [|auto].
  unfold f_sup_in_powers. auto_derive; [easy|ring].
Qed.

Lemma output_gradient_combine K N f g P F G c :
  output_gradient K N f P F -> output_gradient K N g P G ->
  output_gradient K N (fun Q => f Q + c * g Q) P (fun n k => F n k + c * G n k).
Proof.
  intros first second curve velocity start moves. eapply derivative_equal.
  - apply (is_derive_plus (fun t : R => f (curve t)) (fun t : R => c * g (curve t))).
    + exact (first curve velocity start moves).
    + apply is_derive_scal. exact (second curve velocity start moves).
  - unfold plus, frobenius_dot, dot. simpl. rewrite <- sum_line. apply sum_ext. intros n _.
    rewrite <- sum_line. apply sum_ext. intros. ring.
Qed.

(** (30) *)
Lemma SL_loss_zero_iff K N y P :
  SL_loss K N y P = 0 <-> forall n k, (n < N)%nat -> (k < K)%nat -> P n k = y n k.
Proof.
  split.
  - intros zero n k sample user. enough ((P n k - y n k) ^ 2 = 0) by nra.
    apply (sum_zero_terms K (fun k => (P n k - y n k) ^ 2)); auto using pow2_ge_0.
    apply (sum_zero_terms N (fun n => sum K (fun k => (P n k - y n k) ^ 2))); auto.
    auto using sum_nonneg, pow2_ge_0.
  - intros same. apply sum_zero. intros n sample. apply sum_zero. intros k user.
    rewrite same by easy. ring.
Qed.

Lemma SL_loss_nonneg K N y P : 0 <= SL_loss K N y P.
Proof. unfold SL_loss. auto using sum_nonneg, pow2_ge_0. Qed.

(** * Training *)

Section Training.
  Variables (K N : nat) (Pmax : R) (loss : matrix -> R) (p : weights -> matrix).
  Variables (W : weights) (G : matrix).
  Hypothesis gradient : output_gradient K N loss (p W) G.

  (** The first line of (32). *)
  Lemma lagrangian_derive D velocity lambda mu :
    has_velocity K N p W D velocity ->
    is_derive (fun t : R => lagrangian K N Pmax loss (p (along W D t)) lambda mu) 0
      (sum N (fun n => sum K (fun k => (G n k - lambda n k + mu n k) * velocity n k))).
  Proof.
    intros moves. eapply derivative_equal.
    - apply (is_derive_plus (fun t : R => loss (p (along W D t)))).
      + apply (gradient (fun t => p (along W D t)) velocity); [now rewrite along_0|exact moves].
      + apply (sum_derive N
          (fun n t => constraint_terms K Pmax (p (along W D t) n) (lambda n) (mu n))).
        intros n sample.
        apply (constraint_terms_derive K Pmax (fun t => p (along W D t) n) (velocity n)). auto.
    - unfold plus, frobenius_dot, dot. simpl. rewrite <- sum_plus. apply sum_ext. intros n _.
      rewrite <- sum_plus. apply sum_ext. intros. ring.
  Qed.

  Lemma balanced_is_kkt lambda mu :
    differentiable_at K N p W ->
    (forall n, (n < N)%nat -> complementary K Pmax (p W n) (lambda n) (mu n)) ->
    (forall n k, (n < N)%nat -> (k < K)%nat -> G n k - lambda n k + mu n k = 0) ->
    kkt_in_weights K N Pmax loss p W lambda mu.
  Proof.
    intros differentiable signs balanced. split; [|exact signs].
    intros D. destruct (differentiable D) as [velocity moves].
    eapply derivative_equal; [exact (lagrangian_derive D velocity lambda mu moves)|].
    apply sum_zero. intros n sample. apply sum_zero. intros k user. rewrite balanced by easy. ring.
  Qed.

  Theorem blocked_is_stationary :
    differentiable_at K N p W -> (forall n, (n < N)%nat -> blocked K Pmax (p W n) (G n)) ->
    stationary_weights K N Pmax loss p W.
  Proof.
    intros differentiable stuck.
    exists (fun n => positive_part (G n)), (fun n => negative_part (G n)).
    apply balanced_is_kkt; auto using blocked_complementary, parts_cancel.
  Qed.

  Theorem stationary_is_blocked :
    full_row_rank K N p W -> stationary_weights K N Pmax loss p W ->
    forall n, (n < N)%nat -> blocked K Pmax (p W n) (G n).
  Proof.
    intros onto (lambda & mu & [flat signs]) n sample.
    apply (complementary_blocked _ _ _ _ _ _ (signs n sample)). intros k user.
    (* Move output k of sample n alone. *)
    destruct (onto (fun m j => if (m =? n)%nat then if (j =? k)%nat then 1 else 0 else 0))
      as [D moves].
    rewrite (derivatives_agree _ _ _ _ (flat D) (lagrangian_derive D _ lambda mu moves)) at 1.
    rewrite (sum_single N _ n sample).
    - now rewrite Nat.eqb_refl, sum_against_unit.
    - intros m _ ->%Nat.eqb_neq. apply sum_zero. intros. ring.
  Qed.
End Training.

Lemma rate_gradient_ext s gains p q k :
  (forall j, (j < users s)%nat -> p j = q j) -> (k < users s)%nat ->
  rate_gradient s gains p k = rate_gradient s gains q k.
Proof.
  intros same user. unfold rate_gradient. rewrite same, (interference_ext _ _ p q) by easy.
  f_equal. apply sum_ext. intros j other. now rewrite same, (interference_ext _ _ p q).
Qed.

Lemma gains_of_are_nonneg K sample : nonneg_gains K (gains_of K sample).
Proof. intros k j _ _. apply gains_of_nonneg. Qed.

Theorem fit_is_stationary s Pmax N h y p W :
  noisy s -> differentiable_at (users s) N p W -> stationary_labels s Pmax N h y ->
  (forall n k, (n < N)%nat -> (k < users s)%nat -> p W n k = y n k) ->
  stationary_weights (users s) N Pmax (UL_loss s N h) p W.
Proof.
  intros noise_positive differentiable labels fits.
  assert (stuck : forall n, (n < N)%nat ->
                    blocked (users s) Pmax (p W n) (f_UL_in_powers s h (p W) n)).
  { intros n sample k user. unfold f_UL_in_powers.
    rewrite fits, (rate_gradient_ext _ _ (p W n) (y n)) by auto.
    specialize (labels n sample).
    apply stationary_powers_iff in labels; auto using gains_of_are_nonneg. }
  apply (blocked_is_stationary _ _ _ _ _ _ (f_UL_in_powers s h (p W))); try easy.
  apply UL_loss_gradient; [easy|]. intros n k sample user. now apply stuck.
Qed.
