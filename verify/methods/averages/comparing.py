"""Proofs by comparison: the gap between the sides is the mean of a term that has the right sign.

That covers linearity, pointwise bounds and inclusion of events. A multiple of w - E[w] may be
added, since its mean is 0. With the multiple from a tangent that gives Jensen's inequality, and
with the one from an event's threshold it gives Markov's, Chebyshev's and Chernoff's.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import sympy

from powerproof.verify.kernel.averages.laws import Law
from powerproof.verify.kernel.averages.moments import slope_of
from powerproof.verify.kernel.averages.nodes import average, standardised
from powerproof.verify.kernel.binders import rewritten
from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    exp,
    log,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.averages.slopes import STANDARD_LAWS, outermost, put, slope_through
from powerproof.verify.methods.averages.symbols import Symbols, Unsolved

Weighted: TypeAlias = list[tuple[Term, Term]]
"""Pairs of a weight and a term."""

_STATISTICS = 2


def comparisons(goal: Goal, name: str, spent: frozenset[Node]) -> Iterator[Step]:
    """Steps worth trying, the plainest first. Averages in `spent` are taken as constants."""
    u, gap, symbols = variable(name), goal.gap, Symbols()
    nodes = [node for node in outermost(gap) if node not in spent]
    for shares in _groups(nodes):
        law, mean = STANDARD_LAWS[kind := next(iter(shares)).value.law]
        with suppress(Unsolved, StatementError):
            weighted = _linearised(gap, shares, symbols)
            rest = symbols.tidied(gap - sum((c * node for c, node in weighted), start=ZERO))
            bodies = [(weight, standardised(node, u)) for weight, node in weighted]
            strict = [[side, mean] for side in "><"] if goal.conclusion.op == "lt" else [None]
            for multiples in _multiples(bodies, u, kind, goal.conclusion.op):
                means = [(symbols.tidied(c), average(w, name, law)) for c, w in multiples]
                pairs = [[*pair] for pair in weighted] + [[-c, node] for c, node in means]
                whole = sum((c * node for c, node in means), start=rest)
                yield from (["average", name, pairs, whole, where] for where in strict)


def _groups(nodes: list[Term]) -> Iterator[dict[Term, Term]]:
    """Averages of one law whose variables to identify, each with the share of it to take.

    Beside a nested average, a plain one can go with the outer variable, the inner one, or both.
    """
    for kind in dict.fromkeys(node.value.law for node in nodes):
        depths = {node: node.value.nesting for node in nodes if node.value.law == kind}
        yield dict.fromkeys(depths, ONE)
        if min(depths.values()) < (most := max(depths.values())):
            yield {node: ONE for node in depths if depths[node] == most}
            yield {node: ONE * depth / most for node, depth in depths.items()}


def _linearised(gap: Term, shares: dict[Term, Term], symbols: Symbols) -> Weighted:
    """That share of the gap's slope in each average."""
    names = {node: variable(f"#{index}") for index, node in enumerate(outermost(gap))}
    plain = rewritten(gap, lambda node, depth: names.get(node))
    back = {name.value: node for node, name in names.items()}
    slopes = {node: share * slope_through(plain, names[node]) for node, share in shares.items()}
    return [(symbols.tidied(substitute(slope, back)), node) for node, slope in slopes.items()]


def _multiples(bodies: list[tuple[Term, Any]], u: Term, kind: str, op: str) -> Iterator[Weighted]:
    """Sums of c w to take from the pointwise term, so that what is left may keep one sign."""
    yield []
    if op == "eq":
        return
    for weight, event in bodies:
        if isinstance(event, Formula):
            yield from ([(weight, bound)] for bound in _above_indicator(event, u, kind))
    if any(isinstance(body, Formula) for _, body in bodies):
        return
    law, mean = STANDARD_LAWS[kind]
    whole = sum((weight * body for weight, body in bodies), start=ZERO)
    varying = _at_inner_means(whole, u)
    yield from _joint_tangent(whole, u, law)
    if slope_of(varying, u.value) is not None:
        return
    slope, x = slope_through(varying, u), variable("#")
    yield [(substitute(slope, {u.value: mean}), u)]
    if varying is not whole:
        yield [(substitute(slope_through(whole, u), {u.value: mean}), u)]
        return
    through = ((w, put(x, w, varying)) for w in _curved(varying, u))
    for w, outer in [(w, outer) for w, outer in through if u.value not in outer.free][:_STATISTICS]:
        yield [(substitute(slope_through(outer, x), {"#": average(w, u.value, law)}), w)]
    if kind == "exponential":
        symbols = Symbols()
        elasticity = symbols.cancelled(symbols.of(u * slope))
        if not symbols.moving(elasticity, u):
            top, bottom = (sympy.Poly(side, symbols.of(u)) for side in sympy.fraction(elasticity))
            if top.degree() == bottom.degree():  # It grows like a logarithm.
                yield [(symbols.term(top.LC() / bottom.LC()), log(u))]
                yield [(substitute(slope, {u.value: mean}), log(u))]
    first, second = (substitute(term, {u.value: ZERO}) for term in (slope, slope_through(slope, u)))
    yield [(first, u)]
    yield [(first, u), (second / 2, u**2)]


def _joint_tangent(whole: Term, u: Term, law: Law) -> Iterator[Weighted]:
    """For a function of one term in an outer and an inner variable, such as x^2 + y^2."""
    inner = [node for node in outermost(whole) if u.value in node.free]
    if len(inner) != 1 or inner[0].op != "expectation" or inner[0].value.nesting > 1:
        return
    v, x = variable(f"{u.value}'"), variable("#")
    flat = put(standardised(inner[0], v), inner[0], whole)
    for w in _curved(flat, v):
        if not {u.value, v.value} & (outer := put(x, w, flat)).free:
            statistic = average(w, v.value, STANDARD_LAWS[inner[0].value.law][0])
            mean = average(statistic, u.value, law)
            yield [(substitute(slope_through(outer, x), {"#": mean}), statistic)]
            return


def _curved(term: Term, u: Term) -> Iterator[Term]:
    parts = (node for node in ordered(term)[:-1] if isinstance(node, Term))
    return (part for part in parts if slope_of(part, u.value) is None)


def _at_inner_means(term: Term, u: Term) -> Term:
    """With each inner random variable at its mean, which is where its own tangent will touch."""

    def replace(node: Any, depth: int) -> Node | None:
        if node.op != "expectation" or u.value not in node.free:
            return None
        return _at_inner_means(standardised(node, STANDARD_LAWS[node.value.law][1]), u)

    return rewritten(term, replace)


def _above_indicator(event: Formula, u: Term, kind: str) -> Iterator[Term]:
    """Terms that may be at least 1 on the event, and are never negative."""
    if event.op not in ("lt", "le") or u.value in event.args[0].free:
        return
    threshold, statistic = event.args
    yield statistic**2 / threshold**2
    yield statistic / threshold
    if kind == "normal" and (slope := slope_of(statistic, u.value)) is not None:
        place = (threshold - substitute(statistic, {u.value: ZERO})) / slope
        yield u**2 / place**2
        yield exp(place * u - place**2)
