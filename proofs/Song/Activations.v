(** What the proofs need of an activation, and that the paper's three kinds have it.

    - [gentle_hidden], [gentle_identity], [gentle_sigmoid].
    - [sigmoid_range], [sigmoid_slope_range]: the sigmoid's values and slopes. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Lipschitz Song.Model Song.Backpropagation.
Open Scope R_scope.

(** The slope is at most [steepest] in size, and has the Lipschitz constant [beta]. *)
Record gentle (sigma : activation) (steepest beta : R) : Prop := {
  gentle_derivative : has_slope sigma;
  gentle_slope : forall x, Rabs (slope sigma x) <= steepest;
  gentle_curvature : lipschitz (slope sigma) beta }.

Lemma gentle_value sigma steepest beta :
  gentle sigma steepest beta -> lipschitz (value sigma) steepest.
Proof. intros [derivative small _]. exact (lipschitz_of_slope _ _ _ derivative small). Qed.

Lemma gentle_hidden sigma gamma beta : assumption_2 sigma gamma beta -> gentle sigma 1 beta.
Proof.
  intros [range _ derivative slopes _ curvature]. split; [exact derivative| |exact curvature].
  intros x. specialize (slopes x). apply Rabs_le. lra.
Qed.

Lemma identity_meets_assumption_2 : assumption_2 identity (1 / 2) 1.
Proof.
  split; simpl; intros; try lra; [apply identity_has_slope|].
  rewrite Rminus_eq_0, Rabs_R0, Rmult_1_l. apply Rabs_pos.
Qed.

Lemma gentle_identity : gentle identity 1 1.
Proof. exact (gentle_hidden _ _ _ identity_meets_assumption_2). Qed.

Lemma sigmoid_range x : 0 < value (sigmoid 1) x < 1.
Proof.
  pose proof (exp_pos (- x)). simpl.
  split; [apply Rdiv_lt_0_compat|apply Rlt_div_l]; lra.
Qed.

Lemma sigmoid_powers_range L n sigma h W m k :
  (1 <= L)%nat -> 0 < powers (sigmoid_output L n sigma 1) h W m k < 1.
Proof.
  destruct L as [|L]; [lia|]. intros _. unfold powers. cbn [depth sigmoid_output layer].
  unfold activation_at. rewrite Nat.eqb_refl. apply sigmoid_range.
Qed.

Lemma sigmoid_opp x : value (sigmoid 1) (- x) = 1 - value (sigmoid 1) x.
Proof. pose proof (exp_pos (- x)). simpl. rewrite (exp_Ropp (- x)). field. lra. Qed.

Lemma sigmoid_slope x : slope (sigmoid 1) x = value (sigmoid 1) x * (1 - value (sigmoid 1) x).
Proof. pose proof (exp_pos (- x)). simpl. field. lra. Qed.

Lemma sigmoid_slope_range x : 0 < slope (sigmoid 1) x <= 1 / 4.
Proof.
  rewrite sigmoid_slope. pose proof (sigmoid_range x).
  pose proof (pow2_ge_0 (value (sigmoid 1) x - 1 / 2)). split; nra.
Qed.

Lemma gentle_sigmoid : gentle (sigmoid 1) (1 / 4) (1 / 4).
Proof.
  split; [apply sigmoid_has_slope| |].
  - intros x. pose proof (sigmoid_slope_range x). apply Rabs_le. lra.
  - apply (lipschitz_of_slope _ (fun x => slope (sigmoid 1) x * (1 - 2 * value (sigmoid 1) x))).
    + intros x. pose proof (exp_pos (- x)). simpl. auto_derive; [nra|field; lra].
    + intros x. pose proof (sigmoid_slope_range x). pose proof (sigmoid_range x).
      apply Rabs_le. split; nra.
Qed.
