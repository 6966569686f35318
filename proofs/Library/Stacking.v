(** Stacking a matrix's columns keeps inner products and norms, and [unvec] undoes it. *)

From Coq Require Import Reals Lia.
From PowerProof Require Import Library.Sums Library.Norms Library.Kronecker.
Open Scope R_scope.

Lemma dot_vec rows columns A B :
  dot (columns * rows) (vec rows A) (vec rows B) = frobenius_dot rows columns A B.
Proof.
  unfold frobenius_dot, dot. rewrite sum_swap. apply (sum_stacked _ _ (fun i j => A i j * B i j)).
Qed.

Lemma euclidean_vec rows columns A :
  euclidean (columns * rows) (vec rows A) = frobenius rows columns A.
Proof. apply (f_equal sqrt), dot_vec. Qed.

Definition unvec (rows : nat) (x : vector) : matrix := fun i j => x (j * rows + i)%nat.

Lemma vec_unvec rows columns x : same_entries (columns * rows) (vec rows (unvec rows x)) x.
Proof. intros a inside. unfold vec, unvec. f_equal. pose proof (Nat.div_mod a rows). nia. Qed.

Lemma frobenius_unvec rows columns x :
  frobenius rows columns (unvec rows x) = euclidean (columns * rows) x.
Proof. rewrite <- euclidean_vec. apply euclidean_ext, vec_unvec. Qed.
