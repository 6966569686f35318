(** The definitions of Song, Sun, Pu, Liu and Hong, "To Supervise or Not To Supervise".

    Users, samples and neurons are counted from 0, and layers from 1 as in the paper. Rates are in
    nats. A matrix of data has one row for each sample. *)

From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
Open Scope R_scope.

(** * The weighted sum rate (1) *)

(** K, the weights w_k and the noise powers sigma_k^2. *)
Record system := { users : nat; priority : vector; noise : vector }.

(** Equal weights and noise 1. *)
Definition plain_system (K : nat) : system :=
  {| users := K; priority := fun _ => 1; noise := fun _ => 1 |}.

(** [gains k j] is |h_kj|^2, from transmitter j to receiver k. *)
Definition interference (K : nat) (gains : matrix) (p : vector) (k : nat) : R :=
  sum K (fun j => if (j =? k)%nat then 0 else gains k j * p j).

Definition sum_rate (s : system) (gains : matrix) (p : vector) : R :=
  sum (users s) (fun k =>
    priority s k * ln (1 + gains k k * p k / (interference (users s) gains p k + noise s k))).

(** dR/dp_j: what link j gains, less the price of its interference at each other receiver. *)
Definition rate_gradient (s : system) (gains : matrix) (p : vector) : vector :=
  let unwanted k := interference (users s) gains p k + noise s k in
  let received k := gains k k * p k + unwanted k in
  fun j => priority s j * gains j j / received j
    - sum (users s) (fun k => if (k =? j)%nat then 0
        else priority s k * (gains k k * p k / received k) / unwanted k * gains k j).

(** A sample is the row (|h_11|, |h_12|, ..., |h_KK|). *)
Definition gains_of (K : nat) (sample : vector) : matrix := fun k j => sample (k * K + j)%nat ^ 2.

(** * The network (8), and its sigmoid output (10) *)

Record activation := { value : R -> R; slope : R -> R }.

Definition has_slope (sigma : activation) : Prop :=
  forall x : R, is_derive (value sigma) x (slope sigma x).

Definition identity : activation := {| value := fun x => x; slope := fun _ => 1 |}.

Definition sigmoid (Pmax : R) : activation :=
  {| value := fun x => Pmax / (1 + exp (- x));
     slope := fun x => Pmax * exp (- x) / (1 + exp (- x)) ^ 2 |}.

(** L, the widths n_0 = K^2 to n_L = K, and the activations. *)
Record network := { depth : nat; width : nat -> nat; hidden : activation; last : activation }.

(** (8) *)
Definition linear_output (L : nat) (n : nat -> nat) (sigma : activation) : network :=
  {| depth := L; width := n; hidden := sigma; last := identity |}.

(** (10) *)
Definition sigmoid_output (L : nat) (n : nat -> nat) (sigma : activation) (Pmax : R) : network :=
  {| depth := L; width := n; hidden := sigma; last := sigmoid Pmax |}.

Definition activation_at (net : network) (l : nat) : activation :=
  if (l =? depth net)%nat then last net else hidden net.

(** Theta. [W l] is W_l, with n_(l-1) rows and n_l columns, for l from 1 to L. *)
Definition weights := nat -> matrix.

(** F_l *)
Fixpoint layer (net : network) (h : matrix) (W : weights) (l : nat) : matrix :=
  match l with
  | O => h
  | S below => fun n j =>
      value (activation_at net l) (multiply (width net below) (layer net h W below) (W l) n j)
  end.

(** F_L: [powers net h W n k] is p_k^(n). *)
Definition powers (net : network) (h : matrix) (W : weights) : matrix := layer net h W (depth net).

(** The diagonal of Sigma_l, in the shape of F_l. *)
Definition layer_slope (net : network) (h : matrix) (W : weights) (l : nat) : matrix :=
  fun n j => slope (activation_at net l)
    (multiply (width net (pred l)) (layer net h W (pred l)) (W l) n j).

(** * The two losses, over N samples *)

(** (3) and (35), with labels y. *)
Definition f_sup (net : network) (N : nat) (h y : matrix) (W : weights) : R :=
  sum N (fun n => sum (width net (depth net)) (fun k => (powers net h W n k - y n k) ^ 2)).

(** (4) and (37) *)
Definition f_UL (s : system) (net : network) (N : nat) (h : matrix) (W : weights) : R :=
  sum N (fun n => - sum_rate s (gains_of (users s) (h n)) (powers net h W n)).

(** * Gradients *)

Definition weights_dot (net : network) (U V : weights) : R :=
  sum (depth net) (fun l => frobenius_dot (width net l) (width net (S l)) (U (S l)) (V (S l))).

(** |Theta|_2 *)
Definition weights_norm (net : network) (W : weights) : R := sqrt (weights_dot net W W).

Definition weights_difference (U V : weights) : weights := fun l => difference (U l) (V l).

(** W + t D *)
Definition along (W D : weights) (t : R) : weights := fun l i j => W l i j + t * D l i j.

(** G is the gradient of f at W: along every line through W, the derivative of f is <G, D>. *)
Definition is_gradient (net : network) (f : weights -> R) (W G : weights) : Prop :=
  forall D, is_derive (fun t : R => f (along W D t)) 0 (weights_dot net G D).

(** A loss has the derivative G in F_L. This is its derivative in F_(L - steps). *)
Fixpoint pull_back (net : network) (h : matrix) (W : weights) (G : matrix) (steps : nat) : matrix :=
  match steps with
  | O => G
  | S fewer => let l := (depth net - fewer)%nat in fun n i =>
      sum (width net l) (fun j =>
        W l i j * (layer_slope net h W l n j * pull_back net h W G fewer n j))
  end.

(** Its derivative in each W_l. *)
Definition backpropagate (net : network) (N : nat) (h : matrix) (W : weights) (G : matrix)
  : weights := fun l i j =>
  sum N (fun n => layer net h W (pred l) n i
                  * (layer_slope net h W l n j * pull_back net h W G (depth net - l) n j)).

(** The derivatives of the two losses in the powers. *)
Definition f_sup_in_powers (y p : matrix) : matrix := fun n k => 2 * (p n k - y n k).
Definition f_UL_in_powers (s : system) (h p : matrix) : matrix :=
  fun n k => - rate_gradient s (gains_of (users s) (h n)) (p n) k.

(** Song/Backpropagation.v proves that these are the gradients. *)
Definition f_sup_gradient (net : network) (N : nat) (h y : matrix) (W : weights) : weights :=
  backpropagate net N h W (f_sup_in_powers y (powers net h W)).
Definition f_UL_gradient (s : system) (net : network) (N : nat) (h : matrix) (W : weights)
  : weights := backpropagate net N h W (f_UL_in_powers s h (powers net h W)).

Definition gradient_step (gradient : weights -> weights) (eta : R) (W : weights) : weights :=
  along W (gradient W) (- eta).

(** Theta^m *)
Fixpoint descend (gradient : weights -> weights) (eta : R) (start : weights) (m : nat) : weights :=
  match m with
  | O => start
  | S earlier => gradient_step gradient eta (descend gradient eta start earlier)
  end.

(** * Assumptions 1-3 *)

Record assumption_1 (net : network) (N : nat) : Prop := {
  wide_first_layer : (N <= width net 1)%nat;
  pyramidal : forall l, (2 <= l < depth net)%nat -> (width net (S l) <= width net l)%nat }.

Record assumption_2 (sigma : activation) (gamma beta : R) : Prop := {
  gamma_range : 0 < gamma < 1;
  beta_positive : 0 < beta;
  slope_is_derivative : has_slope sigma;
  slope_range : forall x, gamma <= slope sigma x <= 1;
  value_shrinks : forall x, Rabs (value sigma x) <= Rabs x;
  slope_lipschitz : forall x z, Rabs (slope sigma x - slope sigma z) <= beta * Rabs (x - z) }.

(** The numbers that (9) and Assumption 3 read off the data and the starting weights. *)
Record initial_conditions := {
  largest : nat -> R;   (* |W_l^0|_2 *)
  lambda : nat -> R;    (* sigma_min (W_l^0), used for l >= 3 only *)
  lambda_F : R;         (* sigma_min (F_1^0) *)
  data_norm : R;        (* |h|_2 *)
  data_frobenius : R;   (* |h|_F *)
  root_loss : R }.      (* the square root of f_sup (Theta^0) *)

(** Under Assumption 1, W_3 to W_L and the transpose of F_1 are tall, as [sigma_min] needs. *)
Definition conditions_at (net : network) (N : nat) (h y : matrix) (W : weights) :=
  {| largest := fun l => spectral_norm (width net (pred l)) (width net l) (W l);
     lambda := fun l => sigma_min (width net (pred l)) (width net l) (W l);
     lambda_F := sigma_min (width net 1) N (transpose (layer net h W 1));
     data_norm := spectral_norm N (width net 0) h;
     data_frobenius := frobenius N (width net 0) h;
     root_loss := sqrt (f_sup net N h y W) |}.

(** (9) *)
Definition lambda_bar (c : initial_conditions) (l : nat) : R :=
  if (l <=? 2)%nat then 2 / 3 * (1 + largest c l) else largest c l.

(** What the right sides of the two inequalities of Assumption 3 have in common. *)
Definition common_factor (L : nat) (gamma : R) (c : initial_conditions) : R :=
  gamma ^ 4 / 3 * (6 / gamma ^ 2) ^ L * data_frobenius c * root_loss c
  * (product_from 3 L (lambda_bar c) / product_from 3 L (lambda c) ^ 2).

(** With two layers the minimum is over no layer, so the first entry of the maximum vanishes. *)
Definition first_threshold (L : nat) (gamma : R) (c : initial_conditions) : R :=
  let weakest := minimum_from 3 L (fun l => lambda c l * lambda_bar c l) in
  let ratio := if (L <=? 2)%nat then 0 else 2 * lambda_bar c 1 * lambda_bar c 2 / weakest in
  common_factor L gamma c * Rmax ratio (Rmax (lambda_bar c 1) (lambda_bar c 2)).

Definition second_threshold (L : nat) (gamma : R) (c : initial_conditions) : R :=
  2 * common_factor L gamma c * data_norm c * lambda_bar c 2.

(** The paper divides by lambda_3 to lambda_L, so they are not 0. *)
Record assumption_3 (L : nat) (gamma : R) (c : initial_conditions) : Prop := {
  divisors_positive : forall l, (3 <= l <= L)%nat -> 0 < lambda c l;
  first_inequality : lambda_F c ^ 2 >= first_threshold L gamma c;
  second_inequality : lambda_F c ^ 3 >= second_threshold L gamma c }.

(** The constant under (44). *)
Definition alpha0 (L : nat) (gamma : R) (c : initial_conditions) : R :=
  4 / gamma ^ 4 * (gamma ^ 2 / 4) ^ L * lambda_F c ^ 2 * product_from 3 L (lambda c) ^ 2.
