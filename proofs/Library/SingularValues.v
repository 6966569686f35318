(** Bounds on how far a matrix stretches a vector.

    - [spectral_norm_bounds], [spectral_norm_least]: |A|_2 is the least upper bound.
    - [sigma_min_bounds], [sigma_min_greatest]: sigma_min is the greatest lower bound.
    - [stretches_transpose]: a matrix and its transpose have the same upper bounds.
    - [multiply_left_le], [multiply_right_le], [multiply_left_ge]: Frobenius norms of products.
    - [stretches_at_most_near], [stretches_at_least_near]: Weyl's inequalities. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
Open Scope R_scope.

Lemma dot_times rows columns A x y :
  dot rows y (times columns A x) = dot columns (times rows (transpose A) y) x.
Proof.
  unfold dot, times, transpose.
  rewrite (sum_ext _ _ (fun i => sum columns (fun j => A i j * y i * x j))).
  - rewrite sum_swap. apply sum_ext. intros. apply sum_scale_r.
  - intros. rewrite <- sum_scale. apply sum_ext. intros. ring.
Qed.

Section OneMatrix.
Variables (rows columns : nat) (A : matrix).

Lemma stretches_at_most_weaken c d :
  stretches_at_most rows columns A c -> c <= d -> stretches_at_most rows columns A d.
Proof.
  intros bound weaker x. specialize (bound x). pose proof (euclidean_nonneg columns x). nra.
Qed.

Lemma stretches_at_least_weaken c d :
  stretches_at_least rows columns A c -> d <= c -> stretches_at_least rows columns A d.
Proof.
  intros bound weaker x. specialize (bound x). pose proof (euclidean_nonneg columns x). nra.
Qed.

Lemma stretches_at_most_frobenius : stretches_at_most rows columns A (frobenius rows columns A).
Proof.
  intros x. rewrite frobenius_by_rows, <- (Rmult_1_l (euclidean rows _)), (Rmult_comm _ (_ x)).
  apply euclidean_le_scaled; [lra|apply euclidean_nonneg|]. intros i _.
  rewrite (Rabs_pos_eq (euclidean _ _)) by apply euclidean_nonneg.
  pose proof (cauchy_schwarz columns (A i) x). unfold times, dot in *. lra.
Qed.

Lemma stretches_transpose c :
  0 <= c -> stretches_at_most rows columns A c -> stretches_at_most columns rows (transpose A) c.
Proof.
  intros c_nonneg bound y. set (x := times rows (transpose A) y).
  assert (square : euclidean columns x * euclidean columns x
                   <= euclidean rows y * euclidean rows (times columns A x)).
  { rewrite euclidean_square. unfold x at 1. rewrite <- dot_times. apply dot_le. }
  specialize (bound x). pose proof (euclidean_nonneg rows y).
  destruct (euclidean_nonneg columns x) as [positive|<-]; [|nra].
  apply (Rmult_le_reg_l _ _ _ positive). nra.
Qed.

(** Every vector is stretched as some unit vector is, unless it is 0. *)
Lemma stretch_of_direction x :
  euclidean columns x = 0 /\ euclidean rows (times columns A x) = 0 \/
  exists length, stretches rows columns A length
                 /\ euclidean rows (times columns A x) = length * euclidean columns x.
Proof.
  destruct (euclidean_nonneg columns x) as [positive|zero]; [right|left].
  - set (shrink := / euclidean columns x).
    assert (0 < shrink) by now apply Rinv_0_lt_compat.
    exists (shrink * euclidean rows (times columns A x)). split; [|unfold shrink; field; lra].
    exists (fun j => shrink * x j). split.
    + rewrite euclidean_scale, Rabs_pos_eq by lra. unfold shrink. field. lra.
    + rewrite <- (Rabs_pos_eq shrink) at 1 by lra. rewrite <- euclidean_scale.
      apply euclidean_ext. intros. unfold times. rewrite <- sum_scale. apply sum_ext. intros. ring.
  - split; [easy|]. pose proof (stretches_at_most_frobenius x) as bound. rewrite <- zero in bound.
    pose proof (euclidean_nonneg rows (times columns A x)). lra.
Qed.

Lemma stretches_nonneg length : stretches rows columns A length -> 0 <= length.
Proof. intros (x & _ & ->). apply euclidean_nonneg. Qed.

Lemma spectral_norm_least c :
  0 <= c -> stretches_at_most rows columns A c -> spectral_norm rows columns A <= c.
Proof.
  intros c_nonneg bound. unfold spectral_norm.
  assert (least : Rbar_le (Lub_Rbar (stretches rows columns A)) c).
  { apply Lub_Rbar_correct. intros ? (x & unit & ->). specialize (bound x). rewrite unit in bound.
    simpl. lra. }
  now destruct Lub_Rbar.
Qed.

Lemma stretch_le_spectral_norm length :
  stretches rows columns A length -> length <= spectral_norm rows columns A.
Proof.
  intros stretch. unfold spectral_norm.
  destruct (Lub_Rbar_correct (stretches rows columns A)) as [upper least].
  specialize (upper length stretch).
  assert (finite : Rbar_le (Lub_Rbar (stretches rows columns A)) (frobenius rows columns A)).
  { apply least. intros ? (x & unit & ->). pose proof (stretches_at_most_frobenius x) as bound.
    rewrite unit in bound. simpl. lra. }
  now destruct Lub_Rbar.
Qed.

Lemma spectral_norm_bounds : stretches_at_most rows columns A (spectral_norm rows columns A).
Proof.
  intros x. destruct (stretch_of_direction x) as [[-> ->]|(length & stretch & ->)]; [lra|].
  apply Rmult_le_compat_r; [apply euclidean_nonneg|now apply stretch_le_spectral_norm].
Qed.

Lemma spectral_norm_nonneg : 0 <= spectral_norm rows columns A.
Proof.
  destruct (Rle_lt_dec 0 (spectral_norm rows columns A)) as [|negative]; [easy|].
  assert (empty : Rbar_le (Lub_Rbar (stretches rows columns A)) m_infty).
  { apply Lub_Rbar_correct. intros length stretch. simpl.
    pose proof (stretches_nonneg _ stretch). pose proof (stretch_le_spectral_norm _ stretch). lra. }
  unfold spectral_norm. destruct Lub_Rbar; simpl in *; lra.
Qed.

Lemma spectral_norm_le_frobenius : spectral_norm rows columns A <= frobenius rows columns A.
Proof. apply spectral_norm_least; [apply frobenius_nonneg|apply stretches_at_most_frobenius]. Qed.

Lemma infimum_nonneg : Rbar_le 0 (Glb_Rbar (stretches rows columns A)).
Proof. apply Glb_Rbar_correct. exact stretches_nonneg. Qed.

Lemma sigma_min_nonneg : 0 <= sigma_min rows columns A.
Proof. pose proof infimum_nonneg. unfold sigma_min. destruct Glb_Rbar; simpl in *; lra. Qed.

Lemma sigma_min_bounds : stretches_at_least rows columns A (sigma_min rows columns A).
Proof.
  intros x. destruct (stretch_of_direction x) as [[-> ->]|(length & stretch & ->)]; [lra|].
  apply Rmult_le_compat_r; [apply euclidean_nonneg|]. pose proof infimum_nonneg.
  pose proof (proj1 (Glb_Rbar_correct _) length stretch). unfold sigma_min. now destruct Glb_Rbar.
Qed.

Lemma some_stretch : (0 < columns)%nat -> exists length, stretches rows columns A length.
Proof.
  intros inside. set (x := fun j => if (j =? 0)%nat then 1 else 0).
  eexists. exists x. split; [|reflexivity].
  unfold euclidean, dot. rewrite (sum_single _ _ O inside).
  - apply sqrt_square. simpl. unfold x. simpl. lra.
  - intros [|j] _ other; [easy|]. unfold x. simpl. ring.
Qed.

Lemma sigma_min_greatest c :
  (0 < columns)%nat -> stretches_at_least rows columns A c -> c <= sigma_min rows columns A.
Proof.
  intros inside bound. destruct (some_stretch inside) as [length stretch]. unfold sigma_min.
  destruct (Glb_Rbar_correct (stretches rows columns A)) as [lower greatest].
  specialize (lower length stretch).
  assert (above : Rbar_le c (Glb_Rbar (stretches rows columns A))).
  { apply greatest. intros ? (x & unit & ->). specialize (bound x). rewrite unit in bound.
    simpl. lra. }
  now destruct Glb_Rbar.
Qed.

Lemma sigma_min_le_spectral_norm : sigma_min rows columns A <= spectral_norm rows columns A.
Proof.
  destruct (Rle_lt_dec (sigma_min rows columns A) (spectral_norm rows columns A)) as [|larger];
    [easy|].
  assert (empty : Rbar_le p_infty (Glb_Rbar (stretches rows columns A))).
  { apply Glb_Rbar_correct. intros ? (x & unit & ->). simpl.
    pose proof (sigma_min_bounds x). pose proof (spectral_norm_bounds x). nra. }
  pose proof spectral_norm_nonneg. unfold sigma_min. destruct Glb_Rbar; simpl in *; lra.
Qed.

End OneMatrix.

(** * Nearby matrices *)

Lemma stretch_near rows columns A B x :
  euclidean rows (times columns A x)
  <= euclidean rows (times columns B x)
     + frobenius rows columns (difference A B) * euclidean columns x.
Proof.
  eapply Rle_trans; [|apply Rplus_le_compat_l, stretches_at_most_frobenius].
  eapply Rle_trans; [|apply euclidean_triangle]. apply Req_le, euclidean_ext. intros.
  unfold times, difference. rewrite <- sum_plus. apply sum_ext. intros. ring.
Qed.

Lemma stretches_at_most_near rows columns A B c :
  stretches_at_most rows columns B c ->
  stretches_at_most rows columns A (c + frobenius rows columns (difference A B)).
Proof. intros bound x. pose proof (stretch_near rows columns A B x). specialize (bound x). lra. Qed.

Lemma stretches_at_least_near rows columns A B c :
  stretches_at_least rows columns B c ->
  stretches_at_least rows columns A (c - frobenius rows columns (difference A B)).
Proof.
  intros bound x. rewrite frobenius_difference_comm.
  pose proof (stretch_near rows columns B A x). specialize (bound x). lra.
Qed.

(** * Products *)

Lemma frobenius_le_by_columns rows other columns a b A B :
  0 <= a -> 0 <= b ->
  (forall j, a * euclidean rows (transpose A j) <= b * euclidean other (transpose B j)) ->
  a * frobenius rows columns A <= b * frobenius other columns B.
Proof.
  intros. rewrite <- (frobenius_transpose _ _ A), <- (frobenius_transpose _ _ B).
  now apply frobenius_le_by_rows.
Qed.

Lemma multiply_left_le rows inner columns A B c :
  0 <= c -> stretches_at_most rows inner A c ->
  frobenius rows columns (multiply inner A B) <= c * frobenius inner columns B.
Proof.
  intros c_nonneg bound. rewrite <- (Rmult_1_l (frobenius rows _ _)).
  apply frobenius_le_by_columns; [lra|easy|]. intros j. rewrite Rmult_1_l.
  apply (bound (transpose B j)).
Qed.

Lemma multiply_left_ge rows inner columns A B c :
  0 <= c -> stretches_at_least rows inner A c ->
  c * frobenius inner columns B <= frobenius rows columns (multiply inner A B).
Proof.
  intros c_nonneg bound. rewrite <- (Rmult_1_l (frobenius rows _ _)).
  apply frobenius_le_by_columns; [easy|lra|]. intros j. rewrite Rmult_1_l.
  apply (bound (transpose B j)).
Qed.

Lemma multiply_right_le rows inner columns A B c :
  0 <= c -> stretches_at_most inner columns B c ->
  frobenius rows columns (multiply inner A B) <= c * frobenius rows inner A.
Proof.
  intros c_nonneg bound. rewrite <- (Rmult_1_l (frobenius rows _ _)).
  apply frobenius_le_by_rows; [lra|easy|]. intros i _. rewrite Rmult_1_l.
  eapply Rle_trans; [|apply (stretches_transpose _ _ _ _ c_nonneg bound)].
  apply Req_le, euclidean_ext. intros. apply sum_ext. intros. unfold transpose. ring.
Qed.
