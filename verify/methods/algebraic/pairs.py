"""Covering each negative monomial with two positive ones, as in p + q >= 2 sqrt(p q).

These are sums of squares with two terms each. A linear program finds them, so they reach
polynomials that are far too long for a semidefinite one.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from powerproof.verify.methods.algebraic.polynomials import Monomial, terms_of
from powerproof.verify.methods.algebraic.search import Search, Task
from powerproof.verify.methods.algebraic.setting import Shown, number, total
from powerproof.verify.methods.floats import Floats, to_float

MAX_NEGATIVE = 150
_SHORT, _NEAREST, _SPARE = 40, 12, 1e-3
_TILTS = (1, 0.7, 1.4, 0.4, 2.5)


class _Cover(NamedTuple):
    """middle <= (tilt * first + second / tilt) / 2, since middle^2 = first * second."""

    middle: Monomial
    first: Monomial
    second: Monomial
    tilt: fmpq


def cover_by_pairs(search: Search, task: Task, *, long: bool) -> Shown | None:
    """It is tried either on long polynomials or on short ones."""
    polynomial, setting, _ = task
    if task.facts or long != (len(polynomial) > _SHORT):
        return None
    sizes = dict(terms_of(polynomial))
    positive = {m: size for m, size in sizes.items() if size > 0 and setting.is_square(m)}
    negative = [m for m in sizes if m not in positive]
    if len(negative) > min(MAX_NEGATIVE, len(positive)):
        return None
    if not search.afford(len(negative) * len(positive) // 4):
        return None
    covers = []
    for middle in negative:
        if not (found := list(_covers(middle, positive))):
            return None
        covers += found
    shares = _shares(covers, sizes) if covers and search.afford(1_000 + 5 * len(covers)) else None
    if shares is None:
        return None

    ring, parts = setting.ring, []
    for (middle, first, second, tilt), share in _rounded(covers, shares):
        common = ring.term(exp_vec=list(map(min, first, second)))
        u, v = ((ring.term(exp_vec=m) / common).sqrt() for m in (first, second))
        base = tilt * u + (v if sizes[middle] > 0 else -v)
        scale = share * abs(sizes[middle]) / (2 * tilt)
        polynomial -= scale * common * base**2
        parts.append(number(scale) * Shown(setting.term(common) * setting.term(base) ** 2))
    rest = setting.plainly(polynomial)
    return rest and total([*parts, rest])


def _covers(middle: Monomial, positive: dict[Monomial, Any]) -> Iterator[_Cover]:
    """The nearest pairs. Each is tilted in a few ways, around what uses the two up together."""
    mirrored = ((m, tuple(2 * a - b for a, b in zip(middle, m, strict=True))) for m in positive)
    pairs = [(first, second) for first, second in mirrored if first < second and second in positive]
    for first, second in sorted(pairs, key=lambda pair: math.dist(*pair))[:_NEAREST]:
        even = math.sqrt(to_float(positive[first] / positive[second]))
        tilts = {fmpq(1), *(_short(even * each) for each in _TILTS if 1e-9 < even < 1e9)}
        yield from (_Cover(middle, first, second, tilt) for tilt in sorted(tilts))


def _short(value: float) -> fmpq:
    if value < 1:
        return 1 / _short(1 / value)
    return fmpq(*Fraction(value).limit_denominator(30).as_integer_ratio())


def _shares(covers: list[_Cover], sizes: dict[Monomial, Any]) -> Floats | None:
    """How much of its middle each takes on. Where it can, it leaves some room for rounding."""
    from scipy import optimize, sparse

    rows = {m: row for row, m in enumerate(dict.fromkeys(m for c in covers for m in c[:3]))}
    middles = {cover.middle for cover in covers}
    entries = [(1.0, row, len(covers) + row) for m, row in rows.items() if m not in middles]
    for column, (middle, first, second, tilt) in enumerate(covers):
        half = abs(sizes[middle]) / 2
        used = {middle: fmpq(1), first: half * tilt / sizes[first]}
        used[second] = half / tilt / sizes[second]
        entries += [(min(to_float(part), 1e9), rows[m], column) for m, part in used.items()]
    values, *places = zip(*entries, strict=True)
    matrix = sparse.csr_matrix((values, places), (len(rows), len(covers) + len(rows)))
    answer = optimize.linprog(
        np.repeat([0, -1], [len(covers), len(rows)]),
        A_eq=matrix[[rows[m] for m in rows if m in middles]],
        b_eq=np.ones(len(middles)),
        A_ub=matrix[[rows[m] for m in rows if m not in middles]],
        b_ub=np.ones(len(rows) - len(middles)),
        bounds=[(0, 1)] * len(covers) + [(0, _SPARE)] * len(rows),
    )
    return answer.x[: len(covers)] if answer.success else None


def _rounded(covers: list[_Cover], shares: Floats) -> Iterator[tuple[_Cover, fmpq]]:
    """Rational shares that add up to exactly 1 for each middle."""
    used: dict[Monomial, list[tuple[float, _Cover]]] = {}
    for cover, share in zip(covers, shares.tolist(), strict=True):
        if share > 1e-9:
            used.setdefault(cover.middle, []).append((share, cover))
    for each in used.values():
        *smaller, (_, largest) = sorted(each)
        left = fmpq(1)
        for share, cover in smaller:
            near = fmpq(*Fraction(share).limit_denominator(10**5).as_integer_ratio())
            left -= near
            yield cover, near
        yield largest, left
