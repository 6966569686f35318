(** Bounds on the weights' singular values pass through the layers, forwards and backwards.

    - [layer_le]: the size of a hidden layer's output, as in (39).
    - [backpropagate_le]: the size of the gradient in W_l, as in (40).
    - [input_sensitivity_ge]: a lower bound on what is propagated back.
    - [first_layer_moves]: F_1 moves by at most |h|_2 times as much as W_1. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.SingularValues.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Activations.
Open Scope R_scope.

Section Network.
Variables (net : network) (N : nat) (h : matrix).
Notation L := (depth net).
Notation size l := (frobenius N (width net l)).

Lemma activation_below l : (l < L)%nat -> activation_at net l = hidden net.
Proof. intros. unfold activation_at. destruct (Nat.eqb_spec l L); [lia|easy]. Qed.

Lemma activation_last : activation_at net L = last net.
Proof. unfold activation_at. now rewrite Nat.eqb_refl. Qed.

Lemma first_layer_moves gamma beta U V : assumption_2 (hidden net) gamma beta -> (1 < L)%nat ->
  size 1 (difference (layer net h U 1) (layer net h V 1))
  <= spectral_norm N (width net 0) h
     * frobenius (width net 0) (width net 1) (difference (U 1%nat) (V 1%nat)).
Proof.
  intros smooth deep.
  eapply Rle_trans; [|apply multiply_left_le, spectral_norm_bounds; apply spectral_norm_nonneg].
  apply frobenius_le. intros n j _ _. unfold difference. cbn [layer].
  rewrite activation_below by easy.
  eapply Rle_trans; [apply (gentle_value _ _ _ (gentle_hidden _ _ _ smooth))|].
  rewrite Rmult_1_l. apply Req_le. f_equal.
  unfold multiply. rewrite <- sum_minus. apply sum_ext. intros. ring.
Qed.

Variable W : weights.

Section Above.
Variable top : nat -> R.
Hypothesis top_nonneg : forall l, (1 <= l <= L)%nat -> 0 <= top l.
Hypothesis top_bounds : forall l, (1 <= l <= L)%nat ->
  stretches_at_most (width net (pred l)) (width net l) (W l) (top l).
Hypothesis hidden_shrinks : forall x, Rabs (value (hidden net) x) <= Rabs x.
Hypothesis slopes_small : forall l x, Rabs (slope (activation_at net l) x) <= 1.

Theorem layer_le l : (l < L)%nat -> size l (layer net h W l) <= size 0 h * product_from 1 l top.
Proof.
  induction l as [|l IH]; intros inside.
  - rewrite product_from_empty by lia. simpl. lra.
  - assert (0 <= top (S l)) by (apply top_nonneg; lia).
    apply Rle_trans with (size (S l) (multiply (width net l) (layer net h W l) (W (S l)))).
    { apply frobenius_le. intros. cbn [layer]. now rewrite activation_below. }
    eapply Rle_trans; [apply multiply_right_le, (top_bounds (S l)); [easy|lia]|].
    rewrite product_from_last by lia. specialize (IH ltac:(lia)). nra.
Qed.

Lemma input_sensitivity_le G l : (l <= L)%nat ->
  size l (input_sensitivity net h W G l) <= product_from (S l) L top * size L G.
Proof.
  assert (through_slope : forall q,
    size q (input_sensitivity net h W G q) <= size q (sensitivity net h W G q)).
  { intros q. apply frobenius_le. intros. unfold input_sensitivity. rewrite Rabs_mult.
    rewrite <- Rmult_1_l. apply Rmult_le_compat_r; [apply Rabs_pos|apply slopes_small]. }
  remember (L - l)%nat as above eqn:count. revert l count.
  induction above as [|above IH]; intros l count inside; eapply Rle_trans; try apply through_slope.
  - replace l with L by lia. rewrite sensitivity_last, product_from_empty by lia. lra.
  - assert (0 <= top (S l)) by (apply top_nonneg; lia).
    rewrite sensitivity_step, product_from_first, Rmult_assoc by lia.
    eapply Rle_trans; [|apply Rmult_le_compat_l, IH; [easy|lia|lia]].
    rewrite <- (Rmult_1_l (size l _)). apply frobenius_le_by_rows; [lra|easy|].
    intros. rewrite Rmult_1_l. apply (top_bounds (S l)). lia.
Qed.

Theorem backpropagate_le G l : (1 <= l <= L)%nat ->
  frobenius (width net (pred l)) (width net l) (backpropagate net N h W G l)
  <= size 0 h * (product_from 1 (pred l) top * product_from (S l) L top) * size L G.
Proof.
  intros inside. rewrite backpropagate_product.
  eapply Rle_trans; [apply multiply_left_le, stretches_at_most_frobenius; apply frobenius_nonneg|].
  rewrite frobenius_transpose, <- Rmult_assoc, Rmult_assoc.
  apply Rmult_le_compat; try apply frobenius_nonneg;
    [apply layer_le|apply input_sensitivity_le]; lia.
Qed.

End Above.

Theorem input_sensitivity_ge (gamma : R) (low : nat -> R) G l :
  last net = identity -> 0 <= gamma -> (forall x, gamma <= slope (hidden net) x) -> (l <= L)%nat ->
  (forall q, (l < q <= L)%nat ->
     0 <= low q /\ stretches_at_least (width net (pred q)) (width net q) (W q) (low q)) ->
  product_from (S l) L (fun q => gamma * low q) * size L G
  <= size l (input_sensitivity net h W G l).
Proof.
  intros linear gamma_nonneg steep. remember (L - l)%nat as above eqn:count. revert l count.
  induction above as [|above IH]; intros l count inside low_bounds.
  - replace l with L by lia. rewrite product_from_empty, Rmult_1_l by lia.
    apply Req_le, frobenius_ext. intros. unfold input_sensitivity, layer_slope.
    rewrite sensitivity_last, activation_last, linear. simpl. ring.
  - destruct (low_bounds (S l) ltac:(lia)) as [low_nonneg stretch].
    assert (through_slope :
      gamma * size l (sensitivity net h W G l) <= 1 * size l (input_sensitivity net h W G l)).
    { apply frobenius_le_scaled; [easy|lra|]. intros. unfold input_sensitivity, layer_slope.
      rewrite activation_below, Rmult_1_l, Rabs_mult by lia.
      apply Rmult_le_compat_r; [apply Rabs_pos|]. eapply Rle_trans; [apply steep|apply Rle_abs]. }
    assert (through_weights : low (S l) * size (S l) (input_sensitivity net h W G (S l))
                              <= 1 * size l (sensitivity net h W G l)).
    { apply frobenius_le_by_rows; [easy|lra|]. intros.
      rewrite Rmult_1_l, sensitivity_step by lia. apply stretch. }
    rewrite Rmult_1_l in *. rewrite product_from_first, !Rmult_assoc by lia.
    eapply Rle_trans; [apply Rmult_le_compat_l; [easy|]|exact through_slope].
    eapply Rle_trans; [apply Rmult_le_compat_l; [easy|]|exact through_weights].
    apply IH; [lia|lia|]. intros. apply low_bounds. lia.
Qed.

End Network.
