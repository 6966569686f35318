(** A counterexample to (51): two users, all gains 1, and powers from (1, 1) to (0.9, 0.9).

    There the unmixed second derivatives are under 1/10, and the mixed one is about -1/4. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
From PowerProof Require Import Song.Claim3b.Statements.
Open Scope R_scope.

Local Notation g := (rate_gradient (plain_system 2) (fun _ _ => 1)).

Lemma unmixed_derivative z k : 0 <= z 0%nat -> 0 <= z 1%nat -> (k < 2)%nat ->
  Derive (fun t => g (raise z k t) k) 0 = / (1 + z k) ^ 2 - 2 * / (1 + z 0%nat + z 1%nat) ^ 2.
Proof.
  intros first second user. apply is_derive_unique.
  destruct k as [|[|]]; try lia; unfold rate_gradient, interference, raise; simpl;
    (auto_derive; [repeat split; lra|field; lra]).
Qed.

Lemma unmixed_derivative_small z k :
  (forall j, (j < 2)%nat -> 9 / 10 <= z j <= 1) -> (k < 2)%nat ->
  Rabs (Derive (fun t => g (raise z k t) k) 0) <= 1 / 10.
Proof.
  intros in_box user. pose proof (in_box k user).
  pose proof (in_box 0%nat ltac:(lia)). pose proof (in_box 1%nat ltac:(lia)).
  rewrite unmixed_derivative by (easy || lra).
  assert (/ 4 <= / (1 + z k) ^ 2 <= / (36 / 10)) by (split; apply Rinv_le_contravar; nra).
  assert (/ 9 <= / (1 + z 0%nat + z 1%nat) ^ 2 <= / 7) by (split; apply Rinv_le_contravar; nra).
  apply Rabs_le. lra.
Qed.

Theorem diagonal_hessian_step_fails : ~ diagonal_hessian_step.
Proof.
  intros claimed.
  destruct (claimed 2%nat (fun _ _ => 1) (fun _ => 1) (fun _ => 9 / 10)) as (z & between & bound);
    try (intros k; intros; lra).
  rewrite Rmin_right, Rmax_left in between by lra.
  assert (small := fun k => unmixed_derivative_small z k between).
  pose proof (small 0%nat ltac:(lia)) as first. pose proof (small 1%nat ltac:(lia)) as second.
  apply Rabs_le_between in first, second. revert bound. apply Rlt_not_le.
  unfold euclidean. rewrite <- sqrt_mult by apply dot_nonneg. apply sqrt_lt_1_alt.
  split; [apply Rmult_le_pos; apply dot_nonneg|]. unfold dot. cbn [sum].
  replace (g (fun _ => 1) 0%nat - _) with (- 17 / 798)
    by (unfold rate_gradient, interference; simpl; field).
  replace (g (fun _ => 1) 1%nat - _) with (- 17 / 798)
    by (unfold rate_gradient, interference; simpl; field).
  nra.
Qed.
