(** The 1-norm and the sup-norm, non-negative vectors, and the means of both norms. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation.
Open Scope R_scope.

Definition norm_1 (n : nat) (x : vector) : R := sum n (fun i => Rabs (x i)).

Fixpoint norm_sup (n : nat) (x : vector) : R :=
  match n with O => 0 | S k => Rmax (norm_sup k x) (Rabs (x k)) end.

Definition nonnegative (n : nat) (x : vector) : Prop := forall i, (i < n)%nat -> 0 <= x i.

(** t a + (1 - t) b *)
Definition blend (t : R) (a b : vector) : vector := fun i => t * a i + (1 - t) * b i.

Lemma norm_1_nonneg n x : 0 <= norm_1 n x.
Proof. apply sum_nonneg. auto using Rabs_pos. Qed.

Lemma entry_le_norm_sup n x i : (i < n)%nat -> Rabs (x i) <= norm_sup n x.
Proof.
  induction 1 as [|n _ IH]; simpl; [apply Rmax_r|]. eapply Rle_trans; [exact IH|apply Rmax_l].
Qed.

Lemma norm_sup_le n x c : 0 <= c -> (forall i, (i < n)%nat -> Rabs (x i) <= c) -> norm_sup n x <= c.
Proof. intros ?. induction n; simpl; intros; [easy|]. apply Rmax_lub; auto. Qed.

Lemma norm_1_le_norm_sup n x : norm_1 n x <= INR n * norm_sup n x.
Proof. rewrite <- sum_const. apply sum_le, entry_le_norm_sup. Qed.

Lemma dot_at_least n price x least :
  nonnegative n price -> (forall i, (i < n)%nat -> least <= x i) ->
  norm_1 n price * least <= dot n price x.
Proof.
  intros nonneg bounded. unfold norm_1. rewrite <- sum_scale_r. apply sum_le. intros i inside.
  rewrite Rabs_pos_eq by auto. apply Rmult_le_compat_l; auto.
Qed.

Lemma dot_of_nonnegative n price x : nonnegative n price -> nonnegative n x -> 0 <= dot n price x.
Proof. intros Hprice Hx. pose proof (dot_at_least n price x 0 Hprice Hx). lra. Qed.

Definition integrable_vector {H} (E : Expectation H) (n : nat) (x : H -> vector) : Prop :=
  forall i, (i < n)%nat -> integrable E (fun h => x h i).

Section Means.
Context {H : Type} (E : Expectation H).

Lemma integrable_difference n x y : integrable_vector E n x -> integrable_vector E n y ->
  integrable_vector E n (fun h i => x h i - y h i).
Proof. intros Hx Hy i inside. apply integrable_minus; auto. Qed.

Lemma integrable_norm_1 n x : integrable_vector E n x -> integrable E (fun h => norm_1 n (x h)).
Proof. intros Hx. apply integrable_sum. intros. apply integrable_abs; auto. Qed.

Lemma integrable_norm_sup n x : integrable_vector E n x -> integrable E (fun h => norm_sup n (x h)).
Proof.
  unfold integrable_vector. induction n; simpl; intros Hx; [apply integrable_const|].
  apply integrable_max; [|apply integrable_abs]; auto.
Qed.

Lemma mean_entry_le_norm_sup n x i : integrable_vector E n x -> (i < n)%nat ->
  mean E (fun h => x h i) <= mean E (fun h => norm_sup n (x h)).
Proof.
  intros Hx inside. apply mean_le; auto using integrable_norm_sup.
  intros h. eapply Rle_trans; [apply Rle_abs|now apply entry_le_norm_sup].
Qed.

Lemma mean_norm_1_le_norm_sup n x : integrable_vector E n x ->
  mean E (fun h => norm_1 n (x h)) <= INR n * mean E (fun h => norm_sup n (x h)).
Proof.
  intros Hx. rewrite <- mean_scale by now apply integrable_norm_sup.
  apply mean_le; auto using integrable_norm_1, integrable_scale, integrable_norm_sup,
    norm_1_le_norm_sup.
Qed.
End Means.
