(** Full-rank layers send no non-zero vector to 0 on the way back from the powers.

    - [no_gradient_no_sensitivity]: so a zero gradient in W_2 makes the gradient in the powers 0. *)

From Coq Require Import Reals Lra Lia.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Backpropagation.
From PowerProof Require Import Song.Weights Song.Claim3b.Statements.
Open Scope R_scope.

Section Network.
Variables (net : network) (N : nat) (h : matrix) (W : weights) (G : matrix).
Notation L := (depth net).
Hypothesis deep : (2 <= L)%nat.
Hypothesis slopes_positive : forall l x, 0 < slope (activation_at net l) x.
Hypothesis first_rank : full_column_rank (width net 1) N (transpose (layer net h W 1)).
Hypothesis later_ranks :
  forall l, (3 <= l <= L)%nat -> full_column_rank (width net (pred l)) (width net l) (W l).

Lemma through_slope l n j :
  input_sensitivity net h W G l n j = 0 -> sensitivity net h W G l n j = 0.
Proof.
  intros [flat|zero]%Rmult_integral; [|easy].
  now apply Rgt_not_eq in flat; [|apply slopes_positive].
Qed.

Theorem no_gradient_no_sensitivity n k :
  layer_norm net (backpropagate net N h W G) 2 = 0 ->
  (n < N)%nat -> (k < width net L)%nat -> G n k = 0.
Proof.
  intros no_gradient sample. rewrite <- (sensitivity_last net h W G). revert k.
  enough (forall l, (2 <= l)%nat -> (l <= L)%nat ->
          forall k, (k < width net l)%nat -> sensitivity net h W G l n k = 0) by auto.
  induction 1 as [|l second IH]; intros range k neuron; apply through_slope.
  - apply (first_rank (fun m => input_sensitivity net h W G 2 m k)); [|exact sample].
    intros i row. apply Rcomplements.Rabs_eq_0, Rle_antisym; [|apply Rabs_pos].
    rewrite <- no_gradient.
    exact (entry_le_frobenius _ _ (backpropagate net N h W G 2%nat) i k row neuron).
  - apply (later_ranks (S l)); [lia| |exact neuron]. intros i row.
    rewrite <- (IH ltac:(lia) i row), (sensitivity_step net h W G l) by lia. reflexivity.
Qed.

End Network.
