"""The kernel's normal form of a term, a ratio of polynomials over atoms, written as terms again."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from flint import fmpq

from powerproof.verify.kernel.algebra import Polynomial, Ratio, TooHard, normal_form
from powerproof.verify.kernel.terms import ZERO, Term, apply, exact, pi, variable

MAX_MONOMIALS = 300
"""A form that is longer is no simplification."""


class Form:
    """It raises TooHard for a term that is too large.

    `sign` gives a term's sign in the region of interest, as the kernel's logs are of magnitudes.
    Each exponential is turned so that its exponent has no positive sign there.
    """

    def __init__(self, term: Term, sign: Callable[[Term], int | None]) -> None:
        field, (self.top, self.bottom) = normal_form(term)
        if len(self.top) + len(self.bottom) > MAX_MONOMIALS:
            raise TooHard
        self.ring, self.meanings, self.sign = field.ring, field.meanings, sign
        self.atom = cache(self._atom)

    def atoms_in(self, polynomial: Polynomial) -> list[int]:
        return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]

    def is_exponential(self, index: int) -> bool:
        return self.meanings[index][0] == "exp"

    def coefficient(self, polynomial: Polynomial, index: int, degree: int) -> Polynomial:
        """What multiplies that power of an atom."""
        kept = {powers: c for powers, c in polynomial.terms() if powers[index] == degree}
        return self.ring.from_dict(kept) / self.ring.gen(index) ** degree

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Term:
        """Without common factors, and with no growing exponential below the line."""
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        lowered = self._growing(bottom)
        return apply("div", self.sum(top, lowered), self.sum(bottom, lowered))

    def factored(self, top: Polynomial, bottom: Polynomial) -> Term:
        common = top.gcd(bottom)
        products = []
        for number, factors in ((part / common).factor() for part in (top, bottom)):
            powers = (self.sum(factor) ** count for factor, count in factors)
            products.append(math.prod(powers, start=exact(number)))
        return apply("div", *products)

    def sum(self, polynomial: Polynomial, lowered: dict[int, int] | None = None) -> Term:
        """The polynomial, divided by the `lowered` powers of some exponentials."""
        parts: dict[bool, list[Term]] = {True: [], False: []}
        for powers, number in polynomial.terms():
            exponents = (int(n) - (lowered or {}).get(at, 0) for at, n in enumerate(powers))
            factors = (self._power(at, n) for at, n in enumerate(exponents) if n)
            parts[bool(number > 0)].append(math.prod(factors, start=exact(abs(number))))
        return apply("sub", _balanced_sum(parts[True]), _balanced_sum(parts[False]))

    def _power(self, index: int, exponent: int) -> Any:
        atom = self.atom(index)
        return atom**exponent if exponent > 0 else (-atom.args[0]).exp() ** -exponent

    def _growing(self, polynomial: Polynomial) -> dict[int, int]:
        return {
            index: int(polynomial.degrees()[index])
            for index in filter(self.is_exponential, self.atoms_in(polynomial))
            if self.atom(index).free and self.sign(self.atom(index).args[0]) == 1
        }

    def _atom(self, index: int) -> Any:
        match self.meanings[index]:
            case "var", name:
                return variable(name)
            case "pi", _:
                return pi
            case "root", (Ratio(top, bottom), degree):
                return self.quotient(top, bottom) ** fmpq(1, degree) * self.sum(bottom)
            case "rpow", arguments:
                return apply("rpow", *(self.quotient(*argument) for argument in arguments))
            case "log", argument if hasattr(argument, "terms"):
                lowered = self._growing(argument)
                inner = self.sum(argument, lowered)
                taken_out = (n * self.atom(at).args[0] for at, n in lowered.items())
                return sum(taken_out, (_negated(inner) if self.sign(inner) == -1 else inner).log())
            case "log", prime:
                return exact(int(prime)).log()
            case op, argument:
                return apply(op, self.quotient(*argument))


def factors_of(polynomial: Polynomial) -> Iterable[tuple[Polynomial, int]]:
    factors: list[tuple[Polynomial, int]] = polynomial.factor()[1]
    return factors


def _negated(term: Term) -> Term:
    return apply("sub", *term.args[::-1]) if term.op == "sub" else -term


def _balanced_sum(terms: Sequence[Term]) -> Term:
    """A proof step holds terms of limited depth."""
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    half = len(terms) // 2
    return apply("add", _balanced_sum(terms[:half]), _balanced_sum(terms[half:]))
