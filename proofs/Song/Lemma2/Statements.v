(** Song's Lemma 2 with its printed constants, and the bounds on the whole Jacobian that follow.

    The network ends in the sigmoid (10), with P_max = 1. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker Library.Lipschitz.
From PowerProof Require Import Song.Model Song.Kronecker Song.Weights.
Open Scope R_scope.

(** |W_l|_2 *)
Definition layer_stretch (net : network) (W : weights) (l : nat) : R :=
  spectral_norm (width net (pred l)) (width net l) (W l).

Definition layers_under (net : network) (bar : nat -> R) (W : weights) : Prop :=
  forall l, (1 <= l <= depth net)%nat -> layer_stretch net W l <= bar l.

(** The product of f q over the layers q other than l. *)
Definition product_without (L l : nat) (f : nat -> R) : R :=
  product_from 1 (pred l) f * product_from (S l) L f.

(** The right side of (42), without its last factor. *)
Definition constant_42 (L : nat) (data beta beta' : R) (bar : nat -> R) : R :=
  let R := product_from 1 L (fun q => Rmax 1 (bar q)) in
  sqrt (INR L) * data * R * (1 + INR L * beta * data * R + beta' * data * R).

Definition lemma_2 : Prop :=
  forall (s : system) (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta beta' : R)
         (h : matrix) (Wa Wb : weights) (bar : nat -> R),
  let net := sigmoid_output L n sigma 1 in
  let data := frobenius N (n 0%nat) h in
  (1 <= L)%nat -> assumption_2 sigma gamma beta -> lipschitz (slope (sigmoid 1)) beta' ->
  layers_under net bar Wa -> layers_under net bar Wb ->
  (* (39) *)
  (forall l, (l < L)%nat ->
     frobenius N (n l) (layer net h Wa l) <= data * product_from 1 l (layer_stretch net Wa))
  /\ frobenius N (n L) (powers net h Wa) <= sqrt (INR N * INR (n L))
  (* (40) *)
  /\ (forall l, (1 <= l <= L)%nat ->
        layer_norm net (f_UL_gradient s net N h Wa) l
        <= data * product_without L l (layer_stretch net Wa)
           * frobenius N (n L) (f_UL_in_powers s h (powers net h Wa)))
  (* (41), which divides by the least bar *)
  /\ (0 < minimum_from 1 L bar ->
      frobenius N (n L) (difference (powers net h Wa) (powers net h Wb))
      <= 1 / 4 * sqrt (INR L * INR N * INR (n L)) * data
         * (product_from 1 L bar / minimum_from 1 L bar) * distance net Wa Wb)
  (* (42) *)
  /\ (forall l, (1 <= l <= L)%nat ->
        spectral_norm (n L * N) (n l * n (pred l))
          (difference (jacobian net N h Wa l) (jacobian net N h Wb l))
        <= constant_42 L data beta beta' bar * distance net Wa Wb).

(** J f_L of (38), applied to the stacked layers of D. *)
Definition whole_jacobian (net : network) (N : nat) (h : matrix) (W D : weights) : vector :=
  fun a => sum (depth net) (fun l =>
    times (width net (S l) * width net l) (jacobian net N h W (S l))
      (vec (width net l) (D (S l))) a).

(** Step 1.1 of the proof of Claim 3(b), and (47) with a further factor L. *)
Definition jacobian_is_lipschitz : Prop :=
  forall (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta beta' : R)
         (h : matrix) (Wa Wb D : weights) (bar : nat -> R),
  let net := sigmoid_output L n sigma 1 in
  let data := frobenius N (n 0%nat) h in
  assumption_2 sigma gamma beta -> lipschitz (slope (sigmoid 1)) beta' ->
  layers_under net bar Wa -> layers_under net bar Wb ->
  euclidean (n L * N) (whole_jacobian net N h Wa D)
  <= data * sum L (fun l => product_without L (S l) bar) * weights_norm net D
  /\ euclidean (n L * N) (fun a => whole_jacobian net N h Wa D a - whole_jacobian net N h Wb D a)
     <= INR L * constant_42 L data beta beta' bar * distance net Wa Wb * weights_norm net D.
