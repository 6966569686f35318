"""Exact algebra: is a term zero wherever it is defined?

A term becomes a ratio of polynomials over atoms: variables, and the values of functions. The
invariant is that at each point where the term is defined, the denominator is not zero and the
ratio equals the term. A zero numerator therefore proves the identity. Anything else proves nothing.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from powerproof.verify.kernel.intervals import enclose
from powerproof.verify.kernel.terms import Term, UnknownOperator, fold, ordered, pi

MAX_ATOMS = 400
MAX_DEGREE = 2_000
MAX_COEFFICIENT_BITS = 50_000
MAX_WORK = 3_000_000
"""Products of one monomial with another."""
MAX_MULTIPLE = 64
"""Up to here, exp(n x) and sin(n x) are written in terms of exp(x) and sin(x)."""
MAX_ROOT = 100

Polynomial: TypeAlias = Any
_RATIONAL_OPS = {"const", "add", "sub", "neg", "mul", "div", "pow", "named", "derivative"}


class Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial


class TooHard(Exception):
    pass


@lru_cache(maxsize=256)
def vanishes(term: Term, given: tuple[Term, ...] = ()) -> bool:
    """Whether it is zero at each point where it is defined, and all the `given` terms are zero."""
    try:
        return bool(normal_form(term, given)[1].top.is_zero())
    except TooHard:
        return False


def normal_form(term: Term, given: tuple[Term, ...] = ()) -> tuple["Field", Ratio]:
    """If exp(x/2) and exp(x/3) were taken for unrelated, it starts again from exp(x/6)."""
    field = Field((*given, term))
    ratio = field.convert_all(term, given)
    mixed = [degree for seen in field.degrees.values() if len(seen) > 1 for degree in seen]
    if not ratio.top.is_zero() and 1 < math.lcm(*mixed) <= MAX_ROOT:
        field = Field((*given, term), math.lcm(*mixed))
        ratio = field.convert_all(term, given)
    return field, ratio


class Field:
    def __init__(self, terms: tuple[Term, ...], common_degree: int = 1) -> None:
        nodes = {node for term in terms for node in ordered(term)}
        room = sum(1 if n.op == "var" else 8 for n in nodes if n.op not in _RATIONAL_OPS)
        self.ring = fmpq_mpoly_ctx.get(("t", min(room + 1, MAX_ATOMS)), "lex")
        self.one = self.ring.constant(1)
        self.nonzero = {node.args[-1] for node in nodes if node.op in ("log", "div")}
        self.atoms: dict[tuple[str, str], int] = {}
        self.meanings: list[tuple[str, Any]] = []
        """For each atom, its function and the argument."""
        self.powers: dict[int, tuple[int, Polynomial]] = {}
        """For atoms that are roots or sines, an exponent and what that power of them is."""
        self.logs: dict[int, Ratio] = {}
        """For atoms that are exponentials, what their log is."""
        self.exponentials: dict[int, Ratio] = {}
        """For atoms that are logs, what their exponential is, if its sign is known."""
        self.tangents: dict[int, Ratio] = {}
        """For atoms that are inverse tangents, what their tangent is."""
        self.common_degree = common_degree
        self.degrees: dict[str, set[int]] = {}
        """Into how many parts each exponent, angle or radicand was divided."""
        self.work = 0

    def convert_all(self, term: Term, given: tuple[Term, ...]) -> Ratio:
        zeros = [fold(zero, self.convert)[zero].top for zero in given]

        def visit(node: Term, args: list[Ratio]) -> Ratio:
            result = self.convert(node, args)
            for zero in filter(None, zeros):
                result = self.ratio(result.top % zero, result.bottom % zero)
            return result

        return fold(term, visit if given else self.convert)[term]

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
                return self.divide(a, b)
            case "pow":
                return self.power(a, node.value)
            case "log":
                return self.log(a)
            case "exp":
                return self.exp(a)
            case "sqrt":
                return self.root(a, 2)
            case "rpow":
                return self.real_power(a, b, positive=node.args[0] in self.nonzero)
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
            case "cos" | "sin" | "tan":
                cos, sin = self.circle(a)
                return (
                    self.divide(sin, cos) if node.op == "tan" else sin if node.op == "sin" else cos
                )
            case "expectation" | "probability":
                return self.atom(node.op, (node.value.meaning, *args))[0]
            case "atan":
                return self.atan(a, node)
            case "tanh":
                square, one = self.power(self.exp(a), 2), self.number(1)
                return self.divide(self.add(square, one, -1), self.add(square, one))
        raise UnknownOperator(node.op)

    def number(self, value: Any) -> Ratio:
        return Ratio(self.ring.constant(value), self.one)

    def atom(self, op: str, argument: object) -> tuple[Ratio, int]:
        index = self.atoms.setdefault((op, str(argument)), len(self.atoms))
        if index >= self.ring.nvars():
            raise TooHard
        if index == len(self.meanings):
            self.meanings.append((op, argument))
        return Ratio(self.ring.gen(index), self.one), index

    def product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        self.work += len(a) * len(b) + 10
        if self.work > MAX_WORK or a.total_degree() + b.total_degree() > MAX_DEGREE:
            raise TooHard
        result = a * b
        if result.leading_coefficient().height_bits() > MAX_COEFFICIENT_BITS:
            raise TooHard
        for index, (degree, value) in self.powers.items():
            while result.degrees()[index] >= degree:
                quotient, remainder = divmod(result, self.ring.gen(index) ** degree)
                result = self.product(quotient, value) + remainder
        return result

    def ratio(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        if bottom.is_zero():
            raise TooHard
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

    def divide(self, a: Ratio, b: Ratio) -> Ratio:
        return self.multiply(a, Ratio(b.bottom, b.top))

    def power(self, base: Ratio, exponent: int) -> Ratio:
        if exponent < 0:
            return self.power(self.ratio(base.bottom, base.top), -exponent)
        if exponent == 0:
            return self.number(1)
        half = self.power(base, exponent // 2)
        square = self.multiply(half, half)
        return self.multiply(square, base) if exponent % 2 else square

    def log(self, a: Ratio) -> Ratio:
        """For a positive a."""
        result = self.add(self.log_magnitude(a.top), self.log_magnitude(a.bottom), -1)
        if (index := self.index_of(result)) >= 0 and self.meanings[index][0] == "log":
            self.exponentials.setdefault(index, a)
        return result

    def log_magnitude(self, polynomial: Polynomial) -> Ratio:
        """log |polynomial|, as a sum over its factors, none of which is zero where it is not."""
        if polynomial.is_zero() or len(polynomial) > 2_000 or polynomial.total_degree() > 100:
            raise TooHard
        content, factors = polynomial.factor()
        total = self.number(0)
        for prime, count in _primes(content):
            atom, index = self.atom("log", prime)
            self.exponentials[index] = self.number(prime)
            total = self.add(total, atom, count)
        for factor, count in factors:
            index = self.index_of(Ratio(factor, self.one))
            if index in self.powers:
                degree, value = self.powers[index]
                total = self.add(total, self.log_magnitude(value), fmpq(count, degree))
            elif index >= 0 and self.meanings[index][0] == "rpow":
                base, exponent = self.meanings[index][1]
                total = self.add(total, self.multiply(exponent, self.log(base)), count)
            else:
                total = self.add(total, self.logs.get(index) or self.atom("log", factor)[0], count)
        return total

    def summands(self, a: Ratio) -> Iterator[tuple[Ratio, fmpq]]:
        """Each monomial of the numerator over the denominator, with its coefficient."""
        for exponents, coefficient in a.top.terms():
            yield self.ratio(self.ring.term(exp_vec=exponents), a.bottom), coefficient

    def as_multiple(self, part: Ratio, coefficient: fmpq) -> tuple[Ratio, int]:
        """coefficient * part, as a small whole multiple of a unit."""
        if abs(coefficient.p) > MAX_MULTIPLE:
            return Ratio(part.top * abs(coefficient), part.bottom), 1 if coefficient > 0 else -1
        degree = self.finer(part, int(coefficient.q))
        return Ratio(part.top / degree, part.bottom), int(coefficient * degree)

    def finer(self, divided: Ratio, degree: int) -> int:
        self.degrees.setdefault(str(divided), set()).add(degree)
        return math.lcm(degree, self.common_degree)

    def exp(self, a: Ratio) -> Ratio:
        result = self.number(1)
        for part, coefficient in self.summands(a):
            known = self.exponentials.get(self.index_of(part))
            if known and _is_small(coefficient):
                base, count = self.root(known, int(coefficient.q)), int(coefficient.p)
            else:
                unit, count = self.as_multiple(part, coefficient)
                base, index = self.atom("exp", unit)
                self.logs[index] = unit
            result = self.multiply(result, self.power(base, count))
        return result

    def real_power(self, base: Ratio, exponent: Ratio, *, positive: bool) -> Ratio:
        """The base is not negative. If it may be 0, it has no log."""
        if base.top.is_zero():
            return base
        number = exponent.top.leading_coefficient()
        if exponent == self.number(number) and _is_small(number):
            return self.power(self.root(base, int(number.q)), int(number.p))
        if positive or base.top.is_constant():
            return self.exp(self.multiply(exponent, self.log(base)))
        return self.atom("rpow", (base, exponent))[0]

    def root(self, a: Ratio, degree: int) -> Ratio:
        """The root that is not negative, of an a that is not negative."""
        if a.top.is_zero() or degree == 1:
            return a
        scale = abs(a.top.leading_coefficient())
        rest = Ratio(a.top / scale, a.bottom)
        if self.is_exponential(rest.top) and self.is_exponential(rest.bottom):
            exponent = self.add(self.log_magnitude(rest.top), self.log_magnitude(rest.bottom), -1)
            result = self.exp(Ratio(exponent.top / degree, exponent.bottom))
        elif count := self.power_of_pi(rest):
            result = self.power(self.radical(self.atom("pi", None)[0], degree), count)
        elif rest.top.is_constant() and rest.bottom != 1:
            result = self.power(self.radical(Ratio(rest.top * rest.bottom, self.one), degree), -1)
        else:
            result = self.radical(rest, degree)
        for prime, count in _primes(scale):
            root = self.radical(self.number(prime), degree)
            result = self.multiply(result, self.power(root, count))
        return result

    def radical(self, a: Ratio, degree: int) -> Ratio:
        """The atom is a root times a's denominator, so that a power of it is a polynomial."""
        finer = self.finer(a, degree)
        below = self.power(Ratio(a.bottom, self.one), finer - 1).top
        atom, index = self.atom("root", (a, finer))
        self.powers[index] = finer, self.product(a.top, below)
        return self.power(Ratio(atom.top, a.bottom), finer // degree)

    def circle(self, angle: Ratio) -> tuple[Ratio, Ratio]:
        """The cosine and sine, by the addition formulas."""
        cos, sin = self.number(1), self.number(0)
        for part, coefficient in self.summands(angle):
            c, s, count = self.turns(part, coefficient)
            sign = 1 if count > 0 else -1
            for _ in range(abs(count)):
                cos, sin = (
                    self.add(self.multiply(cos, c), self.multiply(sin, s), -sign),
                    self.add(self.multiply(sin, c), self.multiply(cos, s), sign),
                )
        return cos, sin

    def turns(self, part: Ratio, coefficient: fmpq) -> tuple[Ratio, Ratio, int]:
        """The cosine and sine of a unit angle, and how many of those make coefficient * part."""
        index, one = self.index_of(part), self.number(1)
        if index == self.atoms.get(("pi", "None")) and 12 % coefficient.q == 0:
            if coefficient.q <= 2:
                return self.number(0), one, int(2 * coefficient) % 4
            six, two = (self.root(self.number(fmpq(n, 16)), 2) for n in (6, 2))
            return self.add(six, two), self.add(six, two, -1), int(12 * coefficient) % 24
        if index in self.tangents and coefficient.q == 1 and _is_small(coefficient):
            secant = self.root(self.add(one, self.power(self.tangents[index], 2)), 2)
            return (
                self.divide(one, secant),
                self.divide(self.tangents[index], secant),
                int(coefficient),
            )
        unit, count = self.as_multiple(part, coefficient)
        cos, (sin, index) = self.atom("cos", unit)[0], self.atom("sin", unit)
        self.powers[index] = 2, 1 - cos.top**2
        return cos, sin, count

    def atan(self, a: Ratio, node: Term) -> Ratio:
        """Intervals suggest a multiple of pi/12 within a quarter turn. Its tangent must be a."""
        twelfths = None if node.free else enclose(12 * node / pi, {}, 64)[12 * node / pi]
        if twelfths and twelfths.high.floor() >= twelfths.low:
            angle = Ratio(self.atom("pi", None)[0].top * twelfths.high.floor() / 12, self.one)
            cos, sin = self.circle(angle)
            if self.add(self.multiply(a, cos), sin, -1).top.is_zero():
                return angle
        sign, positive = _sign_and_rest(a)
        atom, index = self.atom("atan", positive)
        self.tangents[index] = positive
        return self.multiply(self.number(sign), atom)

    def magnitude(self, a: Ratio, term: Term) -> Ratio:
        value = None if term.free else enclose(term, {}, 256)[term]
        if a.top.is_zero() or (value and value.low >= 0):
            return a
        if value and value.high <= 0:
            return Ratio(-a.top, a.bottom)
        return self.root(self.multiply(a, a), 2)

    def is_exponential(self, polynomial: Polynomial) -> bool:
        """Whether it is 1, or a product of atoms that are exponentials."""
        atoms = {index for index, degree in enumerate(polynomial.degrees()) if degree}
        return len(polynomial) == 1 == polynomial.leading_coefficient() and atoms <= {*self.logs}

    def power_of_pi(self, a: Ratio) -> int:
        """The n for which the ratio is pi^n, or else 0."""
        count = int(a.top.total_degree() - a.bottom.total_degree())
        is_power = ("pi", "None") in self.atoms and a == self.power(self.atom("pi", None)[0], count)
        return count if is_power else 0

    def index_of(self, a: Ratio) -> int:
        """Which atom the ratio is, or -1."""
        top = a.top
        if len(top) == 1 == top.total_degree() == top.leading_coefficient() and a.bottom == 1:
            return int(top.degrees().index(1))
        return -1


def _is_small(number: fmpq) -> bool:
    return bool(max(abs(number.p), number.q) <= MAX_ROOT)


def _sign_and_rest(a: Ratio) -> tuple[int, Ratio]:
    lead = a.top.leading_coefficient()
    sign = (lead > 0) - (lead < 0)
    return sign, Ratio(a.top * sign, a.bottom)


def _primes(number: fmpq) -> list[tuple[Any, int]]:
    """|number| as a product of powers. A large factor may be composite, which is harmless."""
    if number.height_bits() > 2_000:
        raise TooHard
    return [
        (prime, sign * count)
        for whole, sign in ((abs(number.p), 1), (number.q, -1))
        for prime, count in whole.factor_smooth(proved=0)
    ]
