(** A network on which gradient descent for f_UL can be followed by hand.

    Two users do not interfere. The two samples have the amplitudes (2, 1) and (1, 2), the widths
    are 4-2-2, and the activation is the identity. With W_1 = w (1, 0, 0, -1)^T (1, 0) and
    W_2 = w (1, 0)^T (1, -1), the logits are w^2 and -w^2, and a step changes only w.

    - [descend_keeps_shape]: each step multiplies w by 1 - eta * push w.
    - [small_steps_stay_bounded]: from w = 3, steps of up to 1/2 keep |w| under 6.
    - [large_step_alternates]: from w = 3, one larger step goes to -3 and back for ever. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Weights Song.Activations.
From PowerProof Require Import Song.Claim3b.Statements.
Open Scope R_scope.

Definition widths (l : nat) : nat := match l with O => 4 | _ => 2 end.
Definition net : network := sigmoid_output 2 widths identity 1.
Definition samples : matrix := fun n j =>
  match n, j with 0, 0 | 1, 3 => 2%R | 0, 3 | 1, 0 => 1%R | _, _ => 0%R end%nat.
Definition gradient : weights -> weights := f_UL_gradient (plain_system 2) net 2 samples.

Definition pattern : weights := fun l i j =>
  match l, i, j with
  | 1, 0, 0 | 2, 0, 0 => 1%R
  | 1, 3, 0 | 2, 0, 1 => (-1)%R
  | _, _, _ => 0%R
  end%nat.

Definition shaped (w : R) (W : weights) : Prop :=
  forall l i j, (l < 2)%nat -> (i < widths l)%nat -> (j < 2)%nat ->
  W (S l) i j = w * pattern (S l) i j.

Definition start : weights := fun l i j => 3 * pattern l i j.

Definition push (w : R) : R :=
  let p := value (sigmoid 1) (w * w) in p * (1 - p) * (8 * p - 7) / ((2 - p) * (1 + 4 * p)).

Lemma example_is_trainable : trainable (plain_system 2) 2 widths identity.
Proof.
  split; [intros k _; simpl; lra|lia|easy|]. exists (1 / 2), 1. exact identity_meets_assumption_2.
Qed.

Lemma example_is_pyramidal : assumption_1 net 2.
Proof. split; simpl; lia. Qed.

Lemma shaped_norm w W : shaped w W -> weights_norm net W = 2 * Rabs w.
Proof.
  intros shape. apply sqrt_lem_1; [apply weights_dot_nonneg|pose proof (Rabs_pos w); lra|].
  unfold weights_dot, frobenius_dot, dot. simpl. rewrite !shape by (simpl; lia). simpl.
  pose proof (Rsqr_abs w). unfold Rsqr in *. lra.
Qed.

Section OneStep.
Variables (w : R) (W : weights).
Hypothesis shape : shaped w W.
Let p := value (sigmoid 1) (w * w).

Lemma first_layer n i : (n < 2)%nat -> (i < 2)%nat ->
  layer net samples W 1 n i = match n, i with 0, 0 => w | 1, 0 => (- w)%R | _, _ => 0%R end%nat.
Proof.
  intros sample neuron. simpl. unfold multiply. simpl. rewrite !shape by (simpl; lia).
  destruct n as [|[|]], i as [|[|]]; try lia; simpl; ring.
Qed.

Lemma outputs n k : (n < 2)%nat -> (k < 2)%nat ->
  powers net samples W n k = if (n =? k)%nat then p else 1 - p.
Proof.
  intros sample user. unfold p. rewrite <- sigmoid_opp.
  change (powers net samples W n k)
    with (value (sigmoid 1) (multiply 2 (layer net samples W 1) (W 2%nat) n k)).
  unfold multiply. cbn [sum]. rewrite !first_layer, !shape by (simpl; lia).
  destruct n as [|[|]], k as [|[|]]; try lia; cbn [Nat.eqb pattern]; f_equal; ring.
Qed.

Lemma gradient_shape : shaped (w * push w) (gradient W).
Proof.
  assert (last_slopes : forall n k, layer_slope net samples W 2 n k
                        = powers net samples W n k * (1 - powers net samples W n k))
    by (intros; apply sigmoid_slope).
  assert (first_slopes : forall n i, layer_slope net samples W 1 n i = 1) by easy.
  pose proof (sigmoid_range (w * w)) as range. unfold push. fold p in range |- *.
  intros l i j layers row column.
  destruct l as [|[|]], j as [|[|]]; try lia; simpl in row.
  all: unfold gradient, f_UL_gradient, backpropagate; cbn [depth net sigmoid_output pred Nat.sub].
  all: cbn [sum pull_back depth width net sigmoid_output widths Nat.sub].
  all: unfold f_UL_in_powers, rate_gradient, interference; cbn [sum users plain_system Nat.eqb].
  all: rewrite ?first_slopes, !last_slopes, !outputs, ?first_layer, ?shape by (simpl; lia).
  all: clear -range row; clearbody p; destruct i as [|[|[|[|]]]]; try lia.
  all: unfold gains_of; simpl; field; lra.
Qed.

End OneStep.

Fixpoint scale (eta : R) (m : nat) : R :=
  match m with O => 3 | S k => scale eta k * (1 - eta * push (scale eta k)) end.

Theorem descend_keeps_shape eta m : shaped (scale eta m) (descend gradient eta start m).
Proof.
  induction m as [|m IH]; [easy|]. intros l i j layers row column.
  cbn [descend scale]. unfold gradient_step, along. rewrite IH, (gradient_shape _ _ IH) by easy.
  ring.
Qed.

Lemma push_small w : -2 <= push w <= 2.
Proof.
  unfold push. pose proof (sigmoid_range (w * w)). set (p := value _ _) in *.
  assert (0 < p * (1 - p) <= 1 / 4) by (pose proof (pow2_ge_0 (p - 1 / 2)); nra).
  assert (1 <= (2 - p) * (1 + 4 * p)) by nra.
  split; [apply Rle_div_r|apply Rle_div_l]; nra.
Qed.

Lemma push_positive w : 9 <= w * w -> 0 < push w.
Proof.
  intros large. unfold push. pose proof (sigmoid_range (w * w)).
  assert (7 / 8 < value (sigmoid 1) (w * w)).
  { pose proof (exp_ineq1 (w * w) ltac:(lra)). simpl. rewrite exp_Ropp.
    replace (1 / (1 + / exp (w * w))) with (exp (w * w) / (exp (w * w) + 1)) by (field; lra).
    apply -> Rlt_div_r; lra. }
  set (p := value _ _) in *. assert (0 < p * (1 - p)) by nra. apply Rdiv_lt_0_compat; nra.
Qed.

Theorem small_steps_stay_bounded eta :
  0 < eta <= 1 / 2 -> bounded_by net 12 (descend gradient eta start).
Proof.
  intros step m. rewrite (shaped_norm _ _ (descend_keeps_shape eta m)).
  enough (-6 <= scale eta m <= 6)
    by (assert (Rabs (scale eta m) <= 6) by (apply Rabs_le; lra); lra).
  induction m as [|m IH]; simpl; [lra|]. set (w := scale eta m) in *. pose proof (push_small w).
  destruct (Rle_or_lt 9 (w * w)) as [outwards%push_positive|inwards].
  - assert (0 <= 1 - eta * push w <= 1) by nra. nra.
  - assert (0 <= 1 - eta * push w <= 2) by nra. assert (-3 <= w <= 3) by nra. nra.
Qed.

Definition large_step : R := 2 / push 3.

Theorem large_step_alternates m :
  Rabs (scale large_step m) = 3 /\ push (scale large_step m) = push 3
  /\ scale large_step (S m) = - scale large_step m.
Proof.
  pose proof (push_positive 3 ltac:(lra)).
  assert (flips : forall k, push (scale large_step k) = push 3 ->
                  scale large_step (S k) = - scale large_step k).
  { intros k same. simpl. rewrite same. unfold large_step at 2. field. lra. }
  enough (Rabs (scale large_step m) = 3 /\ push (scale large_step m) = push 3) by intuition.
  induction m as [|m [size same]]; [split; [apply Rabs_pos_eq; simpl; lra|easy]|].
  rewrite (flips m same), Rabs_Ropp, <- same. split; [exact size|].
  unfold push. now rewrite Rmult_opp_opp.
Qed.
