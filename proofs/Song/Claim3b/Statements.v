(** Song's Claim 3(b), on gradient descent for the unsupervised loss (37), and steps of its proof.

    The network ends in the sigmoid (10), with P_max = 1. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary Song.Weights.
From PowerProof Require Import Song.Rates.Statements.
Open Scope R_scope.

(** Noise at each receiver, an output for each user, and Assumption 2. *)
Record trainable (s : system) (L : nat) (n : nat -> nat) (sigma : activation) : Prop := {
  has_noise : noisy s;
  has_layer : (1 <= L)%nat;
  output_for_each : n L = users s;
  meets_assumption_2 : exists gamma beta, assumption_2 sigma gamma beta }.

Definition bounded_by (net : network) (bound : R) (W : nat -> weights) : Prop :=
  forall m, weights_norm net (W m) <= bound.

Definition limit_point (net : network) (W : nat -> weights) (V : weights) : Prop :=
  forall eps, 0 < eps -> forall M, exists m, (M <= m)%nat /\ distance net (W m) V < eps.

(** The limit on the step depends on the data, the network and the bound, but not on the start.
    Assumptions 1 and 3 are not needed. [has_instance] does not reach the hypothesis of bounded
    weights, so [bounded_run_exists] meets it. *)
Definition unsupervised_stationary : Prop :=
  forall (s : system) (N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (bound : R),
  trainable s L n sigma ->
  let net := sigmoid_output L n sigma 1 in
  let f := f_UL s net N h in
  let gradient := f_UL_gradient s net N h in
  (forall W, is_gradient net f W (gradient W)) /\
  exists eta0, 0 < eta0 /\ forall eta start, 0 < eta <= eta0 ->
    let W := descend gradient eta start in
    bounded_by net bound W ->
    (forall m, f (W (S m)) <= f (W m) - eta / 2 * weights_norm net (gradient (W m)) ^ 2)
    /\ is_lim_seq (fun m => weights_norm net (gradient (W m))) 0
    /\ (forall V, limit_point net W V -> weights_norm net (gradient V) = 0).

(** The hypothesis of bounded weights can be met: for two users, some start that is not stationary
    gives bounded weights for every small step. *)
Definition bounded_run_exists : Prop :=
  exists (N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (start : weights) bound,
  let net := sigmoid_output L n sigma 1 in
  let gradient := f_UL_gradient (plain_system 2) net N h in
  trainable (plain_system 2) L n sigma /\ assumption_1 net N /\
  0 < weights_norm net (gradient start) /\
  forall eta, 0 < eta <= 1 / 2 -> bounded_by net bound (descend gradient eta start).

(** The appendix's wording has no limit on the step. This asks for less than it does: that the
    weights converge, or else that the gradient tends to 0. *)
Definition unsupervised_any_step : Prop :=
  forall (K N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (start : weights)
         (eta bound : R),
  let net := sigmoid_output L n sigma 1 in
  let gradient := f_UL_gradient (plain_system K) net N h in
  let W := descend gradient eta start in
  trainable (plain_system K) L n sigma -> n 0%nat = (K * K)%nat -> assumption_1 net N ->
  0 < eta -> bounded_by net bound W ->
  (exists V, is_lim_seq (fun m => distance net (W m) V) 0)
  \/ is_lim_seq (fun m => weights_norm net (gradient (W m))) 0.

(** Step 2 of the proof, for losses f m and squared gradients g m. *)
Definition telescoping : Prop :=
  forall (f g : nat -> R) (eta : R) (M : nat),
  0 < eta -> (0 < M)%nat -> (forall m, f (S m) <= f m - eta / 2 * g m) ->
  f M - f 0%nat <= - (eta / 2) * sum M g
  /\ exists m, (m < M)%nat /\ g m <= 2 * (f 0%nat - f M) / (eta * INR M).

(** Step 1.3 and (52): the derivative of (37) in the powers is bounded and Lipschitz. *)
Definition full_hessian_step : Prop :=
  forall (s : system) (N : nat) (h : matrix),
  noisy s ->
  let size := frobenius N (users s) in
  let g := f_UL_in_powers s h in
  exists C, forall p q,
    (forall n, (n < N)%nat -> feasible (users s) 1 (p n)) ->
    (forall n, (n < N)%nat -> feasible (users s) 1 (q n)) ->
    size (g p) <= C /\ size (difference (g p) (g q)) <= C * size (difference p q).

(** (49) to (51), for one sample: at some point whose entries lie between those of p and q, the
    unmixed second derivatives of the rate bound the change in its gradient. *)
Definition diagonal_hessian_step : Prop :=
  forall (K : nat) (gains : matrix) (p q : vector),
  nonneg_gains K gains -> feasible K 1 p -> feasible K 1 q ->
  let g := rate_gradient (plain_system K) gains in
  exists z, (forall k, (k < K)%nat -> Rmin (p k) (q k) <= z k <= Rmax (p k) (q k)) /\
    euclidean K (fun k => g p k - g q k)
    <= euclidean K (fun k => Derive (fun t => g (raise z k t) k) 0)
       * euclidean K (fun k => p k - q k).

Definition full_column_rank (rows columns : nat) (A : matrix) : Prop :=
  forall x, (forall i, (i < rows)%nat -> times columns A x i = 0) ->
  forall j, (j < columns)%nat -> x j = 0.

(** If F_1 has full row rank and W_3 to W_L have full column rank, the gradient in W_2 is not 0. *)
Definition no_full_rank_stationary_point : Prop :=
  forall (s : system) (N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (W : weights),
  let net := sigmoid_output L n sigma 1 in
  trainable s L n sigma -> (2 <= L)%nat ->
  (exists m, (m < N)%nat /\ every_link_counts s (gains_of (users s) (h m))) ->
  full_column_rank (n 1%nat) N (transpose (layer net h W 1)) ->
  (forall l, (3 <= l <= L)%nat -> full_column_rank (n (pred l)) (n l) (W l)) ->
  0 < layer_norm net (f_UL_gradient s net N h W) 2.
