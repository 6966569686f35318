(** Song's Lemma 1: the gradient of f_UL and the Jacobian of the network, as Kronecker products.

    The paper asks for Assumption 1. The formulas hold without it, for any widths. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker.
From PowerProof Require Import Song.Model Song.Kronecker.
Open Scope R_scope.

(** P is the derivative of (37) in the powers, at the powers p. *)
Definition is_power_gradient (s : system) (N : nat) (h p P : matrix) : Prop :=
  forall V : matrix,
  is_derive (fun t : R => sum N (fun n =>
               - sum_rate s (gains_of (users s) (h n)) (fun k => p n k + t * V n k)))
    0 (frobenius_dot N (users s) P V).

(** The direction in which W_l moves with velocity V, and the other layers stand still. *)
Definition in_layer (l : nat) (V : matrix) : weights :=
  fun q => if (q =? l)%nat then V else fun _ _ => 0.

Definition lemma_1 : Prop :=
  forall (s : system) (N L : nat) (n : nat -> nat) (sigma : activation) (Pmax : R)
         (h : matrix) (W : weights) (l : nat),
  (forall k, (k < users s)%nat -> 0 < noise s k) -> 0 <= Pmax -> n L = users s ->
  has_slope sigma -> (1 <= l <= L)%nat ->
  let net := sigmoid_output L n sigma Pmax in
  (exists G P,
     is_gradient net (f_UL s net N h) W G /\ is_power_gradient s N h (powers net h W) P /\
     same_entries (n l * n (pred l)) (vec (n (pred l)) (G l))
       (times (n L * N) (gradient_matrix net N h W l)
          (times (n L * N) (Sigma net N h W L) (vec N P))))
  /\
  (forall V a, (a < n L * N)%nat ->
     is_derive (fun t : R => vec N (powers net h (along W (in_layer l V) t)) a) 0
       (times (n l * n (pred l)) (jacobian net N h W l) (vec (n (pred l)) V) a)).
