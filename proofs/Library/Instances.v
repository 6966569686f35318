(** A theorem whose hypotheses cannot be met says nothing. [has_instance S] says that some values
    meet all the hypotheses of the statement [S] at once. It is computed from [S]:

      forall x, H1 -> forall y, H2 -> C     becomes     exists x, H1 /\ exists y, H2 /\ True. *)

Ltac hypotheses_of statement :=
  lazymatch statement with
  | forall name : ?A, _ =>
      let x := fresh name in
      let sort := type of A in
      let others := constr:(fun x : A => ltac:(
        let rest := lazymatch statement with
                    | forall y : _, @?rest y => eval cbv beta in (rest x) end in
        let met := hypotheses_of rest in exact met)) in
      lazymatch constr:((sort, others)) with
      | (Prop, fun _ => ?met) => constr:(A /\ met)
      | _ => constr:(ex others)
      end
  | let y := ?value in @?rest y =>
      let next := eval cbv beta in (rest value) in hypotheses_of next
  | _ => constr:(True)
  end.

(** The proposition behind a name: a definition's body, or a theorem's type. *)
Ltac statement_of name :=
  lazymatch type of name with
  | Prop => eval red in name
  | ?stated => stated
  end.

Notation has_instance name :=
  ltac:(let stated := statement_of name in let met := hypotheses_of stated in exact met)
  (only parsing).
