(** Eisen, Zhang, Chamon, Lee and Ribeiro, "Dual Domain Learning of Optimal Resource Allocations in
    Wireless Systems": the problem, its dual and the assumptions, under the paper's numbers.

    The channel state h has any type H and any distribution. Indices start at 0. Where the paper
    writes a maximum, this file has a supremum, so it need not be attained. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Multipliers.
Open Scope R_scope.

Definition policy (H : Type) := H -> vector.

(** The data of (1). There are m resources, u components of f and r components of g. *)
Record Problem (H : Type) := {
  fading : Expectation H;
  m : nat;
  u : nat;
  r : nat;
  f : vector -> H -> vector;
  g0 : vector -> R;
  g : vector -> vector;
  X : vector -> Prop;
  P : policy H -> Prop
}.
Arguments fading {H}. Arguments m {H}. Arguments u {H}. Arguments r {H}. Arguments f {H}.
Arguments g0 {H}. Arguments g {H}. Arguments X {H}. Arguments P {H}.

(** The policies phi(., theta) of (2), for theta in the set Theta that is defined below it. *)
Definition parameterised {H Theta} (problem : Problem H) (phi : Theta -> policy H) (p : policy H) :=
  P problem p /\ exists theta, p = phi theta.

(** E |p(h) - q(h)|, in a given norm on n entries. *)
Definition mean_distance {H} (E : Expectation H) (norm : nat -> vector -> R) n (p q : policy H) :=
  mean E (fun h => norm n (fun i => p h i - q h i)).

Section Definitions.
Context {H : Type} (problem : Problem H).

Definition performance (p : policy H) : H -> vector := fun h => f problem (p h) h.

(** E f(p(h), h) *)
Definition expected (p : policy H) : vector :=
  fun i => mean (fading problem) (fun h => performance p h i).

(** The expectations in (1), (4) and (9) exist. *)
Definition integrable_policies : Prop := forall p, P problem p ->
  integrable_vector (fading problem) (m problem) p /\
  integrable_vector (fading problem) (u problem) (performance p).

(** What section 2 asks of every problem. Neither f nor P need be convex. *)
Record section_2 : Prop := {
  policies_integrable : integrable_policies;
  X_convex : convex blend (X problem);
  g0_concave : concave_on blend (X problem) (g0 problem);
  g_concave : forall j, (j < r problem)%nat -> concave_on blend (X problem) (fun x => g problem x j)
}.

(** The constraints of (1) and (3) on x, given the mean performance y. *)
Definition feasible (y x : vector) : Prop :=
  X problem x /\ nonnegative (r problem) (g problem x) /\
  forall i, (i < u problem)%nat -> x i <= y i.

(** (1): [is_optimum Pstar]. *)
Definition is_optimum : R -> Prop :=
  is_lub (fun value => exists p x, P problem p /\ feasible (expected p) x /\ value = g0 problem x).

(** (5) *)
Definition lagrangian (p : policy H) (x lambda mu : vector) : R :=
  g0 problem x + dot (r problem) mu (g problem x)
  + dot (u problem) lambda (fun i => expected p i - x i).

(** The multipliers are non-negative, and the dual function (6) is at most D there. The class is
    [parameterised problem phi] for the dual of (3), and [P problem] for the dual of (1). *)
Definition dual_at_most (class : policy H -> Prop) (lambda mu : vector) (D : R) : Prop :=
  nonnegative (u problem) lambda /\ nonnegative (r problem) mu /\
  forall p x, class p -> X problem x -> lagrangian p x lambda mu <= D.

(** (7): lambda and mu minimise the dual function, and Dstar is its value there. *)
Definition solves_dual (class : policy H -> Prop) (lambda mu : vector) (Dstar : R) : Prop :=
  dual_at_most class lambda mu Dstar /\
  forall lambda' mu' D, dual_at_most class lambda' mu' D -> Dstar <= D.

(** Definition 1. The norm in (4) is printed as [norm_sup]. *)
Definition universal norm (class : policy H -> Prop) (epsilon : R) : Prop :=
  forall p, P problem p ->
  exists q, class q /\ mean_distance (fading problem) norm (m problem) p q <= epsilon.

Definition assumption_1 : Prop := non_atomic (fading problem).

(** Slater's condition with the margin s of (8), at a policy of the class. *)
Definition assumption_2 (class : policy H -> Prop) (x0 : vector) (s : R) : Prop :=
  0 < s /\ X problem x0 /\ (forall j, (j < r problem)%nat -> 0 < g problem x0 j) /\
  exists p0, class p0 /\ forall i, (i < u problem)%nat -> s <= expected p0 i - x0 i.

Definition assumption_3 : Prop := forall x x',
  (forall i, (i < u problem)%nat -> x i <= x' i) -> g0 problem x <= g0 problem x'.

(** (9), with one L for all pairs. The norm on its right is printed as [norm_1]. *)
Definition assumption_4 norm (L : R) : Prop :=
  0 <= L /\ forall p q, P problem p -> P problem q ->
  mean_distance (fading problem) norm_sup (u problem) (performance p) (performance q)
  <= L * mean_distance (fading problem) norm (m problem) p q.

(** Not in the paper. One may follow one policy on an event and another off it, as when P limits
    p(h) at each h separately. *)
Definition can_switch : Prop := forall A p q,
  event (fading problem) A -> P problem p -> P problem q ->
  P problem (fun h => if A h then p h else q h).

(** Not in the paper. Any blend of two mean performances can be matched, up to any error. *)
Definition achievable_set_is_convex : Prop := forall t p q error,
  0 <= t <= 1 -> P problem p -> P problem q -> 0 < error ->
  exists w, P problem w /\
  forall i, (i < u problem)%nat -> blend t (expected p) (expected q) i - error <= expected w i.
End Definitions.

(** * The network (17), with one input and one output as in section 4 *)

(** Hidden layer l + 1 has [width l] units. The last activation is [output]. *)
Record Architecture := { hidden_layers : nat; width : nat -> nat; output : R -> R }.

(** (17) has no biases: it is the case [bias = fun _ _ => 0]. *)
Record Weights := { weight : nat -> matrix; bias : nat -> vector }.

Definition units (net : Architecture) (l : nat) : nat :=
  match l with O => 1 | S k => width net k end.

(** The input of unit i of layer l + 1, when layer l puts out z. *)
Definition affine (net : Architecture) (theta : Weights) (l : nat) (z : vector) : vector :=
  fun i => times (units net l) (weight theta l) z i + bias theta l i.

Fixpoint relu_layer (net : Architecture) (theta : Weights) (l : nat) (h : R) : vector :=
  match l with
  | O => fun _ => h
  | S k => fun i => Rmax 0 (affine net theta k (relu_layer net theta k h) i)
  end.

Definition relu_network (net : Architecture) (theta : Weights) (h : R) : R :=
  let L := hidden_layers net in output net (affine net theta L (relu_layer net theta L h) 0%nat).
