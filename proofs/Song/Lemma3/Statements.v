(** Song's Lemma 3, the descent lemma, in R^n.

    The paper asks for a C^2 function; a gradient is enough. It assumes the Lipschitz bound for x
    and y alone, which is too little, so here it holds at each point z between them. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Norms Library.Descent.
Open Scope R_scope.

Definition minus (y x : vector) : vector := fun i => y i - x i.

(** Along every line, the derivative of f is the gradient times the line's direction. *)
Definition has_gradient (n : nat) (f : vector -> R) (gradient : vector -> vector) : Prop :=
  forall x d, is_derive (fun t : R => f (on_line x d t)) 0 (dot n (gradient x) d).

Definition lemma_3_along_segment : Prop :=
  forall (n : nat) (f : vector -> R) (gradient : vector -> vector) (x y : vector) (C : R),
  has_gradient n f gradient ->
  (forall t, 0 <= t <= 1 -> let z := on_line x (minus y x) t in
     euclidean n (minus (gradient z) (gradient x)) <= C * euclidean n (minus z x)) ->
  (* (43) *)
  f y <= f x + dot n (gradient x) (minus y x) + C / 2 * euclidean n (minus y x) ^ 2.
