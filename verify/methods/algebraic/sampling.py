"""Random points of a setting, in floats. What is negative at one is not worth trying."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq

from powerproof.verify.kernel.algebra import Polynomial
from powerproof.verify.methods.algebraic.polynomials import (
    by_degree_in,
    coefficients,
    degree,
    unknowns,
)
from powerproof.verify.methods.algebraic.setting import Fact, Root, Setting
from powerproof.verify.methods.floats import Floats, to_float

POINTS = 240
_DRAWN = 12 * POINTS
_NOISE = 1e-9
_TIES = [fmpq(p, q) for q in range(1, 7) for p in range(1, 7) if math.gcd(p, q) == 1]


def signs_of(polynomial: Polynomial, setting: Setting, spend: Callable[[int], None]) -> set[int]:
    """The signs that it clearly takes somewhere. `spend` is told the work beforehand."""
    spend(20 + len(polynomial) * setting.ring.nvars() // 16)
    shares = _values(polynomial, points_of(setting, setting.about(polynomial), spend))[1]
    return {sign for sign in (-1, 1) if (sign * shares > _NOISE).any()}


def points_of(setting: Setting, facts: tuple[Fact, ...], spend: Callable[[int], None]) -> Floats:
    """They meet the facts, and have a row for each unknown."""
    if facts not in setting.memory:
        room = setting.ring.nvars()
        spend(20 * room + sum(100 + 4 * len(fact.polynomial) for fact in facts) if facts else 50)
        with np.errstate(all="ignore"):
            setting.memory[facts] = _points(setting, facts)
    points: Floats = setting.memory[facts]
    return points


def diagonal_zero(polynomial: Polynomial, setting: Setting) -> fmpq:
    """A value for all unknowns but the roots at which it seems to be zero, or else 1."""
    points = np.tile([to_float(tie) for tie in _TIES], (setting.ring.nvars(), 1))
    with np.errstate(all="ignore"):
        for root in setting.roots:
            _solve_for(root, points)
    return _TIES[int((np.abs(_values(polynomial, points)[1]) < _NOISE).argmax())]


def _solve_for(root: Root, points: Floats) -> None:
    power = _values(root.top, points)[0] / _values(root.bottom, points)[0]
    points[root.place] = power ** (1 / root.degree)


def _values(polynomial: Polynomial, points: Floats) -> tuple[Floats, Floats]:
    """At each column: its value, and that as a share of the sum of its monomials' sizes."""
    places = sorted(unknowns(polynomial))
    rows = [[int(each[place]) for place in places] for each in polynomial.monoms()]
    powers, points = np.array(rows, float).reshape(len(rows), len(places)), points[places]
    numbers = np.array([to_float(number) for number in polynomial.coeffs()])
    with np.errstate(all="ignore"):
        sizes = np.exp(powers @ np.log(np.abs(points)))
        negative = points < 0
        signs = 1 - 2 * ((powers @ negative).astype(int) & 1) if negative.any() else 1
        values = numbers @ (sizes * signs)
        return values, values / (np.abs(numbers) @ sizes)


def _points(setting: Setting, facts: tuple[Fact, ...]) -> Floats:
    rng, count = np.random.default_rng(0), _DRAWN if facts else POINTS
    spread = rng.choice([0.03, 0.3, 1, 1, 3], count)
    points = np.exp(spread * rng.normal(size=(setting.ring.nvars(), count)))
    points *= np.exp(rng.choice([0, 1, 2], count) * rng.normal(size=count))
    free = [place for place, sign in enumerate(setting.signs) if not sign]
    points[free] *= rng.choice([-1, 1], (len(free), count))
    _move_into_ranges(setting, facts, points)

    roots = {root.fact: root for root in setting.roots}
    equations = [fact for fact in facts if fact.op == "eq"]
    for fact in sorted(equations, key=lambda fact: fact.term.op == "const" and fact in roots):
        if fact in roots and fact.term.op == "const":
            _solve_for(roots[fact], points)
        else:
            _move_onto(fact.polynomial, points)
    kept: Any = np.isfinite(points).all(axis=0)
    kept &= (points[[place for place, sign in enumerate(setting.signs) if sign]] > 0).all(axis=0)
    for fact in facts:
        shares = _values(fact.polynomial, points)[1]
        kept &= np.abs(shares) < _NOISE / 1000 if fact.op == "eq" else shares > 0
    chosen: Floats = points[:, np.flatnonzero(kept)[:POINTS]]
    return chosen


def _move_into_ranges(setting: Setting, facts: tuple[Fact, ...], points: Floats) -> None:
    """With many bounded unknowns, hardly any point would meet all their bounds by chance."""
    lows = {place: 0.0 for place, sign in enumerate(setting.signs) if sign}
    highs: dict[int, float] = {}
    for fact in facts:
        if fact.op != "eq" and len(fact.places) == 1 == fact.polynomial.total_degree():
            (place,) = fact.places
            constant, slope = (
                c.leading_coefficient() for c in coefficients(fact.polynomial, place)
            )
            (lows if slope > 0 else highs)[place] = to_float(-constant / slope)
    for place in lows.keys() | highs.keys():
        size, low, high = np.abs(points[place]), lows.get(place), highs.get(place)
        if low is None or high is None:
            points[place] = highs[place] - size if low is None else low + size
        else:
            points[place] = low + size / (1 + size / (high - low or 1)) * (high > low)


def _move_onto(equation: Polynomial, points: Floats) -> None:
    """By scaling its unknowns together, or by solving for one of them."""
    places = sorted(unknowns(equation))
    parts = by_degree_in(equation, places)
    if len(parts) == 2:
        (low, small), (high, large) = sorted(parts.items())
        ratio = -_values(small, points)[0] / _values(large, points)[0]
        points[places] *= ratio ** (1 / (high - low))
    elif linear := [place for place in places if degree(equation, place) == 1]:
        constant, slope = coefficients(equation, linear[-1])
        points[linear[-1]] = -_values(constant, points)[0] / _values(slope, points)[0]
