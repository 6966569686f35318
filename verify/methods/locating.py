"""From a floating-point near-solution to a site that the kernel can check."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.intervals import Interval, enclose
from powerproof.verify.kernel.sites import Equation, Site, crossing
from powerproof.verify.kernel.terms import (
    Formula,
    Term,
    exact,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.cases import Condition
from powerproof.verify.methods.floats import Floats, Program, bundle, nearest_in, to_float
from powerproof.verify.methods.landscape import Landscape

RADIUS = fmpq(1, 10**25)
_DIGITS = 40
_NEWTON_STEPS = 12


class Locator:
    """Keeps most coordinates as short decimals, and solves the equations for the others."""

    def __init__(self, land: Landscape) -> None:
        self.land = land
        self.equations = [_oriented(condition) for condition in land.equations]
        self.gaps = land.resolved(right - left for left, right in self.equations)
        self.program = Program(self.gaps, land.names)

    def sites(self, point: Floats, digits: int) -> Iterator[Site]:
        """An exact point near the column, then a crossing if that point solves nothing exactly."""
        pairs = zip(self.land.box.items(), point[:, 0], strict=True)
        values = {name: nearest_in(interval, x, digits) for (name, interval), x in pairs}
        rows, pivots = self._pivots(point)
        if not rows:
            yield Site(self._completed(values))
            return
        names = [self.land.names[pivot] for pivot in pivots]
        values |= {
            name: exact(Fraction(point[p, 0])) for name, p in zip(names, pivots, strict=True)
        }
        if (inverse := self._solve(values, rows, pivots)) is None:
            return
        yield Site(self._completed(values | {name: _short(values[name].value) for name in names}))
        for name, direction in zip(names, inverse, strict=True):
            moves = (exact(f"{d:.11e}") * variable(f"t{i}") for i, d in enumerate(direction))
            values[name] = sum(moves, _rounded(values[name].value))
        with suppress(Rejected):
            yield crossing(self._completed(values), RADIUS, tuple(self.equations[r] for r in rows))

    def _pivots(self, point: Floats) -> tuple[list[int], list[int]]:
        """Independent equations, and for each the variable that can best be moved to solve it."""
        if not self.equations or not self.land.names:
            return [], []
        room = np.minimum(point - self.land.low, self.land.high - point)
        units = self.land.magnitudes(point)
        slopes = slopes_at(self.program, self.land, point) * np.clip(room, 1e-4 * units, units).T
        return independent(slopes / (np.abs(slopes).max(1, keepdims=True) + 1e-300), 1e-7)

    def _solve(self, values: dict[str, Term], rows: list[int], pivots: list[int]) -> Floats | None:
        """Newton's method, with exact residuals. It improves `values` and gives directions.

        A step along one direction raises one equation's gap and leaves the others as they are.
        """
        gaps, land = [self.gaps[row] for row in rows], self.land
        root, size = bundle(gaps), np.inf
        for _ in range(_NEWTON_STEPS):
            point = np.array([[to_float(values[name].value)] for name in land.names])
            units = land.magnitudes(point)[pivots]
            found = enclose(root, {n: Interval(v.value, v.value) for n, v in values.items()}, 256)
            residuals = np.array([to_float(r.low) if (r := found[gap]) else np.nan for gap in gaps])
            if size > 1e-9:
                slopes = slopes_at(self.program, land, point)[np.ix_(rows, pivots)] * units.T
                norms = np.abs(slopes).max(1) + 1e-300
                if np.linalg.cond(slopes / norms[:, None]) > 1e10:
                    return None
                inverse: Floats = units * np.linalg.inv(slopes / norms[:, None])
            steps = inverse @ (residuals / norms)
            if not np.isfinite(steps).all():
                return None
            for pivot, step in zip(pivots, steps, strict=True):
                name = land.names[pivot]
                values[name] = exact(values[name].value - fmpq(*step.as_integer_ratio()))
            if (size := np.abs(steps / units[:, 0]).max()) < 1e-36:
                return inverse
        return None

    def _completed(self, values: dict[str, Term]) -> dict[str, Term]:
        """With the variables that are defined, and any value for those that play no part."""
        values = values | {n: substitute(t, values) for n, t in self.land.definitions.items()}
        box = self.land.whole_box
        return {name: values[name] if name in values else nearest_in(box[name], 1) for name in box}


def encoded_site(site: Site, formula: Formula) -> dict[str, Any]:
    path = {name: encode(value) for name, value in site.path.items()}
    if not site.equations:
        return path
    places = {node: place for place, node in enumerate(ordered(formula))}
    sides = [
        [
            places[side] if side.op != "const" and side in places else encode(side)
            for side in equation
        ]
        for equation in site.equations
    ]
    return {"sides that cross": sides, "path": path, "radius": str(site.cube["t0"].high)}


def _oriented(equation: Condition) -> Equation:
    """The kernel puts the right side for the left, so the right should be the simpler."""
    left, right = sorted(
        (equation.left, equation.right), key=lambda side: (not side.free, -len(ordered(side)))
    )
    return left, right


def slopes_at(program: Program, land: Landscape, point: Floats) -> Floats:
    steps = 1e-6 * np.maximum(land.magnitudes(point), 1e-300)
    ahead, behind = (land.neighbours(point, step)[..., 0] for step in (steps, -steps))
    values = program(np.hstack([ahead, behind]))
    slopes = (values[:, : len(point)] - values[:, len(point) :]) / (ahead - behind).diagonal()
    return np.where(np.abs(slopes) < 1e200, slopes, 0)


def independent(matrix: Floats, tolerance: float) -> tuple[list[int], list[int]]:
    """By elimination: each row that adds to those before it, and the column of its pivot."""
    rest, rows, columns = matrix.copy(), [], []
    for index, row in enumerate(rest):
        column = int(np.abs(row).argmax())
        if abs(row[column]) > tolerance:
            rest[index + 1 :] -= np.outer(rest[index + 1 :, column] / row[column], row)
            rows.append(index)
            columns.append(column)
    return rows, columns


def _rounded(value: fmpq) -> Term:
    with ctx.workprec(256):
        term: Term = exact(arb(value).mid().str(_DIGITS, radius=False))
    return term


def _short(value: fmpq) -> Term:
    """The simplest fraction that agrees with the value to nearly all of its known digits."""
    close = Fraction(int(value.p), int(value.q))
    for digits in (2, 6, 12, 18, 24):
        simple = close.limit_denominator(10**digits)
        if abs(simple - close) * 10**_DIGITS <= abs(close) + Fraction(1, 10**10):
            term: Term = exact(simple)
            return term
    return _rounded(value)
