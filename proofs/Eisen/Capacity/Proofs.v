(** Proofs of Statements.v, and the refutation of [capacity_is_lipschitz]. *)

From Coq Require Import Reals Lra Lia Psatz.
From Coquelicot Require Import Coquelicot.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Expectation
  Library.EntryNorms Library.Lebesgue Library.Distributions.
From PowerProof Require Export Eisen.Capacity.Statements.
Open Scope R_scope.

Lemma ln_under_tangent x y : 0 < x -> 0 < y -> ln y <= ln x + (y - x) / x.
Proof.
  intros Hx Hy. pose proof (exp_ineq1_le (ln (y / x))) as tangent.
  rewrite exp_ln, ln_div in tangent by auto using Rdiv_lt_0_compat.
  replace ((y - x) / x) with (y / x - 1) by (field; lra). lra.
Qed.

(** Water-filling maximises the Lagrangian at each h. *)
Lemma water_fill_is_best {H} w price (gain : H -> R) h power :
  0 <= w -> 0 < price -> 0 <= gain h -> 0 <= power ->
  w * ln (1 + gain h * power) - price * power
  <= w * rate gain (water_fill w price gain) h - price * water_fill w price gain h.
Proof.
  intros ? ? ? ?. unfold rate, water_fill. destruct Rle_dec.
  - rewrite Rmult_0_r, Rplus_0_r. pose proof (ln_under_tangent 1 (1 + gain h * power)) as tangent.
    specialize (tangent ltac:(lra) ltac:(nra)). rewrite ln_1 in *. nra.
  - assert (0 < gain h /\ 0 < w) as [] by (split; nra).
    replace (1 + gain h * (w / price - 1 / gain h)) with (w * gain h / price) by (field; lra).
    eapply Rle_trans.
    { apply Rplus_le_compat_r, Rmult_le_compat_l, (ln_under_tangent (w * gain h / price));
        [easy|apply Rdiv_lt_0_compat|]; nra. }
    right. field. lra.
Qed.

Lemma best_on_average {H} (E : Expectation H) w price gain earned power :
  let best := water_fill w price gain in
  0 <= w -> 0 < price -> (forall h, 0 <= gain h /\ 0 <= power h /\ earned h <= rate gain power h) ->
  admissible E gain best -> integrable E earned -> integrable E power ->
  w * mean E earned - price * mean E power <= w * mean E (rate gain best) - price * mean E best.
Proof.
  intros best Hw Hprice pointwise (_ & ? & ?) ? ?.
  rewrite <- !mean_scale, <- !mean_minus by auto with integrable.
  apply mean_le; auto with integrable. intros h. destruct (pointwise h) as (Hgain & Hpower & under).
  eapply Rle_trans; [|exact (water_fill_is_best w price gain h _ Hw Hprice Hgain Hpower)].
  unfold rate in under. nra.
Qed.

Theorem water_filling_holds : water_filling.
Proof.
  intros H E m w gain p price best Hw Hprice Hgain policies budget.
  enough (priced : sum m (fun i => w i * mean E (rate (gain i) (p i)) - price * mean E (p i))
    <= sum m (fun i => w i * mean E (rate (gain i) (best i)) - price * mean E (best i))).
  { rewrite !sum_minus, !sum_scale in priced. nra. }
  apply sum_le. intros i inside. destruct (policies i inside) as (? & ? & ? & ?).
  apply best_on_average; auto using Rle_refl.
Qed.

Lemma rate_is_subadditive gain p q : 0 <= gain -> 0 <= p -> 0 <= q ->
  ln (1 + gain * p) - ln (1 + gain * q) <= ln (1 + gain * Rabs (p - q)).
Proof.
  intros ? ? ?. assert (0 <= gain * q /\ 0 <= gain * Rabs (p - q)) by (split_Rabs; split; nra).
  apply Rle_minus_l. rewrite <- ln_mult by lra. apply ln_le; [nra|].
  assert (gain * (p - q) <= gain * Rabs (p - q)) by (split_Rabs; nra). nra.
Qed.

Theorem capacity_modulus_holds : capacity_modulus.
Proof.
  intros H E gain p q price best Hprice Hgain Hbest (Hp & ? & ?) (Hq & ? & ?) close.
  enough (1 * mean E (fun h => Rabs (rate gain p h - rate gain q h))
          - price * mean E (fun h => Rabs (p h - q h))
          <= 1 * mean E (rate gain best) - price * mean E best) by nra.
  apply best_on_average; auto using Rle_0_1 with integrable.
  intros h. repeat split; auto using Rabs_pos. unfold rate. apply Rabs_le.
  pose proof (rate_is_subadditive _ _ _ (Hgain h) (Hp h) (Hq h)).
  pose proof (rate_is_subadditive _ _ _ (Hgain h) (Hq h) (Hp h)) as back.
  rewrite Rabs_minus_sym in back. lra.
Qed.

(** Sending 1/t while h is in [t, t + 1) earns at least ln 2 there, however large t is. *)
Theorem capacity_has_no_lipschitz_constant_holds : capacity_has_no_lipschitz_constant.
Proof.
  intros E L rayleigh lipschitz. set (t := 2 * Rabs L + 1).
  assert (large : 1 <= t /\ 2 * L < t) by (unfold t; split_Rabs; lra). clearbody t.
  assert (power : 0 < / t <= 1 /\ t * / t = 1).
  { assert (t * / t = 1) by (field; lra). repeat split; nra. }
  destruct (exponential_between E t (t + 1) rayleigh ltac:(lra)) as [window likely].
  set (p := only (between t (t + 1)) (fun _ => / t)).
  assert (silent : forall h : R, rate (fun h => h) (fun _ => 0) h = 0).
  { intros h. unfold rate. now rewrite Rmult_0_r, Rplus_0_r, ln_1. }
  assert (earned : forall h,
    only (between t (t + 1)) (fun h => ln (1 + h * / t)) h = rate (fun h => h) p h).
  { intros h. unfold rate, p, only. destruct between; [easy|symmetry; apply silent]. }
  assert (Hrate : integrable E (rate (fun h => h) p)).
  { refine (integrable_ext _ _ _ _ earned). apply integrable_between; [lra|]. intros h inside.
    split; [apply rayleigh; lra|]. apply continuity_pt_filterlim.
    apply (ex_derive_continuous (fun h => ln (1 + h * / t))). auto_derive. nra. }
  assert (Hsilent : integrable E (rate (fun h => h) (fun _ => 0))).
  { now apply (integrable_ext _ _ _ (integrable_const _ 0)). }
  assert (range : forall h, 0 <= p h <= 1) by (intros h; unfold p; sides; lra).
  assert (spent : mean E (fun h => Rabs (p h - 0)) = / t * probability E (between t (t + 1))).
  { rewrite <- (proj2 (only_const E _ _ window)). apply mean_ext. intros h. specialize (range h).
    fold p. split_Rabs; lra. }
  assert (gained : / 2 * probability E (between t (t + 1))
    <= mean E (fun h => Rabs (rate (fun h => h) p h - rate (fun h => h) (fun _ => 0) h))).
  { rewrite <- (proj2 (only_const E _ _ window)). apply mean_le; auto with integrable.
    intros h. rewrite silent, <- earned. eapply Rle_trans; [|apply Rle_abs].
    pose proof ln_lt_2. sides; try lra. pose proof (ln_le 2 (1 + h * / t) ltac:(lra) ltac:(nra)).
    lra. }
  apply (Rlt_not_le (/ 2 * probability E (between t (t + 1)))
    (L * mean E (fun h => Rabs (p h - 0)))).
  { rewrite spent. assert (L * / t < / 2) by nra. nra. }
  apply (Rle_trans _ _ _ gained), lipschitz.
  - repeat split; [apply range|now apply only_const|easy].
  - repeat split; auto using Rle_refl with integrable.
  - intros h. specialize (range h). lra.
Qed.

Theorem capacity_is_lipschitz_fails : ~ capacity_is_lipschitz.
Proof.
  intros claimed. destruct exponential_exists as [E rayleigh]. destruct (claimed E rayleigh) as [L].
  now apply (capacity_has_no_lipschitz_constant_holds E L).
Qed.

(** * Instances *)

Theorem capacity_has_no_lipschitz_constant_instance :
  has_instance capacity_has_no_lipschitz_constant.
Proof. destruct exponential_exists as [E rayleigh]. now exists E, 1000. Qed.

(** The gain is 1/4 or 2. At the price 1/2, water-filling sends 0 or 3/2, and 3/4 on average. *)
Definition two_gains (h : R) : R := if below (1 / 2) h then 1 / 4 else 2.

Lemma by_two_gains (F : R -> R) :
  integrable lebesgue (fun h => F (two_gains h)) /\
  mean lebesgue (fun h => F (two_gains h)) = (F (1 / 4) + F 2) / 2.
Proof.
  destruct (lebesgue_is_uniform (1 / 2)) as [weak half].
  destruct (two_values _ _ (F (1 / 4)) (F 2) weak) as [HF value].
  assert (same : forall h, (if below (1 / 2) h then F (1 / 4) else F 2) = F (two_gains h)).
  { intros h. unfold two_gains. now destruct below. }
  split; [exact (integrable_ext _ _ _ HF same)|].
  rewrite <- (mean_ext _ _ _ same), value, half; lra.
Qed.

Lemma two_gains_nonneg h : 0 <= two_gains h.
Proof. unfold two_gains. destruct below; lra. Qed.

Lemma steady_admissible c : 0 <= c -> admissible lebesgue two_gains (fun _ => c).
Proof.
  split; [easy|].
  split; [apply integrable_const|apply (by_two_gains (fun gain => ln (1 + gain * c)))].
Qed.

Lemma water_fill_admissible : admissible lebesgue two_gains (water_fill 1 (1 / 2) two_gains).
Proof.
  split; [intros h; unfold water_fill, two_gains; destruct below, Rle_dec; lra|]. split.
  - apply (by_two_gains (water_fill 1 (1 / 2) id)).
  - apply (by_two_gains (rate id (water_fill 1 (1 / 2) id))).
Qed.

Lemma water_fill_spends : mean lebesgue (water_fill 1 (1 / 2) two_gains) = 3 / 4.
Proof.
  etransitivity; [apply (by_two_gains (water_fill 1 (1 / 2) id))|].
  unfold water_fill, id. repeat destruct Rle_dec; lra.
Qed.

Theorem water_filling_instance : has_instance water_filling.
Proof.
  exists R, lebesgue, 2%nat, (fun _ => 1), (fun _ => two_gains), (fun _ _ => 3 / 4), (1 / 2).
  split; [intros ? ?; lra|]. split; [lra|]. split; [auto using two_gains_nonneg|]. split.
  - intros i _. split; [apply water_fill_admissible|apply steady_admissible; lra].
  - rewrite water_fill_spends, mean_const. auto with real.
Qed.

Theorem capacity_modulus_instance : has_instance capacity_modulus.
Proof.
  exists R, lebesgue, two_gains, (fun _ => 1), (fun _ => 1 / 2), (1 / 2).
  split; [lra|]. split; [apply two_gains_nonneg|]. split; [apply water_fill_admissible|].
  do 2 (split; [apply steady_admissible; lra|]).
  rewrite water_fill_spends, mean_const. split; [split_Rabs; lra|easy].
Qed.
