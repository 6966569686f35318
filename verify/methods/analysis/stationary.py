"""Exact equations for a point where two sides touch, from the factors of their slopes.

x^6 - 4x^3 + 4 touches zero without crossing it, and no part of it crosses anything. But its slope
has the factor x^3 - 2, which does cross zero there, and which the kernel finds to divide the gap.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from powerproof.verify.kernel.algebra import Polynomial, TooHard
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.intervals import Box, Interval, enclose
from powerproof.verify.kernel.terms import OPERATORS, ZERO, Term, ordered, substitute, variable
from powerproof.verify.methods.analysis.forms import Form, factors_of
from powerproof.verify.methods.cases import Case, Condition
from powerproof.verify.methods.floats import to_float

MAX_NODES = 200
MAX_VARIABLES = 4
_NEAR = 0.03
"""How far a factor's zero may be from the point, as a share of the coordinate or of 1."""


def stationary_equations(gap: Term, point: Mapping[str, Term]) -> Case:
    """For each variable, a factor of the gap's slope that is zero near the point, if any is."""
    nodes = ordered(gap)
    if len(nodes) > MAX_NODES or len(gap.free) > MAX_VARIABLES:
        return ()
    if any(node.op not in OPERATORS for node in nodes):
        return ()
    box = {name: Interval(value.value, value.value) for name, value in point.items()}
    equations = []
    for name in sorted(gap.free):
        with suppress(TooHard):
            form = Form(derivative(gap, variable(name)), lambda term: _sign(term, box))
            nearby = sorted(_nearby_factors(form, name, box), key=lambda pair: pair[0])
            if not nearby:
                continue
            if (value := _solved(form, nearby[0][1], name)) is not None:
                rest = stationary_equations(substitute(gap, {name: value}), point)
                return (Condition("eq", variable(name), value), *rest)
            equations.append(Condition("eq", form.sum(nearby[0][1]), ZERO))
    return tuple(equations)


def _nearby_factors(form: Form, name: str, box: Box) -> Iterator[tuple[float, Polynomial]]:
    """Factors that one short step of Newton's method would make zero, and that step's length."""
    for factor, _ in factors_of(form.top) if form.top else ():
        term = form.sum(factor)
        value, slope = _value(term, box), _value(derivative(term, variable(name)), box)
        if abs(value) < _NEAR * abs(slope) * max(1, abs(to_float(box[name].low))):
            yield abs(value / slope), factor


def _solved(form: Form, factor: Polynomial, name: str) -> Term | None:
    """The variable's value, if the factor is linear in it."""
    holding = [index for index in form.atoms_in(factor) if name in form.atom(index).free]
    if len(holding) > 1 or form.atom(holding[0]).op != "var" or factor.degrees()[holding[0]] > 1:
        return None
    constant, coefficient = (form.coefficient(factor, holding[0], degree) for degree in (0, 1))
    return form.quotient(-constant, coefficient)


def _value(term: Term, box: Box) -> float:
    value = enclose(term, box, 128)[term]
    return to_float(value.low) if value else float("nan")


def _sign(term: Term, box: Box) -> int:
    return -1 if _value(term, box) < 0 else 1
