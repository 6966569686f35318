(** Claim 1: with two users, two samples and a linear network, the UL problem (4) has a local
    minimum that is not global, and the SL problem (3) is convex. Pmax and the noise are 1. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
Open Scope R_scope.

Definition two_users : system := plain_system 2.

(** p = Theta |h|: the network (8) with one layer, of 4 by 2 weights. *)
Definition linear_network : network :=
  linear_output 1 (fun l => match l with O => 4%nat | _ => 2%nat end) identity.
Definition outputs (h : matrix) (W : weights) : matrix := powers linear_network h W.

Definition two {A : Type} (first second : A) : nat -> A :=
  fun i => match i with O => first | _ => second end.

(** (5) *)
Definition true_labels : matrix := two (two 0 1) (two 1 0).

(** (6) *)
Definition trapped : matrix := two (two 1 0) (two 1 0).

Definition predicts (h : matrix) (W : weights) (P : matrix) : Prop :=
  forall n k, (n < 2)%nat -> (k < 2)%nat -> outputs h W n k = P n k.

(** The label has a higher rate than all other feasible powers. *)
Definition is_true_label (sample label : vector) : Prop :=
  forall p, feasible 2 1 p -> ~ (p 0%nat = label 0%nat /\ p 1%nat = label 1%nat) ->
    sum_rate two_users (gains_of 2 sample) p < sum_rate two_users (gains_of 2 sample) label.

Definition has_true_labels (h : matrix) : Prop :=
  forall n, (n < 2)%nat -> is_true_label (h n) (true_labels n).

(** The constraints of (3) and (4). *)
Definition allowed (h : matrix) (W : weights) : Prop :=
  forall n, (n < 2)%nat -> feasible 2 1 (outputs h W n).

Definition global_minimum (h : matrix) (f : weights -> R) (W : weights) : Prop :=
  allowed h W /\ forall V, allowed h V -> f W <= f V.

(** (20) *)
Definition local_minimum (h : matrix) (f : weights -> R) (W : weights) : Prop :=
  allowed h W /\ exists delta, 0 < delta /\
    forall V, allowed h V -> weights_norm linear_network (weights_difference V W) <= delta ->
      f W <= f V.

(** The loss of the outputs has two stationary solutions in the weights, and one is worse. *)
Record two_solutions (h : matrix) (loss : matrix -> R) (global local : weights) : Prop := {
  global_is_stationary : stationary_weights 2 2 1 loss (outputs h) global;
  local_is_stationary : stationary_weights 2 2 1 loss (outputs h) local;
  global_is_minimum : global_minimum h (fun W => loss (outputs h W)) global;
  local_is_minimum : local_minimum h (fun W => loss (outputs h W)) local;
  local_is_worse : loss (outputs h global) < loss (outputs h local) }.

(** (22) and (23) for the sample (|h11|, |h12|, |h21|, |h22|). We read "much greater" as greater. *)
Definition strong_interference (sample : vector) : Prop :=
  let h11 := sample 0%nat in let h12 := sample 1%nat in
  let h21 := sample 2%nat in let h22 := sample 3%nat in
  h21 = h12 /\ 0 < h11 < h12 /\ 0 < h22 < h12 /\ 2 * (2 + h11) * h22 ^ 2 < h11 ^ 2 * h12 ^ 2.

(** User 2 has the stronger direct link in the first sample, and user 1 in the second. *)
Record constructed (h : matrix) : Prop := {
  both_strong : forall n, (n < 2)%nat -> strong_interference (h n);
  first_favours_user_2 : h 0%nat 0%nat < h 0%nat 3%nat;
  second_favours_user_1 : h 1%nat 3%nat < h 1%nat 0%nat }.

(** The UL half of Claim 1. *)
Definition bad_local_minimum : Prop :=
  exists h global local,
    constructed h /\ has_true_labels h
    /\ predicts h global true_labels /\ predicts h local trapped
    /\ two_solutions h (UL_loss two_users 2 h) global local.

(** What its proof asserts: any channels with (22) and (23) will do, and any weights with the
    predictions (5) and (6), which exist. *)
Definition whole_family : Prop :=
  forall h, constructed h ->
    has_true_labels h
    /\ (exists global local, predicts h global true_labels /\ predicts h local trapped)
    /\ forall global local, predicts h global true_labels -> predicts h local trapped ->
         two_solutions h (UL_loss two_users 2 h) global local.

(** The SL half: on any channels and labels, f_sup is convex in the weights. *)
Definition supervised_is_convex : Prop :=
  forall (h y : matrix) (U V : weights) (t : R), 0 <= t <= 1 ->
    let f := f_sup linear_network 2 h y in
    f (fun l i j => t * U l i j + (1 - t) * V l i j) <= t * f U + (1 - t) * f V.

Definition independent (h : matrix) : Prop :=
  forall a b, (forall i, (i < 4)%nat -> a * h 0%nat i + b * h 1%nat i = 0) -> a = 0 /\ b = 0.

(** And (3) has an optimal solution with (5), at zero loss, on independent samples such as these. *)
Definition supervised_finds_labels : Prop :=
  forall h, independent h \/ constructed h ->
    let f := f_sup linear_network 2 h true_labels in
    exists W, predicts h W true_labels /\ f W = 0 /\ global_minimum h f W.

(** The channels of our example: direct amplitudes 1 and 2, swapped in the second sample. *)
Definition sample_of (h11 cross h22 : R) : vector :=
  fun i => match i with 0%nat => h11 | 3%nat => h22 | _ => cross end.
Definition example (cross : R) : matrix := two (sample_of 1 cross 2) (sample_of 2 cross 1).
