(** The Kronecker products of Lemma 1 compute what backpropagation and its adjoint compute.

    - [gradient_matrix_backpropagates]: the first formula, for any loss.
    - [jacobian_is_tangent]: the second. *)

From Coq Require Import Reals Lra Lia.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Kronecker.
From PowerProof Require Import Song.Lemma1.Statements.
Open Scope R_scope.

Section Network.
Variables (net : network) (N : nat) (h : matrix) (W : weights).
Notation L := (depth net).
Notation size := (stacked net N).

Lemma backward_product G x count : forall l, (l + count = L)%nat ->
  same_entries (size L) x (vec N (input_sensitivity net h W G L)) ->
  same_entries (size l)
    (times (size L) (matrix_product size (backward_factor net N h W) (S l) count) x)
    (vec N (input_sensitivity net h W G l)).
Proof.
  induction count as [|count IH]; intros l total same a inside; cbn [matrix_product].
  - replace l with L in * by lia. rewrite times_unit; auto.
  - rewrite times_multiply. unfold backward_factor at 1. rewrite times_multiply.
    apply diagonal_vec; [|exact inside]. rewrite sensitivity_step by lia.
    apply kronecker_unit_vec, IH; [lia|exact same].
Qed.

Theorem gradient_matrix_backpropagates G x l : (l <= L)%nat ->
  same_entries (size L) x (vec N (input_sensitivity net h W G L)) ->
  same_entries (width net l * width net (pred l))
    (times (size L) (gradient_matrix net N h W l) x)
    (vec (width net (pred l)) (backpropagate net N h W G l)).
Proof.
  intros inside same a entry. unfold gradient_matrix. rewrite times_multiply, backpropagate_product.
  apply unit_kronecker_vec; [|exact entry]. apply backward_product; [lia|exact same].
Qed.

(** Only W_(l+1) moves from here on. *)
Variables (l : nat) (V : matrix).
Notation velocity := (tangent net h W (in_layer (S l) V)).

Lemma multiply_zero_l n A B i j : (forall k, A i k = 0) -> multiply n A B i j = 0.
Proof. intros zero. apply sum_zero. intros. rewrite zero. ring. Qed.

Lemma other_layers_still n A q i j : q <> S l -> multiply n A (in_layer (S l) V q) i j = 0.
Proof.
  intros other%Nat.eqb_neq. apply sum_zero. intros. unfold in_layer. rewrite other. ring.
Qed.

Lemma still_below q : (q <= l)%nat -> forall n j, velocity q n j = 0.
Proof.
  induction q as [|q IH]; intros below n j; [easy|]. cbn [tangent].
  rewrite multiply_zero_l, other_layers_still; [ring|lia|intros; apply IH; lia].
Qed.

(** The velocity of F_(q-1) W_q, for q = l + 1 + above. *)
Definition input_velocity (above : nat) : matrix :=
  match above with
  | O => multiply (width net l) (layer net h W l) V
  | S lower => fun n =>
      times (width net (S l + lower)) (transpose (W (S l + above)%nat)) (velocity (S l + lower) n)
  end.

Lemma Sigma_gives_velocity above x :
  same_entries (size (S l + above)) x (vec N (input_velocity above)) ->
  same_entries (size (S l + above)) (times (size (S l + above)) (Sigma net N h W (S l + above)) x)
    (vec N (velocity (S l + above))).
Proof.
  intros same a inside. unfold Sigma. rewrite (diagonal_vec _ _ _ _ _ same a inside).
  unfold vec. cbn [Nat.add tangent]. f_equal. destruct above as [|lower]; cbn [input_velocity].
  - rewrite Nat.add_0_r, (multiply_zero_l _ (velocity l)) by now apply still_below.
    unfold in_layer. rewrite Nat.eqb_refl. ring.
  - rewrite other_layers_still, Rplus_0_r by lia. cbn [Nat.add]. rewrite Nat.add_succ_r.
    apply sum_ext. intros. apply Rmult_comm.
Qed.

Lemma forward_product x count : forall q, (S l + count + q = L)%nat ->
  same_entries (size (S l)) x (vec N (input_velocity 0)) ->
  same_entries (size (S l + count))
    (times (size (S l))
       (matrix_product (fun q => size (L - S q)) (forward_factor net N h W) q count) x)
    (vec N (input_velocity count)).
Proof.
  induction count as [|count IH]; intros q total same a inside; cbn [matrix_product].
  - rewrite Nat.add_0_r in inside. rewrite times_unit; auto.
  - rewrite times_multiply. unfold forward_factor at 1. rewrite times_multiply.
    replace (L - S q)%nat with (S l + count)%nat by lia.
    replace (L - q)%nat with (S l + S count)%nat by lia.
    apply (kronecker_unit_vec _ _ (width net (S l + S count))); [|exact inside].
    apply Sigma_gives_velocity, IH; [lia|exact same].
Qed.

Theorem jacobian_is_tangent : (l < L)%nat ->
  same_entries (size L)
    (times (width net (S l) * width net l) (jacobian net N h W (S l)) (vec (width net l) V))
    (vec N (velocity L)).
Proof.
  intros inside a entry. unfold jacobian. rewrite times_multiply.
  pose proof (Sigma_gives_velocity (L - S l)) as last_layer.
  pose proof (fun x => forward_product x (L - S l) 0) as middle.
  replace (S l + (L - S l))%nat with L in * by lia.
  apply last_layer; [|exact entry]. intros b within. rewrite times_multiply.
  apply middle; [lia| |exact within]. now apply unit_kronecker_vec.
Qed.

End Network.
