(** The capacity problem (16): its solution, and how it stands to Assumption 4.

    A gain here is h / v, the channel over the noise. Rates are in nats. *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Library.Expectation Library.EntryNorms
  Library.Distributions.
Open Scope R_scope.

Definition rate {H} (gain power : H -> R) (h : H) : R := ln (1 + gain h * power h).

(** One user's power is non-negative, and it and the rate have means. *)
Definition admissible {H} (E : Expectation H) (gain power : H -> R) : Prop :=
  (forall h, 0 <= power h) /\ integrable E power /\ integrable E (rate gain power).

(** max (0, w / price - 1 / gain), which is 0 where the gain is. *)
Definition water_fill {H} (w price : R) (gain : H -> R) (h : H) : R :=
  if Rle_dec (w * gain h) price then 0 else w / price - 1 / gain h.

(** Water-filling is optimal in (16) for the budget that it spends, under any fading. *)
Definition water_filling : Prop :=
  forall H (E : Expectation H) m (w : vector) (gain p : nat -> H -> R) price,
  let best i := water_fill (w i) price (gain i) in
  nonnegative m w -> 0 < price -> (forall i h, 0 <= gain i h) ->
  (forall i, (i < m)%nat -> admissible E (gain i) (best i) /\ admissible E (gain i) (p i)) ->
  sum m (fun i => mean E (p i)) <= sum m (fun i => mean E (best i)) ->
  sum m (fun i => w i * mean E (rate (gain i) (p i)))
  <= sum m (fun i => w i * mean E (rate (gain i) (best i))).

(** Water-filling and silence are a pair of policies at which both inequalities are equalities. *)
Definition capacity_modulus : Prop :=
  forall H (E : Expectation H) (gain p q : H -> R) price,
  let best := water_fill 1 price gain in
  0 < price -> (forall h, 0 <= gain h) ->
  admissible E gain best -> admissible E gain p -> admissible E gain q ->
  mean E (fun h => Rabs (p h - q h)) <= mean E best ->
  mean E (fun h => Rabs (rate gain p h - rate gain q h)) <= mean E (rate gain best).

(** (9) for one user's rate, with the unit noise and the powers up to 10 of section 4. *)
Definition rate_is_lipschitz (E : Expectation R) (L : R) : Prop :=
  let gain (h : R) := h in
  forall p q, admissible E gain p -> admissible E gain q -> (forall h, p h <= 10 /\ q h <= 10) ->
  mean E (fun h => Rabs (rate gain p h - rate gain q h)) <= L * mean E (fun h => Rabs (p h - q h)).

Definition capacity_is_lipschitz : Prop :=
  forall E, is_exponential E -> exists L, rate_is_lipschitz E L.

Definition capacity_has_no_lipschitz_constant : Prop :=
  forall E L, is_exponential E -> ~ rate_is_lipschitz E L.
