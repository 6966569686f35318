(** Distributions on the real line.

    The uniform and exponential distributions exist ([lebesgue_is_uniform], [exponential_exists]).
    A variable with a density on an interval leaves no atoms ([density_is_non_atomic]). A continuous
    function is integrable between two points ([integrable_between]). *)

From Coq Require Import Reals Lra Lia Psatz Classical.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Expectation Library.Lebesgue.
Open Scope R_scope.

Definition below (t h : R) : bool := if Rlt_dec h t then true else false.

(** The interval [a, b). *)
Definition between (a b : R) : R -> bool := without (below b) (below a).

(** Uniform on [0, 1]. *)
Definition is_uniform (E : Expectation R) : Prop :=
  forall t, event E (below t) /\ (0 <= t <= 1 -> probability E (below t) = t).

(** Exponential with mean 1: the gain of a Rayleigh channel. *)
Definition is_exponential (E : Expectation R) : Prop :=
  forall t, 0 < t -> event E (below t) /\ probability E (below t) = 1 - exp (- t).

(** A Riemann integrable density on [a, b]. *)
Definition has_density (E : Expectation R) (density : R -> R) (a b : R) : Prop :=
  a <= b /\ is_RInt density a b 1 /\
  forall t, a <= t <= b -> event E (below t) /\ is_RInt density a t (probability E (below t)).

(** Decides on which side of each end a point lies. *)
Ltac sides := unfold only, between, without, both, below in *; repeat destruct Rlt_dec; simpl.

Lemma probability_between E a b : a <= b -> event E (below a) -> event E (below b) ->
  event E (between a b) /\
  probability E (between a b) = probability E (below b) - probability E (below a).
Proof. intros. apply only_split; auto with integrable. intros h. sides; auto; lra. Qed.

Lemma uniform_between E a b : is_uniform E -> 0 <= a <= b -> b <= 1 ->
  event E (between a b) /\ probability E (between a b) = b - a.
Proof.
  intros uniform ? ?. destruct (uniform a), (uniform b), (probability_between E a b); try easy.
  split; [easy|lra].
Qed.

Lemma exponential_between E a b : is_exponential E -> 0 < a < b ->
  event E (between a b) /\ 0 < probability E (between a b).
Proof.
  intros exponential ?. destruct (exponential a ltac:(lra)), (exponential b ltac:(lra)).
  destruct (probability_between E a b); try easy; try lra.
  pose proof (exp_increasing (- b) (- a)). split; [easy|lra].
Qed.

Lemma by_small_steps (Q : R -> Prop) a b step : 0 < step -> a <= b -> Q a ->
  (forall s t, a <= s <= t -> t <= b -> t - s <= step -> Q s -> Q t) -> Q b.
Proof.
  intros positive ordered start advance. destruct (archimedean step (b - a) positive) as [n far].
  enough (forall t, a <= t <= b -> t - a <= INR n * step -> Q t) as all by (apply all; lra).
  clear far. induction n as [|n IH]; intros t inside reached.
  - simpl in reached. now replace t with a by lra.
  - rewrite S_INR in reached. destruct (Rle_dec (t - a) step).
    + apply (advance a); auto; lra.
    + apply (advance (t - step)); try apply IH; lra.
Qed.

Lemma integrable_between E f a b :
  a <= b -> (forall t, a <= t <= b -> event E (below t) /\ continuity_pt f t) ->
  integrable E (only (between a b) f).
Proof.
  intros ordered regular. apply integrable_uniform_limit. intros error positive.
  destruct (Heine f _ (compact_P3 a b) (fun t inside => proj2 (regular t inside))
    (mkposreal _ positive)) as [[step Hstep] close]. simpl in close.
  pattern b. apply (by_small_steps _ a b (step / 2)); try lra.
  - exists (fun _ => 0). split; [apply integrable_const|]. intros h. sides; split_Rabs; lra.
  - intros s t ? ? ? (g & Hg & near). exists (fun h => if between s t h then f s else g h). split.
    + apply (switched E _ (fun _ => f s)); auto with integrable.
      apply event_without; apply regular; lra.
    + intros h. specialize (near h). specialize (close h s).
      sides; simpl in near; try lra. apply Rlt_le, close; split_Rabs; lra.
Qed.

(** * Atoms *)

Lemma density_is_spread E density a b : has_density E density a b ->
  exists most, 0 < most /\ forall s t, a <= s <= t -> t <= b ->
  probability E (below t) - probability E (below s) <= most * (t - s).
Proof.
  intros (ordered & total & cumulative).
  destruct (ex_RInt_ub density a b (ex_intro _ _ total)) as [most bounded].
  rewrite Rmin_left, Rmax_right in bounded by easy.
  exists (Rabs most + 1). split; [split_Rabs; lra|]. intros s t ? ?.
  destruct (cumulative s) as [_ up_to_s%(is_RInt_swap density)], (cumulative t) as [_ up_to_t];
    try lra.
  pose proof (is_RInt_Chasles density _ _ _ _ _ up_to_s up_to_t) as stretch.
  apply (norm_RInt_le_const density s t _ most) in stretch; [|easy|intros; apply bounded; lra].
  change (Rabs (- probability E (below s) + probability E (below t)) <= (t - s) * most) in stretch.
  split_Rabs; nra.
Qed.

Theorem density_is_non_atomic {H} (E : Expectation H) (X : H -> R) density a b :
  has_density (distribution_of E X) density a b -> non_atomic E.
Proof.
  intros dense A HA positive. destruct (density_is_spread _ _ _ _ dense) as (most & ? & spread).
  destruct dense as (ordered & total & cumulative). set (F := distribution_of E X) in *.
  set (upto t := both A (fun h => below t (X h))).
  assert (Hupto : forall t, a <= t <= b -> event E (upto t)).
  { intros t inside. apply event_both; [easy|now apply (cumulative t)]. }
  (* Both differences below are means of pointwise comparable functions. *)
  assert (grows : forall B C D G, event E B -> event E C -> event E D -> event E G ->
    (forall h, only B (fun _ => 1) h - only C (fun _ => 1) h
               <= only D (fun _ => 1) h - only G (fun _ => 1) h) ->
    probability E B - probability E C <= probability E D - probability E G).
  { intros. unfold probability. rewrite <- !mean_minus by easy.
    apply mean_le; auto with integrable. }
  assert (ends : probability F (below a) = 0 /\ probability F (below b) = 1).
  { destruct (cumulative a ltac:(lra)) as [_ <-%(is_RInt_unique density)].
    destruct (cumulative b ltac:(lra)) as [_ <-%(is_RInt_unique density)].
    split; [apply (RInt_point a density)|now apply is_RInt_unique]. }
  apply NNPP. intros atom. enough (null : probability E (upto b) <= 0).
  { assert (probability E (fun _ => true) = 1) by apply (mean_const E 1).
    enough (probability E A - probability E (upto b)
            <= probability E (fun _ => true) - probability F (below b)) by lra.
    apply (grows _ _ _ (fun h => below b (X h))); auto with integrable real.
    - apply (cumulative b); lra.
    - intros h. unfold upto. sides; destruct (A h); simpl; lra. }
  pattern b. apply (by_small_steps _ a b (probability E A / 2 / most)); try easy.
  - apply Rdiv_lt_0_compat; lra.
  - rewrite <- (proj1 ends). apply (mean_le E); [apply Hupto|apply (cumulative a)|]; try lra.
    intros h. unfold upto. sides; destruct (A h); simpl; lra.
  - intros s t ? ? short%Rle_div_r null; [|easy]. apply Rnot_lt_le. intros nonzero.
    apply atom. exists (upto t). repeat split; [apply Hupto; lra|now intros h []%andb_prop|easy|].
    enough (probability E (upto t) - probability E (upto s)
            <= probability F (below t) - probability F (below s)) by (specialize (spread s t); lra).
    apply (grows _ _ (fun h => below t (X h)) (fun h => below s (X h)));
      [apply Hupto|apply Hupto|apply (cumulative t)|apply (cumulative s)|]; try lra.
    intros h. unfold upto. sides; destruct (A h); simpl; lra.
Qed.

Lemma uniform_has_density E : is_uniform E -> has_density E (fun _ => 1) 0 1.
Proof.
  assert (length : forall t : R, is_RInt (fun _ => 1) 0 t t).
  { intros t. replace t with ((t - 0) * 1) at 2 by ring. exact (is_RInt_const 0 t 1). }
  intros uniform. split; [lra|]. split; [easy|]. intros t inside.
  destruct (uniform t) as [? ->]; auto.
Qed.

Lemma uniform_is_non_atomic E : is_uniform E -> non_atomic E.
Proof.
  intros uniform%uniform_has_density. exact (density_is_non_atomic E (fun h => h) _ _ _ uniform).
Qed.

(** * Existence *)

(** max (0, min (1, slope (t - h))), written so that it is plainly continuous. *)
Definition ramp slope t h := (1 + Rabs (slope * (t - h)) - Rabs (slope * (t - h) - 1)) / 2.

Lemma ramp_continuous slope t : continuity (ramp slope t).
Proof.
  unfold ramp. apply continuity_mult; [|apply continuous_const].
  apply continuity_minus; [apply continuity_plus; [apply continuous_const|]|];
    apply continuous_abs; reg.
Qed.

Lemma ramp_area slope t s : 0 <= slope -> 0 <= s <= t -> t <= 1 ->
  RInt (ramp slope t) 0 1 <= t /\ (1 <= slope * (t - s) -> s <= RInt (ramp slope t) 0 1).
Proof.
  intros ? ? ?. pose proof (fun a b => continuous_is_riemann _ a b (ramp_continuous slope t)).
  pose proof (fun c a b => continuous_is_riemann _ a b (continuous_const c)).
  split; [rewrite <- (RInt_Chasles (ramp slope t) 0 t 1) by easy
         |intros steep; rewrite <- (RInt_Chasles (ramp slope t) 0 s 1) by easy].
  - apply (Rle_trans _ (RInt (fun _ => 1) 0 t + RInt (fun _ => 0) t 1));
      [|rewrite !RInt_of_constant; lra].
    apply Rplus_le_compat; apply RInt_le; auto; try lra; intros; unfold ramp; split_Rabs; nra.
  - apply (Rle_trans _ (RInt (fun _ => 1) 0 s + RInt (fun _ => 0) s 1));
      [rewrite !RInt_of_constant; lra|].
    apply Rplus_le_compat; apply RInt_le; auto; try lra; intros; unfold ramp; split_Rabs; nra.
Qed.

Lemma below_by_ramps t bound : (forall n, mean lebesgue (ramp (INR n) t) <= bound) ->
  event lebesgue (below t) /\ probability lebesgue (below t) <= bound.
Proof.
  intros bounded. apply (monotone_convergence _ lebesgue (fun n => ramp (INR n) t)).
  - intros n. split; [apply lebesgue_extends_riemann, ramp_continuous|easy].
  - intros n h. rewrite S_INR. pose proof (pos_INR n). unfold ramp.
    destruct (Rle_dec h t); split_Rabs; nra.
  - intros h. eapply is_lim_seq_ext_loc; [|apply is_lim_seq_const]. unfold ramp. sides.
    + destruct (archimedean (t - h) 1) as [N ?]; [lra|]. exists N. intros n ?%le_INR.
      split_Rabs; nra.
    + exists O. intros k _. pose proof (pos_INR k). split_Rabs; nra.
Qed.

Theorem lebesgue_is_uniform : is_uniform lebesgue.
Proof.
  intros t. pose proof (fun slope => lebesgue_extends_riemann _ (ramp_continuous slope t)) as ramps.
  assert (Hbelow : event lebesgue (below t)).
  { apply (below_by_ramps t 1). intros n. apply (mean_between _ _ 0); [apply ramps|].
    intros h. unfold ramp. split_Rabs; lra. }
  split; [easy|]. intros inside. apply Rle_antisym.
  - apply below_by_ramps. intros n. rewrite (proj2 (ramps _)).
    apply (ramp_area _ t 0); auto using pos_INR; lra.
  - apply le_epsilon. intros room positive. pose proof (probability_range _ _ Hbelow).
    destruct (Rle_dec t room) as [|larger]; [lra|].
    destruct (archimedean room 1 positive) as [n steep].
    pose proof (pos_INR n). destruct (ramp_area (INR n) t (t - room)) as [_ area]; try lra.
    rewrite <- (proj2 (ramps _)) in area.
    enough (mean lebesgue (ramp (INR n) t) <= probability lebesgue (below t)) by lra.
    apply mean_le; [apply ramps|easy|]. intros h. unfold ramp. sides; split_Rabs; nra.
Qed.

Theorem exponential_exists : exists E, is_exponential E.
Proof.
  set (gain u := if below 1 u then - ln (1 - u) else 0).
  exists (distribution_of lebesgue gain). intros t positive.
  assert (0 < exp (- t) < 1)
    by (split; [apply exp_pos|rewrite <- exp_0; apply exp_increasing; lra]).
  destruct (uniform_between lebesgue (1 - exp (- t)) 1 lebesgue_is_uniform) as [strong size];
    try lra.
  destruct (combination lebesgue 1 _ (-1) _ (fun u => only (below t) (fun _ => 1) (gain u))
    (integrable_const _ 1) strong) as [Hweak value].
  - intros u. unfold only, between, without, gain, below. destruct (Rlt_dec u 1); [|sides; lra].
    pose proof (ln_increasing (exp (- t)) (1 - u)). pose proof (ln_le (1 - u) (exp (- t))).
    rewrite ln_exp in *. sides; lra.
  - split; [exact Hweak|]. rewrite mean_const in value. unfold probability in *. simpl in *. lra.
Qed.
