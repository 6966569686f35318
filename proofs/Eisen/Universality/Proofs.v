(** Proofs and refutations of Statements.v. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Instances Library.Sums Library.Norms Library.Expectation
  Library.EntryNorms Library.Lebesgue Library.Distributions
  Eisen.Universality.Pieces Eisen.Universality.SquareWave.
From PowerProof Require Export Eisen.Model Eisen.Universality.Statements.
Open Scope R_scope.

Lemma scalar_distance (E : Expectation R) p q :
  mean_distance E norm_sup 1 p q = mean E (fun h => Rabs (p h 0%nat - q h 0%nat)).
Proof. apply mean_ext. intros h. apply Rmax_right, Rabs_pos. Qed.

(** The rate of one link. Definition 1 depends only on the fading, m and P. *)
Definition one_link (E : Expectation R) : Problem R := {|
  fading := E; m := 1; u := 1; r := 0;
  f p h _ := ln (1 + h * p 0%nat);
  g0 x := x 0%nat;
  g x := x;
  X _ := True;
  P p := integrable E (fun h => p h 0%nat) /\ forall h, 0 <= p h 0%nat <= 1
|}.

Lemma one_link_policies E : all_unit_policies (one_link E).
Proof. easy. Qed.

(** * A network of fixed size *)

Theorem epsilon_is_half_the_range_holds : epsilon_is_half_the_range.
Proof.
  intros problem net epsilon [scalar policies] uniform rises close. apply le_epsilon. intros room ?.
  set (depth := hidden_units net (hidden_layers net)).
  assert (0 < 2 ^ depth) by (apply pow_lt; lra).
  set (d := room / (2 * 2 ^ depth)). assert (positive : 0 < d) by (apply Rdiv_lt_0_compat; lra).
  assert (2 ^ depth * (2 * d) = room) by (unfold d; field; lra).
  destruct (archimedean d 1 positive) as [n cells%Rlt_le].
  destruct (close (fun h _ => wave d n h)) as (q & [allowed [theta ->]] & near).
  { apply policies. split; [now apply wave_integrable|apply wave_range]. }
  rewrite scalar, scalar_distance in near. apply policies in allowed as [integrable_network _].
  pose proof (wave_is_missed _ d n _ uniform positive cells integrable_network depth
    (network_has_few_pieces net theta rises)). cbv beta in *. lra.
Qed.

(** The hidden layers of section 4, and a sigmoid. *)
Definition section_4_network : Architecture := {|
  hidden_layers := 2;
  width l := match l with O => 8 | _ => 4 end%nat;
  output z := / (1 + exp (- z))
|}.

Lemma sigmoid_rises : monotone_output section_4_network.
Proof.
  intros a b [ordered| ->]; [|lra]. pose proof (exp_pos (- b)).
  pose proof (exp_increasing (- b) (- a)). apply Rinv_le_contravar; lra.
Qed.

(** With all weights 0 that network puts out 1/2, so the bound is reached. *)
Theorem epsilon_is_half_the_range_instance : has_instance epsilon_is_half_the_range.
Proof.
  exists (one_link lebesgue), section_4_network, (1 / 2).
  split; [easy|]. split; [apply lebesgue_is_uniform|]. split; [apply sigmoid_rises|].
  split; [|easy].
  set (zero := {| weight _ _ _ := 0; bias _ _ := 0 |}).
  assert (half : forall h, network_policy section_4_network zero h 0%nat = 1 / 2).
  { intros h. unfold network_policy, relu_network, affine at 1, times.
    rewrite sum_zero by (intros; apply Rmult_0_l). simpl. rewrite Rplus_0_r, Ropp_0, exp_0. lra. }
  assert (steady : integrable lebesgue (fun h => network_policy section_4_network zero h 0%nat)).
  { now apply (integrable_ext _ _ _ (integrable_const _ (1 / 2))). }
  intros p [Hp range]. exists (network_policy section_4_network zero). split.
  - split; [|eauto]. split; [easy|]. intros h. rewrite half. lra.
  - change (m _) with 1%nat. rewrite scalar_distance.
    apply (mean_between _ _ 0); [now apply integrable_abs, integrable_minus|].
    intros h. rewrite half. specialize (range h). split_Rabs; lra.
Qed.

Theorem fixed_network_is_universal_fails : ~ fixed_network_is_universal.
Proof.
  intros claimed.
  destruct (claimed _ (one_link_policies _) lebesgue_is_uniform)
    as (net & epsilon & rises & small & close).
  apply epsilon_is_half_the_range_holds in close; [lra|easy|apply lebesgue_is_uniform|easy].
Qed.

(** * A network without biases *)

Theorem bias_free_network_is_linear_holds : bias_free_network_is_linear.
Proof.
  intros net theta unbiased.
  assert (passes : forall l z z' h, (forall j, z j = z' j * h) ->
    forall i, affine net theta l z i = affine net theta l z' i * h).
  { intros l z z' h scaled i. unfold affine, times. rewrite unbiased, !Rplus_0_r, <- sum_scale_r.
    apply sum_ext. intros j _. rewrite scaled. ring. }
  assert (layers : forall h, 0 <= h -> forall l i,
    relu_layer net theta l h i = relu_layer net theta l 1 i * h).
  { intros h nonneg. induction l as [|l IH]; intros i; simpl; [ring|].
    rewrite (passes _ _ _ _ IH). unfold Rmax. repeat destruct Rle_dec; nra. }
  eexists. intros h nonneg. unfold relu_network. now rewrite (passes _ _ _ _ (layers h nonneg _)).
Qed.

Theorem bias_free_network_is_linear_instance : has_instance bias_free_network_is_linear.
Proof. now exists section_4_network, {| weight _ i j := INR i - INR j; bias _ _ := 0 |}. Qed.

(** Such a network is monotone in the gain, so it misses a policy that is on only in [2, 3). *)
Theorem network_as_printed_is_universal_fails : ~ network_as_printed_is_universal.
Proof.
  intros claimed. destruct exponential_exists as [E rayleigh].
  destruct (exponential_between E 1 2 rayleigh ltac:(lra)) as [Hlow low].
  destruct (exponential_between E 2 3 rayleigh ltac:(lra)) as [Hmiddle middle].
  destruct (exponential_between E 3 4 rayleigh ltac:(lra)) as [Hhigh high].
  set (least := Rmin (probability E (between 2 3))
                     (Rmin (probability E (between 1 2)) (probability E (between 3 4)))).
  assert (0 < least) by now repeat apply Rmin_pos.
  set (target := only (between 2 3) (fun _ => 1)).
  destruct (claimed _ (one_link_policies E) rayleigh (fun h _ => target h) (least / 4))
    as (net & theta & rises & unbiased & [Hnet _] & near); [|lra|].
  { split; [easy|]. intros h. unfold target. sides; lra. }
  change (m _) with 1%nat in near. rewrite scalar_distance in near. unfold network_policy in *.
  destruct (bias_free_network_is_linear_holds net theta unbiased) as [slope linear].
  assert (never : forall a b, event E (between a b) -> least <= probability E (between a b) ->
    ~ forall h, a <= h < b -> 1 / 2 <= Rabs (target h - relu_network net theta h)).
  { intros a b inside likely far. destruct (only_const E _ (1 / 2) inside) as [Hfloor value].
    enough (mean E (only (between a b) (fun _ => 1 / 2)) <= least / 4) by lra.
    eapply Rle_trans; [|exact near].
    apply mean_le; [easy|now apply integrable_abs, integrable_minus|].
    intros h. specialize (far h). pose proof (Rabs_pos (target h - relu_network net theta h)).
    clearbody target. sides; lra. }
  apply (never 2 3 Hmiddle (Rmin_l _ _)). intros on Hon. apply Rnot_lt_le. intros followed.
  assert (large : 1 / 2 <= output net (slope * on)).
  { rewrite linear in followed by lra. unfold target in followed. revert followed.
    sides; split_Rabs; lra. }
  destruct (Rle_dec 0 slope);
    [apply (never 3 4 Hhigh (Rle_trans _ _ _ (Rmin_r _ _) (Rmin_r _ _)))
    |apply (never 1 2 Hlow (Rle_trans _ _ _ (Rmin_r _ _) (Rmin_l _ _)))];
    intros h off; rewrite linear by lra; pose proof (rises (slope * on) (slope * h) ltac:(nra));
    unfold target; sides; split_Rabs; lra.
Qed.
