(** Does the semi-supervised objective (14) remove the trap of Claim 1? The paper offers it as a
    remedy and proves nothing about it. Here both samples count in the rate and both have their
    true labels, and the constraints are those of (4). *)

From Coq Require Import Reals.
From PowerProof Require Import Library.Sums Library.Norms Song.Model Song.Stationary.
From PowerProof Require Import Song.Claim1.Statements.
Open Scope R_scope.

(** Minus (14), where [strength] is the paper's lambda. *)
Definition semi_supervised_loss (strength : R) (h P : matrix) : R :=
  UL_loss two_users 2 h P + strength * SL_loss 2 2 true_labels P.

(** A worse local minimum still has the wrong user on in the first sample, at some power x. That is
    the power of (6), or less if 4 lambda > 1, and then its rate is lower too. *)
Definition trap_remains (strength : R) (h : matrix) : Prop :=
  exists x global local,
    0 < x <= 1 /\ (x = 1 /\ 4 * strength <= 1 \/ 2 * strength * x * (1 + x) = 1)
    /\ predicts h global true_labels /\ predicts h local (two (two x 0) (two 1 0))
    /\ two_solutions h (semi_supervised_loss strength h) global local.

(** On our example the trap survives every lambda up to 4. The paper trains with lambda = 1. *)
Definition regulariser_keeps_trap : Prop :=
  forall strength, 0 < strength <= 4 -> trap_remains strength (example 10).

(** Whatever lambda is, the trap survives on some channels with (22) and (23). *)
Definition no_strength_suffices : Prop :=
  forall strength, 0 < strength ->
    exists h, constructed h /\ has_true_labels h /\ trap_remains strength h.

(** From lambda = 5 on, every stationary solution on our example predicts the true labels. *)
Definition regulariser_removes_trap : Prop :=
  forall strength W, 5 <= strength ->
    let h := example 10 in
    stationary_weights 2 2 1 (semi_supervised_loss strength h) (outputs h) W ->
    predicts h W true_labels.
