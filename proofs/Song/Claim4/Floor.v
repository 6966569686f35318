(** Equal samples get equal outputs, so their labels count only through their mean.

    - [loss_splits]: the loss is the clash plus the loss for the mean label.
    - [same_gradients]: so the two losses have the same gradient. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Lemma4.Proofs.
From PowerProof Require Import Song.Claim4.Statements.
Open Scope R_scope.

Lemma f_sup_nonneg net N h y W : 0 <= f_sup net N h y W.
Proof. do 2 (apply sum_nonneg; intros). apply pow2_ge_0. Qed.

Lemma clash_nonneg K y : 0 <= clash K y.
Proof. apply Rdiv_le_0_compat; [apply sum_nonneg; intros; apply pow2_ge_0|lra]. Qed.

Lemma no_clash K y : clash K y = 0 <-> consistent K y.
Proof.
  unfold clash. split.
  - intros zero k user. enough ((y 0%nat k - y 1%nat k) ^ 2 = 0) by nra.
    apply (sum_zero_terms K (fun k => (y 0%nat k - y 1%nat k) ^ 2)); auto using pow2_ge_0. lra.
  - intros same. rewrite sum_zero; [lra|]. intros k ->%same. ring.
Qed.

Section Twins.
Variables (net : network) (N : nat) (h y : matrix).
Hypothesis twins : starts_with_twins N (width net 0) h.
Notation K := (width net (depth net)).

Theorem loss_splits W : f_sup net N h y W = clash K y + f_sup net N h (with_mean_label y) W.
Proof.
  destruct twins as [two same]. unfold f_sup. replace N with (2 + (N - 2))%nat by lia.
  rewrite !sum_split, <- Rplus_assoc. f_equal. cbn [sum].
  unfold clash, Rdiv. rewrite !Rplus_0_l, <- sum_scale_r, <- !sum_plus. apply sum_ext.
  intros k user.
  unfold with_mean_label, powers. rewrite (twin_layers net h W 0 1 same _ k user). simpl. field.
Qed.

Theorem same_gradients W G :
  is_gradient net (f_sup net N h y) W G <-> is_gradient net (f_sup net N h (with_mean_label y)) W G.
Proof.
  assert (shift : forall f g c, (forall V, g V = c + f V) ->
                  is_gradient net f W G -> is_gradient net g W G).
  { intros f g c shifted derivative D.
    apply (is_derive_ext (fun t => c + f (along W D t))); [easy|].
    rewrite <- (Rplus_0_l (weights_dot _ _ _)).
    apply (is_derive_plus (fun _ => c)); [now auto_derive|apply derivative]. }
  split; [apply (shift _ _ (- clash K y))|apply (shift _ _ (clash K y))];
    intros V; rewrite loss_splits; ring.
Qed.

End Twins.
