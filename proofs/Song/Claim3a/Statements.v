(** Song's Claim 3(a), and what it gives Claim 2.

    The widths n_0 and n_L are K^2 and K in the paper. Claim 3(a) holds whatever they are. The
    proof needs Assumption 1 only so that [sigma_min] is the smallest singular value. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Norms Song.Model Song.Stationary.
Open Scope R_scope.

(** A network (8) with at least two layers, its data and its starting weights meet all three. *)
Record assumptions_1_to_3 (net : network) (N : nat) (h y : matrix) (start : weights)
    (gamma beta : R) : Prop := {
  two_layers : (2 <= depth net)%nat;
  first_assumption : assumption_1 net N;
  second_assumption : assumption_2 (hidden net) gamma beta;
  third_assumption : assumption_3 (depth net) gamma (conditions_at net N h y start) }.

Definition for_small_steps (P : R -> Prop) : Prop :=
  exists eta0, 0 < eta0 /\ forall eta, 0 < eta <= eta0 -> P eta.

(** (44). The paper says that some step works; every small enough step does. The factor
    1 - eta alpha0 is below 1 unless every channel is 0 or the start already has zero loss. *)
Definition geometric_rate : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R)
         (h y : matrix) (start : weights),
  let net := linear_output L n sigma in
  assumptions_1_to_3 net N h y start gamma beta ->
  let loss := f_sup net N h y in
  let gradient := f_sup_gradient net N h y in
  let alpha := alpha0 L gamma (conditions_at net N h y start) in
  (forall W, is_gradient net loss W (gradient W)) /\
  (0 < frobenius N (n 0%nat) h -> 0 < loss start -> 0 < alpha) /\
  for_small_steps (fun eta =>
    0 < 1 - eta * alpha <= 1 /\
    forall m, loss (descend gradient eta start m) <= (1 - eta * alpha) ^ m * loss start).

Definition weights_converge (net : network) (Theta : nat -> weights) (limit : weights) : Prop :=
  forall l i j,
    (1 <= l <= depth net)%nat -> (i < width net (pred l))%nat -> (j < width net l)%nat ->
    is_lim_seq (fun m => Theta m l i j) (limit l i j).

(** Claim 2 asks for weights with zero loss, which (44) does not name. If some channel is not 0,
    the weights converge to such weights. *)
Definition zero_loss_in_the_limit : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R)
         (h y : matrix) (start : weights),
  let net := linear_output L n sigma in
  assumptions_1_to_3 net N h y start gamma beta ->
  0 < frobenius N (n 0%nat) h ->
  for_small_steps (fun eta =>
    let Theta := descend (f_sup_gradient net N h y) eta start in
    is_lim_seq (fun m => f_sup net N h y (Theta m)) 0 /\
    exists limit, weights_converge net Theta limit /\ f_sup net N h y limit = 0).

(** So for labels that are stationary for (1), descent on f_sup ends at a stationary solution of
    the unsupervised problem (4). This is Claim 2 without its hypotheses (ii) and (iii). *)
Definition limit_is_stationary : Prop :=
  forall (s : system) (Pmax : R) (N L : nat) (n : nat -> nat) (sigma : activation)
         (gamma beta : R) (h y : matrix) (start : weights),
  let net := linear_output L n sigma in
  assumptions_1_to_3 net N h y start gamma beta ->
  0 < frobenius N (n 0%nat) h ->
  noisy s -> n L = users s -> stationary_labels s Pmax N h y ->
  for_small_steps (fun eta => exists limit,
    weights_converge net (descend (f_sup_gradient net N h y) eta start) limit /\
    stationary_weights (users s) N Pmax (UL_loss s N h) (powers net h) limit).

(** Some channel must not be 0. If all are, the assumptions can hold while no weights fit. *)
Definition silent_channels_never_fit : Prop :=
  exists (net : network) (N : nat) (h y : matrix) (start : weights) (gamma beta : R),
  last net = identity /\ assumptions_1_to_3 net N h y start gamma beta /\
  forall W, f_sup net N h y W = 1.

(** The assumptions can be met by two users and two samples, three layers and an activation that
    is not linear, from a start whose loss is not 0. *)
Definition assumptions_satisfiable : Prop :=
  exists (n : nat -> nat) (sigma : activation) (gamma beta : R) (h y : matrix) (start : weights),
  let net := linear_output 3 n sigma in
  n 0%nat = 4%nat /\ n 3%nat = 2%nat /\ (exists x z, slope sigma x <> slope sigma z) /\
  assumptions_1_to_3 net 2 h y start gamma beta /\
  0 < frobenius 2 4 h /\ 0 < f_sup net 2 h y start.
