"""If scaling or shifting two variables together only scales the gap, one variable is enough."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import Any

from powerproof.verify.kernel.algebra import TooHard, vanishes
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import (
    ONE,
    Formula,
    Term,
    apply,
    fold,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.analysis.changes import Change
from powerproof.verify.methods.analysis.forms import factors_of
from powerproof.verify.methods.analysis.strategies import TRANSCENDENTAL, form_of, terms_of
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving, Tactic

_DEGREES = (1, 2, 3, -1)
"""Those that the base of a root may have in the scale."""


def by_symmetry(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    if not (depth and len(goal.conclusion.free) == 2 and terms_of(goal, *TRANSCENDENTAL)):
        return None
    for change in _changes(goal):
        changed = substitute(goal.gap, {change.old: change.back(variable(change.old))})
        with suppress(TooHard):
            if _separated(prover, goal, _with_roots_split(changed, change.new), change.old):
                return _where_positive(prover, goal, change)
    return None


def _changes(goal: Goal) -> Iterator[Change]:
    for x, y in permutations(map(variable, sorted(goal.conclusion.free))):
        if not seems_false(goal.showing(y >= 0).formula, goal.box):
            yield Change(x.value, x / y, y.__mul__)
        if x.value < y.value:
            yield Change(x.value, x - y, y.__add__)


def _where_positive(prover: Proving, goal: Goal, change: Change) -> Proof | None:
    """A variable that may be 0 makes a case of its own, in the other variable alone."""
    aside = prover.at_depth(0)
    for x in change.new.args if change.new.op == "div" else ():
        if goal.box[x.value].low == 0 and seems_false(goal.showing(x > 0).formula, goal.box):

            def at_zero(zero: Goal) -> Proof | None:
                return prover.by(["substitute", len(goal.hypotheses)], zero, aside)

            def elsewhere(rest: Goal, x: Term = x) -> Proof | None:
                again = partial(_where_positive, prover, change=change)
                return prover.having([(x > 0, prover.evident)], rest, again)

            return prover.by(["cases", x == 0], goal, at_zero, elsewhere)
    return _changed(prover, goal, change)


def _changed(prover: Proving, goal: Goal, change: Change) -> Proof | None:
    """What the hypotheses say of the new variable is shown first, so that it carries over."""
    aside, new = prover.at_depth(0), change.new
    level = 1 if new.op == "div" else 0
    ladders: list[list[Formula]] = [
        [new > level, new >= level, new > 0, new >= 0],
        [new < level, new <= level, new != level],
    ]
    likely = (
        next((b for b in ladder if not seems_false(goal.showing(b).formula, goal.box)), None)
        for ladder in ladders
    )
    bounds = [(bound, aside) for bound in likely if bound is not None]

    def factored(changed: Goal) -> Proof | None:
        for root in ordered(changed.conclusion):
            if isinstance(root, Term) and (split := _split(root, new)) is not root:
                return prover.by(["rewrite", root, split], changed, _by_logs(prover), factored)
        (name,) = changed.conclusion.free - goal.conclusion.free
        if not (parts := _separated(prover, changed, changed.gap, name)):
            return None
        scale, rest = parts
        steps = (["factor", sign * scale, sign * rest] for sign in (1, -1))
        return next(filter(None, (prover.by(s, changed, aside, screen=True) for s in steps)), None)

    return prover.having(bounds, goal, partial(change.made, prover, aside=aside, finish=factored))


def _by_logs(prover: Proving) -> Tactic:
    return lambda equation: prover.by(["log of sides"], equation, prover.at_depth(0))


def _split(term: Term, new: Term) -> Any:
    """For the new variable u = x / y: sqrt(u y y) as sqrt(u) y, and so with other roots."""
    if new.op != "div" or term.op not in ("sqrt", "rpow") or len(term.args[0].free) < 2:
        return term
    y, exponent = new.args[1], term.args[1] if term.op == "rpow" else ONE / 2
    unscaled = substitute(term.args[0], {y.value: ONE})
    for degree in _DEGREES:
        if vanishes(term.args[0] - unscaled * y**degree):
            return unscaled**exponent * y ** (exponent * degree)
    return term


def _with_roots_split(term: Term, new: Term) -> Term:
    def visit(node: Term, args: list[Term]) -> Any:
        return _split(apply(node.op, *args, value=node.value), new) if args else node

    split: Term = fold(term, visit)[term]
    return split


def _separated(prover: Proving, goal: Goal, gap: Term, name: str) -> tuple[Term, Term] | None:
    """The gap as a term without the variable, times a term in that variable alone."""
    form = form_of(prover, goal, gap)
    own = [form.ring.constant(1)] * 2
    for place, polynomial in enumerate((form.top, form.bottom)):
        for factor, count in factors_of(polynomial) if polynomial else ():
            free = form.sum(factor).free
            if name in free and len(free) > 1:
                return None
            own[place] *= factor ** (count * (name in free))
    return form.factored(form.top / own[0], form.bottom / own[1]), form.quotient(*own)
