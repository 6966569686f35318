"""Whether a formula certainly holds, or certainly fails, on a box or at a point.

There are three answers: True, False, and None for "unknown or undefined". A comparison is True or
False only where both sides are defined. Connectives follow Kleene: False & None is False, so a
hypothesis can guard a log in its conclusion.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import TypeAlias

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.intervals import Box, Interval, add, enclose, multiply, subtract
from powerproof.verify.kernel.terms import (
    CONNECTIVES,
    RELATIONS,
    Formula,
    Node,
    Term,
    UnknownOperator,
    fold,
    has_average,
    ordered,
    substitute,
    variable,
)

Truth: TypeAlias = bool | None
Point: TypeAlias = Mapping[str, Term]
"""A value without variables for each name."""

PRECISIONS = (128, 512, 2048, 8192)
_Gap: TypeAlias = Callable[[Term], Interval | None]


def truth_on(
    formula: Formula,
    box: Box,
    *,
    mean_value: bool = False,
    algebra: bool = False,
    given: tuple[Term, ...] = (),
    refine: _Gap | None = None,
) -> Truth:
    """What plain intervals leave open is tried in mean-value form, as an identity, or by `refine`.

    With `given` terms, the answer is for the points of the box at which they are all zero.
    """
    bits = bits_for(formula, box)
    if mean_value:
        return _truth(formula, box, bits, lambda gap: _centred(gap, box, bits))
    return _truth(
        formula, box, bits, partial(_exact_zero, box=box, given=given) if algebra else refine
    )


def bits_for(formula: Formula, box: Box) -> int:
    ends = [end for name in formula.free if box[name].bounded for end in box[name]]
    heights: list[int] = [end.height_bits() for end in ends]
    return min(PRECISIONS[0] + 2 * max(heights, default=0), PRECISIONS[-1])


def truth_at(formula: Formula, point: Point) -> Truth:
    values = {name: point[name] for name in formula.free}
    if values and all(term.op == "const" for term in values.values()):
        box = {name: Interval(term.value, term.value) for name, term in values.items()}
        if (quick := truth_on(formula, box)) is not None:
            return quick
    return _closed_truth(substitute(formula, values) if values else formula)


@lru_cache(maxsize=64)
def _closed_truth(formula: Formula) -> Truth:
    exact_zero = partial(_exact_zero, box={})
    for bits in PRECISIONS:
        for refine in (None, exact_zero) if bits == PRECISIONS[0] else (exact_zero,):
            if (truth := _truth(formula, {}, bits, refine)) is not None:
                return truth
    return None


def _exact_zero(gap: Term, box: Box, given: tuple[Term, ...] = ()) -> Interval | None:
    """Algebra knows no signs, so it is given t or -t for sqrt(t^2) where intervals tell which."""
    roots = [node for node in ordered(gap) if node.op == "sqrt" and node.args[0].op == "pow"]
    values = enclose(gap, box, PRECISIONS[0]) if roots else {}
    bases = {root: root.args[0].args[0] for root in roots if root.args[0].value == 2}

    def visit(node: Term, args: list[Term]) -> Term:
        value = values[bases[node]] if node in bases else None
        if value and (value.low > 0 or value.high < 0):
            base: Term = args[0].args[0]
            return base if value.low > 0 else -base
        return Term(node.op, *args, value=node.value)

    gap = fold(gap, visit)[gap] if bases else gap
    return Interval(0, 0) if vanishes(gap) or (given and vanishes(gap, given)) else None


def _truth(formula: Formula, box: Box, bits: int, refine: _Gap | None) -> Truth:
    """`refine` may enclose right - left better, and is asked only where both are defined."""
    values = enclose(formula, box, bits)
    truths: dict[Node, Truth] = {}
    for node in _formulas_in(formula):
        if node.op == "defined":
            truths[node] = True if values[node.args[0]] else None
        elif node.op in RELATIONS:
            left, right = (values[side] for side in node.args)
            truths[node] = None
            if left and right:
                truths[node] = compare(node.op, subtract(right, left))
                if truths[node] is None and refine and (gap := refine(node.args[1] - node.args[0])):
                    truths[node] = compare(node.op, gap)
        else:
            truths[node] = connect(node.op, [truths[arg] for arg in node.args])
    return truths[formula]


@lru_cache(maxsize=128)
def _formulas_in(formula: Formula) -> tuple[Formula, ...]:
    return tuple(node for node in ordered(formula) if isinstance(node, Formula))


def compare(op: str, gap: Interval) -> Truth:
    zero, apart = gap.low == 0 == gap.high, gap.low > 0 or gap.high < 0
    holds, fails = {
        "lt": (gap.low > 0, gap.high <= 0),
        "le": (gap.low >= 0, gap.high < 0),
        "eq": (zero, apart),
        "ne": (apart, zero),
    }[op]
    return True if holds else False if fails else None


def connect(op: str, truths: list[Truth]) -> Truth:
    if op not in CONNECTIVES:
        raise UnknownOperator(op)
    if op in ("not", "implies"):
        truths[0] = None if truths[0] is None else not truths[0]
    decisive = op != "and"
    return decisive if decisive in truths else None if None in truths else not decisive


def _centred(term: Term, box: Box, bits: int) -> Interval | None:
    """The mean-value form: the value at the centre, plus each slope times its half-width."""
    if has_average(term) or not all(box[name].bounded for name in term.free):
        return None
    middles = {name: (box[name].low + box[name].high) / 2 for name in sorted(term.free)}
    centre = {name: Interval(middle, middle) for name, middle in middles.items()}
    total = enclose(term, centre, bits)[term]
    for name in centre:
        slope_term = derivative(term, variable(name))
        slope = enclose(slope_term, box, bits)[slope_term]
        if not (total and slope):
            return None
        total = add(total, multiply(slope, subtract(box[name], centre[name])))
    return total
