(** What one small step does to the part of the loss that lies above the clash.

    - [gradient_covers_rest]: the squared gradient is at least 4 lambda times that part.
    - [rest_contracts]: so the step multiplies it by at most 1 - eta lambda / 2. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker Library.Stacking.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Weights Song.Smoothness.
From PowerProof Require Import Song.Lemma4.Proofs Song.Claim4.Statements Song.Claim4.Floor.
Open Scope R_scope.

Section Start.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R).
Variables (h : matrix) (W : weights) (lambda : R).
Let net := linear_output L n sigma.
Hypothesis deep : (2 <= L)%nat.
Hypothesis fits : assumption_2 sigma gamma beta.
Hypothesis twins : starts_with_twins N (n 0%nat) h.
Hypothesis lambda_positive : 0 < lambda.
Hypothesis eigenvalues : other_eigenvalues_above net N h W lambda.

Lemma gradient_covers_rest y :
  4 * lambda * (f_sup net N h y W - clash (n L) y)
  <= weights_norm net (f_sup_gradient net N h y W) ^ 2.
Proof.
  set (mean := with_mean_label y). set (r := f_sup_in_powers mean (powers net h W)).
  assert (even : consistent (n L) r).
  { intros k user. unfold r, f_sup_in_powers, powers.
    now rewrite (twin_layers net h W 0 1 (proj2 twins) (depth net) k user). }
  assert (size : frobenius N (n L) r ^ 2 = 4 * f_sup net N h mean W).
  { unfold frobenius. rewrite pow2_sqrt by apply frobenius_dot_nonneg. unfold f_sup.
    do 2 (rewrite <- sum_scale; apply sum_ext; intros). unfold r, f_sup_in_powers. ring. }
  assert (second_layer :
    euclidean (n 2%nat * n 1%nat) (times (n L * N) (Kronecker.A_matrix net N h W) (vec N r))
    = layer_norm net (f_sup_gradient net N h y W) 2).
  { erewrite euclidean_ext by now apply (A_backpropagates N L n sigma h W deep r).
    rewrite euclidean_vec. apply frobenius_ext. intros i j row column.
    apply (gradient_unique net (f_sup net N h y) W (f_sup_gradient net N h mean W)); auto;
      [apply same_gradients; [exact twins|]|];
      apply f_sup_is_gradient; (apply fits || apply identity_has_slope). }
  pose proof (eigenvalues r even) as lower. cbn [width depth net linear_output] in lower.
  rewrite size, second_layer in lower.
  rewrite (loss_splits net N h y twins). fold mean. change (width net (depth net)) with (n L).
  assert (0 <= layer_norm net (f_sup_gradient net N h y W) 2
            <= weights_norm net (f_sup_gradient net N h y W)).
  { split; [apply frobenius_nonneg|apply layer_le_weights_norm; simpl; lia]. }
  nra.
Qed.

Theorem rest_contracts y : exists eta0, 0 < eta0 /\ forall eta, 0 < eta <= eta0 ->
  loss_after_step net N h y W eta - clash (n L) y
  <= (1 - eta * lambda / 2) * (f_sup net N h y W - clash (n L) y).
Proof.
  destruct (f_sup_decreases L n sigma gamma beta N h fits y (weights_norm net W))
    as (eta0 & positive & decreases).
  exists eta0. split; [exact positive|]. intros eta step.
  specialize (decreases W eta (Rle_refl _) step). rewrite <- weights_norm_square in decreases.
  fold net in decreases. pose proof (gradient_covers_rest y). unfold loss_after_step.
  assert (0 <= lambda * (f_sup net N h y W - clash (n L) y)).
  { rewrite (loss_splits net N h y twins). change (width net (depth net)) with (n L).
    pose proof (f_sup_nonneg net N h (with_mean_label y) W). nra. }
  nra.
Qed.

End Start.
