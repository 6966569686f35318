(** Finite sums and products of real numbers.

    [sum n f] is f 0 + ... + f (n - 1), and [product n f] the same product. [product_from a b f] is
    f a * ... * f b, as papers write it. The lemmas cover extensionality, linearity, order, single
    terms, swapping two sums, and derivatives. *)

From Coq Require Import Reals Lra Lia.
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

Fixpoint sum (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S m => sum m f + f m end.

Fixpoint product (n : nat) (f : nat -> R) : R :=
  match n with O => 1 | S m => product m f * f m end.

(** Both ends are included. The product is 1 if b < a. *)
Definition product_from (a b : nat) (f : nat -> R) : R :=
  product (S b - a) (fun i => f (a + i)%nat).

(** The least of f a, ..., f b, for a <= b. *)
Definition minimum_from (a b : nat) (f : nat -> R) : R :=
  nat_rect (fun _ => R) (f a) (fun i least => Rmin least (f (a + S i)%nat)) (b - a).

(** * Algebra *)

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n as [|n IH]; simpl; intros same; [easy|]. rewrite IH, same; auto. Qed.

Lemma sum_const n c : sum n (fun _ => c) = INR n * c.
Proof. induction n as [|n IH]; [simpl; ring|]. rewrite S_INR. simpl. rewrite IH. ring. Qed.

Lemma sum_zero n f : (forall i, (i < n)%nat -> f i = 0) -> sum n f = 0.
Proof. intros zero. rewrite (sum_ext n f (fun _ => 0) zero), sum_const. ring. Qed.

Lemma sum_plus n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_minus n f g : sum n (fun i => f i - g i) = sum n f - sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_opp n f : sum n (fun i => - f i) = - sum n f.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale_r n c f : sum n (fun i => f i * c) = sum n f * c.
Proof. induction n; simpl; lra. Qed.

Lemma sum_line n f g t : sum n (fun i => f i + t * g i) = sum n f + t * sum n g.
Proof. now rewrite sum_plus, sum_scale. Qed.

Lemma sum_swap m n (f : nat -> nat -> R) :
  sum m (fun i => sum n (fun j => f i j)) = sum n (fun j => sum m (fun i => f i j)).
Proof.
  induction m as [|m IH]; simpl; [now rewrite sum_zero|]. now rewrite IH, <- sum_plus.
Qed.

Lemma sum_single n f k :
  (k < n)%nat -> (forall i, (i < n)%nat -> i <> k -> f i = 0) -> sum n f = f k.
Proof.
  induction n as [|n IH]; simpl; intros inside others; [lia|].
  destruct (Nat.eq_dec k n) as [->|earlier].
  - rewrite sum_zero; [ring|]. intros; apply others; lia.
  - rewrite IH, (others n); auto; [ring|lia].
Qed.

Lemma sum_indicator n f k :
  (k < n)%nat -> sum n (fun i => if (i =? k)%nat then f i else 0) = f k.
Proof.
  intros inside. rewrite (sum_single _ _ k inside); [now rewrite Nat.eqb_refl|].
  intros i _ other. now destruct (Nat.eqb_spec i k).
Qed.

Lemma sum_split m n f : sum (m + n) f = sum m f + sum n (fun i => f (m + i)%nat).
Proof. induction n; [rewrite Nat.add_0_r|rewrite Nat.add_succ_r]; simpl; lra. Qed.

Lemma sum_telescope n f : sum n (fun i => f (S i) - f i) = f n - f O.
Proof. induction n; simpl; lra. Qed.

(** * Order *)

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= sum n f.
Proof. intros nonneg. rewrite <- (sum_zero n (fun _ => 0)) by easy. now apply sum_le. Qed.

Lemma sum_term_le n f k :
  (forall i, (i < n)%nat -> 0 <= f i) -> (k < n)%nat -> f k <= sum n f.
Proof.
  intros nonneg inside. rewrite <- (sum_indicator n f k inside).
  apply sum_le. intros i below. destruct (i =? k)%nat; auto with real.
Qed.

Lemma sum_zero_terms n f :
  (forall i, (i < n)%nat -> 0 <= f i) -> sum n f = 0 -> forall k, (k < n)%nat -> f k = 0.
Proof.
  intros nonneg zero k inside. apply Rle_antisym; [|auto]. rewrite <- zero. now apply sum_term_le.
Qed.

Lemma sum_abs n f : Rabs (sum n f) <= sum n (fun i => Rabs (f i)).
Proof.
  induction n; simpl; [rewrite Rabs_R0; lra|]. pose proof (Rabs_triang (sum n f) (f n)). lra.
Qed.

(** * Calculus *)

Lemma sum_derive n (f : nat -> R -> R) (slope : nat -> R) (t : R) :
  (forall i, (i < n)%nat -> is_derive (f i) t (slope i)) ->
  is_derive (fun s => sum n (fun i => f i s)) t (sum n slope).
Proof.
  induction n as [|n IH]; simpl; intros terms; [now auto_derive|].
  apply (is_derive_plus (fun s => sum n (fun i => f i s)) (f n)); auto.
Qed.

Lemma sum_limit n (f : nat -> nat -> R) (limit : nat -> R) :
  (forall i, (i < n)%nat -> is_lim_seq (f i) (limit i)) ->
  is_lim_seq (fun m => sum n (fun i => f i m)) (sum n limit).
Proof.
  induction n as [|n IH]; simpl; intros terms; [apply is_lim_seq_const|].
  apply is_lim_seq_plus'; auto.
Qed.

(** * Products *)

Lemma product_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> product n f = product n g.
Proof. induction n as [|n IH]; simpl; intros same; [easy|]. rewrite IH, same; auto. Qed.

Lemma product_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= product n f.
Proof. induction n; simpl; intros; [lra|]. apply Rmult_le_pos; auto. Qed.

Lemma product_pos n f : (forall i, (i < n)%nat -> 0 < f i) -> 0 < product n f.
Proof. induction n; simpl; intros; [lra|]. apply Rmult_lt_0_compat; auto. Qed.

Lemma product_le n f g : (forall i, (i < n)%nat -> 0 <= f i <= g i) -> product n f <= product n g.
Proof.
  induction n; simpl; intros between; [lra|].
  apply Rmult_le_compat; auto; try (apply between; lia).
  apply product_nonneg. intros. apply between; lia.
Qed.

Lemma product_scale n c f : product n (fun i => c * f i) = c ^ n * product n f.
Proof. induction n as [|n IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma product_from_empty a b f : (b < a)%nat -> product_from a b f = 1.
Proof. intros. unfold product_from. now replace (S b - a)%nat with O by lia. Qed.

Lemma product_from_last a b f :
  (a <= S b)%nat -> product_from a (S b) f = product_from a b f * f (S b).
Proof.
  intros. unfold product_from. replace (S (S b) - a)%nat with (S (S b - a)) by lia.
  cbn [product]. do 2 f_equal. lia.
Qed.

Lemma product_from_split a b c f :
  (a <= S b)%nat -> (b <= c)%nat ->
  product_from a c f = product_from a b f * product_from (S b) c f.
Proof.
  intros first. induction 1 as [|c later IH].
  - rewrite (product_from_empty (S b)) by lia. ring.
  - rewrite !product_from_last, IH by lia. ring.
Qed.

Lemma product_from_single a f : product_from a a f = f a.
Proof.
  unfold product_from. replace (S a - a)%nat with 1%nat by lia. simpl. rewrite Nat.add_0_r. ring.
Qed.

Lemma product_from_first a b f : (a <= b)%nat -> product_from a b f = f a * product_from (S a) b f.
Proof. intros. rewrite (product_from_split a a b), product_from_single; auto. Qed.

Lemma product_from_nonneg a b f :
  (forall i, (a <= i <= b)%nat -> 0 <= f i) -> 0 <= product_from a b f.
Proof. intros factors. apply product_nonneg. intros. apply factors. lia. Qed.

Lemma product_from_pos a b f : (forall i, (a <= i <= b)%nat -> 0 < f i) -> 0 < product_from a b f.
Proof. intros factors. apply product_pos. intros. apply factors. lia. Qed.

Lemma product_from_le a b f g :
  (forall i, (a <= i <= b)%nat -> 0 <= f i <= g i) -> product_from a b f <= product_from a b g.
Proof. intros factors. apply product_le. intros. apply factors. lia. Qed.

Lemma product_from_scale a b c f :
  product_from a b (fun i => c * f i) = c ^ (S b - a) * product_from a b f.
Proof. apply product_scale. Qed.

Lemma minimum_from_le a b f i : (a <= i <= b)%nat -> minimum_from a b f <= f i.
Proof.
  intros between. unfold minimum_from. assert (reach : (i <= a + (b - a))%nat) by lia.
  induction (b - a)%nat as [|n IH]; simpl.
  - replace i with a by lia. lra.
  - destruct (Nat.eq_dec i (a + S n)) as [->|]; [apply Rmin_r|].
    eapply Rle_trans; [apply Rmin_l|apply IH; lia].
Qed.

Lemma minimum_from_pos a b f :
  (a <= b)%nat -> (forall i, (a <= i <= b)%nat -> 0 < f i) -> 0 < minimum_from a b f.
Proof.
  intros ordered terms. unfold minimum_from. assert (reach : (a + (b - a) <= b)%nat) by lia.
  induction (b - a)%nat as [|n IH]; simpl; [apply terms; lia|].
  apply Rmin_glb_lt; [apply IH|apply terms]; lia.
Qed.
