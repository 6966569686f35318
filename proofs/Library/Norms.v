(** Vectors and matrices, with their Euclidean and Frobenius norms and extreme singular values.

    Both are functions of their indices, which start at 0. Each operation is told the sizes that
    it needs, and ignores the entries beyond them. The main lemmas are [cauchy_schwarz] and
    [euclidean_triangle], and the same for the Frobenius norm. SingularValues.v has the rest. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums.
Open Scope R_scope.

Definition vector := nat -> R.
Definition matrix := nat -> nat -> R.

Definition dot (n : nat) (x y : vector) : R := sum n (fun i => x i * y i).
Definition euclidean (n : nat) (x : vector) : R := sqrt (dot n x x).

Definition transpose (A : matrix) : matrix := fun i j => A j i.

(** A x, where A has [columns] columns. *)
Definition times (columns : nat) (A : matrix) (x : vector) : vector :=
  fun i => sum columns (fun j => A i j * x j).

(** A B, where A has [inner] columns. *)
Definition multiply (inner : nat) (A B : matrix) : matrix :=
  fun i j => sum inner (fun k => A i k * B k j).

Definition difference (A B : matrix) : matrix := fun i j => A i j - B i j.

Definition frobenius_dot (rows columns : nat) (A B : matrix) : R :=
  sum rows (fun i => dot columns (A i) (B i)).
Definition frobenius (rows columns : nat) (A : matrix) : R := sqrt (frobenius_dot rows columns A A).

Definition stretches_at_most (rows columns : nat) (A : matrix) (c : R) : Prop :=
  forall x, euclidean rows (times columns A x) <= c * euclidean columns x.
Definition stretches_at_least (rows columns : nat) (A : matrix) (c : R) : Prop :=
  forall x, c * euclidean columns x <= euclidean rows (times columns A x).

(** The lengths of A x, over the unit vectors x. *)
Definition stretches (rows columns : nat) (A : matrix) (length : R) : Prop :=
  exists x, euclidean columns x = 1 /\ length = euclidean rows (times columns A x).

(** The largest singular value, |A|_2. It is 0 for a matrix without columns. *)
Definition spectral_norm (rows columns : nat) (A : matrix) : R :=
  real (Lub_Rbar (stretches rows columns A)).

(** The smallest singular value of a matrix with at least as many rows as columns. For a wide
    matrix, apply it to the transpose, which has the same singular values. *)
Definition sigma_min (rows columns : nat) (A : matrix) : R :=
  real (Glb_Rbar (stretches rows columns A)).

(** * Square roots *)

Lemma le_of_squares a b : 0 <= b -> a * a <= b * b -> a <= b.
Proof. intros. nra. Qed.

(** * The Euclidean norm *)

Lemma dot_comm n x y : dot n x y = dot n y x.
Proof. apply sum_ext. intros. ring. Qed.

Lemma dot_nonneg n x : 0 <= dot n x x.
Proof. apply sum_nonneg. intros. nra. Qed.

Lemma euclidean_nonneg n x : 0 <= euclidean n x.
Proof. apply sqrt_pos. Qed.

Lemma euclidean_square n x : euclidean n x * euclidean n x = dot n x x.
Proof. apply sqrt_sqrt, dot_nonneg. Qed.

Lemma euclidean_ext n x y : (forall i, (i < n)%nat -> x i = y i) -> euclidean n x = euclidean n y.
Proof. intros same. unfold euclidean. f_equal. apply sum_ext. intros. now rewrite same. Qed.

Lemma euclidean_zero n x : (forall i, (i < n)%nat -> x i = 0) -> euclidean n x = 0.
Proof.
  intros zero. unfold euclidean, dot. rewrite sum_zero; [apply sqrt_0|].
  intros. rewrite zero by easy. ring.
Qed.

Lemma euclidean_scale n c x : euclidean n (fun i => c * x i) = Rabs c * euclidean n x.
Proof.
  unfold euclidean. rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply Rle_0_sqr.
  f_equal. unfold dot. rewrite <- sum_scale. apply sum_ext. intros. unfold Rsqr. ring.
Qed.

Lemma euclidean_le n x y :
  (forall i, (i < n)%nat -> Rabs (x i) <= Rabs (y i)) -> euclidean n x <= euclidean n y.
Proof. intros smaller. apply sqrt_le_1_alt, sum_le. intros. now apply Rsqr_le_abs_1, smaller. Qed.

(** The form for entries that are themselves norms. *)
Lemma euclidean_le_scaled n a b x y :
  0 <= a -> 0 <= b -> (forall i, (i < n)%nat -> a * Rabs (x i) <= b * Rabs (y i)) ->
  a * euclidean n x <= b * euclidean n y.
Proof.
  intros a_nonneg b_nonneg smaller.
  rewrite <- (Rabs_pos_eq a), <- (Rabs_pos_eq b), <- !euclidean_scale by easy.
  apply euclidean_le. intros. rewrite !Rabs_mult, (Rabs_pos_eq a), (Rabs_pos_eq b); auto.
Qed.

Lemma entry_le_euclidean n x i : (i < n)%nat -> Rabs (x i) <= euclidean n x.
Proof.
  intros inside. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
  apply (sum_term_le n (fun i => x i * x i)); [intros; nra|easy].
Qed.

Lemma euclidean_zero_entries n x i : euclidean n x = 0 -> (i < n)%nat -> x i = 0.
Proof.
  intros zero inside. pose proof (entry_le_euclidean n x i inside) as small.
  apply Rabs_le_between in small. lra.
Qed.

Lemma dot_le n x y : dot n x y <= euclidean n x * euclidean n y.
Proof.
  set (a := euclidean n x). set (b := euclidean n y).
  assert (0 <= a /\ 0 <= b) as [[a_pos|a_zero] [b_pos|b_zero]] by (split; apply euclidean_nonneg).
  1: { assert (young : 2 * a * b * dot n x y <= b * b * dot n x x + a * a * dot n y y).
       { unfold dot. rewrite <- !sum_scale, <- sum_plus. apply sum_le. intros i _.
         pose proof (Rle_0_sqr (b * x i - a * y i)). unfold Rsqr in *. lra. }
       rewrite <- !euclidean_square in young. fold a b in young.
       apply (Rmult_le_reg_l (a * b)); nra. }
  all: unfold dot; rewrite sum_zero; [nra|intros i inside].
  - rewrite (euclidean_zero_entries n y i) by easy. ring.
  - rewrite (euclidean_zero_entries n x i) by easy. ring.
  - rewrite (euclidean_zero_entries n x i) by easy. ring.
Qed.

(** Cauchy-Schwarz for terms that are themselves inner products. *)
Lemma sum_le_norms n f x y :
  (forall i, (i < n)%nat -> Rabs (f i) <= x i * y i) ->
  Rabs (sum n f) <= euclidean n x * euclidean n y.
Proof.
  intros terms. eapply Rle_trans; [apply sum_abs|]. eapply Rle_trans; [|apply dot_le].
  now apply sum_le.
Qed.

Lemma cauchy_schwarz n x y : Rabs (dot n x y) <= euclidean n x * euclidean n y.
Proof.
  assert (unsigned : forall z, euclidean n z = euclidean n (fun i => Rabs (z i))).
  { intros. apply Rle_antisym; apply euclidean_le; intros; rewrite Rabs_Rabsolu; lra. }
  rewrite (unsigned x), (unsigned y). apply sum_le_norms. intros. rewrite Rabs_mult. lra.
Qed.

Lemma euclidean_triangle n x y :
  euclidean n (fun i => x i + y i) <= euclidean n x + euclidean n y.
Proof.
  pose proof (euclidean_nonneg n x). pose proof (euclidean_nonneg n y).
  apply le_of_squares; [lra|]. rewrite euclidean_square.
  replace (dot n _ _) with (dot n x x + 2 * dot n x y + dot n y y).
  - rewrite <- !euclidean_square. pose proof (dot_le n x y). lra.
  - unfold dot. rewrite <- sum_scale, <- !sum_plus. apply sum_ext. intros. ring.
Qed.

(** The triangle inequality for entries that are themselves norms. *)
Lemma euclidean_le_plus n x y z :
  (forall i, (i < n)%nat -> Rabs (z i) <= x i + y i) ->
  euclidean n z <= euclidean n x + euclidean n y.
Proof.
  intros entries. eapply Rle_trans; [|apply euclidean_triangle].
  apply euclidean_le. intros. eapply Rle_trans; [now apply entries|apply Rle_abs].
Qed.

(** * The Frobenius norm *)

Section Frobenius.
Variables rows columns : nat.
Notation size := (frobenius rows columns).

Lemma frobenius_dot_nonneg A : 0 <= frobenius_dot rows columns A A.
Proof. apply sum_nonneg. intros. apply dot_nonneg. Qed.

Lemma frobenius_nonneg A : 0 <= size A.
Proof. apply sqrt_pos. Qed.

Lemma frobenius_square A : size A * size A = frobenius_dot rows columns A A.
Proof. apply sqrt_sqrt, frobenius_dot_nonneg. Qed.

Lemma frobenius_by_rows A : size A = euclidean rows (fun i => euclidean columns (A i)).
Proof. apply (f_equal sqrt), sum_ext. intros. now rewrite euclidean_square. Qed.

Lemma frobenius_transpose A : frobenius columns rows (transpose A) = size A.
Proof. apply (f_equal sqrt), sum_swap. Qed.

Lemma frobenius_ext A B :
  (forall i j, (i < rows)%nat -> (j < columns)%nat -> A i j = B i j) -> size A = size B.
Proof.
  intros same. rewrite !frobenius_by_rows. apply euclidean_ext. intros. apply euclidean_ext. auto.
Qed.

Lemma frobenius_zero A :
  (forall i j, (i < rows)%nat -> (j < columns)%nat -> A i j = 0) -> size A = 0.
Proof.
  intros zero. rewrite frobenius_by_rows. apply euclidean_zero. intros. apply euclidean_zero. auto.
Qed.

Lemma frobenius_scale c A : size (fun i j => c * A i j) = Rabs c * size A.
Proof.
  rewrite !frobenius_by_rows, <- (Rabs_Rabsolu c), <- euclidean_scale.
  apply euclidean_ext. intros. apply euclidean_scale.
Qed.

Lemma frobenius_le_by_rows other a b A B :
  0 <= a -> 0 <= b ->
  (forall i, (i < rows)%nat -> a * euclidean columns (A i) <= b * euclidean other (B i)) ->
  a * size A <= b * frobenius rows other B.
Proof.
  intros a_nonneg b_nonneg smaller. rewrite frobenius_by_rows.
  replace (frobenius rows other B) with (euclidean rows (fun i => euclidean other (B i))).
  - apply euclidean_le_scaled; auto. intros. rewrite !Rabs_pos_eq; auto using euclidean_nonneg.
  - apply (f_equal sqrt), sum_ext. intros. now rewrite euclidean_square.
Qed.

Lemma frobenius_le_scaled a b A B :
  0 <= a -> 0 <= b ->
  (forall i j, (i < rows)%nat -> (j < columns)%nat -> a * Rabs (A i j) <= b * Rabs (B i j)) ->
  a * size A <= b * size B.
Proof. intros. apply frobenius_le_by_rows; auto. intros. apply euclidean_le_scaled; auto. Qed.

Lemma frobenius_le A B :
  (forall i j, (i < rows)%nat -> (j < columns)%nat -> Rabs (A i j) <= Rabs (B i j)) ->
  size A <= size B.
Proof.
  intros smaller. enough (1 * size A <= 1 * size B) by lra.
  apply frobenius_le_scaled; try lra. intros. rewrite !Rmult_1_l. auto.
Qed.

Lemma entry_le_frobenius A i j : (i < rows)%nat -> (j < columns)%nat -> Rabs (A i j) <= size A.
Proof.
  intros row column. rewrite frobenius_by_rows.
  eapply Rle_trans; [|apply (entry_le_euclidean _ _ i row)].
  eapply Rle_trans; [apply (entry_le_euclidean _ _ j column)|apply Rle_abs].
Qed.

Lemma frobenius_cauchy_schwarz A B : Rabs (frobenius_dot rows columns A B) <= size A * size B.
Proof. rewrite !frobenius_by_rows. apply sum_le_norms. intros. apply cauchy_schwarz. Qed.

Lemma frobenius_triangle A B : size (fun i j => A i j + B i j) <= size A + size B.
Proof.
  rewrite !frobenius_by_rows. apply euclidean_le_plus. intros.
  rewrite Rabs_pos_eq by apply euclidean_nonneg. apply euclidean_triangle.
Qed.

Lemma frobenius_difference_comm A B : size (difference A B) = size (difference B A).
Proof. apply Rle_antisym; apply frobenius_le; intros; apply Req_le, Rabs_minus_sym. Qed.

Lemma frobenius_difference_triangle A B C :
  size (difference A C) <= size (difference A B) + size (difference B C).
Proof.
  eapply Rle_trans; [|apply frobenius_triangle].
  apply Req_le, frobenius_ext. intros. unfold difference. ring.
Qed.

End Frobenius.
