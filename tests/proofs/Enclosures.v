(** How test_model_agrees.py evaluates the definitions of Song/Model.v. *)

From Coq Require Import Reals Lra Lia Psatz List.
From Interval Require Tree Float_full Primitive_ops.
From PowerProof Require Import Library.Sums Library.Norms Library.SingularValues.
Open Scope R_scope.

Definition vector_of (entries : list R) : vector := fun i => nth i entries 0.
Definition matrix_of (rows : list (list R)) : matrix := fun i => vector_of (nth i rows nil).

(** The least eigenvalue of the matrix (a, b; b, c). *)
Definition least_eigenvalue (a b c : R) : R := (a + c - sqrt ((a - c) ^ 2 + 4 * b ^ 2)) / 2.

Lemma least_eigenvalue_spec a b c :
  let m := least_eigenvalue a b c in m <= a /\ m <= c /\ (a - m) * (c - m) = b ^ 2.
Proof.
  unfold least_eigenvalue. set (square := (a - c) ^ 2 + 4 * b ^ 2).
  assert (nonneg : 0 <= square) by (pose proof (pow2_ge_0 (a - c)); unfold square; nra).
  pose proof (sqrt_pos square). pose proof (sqrt_sqrt square nonneg).
  set (root := sqrt square) in *. unfold square in *. repeat split; nra.
Qed.

Lemma least_eigenvalue_is_least a b c x y :
  least_eigenvalue a b c * (x * x + y * y) <= a * x * x + 2 * b * x * y + c * y * y.
Proof.
  destruct (least_eigenvalue_spec a b c) as (first & second & singular).
  set (m := least_eigenvalue a b c) in *. destruct first as [below|equal].
  - pose proof (pow2_ge_0 ((a - m) * x + b * y)). apply (Rmult_le_reg_l (a - m)); [lra|].
    assert ((a - m) * (c - m) * y ^ 2 = b ^ 2 * y ^ 2) by now rewrite singular. lra.
  - assert (b = 0) as -> by (rewrite equal in singular; nra). rewrite equal in *. nra.
Qed.

Lemma least_eigenvalue_is_reached a b c :
  exists x y, 0 < x * x + y * y
    /\ a * x * x + 2 * b * x * y + c * y * y = least_eigenvalue a b c * (x * x + y * y).
Proof.
  destruct (least_eigenvalue_spec a b c) as (first & _ & singular).
  set (m := least_eigenvalue a b c) in *. destruct first as [below|equal].
  - exists (- b), (a - m). split; [nra|].
    assert ((a - m) * ((a - m) * (c - m)) = (a - m) * b ^ 2) by now rewrite singular. lra.
  - exists 1, 0. lra.
Qed.

Definition gram (rows : nat) (A : matrix) (i j : nat) : R :=
  dot rows (transpose A i) (transpose A j).

(** [sigma_min] is an infimum, which Interval cannot compute. For two columns it has a formula. *)
Lemma sigma_min_two_columns rows A :
  sigma_min rows 2 A
  = sqrt (least_eigenvalue (gram rows A 0 0) (gram rows A 0 1) (gram rows A 1 1)).
Proof.
  set (a := gram rows A 0 0). set (b := gram rows A 0 1). set (c := gram rows A 1 1).
  assert (stretch : forall v, euclidean rows (times 2 A v)
            = sqrt (a * v 0%nat * v 0%nat + 2 * b * v 0%nat * v 1%nat + c * v 1%nat * v 1%nat)).
  { intros v. unfold euclidean, a, b, c, gram, dot, times, transpose. f_equal. clear.
    induction rows as [|n IH]; cbn [sum] in *; [|rewrite IH]; ring. }
  assert (scaled : forall v, sqrt (least_eigenvalue a b c) * euclidean 2 v
            = sqrt (least_eigenvalue a b c * (v 0%nat * v 0%nat + v 1%nat * v 1%nat))).
  { intros v. rewrite Rmult_comm, (Rmult_comm (least_eigenvalue _ _ _)), sqrt_mult_alt by nra.
    unfold euclidean, dot. simpl. now rewrite Rplus_0_l. }
  apply Rle_antisym.
  - destruct (least_eigenvalue_is_reached a b c) as (x & y & nonzero & reached).
    set (v := vector_of (x :: y :: nil)). apply (Rmult_le_reg_r (euclidean 2 v)).
    + apply sqrt_lt_R0. cbn. lra.
    + eapply Rle_trans; [apply sigma_min_bounds|]. rewrite stretch, scaled. right. now f_equal.
  - apply sigma_min_greatest; [lia|]. intros v. rewrite stretch, scaled.
    apply sqrt_le_1_alt, least_eigenvalue_is_least.
Qed.

Declare Reduction to_arithmetic :=
  cbv -[Rplus Rminus Rmult Rdiv Ropp Rabs IZR pow sqrt exp ln Rmax Rmin sigma_min].
Ltac unfold_model := lazymatch goal with |- ?x = 0 =>
  let plain := eval to_arithmetic in x in change_no_check (plain = 0) end.

(** Interval has neither minimum nor maximum. *)
Lemma Rmax_by_abs a b : Rmax a b = (a + b + Rabs (a - b)) / 2.
Proof. unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.
Lemma Rmin_by_abs a b : Rmin a b = (a + b - Rabs (a - b)) / 2.
Proof. unfold Rmin, Rabs. destruct Rle_dec, Rcase_abs; lra. Qed.

Module I := Float_full.FloatIntervalFull Primitive_ops.PrimitiveFloat.
Module Bounds := Tree.Bnd I.
Import Tree.

(** The arithmetic x as one of Interval's expressions. The tactic [interval] is too slow to read
    a gradient, so we abstract the operations and put Interval's constructors in their place. *)
Ltac expression_of x :=
  lazymatch eval pattern R, IZR, Rplus, Rminus, Rmult, Rdiv, Ropp, Rabs, pow, sqrt, exp, ln in x
  with
  | ?shape _ _ _ _ _ _ _ _ _ _ _ _ =>
      constr:(shape expr (fun n => Econst (Int n))
        (Ebinary Add) (Ebinary Sub) (Ebinary Mul) (Ebinary Div) (Eunary Neg) (Eunary Abs)
        (fun e n => Eunary (PowerInt (Z.of_nat n)) e) (Eunary Sqrt) (Eunary Exp) (Eunary Ln))
  end.

(** On the goal x = 0, which is never proved, print two floats that enclose x. They do so by
    Interval's [Bounds.eval_bnd_correct], since [constr_eq] checks that the expression is x. *)
Ltac print_enclosure :=
  unfold_model;
  repeat lazymatch goal with
    | |- context [sigma_min ?rows _ ?A] => rewrite (sigma_min_two_columns rows A); unfold_model
    | |- context [Rmax ?a ?b] => rewrite (Rmax_by_abs a b)
    | |- context [Rmin ?a ?b] => rewrite (Rmin_by_abs a b)
    end;
  lazymatch goal with |- ?x = _ =>
    let e := expression_of x in
    let meaning := eval to_arithmetic in (eval e nil) in
    constr_eq meaning x;
    let bounds := eval vm_compute in (Bounds.eval_bnd (Primitive_ops.PrimitiveFloat.PtoP 53) e) in
    lazymatch bounds with Float.Ibnd ?low ?high => idtac "enclosure" low "to" high end
  end.
