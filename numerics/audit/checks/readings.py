"""Channels under one convention, and what the usual solvers make of them."""

from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr

from powerproof.numerics import solvers
from powerproof.numerics.audit.problems import (
    STATIONARY,
    arguments,
    divide,
    rate_of,
    rescaled,
    residuals,
)
from powerproof.numerics.audit.yardsticks import best_of
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.solvers import Allocation
from powerproof.numerics.solvers.normalised import LARGEST

SAME_POWER = 0.02
"""Of the limit."""

STOPS = np.unique(np.geomspace(1, 1000, 61).round().astype(int))
"""Research code stops WMMSE by many rules, so we keep its powers after each of these steps."""

FADING_BINS = 50
FEWEST_FADING_SAMPLES = 100
FEWEST_FADING_VALUES = 25_000
"""With fewer, Rician gains of a factor near 5.5 pass for Rayleigh amplitudes."""

Fits: TypeAlias = NDArray[np.bool_]


class Reading:
    def __init__(self, batch: Instances, gains: Floats) -> None:
        # A wrong reading may be far past what the solvers accept.
        with np.errstate(divide="ignore", over="ignore"):
            loudest = LARGEST / 2 * batch.noise / batch.p_max.max()
        self.batch = replace(batch, gains=np.minimum(gains, loudest[..., None], order="C"))

    @cached_property
    def solutions(self) -> dict[str, list[Allocation]]:
        problem = arguments(rescaled(self.batch))
        path: list[Allocation] = []
        for steps in np.diff(STOPS, prepend=0):
            start = path[-1].powers if path else None
            path.append(reached := solvers.wmmse(*problem, start=start, max_iter=int(steps)))
            if reached.converged.all():
                break
        greedy = solvers.greedy(*problem)
        return {
            "WMMSE": path,
            "FPLinQ": [solvers.fplinq(*problem)],
            "greedy on/off": [greedy],
            "the strongest link": [solvers.strongest_link(*problem)],
            "full power": [solvers.full_power(*problem)],
            "the best baseline": [best_of([path[-1], greedy])],
        }

    def reproduced(self, powers: Floats) -> tuple[str, Fits]:
        """The solver that returns these powers most often, and where it does."""
        allowed = SAME_POWER * self.batch.p_max
        matches = {
            name: np.any([(abs(each.powers - powers) <= allowed).all(-1) for each in outputs], 0)
            for name, outputs in self.solutions.items()
        }
        return max(matches.items(), key=lambda match: np.count_nonzero(match[1]))

    def stationary(self, powers: Floats) -> Fits:
        return residuals(self.batch, powers) <= STATIONARY

    def regret(self, powers: Floats) -> Floats:
        (best,) = self.solutions["the best baseline"]
        return rate_of(self.batch, best.powers) - rate_of(self.batch, powers)

    def is_symmetric(self, level: float) -> bool:
        """Whether no link, and no user's links together, is usually stronger than its reverse."""
        gains = self.batch.gains
        stronger = np.sign(gains - gains.swapaxes(1, 2))
        signs = np.hstack([stronger.reshape(len(gains), -1), stronger.sum(-1)])
        scores = divide(abs(signs.sum(0)), np.sqrt((signs**2).sum(0)))
        return bool(ndtr(-scores.max()) * len(scores) > level)

    def is_rayleigh(self, level: float) -> bool:
        """Whether each link's gain passes Pearson's test for an exponential law of any mean."""
        gains = self.batch.gains
        if len(gains) < FEWEST_FADING_SAMPLES or gains.size < FEWEST_FADING_VALUES:
            return False
        # An exponential draw's share of the sum of n is Beta(1, n - 1), so these are uniform.
        tails = (1 - divide(gains, gains.sum(0))) ** (len(gains) - 1)
        counts, _ = np.histogram(tails, FADING_BINS, (0, 1))
        return bool(chdtrc(FADING_BINS - 1, FADING_BINS * counts.var() / counts.mean()) > level)
