(** Readings of Theorem 1 that are false. Each grants every hypothesis that the paper prints. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Norms Library.EntryNorms Library.Multipliers Eisen.Model.
Open Scope R_scope.

(** Section 2, with a convex P; Definition 1; and Assumptions 1-4, with a Slater point of (3). *)
Record as_printed {H} (problem : Problem H) (class : policy H -> Prop) (L epsilon : R) : Prop := {
  printed_section_2 : section_2 problem;
  printed_convex_P : convex (fun t p q h => blend t (p h) (q h)) (P problem);
  printed_definition_1 : 0 < epsilon /\ universal problem norm_sup class epsilon;
  printed_assumption_1 : assumption_1 problem;
  printed_assumption_2 : exists x0 s, assumption_2 problem class x0 s;
  printed_assumption_3 : assumption_3 problem;
  printed_assumption_4 : assumption_4 problem norm_1 L
}.

(** The lower side of (10) without the factor m. lambda solves the duals of both (1) and (3). *)
Definition lower_bound_mixed_norms : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H) L epsilon Pstar lambda mu Dstar,
  let class := parameterised problem phi in
  as_printed problem class L epsilon -> can_switch problem -> is_optimum problem Pstar ->
  solves_dual problem class lambda mu Dstar -> solves_dual problem (P problem) lambda mu Pstar ->
  Pstar - norm_1 (u problem) lambda * L * epsilon <= Dstar.

(** The lower side of (10) for one resource, with the multiplier of the dual of (1). *)
Definition lower_bound_original_multiplier : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H) L epsilon Pstar lambda mu Dstar,
  let class := parameterised problem phi in
  as_printed problem class L epsilon -> can_switch problem -> m problem = 1%nat ->
  is_optimum problem Pstar -> solves_dual problem class lambda mu Dstar ->
  forall lambda1 mu1, solves_dual problem (P problem) lambda1 mu1 Pstar ->
  Pstar - norm_1 (u problem) lambda1 * L * epsilon <= Dstar.

(** (11) for the multiplier of (7), with any Slater point of (1). *)
Definition multiplier_bound_outside_class : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H) L epsilon Pstar lambda mu Dstar,
  let class := parameterised problem phi in
  as_printed problem class L epsilon -> can_switch problem -> is_optimum problem Pstar ->
  solves_dual problem class lambda mu Dstar ->
  forall x0 s, assumption_2 problem (P problem) x0 s ->
  norm_1 (u problem) lambda <= (Pstar - g0 problem x0) / s.

(** The upper side of (10) without [can_switch], even if the class is the whole of P. *)
Definition upper_bound_any_policy_set : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H) L epsilon Pstar lambda mu Dstar,
  let class := parameterised problem phi in
  as_printed problem class L epsilon -> (forall p, P problem p -> class p) ->
  is_optimum problem Pstar -> solves_dual problem class lambda mu Dstar ->
  Dstar <= Pstar.
