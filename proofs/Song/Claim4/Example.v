(** Two copies of the channel (1, 10, 10, 2), and a linear network of widths 4-2-2-2.

    W_1 has the one entry 1/2, W_2 is 0, and W_3 has the diagonal (1, 1/2). The labels are (0, 1)
    twice, or (0, 1) and (1, 0).

    - [example_setting]: it meets every hypothesis of Claim 4.
    - [true_loss], [false_loss]: each loss after one step, as a polynomial in the step. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker Library.Stacking.
From PowerProof Require Import Song.Model Song.Kronecker Song.Stationary Song.Activations.
From PowerProof Require Import Song.Lemma4.Proofs Song.Claim4.Statements.
Open Scope R_scope.

Definition widths (l : nat) : nat := match l with O => 4 | _ => 2 end.
Definition net : network := linear_output 3 widths identity.
Definition samples : matrix := fun _ j => match j with 0 => 1%R | 3 => 2%R | _ => 10%R end%nat.
Definition true_y : matrix := fun _ k => match k with O => 0 | _ => 1 end.
Definition false_y : matrix := fun m k => if (m =? 1)%nat then 1 - true_y m k else true_y m k.
Definition start : weights := fun l i j =>
  match l, i, j with
  | 1, 0, 0 | 3, 1, 1 => (1 / 2)%R
  | 3, 0, 0 => 1%R
  | _, _, _ => 0%R
  end%nat.

(** Unfolds everything but the arithmetic of the reals. *)
Ltac write_out := cbv -[Rplus Rminus Rmult Rdiv Ropp Rinv IZR Rle Rlt sqrt ln].

Lemma silent_start m k : powers net samples start m k = 0.
Proof. write_out. ring. Qed.

Lemma starting_losses :
  f_sup net 2 samples true_y start = 2 /\ f_sup net 2 samples false_y start = 2.
Proof. unfold f_sup, false_y. cbn -[powers]. rewrite !silent_start. lra. Qed.

(** Only the first row of W_2 moves. *)
Lemma starting_gradient y l i j : (l < 3)%nat -> (i < widths l)%nat -> (j < 2)%nat ->
  f_sup_gradient net 2 samples y start (S l) i j
  = if ((l =? 1) && (i =? 0))%nat%bool then - (y 0%nat j + y 1%nat j) * start 3%nat j j else 0.
Proof.
  intros layers row column. unfold f_sup_gradient, f_sup_in_powers.
  pose proof silent_start as silent. set (p := powers net samples start) in *. clearbody p.
  destruct l as [|[|[|]]], i as [|[|[|[|]]]], j as [|[|]]; simpl in row; try lia;
    write_out; rewrite !silent; lra.
Qed.

Lemma powers_after_step y eta m k : (k < 2)%nat ->
  powers net samples (gradient_step (f_sup_gradient net 2 samples y) eta start) m k
  = eta / 2 * (y 0%nat k + y 1%nat k) * start 3%nat k k ^ 2.
Proof.
  intros user. pose proof (starting_gradient y) as entries. unfold gradient_step.
  set (G := f_sup_gradient net 2 samples y start) in *. clearbody G.
  destruct k as [|[|]]; try lia; write_out; rewrite !entries by (simpl; lia); simpl; lra.
Qed.

Lemma true_loss eta : loss_after_step net 2 samples true_y start eta = 2 - eta + eta ^ 2 / 8.
Proof.
  unfold loss_after_step, f_sup. cbn [sum width depth net linear_output widths].
  rewrite !powers_after_step by lia. write_out. lra.
Qed.

Lemma false_loss eta :
  loss_after_step net 2 samples false_y start eta = 2 - 5 / 4 * eta + 17 / 32 * eta ^ 2.
Proof.
  unfold loss_after_step, f_sup. cbn [sum width depth net linear_output widths].
  rewrite !powers_after_step by lia. write_out. lra.
Qed.

Lemma stretched x :
  euclidean 4 (times 4 (A_matrix net 2 samples start) x) ^ 2
  = (x 0%nat + x 1%nat) ^ 2 / 4 + (x 2%nat + x 3%nat) ^ 2 / 16.
Proof.
  erewrite euclidean_ext by (apply (A_backpropagates 2 3 widths identity samples start ltac:(lia));
                             intros a inside; symmetry; now apply (vec_unvec 2 2)).
  unfold euclidean. rewrite pow2_sqrt by apply dot_nonneg. write_out. lra.
Qed.

Lemma example_eigenvalues : other_eigenvalues_above net 2 samples start (1 / 8).
Proof.
  intros r even. eapply Rle_trans; [|apply Req_le, eq_sym, stretched].
  unfold frobenius. rewrite pow2_sqrt by apply frobenius_dot_nonneg. write_out.
  rewrite !even by (simpl; lia). nra.
Qed.

Lemma example_twins : starts_with_twins 2 4 samples.
Proof. now split. Qed.

Lemma example_relabels : relabels_second_sample 2 true_y false_y.
Proof.
  split.
  - intros same. specialize (same 0%nat ltac:(lia)). unfold false_y in same. simpl in same. lra.
  - intros m other%Nat.eqb_neq k _. unfold false_y. now rewrite other.
Qed.

(** The product of the two factors 1 + SINR is 5 at (0, 1), and less elsewhere. *)
Lemma true_label_is_best m : unique_optimum 2 (gains_of 2 (samples m)) (true_y m).
Proof.
  split; [intros [|k] _; simpl; lra|]. intros p in_box.
  pose proof (in_box 0%nat ltac:(lia)) as first. pose proof (in_box 1%nat ltac:(lia)) as second.
  assert (rate : forall q, 0 <= q 0%nat -> 0 <= q 1%nat ->
    sum_rate (plain_system 2) (gains_of 2 (samples m)) q
    = ln ((1 + q 0%nat / (1 + 100 * q 1%nat)) * (1 + 4 * q 1%nat / (1 + 100 * q 0%nat)))).
  { intros q a b. rewrite ln_mult
      by (apply Rplus_lt_le_0_compat; [|apply Rcomplements.Rdiv_le_0_compat]; lra).
    write_out. rewrite Rplus_0_l, 2!(Rmult_1_l (ln _)). f_equal; f_equal; field; lra. }
  rewrite !rate by (simpl; lra). cbn [true_y]. set (a := p 0%nat) in *. set (b := p 1%nat) in *.
  assert (a = 0 /\ b = 1 \/ 0 < a + (1 - b)) as [[off on]|elsewhere] by lra.
  { left. intros [|[|]] user; [exact off|exact on|lia]. }
  right. replace (_ * _) with ((1 + 100 * b + a) * (1 + 100 * a + 4 * b)
                               / ((1 + 100 * b) * (1 + 100 * a))) by (field; lra).
  apply ln_increasing; [apply Rdiv_lt_0_compat; nra|].
  apply Rlt_le_trans with 5; [apply Rcomplements.Rlt_div_l; nra|apply Req_le; field].
Qed.

Theorem example_setting : claim_4_setting 2 2 net samples true_y false_y start.
Proof.
  split.
  - simpl. lia.
  - split; [simpl; lia|]. intros [|l]; simpl; lia.
  - exists (1 / 2), 1. exact identity_meets_assumption_2.
  - exact example_twins.
  - intros c zero [|m] sample; [|simpl in sample; lia].
    specialize (zero 0%nat ltac:(lia)). simpl in zero. lra.
  - intros. apply true_label_is_best.
  - split; [exact example_relabels|]. intros [|k] _; unfold false_y; simpl; lra.
  - intros x. rewrite Rmult_1_l. apply le_of_squares; [apply euclidean_nonneg|].
    apply Rle_trans with (euclidean 4
      (times 4 (A_matrix net 2 samples start) x) ^ 2); [simpl; lra|].
    rewrite stretched, euclidean_square. unfold dot. simpl.
    pose proof (pow2_ge_0 (x 0%nat - x 1%nat)). pose proof (pow2_ge_0 (x 2%nat - x 3%nat)). nra.
  - exists (1 / 8). split; [lra|exact example_eigenvalues].
  - rewrite (proj1 starting_losses). lra.
Qed.
