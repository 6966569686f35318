(** What Song's paper calls a stationary solution: the KKT conditions (32) and (34).

    Here a network is any function from its weights to its outputs on the samples, so that
    [p W n k] is p_k(Theta; |h^(n)|). The network (8) is [powers net h]. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model.
Open Scope R_scope.

Definition noisy (s : system) : Prop := forall k, (k < users s)%nat -> 0 < noise s k.

Definition nonneg_gains (K : nat) (gains : matrix) : Prop :=
  forall k j, (k < K)%nat -> (j < K)%nat -> 0 <= gains k j.

(** * One sample *)

Definition feasible (K : nat) (Pmax : R) (p : vector) : Prop :=
  forall k, (k < K)%nat -> 0 <= p k <= Pmax.

(** The last five lines of (34), for the multipliers lambda of p >= 0 and mu of p <= Pmax. *)
Record complementary (K : nat) (Pmax : R) (p lambda mu : vector) : Prop := {
  powers_feasible : feasible K Pmax p;
  lambda_nonneg : forall k, (k < K)%nat -> 0 <= lambda k;
  mu_nonneg : forall k, (k < K)%nat -> 0 <= mu k;
  lambda_slack : forall k, (k < K)%nat -> lambda k * p k = 0;
  mu_slack : forall k, (k < K)%nat -> mu k * (p k - Pmax) = 0 }.

(** What the constraints add to the objective in (31) and (33). *)
Definition constraint_terms (K : nat) (Pmax : R) (p lambda mu : vector) : R :=
  sum K (fun k => - lambda k * p k + mu k * (p k - Pmax)).

(** (33) *)
Definition L_WSR (s : system) (Pmax : R) (gains : matrix) (p lambda mu : vector) : R :=
  - sum_rate s gains p + constraint_terms (users s) Pmax p lambda mu.

(** The powers p, with t added to p_k. *)
Definition raise (p : vector) (k : nat) (t : R) : vector :=
  fun j => p j + t * (if (j =? k)%nat then 1 else 0).

(** (34) *)
Record kkt_in_powers (s : system) (Pmax : R) (gains : matrix) (p lambda mu : vector) : Prop := {
  flat_in_powers : forall k, (k < users s)%nat ->
    is_derive (fun t : R => L_WSR s Pmax gains (raise p k t) lambda mu) 0 0;
  sample_complementary : complementary (users s) Pmax p lambda mu }.

(** A stationary solution of (1). *)
Definition stationary_powers (s : system) (Pmax : R) (gains : matrix) (p : vector) : Prop :=
  exists lambda mu, kkt_in_powers s Pmax gains p lambda mu.

(** Hypothesis (i) of Claim 2. *)
Definition stationary_labels (s : system) (Pmax : R) (N : nat) (h y : matrix) : Prop :=
  forall n, (n < N)%nat -> stationary_powers s Pmax (gains_of (users s) (h n)) (y n).

(** * Training on N samples *)

(** (3) and (4) as functions of the outputs. At [powers net h W] they are [f_sup] and [f_UL]. *)
Definition SL_loss (K N : nat) (y outputs : matrix) : R :=
  sum N (fun n => sum K (fun k => (outputs n k - y n k) ^ 2)).
Definition UL_loss (s : system) (N : nat) (h outputs : matrix) : R :=
  sum N (fun n => - sum_rate s (gains_of (users s) (h n)) (outputs n)).

(** As the weights leave W in the direction D, the outputs move at this velocity. *)
Definition has_velocity (K N : nat) (p : weights -> matrix) (W D : weights) (velocity : matrix) :=
  forall n k, (n < N)%nat -> (k < K)%nat ->
    is_derive (fun t : R => p (along W D t) n k) 0 (velocity n k).

(** A derivative along each line is less than differentiability asks, and is all that is used. *)
Definition differentiable_at (K N : nat) (p : weights -> matrix) (W : weights) : Prop :=
  forall D, exists velocity, has_velocity K N p W D velocity.

(** (31), where the loss is that of (4). *)
Definition lagrangian (K N : nat) (Pmax : R) (loss : matrix -> R) (outputs lambda mu : matrix) :=
  loss outputs + sum N (fun n => constraint_terms K Pmax (outputs n) (lambda n) (mu n)).

(** (32), with the slackness lines of (34). The derivative vanishes along every line, so it
    vanishes in each single weight. *)
Record kkt_in_weights (K N : nat) (Pmax : R) (loss : matrix -> R) (p : weights -> matrix)
    (W : weights) (lambda mu : matrix) : Prop := {
  flat_in_weights : forall D,
    is_derive (fun t : R => lagrangian K N Pmax loss (p (along W D t)) lambda mu) 0 0;
  samples_complementary : forall n, (n < N)%nat -> complementary K Pmax (p W n) (lambda n) (mu n) }.

(** A stationary solution of: minimise loss (p W) subject to 0 <= p W <= Pmax. *)
Definition stationary_weights (K N : nat) (Pmax : R) (loss : matrix -> R) (p : weights -> matrix)
    (W : weights) : Prop :=
  exists lambda mu, kkt_in_weights K N Pmax loss p W lambda mu.

(** The Jacobian has full row rank: the weights can move the outputs in any direction. *)
Definition full_row_rank (K N : nat) (p : weights -> matrix) (W : weights) : Prop :=
  forall velocity, exists D, has_velocity K N p W D velocity.
