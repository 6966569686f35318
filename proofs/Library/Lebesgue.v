(** The Lebesgue integral on [0, 1], as an [Expectation]. It shows that non-atomic ones exist.

    Following Stone, a function is integrable if it differs from continuous functions by
    arbitrarily [small] ones. The result is [lebesgue], and [lebesgue_extends_riemann]. *)

From Coq Require Import Reals Lra Lia Psatz Classical ClassicalEpsilon FunctionalExtensionality.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Sums Library.Expectation.
Open Scope R_scope.

(** * The Riemann integral of continuous functions *)

Definition riemann (g : R -> R) : R := RInt g 0 1.

Lemma continuous_is_riemann g a b : continuity g -> ex_RInt g a b.
Proof. intros Hg. apply (ex_RInt_continuous g). intros. apply continuity_pt_filterlim, Hg. Qed.

Lemma continuous_const c : continuity (fun _ => c).
Proof. now apply continuity_const. Qed.

Lemma continuous_abs g : continuity g -> continuity (fun x => Rabs (g x)).
Proof. intros Hg. exact (continuity_comp g Rabs Hg Rcontinuity_abs). Qed.

Lemma continuous_combination a f b g :
  continuity f -> continuity g -> continuity (fun x => a * f x + b * g x).
Proof. intros Hf Hg. apply continuity_plus; now apply continuity_scal. Qed.

Lemma continuous_sum n (g : nat -> R -> R) :
  (forall k, continuity (g k)) -> continuity (fun x => sum n (fun k => g k x)).
Proof. intros Hg. induction n; simpl; [apply continuous_const|now apply continuity_plus]. Qed.

Local Hint Resolve continuous_is_riemann continuous_const continuous_abs continuous_combination
  continuous_sum : core.

Lemma RInt_of_constant a b c : RInt (fun _ => c) a b = (b - a) * c :> R.
Proof. exact (RInt_const a b c). Qed.

Lemma riemann_const c : riemann (fun _ => c) = c.
Proof. unfold riemann. rewrite RInt_of_constant. ring. Qed.

Lemma riemann_combination a f b g : continuity f -> continuity g ->
  riemann (fun x => a * f x + b * g x) = a * riemann f + b * riemann g.
Proof.
  intros Hf Hg. apply is_RInt_unique, (is_RInt_plus (fun x => a * f x) (fun x => b * g x));
    [apply (is_RInt_scal f), (RInt_correct f)|apply (is_RInt_scal g), (RInt_correct g)]; auto.
Qed.

Lemma riemann_le f g : continuity f -> continuity g ->
  (forall x, 0 <= x <= 1 -> f x <= g x) -> riemann f <= riemann g.
Proof. intros Hf Hg below. apply RInt_le; auto with real. intros. apply below. lra. Qed.

Lemma riemann_sum n (g : nat -> R -> R) : (forall k, continuity (g k)) ->
  riemann (fun x => sum n (fun k => g k x)) = sum n (fun k => riemann (g k)).
Proof.
  intros Hg. induction n as [|n IH]; simpl; [apply riemann_const|].
  rewrite <- IH, <- (Rmult_1_l (riemann (g n))), <- (Rmult_1_l (riemann (fun x => sum n _))).
  rewrite <- riemann_combination by auto. f_equal. extensionality x. ring.
Qed.

Lemma dini (s : nat -> R -> R) :
  (forall n, continuity (s n)) -> (forall n m x, (n <= m)%nat -> s n x <= s m x) ->
  (forall x, exists n, 0 < s n x) -> exists n, forall x, 0 <= x <= 1 -> 0 < s n x.
Proof.
  intros Hs rises eventually_positive.
  set (reached b := b <= 1 /\ exists n, forall x, 0 <= x <= b -> 0 < s n x).
  assert (start : reached (-1)) by (split; [|exists O; intros]; lra).
  destruct (completeness reached) as (top & above & least); [now exists 1; intros b []|eauto|].
  destruct (eventually_positive top) as [n positive].
  destruct (proj1 (continuity_pt_locally _ _) (Hs n top) (mkposreal _ positive)) as [[r Hr] near].
  assert (exists b, reached b /\ top - r < b) as (b & (_ & m & before) & close).
  { apply NNPP. intros none. enough (top <= top - r) by lra.
    apply least. intros b Hb. apply Rnot_lt_le. eauto. }
  assert (further : forall x, 0 <= x <= top + r / 2 -> 0 < s (n + m)%nat x).
  { intros x inside. destruct (Rle_dec x b).
    - apply (Rlt_le_trans _ (s m x)); [apply before; lra|apply rises; lia].
    - apply (Rlt_le_trans _ (s n x)); [|apply rises; lia].
      assert (Rabs (s n x - s n top) < s n top); [|split_Rabs; lra].
      apply near. change (Rabs (x - top) < r). split_Rabs; lra. }
  exists (n + m)%nat. intros x inside. apply further.
  destruct (Rle_dec (top + r / 2) 1); [|lra].
  enough (top + r / 2 <= top) by lra. apply above. split; eauto.
Qed.

(** * Small functions *)

(** |f| is under the limit of rising continuous functions whose integrals are at most c. *)
Record covers (s : nat -> R -> R) (f : R -> R) (c : R) : Prop := {
  cover_continuous : forall n, continuity (s n);
  cover_nonneg : forall n x, 0 <= s n x;
  cover_rises : forall n m x, (n <= m)%nat -> s n x <= s m x;
  cover_integral : forall n, riemann (s n) <= c;
  cover_reaches : forall x y, y < Rabs (f x) -> exists n, y < s n x
}.
Definition small f c := exists s, covers s f c.

Lemma small_continuous g : continuity g -> (forall x, 0 <= g x) -> small g (riemann g).
Proof.
  intros Hg nonneg. exists (fun _ => g). split; auto with real.
  intros x y. rewrite Rabs_pos_eq by easy. now exists O.
Qed.

Lemma small_combination a f b g k c d total :
  small f c -> small g d -> 0 <= a -> 0 <= b ->
  (forall x, Rabs (k x) <= a * Rabs (f x) + b * Rabs (g x)) -> a * c + b * d <= total ->
  small k total.
Proof.
  intros [s [? s_nonneg s_rises s_integral s_reaches]].
  intros [t [? t_nonneg t_rises t_integral t_reaches]].
  intros Ha Hb under fits. exists (fun n x => a * s n x + b * t n x). split; auto.
  - intros n x. specialize (s_nonneg n x). specialize (t_nonneg n x). nra.
  - intros n m x later. specialize (s_rises n m x later). specialize (t_rises n m x later). nra.
  - intros n. rewrite riemann_combination by easy.
    specialize (s_integral n). specialize (t_integral n). nra.
  - intros x y lower. specialize (under x). set (room := (Rabs (k x) - y) / (a + b + 1)).
    assert (0 < room) by (apply Rdiv_lt_0_compat; lra).
    assert (room * (a + b + 1) = Rabs (k x) - y) by (unfold room; field; lra).
    destruct (s_reaches x (Rabs (f x) - room)) as [n ?]; [lra|].
    destruct (t_reaches x (Rabs (g x) - room)) as [m ?]; [lra|]. exists (n + m)%nat.
    specialize (s_rises n (n + m)%nat x ltac:(lia)).
    specialize (t_rises m (n + m)%nat x ltac:(lia)).
    nra.
Qed.

Lemma small_plus f g k c d total : small f c -> small g d ->
  (forall x, Rabs (k x) <= Rabs (f x) + Rabs (g x)) -> c + d <= total -> small k total.
Proof.
  intros Hf Hg under fits. apply (small_combination 1 f 1 g k c d); auto; try lra.
  intros x. specialize (under x). lra.
Qed.

Lemma small_under f k c : small f c -> (forall x, Rabs (k x) <= Rabs (f x)) -> small k c.
Proof.
  intros Hf under. apply (small_combination 1 f 0 f k c c); auto; try lra.
  intros x. specialize (under x). lra.
Qed.

Lemma small_series (d : nat -> R -> R) (c : nat -> R) f total :
  (forall k, small (d k) (c k)) -> (forall n, sum n c <= total) ->
  (forall x y, y < Rabs (f x) -> exists n, y < sum n (fun k => Rabs (d k x))) -> small f total.
Proof.
  intros terms fits reaches. destruct (choice _ terms) as [s cover].
  assert (rises : forall n n' m m' x, (n <= n')%nat -> (m <= m')%nat ->
    sum n (fun k => s k m x) <= sum n' (fun k => s k m' x)).
  { intros n n' m m' x longer later. induction longer as [|n' _ IH]; simpl.
    - apply sum_le. intros. now apply cover.
    - pose proof (cover_nonneg _ _ _ (cover n') m' x). lra. }
  exists (fun n x => sum n (fun k => s k n x)). split; auto.
  - intros n. apply continuous_sum. intros. apply cover.
  - intros n x. apply sum_nonneg. intros. apply cover.
  - intros n. rewrite riemann_sum by (intros; apply cover).
    eapply Rle_trans; [|apply (fits n)]. apply sum_le. intros. apply cover.
  - intros x y [n lower]%reaches.
    enough (exists m, y < sum n (fun k => s k m x)) as [m ?].
    { exists (n + m)%nat. eapply Rlt_le_trans; [eassumption|apply rises; lia]. }
    revert y lower. induction n as [|n IH]; simpl; intros y lower; [now exists O|].
    set (room := (sum n (fun k => Rabs (d k x)) + Rabs (d n x) - y) / 2).
    destruct (cover_reaches _ _ _ (cover n) x (Rabs (d n x) - room)) as [m ?]; [unfold room; lra|].
    destruct (IH (y - Rabs (d n x) + room)) as [m' ?]; [unfold room; lra|]. exists (m + m')%nat.
    pose proof (rises n n m' (m + m')%nat x ltac:(lia) ltac:(lia)).
    pose proof (cover_rises _ _ _ (cover n) m (m + m')%nat x ltac:(lia)). lra.
Qed.

Lemma small_bounds_riemann g c : continuity g -> small g c -> riemann g <= c.
Proof.
  intros Hg [s [Hs _ rises bounded reaches]]. apply le_epsilon. intros room positive.
  destruct (dini (fun n x => 1 * (1 * s n x + -1 * g x) + 1 * room)) as [n above]; auto.
  - intros n m x later. specialize (rises n m x later). lra.
  - intros x. destruct (reaches x (g x - room)) as [n ?]; [split_Rabs; lra|]. exists n. lra.
  - apply (Rle_trans _ (riemann (fun x => 1 * s n x + 1 * room))).
    + apply riemann_le; auto. intros x inside%above. lra.
    + rewrite riemann_combination, riemann_const by auto. specialize (bounded n). lra.
Qed.

(** * The integral *)

Definition near (f g : R -> R) c := continuity g /\ small (fun x => f x - g x) c.
Definition summable f := forall c, 0 < c -> exists g, near f g c.
Definition is_integral f v := forall g c, near f g c -> riemann g - c <= v <= riemann g + c.
Definition integral f := epsilon (inhabits 0) (is_integral f).

Lemma near_agree f g c g' c' : near f g c -> near f g' c' -> riemann g - c <= riemann g' + c'.
Proof.
  intros [Hg close] [Hg' close'].
  enough (riemann (fun x => 1 * g x + -1 * g' x) <= c + c') as bound.
  { rewrite riemann_combination in bound by easy. lra. }
  apply small_bounds_riemann, (small_plus _ _ _ _ _ _ close close'); auto with real.
  intros x. split_Rabs; lra.
Qed.

Lemma integral_near f : summable f -> is_integral f (integral f).
Proof.
  intros Hf. unfold integral. apply epsilon_spec. destruct (Hf 1 Rlt_0_1) as [g1 close1].
  destruct (completeness (fun v => exists g c, near f g c /\ v = riemann g - c))
    as (v & above & least); [|eauto|].
  - exists (riemann g1 + 1). intros v (g & c & close & ->). now apply (near_agree f).
  - exists v. intros g c close. split; [apply above; eauto|].
    apply least. intros ? (g' & c' & close' & ->). now apply (near_agree f).
Qed.

Lemma integral_by_approximation f v :
  (forall c, 0 < c -> exists g, near f g c /\ v - c <= riemann g <= v + c) ->
  summable f /\ integral f = v.
Proof.
  intros approximable. assert (Hf : summable f) by (intros c (g & ? & _)%approximable; eauto).
  split; [easy|].
  apply Rle_antisym; apply le_epsilon; intros c positive;
    (destruct (approximable (c / 2)) as (g & close%(integral_near f Hf) & value); lra).
Qed.

Lemma integral_continuous g : continuity g -> summable g /\ integral g = riemann g.
Proof.
  intros Hg. apply integral_by_approximation. intros c positive. exists g.
  repeat split; auto; try lra. rewrite <- (riemann_const c).
  apply (small_under (fun _ => c)); [apply small_continuous; auto with real|].
  intros x. split_Rabs; lra.
Qed.

Lemma integral_const c : summable (fun _ => c) /\ integral (fun _ => c) = c.
Proof. destruct (integral_continuous (fun _ => c)) as [? ->]; auto using riemann_const. Qed.

Lemma integral_combination f g a b : summable f -> summable g ->
  summable (fun x => a * f x + b * g x) /\
  integral (fun x => a * f x + b * g x) = a * integral f + b * integral g.
Proof.
  intros Hf Hg. apply integral_by_approximation. intros c positive.
  pose proof (Rabs_pos a). pose proof (Rabs_pos b). set (d := c / (Rabs a + Rabs b + 1)).
  assert (Hd : 0 < d) by (apply Rdiv_lt_0_compat; lra).
  assert (d * (Rabs a + Rabs b + 1) = c) by (unfold d; field; lra).
  destruct (Hf d Hd) as [f' f_near], (Hg d Hd) as [g' g_near].
  pose proof (integral_near f Hf _ _ f_near). pose proof (integral_near g Hg _ _ g_near).
  destruct f_near as [? f_small], g_near as [? g_small].
  exists (fun x => a * f' x + b * g' x). split; [split; [auto|]|].
  - apply (small_combination (Rabs a) _ (Rabs b) _ _ _ _ _ f_small g_small); try lra.
    intros x. rewrite <- !Rabs_mult. split_Rabs; lra.
  - rewrite riemann_combination by easy. clearbody d. split_Rabs; split; nra.
Qed.

Lemma integral_minus f g : summable f -> summable g ->
  summable (fun x => f x - g x) /\ integral (fun x => f x - g x) = integral f - integral g.
Proof.
  intros Hf Hg. destruct (integral_combination f g 1 (-1) Hf Hg).
  replace (fun x => f x - g x) with (fun x => 1 * f x + -1 * g x) by (extensionality x; ring).
  split; [easy|lra].
Qed.

Lemma near_abs f g c : near f g c -> near (fun x => Rabs (f x)) (fun x => Rabs (g x)) c.
Proof.
  intros [Hg close]. split; [auto|]. apply (small_under _ _ _ close).
  intros x. apply Rabs_triang_inv2.
Qed.

Lemma summable_abs f : summable f -> summable (fun x => Rabs (f x)).
Proof. intros Hf c [g close%near_abs]%Hf. eauto. Qed.

Lemma near_nonneg f c : summable f -> (forall x, 0 <= f x) -> 0 < c ->
  exists g, near f g c /\ forall x, 0 <= g x.
Proof.
  intros Hf nonneg [g close%near_abs]%Hf. exists (fun x => Rabs (g x)).
  split; [|auto using Rabs_pos]. replace f with (fun x => Rabs (f x)); [easy|].
  extensionality x. now apply Rabs_pos_eq.
Qed.

Lemma integral_nonneg f : summable f -> (forall x, 0 <= f x) -> 0 <= integral f.
Proof.
  intros Hf nonneg. apply le_epsilon. intros c positive.
  destruct (near_nonneg f c) as (g & close & g_nonneg); auto.
  pose proof (integral_near f Hf g c close). enough (0 <= riemann g) by lra.
  rewrite <- (riemann_const 0). apply riemann_le; auto. apply close.
Qed.

Lemma small_by_integral f c :
  summable f -> (forall x, 0 <= f x) -> 0 < c -> small f (integral f + c).
Proof.
  intros Hf nonneg positive.
  destruct (near_nonneg f (c / 2)) as (g & close & g_nonneg); auto; [lra|].
  pose proof (integral_near f Hf g _ close). destruct close as [Hg close].
  apply (small_plus _ _ _ _ _ _ close (small_continuous g Hg g_nonneg)); [|lra].
  intros x. split_Rabs; lra.
Qed.

Section MonotoneConvergence.
Variables (f : nat -> R -> R) (limit : R -> R) (bound : R).
Hypothesis terms : forall n, summable (f n) /\ integral (f n) <= bound.
Hypothesis rises : forall n x, f n x <= f (S n) x.
Hypothesis converges : forall x, is_lim_seq (fun n => f n x) (limit x).

Lemma tail_is_small N top c : (forall n, integral (f n) <= top) -> 0 < c ->
  small (fun x => limit x - f N x) (top - integral (f N) + c).
Proof.
  intros bounded positive. set (level k := integral (f (k + N)%nat) - c * (/ 2) ^ k).
  assert (halves : forall k, 0 < c * (/ 2) ^ k) by (intros; apply Rmult_lt_0_compat, pow_lt; lra).
  apply (small_series (fun k x => f (S k + N)%nat x - f (k + N)%nat x)
    (fun k => level (S k) - level k)).
  - intros k. destruct (integral_minus (f (S k + N)%nat) (f (k + N)%nat)) as [Hd value];
      try apply terms.
    replace (level (S k) - level k) with
      (integral (fun x => f (S k + N)%nat x - f (k + N)%nat x) + c * (/ 2) ^ S k)
      by (rewrite value; unfold level; simpl; lra).
    apply small_by_integral; auto. intros x. apply -> Rminus_le_0. apply rises.
  - intros n. rewrite sum_telescope. unfold level. simpl.
    specialize (bounded (n + N)%nat). specialize (halves n). lra.
  - intros x y. pose proof (is_lim_seq_incr_compare _ _ (converges x) (fun n => rises n x) N).
    rewrite Rabs_pos_eq by lra. intros lower%Rminus_lt_0.
    destruct (proj2 (is_lim_seq_spec _ _) (converges x) (mkposreal _ lower)) as [n close].
    specialize (close (n + N)%nat ltac:(lia)). exists n.
    eapply Rlt_le_trans; [|apply sum_le; intros; apply Rle_abs].
    rewrite (sum_telescope n (fun k => f (k + N)%nat x)). simpl in *. split_Rabs; lra.
Qed.

Lemma limit_near c : 0 < c -> exists g, near limit g c /\ riemann g <= bound + c.
Proof.
  intros positive.
  destruct (completeness (fun v => exists n, v = integral (f n))) as (top & above & least).
  { exists bound. intros v [n ->]. apply terms. }
  { now exists (integral (f O)), O. }
  assert (exists N, top - c / 3 < integral (f N)) as [N late].
  { apply NNPP. intros none. enough (top <= top - c / 3) by lra.
    apply least. intros v [n ->]. apply Rnot_lt_le. eauto. }
  destruct (terms N) as [HN bounded]. destruct (HN (c / 3)) as [g close]; [lra|].
  pose proof (integral_near _ HN _ _ close). destruct close as [Hg close].
  exists g. repeat split; [easy| |lra].
  eapply (small_plus _ _ _ _ _ _ close); [apply (tail_is_small N top (c / 3))| |lra].
  - intros n. apply above. eauto.
  - lra.
  - intros x. cbv beta. split_Rabs; lra.
Qed.

Lemma integral_of_limit : summable limit /\ integral limit <= bound.
Proof.
  assert (Hlimit : summable limit) by (intros c (g & close & _)%limit_near; eauto).
  split; [easy|]. apply le_epsilon. intros c positive.
  destruct (limit_near (c / 2)) as (g & close%(integral_near _ Hlimit) & bounded); lra.
Qed.
End MonotoneConvergence.

Definition lebesgue : Expectation R := {|
  integrable := summable;
  mean := integral;
  of_constant := integral_const;
  of_combination := integral_combination;
  integrable_abs := summable_abs;
  mean_nonneg := integral_nonneg;
  monotone_convergence := integral_of_limit
|}.

Theorem lebesgue_extends_riemann g :
  continuity g -> integrable lebesgue g /\ mean lebesgue g = RInt g 0 1.
Proof. apply integral_continuous. Qed.
