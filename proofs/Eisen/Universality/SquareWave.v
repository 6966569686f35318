(** A function with few monotone pieces cannot follow a fast square wave: [wave_is_missed]. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Expectation Library.Distributions Eisen.Universality.Pieces.
Open Scope R_scope.

(** 1 on the even ones of n cells of length d, and 0 elsewhere. *)
Fixpoint wave (d : R) (n : nat) (h : R) : R :=
  match n with
  | O => 0
  | S k => if below (INR k * d) h then wave d k h else if Nat.even k then 1 else 0
  end.

Lemma wave_range d n h : 0 <= wave d n h <= 1.
Proof. induction n; simpl; [lra|]. destruct below; [|destruct Nat.even]; lra. Qed.

Lemma wave_integrable E d n : is_uniform E -> integrable E (wave d n).
Proof.
  intros uniform. induction n; simpl; [apply integrable_const|].
  apply (switched E _ (wave d n)); auto with integrable. apply uniform.
Qed.

Lemma wave_on_cell d n k h : 0 < d -> (k < n)%nat -> INR k * d <= h < (INR k + 1) * d ->
  wave d n h = if Nat.even k then 1 else 0.
Proof.
  intros positive earlier inside. induction earlier as [|n later IH]; simpl; unfold below.
  - destruct Rlt_dec; [lra|easy].
  - apply le_INR in later. rewrite S_INR in later. destruct Rlt_dec; [easy|nra].
Qed.

Lemma cell_after d a parity : 0 < d -> 0 <= a ->
  exists k, Nat.even k = parity /\ a <= INR k * d <= a + 2 * d.
Proof.
  intros positive nonneg. pattern a. apply (by_small_steps _ 0 a d positive nonneg).
  - destruct parity; [exists 0%nat|exists 1%nat]; (split; [easy|simpl; lra]).
  - intros s t ? ? ? (k & ? & ?). destruct (Rle_dec t (INR k * d)); [exists k|exists (S (S k))];
      (split; [easy|rewrite ?S_INR; lra]).
Qed.

Section Error.
Variables (E : Expectation R) (d : R) (n : nat) (F : R -> R).
Hypothesis uniform : is_uniform E.
Hypothesis positive : 0 < d.
Hypothesis cells : 1 <= INR n * d.
Hypothesis F_integrable : integrable E F.

Let error h := Rabs (wave d n h - F h).
Let error_below t := mean E (only (below t) error).

Lemma error_integrable : integrable E error.
Proof. unfold error. auto using wave_integrable with integrable. Qed.

Lemma error_grows least s t : 0 <= s <= t -> t <= 1 -> (forall h, s <= h < t -> least <= error h) ->
  least * (t - s) <= error_below t - error_below s.
Proof.
  intros ? ? large. destruct (uniform_between E s t) as [inside <-]; auto.
  rewrite <- (proj2 (only_const E _ least inside)). unfold error_below.
  destruct (only_split E (below t) (below s) error) as [? <-];
    [apply uniform|apply uniform|apply error_integrable|intros h; sides; auto; lra|].
  apply mean_le; auto with integrable. intros h. specialize (large h). sides; lra.
Qed.

Lemma error_never_falls s t : 0 <= s <= t -> t <= 1 -> error_below s <= error_below t.
Proof. intros Hs Ht. pose proof (error_grows 0 s t Hs Ht (fun h _ => Rabs_pos _)). lra. Qed.

Section OnePiece.
Variables (rising : bool) (a b : R).
Hypothesis inside : 0 <= a <= b /\ b <= 1.
Hypothesis monotone : monotone_on rising F a b.

(** Where the wave jumps against the direction of F, the errors on the two sides add up to 1. *)
Lemma error_on_two_cells k : Nat.even k = rising -> a <= INR k * d -> (INR k + 2) * d <= b ->
  d <= error_below ((INR k + 2) * d) - error_below (INR k * d).
Proof.
  intros parity ? ?. set (jump := (INR k + 1) * d).
  assert (S k < n)%nat by (apply INR_lt; rewrite S_INR; nra).
  assert (before : (if rising then 1 - F jump else F jump) * (jump - INR k * d)
                   <= error_below jump - error_below (INR k * d)).
  { apply error_grows; try (unfold jump; lra). intros h cell. unfold error.
    rewrite (wave_on_cell d n k), parity by (auto; lia).
    specialize (monotone h jump ltac:(lra) ltac:(unfold jump; lra)).
    destruct rising; split_Rabs; lra. }
  assert (after : (if rising then F jump else 1 - F jump) * ((INR k + 2) * d - jump)
                  <= error_below ((INR k + 2) * d) - error_below jump).
  { apply error_grows; try (unfold jump; lra). intros h cell. unfold error.
    rewrite (wave_on_cell d n (S k)) by (auto; rewrite S_INR; unfold jump in *; lra).
    rewrite Nat.even_succ, <- Nat.negb_even, parity.
    specialize (monotone jump h ltac:(unfold jump in *; lra) ltac:(lra)).
    destruct rising; simpl; split_Rabs; lra. }
  unfold jump in *. destruct rising; lra.
Qed.

Lemma error_from_cell k : Nat.even k = rising -> a <= INR k * d <= b ->
  (b - INR k * d) / 2 - d <= error_below b - error_below (INR k * d).
Proof.
  destruct (archimedean d (b - INR k * d) positive) as [left near]. revert k near.
  induction left as [|left IH]; intros k near parity ?; [simpl in near; lra|].
  destruct (Rle_dec ((INR k + 2) * d) b) as [fits|].
  - pose proof (error_on_two_cells k parity ltac:(lra) fits). specialize (IH (S (S k))).
    replace (INR (S (S k))) with (INR k + 2) in IH by (rewrite !S_INR; ring). rewrite S_INR in near.
    specialize (IH ltac:(lra) parity). lra.
  - pose proof (error_never_falls (INR k * d) b). lra.
Qed.

Lemma error_on_piece : (b - a) / 2 - 2 * d <= error_below b - error_below a.
Proof.
  destruct (cell_after d a rising) as (k & parity & close); try easy.
  pose proof (error_from_cell k parity). pose proof (error_never_falls a (INR k * d)).
  pose proof (error_never_falls a b). lra.
Qed.
End OnePiece.

Theorem wave_is_missed depth :
  in_pieces depth (fun a b => exists rising, monotone_on rising F a b) 0 1 ->
  1 / 2 - 2 ^ depth * (2 * d) <= mean E (fun h => Rabs (wave d n h - F h)).
Proof.
  assert (summed : forall a b, 0 <= a <= b /\ b <= 1 ->
    in_pieces depth (fun a b => exists rising, monotone_on rising F a b) a b ->
    (b - a) / 2 - 2 ^ depth * (2 * d) <= error_below b - error_below a).
  { induction depth as [|depth IH]; simpl; intros a b inside.
    - intros [rising monotone]. pose proof (error_on_piece rising a b inside monotone). lra.
    - intros (c & ? & first%IH & second%IH); lra. }
  intros pieces%summed; [|lra]. enough (error_below 1 - error_below 0 <= mean E error) by
    (unfold error in *; lra).
  pose proof error_integrable. pose proof (fun t => proj1 (uniform t)).
  unfold error_below. rewrite <- mean_minus by auto with integrable.
  apply mean_le; auto with integrable. intros h. unfold error. sides; split_Rabs; lra.
Qed.
End Error.
