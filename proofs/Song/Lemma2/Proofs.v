(** The proofs of Lemma 2 and of the bounds on the whole Jacobian, with instances.

    Backpropagation is the transpose of the Jacobian ([jacobian_adjoint]), so the bounds of
    Bounds.v carry over to the Kronecker matrices of Lemma 1. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.SingularValues.
From PowerProof Require Import Library.Kronecker Library.Stacking Library.Lipschitz.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Kronecker Song.Weights.
From PowerProof Require Import Song.Activations Song.Lemma1.Statements Song.Lemma1.Formulas.
From PowerProof Require Import Song.Lemma2.Bounds.
From PowerProof Require Export Song.Lemma2.Statements.
Open Scope R_scope.

(** * From backpropagation to the Jacobian *)

Lemma jacobian_adjoint net N h W l u x : (l < depth net)%nat ->
  dot (stacked net N (depth net)) u
    (times (width net (S l) * width net l) (jacobian net N h W (S l)) x)
  = frobenius_dot (width net l) (width net (S l))
      (backpropagate net N h W (unvec N u) (S l)) (unvec (width net l) x).
Proof.
  intros range. set (D := in_layer (S l) (unvec (width net l) x)).
  transitivity
    (frobenius_dot N (width net (depth net)) (unvec N u) (tangent net h W D (depth net))).
  - rewrite <- dot_vec. apply sum_ext. intros a inside.
    rewrite (vec_unvec _ _ u a inside). unfold D. rewrite <- jacobian_is_tangent by easy.
    f_equal. symmetry. apply times_ext, vec_unvec.
  - rewrite backpropagate_adjoint. unfold weights_dot, D, in_layer.
    rewrite (sum_single _ _ l range); [now rewrite Nat.eqb_refl|].
    intros q _ other. destruct (Nat.eqb_spec (S q) (S l)); [lia|].
    do 2 (apply sum_zero; intros). ring.
Qed.

Lemma spectral_norm_by_adjoint rows columns A c : 0 <= c ->
  (forall u x, dot rows u (times columns A x) <= c * euclidean rows u * euclidean columns x) ->
  spectral_norm rows columns A <= c.
Proof.
  intros nonneg paired. apply spectral_norm_least; [easy|]. intros x.
  specialize (paired (times columns A x) x). rewrite <- euclidean_square in paired.
  assert (0 <= c * euclidean columns x) by (pose proof (euclidean_nonneg columns x); nra). nra.
Qed.

Lemma times_difference n A B x a : times n (difference A B) x a = times n A x a - times n B x a.
Proof. unfold times, difference. rewrite <- sum_minus. apply sum_ext. intros. ring. Qed.

Section SigmoidOutput.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta beta' : R) (h : matrix).
Hypothesis hidden_fits : assumption_2 sigma gamma beta.
Hypothesis curvature : lipschitz (slope (sigmoid 1)) beta'.
Let net := sigmoid_output L n sigma 1.
Let data := frobenius N (n 0%nat) h.

Lemma output_gentle : gentle (last net) (1 / 4) beta'.
Proof. split; [apply gentle_sigmoid|apply gentle_sigmoid|exact curvature]. Qed.

Lemma gradient_bound bar W G l : layers_under net bar W -> (l < L)%nat ->
  layer_norm net (backpropagate net N h W G) (S l)
  <= data * product_without L (S l) bar * frobenius N (n L) G.
Proof.
  intros. apply (backpropagate_bound net N h _ _ _ _ bar hidden_fits output_gentle); auto; lra.
Qed.

Lemma powers_bound W :
  (1 <= L)%nat -> frobenius N (n L) (powers net h W) <= sqrt (INR N * INR (n L)).
Proof.
  intros deep. apply Rle_trans with (frobenius N (n L) (fun _ _ => 1)).
  - apply frobenius_le. intros i k _ _. rewrite Rabs_R1. apply Rabs_le.
    pose proof (sigmoid_powers_range L n sigma h W i k deep). unfold net. lra.
  - apply Req_le, (f_equal sqrt). unfold frobenius_dot, dot. rewrite !sum_const. ring.
Qed.

Variables (Wa Wb : weights) (bar : nat -> R).
Hypothesis a_under : layers_under net bar Wa.
Hypothesis b_under : layers_under net bar Wb.

(** The factor sqrt (N n_L) of (41) is not needed. *)
Lemma powers_change least : (1 <= L)%nat -> 0 < least ->
  (forall l, (1 <= l <= L)%nat -> least <= bar l) ->
  frobenius N (n L) (difference (powers net h Wa) (powers net h Wb))
  <= 1 / 4 * (data * (product_from 1 L bar / least) * (sqrt (INR L) * distance net Wa Wb)).
Proof.
  intros deep positive lowest. assert (top : S (pred L) = L) by lia.
  pose proof (input_change net N h _ _ bar hidden_fits Wa Wb least a_under b_under positive lowest
                (pred L) ltac:(simpl; lia)) as inputs. rewrite top in inputs.
  eapply Rle_trans; [|apply Rmult_le_compat_l; [lra|eapply Rle_trans; [exact inputs|]]].
  - apply frobenius_le_times; [lra|]. intros i k _ _. unfold difference, powers.
    replace (depth net) with (S (pred L)) by exact top. cbn [layer]. rewrite last_at by exact top.
    apply (gentle_value _ _ _ output_gentle).
  - apply Rmult_le_compat_l; [|apply (layer_norms_sum net)].
    apply Rmult_le_pos; [apply frobenius_nonneg|]. apply Rcomplements.Rdiv_le_0_compat; [|easy].
    now apply (bars_nonneg net bar Wa).
Qed.

Lemma jacobian_bound l : (l < L)%nat ->
  spectral_norm (n L * N) (n (S l) * n l) (jacobian net N h Wa (S l))
  <= data * product_without L (S l) bar.
Proof.
  intros range. apply spectral_norm_by_adjoint.
  - repeat apply Rmult_le_pos; [apply frobenius_nonneg| |];
      apply (bars_nonneg net bar Wa a_under); simpl; lia.
  - intros u x. eapply Rle_trans; [apply Req_le, (jacobian_adjoint net N h Wa l u x range)|].
    rewrite <- !frobenius_unvec.
    eapply Rle_trans; [apply Rle_abs|]. eapply Rle_trans; [apply frobenius_cauchy_schwarz|].
    apply Rmult_le_compat_r; [apply frobenius_nonneg|now apply gradient_bound].
Qed.

Lemma jacobian_change l : (l < L)%nat ->
  spectral_norm (n L * N) (n (S l) * n l)
    (difference (jacobian net N h Wa (S l)) (jacobian net N h Wb (S l)))
  <= constant_42 L data beta beta' bar * distance net Wa Wb.
Proof.
  intros range. unfold constant_42. set (large q := Rmax 1 (bar q)).
  set (reach := product_from 1 L large).
  set (c := data * reach * (1 + (INR L * beta + beta') * data * reach)).
  assert (wider : forall W, layers_under net bar W -> layers_under net large W).
  { intros W under q layer. eapply Rle_trans; [now apply under|apply Rmax_r]. }
  assert (c_nonneg : 0 <= c).
  { assert (0 <= data * reach).
    { apply Rmult_le_pos; [apply frobenius_nonneg|apply (bars_nonneg net large Wa); auto]. }
    pose proof (pos_INR L). pose proof (beta_positive _ _ _ hidden_fits).
    pose proof (lipschitz_nonneg _ _ curvature).
    apply Rmult_le_pos; [easy|]. assert (0 <= INR L * beta + beta') by nra. nra. }
  apply Rle_trans with (c * (sqrt (INR L) * distance net Wa Wb)); [|unfold c; lra].
  eapply Rle_trans; [|apply Rmult_le_compat_l, (layer_norms_sum net); exact c_nonneg].
  apply spectral_norm_by_adjoint.
  { apply Rmult_le_pos; [easy|]. apply sum_nonneg. intros. apply frobenius_nonneg. }
  intros u x. set (back W := backpropagate net N h W (unvec N u)).
  replace (dot _ u _) with (frobenius_dot (n l) (n (S l))
                              (difference (back Wa (S l)) (back Wb (S l))) (unvec (n l) x)).
  - rewrite <- !frobenius_unvec.
    eapply Rle_trans; [apply Rle_abs|]. eapply Rle_trans; [apply frobenius_cauchy_schwarz|].
    apply Rmult_le_compat_r; [apply frobenius_nonneg|].
    apply (backpropagate_change net N h _ _ _ _ large hidden_fits output_gentle); auto; [lra|].
    intros. apply Rmax_l.
  - unfold dot at 1.
    erewrite sum_ext by (intros; rewrite times_difference; apply Rmult_minus_distr_l).
    rewrite sum_minus.
    eapply eq_trans; [|symmetry; apply (f_equal2 Rminus); now apply (jacobian_adjoint net N)].
    unfold frobenius_dot, dot. do 2 (rewrite <- sum_minus; apply sum_ext; intros).
    apply Rmult_minus_distr_r.
Qed.

End SigmoidOutput.

Theorem lemma_2_holds : lemma_2.
Proof.
  intros s N L n sigma gamma beta beta' h Wa Wb bar net data deep fits curvature a_under b_under.
  assert (own : layers_under net (layer_stretch net Wa) Wa) by (intros l _; lra).
  repeat apply conj.
  - exact (layer_bound net N h gamma beta _ fits Wa own).
  - now apply powers_bound.
  - intros [|l] range; [lia|]. apply (gradient_bound N L n sigma gamma beta beta'); auto; lia.
  - intros positive. set (ratio := product_from 1 L bar / minimum_from 1 L bar).
    assert (0 <= data * ratio * (sqrt (INR L) * distance net Wa Wb)) as nonneg.
    { repeat apply Rmult_le_pos; try apply sqrt_pos; [now apply (bars_nonneg net bar Wa)|].
      now apply Rlt_le, Rinv_0_lt_compat. }
    rewrite (Rmult_assoc (INR L)), <- mult_INR, sqrt_mult by apply pos_INR.
    destruct (Nat.eq_dec (N * n L) 0) as [empty|entries].
    + rewrite frobenius_zero, empty by nia. simpl. rewrite sqrt_0. lra.
    + assert (1 <= sqrt (INR (N * n L)))
        by (rewrite <- sqrt_1; apply sqrt_le_1_alt, (le_INR 1); lia).
      eapply Rle_trans.
      { apply (powers_change N L n sigma gamma beta beta' h fits curvature Wa Wb bar); eauto.
        apply minimum_from_le. }
      fold net data ratio. nra.
  - intros [|l] range; [lia|]. apply (jacobian_change N L n sigma gamma); auto; lia.
Qed.

(** A matrix of blocks stretches by at most the sum of what its blocks do. *)
Lemma blocks_bound net rows (block : nat -> matrix) (c : nat -> R) D :
  (forall l, (l < depth net)%nat ->
    spectral_norm rows (width net (S l) * width net l) (block l) <= c l) ->
  euclidean rows (fun a => sum (depth net) (fun l =>
    times (width net (S l) * width net l) (block l) (vec (width net l) (D (S l))) a))
  <= sum (depth net) c * weights_norm net D.
Proof.
  intros blocks. generalize (le_n (depth net)). generalize (depth net) at 1 3 4.
  induction n as [|l IH]; intros range; simpl; [rewrite euclidean_zero by easy; lra|].
  eapply Rle_trans; [apply euclidean_triangle|]. rewrite Rmult_plus_distr_r.
  apply Rplus_le_compat; [apply IH; lia|]. eapply Rle_trans; [apply spectral_norm_bounds|].
  apply Rmult_le_compat; auto using spectral_norm_nonneg, euclidean_nonneg.
  rewrite euclidean_vec. apply (layer_le_weights_norm net D (S l)). lia.
Qed.

Theorem jacobian_is_lipschitz_holds : jacobian_is_lipschitz.
Proof.
  intros N L n sigma gamma beta beta' h Wa Wb D bar net data fits curvature a_under b_under. split.
  - rewrite <- sum_scale. apply (blocks_bound net).
    now apply (jacobian_bound N L n sigma gamma beta beta').
  - rewrite (Rmult_assoc (INR L)), <- sum_const. eapply Rle_trans; [|apply (blocks_bound net)].
    + apply Req_le, euclidean_ext. intros a _. unfold whole_jacobian. rewrite <- sum_minus.
      apply sum_ext. intros. symmetry. apply times_difference.
    + now apply (jacobian_change N L n sigma gamma).
Qed.

(** * Instances: two users, three samples, widths 4-3-2-2, and weights of 1 against weights of 2 *)

Local Definition widths (l : nat) : nat := Nat.max 2 (4 - l).
Local Definition net := sigmoid_output 3 widths identity 1.
Local Definition all (c : R) : weights := fun _ _ _ => c.
Local Definition bar (l : nat) : R :=
  Rmax (layer_stretch net (all 1) l) (layer_stretch net (all 2) l).

Lemma hypotheses_met :
  assumption_2 identity (1 / 2) 1 /\ lipschitz (slope (sigmoid 1)) (1 / 4) /\
  layers_under net bar (all 1) /\ layers_under net bar (all 2) /\ True.
Proof.
  split; [exact identity_meets_assumption_2|]. split; [apply gentle_sigmoid|].
  repeat split; intros l _; [apply Rmax_l|apply Rmax_r].
Qed.

Theorem lemma_2_instance : has_instance lemma_2.
Proof.
  exists (plain_system 2), 3%nat, 3%nat, widths, identity, (1 / 2), 1, (1 / 4).
  exists (fun m j => INR (m + j)), (all 1), (all 2), bar. split; [lia|exact hypotheses_met].
Qed.

Theorem jacobian_is_lipschitz_instance : has_instance jacobian_is_lipschitz.
Proof.
  exists 3%nat, 3%nat, widths, identity, (1 / 2), 1, (1 / 4).
  exists (fun m j => INR (m + j)), (all 1), (all 2), (all 1), bar. exact hypotheses_met.
Qed.
