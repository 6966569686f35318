"""Moves that remove roots: by raising both sides to a power, or by bounding each root."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from powerproof.verify.kernel.algebra import Polynomial, Ratio
from powerproof.verify.kernel.terms import ONE, ZERO
from powerproof.verify.methods.algebraic.polynomials import (
    added,
    by_degree_in,
    grouped,
    lowest_terms,
    negated,
    over,
    times,
    unknowns,
    whole,
)
from powerproof.verify.methods.algebraic.sampling import diagonal_zero
from powerproof.verify.methods.algebraic.search import Search, Task
from powerproof.verify.methods.algebraic.setting import Root, Shown, total
from powerproof.verify.methods.algebraic.symmetry import diagonal_tie

MAX_BOUNDED = 6
MAX_BOUNDED_DEGREE = 4
MAX_BOUND_TERMS = 150
_BOUNDS_TRIED, _NEWTON_STEPS = 3, 3


class _Summand(NamedTuple):
    coefficient: Polynomial
    roots: list[tuple[Root, int]]
    """With the power of each."""
    polynomial: Polynomial

    def radicand(self, power: int) -> Ratio:
        """The product of its roots, to a power that undoes them all."""
        top = bottom = self.coefficient**0
        for root, count in self.roots:
            top *= root.top ** (count * power // root.degree)
            bottom *= root.bottom ** (count * power // root.degree)
        return lowest_terms(top, bottom)

    def raised(self, power: int) -> Ratio:
        return times(whole(self.coefficient**power), self.radicand(power))


def _summands(task: Task) -> list[_Summand]:
    """One for each product of roots."""
    roots = [root for root in task.setting.roots if root.fact.term is ZERO]
    parts = grouped(task.polynomial, lambda powers: tuple(powers[root.place] for root in roots))
    found = []
    for powers, part in parts.items():
        used = [(root, power) for root, power in zip(roots, powers, strict=True) if power]
        found.append(_Summand(part.subs({root.place: 1 for root, _ in used}), used, part))
    return found


def _common_degree(summands: list[_Summand]) -> int:
    return math.lcm(*(root.degree for summand in summands for root, _ in summand.roots))


def raise_to_a_power(search: Search, task: Task, sizes: range) -> Shown | None:
    """X >= Y follows from X >= 0 and X^n >= Y^n, in which fewer roots may be left.

    It is tried if the number of different products of roots is among the `sizes`.
    """
    polynomial, setting, op = task
    summands = _summands(task)
    power = _common_degree(summands)
    varying = [s for s in summands if any(unknowns(r.top * r.bottom) for r, _ in s.roots)]
    if power == 1 or len(varying) > 3 or len(summands) not in sizes:
        return None
    larger = sum(s.polynomial for s in summands if -1 not in search.signs(s.polynomial, setting))
    sides = [
        larger,
        *(s.polynomial for s in summands if len(summands) == 2 and larger == polynomial),
    ]
    for large in sides:
        if (
            not large
            or large == polynomial
            or len(large) ** power > 10**6
            or not _simpler(large, summands)
        ):
            continue
        small = large - polynomial
        if not (raised := search.show(large**power - small**power, setting, op)):
            continue
        if plain := search.show(large, setting, op):

            def quotient(minus: Shown, plain: Shown = plain, raised: Shown = raised) -> Shown:
                parts = [plain**k * (plain + minus) ** (power - 1 - k) for k in range(power)]
                return raised / total(parts)

            return search.unless_negative(task, quotient)
    return None


def _simpler(large: Polynomial, summands: list[_Summand]) -> bool:
    """Whether squaring leaves fewer products of roots. Each pair on one side makes one."""
    ours = sum(bool(len(large - s.polynomial) < len(large)) for s in summands)
    pairs = math.comb(ours, 2) + math.comb(len(summands) - ours, 2)
    return pairs < sum(bool(summand.roots) for summand in summands) + (len(summands) == 3)


def bound_each_root(search: Search, task: Task) -> Shown | None:
    """For a sum of roots on one side, give each its share of the other side.

    A share is only a guess, which a step of Newton's method turns into a true bound. With the right
    shares, that is the Cauchy-Schwarz or the Hölder inequality.
    """
    summands, setting = _summands(task), task.setting
    power = _common_degree(summands)
    if power > MAX_BOUNDED_DEGREE or len(summands) > MAX_BOUNDED + 1:
        return None
    for sign in (1, -1):
        ours = [s for s in summands if s.roots and search.signs(s.polynomial, setting) == {sign}]
        others = [s for s in summands if not any(s is each for each in ours)]
        if not (len(ours) > 1 and len(others) == 1):
            continue
        other, tried = -sign * others[0].polynomial, 0
        for bounds in _bounds(ours, others[0], power, likely_tie(task), below=sign > 0):
            if not search.afford(60 * sum(len(bound.top) + len(bound.bottom) for bound in bounds)):
                return None
            spare = times(whole(sign * other**0), added([*bounds, whole(-(other**0))]))
            if -1 in search.signs(spare.top * spare.bottom, setting):
                continue
            limits = [times(bound, whole(-sign * other)) for bound in bounds]
            gaps = [added([whole(s.polynomial), x]) for s, x in zip(ours, limits, strict=True)]
            if any(-1 in search.signs(gap.top * gap.bottom, setting) for gap in gaps):
                continue
            parts = [times(spare, whole(other)), *gaps]
            if shown := search.venture(1 / 3, partial(_all_shown, search, task, parts)):
                return shown
            if (tried := tried + 1) == _BOUNDS_TRIED:
                break
    return None


def _all_shown(search: Search, task: Task, ratios: list[Ratio]) -> Shown | None:
    """Their sum. If it must be positive, one of them is."""
    parts = []
    for ratio in ratios:
        if not (shown := search.quotient(ratio, task.setting)):
            return None
        parts.append(shown)
    for at, ratio in enumerate(ratios):
        if task.op == "lt" and not any(part.strict for part in parts):
            strictly = partial(search.quotient, ratio, task.setting, "lt")
            parts[at] = search.venture(1 / 4, strictly) or parts[at]
    return total(parts) if task.op != "lt" or any(part.strict for part in parts) else None


def likely_tie(task: Task) -> Any:
    """The likeliest common value of the unknowns at which the two sides are equal."""
    binding = (f for f in task.facts if f.term is not ZERO and len(f.places) > 1)
    ties = (diagonal_tie(grouped(fact.polynomial, sum)) for fact in binding)
    return next(ties, None) or diagonal_zero(task.polynomial, task.setting)


def _bounds(
    ours: list[_Summand], other: _Summand, power: int, tie: Any, *, below: bool
) -> Iterator[list[Ratio]]:
    """Rational bounds on each summand over the other side, the simplest first."""
    if any(len(s.coefficient) ** power > MAX_BOUND_TERMS**2 for s in (*ours, other)):
        return
    exact = [over(summand.raised(power), other.raised(power)) for summand in ours]
    guesses: list[list[Ratio]] = []
    for weight in _weights(other, power, tie):
        weights = [weight(summand) for summand in ours]
        if not _is_short(weights):
            continue
        together = added(weights)
        if not any(each.top.is_zero() for each in (*weights, together)):
            shares = [over(each, together) for each in weights]
            guesses += [shares] * (shares not in guesses)

    def from_above(guess: Ratio, raised: Ratio) -> Ratio:
        parts = [_scaled(guess, power - 1), over(raised, _power(guess, power - 1))]
        return _scaled(added(parts), ONE.value / power)

    def from_below(guess: Ratio, raised: Ratio) -> Ratio:
        parts = [_scaled(guess, power + 1), negated(over(_power(guess, power + 1), raised))]
        return _scaled(added(parts), ONE.value / power)

    yield from guesses
    guesses = list(filter(_is_short, guesses))
    if below:
        yield from (list(map(from_below, shares, exact)) for shares in guesses)
    for _ in range(_NEWTON_STEPS if power == 2 else 1):
        guesses = list(filter(_is_short, (list(map(from_above, g, exact)) for g in guesses)))
        for above in guesses:
            lower = (over(x, _power(y, power - 1)) for x, y in zip(exact, above, strict=True))
            yield list(lower) if below else above


def _scaled(ratio: Ratio, factor: Any) -> Ratio:
    return Ratio(ratio.top * factor, ratio.bottom)


def _power(ratio: Ratio, exponent: int) -> Ratio:
    return Ratio(ratio.top**exponent, ratio.bottom**exponent)


def _is_short(ratios: list[Ratio]) -> bool:
    return all(len(top) + len(bottom) <= MAX_BOUND_TERMS for top, bottom in ratios)


def _weights(other: _Summand, power: int, tie: Any) -> list[Callable[[_Summand], Ratio]]:
    """Ways to share out the other side. The first is right to first order at the tie."""
    one = whole(other.coefficient**0)

    def radicand(summand: _Summand) -> Ratio:
        return over(summand.radicand(power), other.radicand(power))

    def tangent(summand: _Summand) -> Ratio:
        """Of the summand as the goal had it, before its denominators were cleared."""
        raised = times(whole(summand.coefficient**power), radicand(summand))
        if unknowns(other.coefficient) and not other.roots:
            raised = summand.raised(power)
        top, bottom = (_slopes(part, tie) for part in raised)
        if top is None or bottom is None:
            return one
        level = sum((top - bottom).coeffs()) * tie
        homogeneous = all(len(by_degree_in(part, unknowns(part))) == 1 for part in raised)
        return whole(top - bottom + (0 if homogeneous and level else power - level))

    return [
        tangent,
        lambda summand: one,
        lambda summand: whole(summand.coefficient),
        lambda summand: over(summand.raised(power), other.raised(power)),
        radicand,
        lambda summand: whole(radicand(summand).top),
        lambda summand: whole(radicand(summand).bottom),
        lambda summand: times(whole(summand.coefficient), radicand(summand)),
        lambda summand: whole(summand.coefficient**2),
    ]


def _slopes(polynomial: Polynomial, tie: Any) -> Polynomial | None:
    """The linear form with the gradient of its log, where every unknown equals the tie."""
    ring = polynomial.context()
    point = [tie] * ring.nvars()
    parts = (polynomial.derivative(p)(*point) * ring.gen(p) for p in unknowns(polynomial))
    return sum(parts, ring.constant(0)) / value if (value := polynomial(*point)) else None
