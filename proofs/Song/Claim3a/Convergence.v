(** The induction of Claim 3(a). A layer moves only as far as the fall of the residual pays for,
    so the weights never leave the neighbourhood in which the residual falls geometrically.

    - [small_steps_contract]: every small enough step [contracts] on the neighbourhood.
    - [residual_geometric], [steps_are_paid]: what follows along the run. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Weights Song.Smoothness.
From PowerProof Require Import Song.Claim3a.Allowance Song.Claim3a.Neighbourhood.
Open Scope R_scope.

Section Run.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R).
Variables (h y : matrix) (start : weights).
Notation net := (linear_output L n sigma).
Notation c := (conditions_at net N h y start).
Notation alpha := (alpha0 L gamma c).
Notation gradient := (f_sup_gradient net N h y).
Notation r := (residual net N h y).
Notation near := (near_start N L n sigma gamma h y start).

Hypothesis deep : (2 <= L)%nat.
Hypothesis smooth : assumption_2 sigma gamma beta.
Hypothesis initial : assumption_3 L gamma c.
Let gamma_pos : 0 < gamma := proj1 (gamma_range _ _ _ smooth).
Let signs : plausible c := conditions_plausible net N h y start.
Let alpha_nonneg : 0 <= alpha := alpha0_nonneg L gamma c deep gamma_pos.
Let r_nonneg W : 0 <= r W := sqrt_pos _.

Record contracts (eta : R) : Prop := {
  step_positive : 0 < eta;
  factor_range : 0 < 1 - eta * alpha <= 1;
  residual_contracts : forall W, near W ->
    r (gradient_step gradient eta W) <= (1 - eta * alpha) * r W }.

Theorem small_steps_contract :
  exists eta0, 0 < eta0 /\ forall eta, 0 < eta <= eta0 -> contracts eta.
Proof.
  destruct (near_is_bounded N L n sigma gamma h y start) as [radius bounded].
  destruct (f_sup_decreases L n sigma gamma beta N h smooth y radius) as (eta1 & positive & falls).
  exists (Rmin eta1 (/ (alpha + 1))). split; [apply Rmin_pos, Rinv_0_lt_compat; lra|].
  intros eta [eta_pos small].
  assert (eta <= eta1) by (eapply Rle_trans; [exact small|apply Rmin_l]).
  assert (eta * (alpha + 1) <= 1).
  { apply Rle_div_r; [lra|]. pose proof (Rmin_r eta1 (/ (alpha + 1))). lra. }
  split; [easy|nra|]. intros W is_near.
  specialize (falls W eta (bounded W is_near) ltac:(lra)).
  pose proof (gradient_at_least _ _ _ _ _ _ _ _ _ deep smooth initial W is_near) as steep.
  rewrite <- !residual_square in *.
  apply le_of_squares; [apply Rmult_le_pos; [nra|easy]|].
  pose proof (pow2_ge_0 (eta * alpha * r W)). nra.
Qed.

Variable eta : R.
Hypothesis small : contracts eta.
Notation Theta := (descend gradient eta start).

(** How far W_l may move for each unit by which the residual falls. *)
Definition price (l : nat) : R := reach L c l * (2 / alpha).

Lemma price_nonneg l : (l <= L)%nat -> 0 <= price l.
Proof.
  intros inside. apply Rmult_le_pos; [now apply (reach_nonneg L gamma)|].
  destruct alpha_nonneg as [| <-]; [apply Rdiv_le_0_compat|unfold Rdiv; rewrite Rinv_0]; lra.
Qed.

Lemma residual_falls W : near W -> r (gradient_step gradient eta W) <= r W.
Proof.
  intros is_near. destruct small as [_ range falls].
  specialize (falls W is_near). specialize (r_nonneg W). nra.
Qed.

Lemma step_is_paid W l : near W -> r W <= r start -> (1 <= l <= L)%nat ->
  layer_norm net (weights_difference (gradient_step gradient eta W) W) l
  <= price l * (r W - r (gradient_step gradient eta W)).
Proof.
  intros is_near lower inside. destruct small as [eta_pos _ falls].
  apply Rle_trans with (eta * (2 * reach L c l * r W)).
  { eapply Rle_trans; [|apply Rmult_le_compat_l, (gradient_at_most _ _ _ _ gamma beta); auto; lra].
    unfold layer_norm. rewrite <- (Rabs_pos_eq eta) at 2 by lra.
    rewrite <- Rabs_Ropp, <- frobenius_scale. apply Req_le, frobenius_ext. intros.
    unfold weights_difference, difference, gradient_step, along. ring. }
  pose proof (price_nonneg l ltac:(lia)). specialize (falls W is_near).
  apply Rle_trans with (price l * (eta * alpha * r W)); [|apply Rmult_le_compat_l; lra].
  destruct (rate_or_rest L c signs) as [nontrivial|rest].
  - pose proof (alpha0_positive L gamma c deep gamma_pos signs initial nontrivial).
    apply Req_le. unfold price. field. lra.
  - specialize (r_nonneg W). unfold price.
    destruct (Rmult_integral _ _ (rest l)) as [->|fitted]; [lra|].
    change (r start = 0) in fitted. replace (r W) with 0; lra.
Qed.

Record on_course (W : weights) : Prop := {
  residual_lower : r W <= r start;
  moves_paid : forall l, (1 <= l <= L)%nat ->
    layer_norm net (weights_difference W start) l <= price l * (r start - r W) }.

Lemma on_course_is_near W : on_course W -> near W.
Proof.
  intros [_ paid] l inside. eapply Rle_trans; [now apply paid|].
  apply Rmult_le_compat_l; [apply price_nonneg; lia|]. specialize (r_nonneg W).
  change (root_loss c) with (r start). lra.
Qed.

Lemma stays_on_course m : on_course (Theta m).
Proof.
  induction m as [|m IH]; cbn [descend].
  - split; [lra|]. intros. unfold layer_norm. rewrite frobenius_zero; [lra|].
    intros. apply Rminus_eq_0.
  - pose proof (on_course_is_near _ IH) as is_near. destruct IH as [lower paid]. split.
    + pose proof (residual_falls _ is_near). lra.
    + intros l inside. eapply Rle_trans; [apply (frobenius_difference_triangle _ _ _ (Theta m l))|].
      eapply Rle_trans; [apply Rplus_le_compat; [now apply step_is_paid|now apply paid]|]. lra.
Qed.

Theorem steps_are_paid m l : (1 <= l <= L)%nat ->
  layer_norm net (weights_difference (Theta (S m)) (Theta m)) l
  <= price l * (r (Theta m) - r (Theta (S m))).
Proof. apply step_is_paid; [apply on_course_is_near|]; apply stays_on_course. Qed.

Theorem residual_geometric m : r (Theta m) <= (1 - eta * alpha) ^ m * r start.
Proof.
  destruct small as [_ range falls]. induction m as [|m IH]; [simpl; lra|].
  specialize (falls _ (on_course_is_near _ (stays_on_course m))). cbn [descend pow]. nra.
Qed.

Theorem loss_geometric m :
  f_sup net N h y (Theta m) <= (1 - eta * alpha) ^ m * f_sup net N h y start.
Proof.
  rewrite <- !residual_square. pose proof (residual_geometric m).
  pose proof (residual_lower _ (stays_on_course m)). specialize (r_nonneg (Theta m)). nra.
Qed.

End Run.
