(** The proofs of the floor and of Claim 4's two bounds, with instances, and a network on which
    the clashing labels lower the loss faster. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Instances Song.Model Song.Activations Song.Smoothness.
From PowerProof Require Import Song.Backpropagation.
From PowerProof Require Import Song.Claim4.Floor Song.Claim4.OneStep Song.Claim4.Example.
From PowerProof Require Export Song.Claim4.Statements.
Open Scope R_scope.

Theorem loss_floor_holds : loss_floor.
Proof.
  intros net N h y W twins K loss. pose proof (loss_splits net N h y twins W) as splits.
  split; [exact splits|]. split; [|split; [apply no_clash|now apply same_gradients]].
  pose proof (f_sup_nonneg net N h (with_mean_label y) W). unfold loss, K. lra.
Qed.

Theorem loss_floor_instance : has_instance loss_floor.
Proof. exists net, 2%nat, samples, false_y, start. now split. Qed.

Theorem gradient_is_lipschitz_holds : gradient_is_lipschitz.
Proof.
  intros N L n sigma gamma beta h y radius fits net gradient.
  destruct (f_sup_smooth L n sigma gamma beta N h fits y radius) as (Q0 & _ & bounds).
  exists Q0. now apply bounds.
Qed.

Theorem gradient_is_lipschitz_instance : has_instance gradient_is_lipschitz.
Proof.
  exists 2%nat, 3%nat, widths, identity, (1 / 2), 1, samples, true_y, 2.
  auto using identity_meets_assumption_2.
Qed.

Lemma relabelling_clashes K y y' :
  consistent K y -> relabels_second_sample K y y' -> 0 < clash K y'.
Proof.
  intros same [differs others]. destruct (clash_nonneg K y') as [|zero]; [easy|].
  apply eq_sym, no_clash in zero. destruct differs. intros k user.
  now rewrite <- zero, others, same.
Qed.

Theorem bound_ordering_holds : bound_ordering.
Proof.
  intros N L n sigma gamma curvature h y y' W lambda net deep fits twins same relabels.
  intros positive eigenvalues.
  split; [intros labels; apply f_sup_is_gradient; [apply fits|exact identity_has_slope]|].
  pose proof (rest_contracts N L n sigma gamma curvature h W lambda deep fits twins positive
                eigenvalues) as contracts. fold net in contracts.
  destruct (contracts y) as (limit & limit_positive & first).
  destruct (contracts y') as (limit' & limit'_positive & second).
  exists (Rmin (/ lambda) (Rmin limit limit')).
  split; [auto using Rmin_pos, Rinv_0_lt_compat|]. intros eta [step small] eps eps1 eps2 beta beta'.
  pose proof (Rmin_l (/ lambda) (Rmin limit limit')).
  pose proof (Rmin_r (/ lambda) (Rmin limit limit')).
  pose proof (Rmin_l limit limit'). pose proof (Rmin_r limit limit').
  specialize (first eta ltac:(lra)). specialize (second eta ltac:(lra)).
  rewrite (proj2 (no_clash _ _) same) in first. fold eps eps1 eps2 beta in first, second.
  assert (0 < beta < 1).
  { assert (eta * lambda <= 1) by (apply Rcomplements.Rle_div_r; lra). unfold beta. nra. }
  assert (0 < eps <= eps2).
  { split; [now apply (relabelling_clashes _ y)|now apply (loss_floor_holds net)]. }
  assert (blend : beta' * eps2 = eps + beta * (eps2 - eps)) by (unfold beta'; field; lra).
  repeat split; try lra; apply (Rmult_lt_reg_r eps2) || apply (Rmult_le_reg_r eps2); nra.
Qed.

Theorem bound_ordering_instance : has_instance bound_ordering.
Proof.
  exists 2%nat, 3%nat, widths, identity, (1 / 2), 1, samples, true_y, false_y, start, (1 / 8).
  split; [lia|]. split; [exact identity_meets_assumption_2|]. split; [exact example_twins|].
  split; [easy|]. split; [exact example_relabels|]. split; [lra|].
  split; [exact example_eigenvalues|easy].
Qed.

Theorem decreases_faster_fails : ~ decreases_faster.
Proof.
  intros claimed.
  destruct (claimed _ _ _ _ _ _ _ _ _ example_setting) as (eta0 & positive & faster).
  set (eta := Rmin eta0 (1 / 2)).
  assert (0 < eta) by (apply Rmin_pos; lra). assert (eta <= 1 / 2) by apply Rmin_r.
  specialize (faster eta ltac:(split; [easy|apply Rmin_l])). fold net in faster.
  destruct starting_losses as [true_start false_start].
  rewrite true_loss, false_loss, true_start, false_start in faster. nra.
Qed.
