(** Definition 1 for ReLU networks with one input and one output, at any width and depth. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Expectation Library.EntryNorms Library.Distributions
  Eisen.Model.
Open Scope R_scope.

(** There is one resource, and P is every integrable function of a scalar h into [0, 1]. *)
Definition all_unit_policies (problem : Problem R) : Prop :=
  m problem = 1%nat /\ forall p,
  P problem p <-> integrable (fading problem) (fun h => p h 0%nat) /\ forall h, 0 <= p h 0%nat <= 1.

(** The last activation does not decrease: a sigmoid, a ReLU, a softplus, a clip or the identity. *)
Definition monotone_output (net : Architecture) : Prop :=
  forall a b, a <= b -> output net a <= output net b.

Definition network_policy (net : Architecture) (theta : Weights) : policy R :=
  fun h _ => relu_network net theta h.

Definition no_biases (theta : Weights) : Prop := forall l i, bias theta l i = 0.

(** The size of the network is fixed, as in (2). It may have biases. *)
Definition epsilon_is_half_the_range : Prop :=
  forall (problem : Problem R) net epsilon,
  all_unit_policies problem -> is_uniform (fading problem) -> monotone_output net ->
  universal problem norm_sup (parameterised problem (network_policy net)) epsilon ->
  1 / 2 <= epsilon.

(** The sentence after Definition 1. An epsilon of 1/2 would say nothing, so it must be less. *)
Definition fixed_network_is_universal : Prop :=
  forall problem : Problem R, all_unit_policies problem -> is_uniform (fading problem) ->
  exists net epsilon, monotone_output net /\ epsilon < 1 / 2 /\
  universal problem norm_sup (parameterised problem (network_policy net)) epsilon.

Definition bias_free_network_is_linear : Prop :=
  forall net theta, no_biases theta ->
  exists slope, forall h, 0 <= h -> relu_network net theta h = output net (slope * h).

(** (17) with ReLU layers, on Rayleigh fading. Here the size may depend on p and on epsilon. *)
Definition network_as_printed_is_universal : Prop :=
  forall problem : Problem R, all_unit_policies problem -> is_exponential (fading problem) ->
  forall p epsilon, P problem p -> 0 < epsilon ->
  exists net theta, monotone_output net /\ no_biases theta /\
  P problem (network_policy net theta) /\
  mean_distance (fading problem) norm_sup (m problem) p (network_policy net theta) <= epsilon.
