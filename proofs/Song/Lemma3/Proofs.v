(** The proof of Lemma 3, and an instance. *)

From Coq Require Import Reals Lra FunctionalExtensionality.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Norms Library.Descent.
From PowerProof Require Export Song.Lemma3.Statements.
Open Scope R_scope.

Lemma slope_on_line n f gradient x d (t : R) : has_gradient n f gradient ->
  is_derive (fun s : R => f (on_line x d s)) t (dot n (gradient (on_line x d t)) d).
Proof.
  intros derivative. set (z := on_line x d t).
  apply (is_derive_ext (fun s : R => f (on_line z d (s - t)))).
  { intros s. f_equal. extensionality i. unfold z, on_line. ring. }
  rewrite <- (Rmult_1_l (dot _ _ _)).
  apply (is_derive_comp (fun s => f (on_line z d s)) (fun s => s - t)).
  - rewrite Rminus_eq_0. apply derivative.
  - auto_derive; [easy|ring].
Qed.

Theorem lemma_3_along_segment_holds : lemma_3_along_segment.
Proof.
  intros n f gradient x y C derivative lipschitz. set (d := minus y x) in *.
  assert (start : on_line x d 0 = x) by (extensionality i; unfold on_line; ring).
  assert (finish : on_line x d 1 = y) by (extensionality i; unfold on_line, d, minus; ring).
  pose proof (descent_in_space n f gradient x d C) as descent. cbv zeta in descent.
  rewrite start, finish in descent. apply descent; intros t between; [now apply slope_on_line|].
  replace (t * euclidean n d) with (euclidean n (minus (on_line x d t) x)); [now apply lipschitz|].
  rewrite <- (Rabs_pos_eq t) at 2 by lra. rewrite <- euclidean_scale.
  apply euclidean_ext. intros. unfold minus, on_line. ring.
Qed.

(** The squared length in the plane, from (0, 0) to (1, 1), with C = 2. *)
Theorem lemma_3_along_segment_instance : has_instance lemma_3_along_segment.
Proof.
  exists 2%nat, (fun x => dot 2 x x), (fun x i => 2 * x i), (fun _ => 0), (fun _ => 1), 2.
  split; [|split; [|easy]].
  - intros x d. unfold dot, on_line. simpl. auto_derive; [easy|ring].
  - intros t _. cbv zeta. set (change := euclidean _ _).
    rewrite <- (Rabs_pos_eq 2), <- euclidean_scale by lra.
    apply Req_le, euclidean_ext. intros. unfold minus. ring.
Qed.
