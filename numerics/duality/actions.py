"""The powers that may be sent in one slot."""

import math
from dataclasses import dataclass

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats

MOST_LEVELS = 64
_ROUNDING = 1e-12


@dataclass(frozen=True)
class ActionSet:
    """`count` powers, each in [0, p_max] or one of `levels`, whose sum is at most `total_power`."""

    count: int
    p_max: float
    levels: tuple[float, ...] | None = None
    """In rising order."""
    total_power: float | None = None

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(f"a problem needs at least one action, not {self.count}")
        for name, value in (("p_max", self.p_max), ("total_power", self.total_power or 0)):
            if not 0 <= value < math.inf:
                raise InputError(f"{name} must be finite and non-negative, not {value}")
        if self.levels is None:
            return
        if not all(0 <= level <= self.p_max for level in self.levels):
            raise InputError(f"each level must lie between 0 and p_max, which is {self.p_max:g}")
        if not 2 <= len(self.levels) <= MOST_LEVELS:
            raise InputError(f"give 2 to {MOST_LEVELS} different levels, not {len(self.levels)}")
        least = self.count * self.levels[0]
        if self.total_power is not None and least > self.total_power * (1 + _ROUNDING):
            raise InputError(f"total_power must be at least {least:g}, the lowest levels' sum")

    @property
    def restricted(self) -> bool:
        """Whether some powers in [0, p_max] are not allowed."""
        return self.levels is not None or self.total_power is not None

    def fit(self, powers: Floats) -> Floats:
        """Bring each row of `powers` within `total_power`.

        Continuous powers are scaled down together. Levels are granted in the order of the actions:
        each gets the highest one, up to its request, that leaves the lowest for those after it.
        """
        if self.total_power is None:
            return powers
        if self.levels is None:
            total = powers.sum(-1, keepdims=True)
            limit = self.total_power * (1 - _ROUNDING)
            share: Floats = np.divide(limit, total, out=np.ones_like(total), where=total > limit)
            return powers * share
        levels, granted = np.array(self.levels), np.empty_like(powers)
        spare = self.total_power * (1 + _ROUNDING) - self.count * levels[0]
        for i in range(self.count):
            granted[..., i] = self.round_down(np.minimum(powers[..., i], levels[0] + spare))
            spare = spare - (granted[..., i] - levels[0])
        return granted

    def round_down(self, powers: Floats) -> Floats:
        """The highest level that each power reaches, or else the lowest level."""
        if self.levels is None:
            return powers
        return np.take(self.levels, np.searchsorted(self.levels[1:], powers, side="right"))
