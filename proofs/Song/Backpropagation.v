(** Backpropagation is the derivative along every line, at any depth.

    - [layer_derive]: along the line W + t D, each F_l moves with velocity [tangent].
    - [backpropagate_adjoint]: <G, tangent> = <backpropagate G, D>.
    - [f_sup_derive], [f_UL_derive]: the derivatives of the losses at any point of a line.
    - [f_sup_is_gradient], [f_UL_is_gradient]: the same at t = 0.
    - [gradient_unique]: no other weights are the gradient. *)

From Coq Require Import Reals Lra Lia FunctionalExtensionality.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.RateGradient.
Open Scope R_scope.

Lemma identity_has_slope : has_slope identity.
Proof. intros x. simpl. now auto_derive. Qed.

Lemma sigmoid_has_slope Pmax : has_slope (sigmoid Pmax).
Proof. intros x. pose proof (exp_pos (- x)). simpl. auto_derive; [lra|field; lra]. Qed.

Lemma sigmoid_nonneg Pmax x : 0 <= Pmax -> 0 <= value (sigmoid Pmax) x.
Proof. intros. pose proof (exp_pos (- x)). apply Rdiv_le_0_compat; lra. Qed.

Lemma along_0 W D : along W D 0 = W.
Proof. extensionality l. extensionality i. extensionality j. unfold along. ring. Qed.

Section Network.
Variables (net : network) (N : nat) (h : matrix).
Notation L := (depth net).

(** The velocity of F_l when the weights pass through W with velocity D. *)
Fixpoint tangent (W D : weights) (l : nat) : matrix :=
  match l with
  | O => fun _ _ => 0
  | S below => fun n j => layer_slope net h W l n j *
      (multiply (width net below) (tangent W D below) (W l) n j
       + multiply (width net below) (layer net h W below) (D l) n j)
  end.

(** The derivative of a loss in F_l, and in the input F_(l-1) W_l of that layer's activation. *)
Definition sensitivity (W : weights) (G : matrix) (l : nat) : matrix := pull_back net h W G (L - l).
Definition input_sensitivity (W : weights) (G : matrix) (l : nat) : matrix :=
  fun n j => layer_slope net h W l n j * sensitivity W G l n j.

Lemma sensitivity_last W G : sensitivity W G L = G.
Proof. unfold sensitivity. now rewrite Nat.sub_diag. Qed.

Lemma sensitivity_step W G l : (l < L)%nat ->
  sensitivity W G l = fun n => times (width net (S l)) (W (S l)) (input_sensitivity W G (S l) n).
Proof.
  intros inside. unfold input_sensitivity, sensitivity.
  replace (L - l)%nat with (S (L - S l)) by lia. cbn [pull_back].
  now replace (L - (L - S l))%nat with (S l) by lia.
Qed.

Lemma backpropagate_product W G l :
  backpropagate net N h W G l
  = multiply N (transpose (layer net h W (pred l))) (input_sensitivity W G l).
Proof. reflexivity. Qed.

Lemma adjoint_step W D G l : (l < L)%nat ->
  frobenius_dot N (width net (S l)) (sensitivity W G (S l)) (tangent W D (S l))
  = frobenius_dot N (width net l) (sensitivity W G l) (tangent W D l)
    + frobenius_dot (width net l) (width net (S l)) (backpropagate net N h W G (S l)) (D (S l)).
Proof.
  intros inside. rewrite (sensitivity_step W G l inside), backpropagate_product.
  set (delta := input_sensitivity W G (S l)). unfold frobenius_dot, dot.
  set (triple f := sum N (fun n => sum (width net l) (fun i => sum (width net (S l)) (f n i)))).
  transitivity (triple (fun n i j => W (S l) i j * delta n j * tangent W D l n i)
                + triple (fun n i j => layer net h W l n i * delta n j * D (S l) i j));
    [|f_equal]; unfold triple.
  - rewrite <- sum_plus. apply sum_ext. intros n _.
    rewrite !(sum_swap (width net l)), <- sum_plus. apply sum_ext. intros j _.
    cbn [tangent]. unfold multiply. rewrite <- !sum_plus, <- !sum_scale.
    apply sum_ext. intros i _. unfold delta, input_sensitivity. ring.
  - apply sum_ext. intros n _. apply sum_ext. intros i _. apply sum_scale_r.
  - rewrite sum_swap. apply sum_ext. intros i _. rewrite sum_swap. apply sum_ext. intros j _.
    apply sum_scale_r.
Qed.

Theorem backpropagate_adjoint W D G :
  frobenius_dot N (width net L) G (tangent W D L) = weights_dot net (backpropagate net N h W G) D.
Proof.
  rewrite <- (sensitivity_last W G) at 1. unfold weights_dot.
  generalize (le_n L). generalize L at 1 3 4 5 6.
  induction n as [|l IH]; intros inside.
  - apply sum_zero. intros. apply sum_zero. intros. simpl. ring.
  - rewrite adjoint_step, IH by lia. reflexivity.
Qed.

Hypothesis hidden_slope : has_slope (hidden net).
Hypothesis last_slope : has_slope (last net).

Theorem layer_derive W D (t : R) l : forall n j,
  is_derive (fun s : R => layer net h (along W D s) l n j) t (tangent (along W D t) D l n j).
Proof.
  induction l as [|l IH]; intros n j; cbn [layer tangent]; [now auto_derive|].
  rewrite Rmult_comm. apply (is_derive_comp (value (activation_at net (S l)))).
  - unfold layer_slope, activation_at. destruct (S l =? L)%nat; auto.
  - unfold multiply. rewrite <- sum_plus.
    apply (sum_derive _ (fun i s => layer net h (along W D s) l n i * along W D s (S l) i j)).
    intros i _.
    apply (Derive.is_derive_mult (fun s => layer net h (along W D s) l n i)); [apply IH|].
    unfold along. auto_derive; [easy|ring].
Qed.

Theorem f_sup_derive y W D (t : R) :
  is_derive (fun s : R => f_sup net N h y (along W D s)) t
    (weights_dot net (f_sup_gradient net N h y (along W D t)) D).
Proof.
  unfold f_sup_gradient. rewrite <- backpropagate_adjoint.
  set (error s n k := powers net h (along W D s) n k - y n k).
  apply (sum_derive N (fun n s => sum (width net L) (fun k => error s n k ^ 2))). intros n _.
  apply (sum_derive _ (fun k s => error s n k ^ 2)). intros k _.
  rewrite Rmult_comm. apply (is_derive_comp (fun p : R => (p - y n k) ^ 2)); [|apply layer_derive].
  unfold f_sup_in_powers. auto_derive; [easy|ring].
Qed.

Theorem f_sup_is_gradient y W : is_gradient net (f_sup net N h y) W (f_sup_gradient net N h y W).
Proof. intros D. pose proof (f_sup_derive y W D 0) as slope. now rewrite along_0 in slope. Qed.

Section Unsupervised.
Variable s : system.
Hypothesis some_layer : (1 <= L)%nat.
Hypothesis one_output_each : width net L = users s.
Hypothesis noisy : forall k, (k < users s)%nat -> 0 < noise s k.
Hypothesis last_nonneg : forall x, 0 <= value (last net) x.

Lemma powers_nonneg W n k : 0 <= powers net h W n k.
Proof.
  unfold powers. destruct L as [|l] eqn:layers; [lia|]. cbn [layer]. unfold activation_at.
  rewrite layers, Nat.eqb_refl. apply last_nonneg.
Qed.

Theorem f_UL_derive W D (t : R) :
  is_derive (fun u : R => f_UL s net N h (along W D u)) t
    (weights_dot net (f_UL_gradient s net N h (along W D t)) D).
Proof.
  unfold f_UL_gradient. rewrite <- backpropagate_adjoint, one_output_each.
  set (rate n u := sum_rate s (gains_of (users s) (h n)) (powers net h (along W D u) n)).
  apply (sum_derive N (fun n u => - rate n u)). intros n _.
  unfold dot, f_UL_in_powers.
  erewrite sum_ext by (intros; apply Ropp_mult_distr_l_reverse). rewrite sum_opp.
  apply (is_derive_opp (rate n)), (sum_rate_derive s _ (fun u => powers net h (along W D u) n)).
  - exact noisy.
  - intros. apply gains_of_nonneg.
  - intros. apply powers_nonneg.
  - intros. apply layer_derive.
Qed.

Theorem f_UL_is_gradient W : is_gradient net (f_UL s net N h) W (f_UL_gradient s net N h W).
Proof. intros D. pose proof (f_UL_derive W D 0) as slope. now rewrite along_0 in slope. Qed.

End Unsupervised.
End Network.

(** The direction in which only entry (i, j) of W_l moves. *)
Definition coordinate (l i j : nat) : weights :=
  fun l' i' j' => if ((l' =? l) && (i' =? i) && (j' =? j))%nat%bool then 1 else 0.

Lemma weights_dot_coordinate net G l i j :
  (l < depth net)%nat -> (i < width net l)%nat -> (j < width net (S l))%nat ->
  weights_dot net G (coordinate (S l) i j) = G (S l) i j.
Proof.
  intros layer row column. unfold weights_dot, frobenius_dot, dot, coordinate.
  rewrite (sum_single _ _ l layer), (sum_single _ _ i row), (sum_single _ _ j column).
  - rewrite !Nat.eqb_refl. simpl. ring.
  - intros j' _ other%Nat.eqb_neq. rewrite other, Bool.andb_false_r. ring.
  - intros i' _ other%Nat.eqb_neq. apply sum_zero. intros.
    rewrite other, Bool.andb_false_r. simpl. ring.
  - intros l' _ other%Nat.eqb_neq. do 2 (apply sum_zero; intros). simpl. rewrite other. simpl. ring.
Qed.

Theorem gradient_unique net f W G G' l i j :
  is_gradient net f W G -> is_gradient net f W G' ->
  (l < depth net)%nat -> (i < width net l)%nat -> (j < width net (S l))%nat ->
  G (S l) i j = G' (S l) i j.
Proof.
  intros first second layer row column. rewrite <- !(weights_dot_coordinate net) by easy.
  now rewrite <- (is_derive_unique _ _ _ (first _)), <- (is_derive_unique _ _ _ (second _)).
Qed.
