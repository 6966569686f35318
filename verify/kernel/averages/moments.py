"""Conditions under which a term of random variables has a finite moment, whatever its parameters.

`finite(t, p)` is a formula. Where it is true and t is defined, |t|^p is at most some function of
t's own random variables that has a finite moment of an order above 1. An infinite p stands for
every order of that sign. So if `finite(t, 1)` is true with probability 1, then t is integrable.
Different alternatives may hold at different points, as the sum of finitely many such bounds is one
too.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import copysign, inf, isinf
from typing import Any, TypeAlias

from powerproof.verify.kernel.averages.nodes import standardised
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Term,
    all_of,
    any_of,
    exact,
    variable,
)

Order: TypeAlias = Fraction | float
TRUE, FALSE = all_of([]), any_of([])
_SOME = Fraction(1, 1000)
"""A logarithm is below any power, so one small moment gives it all moments."""


class Moments:
    def __init__(self, name: str, law: str) -> None:
        self.name, self.laws = name, {name: law}
        """Each random variable's standard law. An inner expectation adds a variable of its own."""
        self.finite = cache(self._finite)

    def _finite(self, t: Term, p: Order) -> Formula:
        if p == 0:
            return TRUE
        if not self._random(t):
            return TRUE if p > 0 else t != 0
        found = self._by_operator(t, p)
        return found if found is not FALSE else abs(t) <= 1 if p > 0 else abs(t) >= 1

    def _by_operator(self, t: Term, p: Order) -> Formula:
        if t.op == "var":
            # Each law has all positive moments and a bounded density.
            return TRUE if p > -1 else FALSE
        a, b, finite = t.args[0], t.args[-1], self.finite
        match t.op:
            case "named" | "derivative" | "neg" | "abs":
                return finite(b, p)
            case "pow":
                return finite(a, p * t.value) if t.value else TRUE
            case "sqrt":
                return finite(a, p / 2)
            case "mul" | "div":
                sign = 1 if t.op == "mul" else -1
                return self._product(a, b, p, lambda q: finite(a, q), lambda q: finite(b, sign * q))
            case "add" | "sub" if p < 0:
                b = b if t.op == "add" else -b
                alike = ((a >= 0) & (b >= 0)) | ((a <= 0) & (b <= 0))
                return _both(alike, _either(finite(a, p), finite(b, p)))
            case "add" | "sub" | "max" | "min":
                no_worse = [abs(t) <= abs(x) if p > 0 else abs(t) >= abs(x) for x in (a, b)]
                by_one = map(_both, (finite(a, p), finite(b, p)), no_worse)
                return _either(_both(finite(a, p), finite(b, p)), *by_one)
            case "exp":
                return self._exponential(ONE, a, p)
            case "rpow" if not self._random(b):
                return self._power(a, b, p)
            case "log" if p > 0:
                return _both(finite(a, _SOME), finite(a, -_SOME))
            case "expint" if p > 0:
                return finite(a, -_SOME)  # E1(x) < log(1 + 1/x)
            case "erf" | "sin" | "cos" | "atan" | "tanh" | "probability" if p > 0:
                return TRUE
            case "expectation" if p > 0:
                # By Jensen, |E f|^p <= E |f|^p. The variable is new, so "for all" passes inwards.
                name = f"{self.name}.{len(self.laws)}"
                self.laws[name] = t.value.law
                return finite(standardised(t, variable(name)), max(p, Fraction(1)))
        return FALSE

    def _random(self, t: Term) -> frozenset[str]:
        return t.free.intersection(self.laws)

    def _product(
        self, a: Term, b: Term, p: Order, first: Callable[..., Any], second: Callable[..., Any]
    ) -> Formula:
        """Independent factors have the moments that both have. Otherwise, Hölder's inequality."""
        if self._random(a).isdisjoint(self._random(b)):
            return _both(first(p), second(p))
        every = copysign(inf, p)
        return _either(_both(first(p), second(every)), _both(first(every), second(p)))

    def _power(self, base: Term, exponent: Term, p: Order) -> Formula:
        if exponent.op == "const":
            return self.finite(base, p * Fraction(str(exponent.value))) if exponent.value else TRUE
        up, down = (self.finite(base, copysign(inf, sign * p)) for sign in (1, -1))
        return _either(_both(exponent >= 0, up), _both(exponent <= 0, down), _both(up, down))

    def _exponential(self, c: Term, t: Term, p: Order) -> Formula:
        """For exp(c t), where c is not random."""
        names = self._random(t)
        if not names:
            return TRUE
        name = min(names)
        law, a, b = self.laws[name], *(t.args[:1] + t.args[-1:] or (t, t))

        def below(slope: Term, limit: Term) -> Formula:
            slope = slope if p > 0 else -slope
            return Formula("le", slope, ZERO) if isinf(p) else exact(abs(p)) * slope < limit

        if len(names) == 1 and (slope := slope_of(t, name)) is not None:
            return below(c * slope, ONE) if law == "exponential" else TRUE
        found, slopes = FALSE, [slope_of(x, name) if len(names) == 1 else None for x in (a, b)]
        match t.op:
            case "neg":
                found = self._exponential(-c, a, p)
            case "add" | "sub":
                d, exponential = c if t.op == "add" else -c, self._exponential
                found = self._product(
                    a, b, p, lambda q: exponential(c, a, q), lambda q: exponential(d, b, q)
                )
            case "mul" if not self._random(a):
                found = self._exponential(c * a, b, p)
            case "mul" | "div" if not self._random(b):
                found = self._exponential(c * b if t.op == "mul" else c / b, a, p)
            case "log":
                found = self._power(a, c, p)
            case "mul" | "pow" if (
                t.value in (None, 2)
                and law == "normal"
                and all(slope is not None for slope in slopes)
            ):
                # The strict bound on the square's coefficient leaves room for the linear part.
                found = FALSE if isinf(p) else below(c * slopes[0] * slopes[1], exact("1/2"))
        return _either(c * t <= 0 if p > 0 else c * t >= 0, found)


def slope_of(t: Term, name: str) -> Any:
    """If the term is a + b x by its form, b; otherwise None."""
    if name not in t.free or t.op == "var":
        return ONE if name in t.free else ZERO
    if t.op not in ("neg", "add", "sub", "mul", "div"):
        return None
    a, b = t.args[0], t.args[-1]
    da, db = slope_of(a, name), slope_of(b, name)
    match t.op:
        case _ if da is None or db is None:
            return None
        case "neg":
            return -da
        case "add" | "sub":
            return da + db if t.op == "add" else da - db
        case _ if name not in b.free:
            return da * b if t.op == "mul" else da / b
    return a * db if t.op == "mul" and name not in a.free else None


def _both(*formulas: Formula) -> Formula:
    return FALSE if any(formula is FALSE for formula in formulas) else all_of(formulas)


def _either(*formulas: Formula) -> Formula:
    return TRUE if any(formula is TRUE for formula in formulas) else any_of(formulas)
