(** Song's Lemma 4: A(Theta) gives the gradient of f_sup in W_2, and has equal columns for equal
    samples. The paper asks for Assumption 1. The lemma holds without it, for any widths. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Norms Library.Kronecker Song.Model Song.Kronecker.
Open Scope R_scope.

(** The first two samples are the same. *)
Definition starts_with_twins (N features : nat) (h : matrix) : Prop :=
  (2 <= N)%nat /\ same_entries features (h 0%nat) (h 1%nat).

Definition lemma_4 : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (h y : matrix) (W : weights),
  has_slope sigma -> (2 <= L)%nat ->
  let net := linear_output L n sigma in
  let A := A_matrix net N h W in
  (* (54) and (55). The derivative of (35) in the powers p is 2 (p - y). *)
  (exists G, is_gradient net (f_sup net N h y) W G /\
     same_entries (n 2%nat * n 1%nat) (vec (n 1%nat) (G 2%nat))
       (times (n L * N) A (vec N (f_sup_in_powers y (powers net h W)))))
  /\
  (starts_with_twins N (n 0%nat) h -> forall k, (k < n L)%nat ->
     same_entries (n 2%nat * n 1%nat) (transpose A (k * N)%nat) (transpose A (k * N + 1)%nat)).
