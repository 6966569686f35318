"""Why a policy falls short: it has not converged, or it has converged to the wrong place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics import solvers
from powerproof.numerics.audit.checks.scores import NEGLIGIBLE
from powerproof.numerics.audit.phrases import bits, percent
from powerproof.numerics.audit.problems import STATIONARY, arguments, rate_of, rescaled
from powerproof.numerics.audit.yardsticks import best_of
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.rates import rate_gradient
from powerproof.numerics.solvers import Allocation

NEAR_BEST = 0.01
"""The share of the best known rate that a sample may lose and still count as near it."""

CLIMBS = 3
STEPS_PER_CLIMB = 500
SEED_POWER = 1e-4

STATES = ("near_best", "poor_local_optimum", "not_converged")


@dataclass(frozen=True)
class Stationarity:
    stationary: float
    """The share of samples whose KKT residual is within `STATIONARY`."""
    median_residual: float
    near_best: float
    poor_local_optimum: float
    not_converged: float
    """These three are shares of the samples, and add up to one."""
    gap_closed_by_ascent: float
    gap_left_after_ascent: float

    def sentences(self, *, collapsed: bool = False) -> list[str]:
        lines = [
            f"{percent(self.near_best)} of samples are within 1% of the best point found. "
            f"{percent(self.poor_local_optimum)} fall short although stationary (stuck at a poor "
            f"local optimum), and {percent(self.not_converged)} fall short and are not stationary "
            f"(not converged). The median KKT residual is {self.median_residual:.2g}."
        ]
        closed, left = self.gap_closed_by_ascent, self.gap_left_after_ascent
        if self.near_best < 1:
            if collapsed:
                advice = "The policy has collapsed, so look for the cause of that first."
            elif closed > left:
                advice = (
                    "The loss is mostly from not converging: refining the powers would recover it."
                )
            else:
                advice = "The loss is mostly from poor local optima: refining will not recover it."
            lines.append(
                f"Climbing from these powers with WMMSE gains {bits(closed)} bit/s/Hz, and leaves "
                f"{bits(left)}. {advice}"
            )
        return lines


def climb(batch: Instances, start: Allocation) -> Allocation:
    """Local ascent from a policy's powers."""
    best, problem = start, arguments(rescaled(batch))
    for _ in range(CLIMBS):
        # WMMSE never moves a power off zero, even where the gradient says that it should.
        rising = rate_gradient(batch.gains, best.powers, batch.noise, batch.weights) > 0
        seeded = np.maximum(best.powers, rising * SEED_POWER * batch.p_max)
        reached = solvers.wmmse(*problem, start=seeded, tol=1e-4, max_iter=STEPS_PER_CLIMB).powers
        previous, best = best, best_of([best, Allocation(reached, rate_of(batch, reached))])
        if best.rate.sum() <= previous.rate.sum() * (1 + NEGLIGIBLE):
            break
    return best


def classify(rate: Floats, residual: Floats, best_rate: Floats) -> NDArray[np.str_]:
    """One of `STATES` for each sample."""
    return np.select(
        [rate >= (1 - NEAR_BEST) * best_rate, residual <= STATIONARY], STATES[:2], STATES[2]
    )


def diagnose(rate: Floats, residual: Floats, climbed: Floats, best_rate: Floats) -> Stationarity:
    states = classify(rate, residual, best_rate)
    return Stationarity(
        stationary=float((residual <= STATIONARY).mean()),
        median_residual=float(np.median(residual)),
        **{state: float((states == state).mean()) for state in STATES},
        gap_closed_by_ascent=float((climbed - rate).mean()),
        gap_left_after_ascent=float((best_rate - climbed).mean()),
    )
