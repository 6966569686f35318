(** The updates (12)-(15), with exact gradients. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Eisen.Model.
Open Scope R_scope.

(** The derivative of F along every line through x is given by the n entries of the gradient. *)
Definition has_gradient (n : nat) (F : vector -> R) (x gradient : vector) : Prop :=
  forall d, is_derive (fun t => F (fun i => x i + t * d i)) 0 (dot n gradient d).

(** (12) adds a multiple of the first gradient. (14) and (15) subtract multiples of the others. *)
Definition gradient_steps : Prop :=
  forall H (problem : Problem H) q (phi : vector -> policy H) theta x lambda mu (J : matrix),
  (forall i, (i < u problem)%nat ->
    has_gradient q (fun theta => expected problem (phi theta) i) theta (J i)) ->
  has_gradient q (fun theta => lagrangian problem (phi theta) x lambda mu) theta
    (times (u problem) (transpose J) lambda) /\
  has_gradient (u problem) (fun lambda => lagrangian problem (phi theta) x lambda mu) lambda
    (fun i => expected problem (phi theta) i - x i) /\
  has_gradient (r problem) (fun mu => lagrangian problem (phi theta) x lambda mu) mu (g problem x).

(** (13), with lambda in place of its last x. *)
Definition x_update_corrected : Prop :=
  forall H (problem : Problem H) p x lambda mu (dg0 : vector) (dg : matrix),
  has_gradient (u problem) (g0 problem) x dg0 ->
  (forall j, (j < r problem)%nat -> has_gradient (u problem) (fun x => g problem x j) x (dg j)) ->
  has_gradient (u problem) (fun x => lagrangian problem p x lambda mu) x
    (fun i => dg0 i + times (r problem) (transpose dg) mu i - lambda i).

(** One component of (14), where [slack k] is the observed f - x, or of (15), where it is g. *)
Fixpoint multiplier (start : R) (step slack : nat -> R) (k : nat) : R :=
  match k with O => start | S j => Rmax 0 (multiplier start step slack j - step j * slack j) end.

Definition averages_are_feasible : Prop :=
  forall start step slack N,
  sum N (fun k => step k * - slack k) <= multiplier start step slack N - start.

(** (13), corrected, and (14), for g0 = x, X = [0, 2], no g, and a policy with E f = 1. *)
Definition update (step_x step_lambda : R) (state : R * R) : R * R :=
  let (x, lambda) := state in
  let x' := Rmax 0 (Rmin 2 (x + step_x * (1 - lambda))) in
  (x', Rmax 0 (lambda - step_lambda * (1 - x'))).

Definition iteration_converges : Prop :=
  exists step, 0 < step <= 1 /\ forall x lambda, 0 <= x <= 2 -> 0 <= lambda ->
  let state k := Nat.iter k (update step step) (x, lambda) in
  ex_finite_lim_seq (fun k => fst (state k)) /\ ex_finite_lim_seq (fun k => snd (state k)).
