"""Taylor models: a term on a box, as a polynomial in all its variables with a bounded error.

Intervals forget that two terms depend on the same variables, so exp(x + y) - exp(x) exp(y) looks
wide on any box. The polynomials of the two models cancel, and only their errors remain.

Each variable is its middle plus u times half its width, for a u in [-1, 1]. Each u comes with a
factor s = 1, so that the power of s in a monomial is its degree.
"""

from typing import Any, NamedTuple

from flint import arb, arb_series, fmpq, fmpq_mpoly_ctx

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.germs import SERIES, expanding
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box, Interval, enclose, interval_of
from powerproof.verify.kernel.terms import Term, fold
from powerproof.verify.kernel.truth import truth_on

MAX_DEGREE = 8
MAX_VARIABLES = 5
_BITS = 96
_MAX_HEIGHT = 10_000
"""Bits in a coefficient."""


class Model(NamedTuple):
    polynomial: Polynomial
    error: fmpq


class _Unbounded(Exception):
    pass


def shows(goal: Goal, degree: int) -> bool:
    if not (0 < degree <= MAX_DEGREE and len(goal.formula.free) <= MAX_VARIABLES):
        return False
    return truth_on(goal.formula, goal.box, refine=lambda gap: span(gap, goal.box, degree)) is True


def span(term: Term, box: Box, degree: int) -> Interval | None:
    """Bounds on the term's values, if intervals show that it is defined on the whole box."""
    models = _Models(term, box, degree)
    try:
        with expanding(degree + 2, _BITS):
            return _span(fold(term, models.of)[term]) if models.ranges[term] else None
    except _Unbounded:
        return None


class _Models:
    def __init__(self, term: Term, box: Box, degree: int) -> None:
        self.degree, self.ranges = degree, enclose(term, box, _BITS)
        self.ring = fmpq_mpoly_ctx.get(("u", len(term.free) + 1), "lex")
        s, *units = self.ring.gens()
        self.units = {name: s * u for name, u in zip(sorted(term.free), units, strict=True)}
        self.too_high = s ** (degree + 1)

    def of(self, node: Term, args: list[Model]) -> Model:
        if node.op == "var":
            middle, reach = self.flat(self.ranges[node])
            return Model(middle + reach * self.units[node.value], fmpq(0))
        try:
            model = self.combined(node, *args) if node.free else None
        except _Unbounded:
            model = None
        return model or self.flat(self.ranges[node])

    def combined(self, node: Term, *args: Model) -> Model | None:
        a, b = args[0], args[-1]
        match node.op:
            case "named" | "derivative":
                return b
            case "neg":
                return _negated(a)
            case "add" | "sub":
                return _sum(a, b if node.op == "add" else _negated(b))
            case "mul":
                return self.product(a, b)
            case "div":
                return self.product(a, self.composed(arb_series.inv, b))
            case "pow":
                return self.composed(lambda series: series**node.value, a)
            case "rpow":
                return self.composed(
                    SERIES["exp"], self.product(b, self.composed(SERIES["log"], a))
                )
            case "abs":
                low, high = _span(a)
                if low < 0 < high:
                    return self.flat(Interval(fmpq(0), max(-low, high)))
                return a if low >= 0 else _negated(a)
            case "exp" | "log" | "sqrt" | "sin" | "cos" | "tan" | "atan" | "tanh" | "erf":
                return self.composed(SERIES[node.op], a)
        return None

    def flat(self, interval: Any) -> Model:
        if not (interval and interval.bounded):
            raise _Unbounded
        low, high = interval
        return Model(self.ring.constant((low + high) / 2), (high - low) / 2)

    def product(self, a: Model, b: Model) -> Model:
        dropped, kept = divmod(a.polynomial * b.polynomial, self.too_high)
        sizes = _size(a.polynomial), _size(b.polynomial)
        error = _size(dropped) + sizes[0] * b.error + (sizes[1] + b.error) * a.error
        bound = interval_of(arb(error))
        if not bound.bounded or max(size.height_bits() for size in sizes) > _MAX_HEIGHT:
            raise _Unbounded
        return Model(kept, bound.high)

    def composed(self, function: Any, a: Model) -> Model:
        """Taylor's theorem about the middle of a's values, with Lagrange's remainder.

        Arb gives no finite coefficient for a ball that holds a pole, or an end of the domain.
        """
        low, high = _span(a)
        middle = (low + high) / 2
        anywhere = function(arb_series([arb(low).union(high), 1]))
        result = self.flat(interval_of(anywhere[self.degree + 1]))
        step, at_middle = Model(a.polynomial - middle, a.error), function(arb_series([middle, 1]))
        for k in reversed(range(self.degree + 1)):
            result = _sum(self.product(result, step), self.flat(interval_of(at_middle[k])))
        return result


def _negated(a: Model) -> Model:
    return Model(-a.polynomial, a.error)


def _sum(a: Model, b: Model) -> Model:
    return Model(a.polynomial + b.polynomial, a.error + b.error)


def _size(polynomial: Polynomial) -> fmpq:
    return sum(map(abs, polynomial.coeffs()), fmpq(0))


def _span(a: Model) -> Interval:
    """A monomial is 1 if it is constant, in [0, 1] if it is a square, and else in [-1, 1]."""
    low, high = -a.error, a.error
    for (degree, *powers), coefficient in a.polynomial.terms():
        least = -1 if any(power % 2 for power in powers) else 0 if degree else 1
        low += min(coefficient, least * coefficient)
        high += max(coefficient, least * coefficient)
    return Interval(low, high)
