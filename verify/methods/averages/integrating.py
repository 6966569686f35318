"""Proofs that an average exists, and that it equals its closed form."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import Any

from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import ONE, ZERO, Node
from powerproof.verify.methods.averages.closed_forms import Branch, ClosedForm
from powerproof.verify.methods.averages.regions import Fact
from powerproof.verify.methods.tactics import Proof, Proving, Tactic, written


def new_name(goal: Goal, letter: str) -> str:
    return next(name for index in count() if (name := f"${letter}{index}") not in goal.box)


def in_full(step: Any, goal: Goal) -> Any:
    """The step, with the terms in its nested lists written out too."""
    if isinstance(step, list):
        return [in_full(part, goal) for part in step]
    return written(step, goal) if isinstance(step, Node) else step


def side_condition(prover: Proving, goal: Goal) -> Proof | None:
    return prover.evident(goal) or prover.prove(goal, 0) or prover.prove(goal, 1)


def existence(prover: Proving, goal: Goal) -> Proof | None:
    """For a goal that says that an average is defined."""
    name, side = new_name(goal, "w"), partial(side_condition, prover)
    quickly = prover.by(["integrable", name, True], goal, side, prover.evident)
    return (
        quickly
        or prover.by(["integrable", name, False], goal, side)
        or prover.by(["integrable", name, True], goal, side)
    )


def following(prover: Proving, script: Iterable[Any], goal: Goal, finish: Tactic) -> Proof | None:
    """Do what a region's script says, and then finish. The finish comes first, as it may well fail.

    A fact that cannot be proved is left out, since the rest may do without it.
    """
    parts: list[tuple[Step, Callable[[], Proof | None]]] = []
    for action in script:
        is_fact = isinstance(action, Fact)
        step = ["have", action.formula] if is_fact else ["rewrite", action.node, action.value]
        needed, rest = premises(goal, step := in_full(step, goal))
        if not is_fact:
            tactic = _branch if isinstance(action, Branch) else _integrated
            parts.append((step, partial(tactic, prover, action, needed)))
        elif not prover.evident(needed) and (found := _fact(prover, action, needed)):
            parts.append((step, found.copy))
        else:
            continue
        goal = rest
    if not (last := finish(goal)):
        return None
    whole: Proof = []
    for step, prove in parts:
        if not (proof := prove()):
            return None
        whole += [step, *proof]
    return whole + last


def _fact(prover: Proving, fact: Fact, goal: Goal) -> Proof | None:
    side = partial(side_condition, prover)
    by_form = prover.by(["factor", ONE, fact.form], goal, side, side, prover.evident)
    return by_form or side(goal)


def _branch(prover: Proving, branch: Branch, goal: Goal) -> Proof | None:
    """In the case that cannot occur, the assumptions make the two branches equal."""
    side = partial(side_condition, prover)

    def equal(case: Goal) -> Proof | None:
        steps = (["factor", ONE, ZERO], ["factor", 2 * ONE, branch.value])
        proofs = (prover.by(step, case, side) for step in steps)
        return prover.evident(case) or next(filter(None, proofs), None) or side(case)

    return prover.by(["kink", branch.node], goal, side, equal)


def _integrated(prover: Proving, closed: ClosedForm, goal: Goal) -> Proof | None:
    side = partial(side_condition, prover)
    step = ["integrate", closed.name, closed.cuts, [piece.how for piece in closed.pieces]]
    scripts = (partial(following, prover, piece.script, finish=side) for piece in closed.pieces)
    return prover.by(in_full(step, goal), goal, *scripts, side)
