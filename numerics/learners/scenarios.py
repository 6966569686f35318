"""Seeded streams of Rayleigh channels, which any process can draw again instead of being sent."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from powerproof.numerics.channels import STRONG_CROSS_AMPLITUDE, rayleigh
from powerproof.numerics.instances import Floats
from powerproof.numerics.learners.samples import Samples

BLOCK = 1_000

Purpose: TypeAlias = Literal["unlabelled", "labelled", "validation", "test"]
_PURPOSES = ("unlabelled", "labelled", "validation", "test")


@dataclass(frozen=True)
class Scenario:
    """One of Song's settings for Rayleigh channels, such as `Scenario(10, "strong")`.

    Cross amplitudes are ten times the direct ones if the interference is strong, and else equal.
    """

    users: int
    interference: Literal["weak", "strong"]


@dataclass(frozen=True)
class Draw:
    """Channels `start` to `stop` of an endless stream. Streams that differ are independent.

    >>> Draw(Scenario(5, "weak"), "test", seed=0, stop=100).gains().shape
    (100, 5, 5)
    """

    scenario: Scenario
    purpose: Purpose
    seed: int
    stop: int
    start: int = 0

    def gains(self) -> Floats:
        users, strong = self.scenario.users, self.scenario.interference == "strong"
        stream = [self.seed, _PURPOSES.index(self.purpose), users, strong]
        gains = np.empty((self.stop - self.start, users, users))
        for first in range(self.start - self.start % BLOCK, self.stop, BLOCK):
            low, high = max(first, self.start), min(first + BLOCK, self.stop)
            gains[low - self.start : high - self.start] = rayleigh(
                users,
                high - first,
                seed=np.random.default_rng([first // BLOCK, *stream]),
                cross_amplitude=STRONG_CROSS_AMPLITUDE if strong else 1.0,
            )[low - first :]
        return gains

    def samples(self) -> Samples:
        amplitudes = np.sqrt(self.gains(), dtype=np.float32)
        size = amplitudes.shape[:2]
        return Samples(amplitudes, np.ones(size, np.float32), np.broadcast_to(1.0, size))
