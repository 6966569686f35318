(** Song's Claim 4, on two sets of labels for data whose first two samples are equal.

    The paper's samples 1 and 2 are 0 and 1 here. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker.
From PowerProof Require Import Song.Model Song.Kronecker Song.Stationary Song.Weights.
From PowerProof Require Import Song.Lemma4.Statements.
Open Scope R_scope.

(** The first two rows agree. *)
Definition consistent (K : nat) (y : matrix) : Prop := same_entries K (y 0%nat) (y 1%nat).

(** (12) *)
Record relabels_second_sample (K : nat) (y y' : matrix) : Prop := {
  second_differs : ~ same_entries K (y' 1%nat) (y 1%nat);
  others_agree : forall m, m <> 1%nat -> same_entries K (y' m) (y m) }.

(** * The floor under the loss *)

(** Half the squared distance between the first two labels. It is the epsilon of (64). *)
Definition clash (K : nat) (y : matrix) : R := sum K (fun k => (y 0%nat k - y 1%nat k) ^ 2) / 2.

Definition with_mean_label (y : matrix) : matrix :=
  fun m k => if (m <? 2)%nat then (y 0%nat k + y 1%nat k) / 2 else y m k.

(** For any depth, widths and activations. *)
Definition loss_floor : Prop :=
  forall (net : network) (N : nat) (h y : matrix) (W : weights),
  starts_with_twins N (width net 0) h ->
  let K := width net (depth net) in
  let loss labels := f_sup net N h labels in
  loss y W = clash K y + loss (with_mean_label y) W
  /\ clash K y <= loss y W
  /\ (clash K y = 0 <-> consistent K y)
  /\ (forall G, is_gradient net (loss y) W G <-> is_gradient net (loss (with_mean_label y)) W G).

(** * The two bounds *)

(** (58), on any ball of weights. *)
Definition gradient_is_lipschitz : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R) (h y : matrix)
         (radius : R),
  assumption_2 sigma gamma beta ->
  let net := linear_output L n sigma in
  let gradient := f_sup_gradient net N h y in
  exists Q0, forall U V, weights_norm net U <= radius -> weights_norm net V <= radius ->
    distance net (gradient U) (gradient V) <= Q0 * distance net U V.

(** A_0 sends to 0 the K vectors that tell the twins apart (Lemma 4). The vectors orthogonal to
    those are the consistent ones, so this says that the other eigenvalues of A_0^T A_0 are at
    least lambda. A positive lambda exists exactly if A_0 has the rank that the proof assumes. *)
Definition other_eigenvalues_above (net : network) (N : nat) (h : matrix) (W : weights) lambda :=
  let K := width net (depth net) in
  forall r, consistent K r ->
  lambda * frobenius N K r ^ 2
  <= euclidean (width net 2 * width net 1) (times (K * N) (A_matrix net N h W) (vec N r)) ^ 2.

(** f_sup (Theta^1) *)
Definition loss_after_step (net : network) (N : nat) (h y : matrix) (W : weights) (eta : R) : R :=
  f_sup net N h y (gradient_step (f_sup_gradient net N h y) eta W).

(** The paper's labels y are consistent because they are unique optima; no more is needed of them.
    Nor is the upper bound 1 on the eigenvalues needed. *)
Definition bound_ordering : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (gamma curvature : R)
         (h y y' : matrix) (W : weights) (lambda : R),
  let net := linear_output L n sigma in
  (2 <= L)%nat -> assumption_2 sigma gamma curvature -> starts_with_twins N (n 0%nat) h ->
  consistent (n L) y -> relabels_second_sample (n L) y y' ->
  0 < lambda -> other_eigenvalues_above net N h W lambda ->
  (forall labels, is_gradient net (f_sup net N h labels) W (f_sup_gradient net N h labels W)) /\
  exists eta0, 0 < eta0 /\ forall eta, 0 < eta <= eta0 ->
    let eps := clash (n L) y' in
    let eps1 := f_sup net N h y W in
    let eps2 := f_sup net N h y' W in
    let beta := 1 - eta * lambda / 2 in
    let beta' := beta * (1 - eps / eps2 + eps / (eps2 * beta)) in
    loss_after_step net N h y W eta <= beta * eps1        (* (65) *)
    /\ loss_after_step net N h y' W eta <= beta' * eps2   (* (66) *)
    /\ 0 < beta < beta' /\ beta' <= 1.

(** * "The objective function with the correct label decreases faster" *)

Definition unique_optimum (K : nat) (gains : matrix) (label : vector) : Prop :=
  feasible K 1 label /\
  forall p, feasible K 1 p ->
    same_entries K p label
    \/ sum_rate (plain_system K) gains p < sum_rate (plain_system K) gains label.

(** The samples other than the first are linearly independent. *)
Definition others_independent (N features : nat) (h : matrix) : Prop :=
  forall c : vector,
  (forall j, (j < features)%nat -> sum (pred N) (fun m => c m * h (S m) j) = 0) ->
  forall m, (m < pred N)%nat -> c m = 0.

(** All that Claim 4 assumes, with the rank that its proof assumes, and feasible labels y'. *)
Record claim_4_setting (K N : nat) (net : network) (h y y' : matrix) (W : weights) : Prop := {
  sizes : width net 0 = (K * K)%nat /\ width net (depth net) = K /\ (2 <= depth net)%nat;
  pyramid : assumption_1 net N;
  smooth_activation : exists gamma beta, assumption_2 (hidden net) gamma beta;
  twin_samples : starts_with_twins N (K * K) h;
  other_samples : others_independent N (K * K) h;
  true_labels : forall m, (m < N)%nat -> unique_optimum K (gains_of K (h m)) (y m);
  false_labels : relabels_second_sample K y y' /\ feasible K 1 (y' 1%nat);
  eigenvalues_under_1 :
    stretches_at_most (width net 2 * width net 1) (K * N) (A_matrix net N h W) 1;
  rank_as_assumed : exists lambda, 0 < lambda /\ other_eigenvalues_above net N h W lambda;
  not_yet_fitted : 0 < f_sup net N h y W }.

Definition decreases_faster : Prop :=
  forall (K N L : nat) (n : nat -> nat) (sigma : activation) (h y y' : matrix) (W : weights),
  let net := linear_output L n sigma in
  let ratio labels eta := loss_after_step net N h labels W eta / f_sup net N h labels W in
  claim_4_setting K N net h y y' W ->
  exists eta0, 0 < eta0 /\ forall eta, 0 < eta <= eta0 -> ratio y eta < ratio y' eta.
