(** How much the forward and backward passes change with the weights, by induction on the layers.

    - [layer_bound], [backpropagate_bound]: the sizes of Song/LayerBounds.v, for spectral norms.
    - [input_change], [backpropagate_change]: the changes behind (41) and (42). *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums Library.Norms Library.SingularValues Library.Lipschitz.
From PowerProof Require Import Song.Model Song.Backpropagation Song.Weights Song.Activations.
From PowerProof Require Import Song.LayerBounds Song.Lemma2.Statements.
Open Scope R_scope.

Lemma frobenius_le_times rows columns c A B : 0 <= c ->
  (forall i j, (i < rows)%nat -> (j < columns)%nat -> Rabs (A i j) <= c * Rabs (B i j)) ->
  frobenius rows columns A <= c * frobenius rows columns B.
Proof.
  intros nonneg entries. rewrite <- (Rmult_1_l (frobenius _ _ A)).
  apply frobenius_le_scaled; [lra|easy|]. intros. rewrite Rmult_1_l. auto.
Qed.

Lemma frobenius_le_parts rows columns A B C a b :
  (forall i j, C i j = A i j + B i j) ->
  frobenius rows columns A <= a -> frobenius rows columns B <= b ->
  frobenius rows columns C <= a + b.
Proof.
  intros parts first second. rewrite (frobenius_ext _ _ C (fun i j => A i j + B i j)) by auto.
  pose proof (frobenius_triangle rows columns A B). lra.
Qed.

Lemma multiply_le rows inner columns A B a b :
  frobenius rows inner A <= a -> spectral_norm inner columns B <= b ->
  frobenius rows columns (multiply inner A B) <= a * b.
Proof.
  intros first second. pose proof (spectral_norm_nonneg inner columns B) as nonneg.
  pose proof (multiply_right_le rows _ _ A B _ nonneg (spectral_norm_bounds _ _ B)).
  pose proof (frobenius_nonneg rows inner A). nra.
Qed.

Lemma spectral_norm_transpose_le rows columns A c :
  spectral_norm rows columns A <= c -> spectral_norm columns rows (transpose A) <= c.
Proof.
  apply Rle_trans, spectral_norm_least, stretches_transpose, spectral_norm_bounds;
    apply spectral_norm_nonneg.
Qed.

(** A B - A' B' = (A - A') B + A' (B - B') *)
Lemma multiply_change rows inner columns A A' B B' da b a db :
  frobenius rows inner (difference A A') <= da -> spectral_norm inner columns B <= b ->
  frobenius rows inner A' <= a -> frobenius inner columns (difference B B') <= db ->
  frobenius rows columns (difference (multiply inner A B) (multiply inner A' B'))
  <= da * b + a * db.
Proof.
  intros. apply (frobenius_le_parts _ _ (multiply inner (difference A A') B)
                                        (multiply inner A' (difference B B'))).
  - intros. unfold difference, multiply. rewrite <- sum_minus, <- sum_plus.
    apply sum_ext. intros. ring.
  - now apply multiply_le.
  - apply multiply_le; [easy|]. eapply Rle_trans; [apply spectral_norm_le_frobenius|easy].
Qed.

Section Network.
Variables (net : network) (N : nat) (h : matrix) (gamma beta steepest beta' : R) (bar : nat -> R).
Hypothesis hidden_fits : assumption_2 (hidden net) gamma beta.
Hypothesis last_gentle : gentle (last net) steepest beta'.
Hypothesis last_flat : steepest <= 1.
Notation L := (depth net).
Notation data := (frobenius N (width net 0) h).
Notation size l := (frobenius N (width net l)).
Notation bars a b := (product_from a b bar).

(** F_l W_(l+1) *)
Definition input (W : weights) (l : nat) : matrix :=
  multiply (width net l) (layer net h W l) (W (S l)).

Lemma last_at l : l = L -> activation_at net l = last net.
Proof. intros ->. apply activation_last. Qed.

Lemma slope_le_1 l x : Rabs (slope (activation_at net l) x) <= 1.
Proof.
  unfold activation_at. destruct (l =? L)%nat.
  - eapply Rle_trans; [apply last_gentle|exact last_flat].
  - apply (gentle_hidden _ _ _ hidden_fits).
Qed.

Lemma slopes_shrink W l A : size l (fun n j => layer_slope net h W l n j * A n j) <= size l A.
Proof.
  apply frobenius_le. intros n j _ _. rewrite Rabs_mult.
  assert (Rabs (layer_slope net h W l n j) <= 1) by apply slope_le_1.
  pose proof (Rabs_pos (A n j)). nra.
Qed.

Lemma sensitivity_as_product W G l n i : (l < L)%nat ->
  sensitivity net h W G l n i
  = multiply (width net (S l)) (input_sensitivity net h W G (S l)) (transpose (W (S l))) n i.
Proof. intros. rewrite sensitivity_step by easy. apply sum_ext. intros. apply Rmult_comm. Qed.

Section OneNetwork.
Variable W : weights.
Hypothesis under : layers_under net bar W.

Lemma bar_nonneg l : (1 <= l <= L)%nat -> 0 <= bar l.
Proof. intros. eapply Rle_trans; [apply spectral_norm_nonneg|now apply under]. Qed.

Lemma bars_nonneg a b : (1 <= a)%nat -> (b <= L)%nat -> 0 <= bars a b.
Proof. intros. apply product_from_nonneg. intros. apply bar_nonneg. lia. Qed.

Lemma bar_stretches l : (1 <= l <= L)%nat ->
  stretches_at_most (width net (pred l)) (width net l) (W l) (bar l).
Proof. intros. eapply stretches_at_most_weaken; [apply spectral_norm_bounds|now apply under]. Qed.

Theorem layer_bound l : (l < L)%nat -> size l (layer net h W l) <= data * bars 1 l.
Proof. apply layer_le; [exact bar_nonneg|exact bar_stretches|apply hidden_fits]. Qed.

Lemma input_sensitivity_bound G l : (l <= L)%nat ->
  size l (input_sensitivity net h W G l) <= size L G * bars (S l) L.
Proof.
  rewrite Rmult_comm. apply input_sensitivity_le; auto using bar_nonneg, bar_stretches, slope_le_1.
Qed.

Lemma sensitivity_bound G l : (l <= L)%nat ->
  size l (sensitivity net h W G l) <= size L G * bars (S l) L.
Proof.
  intros [below| ->]%Nat.lt_eq_cases; [|rewrite sensitivity_last, product_from_empty by lia; lra].
  erewrite frobenius_ext by (intros; now apply sensitivity_as_product).
  rewrite product_from_first, (Rmult_comm (bar _)), <- Rmult_assoc by lia. apply multiply_le.
  - now apply input_sensitivity_bound.
  - apply spectral_norm_transpose_le, (under (S l)). lia.
Qed.

Theorem backpropagate_bound G l : (l < L)%nat ->
  layer_norm net (backpropagate net N h W G) (S l) <= data * product_without L (S l) bar * size L G.
Proof.
  intros. apply backpropagate_le; auto using bar_nonneg, bar_stretches, slope_le_1 with arith.
  apply hidden_fits.
Qed.

End OneNetwork.

Section TwoNetworks.
Variables (Wa Wb : weights) (least : R).
Hypothesis a_under : layers_under net bar Wa.
Hypothesis b_under : layers_under net bar Wb.
Hypothesis least_positive : 0 < least.
Hypothesis least_under : forall l, (1 <= l <= L)%nat -> least <= bar l.
Notation move := (layer_norm net (weights_difference Wa Wb)).

(** The layers' moves, added up to layer l. *)
Definition moved (l : nat) : R := sum l (fun q => move (S q)).

Lemma moved_grows l m : (l <= m)%nat -> 0 <= moved l <= moved m.
Proof.
  intros order. split; [apply sum_nonneg; intros; apply frobenius_nonneg|].
  induction order as [|m _ IH]; [lra|]. change (moved (S m)) with (moved m + move (S m)).
  assert (0 <= move (S m)) by apply frobenius_nonneg. lra.
Qed.

Let reach (l : nat) : R := data * (bars 1 l / least) * moved l.

Lemma input_change_step l : (l < L)%nat ->
  size l (difference (layer net h Wa l) (layer net h Wb l)) <= reach l ->
  size (S l) (difference (input Wa l) (input Wb l)) <= reach (S l).
Proof.
  intros range below. apply Rle_trans with (reach l * bar (S l) + data * bars 1 l * move (S l)).
  - apply multiply_change; [easy|apply (a_under (S l)); lia|now apply layer_bound|apply Rle_refl].
  - unfold reach. rewrite product_from_last by lia.
    change (moved (S l)) with (moved l + move (S l)).
    assert (1 <= bar (S l) / least).
    { apply Rcomplements.Rle_div_r; [easy|]. rewrite Rmult_1_l. apply least_under. lia. }
    assert (0 <= data * bars 1 l * move (S l)).
    { repeat apply Rmult_le_pos; try apply frobenius_nonneg. apply (bars_nonneg Wa a_under); lia. }
    unfold Rdiv in *. nra.
Qed.

Lemma layer_change l : (l < L)%nat ->
  size l (difference (layer net h Wa l) (layer net h Wb l)) <= reach l.
Proof.
  induction l as [|l IH]; intros range.
  - rewrite frobenius_zero by (intros; apply Rminus_diag_eq; reflexivity).
    unfold reach, moved. simpl. lra.
  - eapply Rle_trans; [|apply input_change_step; [|apply IH]; lia].
    apply frobenius_le. intros. unfold difference. cbn [layer]. rewrite activation_below by easy.
    rewrite <- Rmult_1_l. apply (gentle_value _ _ _ (gentle_hidden _ _ _ hidden_fits)).
Qed.

Theorem input_change l : (l < L)%nat ->
  size (S l) (difference (input Wa l) (input Wb l)) <= data * (bars 1 (S l) / least) * moved (S l).
Proof. intros. now apply input_change_step, layer_change. Qed.

End TwoNetworks.

Section Backwards.
Variables (Wa Wb : weights) (G : matrix).
Hypothesis a_under : layers_under net bar Wa.
Hypothesis b_under : layers_under net bar Wb.
Hypothesis bars_large : forall l, 1 <= bar l.
Notation moved := (moved Wa Wb).
Notation move := (layer_norm net (weights_difference Wa Wb)).
Notation delta W l := (input_sensitivity net h W G l).

(** No input of an activation changes by more than this. *)
Let shift : R := data * bars 1 L * moved L.

Lemma bars_ge_1 a b : 1 <= bars a b.
Proof.
  unfold product_from. induction (S b - a)%nat as [|i IH]; simpl; [lra|].
  specialize (bars_large (a + i)%nat). nra.
Qed.

Lemma shift_nonneg : 0 <= shift.
Proof.
  pose proof (bars_ge_1 1 L). destruct (moved_grows Wa Wb L L (le_n L)).
  repeat apply Rmult_le_pos; try lra. apply frobenius_nonneg.
Qed.

Lemma input_shift l n j : (l < L)%nat -> (n < N)%nat -> (j < width net (S l))%nat ->
  Rabs (input Wa l n j - input Wb l n j) <= shift.
Proof.
  intros range sample neuron.
  eapply Rle_trans; [apply (entry_le_frobenius _ _ (difference _ _) n j sample neuron)|].
  eapply Rle_trans; [apply (input_change Wa Wb 1); auto; lra|].
  unfold shift. rewrite (product_from_split 1 (S l) L), !(Rmult_assoc data) by lia.
  apply Rmult_le_compat_l; [apply frobenius_nonneg|].
  pose proof (bars_ge_1 1 (S l)). pose proof (bars_ge_1 (S (S l)) L).
  destruct (moved_grows Wa Wb (S l) L range). apply Rmult_le_compat; nra.
Qed.

(** Through an activation whose slope has the Lipschitz constant c. *)
Lemma change_through_slopes l c before : (l < L)%nat ->
  lipschitz (slope (activation_at net (S l))) c ->
  size (S l) (difference (sensitivity net h Wa G (S l)) (sensitivity net h Wb G (S l))) <= before ->
  size (S l) (difference (delta Wa (S l)) (delta Wb (S l)))
  <= before + c * shift * (size L G * bars (S (S l)) L).
Proof.
  intros range curvature earlier. pose proof (lipschitz_nonneg _ _ curvature) as c_nonneg.
  assert (0 <= c * shift) by (pose proof shift_nonneg; nra).
  set (Sa := layer_slope net h Wa (S l)). set (Sb := layer_slope net h Wb (S l)).
  set (Ga := sensitivity net h Wa G (S l)). set (Gb := sensitivity net h Wb G (S l)).
  apply (frobenius_le_parts _ _ (fun n j => Sa n j * difference Ga Gb n j)
                                (fun n j => (Sa n j - Sb n j) * Gb n j)).
  - intros. unfold difference, input_sensitivity. fold Sa Sb Ga Gb. ring.
  - eapply Rle_trans; [apply slopes_shrink|exact earlier].
  - apply Rle_trans with (c * shift * size (S l) Gb).
    + apply frobenius_le_times; [easy|]. intros n j sample neuron. rewrite Rabs_mult.
      apply Rmult_le_compat_r; [apply Rabs_pos|]. eapply Rle_trans; [apply curvature|].
      apply Rmult_le_compat_l; [easy|now apply input_shift].
    + apply Rmult_le_compat_l; [easy|]. apply (sensitivity_bound Wb b_under G). lia.
Qed.

Lemma input_sensitivity_change steps : forall l, (S l + steps = L)%nat ->
  size (S l) (difference (delta Wa (S l)) (delta Wb (S l)))
  <= size L G * bars (S (S l)) L * (moved L - moved (S l) + (INR steps * beta + beta') * shift).
Proof.
  induction steps as [|steps IH]; intros l total.
  - assert (top : S l = L) by lia. eapply Rle_trans; [apply (change_through_slopes l beta' 0)|].
    + lia.
    + rewrite last_at by easy. apply last_gentle.
    + rewrite top, !sensitivity_last. apply Req_le, frobenius_zero. intros.
      now apply Rminus_diag_eq.
    + rewrite top. simpl. lra.
  - specialize (IH (S l) ltac:(lia)). set (above := size L G * bars (S (S (S l))) L) in *.
    eapply Rle_trans; [eapply (change_through_slopes l beta)|].
    + lia.
    + rewrite activation_below by lia. exact (slope_lipschitz _ _ _ hidden_fits).
    + erewrite frobenius_ext
        by (intros; unfold difference;
          rewrite !(sensitivity_as_product _ _ (S l)) by lia; reflexivity).
      apply (multiply_change N _ _ _ _ _ _ _ (bar (S (S l))) above (move (S (S l))) IH).
      * apply spectral_norm_transpose_le, (a_under (S (S l))). lia.
      * apply input_sensitivity_bound; [easy|lia].
      * apply Req_le, (frobenius_transpose _ _ (difference _ _)).
    + assert (0 <= above * move (S (S l))).
      { pose proof (bars_ge_1 (S (S (S l))) L).
        repeat apply Rmult_le_pos; try apply frobenius_nonneg. lra. }
      change (moved (S (S l))) with (moved (S l) + move (S (S l))).
      rewrite S_INR, (product_from_first (S (S l))) by lia.
      specialize (bars_large (S (S l))). unfold above in *. nra.
Qed.

Theorem backpropagate_change l : (l < L)%nat ->
  layer_norm net (weights_difference
    (backpropagate net N h Wa G) (backpropagate net N h Wb G)) (S l)
  <= data * bars 1 L * (1 + (INR L * beta + beta') * data * bars 1 L) * moved L * size L G.
Proof.
  intros range. unfold layer_norm, weights_difference at 1. rewrite !backpropagate_product.
  cbn [pred]. eapply Rle_trans.
  { apply multiply_change.
    - eapply Rle_trans; [apply Req_le, (frobenius_transpose _ _ (difference _ _))|].
      apply (layer_change Wa Wb 1); auto; lra.
    - eapply Rle_trans; [apply spectral_norm_le_frobenius|now apply input_sensitivity_bound].
    - rewrite frobenius_transpose. now apply layer_bound.
    - apply (input_sensitivity_change (L - S l)). lia. }
  set (others := bars 1 l * bars (S (S l)) L).
  set (total := moved l + (moved L - moved (S l)) + (INR (L - S l) * beta + beta') * shift).
  assert (products : 0 <= others <= bars 1 L).
  { rewrite (product_from_split 1 l L), (product_from_first (S l)) by lia.
    assert (0 <= others) by (pose proof (bars_ge_1 1 l); pose proof (bars_ge_1 (S (S l)) L);
                             unfold others; nra).
    specialize (bars_large (S l)). unfold others in *. nra. }
  assert (moves : 0 <= total <= moved L + (INR L * beta + beta') * shift).
  { destruct (moved_grows Wa Wb l (S l)), (moved_grows Wa Wb (S l) L); try lia.
    pose proof shift_nonneg. pose proof (beta_positive _ _ _ hidden_fits).
    pose proof (lipschitz_nonneg _ _ (gentle_curvature _ _ _ last_gentle)).
    assert (0 <= INR (L - S l) <= INR L) by (split; [apply pos_INR|apply le_INR; lia]).
    assert (0 <= INR (L - S l) * beta <= INR L * beta) by nra. unfold total. nra. }
  apply Rle_trans with (data * size L G * (others * total)); [unfold others, total; lra|].
  apply Rle_trans with (data * size L G * (bars 1 L * (moved L + (INR L * beta + beta') * shift)));
    [|unfold shift; lra].
  apply Rmult_le_compat_l; [apply Rmult_le_pos; apply frobenius_nonneg|].
  apply Rmult_le_compat; lra.
Qed.

End Backwards.
End Network.
