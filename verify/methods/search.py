"""Looking for a point at which a formula certainly fails."""

import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np
from flint import fmpq

from powerproof.verify.kernel.intervals import Box, Infinity, Interval
from powerproof.verify.kernel.rules import within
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
from powerproof.verify.methods.floats import margins, nearest_in, scatter, to_float

EXACT_WORK = 20_000
"""Operations that each stage may spend on exact evaluations."""
_SCALES = (3, 8, 20, 50, 400)
_MARKS = 4


class Search:
    """The stages of a search on one formula. Each returns a confirmed counterexample or None."""

    def __init__(self, formula: Formula, box: Box, seed: int, effort: int = 1) -> None:
        self.formula, self.box, self.seed, self.effort = guarded(formula), box, seed, effort
        self.reduced, self.definitions = _without_definitions(formula, box)
        self.free_box = {name: box[name] for name in box if name not in self.definitions}
        self.size = len(ordered(formula))
        self.tries = max(4, effort * EXACT_WORK // self.size)
        self.undefined: tuple[Term, Point] | None = None
        """An operation, and a point that takes it outside its domain, if one was met."""

    def confirm(self, points: Iterable[Point]) -> Point | None:
        for point in points:
            truth = truth_at(self.formula, point)
            if truth is False and inside(point, self.box):
                return point
            if truth is None and not self.undefined and inside(point, self.box):
                self.undefined = _outside_domain(self.formula, point)
        return None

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

    def landmarks(self) -> Point | None:
        """Corners and round numbers, then along each axis: the formula's own numbers, points ever
        nearer to those and to the ends, and points ever further out.
        """
        names, marks = list(self.free_box), [_landmarks(i) for i in self.free_box.values()]
        diagonals = ([mark[i % len(mark)] for mark in marks] for i in range(5))
        rows = itertools.chain(diagonals, itertools.product(*marks)) if names else iter([()])
        points = [dict(zip(names, row, strict=True)) for row in itertools.islice(rows, self.tries)]
        approaches = (
            {**base, name: value}
            for base in points[: 1 if len(names) == 1 else 3]
            for name in names
            for value in _approaches(self.free_box[name], _marks(self.formula, name))
        )
        further = itertools.islice(approaches, self.tries)
        return self.confirm(map(self.complete, itertools.chain(points, further)))

    def sampling(self) -> Point | None:
        """The most promising of many random points, then a local search from each."""
        if not self.free_box:
            return None
        count = min(4_000 * self.effort, 20_000_000 // self.size)
        columns = scatter(self.free_box, count, np.random.default_rng(self.seed))
        holds, fails = (np.broadcast_to(m, count) for m in margins(self.reduced, columns))
        order = np.argsort(-fails, kind="stable")
        rows = np.column_stack(list(columns.values()))
        suspects = [*order[:4], *np.flatnonzero((holds == -np.inf) & (fails == -np.inf))[:2]]
        starts = rows[order[[0, 1, count // 100, count // 10]]]
        found = self.confirm(map(self._point, rows[suspects]))
        return found or self.confirm(map(self._point, self._climb(starts)))

    def hypothesis(self) -> Point | None:
        """Hypothesis's awkward floats, each read exactly."""
        from hypothesis import strategies

        from powerproof.verify.methods.seeded import Found, explore

        found: list[Point] = []

        def visit(row: tuple[float, ...]) -> None:
            if point := self.confirm([self._point(row)]):
                found.append(point)
                raise Found

        if self.free_box:
            ends = [np.clip([*map(to_float, i)], -1e300, 1e300) for i in self.free_box.values()]
            rows = strategies.tuples(*(strategies.floats(low, high) for low, high in ends))
            explore(rows, visit, examples=min(self.tries, 60 * self.effort), seed=self.seed)
        return found[0] if found else None

    def typical_points(self) -> Iterator[Point]:
        """Random short decimals at which the formula seems to fail."""
        count = min(50_000, 20_000_000 // self.size)
        columns = scatter(self.free_box, count, np.random.default_rng(self.seed))
        fails = np.broadcast_to(margins(self.reduced, columns).fails, count)
        for index in np.flatnonzero(fails > 0):
            yield self._point([column[index] for column in columns.values()], digits=4)

    def simplified(self, witness: Point) -> Point:
        """Make each coordinate in turn as short a rational as still breaks the formula."""
        tries = iter(range(20 * self.tries))
        for name in [*self.free_box] * 2:
            for value, _ in zip(_simpler(witness[name]), tries, strict=False):
                low, high = self.box[name]
                if low <= value.value <= high:
                    point = self.complete({**witness, name: value})
                    if self.confirm([point]):
                        witness = point
                        break
        return witness

    def _point(self, row: Iterable[float], digits: int = 17) -> Point:
        pairs = zip(self.free_box.items(), row, strict=True)
        return self.complete({name: nearest_in(i, value, digits) for (name, i), value in pairs})

    def _climb(self, rows: np.ndarray) -> np.ndarray:
        """Move each row towards failure, by random steps on many scales at once."""
        rng = np.random.default_rng(self.seed)
        low, high = np.array([[*map(to_float, i)] for i in self.free_box.values()]).T
        trials, (starts, width) = 64, rows.shape
        for _ in range(min(30 * self.effort, 10 * self.tries)):
            steps = rng.normal(size=(starts, trials, width))
            steps *= 10 ** rng.uniform(-9, 0, (starts, trials, 1))
            steps *= rng.random(steps.shape) < rng.choice([0.4, 1], (starts, trials, 1))
            steps[:, 0] = 0
            moved = np.clip(rows[:, None] + steps * (1 + np.abs(rows[:, None])), low, high)
            columns = dict(zip(self.free_box, np.moveaxis(moved, -1, 0), strict=True))
            fails = np.broadcast_to(margins(self.reduced, columns).fails, (starts, trials))
            rows = moved[np.arange(starts), fails.argmax(1)]
        return rows


def seems_false(formula: Formula, box: Box) -> bool:
    """A quick look for a point where the formula fails or is undefined, to prune a proof search."""
    box, count = {name: box[name] for name in sorted(formula.free)}, 300
    columns = scatter(box, count, np.random.default_rng(0))
    holds, fails = (np.broadcast_to(m, count) for m in margins(formula, columns))
    for index in {int(fails.argmax()), int(holds.argmin())}:
        if holds[index] <= 0:
            values = {name: nearest_in(box[name], columns[name][index]).value for name in box}
            truth = truth_on(formula, {name: Interval(v, v) for name, v in values.items()})
            if truth is False or (truth is None and holds[index] == -np.inf == fails[index]):
                return True
    return False


def _without_definitions(formula: Formula, box: Box) -> tuple[Formula, dict[str, Term]]:
    definitions: dict[str, Term] = {}
    hypotheses: list[Formula] = []
    while formula.op == "implies":
        hypotheses.extend(formula.args[0].args if formula.args[0].op == "and" else formula.args[:1])
        formula = formula.args[1]
    kept = []
    for hypothesis in hypotheses:
        sides = substitute(hypothesis, definitions).args if hypothesis.op == "eq" else ()
        for x, value in (sides, sides[::-1]) if sides else ():
            if x.op == "var" and x.value not in value.free:
                definitions = {n: substitute(t, {x.value: value}) for n, t in definitions.items()}
                definitions[x.value] = value
                kept.append(within(x, box[x.value]))
                break
        else:
            kept.append(hypothesis)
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
    return marks[:_MARKS]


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
