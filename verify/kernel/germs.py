"""Terms as power series on one side of a point, with rigorous remainders.

Put x = centre + side * t^root. For 0 < t <= radius, a term's germ says that the term is defined and
equals t^power * A(t), where A is smooth on the closed range. Two series of balls hold the Taylor
coefficients of A: those at 0, and those at every point of the range.

If A(0) is exactly 0, then A(t)/t is smooth too. Its coefficients at 0 are those of A, moved down by
one. Elsewhere, each is a weighted mean of the next coefficient of A, so both series just shift.
That finds the sign next to a zero of any order, a pole, or a point where a term reads 0/0.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from flint import arb, arb_series, ctx, fmpq

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.calculus import chain_rule
from powerproof.verify.kernel.intervals import Box, enclose
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Node,
    Term,
    apply,
    exact,
    ordered,
    pi,
    variable,
)

SERIES: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg")},
    **{op: getattr(arb_series, op) for op in ("exp", "log", "sqrt", "sin", "cos", "atan", "erf")},
    "div": lambda a, b: a * b.inv(),
    "tan": arb_series.tan,
    "tanh": lambda a: 1 - 2 * ((2 * a).exp() + 1).inv(),
    "abs": lambda a: arb_series([abs(a[0])], prec=1),
    "expint": lambda a: a[0].expint(1) - ((-a).exp() * a.inv() * a.derivative()).integral(),
}
_FLAT = {("exp", -1): 0, ("expint", 1): 0} | {(op, s): s for op in ("erf", "tanh") for s in (-1, 1)}
"""Limits at plus or minus infinity that are approached faster than any power."""


class Germ(NamedTuple):
    power: int
    term: Term
    """A itself. Here the variable's name stands for t."""
    at_zero: arb_series
    throughout: arb_series
    """With a single coefficient, it only bounds A, which then need not be smooth."""


class NoGerm(Exception):
    """A term may be undefined, or has no such series, or a sign that it needs is not certain."""


@contextmanager
def expanding(order: int, bits: int) -> Iterator[None]:
    """An Expansion works inside this, which sets the length and precision of its series."""
    previous, ctx.cap = ctx.cap, order
    try:
        with ctx.workprec(bits):
            yield
    finally:
        ctx.cap = previous


class Expansion:
    """Germs for x within `reach` of the centre, and any other variables anywhere in the box.

    A reach of 0 asks only for limits. A term then equals its germ for all small enough t, up to
    an error below every power of t, which each operation here preserves.
    """

    def __init__(
        self, box: Box, name: str, centre: Term, side: int, root: int, reach: fmpq
    ) -> None:
        self.box, self.name, self.limit_only = box, name, reach == 0
        self.radius = arb(0) if self.limit_only else arb(reach).root(root)
        ramps = (arb_series([start, 1]) for start in (arb(0), self.radius.union(0)))
        self.t = Germ(0, variable(name), *ramps)
        self.germs: dict[Node, Germ] = {}
        self.coefficients: dict[tuple[Term, int], Term] = {}
        step = self.constant(exact(side))._replace(power=root)
        self.germs[self.t.term] = step if centre is ZERO else self.do("add", self.of(centre), step)

    def of(self, term: Term) -> Germ:
        if self.name not in term.free:
            return self.constant(term)
        for node in ordered(term):
            if isinstance(node, Term) and self.name in node.free and node not in self.germs:
                args = [self.germs.get(arg) or self.constant(arg) for arg in node.args]
                self.germs[node] = self.do(node.op, *args, value=node.value)
        return self.germs[term]

    def constant(self, term: Term) -> Germ:
        value = enclose(term, self.box, ctx.prec).get(term)
        if not (value and value.bounded):
            raise NoGerm
        series = arb_series([arb(value.low).union(arb(value.high))])
        return Germ(0, term, series, series)

    def do(self, op: str, *args: Germ, value: Any = None) -> Germ:
        a, b = args[0], args[-1]
        match op:
            case "named" | "derivative":
                return b
            case "neg" | "mul":
                return _applied(op, sum(arg.power for arg in args), *args)
            case "add" | "sub":
                power = min(a.power, b.power)
                return _applied(op, power, self.with_power(a, power), self.with_power(b, power))
            case "pow":
                return _raised(a, value)
            case "div":
                b = self.signed(b)[1]
                return _applied(op, a.power - b.power, a, b)
            case "abs":
                with suppress(NoGerm):
                    sign, a = self.signed(a)
                    return a if sign > 0 else self.do("neg", a)
                return _applied(op, a.power, self.bounded(a))
            case "max" | "min":
                spread = self.do("abs", self.do("sub", a, b))
                double = self.do("add" if op == "max" else "sub", self.do("add", a, b), spread)
                return self.do("div", double, self.constant(exact(2)))
            case "tan":
                return self.do("div", self.do("sin", a), self.do("cos", a))
            case "sqrt":
                return _applied(op, *self.base(a, fmpq(1, 2)))
            case "rpow":
                number = b.term.value if b.term.op == "const" and b.power == 0 else None
                power, base = self.base(a, number)
                result = self.do("exp", self.do("mul", b, _applied("log", 0, base)))
                return result._replace(power=power)
            case "log":
                return self.log(a)
            case "exp" | "sin" | "cos" | "atan" | "erf" | "tanh" | "expint":
                return self.function(op, self.without_zero(a) if a.power < 0 else a)
        raise NoGerm

    def base(self, a: Germ, exponent: fmpq | None) -> tuple[int, Germ]:
        """A positive germ, and the whole power of t that an exponent turns its own into."""
        sign, a = self.signed(a)
        if sign < 0 or (a.power and (exponent is None or (exponent * a.power).q != 1)):
            raise NoGerm
        return int((exponent or 0) * a.power), a

    def function(self, op: str, a: Germ) -> Germ:
        if a.power < 0:
            return self.at_infinity(op, a)
        if op == "expint":
            return _applied(op, *self.base(a, None))
        return _applied(op, 0, self.with_power(a, 0))

    def log(self, a: Germ) -> Germ:
        """log t has no series. But it is (t log t) / t, and t log t falls until t = 1/e."""
        sign, a = self.signed(a)
        if sign < 0 or (a.power and not 0 < self.radius < fmpq(1, 3)):
            raise NoGerm
        if not a.power:
            return _applied("log", 0, a)
        t, bound = self.t.term, (self.radius * self.radius.log()).union(0)
        singular = _only_bounded(-1, a.power * t * t.log(), a.power * bound)
        return self.do("add", singular, _applied("log", 0, a))

    def at_infinity(self, op: str, a: Germ) -> Germ:
        whole = apply(op, a.term / _raised(self.t, -a.power).term)
        if op in ("sin", "cos") and not self.limit_only:
            return _only_bounded(0, whole, arb(0, 1))
        sign, a = self.signed(a)
        if op == "atan":
            inverse = self.do("div", self.constant(ONE), a)
            return self.do("sub", self.constant(sign * pi / 2), self.do("atan", inverse))
        if (op, sign) not in _FLAT:
            raise NoGerm
        if self.limit_only:
            return self.constant(exact(_FLAT[op, sign]))
        # The function is monotone, and its argument is least in size where t is greatest.
        nearest = a.throughout[0] * self.radius**a.power
        value = nearest.expint(1) if op == "expint" else getattr(nearest, op)()
        return _only_bounded(0, whole, value.union(_FLAT[op, sign]))

    def with_power(self, a: Germ, power: int) -> Germ:
        """The same germ, written with a power that is no higher."""
        return (
            a if a.power == power else _applied("mul", power, _raised(self.t, a.power - power), a)
        )

    def without_zero(self, a: Germ) -> Germ:
        """The same germ, with as many factors t taken out of A as can be shown to be there."""
        if all(ball.contains(0) for ball in a.at_zero.coeffs()) and vanishes(a.term):
            return self.constant(ZERO)
        while a.at_zero.prec > 1 and a.at_zero[0].contains(0):
            if not (a.at_zero[0].is_zero() or vanishes(self.coefficient(a.term, 0))):
                break
            shifted = (arb_series(series.coeffs()[1:], prec=series.prec - 1) for series in a[2:])
            a = Germ(a.power + 1, Term("div", a.term, self.t.term), *shifted)
        return a

    def bounded(self, a: Germ) -> Germ:
        """The same germ, with its bound on A improved by Horner's rule on the coefficients."""
        bound = arb("nan")
        for k in reversed(range(a.throughout.prec)):
            options = (a.at_zero[k] + (bound * self.radius).union(0), a.throughout[k])
            finite = [ball for ball in options if ball.is_finite()] or [arb("nan")]
            bound = finite[0].intersection(finite[-1])
        improved = arb_series([bound, *a.throughout.coeffs()[1:]], prec=a.throughout.prec)
        return a._replace(throughout=improved)

    def signed(self, a: Germ) -> tuple[int, Germ]:
        """The sign that A has on the whole closed range, once its zero is taken out."""
        a = self.bounded(self.without_zero(a))
        if not (a.throughout[0] > 0 or a.throughout[0] < 0):
            raise NoGerm
        return 1 if a.throughout[0] > 0 else -1, a

    def coefficient(self, term: Term, k: int) -> Term:
        """Exactly, the coefficient of t^k in a germ's A. Only a shift divides by t itself."""
        if self.name not in term.free:
            return ZERO if k else term
        if (term, k) not in self.coefficients:
            self.coefficients[term, k] = self._coefficient(term, k)
        return self.coefficients[term, k]

    def _coefficient(self, term: Term, k: int) -> Any:
        if term.op == "var":
            return ONE if k == 1 else ZERO
        a, b, at = term.args[0], term.args[-1], self.coefficient
        if term.op == "div" and b is self.t.term:
            return at(a, k + 1)
        if k == 0 or term.op in ("add", "sub", "neg"):
            return _as_number(apply(term.op, *(at(arg, k) for arg in term.args), value=term.value))
        if term.op == "mul":
            return sum(
                (at(a, j) * at(b, k - j) for j in range(k + 1) if at(a, j) is not ZERO), ZERO
            )
        if term.op == "div":
            return (at(a, k) - sum(at(b, j) * at(term, k - j) for j in range(1, k + 1))) / at(b, 0)
        outer = chain_rule(term, [ONE])
        return sum(j * at(a, j) * at(outer, k - j) for j in range(1, k + 1)) / k


def _applied(op: str, power: int, *args: Germ) -> Germ:
    _, terms, at_zero, throughout = zip(*args, strict=True)
    return Germ(power, apply(op, *terms), SERIES[op](*at_zero), SERIES[op](*throughout))


def _only_bounded(power: int, term: Term, bound: arb) -> Germ:
    return Germ(power, term, arb_series([bound], prec=1), arb_series([bound], prec=1))


def _raised(a: Germ, n: int) -> Germ:
    return Germ(a.power * n, apply("pow", a.term, value=n), a.at_zero**n, a.throughout**n)


def _as_number(term: Term) -> Term:
    """A number for the likes of exp(0), which keeps later coefficients short."""
    simple = not term.free and all(arg.op == "const" for arg in term.args)
    value = enclose(term, {}, 64)[term] if simple and term.args else None
    return Term("const", value=value.low) if value and value.low == value.high else term
