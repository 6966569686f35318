(** Both losses have gradients that are bounded and Lipschitz on every ball of weights.

    - [f_sup_smooth], [f_UL_smooth]: (58) and (45), at any depth and widths.
    - [small_step_decreases]: so a small step lowers the loss by eta / 2 times the squared gradient.
    - [f_sup_decreases], [f_UL_decreases]: the same, for the two losses. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Library.Descent Library.Lipschitz.
From PowerProof Require Import Song.Model Song.RateGradient Song.Backpropagation Song.Weights.
From PowerProof Require Import Song.Activations.
Open Scope R_scope.

Definition smooth_on_balls (net : network) (gradient : weights -> weights) : Prop :=
  forall radius, exists C, 0 <= C /\ forall U V,
    weights_norm net U <= radius -> weights_norm net V <= radius ->
    weights_norm net (gradient U) <= C /\
    distance net (gradient U) (gradient V) <= C * distance net U V.

Definition small_steps_decrease (net : network) (f : weights -> R)
  (gradient : weights -> weights) :=
  forall radius, exists eta0, 0 < eta0 /\ forall W eta,
    weights_norm net W <= radius -> 0 < eta <= eta0 ->
    f (gradient_step gradient eta W) <= f W - eta / 2 * weights_dot net (gradient W) (gradient W).

(** A step with eta C <= 1 moves by at most 1, so it stays in the next larger ball. *)
Theorem small_step_decreases net f gradient :
  (forall W D (t : R),
     is_derive (fun s : R => f (along W D s)) t (weights_dot net (gradient (along W D t)) D)) ->
  smooth_on_balls net gradient -> small_steps_decrease net f gradient.
Proof.
  intros derivative smooth radius. destruct (smooth (radius + 1)) as (C & C_nonneg & bounds).
  exists (/ (C + 1)). split; [apply Rinv_0_lt_compat; lra|]. intros W eta in_ball step.
  assert (small : eta * (C + 1) <= 1) by (apply Rle_div_r; lra).
  unfold gradient_step. set (G := gradient W). set (g := weights_norm net G).
  assert (size : 0 <= g <= C) by (split; [apply weights_norm_nonneg|apply (bounds W W); lra]).
  set (point t := along W G (- eta * t)).
  assert (start : point 0 = W) by (unfold point; rewrite Rmult_0_r; apply along_0).
  assert (parabola : f (point 1) <= f (point 0) + - eta * weights_dot net (gradient (point 0)) G
                                    + C * (eta * g) ^ 2 / 2).
  { apply (descent_on_a_line (fun t => f (point t))
                             (fun t => - eta * weights_dot net (gradient (point t)) G)).
    - intros t _. apply (is_derive_comp (fun s => f (along W G s)) (fun t => - eta * t)).
      + apply derivative.
      + auto_derive; [easy|ring].
    - intros t between. rewrite start. fold G.
      assert (moved : Rabs (- eta * t) = eta * t) by (rewrite Rabs_left1; nra).
      assert (near : weights_norm net (point t) <= radius + 1).
      { eapply Rle_trans; [apply weights_norm_along|]. rewrite moved. fold g.
        assert (0 <= eta * g <= 1) by nra. nra. }
      destruct (bounds W (point t)) as [_ change]; [lra|exact near|].
      rewrite (distance_comm net W) in change. unfold point at 2 in change.
      rewrite distance_along, moved in change. fold g G in change.
      pose proof (weights_cauchy_schwarz net (weights_difference G (gradient (point t))) G)
        as angle.
      rewrite weights_dot_difference in angle. fold g in angle. unfold distance in change.
      assert (weights_dot net G G - weights_dot net (gradient (point t)) G <= C * (eta * t * g) * g)
        by nra.
      nra. }
  rewrite start in parabola. unfold point in parabola. rewrite Rmult_1_r in parabola.
  fold G in parabola. rewrite <- weights_norm_square in *. fold g in parabola |- *.
  assert (0 <= eta * g ^ 2) by nra. assert (eta * C <= 1) by lra. nra.
Qed.

(** The rate's gradient is a formula in the powers whose denominators are at least the noise. *)
Lemma regular_rate_gradient {X} (S : region X) s gains (p : X -> vector) j :
  (forall k, (k < users s)%nat -> 0 < noise s k) -> (forall k i, 0 <= gains k i) ->
  (forall x k, inside S x -> (k < users s)%nat -> 0 <= p x k) ->
  (forall k, (k < users s)%nat -> regular S (fun x => p x k)) ->
  (j < users s)%nat -> regular S (fun x => rate_gradient s gains (p x) j).
Proof.
  intros noisy gains_nonneg p_nonneg p_regular user.
  set (unwanted k x := interference (users s) gains (p x) k + noise s k).
  assert (signal : forall k, (k < users s)%nat -> regular S (fun x => gains k k * p x k))
    by auto using regular_mult, regular_const.
  assert (unwanted_regular : forall k, regular S (unwanted k)).
  { intros k. apply regular_plus; [|apply regular_const]. apply regular_sum. intros i other.
    destruct (i =? k)%nat; auto using regular_mult, regular_const. }
  assert (above : forall k x, inside S x -> noise s k <= unwanted k x).
  { intros k x x_in. enough (0 <= interference (users s) gains (p x) k) by (unfold unwanted; lra).
    apply interference_nonneg; auto. }
  assert (share : forall k f, (k < users s)%nat -> regular S f ->
                  regular S (fun x => f x / (gains k k * p x k + unwanted k x))).
  { intros k f receiver numerator. apply (regular_div S _ _ (noise s k)); auto using regular_plus.
    intros x x_in. specialize (above k x x_in). specialize (p_nonneg x k x_in receiver).
    specialize (gains_nonneg k k). nra. }
  apply regular_minus; [apply share; auto using regular_const|].
  apply regular_sum. intros k receiver. destruct (k =? j)%nat; [apply regular_const|].
  apply regular_mult; [|apply regular_const].
  apply (regular_div S _ (unwanted k) (noise s k)); auto.
  apply regular_mult; [apply regular_const|]. apply share; auto.
Qed.

Definition weights_ball (net : network) (radius : R) : region weights :=
  {| inside := fun W => weights_norm net W <= radius;
     apart := distance net;
     apart_nonneg := fun U V => weights_norm_nonneg net _ |}.

Definition gentle_network (net : network) : Prop :=
  forall l, exists steepest beta, gentle (activation_at net l) steepest beta.

Section Backpropagation.
Variables (net : network) (N : nat) (h : matrix).
Hypothesis activations : gentle_network net.
Notation L := (depth net).

Section OnABall.
Variable radius : R.
Notation regular := (regular (weights_ball net radius)).

Lemma regular_weight l i j :
  (l < L)%nat -> (i < width net l)%nat -> (j < width net (S l))%nat ->
  regular (fun W => W (S l) i j).
Proof.
  intros. apply (regular_of_bounds _ _ radius 1); simpl.
  - intros W in_ball. eapply Rle_trans; [|exact in_ball]. now apply entry_le_weights_norm.
  - intros U V _ _. rewrite Rmult_1_l.
    now apply (entry_le_weights_norm net (weights_difference U V)).
Qed.

Lemma regular_layer l : (l <= L)%nat -> forall n j, (j < width net l)%nat ->
  regular (fun W => layer net h W l n j).
Proof.
  induction l as [|l IH]; intros range n j neuron; cbn [layer]; [apply regular_const|].
  destruct (activations (S l)) as (steepest & beta & steep%gentle_value).
  apply (regular_compose _ _ _ _ steep), regular_sum. intros i below.
  apply regular_mult; [apply IH; lia|now apply regular_weight].
Qed.

Lemma regular_layer_slope l n j : (l < L)%nat -> (j < width net (S l))%nat ->
  regular (fun W => layer_slope net h W (S l) n j).
Proof.
  intros range neuron. destruct (activations (S l)) as (steepest & beta & [_ _ curvature]).
  apply (regular_compose _ _ _ _ curvature), regular_sum. intros i below.
  apply regular_mult; [apply regular_layer; simpl; auto; lia|now apply regular_weight].
Qed.

Lemma regular_pull_back (G : weights -> matrix) n :
  (forall k, (k < width net L)%nat -> regular (fun W => G W n k)) ->
  forall steps l i, (l + steps = L)%nat -> (i < width net l)%nat ->
  regular (fun W => pull_back net h W (G W) steps n i).
Proof.
  intros upstream. induction steps as [|steps IH]; intros l i total neuron; cbn [pull_back].
  - apply upstream. now replace L with l by lia.
  - replace (L - steps)%nat with (S l) by lia. apply regular_sum. intros j above.
    apply regular_mult; [apply regular_weight; auto; lia|].
    apply regular_mult; [apply regular_layer_slope|apply (IH (S l))]; auto; lia.
Qed.

End OnABall.

Theorem backpropagation_smooth (G : weights -> matrix) :
  (forall radius n k, (k < width net L)%nat ->
    regular (weights_ball net radius) (fun W => G W n k)) ->
  smooth_on_balls net (fun W => backpropagate net N h W (G W)).
Proof.
  intros upstream radius. set (gradient W := backpropagate net N h W (G W)).
  assert (norms : forall W, weights_norm net W = euclidean L (fun l =>
            euclidean (width net l) (fun i => euclidean (width net (S l)) (W (S l) i)))).
  { intros W. rewrite weights_norm_by_layers. apply euclidean_ext. intros. apply frobenius_by_rows.
    }
  edestruct (regular_euclidean (weights_ball net radius) L) as (C & C_nonneg & bounds).
  - intros l range. apply (regular_euclidean _ (width net l)). intros i row.
    apply (regular_euclidean _ (width net (S l)) (fun j W => gradient W (S l) i j)
                             (fun j U V => gradient U (S l) i j - gradient V (S l) i j)).
    intros j column. apply regular_sum. intros n _.
    apply regular_mult; [apply regular_layer; simpl; auto; lia|].
    apply regular_mult; [now apply regular_layer_slope|].
    apply (regular_pull_back radius G n) with (l := S l); auto; lia.
  - exists C. split; [exact C_nonneg|]. intros U V U_in V_in.
    destruct (bounds U V U_in V_in) as [size change]. unfold distance at 1. rewrite 2!norms.
    split; (eapply Rle_trans; [apply Rle_abs|assumption]).
Qed.

End Backpropagation.

Lemma gentle_linear_output L n sigma gamma beta :
  assumption_2 sigma gamma beta -> gentle_network (linear_output L n sigma).
Proof.
  intros hidden%gentle_hidden l. unfold activation_at.
  destruct (l =? _)%nat; eauto using gentle_identity.
Qed.

Lemma gentle_sigmoid_output L n sigma gamma beta :
  assumption_2 sigma gamma beta -> gentle_network (sigmoid_output L n sigma 1).
Proof.
  intros hidden%gentle_hidden l. unfold activation_at.
  destruct (l =? _)%nat; eauto using gentle_sigmoid.
Qed.

Section Losses.
Variables (L : nat) (n : nat -> nat) (sigma : activation) (gamma beta : R) (N : nat) (h : matrix).
Hypothesis activation_fits : assumption_2 sigma gamma beta.

Theorem f_sup_smooth y :
  let net := linear_output L n sigma in smooth_on_balls net (f_sup_gradient net N h y).
Proof.
  intros net. pose proof (gentle_linear_output L n _ _ _ activation_fits) as activations.
  apply (backpropagation_smooth net N h activations). intros radius sample k user.
  apply regular_mult; [apply regular_const|]. apply regular_minus; [|apply regular_const].
  now apply regular_layer.
Qed.

Theorem f_sup_decreases y :
  let net := linear_output L n sigma in
  small_steps_decrease net (f_sup net N h y) (f_sup_gradient net N h y).
Proof.
  apply small_step_decreases; [|apply f_sup_smooth].
  intros. apply f_sup_derive; [apply activation_fits|apply identity_has_slope].
Qed.

Variable s : system.
Hypothesis some_layer : (1 <= L)%nat.
Hypothesis one_output_each : n L = users s.
Hypothesis noisy : forall k, (k < users s)%nat -> 0 < noise s k.
Notation net := (sigmoid_output L n sigma 1).

Theorem f_UL_smooth : smooth_on_balls net (f_UL_gradient s net N h).
Proof.
  pose proof (gentle_sigmoid_output L n _ _ _ activation_fits) as activations.
  apply (backpropagation_smooth net N h activations). intros radius sample k user.
  simpl in user. apply regular_opp, regular_rate_gradient; auto using gains_of_nonneg; [| |lia].
  - intros. apply (powers_nonneg net h s); auto. intros. apply sigmoid_nonneg. lra.
  - intros. apply regular_layer; simpl; auto; lia.
Qed.

Theorem f_UL_decreases : small_steps_decrease net (f_UL s net N h) (f_UL_gradient s net N h).
Proof.
  apply small_step_decreases; [|apply f_UL_smooth]. intros. apply f_UL_derive; auto.
  - apply activation_fits.
  - apply sigmoid_has_slope.
  - intros. apply sigmoid_nonneg. lra.
Qed.

End Losses.
