"""Climbing a landscape by constrained gradient steps: SLSQP, with slopes by central differences."""

import warnings
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from powerproof.verify.methods.floats import Floats
from powerproof.verify.methods.landscape import CALL_WORK, Landscape

MAX_VARIABLES = 200
_INSIDE = 1e-10
"""How far within an inequality hypothesis to stay, so that rounding does not leave it."""
_LARGE = 1e100


class _Spent(Exception):
    pass


def ascend(land: Landscape, start: Floats, work: float, *, logarithmic: bool) -> Floats:
    """Maximise the least room in the wanted conditions, subject to the hypotheses.

    Points are single columns. The optimiser's state is a chart's coordinates, then that room.
    """
    from scipy.optimize import minimize

    width, limit = len(start), land.work + work
    if width > MAX_VARIABLES or len(land.equations) > width:
        return start
    chart = _Chart(land, start, logarithmic)
    origin = chart.coordinates(start)
    wanted = np.arange(land.goals.count + land.limits.count) < land.goals.count
    equal = np.concatenate([land.goals.equal, land.limits.equal])[:, 0]

    # Each gap is scaled to unit slope, or curvature, and the wanted ones alike: they are compared.
    gaps, slopes = chart.gaps_and_slopes(origin)
    norms = np.linalg.norm(slopes, axis=1)
    steepest = norms[wanted].max(initial=0)
    norms[wanted] = max(chart.curvature, steepest / 100) if chart.curvature else steepest
    norms = np.where(norms > 1 / _LARGE, norms, 1)

    def slack(state: Floats, rows: NDArray[np.bool_]) -> Floats:
        needed = np.where(wanted, state[-1], _INSIDE * ~equal)
        result: Floats = (chart.gaps_and_slopes(state[:-1])[0] / norms - needed)[rows]
        return result

    def slack_slopes(state: Floats, rows: NDArray[np.bool_]) -> Floats:
        scaled = chart.gaps_and_slopes(state[:-1])[1] / norms[:, None]
        result: Floats = np.column_stack([scaled, -1.0 * wanted])[rows]
        return result

    def objective(state: Floats) -> float:
        if land.work > limit or not np.isfinite(state).all():
            raise _Spent
        return -float(state[-1])

    reached = [origin]
    with warnings.catch_warnings(action="ignore"), suppress(_Spent):
        final = minimize(
            objective,
            np.append(origin, (gaps / norms)[wanted].min(initial=1)),
            jac=lambda state: np.append(np.zeros(width), -1),
            bounds=[*zip(chart.low, chart.high, strict=True), (-np.inf, 1)],
            constraints=[
                {"type": kind, "fun": slack, "jac": slack_slopes, "args": (rows,)}
                for kind, rows in (("eq", equal), ("ineq", ~equal))
                if rows.any()
            ],
            method="SLSQP",
            callback=lambda state: reached.append(state[:-1].copy()),
            options={"maxiter": 30 + 5 * width, "ftol": 1e-14},
        )
        reached.append(final.x[:-1])
    return land.project(chart.points(np.nan_to_num(reached[-1])[:, None]))


class _Chart:
    """Coordinates in which a step of 1 is large: multiples of a unit, or logs of what is >= 0."""

    def __init__(self, land: Landscape, start: Floats, logarithmic: bool) -> None:
        self.land, self.logs = land, (land.low >= 0) & logarithmic
        self.units = np.ones_like(start)
        for rows in land.scatter.arrays:
            self.units[rows] = np.abs(start[rows]).max() or 1
        self.units = np.minimum(self.units, land.high - land.low + 1e-300)
        self.curvature = 0.0 if logarithmic or not land.goals.count else self._balance(start)
        self.low, self.high = self.coordinates(land.low), self.coordinates(land.high)
        self._last: tuple[bytes, tuple[Floats, Floats]] | None = None

    def coordinates(self, point: Floats) -> Floats:
        scaled = point / self.units
        return np.where(self.logs, np.log(np.clip(scaled, 1e-12, 1e30)), scaled)[:, 0]

    def points(self, coordinates: Floats) -> Floats:
        points = np.where(self.logs, np.exp(coordinates), coordinates) * self.units
        clipped: Floats = np.clip(points, self.land.low, self.land.high)
        return clipped

    def gaps_and_slopes(self, coordinates: Floats) -> tuple[Floats, Floats]:
        """The wanted conditions first. Where one is undefined, its gap is hugely negative."""
        if self._last is None or self._last[0] != coordinates.tobytes():
            land, width, centre = self.land, len(coordinates), coordinates.clip(self.low, self.high)
            step = 1e-5 * np.where(self.logs[:, 0], 1, np.maximum(np.abs(centre), 1e-3))
            ahead, behind = ((centre + s).clip(self.low, self.high) for s in (step, -step))
            moved = (np.where(np.eye(width, dtype=bool), end, centre).T for end in (ahead, behind))
            points = self.points(np.column_stack([centre, *moved]))
            gaps = np.vstack([land.goals.at(points)[0], land.limits.at(points)[0]])
            slopes = (gaps[:, 1 : width + 1] - gaps[:, width + 1 :]) / (ahead - behind)
            land.work += 120 * CALL_WORK + width**2 * (width + len(gaps)) // 2
            tamed = np.fmax(gaps[:, 0], -_LARGE).clip(max=_LARGE)
            self._last = coordinates.tobytes(), (tamed, np.where(abs(slopes) < _LARGE, slopes, 0))
        return self._last[1]

    def _balance(self, start: Floats) -> float:
        """Change the units so that the narrowest gap bends alike along every axis, if it bends.

        Gains that differ by decades make a long thin ridge otherwise. Returns the curvature, or 0.
        """
        land = self.land
        steps = np.where(start + 2e-3 * self.units > land.high, -1e-3, 1e-3) * self.units
        near, far = (land.neighbours(start, count * steps)[..., 0] for count in (1, 2))
        gaps, sizes = land.goals.at(np.hstack([start, near, far]))
        row = np.nan_to_num(gaps[:, 0]).argmin()
        first, second = gaps[row, 1:].reshape(2, -1)
        bends = np.abs(gaps[row, 0] - 2 * first + second)
        clear = (bends > 1e-14 * sizes[row, 0]) & (bends < _LARGE)
        if 2 * clear.sum() <= len(bends):
            return 0.0
        typical = float(np.median(bends[clear]))
        self.units *= np.where(clear, np.sqrt(typical / bends).clip(1e-4, 1e3), 1)[:, None]
        return typical / 1e-6
