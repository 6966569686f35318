"""Exact points at which a formula may fail: obvious ones, round ones, and simpler ones."""

import itertools
import math
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from flint import fmpq

from powerproof.verify.kernel.goals import within
from powerproof.verify.kernel.intervals import Box, Infinity, Interval
from powerproof.verify.kernel.terms import (
    PARTIAL,
    RELATIONS,
    Formula,
    Term,
    all_of,
    exact,
    implies,
    obligation,
    ordered,
    substitute,
)
from powerproof.verify.kernel.truth import Point, truth_at, truth_on
from powerproof.verify.kernel.universal import guarded, inside
from powerproof.verify.methods.averages.floats import cost as averaging_cost
from powerproof.verify.methods.cases import define
from powerproof.verify.methods.floats import Floats, Margins, bundle, margins, nearest_in, to_float
from powerproof.verify.methods.scatter import Scatter

EXACT_WORK = 20_000
"""Operations that each stage may spend on exact evaluations."""
GLANCED_POINTS = 2_000
_SCALES = (3, 8, 20, 50, 400)
_MARKS = 8
_SUSPECTS = 4
_CHEAP_SIZE = 60
"""A formula this small is evaluated exactly about as fast as in floats."""


class Search:
    """The stages of a search on one formula. Each returns a confirmed counterexample or None."""

    def __init__(self, formula: Formula, box: Box, seed: int, effort: int = 1) -> None:
        self.formula, self.box, self.seed = guarded(formula), box, seed
        self.reduced, self.definitions = _without_definitions(formula, box)
        self.free_box = {name: box[name] for name in box if name not in self.definitions}
        self.size = len(ordered(formula)) + averaging_cost(formula)
        self.tries = max(4, effort * EXACT_WORK // self.size)
        self.undefined: tuple[Term, Point] | None = None
        """An operation, and a point that takes it outside its domain, if one was met."""

    def confirm(self, points: Iterable[Point], *, roughly: bool = False) -> Point | None:
        """`roughly` passes over sides that are equal or very close, which are dear to decide."""
        for point in points:
            truth = (_rough_truth if roughly else truth_at)(self.formula, point)
            if truth is False and inside(point, self.box):
                return point
            if truth is None and not self.undefined and inside(point, self.box):
                self.undefined = _outside_domain(self.formula, point)
        return None

    def because(self, witness: Point) -> list[Any] | None:
        """A proof that the formula fails at a confirmed point, if evaluation does not show it."""
        return None

    def stand_in(self, formula: Formula) -> Formula:
        """What a numerical search should attack in the formula's place."""
        return formula

    def obstacle(self) -> str:
        """Why sampled points cannot support the formula, if that is known beforehand."""
        return ""

    def complete(self, point: Point) -> Point:
        """Add the variables that hypotheses of the form x == t determine."""
        values = {name: point[name] for name in self.free_box}
        values |= {name: substitute(term, values) for name, term in self.definitions.items()}
        return {name: values[name] for name in self.box}

    def confirm_partial(self, point: Point | None) -> Point | None:
        """Confirm another method's suggestion, giving any value to the variables it leaves out."""
        if point is None:
            return None
        filled = {name: point.get(name, _landmarks(ends)[0]) for name, ends in self.box.items()}
        return self.confirm([filled, self.complete(filled)])

    def glance(self) -> Point | None:
        """Corners and random points in floats. Only the few that seem to fail cost anything."""
        if not self.free_box:
            return self.confirm([self.complete({})])
        corners = self._corners[:GLANCED_POINTS]
        holds, fails = self._margins(self._floats(corners))
        suspects = {*np.flatnonzero(fails > 0)[:_SUSPECTS], *np.flatnonzero(holds < 0)[:2]}
        points = (self.complete(corners[index]) for index in sorted(suspects))
        if (found := self.confirm(points)) is not None:
            return found
        count, rng = min(GLANCED_POINTS, 10_000_000 // self.size), np.random.default_rng(self.seed)
        scatter = Scatter(self.free_box)
        sample = np.hstack([scatter.plain(count // 4, rng), scatter.varied(count, rng)])
        holds, fails = self._margins(sample)
        clearest = np.argsort(-fails, kind="stable")[: min(_SUSPECTS, (fails > 0).sum())]
        undefined = np.flatnonzero((holds == -np.inf) & (fails == -np.inf))[:2]
        return self.confirm(map(self._point, sample.T[[*clearest, *undefined]]), roughly=True)

    def landmarks(self) -> Point | None:
        """Corners and round numbers, then along each axis: the formula's own numbers, points ever
        nearer to those and to the ends, and points ever further out. All are evaluated exactly.
        """
        marks = {
            name: [mark for mark in _marks(self.formula, name) if low <= mark <= high]
            for name, (low, high) in itertools.islice(self.free_box.items(), self.tries)
        }
        marked = {name: exact(numbers) for name, numbers in marks.items() if numbers}
        rows = itertools.islice(itertools.product(*marked.values()), self.tries)
        own = (self._corners[0] | dict(zip(marked, row, strict=True)) for row in rows)
        approaches = (
            {**base, name: value}
            for base in self._corners[: 1 if len(marks) == 1 else 3]
            for name in marks
            for value in _approaches(self.free_box[name], marks[name])
        )
        further = itertools.islice(approaches, self.tries)
        return self.confirm(map(self.complete, itertools.chain(self._corners, own, further)))

    def simplified(self, witness: Point) -> Point:
        """Make each coordinate in turn as short a rational as still breaks the formula."""
        tries = iter(range(20 * self.tries))
        rational = all(witness[name].op == "const" for name in self.free_box)
        screened = rational and self.size > _CHEAP_SIZE and self._seeming_failures([witness])
        for name, _ in zip([*self.free_box] * 2, tries, strict=False):
            low, high = self.box[name]
            values = (value for value in _simpler(witness[name]) if low <= value.value <= high)
            points: list[Point] = [{**witness, name: value} for value in values]
            points = self._seeming_failures(points) if screened and points else points
            for point, _ in zip(map(self.complete, points), tries, strict=False):
                if self.confirm([point]):
                    witness = point
                    break
        return witness

    @cached_property
    def _corners(self) -> list[dict[str, Term]]:
        names, marks = list(self.free_box), [_landmarks(i) for i in self.free_box.values()]
        diagonals = ([mark[i % len(mark)] for mark in marks] for i in range(5))
        rows = itertools.chain(diagonals, itertools.product(*marks)) if names else iter([()])
        return [dict(zip(names, row, strict=True)) for row in itertools.islice(rows, self.tries)]

    def _seeming_failures(self, points: list[Point]) -> list[Point]:
        return list(itertools.compress(points, self._margins(self._floats(points)).fails > 0))

    def _floats(self, points: Iterable[Point]) -> Floats:
        return np.array([[_float_of(point[name]) for name in self.free_box] for point in points]).T

    def _margins(self, points: Floats) -> Margins:
        found = margins(self.reduced, dict(zip(self.free_box, points, strict=True)))
        return Margins(*(np.broadcast_to(side, points.shape[1]) for side in found))

    def _point(self, row: Iterable[float]) -> Point:
        pairs = zip(self.free_box.items(), row, strict=True)
        return self.complete({name: nearest_in(i, value) for (name, i), value in pairs})


def seems_false(formula: Formula, box: Box) -> bool:
    """A quick look for a point where the formula fails or is undefined, to prune a proof search."""
    return _seems_false(formula, tuple((name, box[name]) for name in sorted(formula.free)))


@lru_cache(maxsize=1024)
def _seems_false(formula: Formula, ranges: tuple[tuple[str, Interval], ...]) -> bool:
    columns = {name: _column(name, interval) for name, interval in ranges}
    holds, fails = np.broadcast_arrays(*np.atleast_1d(*margins(formula, columns)))
    for index in {int(fails.argmax()), int(holds.argmin())}:
        if holds[index] <= 0:
            point = {name: nearest_in(ends, columns[name][index]) for name, ends in ranges}
            truth = _rough_truth(formula, point)
            # Floats give nan both where a term is undefined and where it overflows.
            unknown = truth is None and holds[index] == -np.inf == fails[index]
            if truth is False or (unknown and not _rough_truth(_all_defined(formula), point)):
                return True
    return False


def _all_defined(formula: Formula) -> Formula:
    compared = (node for node in ordered(formula) if node.op in ("defined", *RELATIONS))
    return bundle(side for node in compared for side in node.args)


@lru_cache(maxsize=4096)
def _column(name: str, interval: Interval) -> Floats:
    """Values for one variable: ordinary ones, ones on any scale, and ones that are often ends."""
    scatter, rng = Scatter({name: interval}), np.random.default_rng(zlib.crc32(name.encode()))
    plain, varied = scatter.plain(200, rng)[0], scatter.varied(120, rng)[0]
    ends = rng.choice([_float_of(mark) for mark in _landmarks(interval)], 100)
    mixed = np.where(rng.random(100) < np.linspace(0.1, 0.9, 100), ends, plain[100:])
    return np.concatenate([plain[:100], varied, mixed])


@lru_cache(maxsize=4096)
def _float_of(number: Term) -> float:
    return to_float(number.value)


def _rough_truth(formula: Formula, point: Point) -> bool | None:
    if all(value.op == "const" for value in point.values()):
        return truth_on(formula, {name: Interval(v.value, v.value) for name, v in point.items()})
    return truth_on(substitute(formula, point), {})


def _without_definitions(formula: Formula, box: Box) -> tuple[Formula, dict[str, Term]]:
    definitions: dict[str, Term] = {}
    hypotheses: list[Formula] = []
    while formula.op == "implies":
        hypotheses.extend(formula.args[0].args if formula.args[0].op == "and" else formula.args[:1])
        formula = formula.args[1]
    kept = [h for h in hypotheses if not (h.op == "eq" and define(definitions, *h.args))]
    kept += [within(value, box[name]) for name, value in definitions.items()]
    return substitute(implies(all_of(kept), formula), definitions), definitions


def _outside_domain(formula: Formula, point: Point) -> tuple[Term, Point] | None:
    partial = [node for node in ordered(formula) if isinstance(node, Term) and node.op in PARTIAL]
    if truth_at(all_of(map(obligation, partial)), point) is not False:
        return None
    return next(((n, point) for n in partial if truth_at(obligation(n), point) is False), None)


def _landmarks(interval: Interval) -> list[Term]:
    low, high = interval
    middle = (low + high) / 2 if interval.bounded else fmpq(2)
    values = [fmpq(1), low, high, middle, fmpq(0), fmpq(-1)]
    inner = (value for value in values if not isinstance(value, Infinity) and low <= value <= high)
    return list(dict.fromkeys(map(exact, inner)))


def _marks(formula: Formula, name: str) -> list[fmpq]:
    """Numbers that the formula subtracts from the variable, adds to it or compares it with."""
    marks = []
    for node in ordered(formula):
        if node.op in ("add", "sub", *RELATIONS):
            for x, number in (node.args, node.args[::-1]):
                if (x.op, x.value, number.op) == ("var", name, "const"):
                    marks.append(-number.value if node.op == "add" else number.value)
    return list(dict.fromkeys(marks))[:_MARKS]


def _approaches(interval: Interval, marks: list[fmpq]) -> Iterator[Term]:
    low, high = interval
    origins = [end for end in (low, high, fmpq(0), *marks) if not isinstance(end, Infinity)]
    values = list(marks)
    for scale in _SCALES:
        step = fmpq(10) ** -scale
        values += [origin + side for origin in origins for side in (step, -step)]
        values += [1 / step, -1 / step]
    return iter(dict.fromkeys(exact(value) for value in values if low <= value <= high))


def _simpler(term: Term) -> Iterator[Term]:
    """Rationals of lower height than the term, simplest first."""
    if term.op != "const":
        return
    value = Fraction(int(term.value.p), int(term.value.q))
    options = {Fraction(0), Fraction(1), Fraction(-1), *map(Fraction, (2, 3, 5, 10, 100, 1000))}
    if value:
        size = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))
        for digits in (0, 1, 2, 3, 4, 6, 8, 10, 13, 20, 40):
            unit = Fraction(10) ** (size - digits)
            options |= {unit * math.floor(value / unit), unit * math.ceil(value / unit)}
            options |= {value.limit_denominator(limit * 10**digits) for limit in (1, 2, 4)}
        signed = 1 if value > 0 else -1
        options |= {signed * Fraction(10) ** (size // part) for part in (1, 2, 4, 8, 16, 32)}

    def height(number: Fraction) -> tuple[int, Fraction]:
        return abs(number.numerator) + number.denominator, -number

    yield from (
        exact(option) for option in sorted(options, key=height) if height(option) < height(value)
    )
