(** The expectation over a probability space, described by its properties as Daniell did.

    Every probability measure gives an [Expectation], through its Lebesgue integral. The lemmas
    cover linearity, order, sums, and the restriction of a function to an event. *)

From Coq Require Import Reals Lra Lia FunctionalExtensionality ClassicalEpsilon.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums.
Open Scope R_scope.

Record Expectation (H : Type) := {
  integrable : (H -> R) -> Prop;
  mean : (H -> R) -> R;
  of_constant : forall c, integrable (fun _ => c) /\ mean (fun _ => c) = c;
  of_combination : forall f g a b, integrable f -> integrable g ->
    integrable (fun h => a * f h + b * g h) /\
    mean (fun h => a * f h + b * g h) = a * mean f + b * mean g;
  integrable_abs : forall f, integrable f -> integrable (fun h => Rabs (f h));
  mean_nonneg : forall f, integrable f -> (forall h, 0 <= f h) -> 0 <= mean f;
  monotone_convergence : forall (f : nat -> H -> R) (limit : H -> R) bound,
    (forall n, integrable (f n) /\ mean (f n) <= bound) ->
    (forall n h, f n h <= f (S n) h) ->
    (forall h, is_lim_seq (fun n => f n h) (limit h)) ->
    integrable limit /\ mean limit <= bound
}.
Arguments integrable {H}.
Arguments mean {H}.

(** f on the set A, and 0 elsewhere. *)
Definition only {H} (A : H -> bool) (f : H -> R) : H -> R := fun h => if A h then f h else 0.

Definition event {H} (E : Expectation H) A : Prop := integrable E (only A (fun _ => 1)).
Definition probability {H} (E : Expectation H) A : R := mean E (only A (fun _ => 1)).

Definition part_of {H} (B A : H -> bool) : Prop := forall h, B h = true -> A h = true.

Definition non_atomic {H} (E : Expectation H) : Prop :=
  forall A, event E A -> 0 < probability E A ->
  exists B, event E B /\ part_of B A /\ 0 < probability E B < probability E A.

Definition both {H} (A B : H -> bool) h := (A h && B h)%bool.
Definition without {H} (A B : H -> bool) h := (A h && negb (B h))%bool.

Lemma archimedean step far : 0 < step -> exists n, far < INR n * step.
Proof.
  intros positive. destruct (proj2 (is_lim_seq_spec _ _) is_lim_seq_INR (far / step)) as [n large].
  exists n. apply Rlt_div_l; auto.
Qed.

Section Properties.
Context {H : Type} (E : Expectation H).

Lemma integrable_ext f g : integrable E f -> (forall h, f h = g h) -> integrable E g.
Proof. intros Hf same. now rewrite <- (functional_extensionality f g same). Qed.

Lemma mean_ext f g : (forall h, f h = g h) -> mean E f = mean E g.
Proof. intros same. now rewrite (functional_extensionality f g same). Qed.

Lemma integrable_const c : integrable E (fun _ => c).
Proof. apply of_constant. Qed.

Lemma mean_const c : mean E (fun _ => c) = c.
Proof. apply of_constant. Qed.

Lemma combination a f b g k :
  integrable E f -> integrable E g -> (forall h, k h = a * f h + b * g h) ->
  integrable E k /\ mean E k = a * mean E f + b * mean E g.
Proof.
  intros Hf Hg same. rewrite (functional_extensionality _ _ same). now apply of_combination.
Qed.

Lemma integrable_plus f g : integrable E f -> integrable E g -> integrable E (fun h => f h + g h).
Proof. intros. apply (combination 1 f 1 g); auto. intros; ring. Qed.

Lemma integrable_minus f g : integrable E f -> integrable E g -> integrable E (fun h => f h - g h).
Proof. intros. apply (combination 1 f (-1) g); auto. intros; ring. Qed.

Lemma integrable_scale c f : integrable E f -> integrable E (fun h => c * f h).
Proof. intros. apply (combination c f 0 f); auto. intros; ring. Qed.

Lemma mean_plus f g :
  integrable E f -> integrable E g -> mean E (fun h => f h + g h) = mean E f + mean E g.
Proof. intros Hf Hg. destruct (combination 1 f 1 g (fun h => f h + g h) Hf Hg); intros; lra. Qed.

Lemma mean_minus f g :
  integrable E f -> integrable E g -> mean E (fun h => f h - g h) = mean E f - mean E g.
Proof. intros Hf Hg. destruct (combination 1 f (-1) g (fun h => f h - g h) Hf Hg); intros; lra. Qed.

Lemma mean_scale c f : integrable E f -> mean E (fun h => c * f h) = c * mean E f.
Proof. intros Hf. destruct (combination c f 0 f (fun h => c * f h) Hf Hf); intros; lra. Qed.

Lemma mean_le f g :
  integrable E f -> integrable E g -> (forall h, f h <= g h) -> mean E f <= mean E g.
Proof.
  intros Hf Hg below. apply Rminus_le_0. rewrite <- mean_minus by easy.
  apply mean_nonneg; [now apply integrable_minus|]. intros h. specialize (below h). lra.
Qed.

Lemma mean_between f low high :
  integrable E f -> (forall h, low <= f h <= high) -> low <= mean E f <= high.
Proof.
  intros Hf between. rewrite <- (mean_const low), <- (mean_const high).
  split; apply mean_le; auto using integrable_const; apply between.
Qed.

Lemma integrable_max f g :
  integrable E f -> integrable E g -> integrable E (fun h => Rmax (f h) (g h)).
Proof.
  intros. apply (combination (/ 2) (fun h => f h + g h) (/ 2) (fun h => Rabs (f h - g h)));
    auto using integrable_plus, integrable_abs, integrable_minus.
  intros h. unfold Rmax. destruct Rle_dec; split_Rabs; lra.
Qed.

Lemma integrable_min f g :
  integrable E f -> integrable E g -> integrable E (fun h => Rmin (f h) (g h)).
Proof.
  intros. apply (integrable_ext (fun h => f h + g h - Rmax (f h) (g h)));
    auto using integrable_plus, integrable_max, integrable_minus.
  intros h. unfold Rmax, Rmin. destruct Rle_dec; lra.
Qed.

Lemma integrable_sum n (f : nat -> H -> R) :
  (forall i, (i < n)%nat -> integrable E (f i)) -> integrable E (fun h => sum n (fun i => f i h)).
Proof. induction n; simpl; intros; [apply integrable_const|apply integrable_plus; auto]. Qed.

Lemma mean_sum n (f : nat -> H -> R) :
  (forall i, (i < n)%nat -> integrable E (f i)) ->
  mean E (fun h => sum n (fun i => f i h)) = sum n (fun i => mean E (f i)).
Proof.
  induction n as [|n IH]; simpl; intros terms; [apply mean_const|].
  rewrite mean_plus, IH; auto using integrable_sum.
Qed.

(** * Events *)

Lemma event_all : event E (fun _ => true).
Proof. exact (integrable_const 1). Qed.

Lemma probability_range A : event E A -> 0 <= probability E A <= 1.
Proof. intros HA. apply mean_between; [easy|]. intros h. unfold only. destruct A; lra. Qed.

Lemma only_const A c :
  event E A -> integrable E (only A (fun _ => c)) /\
  mean E (only A (fun _ => c)) = c * probability E A.
Proof.
  intros HA. destruct (combination c _ 0 _ (only A (fun _ => c)) HA HA) as [Hc value].
  - intros h. unfold only. destruct A; ring.
  - split; [easy|]. unfold probability. lra.
Qed.

(** [only A w] is the limit of min (w, n) on A. *)
Lemma only_by_truncation A w bound :
  event E A -> integrable E w -> (forall h, 0 <= w h) ->
  mean E w <= bound \/ (probability E A = 0 /\ bound = 0) ->
  integrable E (only A w) /\ mean E (only A w) <= bound.
Proof.
  intros HA Hw nonneg bounded.
  apply (monotone_convergence _ E (fun n h => Rmin (w h) (only A (fun _ => INR n) h))).
  - intros n. destruct (only_const A (INR n) HA) as [Hn value].
    pose proof (integrable_min _ _ Hw Hn) as Hmin. split; [easy|].
    pose proof (mean_le _ _ Hmin Hw (fun _ => Rmin_l _ _)).
    pose proof (mean_le _ _ Hmin Hn (fun _ => Rmin_r _ _)). nra.
  - intros n h. apply Rle_min_compat_l. unfold only. rewrite S_INR. destruct A; lra.
  - intros h. apply (is_lim_seq_ext_loc (fun _ => only A w h)); [|apply is_lim_seq_const].
    destruct (archimedean 1 (w h) Rlt_0_1) as [N large]. exists N. intros n later%le_INR.
    unfold only. destruct A; [rewrite Rmin_left|rewrite Rmin_right]; auto; lra.
Qed.

Lemma integrable_only A f : event E A -> integrable E f -> integrable E (only A f).
Proof.
  intros HA Hf.
  assert (positive : forall w, integrable E w -> integrable E (only A (fun h => Rmax 0 (w h)))).
  { intros w Hw. apply (only_by_truncation A _ (mean E (fun h => Rmax 0 (w h))));
      auto using integrable_max, integrable_const, Rmax_l, Rle_refl. }
  apply (combination 1 _ (-1) _ _ (positive _ Hf) (positive _ (integrable_scale (-1) _ Hf))).
  intros h. unfold only, Rmax. destruct A; repeat destruct Rle_dec; lra.
Qed.

Lemma only_split A B f :
  event E A -> event E B -> integrable E f -> part_of B A ->
  integrable E (only (without A B) f) /\
  mean E (only (without A B) f) = mean E (only A f) - mean E (only B f).
Proof.
  intros HA HB Hf part.
  destruct (combination 1 (only A f) (-1) (only B f) (only (without A B) f));
    auto using integrable_only; [|split; [easy|lra]].
  intros h. specialize (part h). unfold only, without.
  destruct (B h); [rewrite part by easy|destruct (A h)]; simpl; ring.
Qed.

Lemma event_both A B : event E A -> event E B -> event E (both A B).
Proof.
  intros HA HB. apply (integrable_ext _ _ (integrable_only A _ HA HB)).
  intros h. unfold only, both. now destruct A.
Qed.

Lemma event_without A B : event E A -> event E B -> event E (without A B).
Proof.
  intros HA HB. apply (combination 1 _ (-1) _ _ HA (event_both A B HA HB)).
  intros h. unfold only, both, without. destruct A, B; simpl; ring.
Qed.

(** A function that is f on an event and g off it. *)
Lemma switched A f g :
  event E A -> integrable E f -> integrable E g ->
  integrable E (fun h => if A h then f h else g h) /\
  mean E (fun h => if A h then f h else g h) = mean E g + mean E (only A (fun h => f h - g h)).
Proof.
  intros HA Hf Hg.
  destruct (combination 1 g 1 (only A (fun h => f h - g h)) (fun h => if A h then f h else g h));
    auto using integrable_only, integrable_minus; [|split; [easy|lra]].
  intros h. unfold only. destruct A; ring.
Qed.

Lemma two_values A a b :
  event E A -> integrable E (fun h => if A h then a else b) /\
  mean E (fun h => if A h then a else b) = a * probability E A + b * (1 - probability E A).
Proof.
  intros HA. destruct (switched A _ _ HA (integrable_const a) (integrable_const b)) as [Hab ->].
  split; [easy|]. rewrite mean_const, (proj2 (only_const A _ HA)). ring.
Qed.

Lemma integrable_uniform_limit f :
  (forall error, 0 < error -> exists g, integrable E g /\ forall h, Rabs (f h - g h) <= error) ->
  integrable E f.
Proof.
  intros near.
  assert (halves : forall n, 0 < (/ 2) ^ n) by (intros; apply pow_lt; lra).
  destruct (choice _ (fun n => near _ (halves n))) as [g close].
  assert (between : forall n h, f h - (/ 2) ^ n <= g n h <= f h + (/ 2) ^ n).
  { intros n h. pose proof (proj2 (close n) h). split_Rabs; lra. }
  assert (Hg : forall n c, integrable E (fun h => g n h - c)).
  { intros. apply integrable_minus; [apply close|apply integrable_const]. }
  apply (monotone_convergence _ E (fun n h => g n h - 3 * (/ 2) ^ n) f
    (mean E (fun h => g O h - -1))).
  - intros n. split; [easy|]. apply mean_le; auto. intros h.
    pose proof (between n h). pose proof (between O h). pose proof (halves n). simpl in *. lra.
  - intros n h. pose proof (between n h). pose proof (between (S n) h). simpl in *. lra.
  - intros h. apply (is_lim_seq_le_le (fun n => f h - 4 * (/ 2) ^ n) _ (fun _ => f h)).
    + intros n. pose proof (between n h). pose proof (halves n). lra.
    + replace (Finite (f h)) with (Finite (f h - 4 * 0)) by (f_equal; ring).
      apply is_lim_seq_minus', is_lim_seq_mult'; try apply is_lim_seq_const.
      apply is_lim_seq_geom. split_Rabs; lra.
    + apply is_lim_seq_const.
Qed.
End Properties.

Create HintDb integrable.
#[export] Hint Resolve integrable_const integrable_plus integrable_minus integrable_scale
  integrable_abs integrable_max integrable_min integrable_sum integrable_only
  event_all event_both event_without : integrable.

(** The distribution of the random variable X. *)
Definition distribution_of {H K} (E : Expectation H) (X : H -> K) : Expectation K := {|
  integrable f := integrable E (fun h => f (X h));
  mean f := mean E (fun h => f (X h));
  of_constant := of_constant _ E;
  of_combination f g := of_combination _ E _ _;
  integrable_abs f := integrable_abs _ E _;
  mean_nonneg f Hf nonneg := mean_nonneg _ E _ Hf (fun h => nonneg (X h));
  monotone_convergence f limit bound terms rises converges :=
    monotone_convergence _ E (fun n h => f n (X h)) _ bound terms
      (fun n h => rises n (X h)) (fun h => converges (X h))
|}.
