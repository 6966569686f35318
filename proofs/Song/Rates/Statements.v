(** Two facts about the sum rate (1), for any number of users. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
Open Scope R_scope.

(** Along any differentiable curve of powers, [rate_gradient] gives the derivative of (1). *)
Definition gradient : Prop :=
  forall (s : system) (gains : matrix) (p : R -> vector) (velocity : vector) (t : R),
    noisy s ->
    nonneg_gains (users s) gains ->
    (forall k, (k < users s)%nat -> 0 <= p t k) ->
    (forall k, (k < users s)%nat -> is_derive (fun u : R => p u k) t (velocity k)) ->
    is_derive (fun u : R => sum_rate s gains (p u)) t
      (dot (users s) (rate_gradient s gains (p t)) velocity).

(** There is a user, and each has some noise, a positive weight and a positive direct gain. *)
Record every_link_counts (s : system) (gains : matrix) : Prop := {
  some_user : (0 < users s)%nat;
  noise_positive : noisy s;
  gains_nonneg : nonneg_gains (users s) gains;
  priority_positive : forall k, (k < users s)%nat -> 0 < priority s k;
  direct_positive : forall k, (k < users s)%nat -> 0 < gains k k }.

(** Unless all are silent, scaling the powers up raises the rate, with a positive slope. *)
Definition scaling_up_helps : Prop :=
  forall (s : system) (gains : matrix) (p : vector),
    every_link_counts s gains ->
    (forall k, (k < users s)%nat -> 0 <= p k) ->
    (exists k, (k < users s)%nat /\ 0 < p k) ->
    (forall a, 1 < a -> sum_rate s gains p < sum_rate s gains (fun k => a * p k))
    /\ 0 < dot (users s) (rate_gradient s gains p) p.

(** So each stationary solution of (1) has a user at full power. *)
Definition some_user_at_full_power : Prop :=
  forall (s : system) (Pmax : R) (gains : matrix) (p : vector),
    every_link_counts s gains ->
    stationary_powers s Pmax gains p ->
    exists k, (k < users s)%nat /\ p k = Pmax.
