"""Moves that take a polynomial apart into smaller ones."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.kernel.terms import ONE, ZERO
from powerproof.verify.methods.algebraic.changes import unless_zero
from powerproof.verify.methods.algebraic.polynomials import (
    Monomial,
    coefficients,
    degree,
    grouped,
    terms_of,
    unknowns,
)
from powerproof.verify.methods.algebraic.search import Search, Settled, Task, nonzero
from powerproof.verify.methods.algebraic.setting import Shown, number, total
from powerproof.verify.methods.algebraic.squares import sum_of_squares

MAX_DENSE_UNKNOWNS = 6
MAX_MULTIPLIED_UNKNOWNS = 4
MAX_SQUARED_ROOTS = 2
SMALL_PROGRAM = 25_000
"""The work up to which a sum of squares is tried before the moves that lead to longer proofs."""


def multiple_of_a_fact(search: Search, task: Task) -> Shown | None:
    """Or such a multiple, and a remainder that is plainly not negative."""
    polynomial, setting, op = task
    for fact in task.facts:
        quotient, rest = divmod(polynomial, fact.polynomial)
        if fact.op == "eq" or quotient.is_zero() or not (plain := setting.plainly(rest)):
            continue
        needed = "le" if plain.strict else op
        if needed in ("le", fact.op) and (shown := search.show(quotient, setting, needed)):
            return shown * fact.shown + plain
    return None


def without_a_positive_term(search: Search, task: Task) -> Shown | None:
    """For a strict inequality, as in 1 + (a sum of squares) > 0."""
    polynomial, setting, op = task
    spare = [(m, n) for m, n in terms_of(polynomial) if n > 0 and setting.is_positive(m)]
    if op != "lt" or not spare:
        return None
    lowest = setting.ring.from_dict(dict(spare[-1:]))
    shown = search.show(polynomial - lowest, setting)
    return shown and shown + Shown(setting.term(lowest), True)


def factorise(search: Search, task: Task) -> Shown | None:
    polynomial, setting, op = task
    content, factors = polynomial.factor()
    if len(factors) == 1 == factors[0][1]:
        return None
    shown, mixed = Shown(ONE, True), polynomial**0 * content
    for factor, count in sorted(factors, key=lambda each: len(each[0])):
        if count % 2 == 0 and op == "le":
            shown *= Shown(setting.term(factor) ** count)
        elif count % 2 == 0 and (term := nonzero(factor, setting)) is not None:
            shown *= Shown(term**count, True)
        elif len(search.signs(factor, setting)) == 2:
            mixed *= factor**count
        elif signed := search.signed(factor, setting, op):
            shown, mixed = shown * signed[1] ** count, mixed * signed[0] ** count
        elif task.facts:
            return None
        else:
            raise Settled
    rest = search.show(mixed, setting, op) if mixed != polynomial else None
    return rest and shown * rest


def without_facts(search: Search, task: Task) -> Shown | None:
    facts = [fact for fact in task.facts if fact.term is not ZERO]
    if not all(
        task.setting.plainly(root.top)
        for root in task.setting.roots
        if root.fact in task.facts and root.fact not in facts
    ):
        return None
    return search.show(task.polynomial, task.setting.forgetting(facts), task.op) if facts else None


def part_by_part(search: Search, task: Task) -> Shown | None:
    """The coefficients of the powers of unknowns that are not negative, or each degree alone."""
    polynomial, setting, op = task
    signed = [place for place in sorted(unknowns(polynomial)) if setting.signs[place]]
    groups = [signed, *([place] for place in signed if len(signed) > 1)]
    keys: list[Callable[[Monomial], Any]] = [partial(_powers_of, group) for group in groups]
    keys.append(sum)
    for key in keys:
        parts = sorted(grouped(polynomial, key).values(), key=len)
        if len(parts) < 2 or not search.afford(4 * len(polynomial)):
            continue
        if any(max(part.coeffs()) < 0 for part in parts if len(part) == 1):
            continue
        if all(search.signs(part, setting) == {1} for part in parts):
            shown = list(_until_failure(search.show(part, setting) for part in parts))
            if len(shown) < len(parts):
                return None
            for at, part in enumerate(parts):
                if op == "lt" and not any(each.strict for each in shown):
                    shown[at] = search.show(part, setting, "lt") or shown[at]
            return total(shown)
    return None


def _powers_of(places: list[int], powers: Monomial) -> Monomial:
    return tuple(powers[place] for place in places)


def _until_failure(results: Iterator[Shown | None]) -> Iterator[Shown]:
    while shown := next(results, None):
        yield shown


def complete_the_square(search: Search, task: Task) -> Shown | None:
    """a x^2 + b x + c is not negative if a, c and 4 a c - b^2 are not."""
    polynomial, setting, _ = task
    tied = frozenset().union(*(fact.places for fact in task.facts))
    quadratic = [place for place in unknowns(polynomial) - tied if degree(polynomial, place) == 2]

    def awkwardness(place: int) -> tuple[bool, int, int]:
        _, b, a = coefficients(polynomial, place)
        return bool(setting.signs[place]), len(a / a.gcd(b)), place

    for place in sorted(quadratic, key=awkwardness):
        c, b, a = coefficients(polynomial, place)
        common = a.gcd(b) * (
            1 if a.gcd(b).is_constant() or 1 in search.signs(a.gcd(b), setting) else -1
        )
        if not search.afford(len(a / common) * len(c) // 10):
            return None
        spare = 4 * (a / common) * c - b * (b / common)
        if not setting.signs[place] or -1 not in search.signs(spare, setting):
            parts = list(_until_failure(search.show(p, setting, task.op) for p in (spare, common)))
            return _completed(search, task, place, parts[0] * parts[1]) if len(parts) == 2 else None
    return None


def _completed(search: Search, task: Task, place: int, discriminant: Shown) -> Shown | None:
    """Given that 4 a c - b^2 is not negative."""
    polynomial, setting, op = task
    x, (c, b, a) = setting.ring.gen(place), coefficients(polynomial, place)
    if positive := search.show(a, setting, "lt"):
        return (Shown(setting.term(2 * a * x + b) ** 2) + discriminant) / (number(4) * positive)
    ends = list(_until_failure(search.show(end, setting) for end in (a, c) if op == "le"))
    if len(ends) < 2:
        return None
    # With P the polynomial and S = a x^2 + c: P (2 S - P) = (a x^2 - c)^2 + x^2 (4 a c - b^2).
    square = Shown(setting.meanings[place] ** 2)
    even = ends[0] * square + ends[1]
    product = Shown(setting.term(a * x * x - c) ** 2) + square * discriminant
    return search.unless_negative(task, lambda minus: product / (number(2) * even + minus))


def few_squares(search: Search, task: Task) -> Shown | None:
    def afford(work: int) -> bool:
        return work <= SMALL_PROGRAM and search.afford(work)

    return sum_of_squares(task.polynomial, task.setting, afford, dense=False)


def many_squares(search: Search, task: Task) -> Shown | None:
    polynomial, setting, _ = task
    places = unknowns(polynomial).union(*(fact.places for fact in task.facts))
    dense = (
        len(places) <= MAX_DENSE_UNKNOWNS
        and math.comb(int(polynomial.total_degree()) + len(places), len(places)) < 20_000
    )
    if sum(fact.term is ZERO and len(fact.places) > 1 for fact in task.facts) > MAX_SQUARED_ROOTS:
        return None
    return sum_of_squares(polynomial, setting, search.afford, dense=dense)


def multiplied(search: Search, task: Task) -> Shown | None:
    """Times the sum of the unknowns, or of their squares, it may be a sum of squares."""
    polynomial, setting, _ = task
    places = sorted(unknowns(polynomial))
    if task.facts or not 1 < len(places) <= MAX_MULTIPLIED_UNKNOWNS or setting.orderings:
        return None
    power = 1 if all(setting.signs[place] for place in places) else 2
    multiplier: Polynomial = sum(setting.ring.gen(place) ** power for place in places)
    multiplier += len(grouped(polynomial, sum)) > 1
    shown = sum_of_squares(polynomial * multiplier, setting, search.afford, dense=True)
    plain = setting.plainly(multiplier)
    if not (shown and plain):
        return None
    if plain.strict:
        return shown / plain
    return unless_zero(search, task, multiplier, lambda _: shown / Shown(plain.term, True))
