"""Exact algebra: is a term zero wherever it is defined?

A term becomes a ratio of polynomials over atoms: variables, and the values of functions. The
invariant is that at each point where the term is defined, the denominator is not zero and the
ratio equals the term. A zero numerator therefore proves the identity. Anything else proves nothing.
"""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from powerproof.verify.kernel.intervals import enclose
from powerproof.verify.kernel.terms import Term, UnknownOperator, fold, ordered

MAX_ATOMS = 400
MAX_DEGREE = 2_000
MAX_COEFFICIENT_BITS = 50_000
MAX_WORK = 3_000_000
"""Products of one monomial with another."""

Polynomial: TypeAlias = Any
_RATIONAL_OPS = {"const", "add", "sub", "neg", "mul", "div", "pow", "named", "derivative"}


class Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial


class _GiveUp(Exception):
    pass


@lru_cache(maxsize=256)
def vanishes(term: Term) -> bool:
    functions = sum(node.op not in _RATIONAL_OPS for node in ordered(term)) - len(term.free)
    atoms = min(len(term.free) + 8 * functions + 1, MAX_ATOMS)
    try:
        return bool(fold(term, _Field(atoms).convert)[term].top.is_zero())
    except _GiveUp:
        return False


class _Field:
    def __init__(self, capacity: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("t", capacity), "lex")
        self.one = self.ring.constant(1)
        self.atoms: dict[tuple[str, str], int] = {}
        self.squares: dict[int, Polynomial] = {}
        """For atoms that are roots, what their square is."""
        self.logs: dict[int, Ratio] = {}
        """For atoms that are exponentials, what their log is."""
        self.exponentials: dict[int, fmpq] = {}
        """For atoms that are logs of numbers, what their exponential is."""
        self.work = 0

    def convert(self, node: Term, args: list[Ratio]) -> Ratio:
        if node.op == "const":
            return self.number(node.value)
        if node.op in ("var", "pi"):
            return self.atom(node.op, node.value)[0]
        if not args:
            raise UnknownOperator(node.op)
        a, b = args[0], args[-1]
        match node.op:
            case "named" | "derivative":
                return b
            case "add":
                return self.add(a, b)
            case "sub":
                return self.add(a, b, -1)
            case "neg":
                return Ratio(-a.top, a.bottom)
            case "mul":
                return self.multiply(a, b)
            case "div":
                return self.multiply(a, Ratio(b.bottom, b.top))
            case "pow":
                return self.power(a, node.value)
            case "log":
                return self.add(self.log_magnitude(a.top), self.log_magnitude(a.bottom), -1)
            case "exp":
                return self.exp(a)
            case "sqrt":
                return self.sqrt(a)
            case "abs":
                return self.magnitude(a, node.args[0])
            case "max" | "min":
                spread = self.magnitude(self.add(a, b, -1), node.args[0] - node.args[1])
                double = self.add(self.add(a, b), spread, 1 if node.op == "max" else -1)
                return Ratio(double.top / 2, double.bottom)
            case "erf":
                sign, positive = _sign_and_rest(a)
                return self.multiply(self.number(sign), self.atom("erf", positive)[0])
            case "expint":
                return self.atom("expint", a)[0]
        raise UnknownOperator(node.op)

    def number(self, value: Any) -> Ratio:
        return Ratio(self.ring.constant(value), self.one)

    def atom(self, op: str, argument: object) -> tuple[Ratio, int]:
        index = self.atoms.setdefault((op, str(argument)), len(self.atoms))
        if index >= self.ring.nvars():
            raise _GiveUp
        return Ratio(self.ring.gen(index), self.one), index

    def product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        self.work += len(a) * len(b) + 10
        if self.work > MAX_WORK or a.total_degree() + b.total_degree() > MAX_DEGREE:
            raise _GiveUp
        result = a * b
        if result.leading_coefficient().height_bits() > MAX_COEFFICIENT_BITS:
            raise _GiveUp
        for index, square in self.squares.items():
            while result.degrees()[index] >= 2:
                quotient, remainder = divmod(result, self.ring.gen(index) ** 2)
                result = self.product(quotient, square) + remainder
        return result

    def ratio(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        if bottom.is_zero():
            raise _GiveUp
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top / lead, bottom / lead)

    def add(self, a: Ratio, b: Ratio, times: Any = 1) -> Ratio:
        """a + times * b."""
        common = a.bottom.gcd(b.bottom)
        only_a, only_b = a.bottom / common, b.bottom / common
        top = self.product(a.top, only_b) + times * self.product(b.top, only_a)
        return self.ratio(top, self.product(a.bottom, only_b))

    def multiply(self, a: Ratio, b: Ratio) -> Ratio:
        return self.ratio(self.product(a.top, b.top), self.product(a.bottom, b.bottom))

    def power(self, base: Ratio, exponent: int) -> Ratio:
        if exponent < 0:
            return self.power(self.ratio(base.bottom, base.top), -exponent)
        if exponent == 0:
            return self.number(1)
        half = self.power(base, exponent // 2)
        square = self.multiply(half, half)
        return self.multiply(square, base) if exponent % 2 else square

    def log_magnitude(self, polynomial: Polynomial) -> Ratio:
        """log |polynomial|, as a sum over its factors, none of which is zero where it is not."""
        if polynomial.is_zero() or len(polynomial) > 2_000 or polynomial.total_degree() > 100:
            raise _GiveUp
        content, factors = polynomial.factor()
        total = self.number(0)
        for prime, count in _primes(content):
            atom, index = self.atom("log", prime)
            self.exponentials[index] = fmpq(prime)
            total = self.add(total, atom, count)
        for factor, count in factors:
            known = self.logs.get(self.index_of(factor))
            total = self.add(total, known or self.atom("log", factor)[0], count)
        return total

    def exp(self, a: Ratio) -> Ratio:
        """A product with one factor for each monomial of the numerator."""
        result = self.number(1)
        for exponents, coefficient in a.top.terms():
            monomial = self.ring.term(exp_vec=exponents)
            root = int(coefficient.q) if abs(coefficient.p) <= 64 else 1 / abs(coefficient)
            unit = self.ratio(monomial / root, a.bottom)
            known = self.exponentials.get(self.index_of(unit.top)) if unit.bottom == 1 else None
            if known is None:
                base, index = self.atom("exp", unit)
                self.logs[index] = unit
            else:
                base = self.number(known)
            result = self.multiply(result, self.power(base, int((coefficient * root).p)))
        return result

    def sqrt(self, a: Ratio) -> Ratio:
        if a.top.is_zero():
            return a
        if a.bottom != 1:
            return self.atom("sqrt", a)[0]
        scale = abs(a.top.leading_coefficient())
        result = self.number(1) if a.top == scale else self.root("sqrt", a.top / scale)
        for prime, count in _primes(scale):
            root = self.root("sqrt", self.ring.constant(prime))
            result = self.multiply(result, self.power(root, count))
        return result

    def root(self, op: str, square: Polynomial) -> Ratio:
        atom, index = self.atom(op, square)
        self.squares[index] = square
        return atom

    def magnitude(self, a: Ratio, term: Term) -> Ratio:
        value = None if term.free else enclose(term, {}, 256)[term]
        if a.top.is_zero() or (value and value.low >= 0):
            return a
        if value and value.high <= 0:
            return Ratio(-a.top, a.bottom)
        return self.sqrt(self.multiply(a, a))

    def index_of(self, polynomial: Polynomial) -> int:
        """Which atom the polynomial is, or -1."""
        if len(polynomial) == 1 == polynomial.total_degree() == polynomial.leading_coefficient():
            return int(polynomial.degrees().index(1))
        return -1


def _sign_and_rest(a: Ratio) -> tuple[int, Ratio]:
    lead = a.top.leading_coefficient()
    sign = (lead > 0) - (lead < 0)
    return sign, Ratio(a.top * sign, a.bottom)


def _primes(number: fmpq) -> list[tuple[Any, int]]:
    """|number| as a product of powers. A large factor may be composite, which is harmless."""
    if number.height_bits() > 2_000:
        raise _GiveUp
    return [
        (prime, sign * count)
        for whole, sign in ((abs(number.p), 1), (number.q, -1))
        for prime, count in whole.factor_smooth(proved=0)
    ]
