(** Functions that are bounded and Lipschitz on a region.

    The property [regular] is closed under sums, products, composition with a Lipschitz function,
    and division by a function that stays away from 0. So it can be proved by following a formula,
    with no constant written down. [regular_euclidean] turns it into a bound on vectors. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
Open Scope R_scope.

Definition lipschitz (f : R -> R) (C : R) : Prop :=
  forall x z, Rabs (f x - f z) <= C * Rabs (x - z).

Lemma lipschitz_nonneg f C : lipschitz f C -> 0 <= C.
Proof.
  intros steep. specialize (steep 1 0). rewrite Rminus_0_r, Rabs_R1 in steep.
  pose proof (Rabs_pos (f 1 - f 0)). lra.
Qed.

Lemma lipschitz_of_slope (f slope : R -> R) C :
  (forall x, is_derive f x (slope x)) -> (forall x, Rabs (slope x) <= C) -> lipschitz f C.
Proof. intros derivative small x z. apply (bounded_variation f slope). now split. Qed.

(** A set of points, with a distance between them. *)
Record region (X : Type) := {
  inside : X -> Prop;
  apart : X -> X -> R;
  apart_nonneg : forall x z, 0 <= apart x z }.
Arguments inside {X}.
Arguments apart {X}.

Section Closure.
Context {X : Type} (S : region X).

(** One constant bounds both the function and its rate of change. *)
Definition regular (f : X -> R) : Prop :=
  exists C, 0 <= C /\ forall x z, inside S x -> inside S z ->
    Rabs (f x) <= C /\ Rabs (f x - f z) <= C * apart S x z.

Lemma regular_of_bounds f B C :
  (forall x, inside S x -> Rabs (f x) <= B) ->
  (forall x z, inside S x -> inside S z -> Rabs (f x - f z) <= C * apart S x z) -> regular f.
Proof.
  intros size change. exists (Rabs B + Rabs C).
  pose proof (Rabs_pos B). pose proof (Rabs_pos C).
  pose proof (Rle_abs B). pose proof (Rle_abs C). split; [lra|]. intros x z x_in z_in.
  specialize (size x x_in). specialize (change x z x_in z_in). pose proof (apart_nonneg X S x z).
  split; nra.
Qed.

Lemma regular_const c : regular (fun _ => c).
Proof.
  apply (regular_of_bounds _ (Rabs c) 0); intros; [lra|]. rewrite Rminus_eq_0, Rabs_R0. lra.
Qed.

Lemma regular_plus f g : regular f -> regular g -> regular (fun x => f x + g x).
Proof.
  intros (C & _ & first) (D & _ & second). exists (Rabs (C + D)). split; [apply Rabs_pos|].
  intros x z x_in z_in. destruct (first x z), (second x z); auto.
  pose proof (Rabs_pos (f x)). pose proof (Rabs_pos (g x)). rewrite (Rabs_pos_eq (C + D)) by lra.
  replace (f x + g x - (f z + g z)) with (f x - f z + (g x - g z)) by ring.
  split; (eapply Rle_trans; [apply Rabs_triang|lra]).
Qed.

Lemma regular_mult f g : regular f -> regular g -> regular (fun x => f x * g x).
Proof.
  intros (C & C_nonneg & first) (D & D_nonneg & second).
  apply (regular_of_bounds _ (C * D) (2 * C * D)).
  - intros x x_in. destruct (first x x), (second x x); auto.
    rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos.
  - intros x z x_in z_in. destruct (first x z), (second x z), (second z z); auto.
    replace (f x * g x - f z * g z) with (f x * (g x - g z) + (f x - f z) * g z) by ring.
    replace (2 * C * D * apart S x z) with (C * (D * apart S x z) + C * apart S x z * D) by ring.
    eapply Rle_trans; [apply Rabs_triang|]. rewrite !Rabs_mult.
    apply Rplus_le_compat; apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma regular_compose outer C f : lipschitz outer C -> regular f -> regular (fun x => outer (f x)).
Proof.
  intros steep (D & _ & inner). pose proof (lipschitz_nonneg _ _ steep).
  apply (regular_of_bounds _ (Rabs (outer 0) + C * D) (C * D)).
  - intros x x_in. destruct (inner x x); auto. specialize (steep (f x) 0).
    rewrite Rminus_0_r in steep. pose proof (Rabs_triang_inv (outer (f x)) (outer 0)). nra.
  - intros x z x_in z_in. destruct (inner x z); auto. specialize (steep (f x) (f z)). nra.
Qed.

Lemma regular_opp f : regular f -> regular (fun x => - f x).
Proof.
  apply (regular_compose Ropp 1). intros x z.
  replace (- x - - z) with (- (x - z)) by ring. rewrite Rabs_Ropp. lra.
Qed.

Lemma regular_minus f g : regular f -> regular g -> regular (fun x => f x - g x).
Proof. intros. now apply regular_plus, regular_opp. Qed.

Lemma regular_div f g least :
  0 < least -> (forall x, inside S x -> least <= g x) ->
  regular f -> regular g -> regular (fun x => f x / g x).
Proof.
  intros positive above numerator (C & _ & denominator). apply regular_mult; [exact numerator|].
  assert (small : forall x, inside S x -> Rabs (/ g x) <= / least).
  { intros x x_in%above. rewrite Rabs_pos_eq by (apply Rlt_le, Rinv_0_lt_compat; lra).
    now apply Rinv_le_contravar. }
  apply (regular_of_bounds _ (/ least) (/ least * / least * C) small). intros x z x_in z_in.
  pose proof (above x x_in). pose proof (above z z_in). destruct (denominator x z); auto.
  replace (/ g x - / g z) with (/ g x * / g z * - (g x - g z)) by (field; lra).
  rewrite (Rmult_assoc _ C), Rabs_mult, Rabs_Ropp. apply Rmult_le_compat; auto using Rabs_pos.
  rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma regular_sum n (f : nat -> X -> R) :
  (forall i, (i < n)%nat -> regular (f i)) -> regular (fun x => sum n (fun i => f i x)).
Proof.
  induction n as [|n IH]; intros terms; simpl; [apply regular_const|apply regular_plus; auto].
Qed.

(** * From entries to norms *)

Definition regular_in (size : X -> R) (change : X -> X -> R) : Prop :=
  exists C, 0 <= C /\ forall x z, inside S x -> inside S z ->
    Rabs (size x) <= C /\ Rabs (change x z) <= C * apart S x z.

Lemma regular_euclidean n (size : nat -> X -> R) (change : nat -> X -> X -> R) :
  (forall i, (i < n)%nat -> regular_in (size i) (change i)) ->
  regular_in (fun x => euclidean n (fun i => size i x))
             (fun x z => euclidean n (fun i => change i x z)).
Proof.
  assert (one_more : forall k v, Rabs (euclidean (1 + k) v) <= Rabs (euclidean k v) + Rabs (v k)).
  { intros k v. rewrite !(Rabs_pos_eq (euclidean _ _)) by apply euclidean_nonneg.
    pose proof (euclidean_nonneg k v). pose proof (Rabs_pos (v k)).
    apply le_of_squares; [lra|]. rewrite euclidean_square.
    change (dot (1 + k) v v) with (dot k v v + v k * v k). rewrite <- euclidean_square.
    pose proof (Rsqr_abs (v k)). unfold Rsqr in *. nra. }
  induction n as [|n IH]; intros entries.
  - exists 0. split; [lra|]. intros. unfold euclidean, dot. simpl. rewrite sqrt_0, Rabs_R0. lra.
  - destruct IH as (C & C_nonneg & earlier); [auto|].
    destruct (entries n) as (D & D_nonneg & newest); [lia|]. exists (C + D). split; [lra|].
    intros x z x_in z_in. destruct (earlier x z), (newest x z); auto.
    split; (eapply Rle_trans; [apply one_more|lra]).
Qed.

End Closure.
