(** Proofs of Statements.v, and the refutation of [iteration_converges]. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Expectation
  Library.Lebesgue Eisen.Budget.
From PowerProof Require Export Eisen.Model Eisen.Updates.Statements.
Open Scope R_scope.

Lemma gradient_of_sum n F G K x dF dG dK :
  has_gradient n F x dF -> has_gradient n G x dG ->
  (forall y, F y + G y = K y) -> (forall i, dK i = dF i + dG i) -> has_gradient n K x dK.
Proof.
  intros HF HG same slopes d. replace (dot n dK d) with (dot n dF d + dot n dG d).
  - eapply is_derive_ext; [|exact (is_derive_plus _ _ _ _ _ (HF d) (HG d))]. intros t. apply same.
  - unfold dot. rewrite <- sum_plus. apply sum_ext. intros i _. rewrite slopes. ring.
Qed.

Lemma gradient_of_affine n F x slope offset :
  (forall y, F y = offset + dot n y slope) -> has_gradient n F x slope.
Proof.
  intros line d. apply (is_derive_ext (fun t => offset + dot n x slope + t * dot n slope d)).
  - intros t. rewrite line, Rplus_assoc. unfold dot. rewrite <- sum_line. f_equal.
    apply sum_ext. intros. ring.
  - auto_derive; [easy|ring].
Qed.

Lemma gradient_of_priced n k (F : vector -> vector) x (J : matrix) price :
  (forall j, (j < k)%nat -> has_gradient n (fun y => F y j) x (J j)) ->
  has_gradient n (fun y => dot k price (F y)) x (times k (transpose J) price).
Proof.
  intros rows d. replace (dot n _ d) with (sum k (fun j => price j * dot n (J j) d)).
  - apply (sum_derive k (fun j t => price j * F (fun i => x i + t * d i) j)).
    intros j inside. now apply is_derive_scal, rows.
  - unfold dot, times, transpose. erewrite sum_ext by (intros; symmetry; apply sum_scale).
    rewrite sum_swap. apply sum_ext. intros i _. rewrite <- sum_scale_r. apply sum_ext. intros.
    ring.
Qed.

Lemma priced_slack n price y x : dot n price (fun i => y i - x i) = dot n price y - dot n price x.
Proof. unfold dot. rewrite <- sum_minus. apply sum_ext. intros. ring. Qed.

Theorem gradient_steps_holds : gradient_steps.
Proof.
  intros H problem q phi theta x lambda mu J rows. unfold lagrangian. split; [|split].
  - set (rest := g0 problem x + dot (r problem) mu (g problem x) - dot (u problem) lambda x).
    apply (gradient_of_sum _ _ (fun _ => rest) _ _ _ (fun _ => 0) _
      (gradient_of_priced _ _ (fun theta => expected problem (phi theta)) _ _ lambda rows)).
    + apply (gradient_of_affine _ _ _ _ rest). intros y. unfold dot. rewrite sum_zero; intros; ring.
    + intros y. rewrite priced_slack. unfold rest. ring.
    + intros. ring.
  - now eapply gradient_of_affine.
  - apply (gradient_of_affine _ _ _ _ (g0 problem x + dot (u problem) lambda
      (fun i => expected problem (phi theta) i - x i))). intros. ring.
Qed.

Theorem x_update_corrected_holds : x_update_corrected.
Proof.
  intros H problem p x lambda mu dg0 dg utility rows.
  eapply (gradient_of_sum _ (fun x => g0 problem x + dot (r problem) mu (g problem x))
    (fun x => dot (u problem) lambda (fun i => expected problem p i - x i))
    _ _ (fun i => dg0 i + times (r problem) (transpose dg) mu i) (fun i => - lambda i)); try easy.
  - now apply (gradient_of_sum _ _ _ _ _ _ _ _ utility (gradient_of_priced _ _ _ _ _ mu rows)).
  - apply (gradient_of_affine _ _ _ _ (dot (u problem) lambda (expected problem p))).
    intros y. unfold dot. rewrite <- sum_plus. apply sum_ext. intros. ring.
Qed.

Theorem averages_are_feasible_holds : averages_are_feasible.
Proof.
  intros start step slack N. induction N; simpl; [lra|]. unfold Rmax. destruct Rle_dec; lra.
Qed.

(** * The orbit *)

(** An ellipse around the saddle point (1, 1). No projection acts on it. *)
Definition on_orbit step (state : R * R) : Prop :=
  let (a, b) := (fst state - 1, snd state - 1) in a * a + b * b - step * a * b = 1 / 4.

Lemma orbit_step step x lambda : 0 < step <= 1 -> on_orbit step (x, lambda) ->
  let x' := x + step * (1 - lambda) in
  let next := (x', lambda - step * (1 - x')) in
  update step step (x, lambda) = next /\ on_orbit step next.
Proof.
  intros small orbit x' next.
  assert (stays : on_orbit step next) by (unfold on_orbit, next, x' in *; simpl in *; lra).
  split; [|easy]. unfold on_orbit in stays. set (a := fst next - 1) in *.
  set (b := snd next - 1) in *.
  assert (a * a + b * b <= 1 / 2).
  { clearbody a b. pose proof (pow2_ge_0 (a - b)). destruct (Rle_dec 0 (a * b)); nra. }
  assert (inside : -1 <= a <= 1 /\ -1 <= b) by (clearbody a b; repeat split; nra).
  unfold a, b in inside. simpl in *. fold x'.
  rewrite Rmin_right, !(Rmax_right 0 x'), Rmax_right by lra.
  easy.
Qed.

Theorem iteration_converges_fails : ~ iteration_converges.
Proof.
  intros (step & small & converges).
  destruct (converges (3 / 2) 1 ltac:(lra) ltac:(lra)) as [[x Hx] [lambda Hlambda]].
  set (state k := Nat.iter k (update step step) (3 / 2, 1)).
  assert (orbit : forall k, on_orbit step (state k)).
  { induction k as [|k IH]; [unfold on_orbit; simpl; lra|]. change (state (S k)) with
      (update step step (state k)). destruct (state k).
      now destruct (orbit_step _ _ _ small IH) as [->]. }
  (* Late steps are short, but a short step starts near the saddle point. *)
  assert (short : 0 < step / 20) by lra.
  destruct (proj2 (is_lim_seq_spec _ _) Hx (mkposreal _ short)) as [M x_near].
  destruct (proj2 (is_lim_seq_spec _ _) Hlambda (mkposreal _ short)) as [N lambda_near].
  assert (near : forall k, (M + N <= k)%nat ->
    Rabs (fst (state k) - x) < step / 20 /\ Rabs (snd (state k) - lambda) < step / 20).
  { intros k late. split; [apply x_near|apply lambda_near]; lia. }
  pose proof (near (M + N)%nat ltac:(lia)) as before. specialize (near (S (M + N)) ltac:(lia)).
  specialize (orbit (M + N)%nat). change (state (S ?k)) with (update step step (state k)) in near.
  destruct (state (M + N)%nat) as [a b]. rewrite (proj1 (orbit_step _ _ _ small orbit)) in near.
  unfold on_orbit in orbit. simpl in *. clear - small orbit before near.
  assert (- 1 / 10 <= b - 1 <= 1 / 10) by (split; apply (Rmult_le_reg_l step); split_Rabs; lra).
  assert (- 1 / 10 <= a + step * (1 - b) - 1 <= 1 / 10)
    by (split; apply (Rmult_le_reg_l step); split_Rabs; lra).
  clear before near. set (a' := a + step * (1 - b) - 1) in *.
  assert (a' * a' + (b - 1) * (b - 1) + step * (a' * (b - 1)) = 1 / 4) by (unfold a'; lra).
  clearbody a'. assert (a' * (b - 1) <= 1 / 100) by nra. nra.
Qed.

(** * Instances: the reward is the square of a steady power, under a budget *)

Definition squared : Problem R := budget_problem (fun p _ => p ^ 2) (fun _ => True).

Theorem gradient_steps_instance : has_instance gradient_steps.
Proof.
  exists R, squared, 1%nat, (fun theta => steady (theta 0%nat)), (fun _ => 1), (pair_of 1 2).
  exists (pair_of 3 4), (fun _ => 5), (fun i _ => pair_of 2 (-1) i). split; [|easy].
  intros i _ d.
  apply (is_derive_ext (fun t => pair_of ((1 + t * d 0%nat) ^ 2) (- (1 + t * d 0%nat)) i)).
  - intros t. unfold expected, performance, steady. simpl. now rewrite mean_const.
  - destruct i; unfold dot; simpl; auto_derive; auto; ring.
Qed.

Theorem x_update_corrected_instance : has_instance x_update_corrected.
Proof.
  exists R, squared, (steady 1), (pair_of 1 2), (pair_of 3 4), (fun _ => 5).
  exists (pair_of 1 0), (fun _ => pair_of 0 1).
  split; [|split; [intros j _|easy]]; intros d; unfold dot; simpl; auto_derive; auto; ring.
Qed.

Theorem averages_are_feasible_instance : has_instance averages_are_feasible.
Proof. now exists 1, (fun _ => 1 / 2), (fun k => (-1) ^ k), 3%nat. Qed.
