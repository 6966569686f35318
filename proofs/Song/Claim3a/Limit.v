(** Limits of weights.

    - [paid_steps_converge]: a sequence converges if a falling, non-negative one pays for its steps.
    - [f_sup_continuous]: the loss at the limit of the weights is the limit of the losses. *)

From Coq Require Import Reals Lra Lia.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Claim3a.Statements.
Open Scope R_scope.

Lemma paid_steps_converge (x funds : nat -> R) :
  (forall m, 0 <= funds m) -> (forall m, Rabs (x (S m) - x m) <= funds m - funds (S m)) ->
  ex_finite_lim_seq x.
Proof.
  intros nonneg paid. setoid_rewrite Rabs_le_between in paid.
  assert (floor : forall m, x O - funds O <= x m - funds m).
  { induction m; [lra|]. specialize (paid m). lra. }
  destruct (ex_finite_lim_seq_decr funds 0) as [remaining funds_limit]; [|easy|].
  { intros m. specialize (paid m). lra. }
  destruct (ex_finite_lim_seq_decr (fun m => x m + funds m) (x O - funds O)) as [total total_limit].
  { intros m. specialize (paid m). lra. }
  { intros m. specialize (floor m). specialize (nonneg m). lra. }
  exists (total - remaining). apply (is_lim_seq_ext (fun m => x m + funds m - funds m)).
  - intros m. ring.
  - now apply is_lim_seq_minus'.
Qed.

Lemma differentiable_limit (f : R -> R) (x : nat -> R) (limit : R) :
  ex_derive f limit -> is_lim_seq x limit -> is_lim_seq (fun m => f (x m)) (f limit).
Proof.
  intros differentiable. apply is_lim_seq_continuous, continuity_pt_filterlim.
  now apply (ex_derive_continuous f).
Qed.

Section Continuity.
Variables (net : network) (h : matrix) (Theta : nat -> weights) (limit : weights).
Hypothesis hidden_slope : has_slope (hidden net).
Hypothesis last_slope : has_slope (last net).
Hypothesis converges : weights_converge net Theta limit.

Lemma layer_continuous sample l : (l <= depth net)%nat -> forall j, (j < width net l)%nat ->
  is_lim_seq (fun m => layer net h (Theta m) l sample j) (layer net h limit l sample j).
Proof.
  induction l as [|l IH]; intros inside j column; cbn [layer]; [apply is_lim_seq_const|].
  apply differentiable_limit.
  - unfold activation_at. destruct (S l =? depth net)%nat; eexists; eauto.
  - apply (sum_limit _ (fun i m => layer net h (Theta m) l sample i * Theta m (S l) i j)).
    intros i row. apply is_lim_seq_mult'; [apply IH|apply converges]; simpl; lia.
Qed.

Theorem f_sup_continuous N y :
  is_lim_seq (fun m => f_sup net N h y (Theta m)) (f_sup net N h y limit).
Proof.
  set (error m n k := (powers net h (Theta m) n k - y n k) ^ 2).
  apply (sum_limit N (fun n m => sum _ (error m n))). intros n _.
  apply (sum_limit _ (fun k m => error m n k)). intros k user.
  apply (differentiable_limit (fun p => (p - y n k) ^ 2)); [now auto_derive|].
  now apply layer_continuous.
Qed.

End Continuity.
