(** Kronecker products, and what they do to a matrix whose columns are stacked.

    - [unit_kronecker_vec]: (I (x) B) vec X = vec (B X).
    - [kronecker_unit_vec]: (B (x) I) vec X = vec (X B^T).
    - [diagonal_vec]: diag (vec S) vec X is the entrywise product of S and X. *)

From Coq Require Import Reals Lra Lia.
From PowerProof Require Import Library.Sums Library.Norms.
Open Scope R_scope.

(** The columns of A, one after the other. *)
Definition vec (rows : nat) (A : matrix) : vector := fun a => A (a mod rows)%nat (a / rows)%nat.

Definition diagonal (x : vector) : matrix := fun i j => if (j =? i)%nat then x i else 0.
Definition unit_matrix : matrix := diagonal (fun _ => 1).

(** A (x) B, where B has the given size. *)
Definition kronecker (rows columns : nat) (A B : matrix) : matrix :=
  fun a b => A (a / rows)%nat (b / columns)%nat * B (a mod rows)%nat (b mod columns)%nat.

(** factor first * factor (first + 1) * ..., where factor q has [columns q] columns. *)
Fixpoint matrix_product (columns : nat -> nat) (factor : nat -> matrix) (first count : nat) :=
  match count with
  | O => unit_matrix
  | S fewer =>
      multiply (columns first) (factor first) (matrix_product columns factor (S first) fewer)
  end.

Definition same_entries (n : nat) (x y : vector) : Prop := forall a, (a < n)%nat -> x a = y a.

Lemma stacked_index rows i j :
  (i < rows)%nat -> ((j * rows + i) / rows = j /\ (j * rows + i) mod rows = i)%nat.
Proof. split; symmetry; [apply (Nat.div_unique _ _ _ i)|apply (Nat.mod_unique _ _ j)]; lia. Qed.

Lemma unstacked_index rows columns a :
  (a < columns * rows)%nat -> (a mod rows < rows /\ a / rows < columns)%nat.
Proof. split; [apply Nat.mod_upper_bound|apply Nat.div_lt_upper_bound]; nia. Qed.

Lemma sum_stacked rows columns (f : nat -> nat -> R) :
  sum (columns * rows) (fun a => f (a mod rows) (a / rows))%nat
  = sum columns (fun j => sum rows (fun i => f i j)).
Proof.
  induction columns as [|j IH]; [easy|]. rewrite Nat.mul_succ_l, sum_split, IH. simpl. f_equal.
  apply sum_ext. intros i inside. now destruct (stacked_index rows i j inside) as [-> ->].
Qed.

Lemma times_ext n A x y a : same_entries n x y -> times n A x a = times n A y a.
Proof. intros same. apply sum_ext. intros. now rewrite same. Qed.

Lemma times_diagonal n d x a : (a < n)%nat -> times n (diagonal d) x a = d a * x a.
Proof.
  intros inside. rewrite <- (sum_indicator n (fun b => d a * x b) a inside).
  apply sum_ext. intros b _. unfold diagonal. destruct (b =? a)%nat; ring.
Qed.

Lemma times_unit n x a : (a < n)%nat -> times n unit_matrix x a = x a.
Proof. intros. unfold unit_matrix. rewrite times_diagonal by easy. ring. Qed.

Lemma times_multiply inner n A B x a :
  times n (multiply inner A B) x a = times inner A (times n B x) a.
Proof.
  unfold times, multiply. erewrite sum_ext by (intros; symmetry; apply sum_scale_r).
  rewrite sum_swap. apply sum_ext. intros. rewrite <- sum_scale. apply sum_ext. intros. ring.
Qed.

Lemma times_kronecker rows inner columns A B X a :
  times (columns * inner) (kronecker rows inner A B) (vec inner X) a
  = times columns A (fun j => multiply inner B X (a mod rows)%nat j) (a / rows)%nat.
Proof.
  unfold times, kronecker, vec.
  rewrite (sum_stacked inner columns
             (fun i j => A (a / rows)%nat j * B (a mod rows)%nat i * X i j)).
  apply sum_ext. intros. unfold multiply. rewrite <- sum_scale. apply sum_ext. intros. ring.
Qed.

Lemma unit_kronecker_vec rows inner columns B x X :
  same_entries (columns * inner) x (vec inner X) ->
  same_entries (columns * rows) (times (columns * inner) (kronecker rows inner unit_matrix B) x)
    (vec rows (multiply inner B X)).
Proof.
  intros same a [_ column]%unstacked_index.
  now rewrite (times_ext _ _ _ _ _ same), times_kronecker, times_unit.
Qed.

Lemma kronecker_unit_vec rows inner columns B x X :
  same_entries (inner * rows) x (vec rows X) ->
  same_entries (columns * rows) (times (inner * rows) (kronecker rows rows B unit_matrix) x)
    (vec rows (fun i => times inner B (X i))).
Proof.
  intros same a [row _]%unstacked_index. rewrite (times_ext _ _ _ _ _ same), times_kronecker.
  apply times_ext. intros j _. now apply (times_unit rows (fun i => X i j)).
Qed.

Lemma diagonal_vec rows n S x X :
  same_entries n x (vec rows X) ->
  same_entries n (times n (diagonal (vec rows S)) x) (vec rows (fun i j => S i j * X i j)).
Proof. intros same a inside. now rewrite times_diagonal, same. Qed.
