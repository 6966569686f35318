(** Lyapunov's convexity theorem, up to any error: [share_by_event].

    A non-atomic space can be cut into pieces of small weight ([cut_into_small_pieces]). Each piece
    is then taken or left, whichever does not add to the error so far. *)

From Coq Require Import Reals Lra Lia Psatz Classical ClassicalEpsilon.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Expectation.
Open Scope R_scope.

Section SmallPieces.
Context {H : Type} (E : Expectation H).

(** The intersection of a decreasing sequence of sets. *)
Definition always (A : nat -> H -> bool) (h : H) : bool :=
  if excluded_middle_informative (forall n, A n h = true) then true else false.

Lemma mean_on_intersection A w least :
  (forall n, event E (A n)) -> (forall n, part_of (A (S n)) (A n)) ->
  integrable E w -> (forall h, 0 <= w h) -> (forall n, least <= mean E (only (A n) w)) ->
  integrable E (only (always A) w) /\ least <= mean E (only (always A) w).
Proof.
  intros HA shrinks Hw nonneg bounded.
  destruct (monotone_convergence _ E (fun n h => -1 * only (A n) w h)
    (fun h => -1 * only (always A) w h) (- least)) as [Hlimit value].
  - intros n. split; [auto with integrable|]. rewrite mean_scale by auto with integrable.
    specialize (bounded n). lra.
  - intros n h. specialize (shrinks n h). specialize (nonneg h). unfold only.
    destruct (A (S n) h); [rewrite shrinks by easy|destruct (A n h)]; lra.
  - intros h. eapply is_lim_seq_ext_loc; [|apply is_lim_seq_const].
    unfold only, always. destruct excluded_middle_informative as [stays|[N leaves]%not_all_ex_not].
    + exists O. intros n _. now rewrite stays.
    + exists N. intros n later.
      assert (A n h <> true) by (induction later; [easy|now intros ?%shrinks]).
      now destruct (A n h).
  - destruct (combination E (-1) _ 0 _ (only (always A) w) Hlimit Hlimit); [intros; ring|].
    split; [easy|lra].
Qed.

Variable w : H -> R.
Hypothesis no_atoms : non_atomic E.
Hypothesis w_integrable : integrable E w.
Hypothesis w_large : forall h, 1 <= w h.

Definition weight A := mean E (only A w).

Lemma w_nonneg h : 0 <= w h.
Proof. specialize (w_large h). lra. Qed.

Lemma probability_le_weight A : event E A -> 0 <= probability E A <= weight A.
Proof.
  intros HA. split; [now apply probability_range|]. apply mean_le; auto with integrable.
  intros h. unfold only. destruct A; [easy|lra].
Qed.

Lemma halve A :
  event E A -> 0 < weight A -> exists B, event E B /\ part_of B A /\ 0 < weight B <= weight A / 2.
Proof.
  intros HA heavy. destruct (no_atoms A HA) as (B & HB & part & strict).
  { destruct (proj1 (probability_range E A HA)) as [|null]; [easy|].
    destruct (only_by_truncation E A w 0); auto using w_nonneg. unfold weight in heavy. lra. }
  pose proof (event_without E A B HA HB) as Hrest.
  pose proof (probability_le_weight _ HB). pose proof (probability_le_weight _ Hrest).
  destruct (only_split E A B w), (only_split E A B (fun _ => 1)); auto with integrable.
  destruct (Rle_dec (weight B) (weight A / 2)); [exists B|exists (without A B)];
    unfold weight, probability in *; repeat split; auto; try lra.
  now intros h [? _]%andb_prop.
Qed.

Lemma light_part A size :
  event E A -> 0 < weight A -> 0 < size ->
  exists B, event E B /\ part_of B A /\ 0 < weight B <= size.
Proof.
  intros HA heavy positive.
  assert (halved : forall n, exists B, event E B /\ part_of B A /\
    0 < weight B /\ INR n * weight B + weight B <= weight A).
  { induction n as [|n (B & HB & part & nonzero & light)].
    - exists A. simpl. repeat split; try easy. lra.
    - destruct (halve B HB nonzero) as (C & HC & inner & lighter). exists C.
      rewrite S_INR. pose proof (pos_INR n). repeat split; [easy|intros h ?; auto|easy|nra]. }
  destruct (archimedean size (weight A) positive) as [n large].
  destruct (halved n) as (B & HB & part & nonzero & light). pose proof (pos_INR n).
  exists B. repeat split; auto. nra.
Qed.

Variable size : R.
Hypothesis size_positive : 0 < size.

Definition piece_of B A := event E B /\ part_of B A /\ weight B <= size.

Lemma greedy_piece A : exists B, piece_of B A /\ forall C, piece_of C A -> weight C <= 2 * weight B.
Proof.
  assert (nothing : weight (fun _ => false) = 0) by apply (mean_const E 0).
  assert (empty : piece_of (fun _ => false) A).
  { repeat split; [apply (integrable_const E 0)|easy|lra]. }
  destruct (completeness (fun v => exists B, piece_of B A /\ v = weight B))
    as (most & above & least).
  { exists size. intros v (B & piece & ->). apply piece. }
  { eauto. }
  destruct (classic (exists B, piece_of B A /\ most <= 2 * weight B)) as [(B & piece & half)|none].
  - exists B. split; [easy|]. intros C other. enough (weight C <= most) by lra. apply above; eauto.
  - assert (most <= most / 2).
    { apply least. intros v (B & piece & ->). apply Rnot_lt_le. intros half.
      apply none. exists B. split; [easy|lra]. }
    destruct none. exists (fun _ => false). split; [easy|lra].
Qed.

(** What holds for small events, and survives adding a small event, holds for the whole space. *)
Theorem cut_into_small_pieces (Q : (H -> bool) -> Prop) :
  (forall A, event E A -> weight A <= size -> Q A) ->
  (forall A B, event E A -> piece_of B A -> Q (without A B) -> Q A) ->
  Q (fun _ => true).
Proof.
  intros base grow. destruct (choice _ greedy_piece) as [take greedy].
  set (rest n := Nat.iter n (fun A => without A (take A)) (fun _ => true)).
  assert (Hrest : forall n, event E (rest n)).
  { induction n; [apply event_all|]. apply event_without; [easy|apply greedy]. }
  assert (enough_steps : forall n, Q (rest n) -> Q (fun _ => true)).
  { induction n as [|n IH]; [easy|]. intros done. apply IH, (grow _ (take (rest n))); auto.
    apply greedy. }
  apply NNPP. intros never.
  assert (heavy : forall n, size <= weight (rest n)).
  { intros n. apply Rnot_lt_le. intros light%Rlt_le. eauto. }
  assert (shrinks : forall n, part_of (rest (S n)) (rest n)) by now intros n h [? _]%andb_prop.
  (* The greedy choice never reaches a piece of what is left for ever, so it takes too much. *)
  destruct (light_part (always rest) size) as (B & HB & part & nonzero & light); auto.
  { apply (mean_on_intersection rest (fun _ => 1) 0); auto with integrable real.
    intros n. now apply probability_range. }
  { apply (Rlt_le_trans _ size); [easy|]. apply mean_on_intersection; auto using w_nonneg. }
  assert (falls : forall n, weight (rest n) + INR n * (weight B / 2) <= weight (rest O)).
  { induction n as [|n IH]; [simpl; lra|]. rewrite S_INR.
    destruct (greedy (rest n)) as ((Htake & inside & _) & largest).
    assert (weight B <= 2 * weight (take (rest n))).
    { apply largest. repeat split; auto. intros h stays%part. unfold always in stays.
      now destruct excluded_middle_informative. }
    assert (weight (rest (S n)) = weight (rest n) - weight (take (rest n))) by now apply only_split.
    lra. }
  destruct (archimedean (weight B / 2) (weight (rest O))) as [n large]; [lra|].
  specialize (falls n). specialize (heavy n). lra.
Qed.
End SmallPieces.

(** Rounding the share t of a vector v to 0 or 1 adds at most |v|^2 to the squared error. *)
Lemma round_share n (error v : nat -> R) t : 0 <= t <= 1 ->
  exists take : bool,
  sum n (fun i => (error i + ((if take then 1 else 0) - t) * v i) ^ 2)
  <= sum n (fun i => error i ^ 2) + sum n (fun i => v i ^ 2).
Proof.
  intros share.
  assert (expand : forall c, sum n (fun i => (error i + c * v i) ^ 2) =
    sum n (fun i => error i ^ 2) + 2 * c * sum n (fun i => error i * v i)
    + c ^ 2 * sum n (fun i => v i ^ 2)).
  { intros c. induction n as [|n IH]; cbn [sum]; [|rewrite IH]; ring. }
  pose proof (sum_nonneg n _ (fun i _ => pow2_ge_0 (v i))).
  assert (t ^ 2 <= 1 /\ (1 - t) ^ 2 <= 1) by (split; nra).
  destruct (Rle_dec (sum n (fun i => error i * v i)) 0); [exists true|exists false];
    rewrite expand; nra.
Qed.

Section Sharing.
Context {H : Type} (E : Expectation H).
Variables (n : nat) (d : nat -> H -> R) (t : R).
Hypothesis no_atoms : non_atomic E.
Hypothesis d_integrable : forall i, (i < n)%nat -> integrable E (d i).
Hypothesis share : 0 <= t <= 1.

Let w h := 1 + sum n (fun i => Rabs (d i h)).
Let on A i := mean E (only A (d i)).

Lemma w_integrable : integrable E w.
Proof. unfold w. auto with integrable. Qed.

Lemma w_large h : 1 <= w h.
Proof. pose proof (sum_nonneg n _ (fun i _ => Rabs_pos (d i h))). unfold w. lra. Qed.

Lemma small_piece_moves_little A size :
  event E A -> weight E w A <= size -> sum n (fun i => on A i ^ 2) <= INR n * size * weight E w A.
Proof.
  intros HA light. pose proof w_integrable. rewrite Rmult_assoc, <- sum_const.
  apply sum_le. intros i inside. enough (-1 * weight E w A <= on A i <= weight E w A) by nra.
  unfold weight. rewrite <- mean_scale by auto with integrable.
  split; apply mean_le; auto with integrable; intros h; unfold only, w;
    pose proof (sum_term_le n _ i (fun i _ => Rabs_pos (d i h)) inside);
    destruct A; simpl in *; split_Rabs; lra.
Qed.

Definition shared size A := exists B, event E B /\ part_of B A /\
  sum n (fun i => (on B i - t * on A i) ^ 2) <= INR n * size * weight E w A.

Lemma small_piece_is_shared size A : event E A -> weight E w A <= size -> shared size A.
Proof.
  intros HA light. exists A. repeat split; try easy.
  eapply Rle_trans; [|now apply small_piece_moves_little].
  apply sum_le. intros i _. assert ((1 - t) ^ 2 <= 1) by nra. pose proof (pow2_ge_0 (on A i)). nra.
Qed.

Lemma shared_with_one_more_piece size A C :
  event E A -> piece_of E w size C A -> shared size (without A C) -> shared size A.
Proof.
  intros HA (HC & part & light) (B & HB & inside & error).
  pose proof (small_piece_moves_little C size HC light) as little.
  destruct (round_share n (fun i => on B i - t * on (without A C) i) (on C) t share)
    as [take small].
  set (joined h := (B h || take && C h)%bool).
  assert (adds : forall f, integrable E f -> integrable E (only joined f) /\
    mean E (only joined f) = 1 * mean E (only B f) + (if take then 1 else 0) * mean E (only C f)).
  { intros f Hf. apply combination; auto with integrable. intros h. specialize (inside h).
    unfold only, joined, without in *.
    destruct (B h), (C h), (A h), take; simpl in *; try ring; now discriminate inside. }
  exists joined. repeat split.
  - apply adds, integrable_const.
  - intros h [[? _]%inside%andb_prop|[_ ?]%andb_prop]%Bool.orb_prop; auto.
  - unfold weight in *. rewrite (proj2 (only_split E A C w HA HC w_integrable part)) in error.
    erewrite sum_ext; [eapply Rle_trans; [exact small|lra]|].
    intros i Hi%d_integrable. unfold on.
    rewrite (proj2 (adds _ Hi)), (proj2 (only_split E A C _ HA HC Hi part)). ring.
Qed.

(** Some event carries the share t of the mean of each of d 0, ..., d (n - 1), up to any error. *)
Theorem share_by_event error : 0 < error ->
  exists A, event E A /\
  forall i, (i < n)%nat -> Rabs (mean E (only A (d i)) - t * mean E (d i)) <= error.
Proof.
  intros positive. set (total := INR n * weight E w (fun _ => true)).
  assert (0 <= total).
  { pose proof (probability_le_weight E w w_integrable w_large _ (event_all E)).
    pose proof (pos_INR n). unfold total. nra. }
  set (size := error ^ 2 / (total + 1)).
  assert (small : 0 < size) by (apply Rdiv_lt_0_compat; nra).
  assert (size * (total + 1) = error ^ 2) by (unfold size; field; lra).
  destruct (cut_into_small_pieces E w no_atoms w_integrable w_large size small (shared size)
    (small_piece_is_shared size) (shared_with_one_more_piece size)) as (A & HA & _ & squares).
  exists A. split; [easy|]. intros i inside.
  eapply Rle_trans in squares; [|apply (sum_term_le n _ i); auto using pow2_ge_0].
  change (Rabs (on A i - t * on (fun _ => true) i) <= error).
  cbv beta in squares. set (miss := on A i - _) in *.
  assert (miss ^ 2 <= error ^ 2) by (unfold total in *; lra). split_Rabs; nra.
Qed.
End Sharing.
