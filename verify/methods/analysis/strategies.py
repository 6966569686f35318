"""Strategies that bring a goal with angles, real powers or a symmetry within reach of the others."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from flint import fmpq

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box, Interval, enclose
from powerproof.verify.kernel.terms import (
    ONE,
    OPERATORS,
    Formula,
    Term,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.analysis.changes import Change
from powerproof.verify.methods.analysis.forms import Form, factors_of
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.subdivision import cut_of
from powerproof.verify.methods.tactics import Proof, Proving

MAX_SIZE = 300
_FORM_WORK = 30
_ANGLES = ("sin", "cos", "tan")
_TRANSCENDENTAL = ("log", "exp", "atan", "tanh", "rpow", *_ANGLES)


def _nodes(goal: Goal, *ops: str) -> list[Term]:
    """The conclusion's terms with these operators, if it is a small comparison of plain terms."""
    terms = [node for node in ordered(goal.conclusion) if isinstance(node, Term)]
    if goal.conclusion.op not in ("lt", "le", "eq") or len(terms) > MAX_SIZE:
        return []
    plain = all(term.op in OPERATORS for term in terms)
    return [term for term in terms if plain and term.op in ops and term.free]


def by_expanding_angles(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """The addition formulas leave a polynomial in the sines and cosines of unrelated angles."""
    if not prover.rlimit or len(angles := _angles(goal)) < 2:
        return None
    with suppress(TooHard):
        form = _form(prover, goal, goal.gap)
        rest = form.quotient(form.top, form.bottom)
        if len(_angles(goal.showing(rest >= 0))) < len(angles):
            return prover.by(["factor", ONE, rest], goal, prover.at_depth(0), screen=True)
    return None


def _angles(goal: Goal) -> set[Term]:
    return {node.args[0] for node in _nodes(goal, *_ANGLES)}


def by_two_bounds(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """Algebra knows few identities of the inverse tangent, but their slopes are algebraic."""
    if not (depth and goal.conclusion.op == "eq" and _nodes(goal, "atan")):
        return None
    left, right = goal.conclusion.args
    bounds = [(bound, prover.at_depth(depth)) for bound in (left <= right, right <= left)]
    return prover.having(bounds, goal, prover.evident)


def by_positive_bases(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """Apart from where its base is 0, a power with a varying exponent is exp(b log a)."""
    powers = [power for power in _nodes(goal, "rpow") if power.args[1].op != "const"]
    if not (powers and prover.rlimit):
        return None
    base, exponent = powers[0].args

    def identity(equation: Goal) -> Proof | None:
        return prover.by(["factor", "1", "0"], equation, prover.at_depth(0))

    def rewritten(positive: Goal) -> Proof | None:
        step = ["rewrite", powers[0], (exponent * base.log()).exp()]
        return prover.by(step, positive, identity, prover.at_depth(depth))

    if prover.evident(goal.showing(base > 0)):
        return rewritten(goal)
    # The other case keeps its power, so it gets no depth with which to come back here.
    return prover.by(["cases", base > 0], goal, rewritten, prover.at_depth(0)) if depth else None


def by_symmetry(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """If scaling or shifting two variables together only scales the gap, one variable is enough."""
    if not (depth and len(goal.conclusion.free) == 2 and _nodes(goal, *_TRANSCENDENTAL)):
        return None
    for change in _changes(goal):
        with suppress(TooHard):
            old = variable(change.old)
            if _separated(
                prover, goal, substitute(goal.gap, {change.old: change.back(old)}), change.old
            ):
                return _changed(prover, goal, change)
    return None


def _changes(goal: Goal) -> Iterator[Change]:
    for x, y in permutations(map(variable, sorted(goal.conclusion.free))):
        if not seems_false(goal.showing(y > 0).formula, goal.box):
            yield Change(x.value, x / y, y.__mul__)
        if x.value < y.value:
            yield Change(x.value, x - y, y.__add__)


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
        (name,) = changed.conclusion.free - goal.conclusion.free
        if not (parts := _separated(prover, changed, changed.gap, name)):
            return None
        scale, rest = parts
        steps = (["factor", sign * scale, sign * rest] for sign in (1, -1))
        return next(filter(None, (prover.by(s, changed, aside, screen=True) for s in steps)), None)

    return prover.having(bounds, goal, partial(change.made, prover, aside=aside, finish=factored))


def _separated(prover: Proving, goal: Goal, gap: Term, name: str) -> tuple[Term, Term] | None:
    """The gap as a term without the variable, times a term in that variable alone."""
    form = _form(prover, goal, gap)
    own = [form.ring.constant(1)] * 2
    for place, polynomial in enumerate((form.top, form.bottom)):
        for factor, count in factors_of(polynomial) if polynomial else ():
            free = form.sum(factor).free
            if name in free and len(free) > 1:
                return None
            own[place] *= factor ** (count * (name in free))
    return form.factored(form.top / own[0], form.bottom / own[1]), form.quotient(*own)


def _form(prover: Proving, goal: Goal, gap: Term) -> Form:
    prover.budget -= _FORM_WORK * len(ordered(gap))
    inside = {name: _inner_point(goal.box[name]) for name in gap.free}
    return Form(gap, partial(_sign, box=inside))


def _inner_point(interval: Interval) -> Interval:
    cut = cut_of(interval)
    point: fmpq = cut_of(Interval(cut, interval.high))
    return Interval(point, point)


def _sign(term: Term, box: Box) -> int:
    value = enclose(term, box, 64)[term]
    return -1 if value and value.high < 0 else 1
