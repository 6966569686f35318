"""Antiderivatives of the integrands that fading gives. The kernel differentiates each to check it.

An integrand is taken as a sum of R(u) exp(Q(u)) T(u). R is a ratio of polynomials, Q has degree 2
at most, and T is 1, a logarithm, erf, or a root or real power of a linear term.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from powerproof.verify.kernel.averages.integrals import Antiderivative
from powerproof.verify.kernel.averages.laws import STANDARD
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ZERO,
    Node,
    Term,
    erf,
    has_average,
    ordered,
    pi,
    sqrt,
    variable,
)
from powerproof.verify.methods.averages.regions import Region
from powerproof.verify.methods.averages.symbols import Expression, Unsolved, cancel
from powerproof.verify.trusted_solvers.sympy_bridge import from_sympy, to_sympy

_SMALL_ENOUGH_FOR_SYMPY = 24
_ARITHMETIC = ("var", "add", "sub", "neg", "mul", "div", "pow")
_HALF = sympy.Rational(1, 2)


class _Summand(NamedTuple):
    ratio: Expression
    exponential: Expression
    """A product of the symbols that stand for exponentials."""
    exponent: Expression
    other: Expression


def antiderivative(integrand: Term, law: str, piece: Region) -> Antiderivative:
    """Of the integrand times the law's density, on the piece."""
    integrator = _Integrator(piece)
    density = STANDARD[law].density(piece.u)
    try:
        found = integrator.integral(piece.symbols.of(integrand * density))
    except Unsolved:
        if law != "uniform":
            raise
        return Antiderivative(law, piece.u, ZERO, _by_sympy(integrand, piece.u))
    fading = rest = ZERO
    x, symbols = integrator.x, piece.symbols
    for part in integrator.summands(found):
        whole = part.ratio * part.exponential * part.other
        if law == "uniform" and piece.low is ZERO and integrator.singular_at_zero(part):
            fading += symbols.term(whole / x)
        elif (piece.low is None or piece.high is None) and part.exponent.has(x):
            fading += symbols.term(whole / symbols.of(density))
        else:
            rest += symbols.term(whole)
    return Antiderivative(law, piece.u, fading, rest)


def _by_sympy(integrand: Term, u: Term) -> Term:
    from sympy.integrals.manualintegrate import manualintegrate

    # It has no work budget, and can take seconds over a function of anything but a polynomial.
    nodes = [node for node in ordered(integrand) if u.value in node.free]
    inner = (part for node in nodes if node.op not in _ARITHMETIC for part in ordered(node)[:-1])
    curved = any(_bends(part, u) for part in inner)
    if curved or len(ordered(integrand)) > _SMALL_ENOUGH_FOR_SYMPY or has_average(integrand):
        raise Unsolved
    symbols = {name: sympy.Symbol(name, positive=True) for name in integrand.free}
    found = manualintegrate(to_sympy(integrand, symbols), symbols[u.value])
    try:
        term: Term = from_sympy(found, {symbol: variable(n) for n, symbol in symbols.items()})
    except StatementError:
        raise Unsolved from None
    return term


def _bends(node: Node, u: Term) -> bool:
    """Whether it is a function of u, or divides by u."""
    last = node.args[-1] if node.op == "div" else node
    return u.value in last.free and (node.op == "div" or node.op not in _ARITHMETIC)


@dataclass
class _Integrator:
    piece: Region

    def __post_init__(self) -> None:
        self.symbols, self.u = self.piece.symbols, self.piece.u
        self.x = self.symbols.of(self.u)

    def integral(self, expression: Expression) -> Expression:
        return sum(map(self.of_summand, self.summands(expression)), start=sympy.Integer(0))

    def summands(self, expression: Expression) -> Iterator[_Summand]:
        top, bottom = sympy.fraction(self.symbols.cancelled(expression))
        moving = self.symbols.moving(top / bottom, self.u)
        above, below = (
            sympy.Poly(side, *moving).terms() if moving else [((), side)] for side in (top, bottom)
        )
        if len(below) > 1:
            raise Unsolved
        for powers, coefficient in above:
            ratio, exponential, other = (
                coefficient / below[0][1],
                sympy.Integer(1),
                sympy.Integer(1),
            )
            exponent = sympy.Integer(0)
            for symbol, up, down in zip(moving, powers, below[0][0], strict=True):
                op, power = self.symbols.terms[symbol].op, up - down
                if op == "exp":
                    exponential *= symbol**power
                    exponent += power * self.argument(symbol)
                elif op == "sqrt":
                    ratio *= self.argument(symbol) ** (power // 2)
                    other *= symbol ** (power % 2)
                else:
                    other *= symbol**power
            yield _Summand(cancel(ratio), exponential, cancel(exponent), other)

    def argument(self, symbol: Expression, place: int = 0) -> Expression:
        return self.symbols.of(self.symbols.terms[symbol].args[place])

    def singular_at_zero(self, part: _Summand) -> bool:
        arguments = map(self.argument, part.other.free_symbols)
        return any(cancel(argument).subs(self.x, 0) == 0 for argument in arguments)

    def of_summand(self, part: _Summand) -> Expression:
        moving = self.symbols.moving(part.ratio + part.exponent, self.u)
        if moving or not part.exponent.is_polynomial(self.x):
            raise Unsolved
        if part.other == 1:
            return self.plain(part, part.ratio)
        op = self.symbols.terms[part.other].op if part.other.is_Symbol else None
        if op in ("sqrt", "rpow"):
            return self.with_power(part)
        if op not in ("log", "erf"):
            raise Unsolved
        first = self.symbols.cancelled(self.plain(part, part.ratio))
        if any(self.symbols.terms[s].op != "exp" for s in self.symbols.moving(first, self.u)):
            raise Unsolved
        if part.exponential == 1 and first.is_polynomial(self.x) and op == "log":
            # Of the antiderivatives, the one that is 0 where the logarithm is infinite.
            zeros = sympy.roots(sympy.numer(cancel(self.argument(part.other))), self.x)
            first -= next((first.subs(self.x, z) for z in zeros if len(zeros) == 1), 0)
        slope = self.symbols.of(derivative(self.symbols.terms[part.other], self.u))
        return first * part.other - self.integral(first * slope)

    def plain(self, part: _Summand, ratio: Expression) -> Expression:
        """Of ratio * exp(Q)."""
        x, slope, total = self.x, cancel(part.exponent.diff(self.x)), sympy.Integer(0)
        polynomial = sympy.div(*sympy.fraction(cancel(ratio)), x)[0]
        for weight, pole, order in self.partial_fractions(ratio):
            if order > 1:
                lower = weight / (order - 1) / (x - pole) ** (order - 1)
                total += self.plain(part, lower * slope) - lower * part.exponential
            elif slope == 0:
                side = self.piece.sign(self.symbols.term(pole), self.u)
                total += weight * part.exponential * self.symbols.function("log", side * (x - pole))
            elif not slope.has(x):
                scale = weight * self.exponential_at(part, pole)
                total -= scale * self.symbols.function("expint", -slope * (x - pole))
            else:
                raise Unsolved
        if slope == 0:
            return total + sympy.Poly(polynomial, x).integrate().as_expr() * part.exponential
        while polynomial != 0:  # By parts, as (q exp(Q))' = (q Q' + q') exp(Q).
            quotient, remainder = sympy.div(polynomial, slope, x)
            total += quotient * part.exponential
            total += remainder * self.gaussian(part, slope) if remainder != 0 else 0
            polynomial = cancel(-quotient.diff(x))
        return total

    def partial_fractions(self, ratio: Expression) -> Iterator[tuple[Expression, Expression, int]]:
        """Each weight / (x - pole)^order."""
        x = self.x
        for factor, count in sympy.factor_list(sympy.denom(cancel(ratio)))[1]:
            if factor.has(x):
                pole = self.root(factor)
                regular = cancel(ratio * (x - pole) ** count)
                for k in range(count):
                    weight = cancel(regular.diff(x, k).subs(x, pole)) / sympy.factorial(k)
                    yield weight, pole, count - k

    def root(self, linear: Expression) -> Expression:
        slope = cancel(linear.diff(self.x))
        if slope.has(self.x) or self.symbols.moving(linear, self.u):
            raise Unsolved
        self.piece.nonzero(self.symbols.term(slope))
        return cancel(self.x - linear / slope)

    def exponential_at(self, part: _Summand, place: Expression) -> Expression:
        return self.symbols.function("exp", part.exponent.subs(self.x, place))

    def gaussian(self, part: _Summand, slope: Expression) -> Expression:
        """Of exp(Q), for a quadratic Q."""
        top = self.root(slope)
        width = self.symbols.function("sqrt", -slope.diff(self.x) / 2)
        error = erf(self.symbols.term(width) * self.symbols.term(self.x - top))
        scale = self.exponential_at(part, top) * self.symbols.of(sqrt(pi)) / (2 * width)
        return scale * self.symbols.atom(error)

    def with_power(self, part: _Summand) -> Expression:
        """With T = y^a for a linear y, and R a sum of whole powers of y."""
        term, y, x = self.symbols.terms[part.other], self.argument(part.other), self.x
        zero, k, decay = self.root(y), cancel(y.diff(x)), -cancel(part.exponent.diff(x))
        a = _HALF if term.op == "sqrt" else self.argument(part.other, 1)
        top, bottom = sympy.fraction(cancel(part.ratio.subs(x, zero + x / k)))
        (depth,), divisor = (below := sympy.Poly(bottom, x).terms())[0]
        if len(below) > 1 or decay.has(x) or (decay != 0 and (a != _HALF or depth > 1)):
            raise Unsolved

        def of_power(n: int) -> Expression:
            product = y**n * part.other * part.exponential
            if decay == 0:
                return y * product / ((n + 1 + a) * k)
            if n >= 0:
                return ((n + a) * k * of_power(n - 1) - product) / decay
            width = self.symbols.function("sqrt", decay / k)
            scale = self.exponential_at(part, zero) * self.symbols.of(sqrt(pi)) / (k * width)
            return scale * self.symbols.atom(erf(self.symbols.term(width) * term))

        return sum(c / divisor * of_power(n - depth) for (n,), c in sympy.Poly(top, x).terms())
