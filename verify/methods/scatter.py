"""Random points of a box, of the kinds at which lemmas tend to fail.

The entries of an array are drawn together: on one scale or many, sorted, mostly idle or mostly at
their limit. With many variables, independent draws would give none of those.
"""

from collections.abc import Sequence

import numpy as np

from powerproof.verify.kernel.intervals import Box
from powerproof.verify.methods.floats import Floats, to_float

_WILDNESS = (0.3, 0.7, 1, 1.5, 2.5, 5)
"""How far an array's scale strays from 1, in decades."""
_SPREADS = (0, 0.1, 0.5, 0.5, 1, 1, 1.5, 2.5)
"""How far its entries stray from that scale."""
_IDLE_SHARES = (0, 0, 0, 0, 0.1, 0.3, 0.6, 0.9)
_FULL_SHARES = (0, 0, 0, 0.1, 0.4, 0.7)


class Scatter:
    """Points are the columns of an array with one row for each of the box's variables."""

    def __init__(self, box: Box, scales: Sequence[float] = ()) -> None:
        """`scales` are sizes, other than 1, that the variables may naturally have."""
        ends = np.array([[*map(to_float, interval)] for interval in box.values()]).reshape(-1, 2)
        self.low, self.high, self.scales = ends[:, :1], ends[:, 1:], scales or [1.0]
        self.rest = np.clip(0, self.low, self.high)
        arrays: dict[str, list[int]] = {}
        self.users: dict[str, list[int]] = {}
        """For each index, the entries that have it on some axis."""
        for row, name in enumerate(box):
            stem, _, indices = name.removesuffix("]").partition("[")
            arrays.setdefault(stem, []).append(row)
            for index in filter(None, indices.split(",")):
                self.users.setdefault(index, []).append(row)
        self.arrays = list(arrays.values())

    def plain(self, count: int, rng: np.random.Generator) -> Floats:
        """Uniform on each range, or on a moderate part of one that is unbounded."""
        shares = rng.random((len(self.low), count))
        return self._uniform(slice(None), 4.0, shares)

    def varied(self, count: int, rng: np.random.Generator) -> Floats:
        def pick(options: Sequence[float]) -> Floats:
            return np.array(options, float)[rng.integers(len(options), size=count)]

        # A point is wild or tame as a whole, or with many variables none would be tame.
        wildness, spread, natural = pick(_WILDNESS), pick(_SPREADS), pick(self.scales)
        shared, on_faces = rng.normal(size=count), rng.random(count) < 0.6
        points = np.empty((len(self.low), count))
        for rows in self.arrays:
            low, high, rest = self.low[rows], self.high[rows], self.rest[rows]
            coins, shares = rng.random((6, count)), rng.random((2, len(rows), count))
            decades = wildness * np.where(coins[0] < 0.3, shared, rng.normal(size=count))
            scale = np.where(coins[1] < 0.3, natural, 1) * np.exp(np.log(10) * decades)
            step = scale * np.exp(np.log(10) * spread * rng.normal(size=(len(rows), count)))
            start = np.where((coins[2] < 0.15) & np.isfinite(high), high, rest)
            start = np.where((coins[2] > 0.85) & np.isfinite(low), low, start)
            downwards = (start == high) | ((start > low) & (shares[0] < 2 * coins[3] - 0.5))
            values = start + np.where(downwards, -step, step)
            uniform = (coins[4] < 0.35) | (values < low) | (values > high)
            values = np.where(uniform, self._uniform(rows, 4 * scale, shares[0]), values)
            values = np.where(shares[1] < pick(_IDLE_SHARES) * on_faces, rest, values)
            full = (1 - shares[1] < pick(_FULL_SHARES) * on_faces) & np.isfinite(high)
            values = np.where(full, high, values)
            if len(rows) > 2:
                rising, falling = coins[5] < 0.05, coins[5] > 0.95
                values[:, rising] = np.sort(values[:, rising], axis=0)
                values[:, falling] = np.sort(values[:, falling], axis=0)[::-1]
            points[rows] = values
        if len(self.users) > 2:
            self._drop_users(points[:, ::3], rng)
        clipped: Floats = np.clip(points, self.low, self.high)
        return clipped

    def _uniform(self, rows: slice | list[int], reach: Floats | float, shares: Floats) -> Floats:
        low, high, rest = self.low[rows], self.high[rows], self.rest[rows]
        start = np.where(np.isfinite(low), low, rest - reach)
        values: Floats = start + shares * (np.where(np.isfinite(high), high, rest + reach) - start)
        return values

    def _drop_users(self, points: Floats, rng: np.random.Generator) -> None:
        """Idle all that belongs to some indices, as a small counterexample hides in a large one."""
        count = points.shape[1]
        ranks = rng.random((len(self.users), count)).argsort(axis=0)
        active = rng.integers(2, np.where(rng.random(count) < 0.5, 5, len(self.users)))
        for rows, rank in zip(self.users.values(), ranks, strict=True):
            points[rows] = np.where(rank < active, points[rows], self.rest[rows])
