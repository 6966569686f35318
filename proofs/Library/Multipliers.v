(** Strong duality under Slater's condition, for concave functions on a convex set: [multipliers].

    The constraints are priced one at a time, so no separating hyperplane is needed. *)

From Coq Require Import Reals Lra Lia Psatz.
From PowerProof Require Import Library.Sums.
Open Scope R_scope.

Section Multipliers.
Context {Z : Type}.

(** [mix t a b] plays the part of t a + (1 - t) b. *)
Variable mix : R -> Z -> Z -> Z.

Definition convex (C : Z -> Prop) : Prop :=
  forall t a b, 0 <= t <= 1 -> C a -> C b -> C (mix t a b).

Definition concave_on (C : Z -> Prop) (f : Z -> R) : Prop :=
  forall t a b, 0 <= t <= 1 -> C a -> C b -> t * f a + (1 - t) * f b <= f (mix t a b).

Lemma concave_on_part (C D : Z -> Prop) f : concave_on C f -> concave_on (fun z => C z /\ D z) f.
Proof. intros concave t a b ? [? _] [? _]. auto. Qed.

Lemma convex_cut C n (c : nat -> Z -> R) :
  convex C -> (forall i, (i < n)%nat -> concave_on C (c i)) ->
  convex (fun z => C z /\ forall i, (i < n)%nat -> 0 <= c i z).
Proof.
  intros HC concave t a b share [Ha a_meets] [Hb b_meets]. split; [auto|]. intros i inside.
  specialize (concave i inside t a b share Ha Hb).
  specialize (a_meets i inside). specialize (b_meets i inside). nra.
Qed.

Lemma concave_priced C f n price (c : nat -> Z -> R) :
  concave_on C f -> (forall i, (i < n)%nat -> 0 <= price i /\ concave_on C (c i)) ->
  concave_on C (fun z => f z + sum n (fun i => price i * c i z)).
Proof.
  intros Hf terms t a b share Ha Hb. specialize (Hf t a b share Ha Hb).
  induction n as [|n IH]; simpl; [lra|]. specialize (IH ltac:(auto)).
  destruct (terms n) as [? concave]; [lia|]. specialize (concave t a b share Ha Hb). nra.
Qed.

Lemma one_multiplier C f c best slater :
  convex C -> concave_on C f -> concave_on C c -> C slater -> 0 < c slater ->
  (forall z, C z -> 0 <= c z -> f z <= best) ->
  exists price, 0 <= price /\ forall z, C z -> f z + price * c z <= best.
Proof.
  intros HC Hf Hc inside strict optimal.
  (* The prices that the infeasible points call for. *)
  set (needed l := l = 0 \/ exists b, C b /\ c b < 0 /\ f b + l * c b = best).
  assert (affordable : forall a, C a -> 0 < c a -> is_upper_bound needed ((best - f a) / c a)).
  { intros a Ha slack l need. apply (Rmult_le_reg_r (c a)); [easy|].
    replace ((best - f a) / c a * c a) with (best - f a) by (field; lra).
    destruct need as [->|(b & Hb & short & <-)]; [specialize (optimal a Ha); lra|].
    set (t := - c b / (c a - c b)).
    assert (balanced : t * (c a - c b) = - c b) by (unfold t; field; lra).
    assert (0 < t < 1) by (split; nra). assert (share : 0 <= t <= 1) by lra.
    specialize (Hf t a b share Ha Hb). specialize (Hc t a b share Ha Hb).
    specialize (optimal _ (HC t a b share Ha Hb) ltac:(lra)).
    apply (f_equal (Rmult l)) in balanced. apply (Rmult_le_reg_l t); nra. }
  destruct (completeness needed) as (price & above & least);
    [eexists; now apply (affordable slater)|now exists 0; left|].
  exists price. split; [now apply above; left|]. intros z Hz.
  destruct (Req_dec (c z) 0) as [tight|loose]; [rewrite tight; specialize (optimal z Hz); lra|].
  assert ((best - f z) / c z * c z = best - f z) by now field.
  destruct (Rlt_dec (c z) 0).
  - enough ((best - f z) / c z <= price) by nra. apply above. right. exists z.
    repeat split; auto; lra.
  - enough (price <= (best - f z) / c z) by nra. apply least, affordable; auto; lra.
Qed.

Theorem multipliers C n (c : nat -> Z -> R) best slater f :
  convex C -> C slater -> (forall i, (i < n)%nat -> concave_on C (c i)) ->
  (forall i, (i < n)%nat -> 0 < c i slater) -> concave_on C f ->
  (forall z, C z -> (forall i, (i < n)%nat -> 0 <= c i z) -> f z <= best) ->
  exists price, (forall i, (i < n)%nat -> 0 <= price i) /\
  forall z, C z -> f z + sum n (fun i => price i * c i z) <= best.
Proof.
  intros HC inside. revert f. induction n as [|n IH]; intros f concave strict Hf optimal.
  { exists (fun _ => 0). split; [easy|]. intros z Hz. simpl. rewrite Rplus_0_r. now apply optimal. }
  destruct (one_multiplier (fun z => C z /\ forall i, (i < n)%nat -> 0 <= c i z)
    f (c n) best slater)
    as (last & last_nonneg & last_works); auto using concave_on_part.
  { apply convex_cut; auto. }
  { split; [easy|]. intros i ?. apply Rlt_le, strict. lia. }
  { intros z [Hz earlier] met. apply optimal; [easy|]. intros i ?.
    destruct (Nat.eq_dec i n) as [->|]; [easy|apply earlier; lia]. }
  destruct (IH (fun z => f z + last * c n z)) as (price & nonneg & works); auto.
  { intros t a b share Ha Hb. specialize (Hf t a b share Ha Hb).
    specialize (concave n ltac:(lia) t a b share Ha Hb). nra. }
  exists (fun i => if (i =? n)%nat then last else price i). split.
  - intros i ?. destruct (Nat.eqb_spec i n); [easy|apply nonneg; lia].
  - intros z Hz%works. simpl.
    rewrite Nat.eqb_refl, (sum_ext n _ (fun i => price i * c i z)); [lra|].
    intros i ?. destruct (Nat.eqb_spec i n); [lia|easy].
Qed.
End Multipliers.
