(** The proof of Lemma 1, and an instance. *)

From Coq Require Import Reals Lra Lia FunctionalExtensionality.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Kronecker.
From PowerProof Require Import Song.Model Song.RateGradient Song.Backpropagation Song.Kronecker.
From PowerProof Require Import Song.Lemma1.Formulas.
From PowerProof Require Export Song.Lemma1.Statements.
Open Scope R_scope.

Lemma power_gradient s N h p :
  (forall k, (k < users s)%nat -> 0 < noise s k) -> (forall n k, 0 <= p n k) ->
  is_power_gradient s N h p (f_UL_in_powers s h p).
Proof.
  intros noisy nonneg V. set (line n t k := p n k + t * V n k).
  set (rate n t := sum_rate s (gains_of (users s) (h n)) (line n t)).
  apply (sum_derive N (fun n t => - rate n t)). intros n _.
  assert (start : line n 0 = p n) by (extensionality k; unfold line; ring).
  unfold dot, f_UL_in_powers.
  erewrite sum_ext by (intros; apply Ropp_mult_distr_l_reverse). rewrite sum_opp, <- start.
  apply (is_derive_opp (rate n)), (sum_rate_derive s _ (line n)).
  - exact noisy.
  - intros. apply gains_of_nonneg.
  - now rewrite start.
  - intros. unfold line. auto_derive; [easy|ring].
Qed.

Theorem lemma_1_holds : lemma_1.
Proof.
  intros s N L n sigma Pmax h W l noisy budget outputs differentiable inside net.
  assert (deep : (1 <= depth net)%nat) by (simpl; lia).
  assert (nonneg : forall x, 0 <= value (last net) x) by (intros; now apply sigmoid_nonneg).
  pose proof (sigmoid_has_slope Pmax) as smooth_output. split.
  - exists (f_UL_gradient s net N h W), (f_UL_in_powers s h (powers net h W)). split; [|split].
    + now apply f_UL_is_gradient.
    + apply power_gradient; [easy|]. now apply (powers_nonneg net h s).
    + intros a entry. symmetry. apply (gradient_matrix_backpropagates net); [easy| |exact entry].
      unfold input_sensitivity. rewrite sensitivity_last. now apply diagonal_vec.
  - intros V a entry. destruct l as [|l]; [lia|].
    eapply (eq_ind _ (is_derive _ _)); [|symmetry; apply (jacobian_is_tangent net); simpl; easy].
    rewrite <- (along_0 W (in_layer (S l) V)) at 1. now apply layer_derive.
Qed.

(** Two users, three samples, widths 4-3-2-2, and the middle layer. *)
Theorem lemma_1_instance : has_instance lemma_1.
Proof.
  exists (plain_system 2), 3%nat, 3%nat, (fun l => Nat.max 2 (4 - l)), (sigmoid 1), 1.
  exists (fun n j => INR (n + j)), (fun _ _ _ => 1), 2%nat.
  repeat apply conj; simpl; auto using sigmoid_has_slope with real.
Qed.
