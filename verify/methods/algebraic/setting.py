"""What each unknown of a polynomial stands for, and what is known about them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Term, exact
from powerproof.verify.methods.algebraic.polynomials import (
    Monomial,
    coefficients,
    summed,
    terms_of,
    unknowns,
)
from powerproof.verify.methods.tactics import Tactic

Lemma: TypeAlias = tuple[Formula, Tactic]


@dataclass(frozen=True, eq=False)
class Shown:
    """A term that equals a polynomial, and whose sign is evident once the lemmas are assumed."""

    term: Term
    strict: bool = False
    lemmas: tuple[Lemma, ...] = ()

    def __add__(self, other: "Shown") -> "Shown":
        return total([self, other])

    def __mul__(self, other: "Shown") -> "Shown":
        strict = self.strict and other.strict
        return Shown(self.term * other.term, strict, self.lemmas + other.lemmas)

    def __truediv__(self, positive: "Shown") -> "Shown":
        return Shown(self.term / positive.term, self.strict, self.lemmas + positive.lemmas)

    def __pow__(self, exponent: int) -> "Shown":
        return replace(self, term=self.term**exponent) if exponent else Shown(ONE, True)

    def after(self, lemmas: Iterable[Lemma]) -> "Shown":
        return replace(self, lemmas=(*lemmas, *self.lemmas))


def total(parts: Sequence[Shown]) -> Shown:
    lemmas = tuple(dict(lemma for part in parts for lemma in part.lemmas).items())
    return Shown(summed([part.term for part in parts]), any(p.strict for p in parts), lemmas)


def number(value: Any) -> Shown:
    return Shown(exact(value), value > 0)


@dataclass(frozen=True, eq=False)
class Fact:
    """0 `op` polynomial. The term equals the polynomial, and the rule of signs shows the same."""

    op: str
    polynomial: Polynomial
    term: Term
    leftover: bool = False
    """Whether it is the sign of an unknown that was replaced. Using it could undo that."""
    root: int | None = None
    """The unknown that it defines, if it is the equation of a root."""

    @cached_property
    def places(self) -> frozenset[int]:
        return unknowns(self.polynomial)

    @property
    def shown(self) -> Shown:
        return Shown(self.term, self.op == "lt")


class Root(NamedTuple):
    """An unknown that is not negative, and an equation bottom * unknown^degree = top."""

    place: int
    degree: int
    top: Polynomial
    bottom: Polynomial
    fact: Fact


@dataclass(frozen=True, eq=False)
class Setting:
    ring: Any
    meanings: tuple[Term, ...]
    """Each is evidently defined, and has the sign below. The ring has room for a few more."""
    signs: tuple[str, ...]
    """`lt` for a positive unknown, `le` for one that is not negative, and otherwise empty."""
    facts: tuple[Fact, ...] = ()
    orderings: int = 0
    """How many times the unknowns were put in order to get here."""
    memory: dict[Any, Any] = field(default_factory=dict, init=False)

    def term(self, polynomial: Polynomial) -> Term:
        def monomial(powers: Monomial, coefficient: Any) -> Term:
            factors = (self.meanings[place] ** power for place, power in enumerate(powers) if power)
            product: Term = exact(coefficient) * math.prod(factors, start=ONE)
            return product

        return summed([monomial(*each) for each in terms_of(polynomial)])

    def plainly(self, polynomial: Polynomial) -> Shown | None:
        """If no monomial can be negative."""
        if any(coefficient < 0 for coefficient in polynomial.coeffs()):
            return None
        monomials = [powers for powers, _ in terms_of(polynomial)]
        if not all(map(self.is_square, monomials)):
            return None
        return Shown(self.term(polynomial), any(map(self.is_positive, monomials)))

    def is_square(self, powers: Monomial) -> bool:
        """Whether the monomial cannot be negative."""
        return all(sign or power % 2 == 0 for sign, power in zip(self.signs, powers, strict=False))

    def is_positive(self, powers: Monomial) -> bool:
        return all(
            sign == "lt" or not power for sign, power in zip(self.signs, powers, strict=False)
        )

    def about(self, polynomial: Polynomial) -> tuple[Fact, ...]:
        """The facts that bear on it, however indirectly."""
        places = unknowns(polynomial)
        if ("about", places) not in self.memory:
            self.memory["about", places] = self._reaching(set(places))
        facts: tuple[Fact, ...] = self.memory["about", places]
        return facts

    def _reaching(self, reached: set[int]) -> tuple[Fact, ...]:
        """The equation of a root says nothing about the others, so it counts only if it is used."""
        defining = {root.fact: root.place for root in self.roots if root.fact.term is ZERO}
        shared = {place for fact in self.facts if fact not in defining for place in fact.places}
        found: set[Fact] = set()
        grown = True
        while grown:
            grown = False
            for fact in self.facts:
                idle = fact in defining and defining[fact] not in reached | shared
                if fact.op != "ne" and fact not in found and not idle and fact.places & reached:
                    found.add(fact)
                    reached |= fact.places
                    grown = True
        return tuple(fact for fact in self.facts if fact in found)

    @property
    def roots(self) -> list[Root]:
        if "roots" not in self.memory:
            found = (self._as_root(fact) for fact in self.facts if fact.op == "eq")
            self.memory["roots"] = list({root.place: root for root in found if root}.values())
        roots: list[Root] = self.memory["roots"]
        return roots

    def _as_root(self, fact: Fact) -> Root | None:
        places = fact.places
        for place in [fact.root] if fact.root in places else sorted(places, reverse=True):
            constant, *between, lead = coefficients(fact.polynomial, place)
            if self.signs[place] and between and not any(between):
                sign = 1 if lead.leading_coefficient() > 0 else -1
                return Root(place, len(between) + 1, -sign * constant, sign * lead, fact)
        return None

    def knowing(self, *facts: Fact) -> "Setting":
        return replace(self, facts=(*self.facts, *facts))

    def forgetting(self, facts: Iterable[Fact]) -> "Setting":
        dropped = frozenset(facts)
        if dropped not in self.memory:
            kept = tuple(fact for fact in self.facts if fact not in dropped)
            self.memory[dropped] = replace(self, facts=kept)
        setting: Setting = self.memory[dropped]
        return setting

    def meaning(self, place: int, shown: Shown) -> "Setting":
        """With another meaning for an unknown, or with one more unknown."""
        meanings = (*self.meanings[:place], shown.term, *self.meanings[place + 1 :])
        signs = (*self.signs[:place], "lt" if shown.strict else "le", *self.signs[place + 1 :])
        return replace(self, meanings=meanings, signs=signs)

    @property
    def has_room(self) -> bool:
        return bool(len(self.meanings) < self.ring.nvars())
