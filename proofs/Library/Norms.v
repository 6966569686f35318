(** Vectors and matrices, with their Euclidean and Frobenius norms and extreme singular values.

    Both are functions of their indices, which start at 0. Each operation is told the sizes that
    it needs, and ignores the entries beyond them. *)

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
