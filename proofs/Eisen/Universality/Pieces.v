(** A ReLU network of fixed size is monotone on each of a bounded number of intervals, whatever its
    weights: [network_has_few_pieces]. Each unit cuts every interval at most once. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Eisen.Model Eisen.Universality.Statements.
Open Scope R_scope.

(** [a, b] can be cut into 2^depth intervals, with Q true of each. *)
Fixpoint in_pieces (depth : nat) (Q : R -> R -> Prop) (a b : R) : Prop :=
  match depth with
  | O => Q a b
  | S d => exists c, a <= c <= b /\ in_pieces d Q a c /\ in_pieces d Q c b
  end.

Lemma cut_again d e (Q Q' : R -> R -> Prop) a b :
  a <= b -> in_pieces d Q a b -> (forall a b, a <= b -> Q a b -> in_pieces e Q' a b) ->
  in_pieces (d + e) Q' a b.
Proof.
  intros ordered pieces refine. revert a b ordered pieces. induction d as [|d IH]; simpl; [easy|].
  intros a b _ (c & [] & ? & ?). exists c. auto.
Qed.

Definition affine_on (F : R -> R) (a b : R) : Prop :=
  exists slope offset, forall h, a <= h <= b -> F h = slope * h + offset.

Definition monotone_on (rising : bool) (F : R -> R) (a b : R) : Prop :=
  forall s t, a <= s <= t -> t <= b -> if rising then F s <= F t else F t <= F s.

Lemma affine_on_part F a b a' b' : affine_on F a b -> a <= a' -> b' <= b -> affine_on F a' b'.
Proof. intros (slope & offset & line) ? ?. exists slope, offset. intros. apply line. lra. Qed.

Lemma relu_of_one_sign F a b : a <= b -> affine_on F a b ->
  0 <= F a /\ 0 <= F b \/ F a <= 0 /\ F b <= 0 -> affine_on (fun h => Rmax 0 (F h)) a b.
Proof.
  intros ordered (slope & offset & line). rewrite (line a), (line b) by lra.
  intros [[]|[]]; [exists slope, offset|exists 0, 0]; intros h inside; rewrite line by easy;
    [rewrite Rmax_right|rewrite Rmax_left]; destruct (Rle_dec 0 slope); nra.
Qed.

Lemma relu_cuts_once F a b : a <= b -> affine_on F a b ->
  in_pieces 1 (affine_on (fun h => Rmax 0 (F h))) a b.
Proof.
  intros ordered HF.
  assert (exists c, a <= c <= b /\ (F c = 0 \/ c = a /\ 0 <= F a * F b)) as (c & inside & root).
  { destruct (Rle_dec 0 (F a * F b)) as [|opposite]; [exists a; lra|].
    destruct HF as (slope & offset & line). rewrite (line a), (line b) in opposite by lra.
    assert (slope <> 0) by (intros ->; nra). set (c := - offset / slope).
    assert (zero : offset = - slope * c) by (unfold c; now field).
    assert ((a - c) * (b - c) < 0) by (rewrite zero in opposite; clearbody c; nra).
    assert (a <= c <= b) by (split; nra). exists c. rewrite line; lra. }
  exists c. split; [easy|].
  split; (apply relu_of_one_sign; [easy|apply (affine_on_part F a b); auto; lra|]);
    destruct root as [|[-> ?]]; try lra.
  destruct (Rtotal_order (F a) 0) as [|[|]]; [right|lra|left]; nra.
Qed.

Section Network.
Variable net : Architecture.

Definition layer_affine theta l count a b :=
  forall i, (i < count)%nat -> affine_on (fun h => relu_layer net theta l h i) a b.

Lemma next_input_affine theta l a b i : layer_affine theta l (units net l) a b ->
  affine_on (fun h => affine net theta l (relu_layer net theta l h) i) a b.
Proof.
  unfold layer_affine, affine, times. induction (units net l) as [|n IH]; simpl; intros inputs.
  - exists 0, (bias theta l i). intros. ring.
  - destruct IH as (slope & offset & line); [auto|].
    destruct (inputs n) as (slope' & offset' & line'); [lia|].
    exists (slope + weight theta l i n * slope'), (offset + weight theta l i n * offset').
    intros h inside. rewrite line' by easy. specialize (line h inside). lra.
Qed.

Lemma units_cut theta l count a b : a <= b -> layer_affine theta l (units net l) a b ->
  in_pieces count (layer_affine theta (S l) count) a b.
Proof.
  intros ordered inputs.
  set (both k a b := layer_affine theta l (units net l) a b /\ layer_affine theta (S l) k a b).
  enough (pieces : in_pieces count (both count) a b).
  { rewrite <- (Nat.add_0_r count) at 1. apply (cut_again _ 0 _ _ _ _ ordered pieces).
    now intros ? ? _ []. }
  induction count as [|k IH]; [now split|]. rewrite <- (Nat.add_1_r k) at 1.
  apply (cut_again _ 1 _ _ _ _ ordered IH). intros s t Hst [before done].
  destruct (relu_cuts_once _ s t Hst (next_input_affine theta l s t k before)) as (c & ? & ? & ?).
  exists c. split; [easy|]. repeat split; intros i inside;
    try (destruct (Nat.eq_dec i k) as [->|]; [easy|]);
    apply (affine_on_part _ s t); try lra; (apply before || apply done); lia.
Qed.

Fixpoint hidden_units (layers : nat) : nat :=
  match layers with O => 0 | S l => hidden_units l + width net l end.

Lemma layers_cut theta l a b : a <= b ->
  in_pieces (hidden_units l) (layer_affine theta l (units net l)) a b.
Proof.
  intros ordered. induction l as [|l IH].
  - intros i _. exists 1, 0. intros. simpl. ring.
  - apply (cut_again _ _ _ _ _ _ ordered IH), units_cut.
Qed.

Theorem network_has_few_pieces theta : monotone_output net ->
  in_pieces (hidden_units (hidden_layers net))
    (fun a b => exists rising, monotone_on rising (relu_network net theta) a b) 0 1.
Proof.
  intros rises. rewrite <- (Nat.add_0_r (hidden_units _)).
  apply (cut_again _ 0 _ _ _ _ Rle_0_1 (layers_cut theta _ 0 1 Rle_0_1)).
  intros a b _ (slope & offset & line)%(next_input_affine _ _ _ _ 0%nat).
  destruct (Rle_dec 0 slope); [exists true|exists false]; intros s t ? ?;
    apply rises; rewrite !line by lra; nra.
Qed.
End Network.
