(** The proof of Lemma 4, and its instances.

    - [A_backpropagates]: A vec G is vec of the gradient in W_2, for any derivative G in the powers.
    - [twin_columns]: equal samples give equal columns of A. *)

From Coq Require Import Reals Lra Lia.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Kronecker.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Kronecker Song.Lemma1.Formulas.
From PowerProof Require Export Song.Lemma4.Statements.
Open Scope R_scope.

Section Twins.
Variables (net : network) (h : matrix) (W : weights) (a b : nat).
Hypothesis twins : same_entries (width net 0) (h a) (h b).

Lemma twin_layers l : same_entries (width net l) (layer net h W l a) (layer net h W l b).
Proof.
  induction l as [|l IH]; [exact twins|]. intros j _. cbn [layer]. f_equal.
  apply sum_ext. intros. now rewrite IH.
Qed.

Lemma twin_slopes l j : layer_slope net h W l a j = layer_slope net h W l b j.
Proof. unfold layer_slope. f_equal. apply sum_ext. intros. now rewrite twin_layers. Qed.

Lemma twin_pull_backs G G' steps : (forall k, G a k = G' b k) ->
  forall i, pull_back net h W G steps a i = pull_back net h W G' steps b i.
Proof.
  intros same. induction steps as [|steps IH]; [exact same|]. intros i.
  apply sum_ext. intros. now rewrite IH, twin_slopes.
Qed.

End Twins.

Lemma pull_back_zero net h W G n steps :
  (forall k, G n k = 0) -> forall i, pull_back net h W G steps n i = 0.
Proof.
  intros zero. induction steps as [|steps IH]; [exact zero|]. intros i.
  apply sum_zero. intros. rewrite IH. ring.
Qed.

Section LinearOutput.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (h : matrix) (W : weights).
Hypothesis deep : (2 <= L)%nat.
Let net := linear_output L n sigma.

Theorem A_backpropagates G x :
  same_entries (n L * N) x (vec N G) ->
  same_entries (n 2%nat * n 1%nat) (times (n L * N) (A_matrix net N h W) x)
    (vec (n 1%nat) (backpropagate net N h W G 2%nat)).
Proof.
  intros same. apply (gradient_matrix_backpropagates net); [exact deep|]. intros a inside.
  rewrite (same a inside). unfold vec, input_sensitivity, layer_slope, activation_at.
  rewrite sensitivity_last, Nat.eqb_refl. simpl. ring.
Qed.

(** The matrix with a single 1, for one sample and one user. *)
Let single (sample k : nat) : matrix := fun m j => unit_matrix sample m * unit_matrix k j.

Lemma column_of_A sample k : (sample < N)%nat -> (k < n L)%nat ->
  same_entries (n 2%nat * n 1%nat) (transpose (A_matrix net N h W) (k * N + sample)%nat)
    (vec (n 1%nat) (fun i j =>
       layer net h W 1 sample i * input_sensitivity net h W (single sample k) 2 sample j)).
Proof.
  intros is_sample is_user a inside.
  transitivity (times (n L * N) (A_matrix net N h W) (unit_matrix (k * N + sample)%nat) a).
  { unfold transpose. rewrite <- (times_unit (n L * N) (A_matrix net N h W a)) by nia.
    apply sum_ext. intros. apply Rmult_comm. }
  rewrite (A_backpropagates (single sample k)); [| |exact inside].
  - unfold vec, backpropagate. rewrite (sum_single _ _ sample is_sample); [reflexivity|].
    intros m _ other%Nat.eqb_neq. rewrite pull_back_zero; [ring|].
    intros. unfold single, unit_matrix, diagonal. rewrite other. ring.
  - intros b _. unfold vec, single, unit_matrix, diagonal.
    destruct (stacked_index N sample k is_sample). pose proof (Nat.div_mod b N).
    destruct (Nat.eqb_spec b (k * N + sample)), (Nat.eqb_spec (b mod N) sample),
      (Nat.eqb_spec (b / N) k); try ring; exfalso; subst; lia.
Qed.

Theorem twin_columns k : starts_with_twins N (n 0%nat) h -> (k < n L)%nat ->
  same_entries (n 2%nat * n 1%nat) (transpose (A_matrix net N h W) (k * N + 0)%nat)
    (transpose (A_matrix net N h W) (k * N + 1)%nat).
Proof.
  intros [two twins] is_user a inside. rewrite !column_of_A by lia.
  apply unstacked_index in inside as [row _]. unfold vec, input_sensitivity.
  f_equal; [now apply twin_layers|]. f_equal; [now apply twin_slopes|now apply twin_pull_backs].
Qed.

End LinearOutput.

Theorem lemma_4_gradient_holds : lemma_4_gradient.
Proof.
  intros N L n sigma h y W differentiable deep net. exists (f_sup_gradient net N h y W). split.
  - apply f_sup_is_gradient; [exact differentiable|exact identity_has_slope].
  - intros a inside. symmetry. now apply A_backpropagates.
Qed.

Theorem lemma_4_columns_holds : lemma_4_columns.
Proof.
  intros N L n sigma h W k deep twins is_user column.
  rewrite <- (Nat.add_0_r (k * N)) at 1. now apply twin_columns.
Qed.

(** Two users, three samples of which the first two are equal, and widths 4-3-2-2. *)
Definition twin_samples : matrix := fun m j => INR (m / 2 + j).
Definition tapering (l : nat) : nat := Nat.max 2 (4 - l).

Theorem lemma_4_gradient_instance : has_instance lemma_4_gradient.
Proof.
  exists 3%nat, 3%nat, tapering, (sigmoid 1), twin_samples, (fun _ _ => 1), (fun _ _ _ => 1).
  auto using sigmoid_has_slope.
Qed.

Theorem lemma_4_columns_instance : has_instance lemma_4_columns.
Proof.
  exists 3%nat, 3%nat, tapering, (sigmoid 1), twin_samples, (fun _ _ _ => 1), 1%nat.
  repeat split; auto.
Qed.
