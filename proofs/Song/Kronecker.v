(** The matrices of Song's Lemma 1 and (13), written with Kronecker products as in the paper. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Norms Library.Kronecker Song.Model.

Section Matrices.
Variables (net : network) (N : nat) (h : matrix) (W : weights).

(** The length of vec F_l. *)
Definition stacked (l : nat) : nat := (width net l * N)%nat.

Definition Sigma (l : nat) : matrix := diagonal (vec N (layer_slope net h W l)).

(** Sigma_(q-1) (W_q (x) I_N) *)
Definition backward_factor (q : nat) : matrix :=
  multiply (stacked (pred q)) (Sigma (pred q)) (kronecker N N (W q) unit_matrix).

(** (I (x) F_(l-1)^T) times the product of those factors, for q from l + 1 to L. *)
Definition gradient_matrix (l : nat) : matrix :=
  multiply (stacked l)
    (kronecker (width net (pred l)) N unit_matrix (transpose (layer net h W (pred l))))
    (matrix_product stacked backward_factor (S l) (depth net - l)).

(** A(Theta) of (13). *)
Definition A_matrix : matrix := gradient_matrix 2.

(** (W_(L-q)^T (x) I_N) Sigma_(L-q-1) *)
Definition forward_factor (q : nat) : matrix :=
  multiply (stacked (depth net - S q))
    (kronecker N N (transpose (W (depth net - q)%nat)) unit_matrix) (Sigma (depth net - S q)).

(** Sigma_L, times the product of those for q from 0 to L - l - 1, times (I (x) F_(l-1)). *)
Definition jacobian (l : nat) : matrix :=
  multiply (stacked (depth net)) (Sigma (depth net))
    (multiply (stacked l)
       (matrix_product (fun q => stacked (depth net - S q)) forward_factor 0 (depth net - l))
       (kronecker N (width net (pred l)) unit_matrix (layer net h W (pred l)))).

End Matrices.
