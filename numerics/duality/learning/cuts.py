"""g0 and g as the lowest of their tangent planes, so that each choice of x is a small QP or LP.

The functions are concave, so every plane lies above them. Planes are added where the model is
wrong. A kink, such as that of min(x), simply gets one plane for each side.
"""

from contextlib import suppress

import numpy as np

from powerproof.numerics.duality.problem import NotFinite, Problem
from powerproof.numerics.instances import Floats

ACCURACY = 3e-5
"""The model is right at x if it errs by less than moving x by this share of its scale."""

_PROBE = 1e-7
_JITTER = 1e-5


class Cuts:
    """Planes offset + slope . x. Owner 0 bounds g0, and owner j + 1 bounds g[j]."""

    def __init__(
        self, problem: Problem, x: Floats, scale: Floats, rng: np.random.Generator
    ) -> None:
        self.problem = problem
        self.point = x
        """The last place where the functions were defined."""
        self.table = self._planes(x, scale, rng)
        """A row for each plane: its owner, its offset and its slope."""

    @property
    def owners(self) -> Floats:
        return self.table[:, 0]

    @property
    def offsets(self) -> Floats:
        return self.table[:, 1]

    @property
    def slopes(self) -> Floats:
        return self.table[:, 2:]

    def values(self, x: Floats) -> Floats:
        """The model's g0 and g at x."""
        values = np.full(int(self.owners.max()) + 1, np.inf)
        np.minimum.at(values, self.owners.astype(int), self.offsets + self.slopes @ x)
        return values

    def refine(self, x: Floats, scale: Floats, rng: np.random.Generator) -> bool:
        """Add planes at x for the functions that the model overrates there. Says if it did."""
        # X may reach outside a function's domain, as 0 does for a logarithm.
        for _ in range(10):
            with suppress(NotFinite), np.errstate(all="ignore"):
                return self._refine(x, scale, rng)
            x = (x + self.point) / 2
        return False

    def _refine(self, x: Floats, scale: Floats, rng: np.random.Generator) -> bool:
        true = self._true(x)
        reach = np.full_like(true, np.inf)
        np.minimum.at(reach, self.owners.astype(int), np.abs(self.slopes) @ scale)
        wrong = self.values(x) - true > ACCURACY * reach + 1e-12 * np.abs(true)
        # A constraint that holds needs no better model.
        wrong[1:] &= true[1:] < 0
        if wrong.any():
            self.table = np.vstack([self.table, self._planes(x, scale, rng)[wrong]])
        self.point = x
        return bool(wrong.any())

    def _planes(self, x: Floats, scale: Floats, rng: np.random.Generator) -> Floats:
        # Solutions sit on kinks, where differences in each coordinate do not give a tangent.
        size = np.maximum(np.abs(x), 1e-2 * scale)
        beside = (x + _JITTER * size * rng.uniform(-1, 1, len(x))).clip(*self.problem.box)
        values = self._true(beside)
        slopes, _ = self.problem.slopes(beside, scale, _PROBE)
        return np.column_stack([np.arange(len(values)), values - slopes @ beside, slopes])

    def _true(self, x: Floats) -> Floats:
        return np.append(self.problem.g0(x), self.problem.g(x))
