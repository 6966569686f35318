(** Theorem 1, and the steps of its proof, for every size and every distribution of h.

    The paper does not define lambda*. Here it minimises (7), and the Slater point of Assumption 2
    is that of (3). The upper side of (10) needs one hypothesis that the paper lacks, [can_switch]
    or [achievable_set_is_convex]. Assumption 3 is not needed. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Distributions Eisen.Model.
Open Scope R_scope.

(** The norms of (4) and (9), and the factor that they put into (10). *)
Inductive norms_cost (m : nat) : (nat -> vector -> R) -> (nat -> vector -> R) -> R -> Prop :=
  | same_norm norm : norms_cost m norm norm 1
  | sup_norm_then_1_norm : norms_cost m norm_sup norm_1 (INR m).

(** The sentence after (6). *)
Definition weak_duality : Prop :=
  forall H (problem : Problem H) (class : policy H -> Prop) lambda mu D p x,
  dual_at_most problem class lambda mu D ->
  class p -> feasible problem (expected problem p) x ->
  g0 problem x <= D.

Definition mixtures_bound_the_dual : Prop :=
  forall H (problem : Problem H) (class : policy H -> Prop) lambda mu D n share p x,
  dual_at_most problem class lambda mu D ->
  nonnegative n share -> sum n share = 1 -> (forall k, (k < n)%nat -> class (p k)) ->
  feasible problem (fun i => sum n (fun k => share k * expected problem (p k) i)) x ->
  g0 problem x <= D.

(** The lower side of (10), at any multipliers. It needs (4) only at one optimal policy p. *)
Definition lower_bound_steps : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H) norm4 norm9 factor L epsilon,
  integrable_policies problem ->
  norms_cost (m problem) norm4 norm9 factor -> assumption_4 problem norm9 L ->
  forall p x theta, P problem p -> feasible problem (expected problem p) x ->
  P problem (phi theta) ->
  mean_distance (fading problem) norm4 (m problem) p (phi theta) <= epsilon ->
  forall lambda mu D, dual_at_most problem (parameterised problem phi) lambda mu D ->
  g0 problem x - factor * norm_1 (u problem) lambda * L * epsilon <= D.

(** Lyapunov's theorem, in the form that the null gap needs. *)
Definition time_sharing : Prop :=
  forall H (problem : Problem H),
  integrable_policies problem -> assumption_1 problem -> can_switch problem ->
  achievable_set_is_convex problem.

(** Assumption 1 holds if one of the channels, or any function of them, has a density. *)
Definition density_gives_assumption_1 : Prop :=
  forall H (problem : Problem H) (channel : H -> R) density a b,
  has_density (distribution_of (fading problem) channel) density a b -> assumption_1 problem.

(** The dual of (1) has a minimiser, and its value is P*. *)
Definition null_gap : Prop :=
  forall H (problem : Problem H) x0 s Pstar,
  section_2 problem -> can_switch problem ->
  assumption_1 problem -> assumption_2 problem (P problem) x0 s ->
  is_optimum problem Pstar ->
  exists lambda mu, solves_dual problem (P problem) lambda mu Pstar.

(** The minimum in (7) is attained, so lambda* exists. *)
Definition dual_is_attained : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H),
  let class := parameterised problem phi in
  section_2 problem -> can_switch problem -> assumption_1 problem ->
  forall x0 s, assumption_2 problem class x0 s ->
  forall Pstar, is_optimum problem Pstar ->
  exists lambda mu Dstar, solves_dual problem class lambda mu Dstar.

(** (10) *)
Definition bounds_repaired : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H),
  let class := parameterised problem phi in
  section_2 problem -> can_switch problem -> assumption_1 problem ->
  forall x0 s, assumption_2 problem class x0 s ->
  forall norm4 norm9 factor L epsilon, norms_cost (m problem) norm4 norm9 factor ->
  universal problem norm4 class epsilon -> assumption_4 problem norm9 L ->
  forall Pstar, is_optimum problem Pstar ->
  forall lambda mu Dstar, solves_dual problem class lambda mu Dstar ->
  Pstar - factor * norm_1 (u problem) lambda * L * epsilon <= Dstar <= Pstar.

(** (11) *)
Definition multiplier_bound : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H),
  let class := parameterised problem phi in
  section_2 problem -> can_switch problem -> assumption_1 problem ->
  forall x0 s, assumption_2 problem class x0 s ->
  forall Pstar, is_optimum problem Pstar ->
  forall lambda mu Dstar, solves_dual problem class lambda mu Dstar ->
  norm_1 (u problem) lambda <= (Pstar - g0 problem x0) / s.

(** (10) and (11) where policies cannot switch, as when each power sees only its own gain. *)
Definition bounds_for_convex_achievable_set : Prop :=
  forall H Theta (problem : Problem H) (phi : Theta -> policy H),
  let class := parameterised problem phi in
  section_2 problem -> achievable_set_is_convex problem ->
  forall x0 s, assumption_2 problem class x0 s ->
  forall norm4 norm9 factor L epsilon, norms_cost (m problem) norm4 norm9 factor ->
  universal problem norm4 class epsilon -> assumption_4 problem norm9 L ->
  forall Pstar, is_optimum problem Pstar ->
  forall lambda mu Dstar, solves_dual problem class lambda mu Dstar ->
  Pstar - factor * norm_1 (u problem) lambda * L * epsilon <= Dstar <= Pstar /\
  norm_1 (u problem) lambda <= (Pstar - g0 problem x0) / s.

(** The remark after Assumption 4, for a bounded f and actions that are some way apart. *)
Definition discrete_actions_are_lipschitz : Prop :=
  forall H (problem : Problem H) (action : vector -> Prop) range apart,
  integrable_policies problem -> (forall p h, P problem p -> action (p h)) ->
  0 <= range -> 0 < apart ->
  (forall a b h i, action a -> action b -> (i < u problem)%nat ->
    Rabs (f problem a h i - f problem b h i) <= range) ->
  (forall a b, action a -> action b -> a = b \/ apart <= norm_1 (m problem) (fun i => a i - b i)) ->
  assumption_4 problem norm_1 (range / apart).
