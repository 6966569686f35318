(** The linear network of Claim 1, which carries facts about its outputs over to its weights.

    - [any_outputs]: on independent samples, some weights give any outputs.
    - [linear_differentiable] and [linear_full_row_rank]: its Jacobian.
    - [local_minimum_of_outputs]: Step 2 of the proof of Claim 1. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.Stationary Song.Claim1.Statements.
Open Scope R_scope.

Lemma below_two (P : nat -> Prop) : P 0%nat -> P 1%nat -> forall n, (n < 2)%nat -> P n.
Proof. intros first second [|[|n]] below; [easy|easy|lia]. Qed.

Lemma outputs_are_linear h W n k : outputs h W n k = sum 4 (fun i => h n i * W 1%nat i k).
Proof. reflexivity. Qed.

Lemma outputs_velocity h W D n k :
  is_derive (fun t : R => outputs h (along W D t) n k) 0 (outputs h D n k).
Proof.
  apply (sum_derive 4 (fun i t => h n i * (W 1%nat i k + t * D 1%nat i k))).
  intros i _. auto_derive; [easy|ring].
Qed.

Lemma linear_differentiable h W : differentiable_at 2 2 (outputs h) W.
Proof. intros D. exists (outputs h D). intros n k _ _. apply outputs_velocity. Qed.

Lemma gram_invertible h :
  independent h ->
  let u := h 0%nat in let v := h 1%nat in dot 4 u u * dot 4 v v - dot 4 u v ^ 2 <> 0.
Proof.
  intros free u v singular.
  assert (null : forall a b, sum 4 (fun i => (a * u i + b * v i) ^ 2) = 0 -> a = 0 /\ b = 0).
  { intros a b zero. apply free. intros i entry. fold u v.
    apply (sum_zero_terms 4 _ (fun i _ => pow2_ge_0 (a * u i + b * v i)) zero) in entry. nra. }
  destruct (null (dot 4 v v) (- dot 4 u v)) as [v_vanishes _].
  { rewrite <- (Rmult_0_r (dot 4 v v)), <- singular. unfold dot. simpl. ring. }
  destruct (null 0 1) as [_ absurd]; [|lra].
  etransitivity; [|exact v_vanishes]. unfold dot. simpl. ring.
Qed.

Lemma any_outputs h P : independent h -> exists W, predicts h W P.
Proof.
  intros invertible%gram_invertible. set (u := h 0%nat) in *. set (v := h 1%nat) in *.
  exists (fun _ i k => ((dot 4 v v * u i - dot 4 u v * v i) * P 0%nat k
                        + (dot 4 u u * v i - dot 4 u v * u i) * P 1%nat k)
                       / (dot 4 u u * dot 4 v v - dot 4 u v ^ 2)).
  intros n k sample _. rewrite outputs_are_linear. revert n sample.
  apply below_two; fold u v; unfold dot in *; cbn [sum] in *; field; contradict invertible; lra.
Qed.

Lemma linear_full_row_rank h W : independent h -> full_row_rank 2 2 (outputs h) W.
Proof.
  intros free velocity. destruct (any_outputs h velocity free) as [D reaches].
  exists D. intros n k sample user. rewrite <- reaches by easy. apply outputs_velocity.
Qed.

Lemma weight_below_norm W i k :
  (i < 4)%nat -> (k < 2)%nat -> Rabs (W 1%nat i k) <= weights_norm linear_network W.
Proof.
  intros input user. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt.
  change (weights_dot _ W W) with (0 + frobenius_dot 4 2 (W 1%nat) (W 1%nat)). rewrite Rplus_0_l.
  apply Rle_trans with (dot 2 (W 1%nat i) (W 1%nat i)).
  - apply (sum_term_le 2 (fun k => W 1%nat i k * W 1%nat i k)); [intros; nra|easy].
  - apply (sum_term_le 4 (fun i => dot 2 (W 1%nat i) (W 1%nat i))); [|easy].
    intros. apply sum_nonneg. intros. nra.
Qed.

Lemma outputs_move_little h V W n k :
  (k < 2)%nat ->
  Rabs (outputs h V n k - outputs h W n k)
  <= sum 4 (fun i => Rabs (h n i)) * weights_norm linear_network (weights_difference V W).
Proof.
  intros user. rewrite !outputs_are_linear, <- sum_minus, <- sum_scale_r.
  eapply Rle_trans; [apply sum_abs|]. apply sum_le. intros i input.
  rewrite <- Rmult_minus_distr_l, Rabs_mult. apply Rmult_le_compat_l; [apply Rabs_pos|].
  now apply (weight_below_norm (weights_difference V W)).
Qed.

Lemma local_minimum_of_outputs h f W eps :
  allowed h W -> 0 < eps ->
  (forall V, allowed h V ->
     (forall n k, (n < 2)%nat -> (k < 2)%nat -> Rabs (outputs h V n k - outputs h W n k) < eps) ->
     f W <= f V) ->
  local_minimum h f W.
Proof.
  intros inside positive least. split; [exact inside|].
  set (size n := sum 4 (fun i => Rabs (h n i))).
  assert (sizes : forall n, 0 <= size n) by (intros; apply sum_nonneg; auto using Rabs_pos).
  pose proof (sizes 0%nat). pose proof (sizes 1%nat).
  set (delta := eps / (size 0%nat + size 1%nat + 1)).
  assert (0 < delta) by (apply Rdiv_lt_0_compat; lra).
  assert (delta * (size 0%nat + size 1%nat + 1) = eps) by (unfold delta; field; lra).
  exists delta. split; [easy|]. intros V also_inside near. apply least; [easy|].
  intros n k sample user. eapply Rle_lt_trans; [now apply outputs_move_little|].
  fold (size n). revert n sample. apply below_two; nra.
Qed.
