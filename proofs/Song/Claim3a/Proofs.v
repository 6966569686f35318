(** The proofs of Claim 3(a) and of its limit, with their instances.

    Allowance.v reads Assumption 3 as a budget for how far each layer may move, Neighbourhood.v
    bounds the gradient within that budget, and Convergence.v is the induction. *)

From Coq Require Import Reals Lra Lia.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Activations Song.Claim2.Proofs.
From PowerProof Require Import Song.Claim3a.Allowance Song.Claim3a.Neighbourhood.
From PowerProof Require Import Song.Claim3a.Convergence Song.Claim3a.Limit Song.Claim3a.Example.
From PowerProof Require Export Song.Claim3a.Statements.
Open Scope R_scope.

Theorem geometric_rate_holds : geometric_rate.
Proof.
  intros N L n sigma gamma beta h y start net [deep _ smooth initial] loss gradient alpha.
  split; [|split].
  - intros W. apply f_sup_is_gradient; [apply smooth|apply identity_has_slope].
  - intros heard unfitted.
    apply alpha0_positive; [exact deep|apply smooth|apply conditions_plausible|exact initial|].
    apply Rmult_lt_0_compat; [exact heard|now apply sqrt_lt_R0].
  - destruct (small_steps_contract N L n sigma gamma beta h y start) as (eta0 & ? & contract); auto.
    exists eta0. split; [easy|]. intros eta small%contract. split; [apply small|].
    now apply (loss_geometric N L n sigma gamma beta).
Qed.

Section Limit.
Variables (N L : nat) (n : nat -> nat) (sigma : activation) (gamma beta eta : R).
Variables (h y : matrix) (start : weights).
Notation net := (linear_output L n sigma).
Notation Theta := (descend (f_sup_gradient net N h y) eta start).
Hypothesis assumptions : assumptions_1_to_3 net N h y start gamma beta.
Hypothesis small : contracts N L n sigma gamma h y start eta.

Lemma loss_vanishes :
  0 < frobenius N (n 0%nat) h -> is_lim_seq (fun m => f_sup net N h y (Theta m)) 0.
Proof.
  intros heard. set (alpha := alpha0 L gamma (conditions_at net N h y start)).
  apply (is_lim_seq_le_le (fun _ => 0) _ (fun m => (1 - eta * alpha) ^ m * f_sup net N h y start)).
  - split; [apply f_sup_nonneg|]. apply (loss_geometric N L n sigma gamma beta); try easy;
      apply assumptions.
  - apply is_lim_seq_const.
  - destruct (f_sup_nonneg net N h y start) as [unfitted| <-].
    + assert (0 < alpha) by now apply (geometric_rate_holds N L n sigma gamma beta).
      rewrite <- (Rmult_0_l (f_sup net N h y start)).
      apply is_lim_seq_mult'; [apply is_lim_seq_geom|apply is_lim_seq_const].
      destruct small as [? range _]. fold alpha in range. apply Rabs_def1; nra.
    + apply (is_lim_seq_ext (fun _ => 0)); [intros; ring|apply is_lim_seq_const].
Qed.

Lemma weights_settle :
  weights_converge net Theta (fun l i j => real (Lim_seq (fun m => Theta m l i j))).
Proof.
  destruct assumptions as [deep _ smooth initial]. intros l i j inside row column.
  apply Lim_seq_correct', (paid_steps_converge _ (fun m =>
    price N L n sigma gamma h y start l * residual net N h y (Theta m))); intros m.
  - apply Rmult_le_pos; [now apply (price_nonneg N L n sigma gamma beta)|apply sqrt_pos].
  - rewrite <- Rmult_minus_distr_l.
    eapply Rle_trans; [|now apply (steps_are_paid N L n sigma gamma beta)].
    now apply (entry_le_frobenius _ _ (difference (Theta (S m) l) (Theta m l))).
Qed.

End Limit.

Theorem zero_loss_in_the_limit_holds : zero_loss_in_the_limit.
Proof.
  intros N L n sigma gamma beta h y start net assumptions heard.
  destruct (small_steps_contract N L n sigma gamma beta h y start) as (eta0 & ? & contract);
    try apply assumptions.
  exists eta0. split; [easy|]. intros eta small%contract Theta.
  pose proof (loss_vanishes _ _ _ _ _ _ _ _ _ _ assumptions small heard) as vanishes.
  pose proof (weights_settle _ _ _ _ _ _ _ _ _ _ assumptions small) as settle.
  split; [exact vanishes|]. eexists. split; [exact settle|].
  apply Rbar_finite_eq. rewrite <- (is_lim_seq_unique _ _ vanishes). symmetry.
  apply is_lim_seq_unique, f_sup_continuous; [apply assumptions|apply identity_has_slope|easy].
Qed.

Theorem limit_is_stationary_holds : limit_is_stationary.
Proof.
  intros s Pmax N L n sigma gamma beta h y start net assumptions heard noise outputs stationary.
  destruct (zero_loss_in_the_limit_holds _ _ _ _ _ _ _ _ _ assumptions heard) as (eta0 & ? & fits).
  exists eta0. split; [easy|]. intros eta (_ & limit & converges & zero)%fits.
  exists limit. split; [exact converges|].
  apply (inclusion_for_layers_holds s Pmax N h y net); try assumption;
    [apply assumptions|apply identity_has_slope].
Qed.

(** One user, one sample and two layers of one neuron. *)
Theorem silent_channels_never_fit_holds : silent_channels_never_fit.
Proof.
  set (net := linear_output 2 (fun _ => 1%nat) identity).
  exists net, 1%nat, (fun _ _ => 0), (fun _ _ => 1), (fun _ _ _ => 1), (1 / 2), 1.
  split; [easy|]. split; [|intros W; unfold f_sup, powers; simpl; unfold multiply; simpl; ring].
  split; [easy|now split|exact identity_meets_assumption_2|].
  set (c := conditions_at _ _ _ _ _).
  assert (nonneg : 0 <= lambda_F c) by apply conditions_plausible.
  assert (vanishes : common_factor 2 (1 / 2) c = 0).
  { unfold common_factor. replace (data_frobenius c) with 0; [ring|].
    symmetry. now apply frobenius_zero. }
  split; [simpl; lia|unfold first_threshold|unfold second_threshold];
    cbn [depth net linear_output]; rewrite vanishes, ?Rmult_0_r, !Rmult_0_l;
    now apply Rle_ge, pow_le.
Qed.

Theorem assumptions_satisfiable_holds : assumptions_satisfiable.
Proof.
  exists widths, wavy, (1 / 2), (1 / 4), channels, labels, first_weights.
  do 2 (split; [reflexivity|]). split; [exists 0, PI; exact wavy_is_not_linear|].
  split; [exact example_meets_assumptions|]. split; [apply channels_norm|].
  rewrite starting_loss. lra.
Qed.

Theorem geometric_rate_instance : has_instance geometric_rate.
Proof.
  exists 2%nat, 3%nat, widths, wavy, (1 / 2), (1 / 4), channels, labels, first_weights.
  auto using example_meets_assumptions.
Qed.

Theorem zero_loss_in_the_limit_instance : has_instance zero_loss_in_the_limit.
Proof.
  exists 2%nat, 3%nat, widths, wavy, (1 / 2), (1 / 4), channels, labels, first_weights.
  split; [exact example_meets_assumptions|]. split; [apply channels_norm|easy].
Qed.

Theorem limit_is_stationary_instance : has_instance limit_is_stationary.
Proof.
  exists (plain_system 2), 1, 2%nat, 3%nat, widths, wavy, (1 / 2), (1 / 4).
  exists channels, labels, first_weights.
  split; [exact example_meets_assumptions|]. split; [apply channels_norm|].
  split; [intros k _; exact Rlt_0_1|]. auto using labels_are_stationary.
Qed.
