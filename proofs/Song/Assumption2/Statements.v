(** Assumption 2 can be met for all its constants, by a leaky ReLU blurred by a Gaussian. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Erf Song.Model.
Open Scope R_scope.

Definition smooth_leaky_relu (gamma beta : R) : activation :=
  let standardised x := x * (sqrt PI * beta / (1 - gamma)) in
  let rising x := (1 + erf (standardised x)) / 2 * (1 - gamma) + gamma in
  let height := (1 - gamma) ^ 2 / (2 * beta * sqrt PI ^ 2) in
  {| value := fun x => x * rising x + (bell (standardised x) - 1) * height; slope := rising |}.

Definition leaky_relu_fits : Prop :=
  forall gamma beta : R, 0 < gamma < 1 -> 0 < beta ->
  assumption_2 (smooth_leaky_relu gamma beta) gamma beta.
