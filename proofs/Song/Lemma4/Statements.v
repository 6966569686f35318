(** Song's Lemma 4: A(Theta) gives the gradient of f_sup in W_2, and has equal columns for equal
    samples. The paper asks for Assumption 1. The lemma holds without it, for any widths. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Norms Library.Kronecker Song.Model Song.Kronecker.
Open Scope R_scope.

(** (54) and (55). The derivative of (35) in the powers p is 2 (p - y). *)
Definition lemma_4_gradient : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (h y : matrix) (W : weights),
  has_slope sigma -> (2 <= L)%nat ->
  let net := linear_output L n sigma in
  exists G, is_gradient net (f_sup net N h y) W G /\
    same_entries (n 2%nat * n 1%nat) (vec (n 1%nat) (G 2%nat))
      (times (n L * N) (A_matrix net N h W) (vec N (f_sup_in_powers y (powers net h W)))).

(** The first two samples are the same. *)
Definition starts_with_twins (N features : nat) (h : matrix) : Prop :=
  (2 <= N)%nat /\ same_entries features (h 0%nat) (h 1%nat).

(** Counting from 0, column k N + m of A belongs to user k and sample m. *)
Definition lemma_4_columns : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (W : weights) (k : nat),
  (2 <= L)%nat -> starts_with_twins N (n 0%nat) h -> (k < n L)%nat ->
  let column := transpose (A_matrix (linear_output L n sigma) N h W) in
  same_entries (n 2%nat * n 1%nat) (column (k * N)%nat) (column (k * N + 1)%nat).
