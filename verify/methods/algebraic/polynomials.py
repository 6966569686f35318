"""Small operations on FLINT's polynomials. An unknown is given by its place in the ring."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from powerproof.verify.kernel.algebra import Polynomial, Ratio
from powerproof.verify.kernel.terms import ONE, ZERO, Term

Monomial: TypeAlias = tuple[int, ...]
_MOST_SPLITS = 500


def terms_of(polynomial: Polynomial) -> list[tuple[Monomial, Any]]:
    return [(tuple(map(int, powers)), number) for powers, number in polynomial.terms()]


def unknowns(polynomial: Polynomial) -> frozenset[int]:
    return frozenset(place for place, degree in enumerate(polynomial.degrees()) if degree > 0)


def degree(polynomial: Polynomial, place: int) -> int:
    return int(polynomial.degrees()[place])


def coefficients(polynomial: Polynomial, place: int) -> list[Polynomial]:
    """Of each power of one unknown, the lowest first."""
    found, rest, x = [], polynomial, polynomial.context().gen(place)
    while not rest.is_zero():
        rest, constant = divmod(rest, x)
        found.append(constant)
    return found


def grouped(polynomial: Polynomial, key: Callable[[Monomial], Any]) -> dict[Any, Polynomial]:
    """The polynomial as a sum, with one part for each key."""
    parts: dict[Any, dict[Monomial, Any]] = {}
    for powers, number in terms_of(polynomial):
        parts.setdefault(key(powers), {})[powers] = number
    return {name: polynomial.context().from_dict(part) for name, part in parts.items()}


def by_degree_in(polynomial: Polynomial, places: Iterable[int]) -> dict[int, Polynomial]:
    group = list(places)
    return grouped(polynomial, lambda powers: sum(powers[place] for place in group))


def substituted(polynomial: Polynomial, place: int, value: Ratio) -> tuple[Polynomial, int]:
    """With the value for an unknown, times the power of its denominator that is also returned."""
    parts = coefficients(polynomial, place)
    result, below = polynomial * 0, value.bottom**0
    for part in reversed(parts):
        result, below = result * value.top + part * below, below * value.bottom
    return result, max(len(parts) - 1, 0)


def remainder(polynomial: Polynomial, divisor: Polynomial, place: int) -> tuple[Polynomial, int]:
    """In one unknown, of the polynomial times a power of the divisor's leading coefficient."""
    lead, x, count = coefficients(divisor, place)[-1], polynomial.context().gen(place), 0
    while (excess := degree(polynomial, place) - degree(divisor, place)) >= 0:
        top = coefficients(polynomial, place)[-1]
        quotient, left = divmod(top, lead)
        if left.is_zero():
            polynomial -= quotient * x**excess * divisor
        else:
            polynomial, count = polynomial * lead - top * x**excess * divisor, count + 1
    return polynomial, count


def lowest_terms(top: Polynomial, bottom: Polynomial) -> Ratio:
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return Ratio(top / common, bottom / common)


def added(ratios: Iterable[Ratio]) -> Ratio:
    first, *others = ratios
    for top, bottom in others:
        common = bottom.gcd(first.bottom)
        ours, theirs = first.bottom / common, bottom / common
        first = lowest_terms(first.top * theirs + top * ours, first.bottom * theirs)
    return first


def times(a: Ratio, b: Ratio) -> Ratio:
    return lowest_terms(a.top * b.top, a.bottom * b.bottom)


def over(a: Ratio, b: Ratio) -> Ratio:
    return lowest_terms(a.top * b.bottom, a.bottom * b.top)


def negated(a: Ratio) -> Ratio:
    return Ratio(-a.top, a.bottom)


def whole(polynomial: Polynomial) -> Ratio:
    return Ratio(polynomial, polynomial**0)


def summed(terms: Sequence[Term]) -> Term:
    """In pairs, which keeps the term shallow and its expansion quick."""
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    total: Term = summed(terms[: len(terms) // 2]) + summed(terms[len(terms) // 2 :])
    return total


def summands_of(term: Term, variables: int = 2) -> Iterator[Term]:
    """With constant factors multiplied in. A part with fewer variables is left whole."""
    pending, splits = [(ONE, term)], 0
    while pending:
        scale, node = pending.pop()
        splits += 1  # Shared parts could make their number exponential.
        divisible = node.args and len(node.free) >= variables and splits < _MOST_SPLITS
        a, b = (node.args[0], node.args[-1]) if divisible else (None, None)
        match node.op:
            case _ if a is None or b is None:
                yield scale * node
            case "add" | "sub":
                pending += [(scale, a), (scale if node.op == "add" else -scale, b)]
            case "neg" | "named":
                pending.append((-scale if node.op == "neg" else scale, a))
            case "mul" if not (a.free and b.free):
                pending.append((scale * b, a) if a.free else (scale * a, b))
            case "div" if not b.free:
                pending.append((scale / b, a))
            case _:
                yield scale * node
