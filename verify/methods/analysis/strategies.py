"""Strategies that give a goal with angles or real powers a simpler shape."""

from contextlib import suppress
from functools import partial
from typing import Any

from flint import fmpq

from powerproof.verify.kernel.algebra import TooHard
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box, Interval, enclose
from powerproof.verify.kernel.terms import (
    ONE,
    OPERATORS,
    ZERO,
    Formula,
    Term,
    ordered,
)
from powerproof.verify.methods.analysis.forms import Form
from powerproof.verify.methods.subdivision import cut_of
from powerproof.verify.methods.tactics import Proof, Proving

MAX_SIZE = 300
_FORM_WORK = 30
_ANGLES = ("sin", "cos", "tan")
TRANSCENDENTAL = ("log", "exp", "atan", "tanh", "rpow", *_ANGLES)
_PRODUCTS = ("mul", "div", "pow")


def terms_of(goal: Goal, *ops: str) -> list[Term]:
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
        form = form_of(prover, goal, goal.gap)
        rest = form.quotient(form.top, form.bottom)
        if len(_angles(goal.showing(rest >= 0))) < len(angles):
            return prover.by(["factor", ONE, rest], goal, prover.at_depth(0), screen=True)
    return None


def _angles(goal: Goal) -> set[Term]:
    return {node.args[0] for node in terms_of(goal, *_ANGLES)}


def by_two_bounds(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """Algebra knows few identities of the inverse tangent, but their slopes are algebraic."""
    if not (depth and goal.conclusion.op == "eq" and terms_of(goal, "atan")):
        return None
    left, right = goal.conclusion.args
    bounds = [(bound, prover.at_depth(depth)) for bound in (left <= right, right <= left)]
    return prover.having(bounds, goal, prover.evident)


def by_positive_bases(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """Apart from where its base is 0, a power with a varying exponent is exp(b log a)."""
    powers = [power for power in terms_of(goal, "rpow") if power.args[1].op != "const"]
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


def by_logs_of_sides(prover: Proving, goal: Goal, depth: int) -> Proof | None:
    """Two products of real powers compare as their logs do, which are sums."""
    if goal.conclusion.op == "eq" or not any(map(_is_real_power, terms_of(goal, "rpow", "exp"))):
        return None
    difference = goal.gap
    while difference.op in ("derivative", "named"):
        difference = difference.args[-1]
    if difference.op != "sub" or not all(map(_has_power_as_factor, difference.args)):
        return None
    large, small = difference.args
    if not prover.evident(goal.showing((small > 0) & (large > 0))):
        return None

    def as_sums(compared: Goal) -> Proof | None:
        step = ["factor", ONE, _log_of(large) - _log_of(small)]
        return prover.by(step, compared, prover.at_depth(0), prover.evident, prover.at_depth(depth))

    def by_logs(lemma: Goal) -> Proof | None:
        return prover.by(["log of sides"], lemma, as_sums)

    return prover.having(
        [(Formula(goal.conclusion.op, small, large), by_logs)], goal, prover.evident
    )


def _is_real_power(term: Term) -> bool:
    return term.op == "rpow" or (term.op == "exp" and any(n.op == "log" for n in ordered(term)))


def _has_power_as_factor(term: Term) -> bool:
    return _is_real_power(term) or (
        term.op in _PRODUCTS and any(map(_has_power_as_factor, term.args))
    )


def _log_of(term: Term) -> Any:
    """The log of a product, as a sum. The kernel checks that each factor is positive."""
    match term.op:
        case "mul":
            return _log_of(term.args[0]) + _log_of(term.args[1])
        case "div":
            return _log_of(term.args[0]) - _log_of(term.args[1])
        case "pow" if term.value % 2:
            return term.value * _log_of(term.args[0])
        case "rpow":
            return term.args[1] * _log_of(term.args[0])
        case "exp":
            return term.args[0]
    return ZERO if term is ONE else term.log()


def form_of(prover: Proving, goal: Goal, gap: Term) -> Form:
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
