(** Claim 2: a zero-loss fit to stationary labels is a stationary solution of the UL problem (4).

    K, N, the weights w_k, the noises and Pmax are arbitrary. Song/Stationary.v has (31) to (34).
    Hypothesis (iii), that the fit can be computed, is not needed. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
From PowerProof Require Import Song.Rates.Statements.
Open Scope R_scope.

(** (7), for any network p that is differentiable at the fit W. *)
Definition inclusion : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h y : matrix) (p : weights -> matrix) (W : weights),
    noisy s ->
    differentiable_at (users s) N p W ->
    stationary_labels s Pmax N h y ->
    SL_loss (users s) N y (p W) = 0 ->
    stationary_weights (users s) N Pmax (UL_loss s N h) p W.

(** (7) for the network (8), of any depth and widths. *)
Definition inclusion_for_layers : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h y : matrix) (net : network) (W : weights),
    noisy s ->
    has_slope (hidden net) -> has_slope (last net) -> width net (depth net) = users s ->
    stationary_labels s Pmax N h y ->
    f_sup net N h y W = 0 ->
    stationary_weights (users s) N Pmax (UL_loss s N h) (powers net h) W.

(** False: [inclusion] with labels that are merely feasible. *)
Definition inclusion_for_any_labels : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h y : matrix) (p : weights -> matrix) (W : weights),
    noisy s ->
    differentiable_at (users s) N p W ->
    (forall n, (n < N)%nat -> feasible (users s) Pmax (y n)) ->
    SL_loss (users s) N y (p W) = 0 ->
    stationary_weights (users s) N Pmax (UL_loss s N h) p W.

(** False: [inclusion] with a fit that is feasible and best, but not exact. *)
Definition inclusion_for_any_loss : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h y : matrix) (p : weights -> matrix) (W : weights),
    noisy s ->
    differentiable_at (users s) N p W ->
    stationary_labels s Pmax N h y ->
    (forall n, (n < N)%nat -> feasible (users s) Pmax (p W n)) ->
    (forall V, SL_loss (users s) N y (p W) <= SL_loss (users s) N y (p V)) ->
    stationary_weights (users s) N Pmax (UL_loss s N h) p W.

(** The converse of (7), where the Jacobian has full row rank. *)
Definition full_rank_equality : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h : matrix) (p : weights -> matrix) (W : weights),
    noisy s ->
    full_row_rank (users s) N p W ->
    stationary_weights (users s) N Pmax (UL_loss s N h) p W ->
    exists y, stationary_labels s Pmax N h y /\ SL_loss (users s) N y (p W) = 0.

(** With the output (10), one stationary label is enough to keep the loss above 0. *)
Definition sigmoid_never_fits : Prop :=
  forall (s : system) (Pmax : R) (N : nat) (h y : matrix) (n : nat),
  forall (L : nat) (widths : nat -> nat) (sigma : activation) (W : weights),
    0 < Pmax -> (1 <= L)%nat -> widths L = users s -> (n < N)%nat ->
    every_link_counts s (gains_of (users s) (h n)) ->
    stationary_powers s Pmax (gains_of (users s) (h n)) (y n) ->
    0 < f_sup (sigmoid_output L widths sigma Pmax) N h y W.
