(** The descent lemma, and what follows from summing it.

    - [descent_on_a_line]: a slope that grows at most linearly bounds the function by a parabola.
    - [descent_in_space]: the same in R^n, for a gradient that is Lipschitz along the segment.
    - [total_decrease], [decreases_vanish]: the decreases of a sequence that is bounded below. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms.
Open Scope R_scope.

Theorem descent_on_a_line (f slope : R -> R) (c : R) :
  (forall t, 0 <= t <= 1 -> is_derive f t (slope t)) ->
  (forall t, 0 <= t <= 1 -> slope t - slope 0 <= c * t) ->
  f 1 <= f 0 + slope 0 + c / 2.
Proof.
  intros derivative growth.
  set (parabola t := slope 0 * t + c / 2 * t ^ 2).
  destruct (MVT_cor2 (fun t => f t - parabola t) (fun t => slope t - (slope 0 + c * t)) 0 1)
    as (t & mean_value & inside); [lra| |].
  - intros t inside. apply is_derive_Reals, (is_derive_minus f parabola); [now apply derivative|].
    unfold parabola. auto_derive; [easy|field].
  - assert (slope t - slope 0 <= c * t) by (apply growth; lra). unfold parabola in *. lra.
Qed.

(** x + t d *)
Definition on_line (x d : vector) (t : R) : vector := fun i => x i + t * d i.

Theorem descent_in_space n (f : vector -> R) (gradient : vector -> vector) x d C :
  let z := on_line x d in
  (forall t, 0 <= t <= 1 -> is_derive (fun s : R => f (z s)) t (dot n (gradient (z t)) d)) ->
  (forall t, 0 <= t <= 1 ->
     euclidean n (fun i => gradient (z t) i - gradient (z 0) i) <= C * (t * euclidean n d)) ->
  f (z 1) <= f (z 0) + dot n (gradient (z 0)) d + C / 2 * euclidean n d ^ 2.
Proof.
  intros z derivative lipschitz.
  replace (C / 2 * euclidean n d ^ 2) with (C * euclidean n d ^ 2 / 2) by field.
  apply (descent_on_a_line (fun s => f (z s)) (fun t => dot n (gradient (z t)) d) _ derivative).
  intros t inside. specialize (lipschitz t inside).
  set (change := fun i => gradient (z t) i - gradient (z 0) i) in *.
  replace (_ - _) with (dot n change d)
    by (unfold dot, change; rewrite <- sum_minus; apply sum_ext; intros; ring).
  pose proof (dot_le n change d). pose proof (euclidean_nonneg n d). nra.
Qed.

Section Decreases.
Variables value decrease : nat -> R.
Hypothesis falls : forall m, value (S m) <= value m - decrease m.

Lemma total_decrease M : sum M decrease <= value O - value M.
Proof. induction M as [|M IH]; simpl; [lra|]. specialize (falls M). lra. Qed.

Theorem decreases_vanish floor :
  (forall m, 0 <= decrease m) -> (forall m, floor <= value m) -> is_lim_seq decrease 0.
Proof.
  intros nonneg above.
  destruct (ex_finite_lim_seq_decr value floor) as [limit converges]; [|exact above|].
  { intros m. specialize (falls m). specialize (nonneg m). lra. }
  apply (is_lim_seq_le_le (fun _ => 0) _ (fun m => value m - value (S m))).
  - intros m. specialize (falls m). specialize (nonneg m). lra.
  - apply is_lim_seq_const.
  - replace 0 with (limit - limit) by ring.
    apply is_lim_seq_minus'; [exact converges|now apply (is_lim_seq_incr_1 value)].
Qed.

End Decreases.
