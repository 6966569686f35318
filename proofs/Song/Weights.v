(** The norm of all the weights together.

    - [weights_cauchy_schwarz], [weights_norm_along], [entry_le_weights_norm].
    - [layer_norms_sum]: the layers' norms add up to at most sqrt L times the whole norm. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Song.Model.
Open Scope R_scope.

Section Norm.
Variable net : network.

(** |W_l|_F *)
Definition layer_norm (W : weights) (l : nat) : R :=
  frobenius (width net (pred l)) (width net l) (W l).

(** |U - V|_2 *)
Definition distance (U V : weights) : R := weights_norm net (weights_difference U V).

Lemma weights_dot_nonneg W : 0 <= weights_dot net W W.
Proof. apply sum_nonneg. intros. apply frobenius_dot_nonneg. Qed.

Lemma weights_norm_nonneg W : 0 <= weights_norm net W.
Proof. apply sqrt_pos. Qed.

Lemma weights_norm_square W : weights_norm net W ^ 2 = weights_dot net W W.
Proof. apply pow2_sqrt, weights_dot_nonneg. Qed.

Lemma weights_norm_by_layers W :
  weights_norm net W = euclidean (depth net) (fun l => layer_norm W (S l)).
Proof. apply (f_equal sqrt), sum_ext. intros. symmetry. apply frobenius_square. Qed.

Lemma layer_le_weights_norm W l : (1 <= l <= depth net)%nat -> layer_norm W l <= weights_norm net W.
Proof.
  destruct l as [|l]; intros range; [lia|]. rewrite weights_norm_by_layers.
  eapply Rle_trans; [apply Rle_abs|]. apply (entry_le_euclidean _ (fun l => layer_norm W (S l))).
  lia.
Qed.

Lemma entry_le_weights_norm W l i j :
  (l < depth net)%nat -> (i < width net l)%nat -> (j < width net (S l))%nat ->
  Rabs (W (S l) i j) <= weights_norm net W.
Proof.
  intros. apply Rle_trans with (layer_norm W (S l)); [now apply entry_le_frobenius|].
  apply layer_le_weights_norm. lia.
Qed.

Lemma layer_norms_sum W :
  sum (depth net) (fun l => layer_norm W (S l)) <= sqrt (INR (depth net)) * weights_norm net W.
Proof.
  replace (sqrt _) with (euclidean (depth net) (fun _ => 1))
    by (unfold euclidean, dot; rewrite sum_const; f_equal; ring).
  rewrite weights_norm_by_layers. eapply Rle_trans; [|apply dot_le]. apply sum_le. intros. lra.
Qed.

Lemma weights_cauchy_schwarz U V : weights_dot net U V <= weights_norm net U * weights_norm net V.
Proof.
  rewrite !weights_norm_by_layers. eapply Rle_trans; [apply Rle_abs|]. apply sum_le_norms.
  intros. apply frobenius_cauchy_schwarz.
Qed.

Lemma weights_dot_line U V t D :
  weights_dot net (along U V t) D = weights_dot net U D + t * weights_dot net V D.
Proof.
  unfold weights_dot, frobenius_dot, dot, along.
  do 3 (rewrite <- sum_line; apply sum_ext; intros). ring.
Qed.

Lemma weights_dot_difference U V D :
  weights_dot net (weights_difference U V) D = weights_dot net U D - weights_dot net V D.
Proof.
  unfold weights_dot, frobenius_dot, dot, weights_difference, difference.
  do 3 (rewrite <- sum_minus; apply sum_ext; intros). ring.
Qed.

Lemma weights_dot_comm U V : weights_dot net U V = weights_dot net V U.
Proof. do 3 (apply sum_ext; intros). ring. Qed.

Lemma weights_norm_along W D t :
  weights_norm net (along W D t) <= weights_norm net W + Rabs t * weights_norm net D.
Proof.
  rewrite !weights_norm_by_layers, <- (Rabs_Rabsolu t), <- euclidean_scale.
  apply euclidean_le_plus. intros l _. rewrite Rabs_pos_eq by apply frobenius_nonneg.
  unfold layer_norm. rewrite <- frobenius_scale. apply frobenius_triangle.
Qed.

Lemma distance_comm U V : distance U V = distance V U.
Proof.
  unfold distance. rewrite !weights_norm_by_layers.
  apply euclidean_ext. intros. apply frobenius_difference_comm.
Qed.

Lemma weights_norm_near U V : weights_norm net V <= weights_norm net U + distance U V.
Proof.
  rewrite distance_comm. unfold distance. rewrite !weights_norm_by_layers.
  apply euclidean_le_plus. intros l _. rewrite Rabs_pos_eq by apply frobenius_nonneg.
  eapply Rle_trans; [|apply frobenius_triangle]. apply Req_le, frobenius_ext.
  intros. unfold weights_difference, difference. ring.
Qed.

Lemma distance_along W D t : distance (along W D t) W = Rabs t * weights_norm net D.
Proof.
  unfold distance. rewrite !weights_norm_by_layers, <- (Rabs_Rabsolu t), <- euclidean_scale.
  apply euclidean_ext. intros l _. unfold layer_norm. rewrite <- frobenius_scale.
  apply frobenius_ext. intros. unfold weights_difference, difference, along. ring.
Qed.

End Norm.
