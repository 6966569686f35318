"""A first look at a problem: what f does when every action has one power, from least to most."""

import math
from contextlib import suppress

import numpy as np

from powerproof.numerics.duality.problem import NotFinite, Problem
from powerproof.numerics.instances import Floats

CHANNELS = 512

_JUMP_CHANNELS = 16
_BISECTIONS = 8


class Survey:
    """The range of f, its own noise, and a ranking of simple policies. Nothing here has a unit."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.h = problem, problem.draw(rng, CHANNELS)
        self.levels = np.array(
            problem.allowed.levels or problem.p_max * 0.5 ** np.arange(39, -0.1, -0.5)
        )
        self.may_be_silent = True
        """False if f is not defined at zero power, as the logarithm of a rate is not."""
        if not problem.allowed.levels:
            try:
                with np.errstate(all="ignore"):
                    self.performance(0.0)
                self.levels = np.append(0.0, self.levels)
            except (NotFinite, ValueError, ArithmeticError):
                self.may_be_silent = False
        values = np.array([self.performance(level) for level in self.levels])
        self.means: Floats = values.mean(1)
        self.least: Floats = values.min((0, 1))
        self.most: Floats = values.max((0, 1))
        self.varies = np.ptp(values, axis=1).any(0)
        """Whether each component of f depends on anything but the powers."""
        few = slice(None) if problem.allowed.levels else slice(None, None, -4)
        once, again = values[few], np.array([self.performance(each) for each in self.levels[few]])
        scatter = np.maximum(once.std(1), again.std(1)).sum(0)
        noise = np.sqrt(((once - again) ** 2).mean(1) / 2).sum(0)
        self.noise = float(np.minimum(noise / as_divisor(scatter), 1)[self.varies].max(initial=0))
        """The share of the scatter of f that is the simulator's own randomness."""
        self.jumps = 1 if self.noise else self._count_jumps(values[:, :_JUMP_CHANNELS])
        """The most steps that a component of f takes as the power rises. Noise counts as one."""

    def _count_jumps(self, values: Floats) -> int:
        """Halve each gap between levels towards the larger change. Only a jump does not shrink."""
        if self.problem.allowed.levels:
            return 0
        first = int(self.may_be_silent)
        gaps, channels = len(self.levels) - first - 1, values.shape[1]
        h = np.concatenate([self.h[:channels]] * gaps)
        low, high = (
            end.repeat(channels) for end in (self.levels[first:-1], self.levels[first + 1 :])
        )
        at_low, at_high = np.concatenate(values[first:-1]), np.concatenate(values[first + 1 :])
        whole = np.abs(at_high - at_low)
        weights = 1 / as_divisor(np.maximum(whole, 1e-6 * np.abs(at_high)))
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            powers = self.problem.allowed.fit(np.outer(middle, np.ones(self.problem.actions)))
            found = self.problem.f(powers, h)
            left = ((np.abs(found - at_low) - np.abs(at_high - found)) * weights).sum(1) > 0
            low, high = np.where(left, low, middle), np.where(left, middle, high)
            at_low[~left], at_high[left] = found[~left], found[left]
        # Rounding also makes steps, but tiny ones.
        sizeable = whole > 1e-4 * np.ptp(values, axis=(0, 1)) + 1e-9 * np.abs(at_high)
        jumps = sizeable & (np.abs(at_high - at_low) > 0.25 * whole)
        return int(jumps.reshape(gaps, channels, -1).sum(0).max())

    def performance(self, powers: Floats | float) -> Floats:
        """f on the survey's channels, at the same powers in each."""
        constant = np.full((len(self.h), self.problem.actions), powers)
        return self.problem.f(self.problem.allowed.fit(constant), self.h)

    def start(self) -> tuple[float, float]:
        """The best common power, and the share of the time to send it.

        With a small budget, only rare bursts may be strong enough to show what power is good for.
        """
        shares = 0.5 ** np.arange(11 if self.may_be_silent else 1)
        means = self.means[0] + shares[:, None, None] * (self.means[1:] - self.means[0])
        share, level = np.unravel_index(self.best(np.concatenate(means)), means.shape[:2])
        return float(self.levels[1 + level]), float(shares[share])

    def best(self, means: Floats) -> int:
        """Which mean performance misses the constraints least, and then is worth most."""
        low, high = self.problem.box
        rows, slacks, utilities = [], [], []
        for row, mean in enumerate(np.vstack([self.means, means]), -len(self.means)):
            x = mean.clip(low, high)
            with suppress(NotFinite, ValueError, ArithmeticError), np.errstate(all="ignore"):
                slack, utility = self.problem.g(x), self.problem.g0(x)
                rows.append(row)
                slacks.append(np.concatenate([(mean - low)[low > -math.inf], slack]))
                utilities.append(utility)
        candidate = np.array(rows) >= 0
        if not candidate.any():
            return 0
        # A constraint's size is its slack at the lowest power, however it is written.
        missed = np.maximum(-np.array(slacks) / as_divisor(np.abs(slacks[0])) - 1e-12, 0).sum(1)
        return rows[int(np.lexsort([np.negative(utilities), missed, ~candidate])[0])]


def as_divisor(sizes: Floats) -> Floats:
    return np.where(sizes > 0, sizes, 1.0)
