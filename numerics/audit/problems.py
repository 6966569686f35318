"""Channels together with an objective, and what several parts of the audit take from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.objectives import SUM_RATE, Objective
from powerproof.numerics.rates import kkt_residual, sum_rate

Mask: TypeAlias = NDArray[np.bool_]

ROUNDING = 1e-6
"""The share of a limit that is forgiven: a few units in the last place of single precision."""

STATIONARY = 1e-2
"""The KKT residual up to which powers count as stationary."""

NEGLIGIBLE = 1e-5
"""Merits that differ by less than this share are equal: solvers stop at about that accuracy."""

NEAR_BEST = 0.01
"""The share of the best known merit that a sample may lose and still count as near it."""

MOST_WEIGHT = 1e25
JUST_UNDER_ONE = 1 - 1e-12


@dataclass(frozen=True)
class Scored:
    """Powers for each sample, and their merit."""

    powers: Floats
    merit: Floats


@dataclass(frozen=True)
class Problem(Instances):
    """Its rates, values and merits are in bit/s if the objective has a bandwidth.

    The merit of powers is what the audit averages and takes shares of. It is the objective's value,
    except that a sum of log rates becomes the weighted geometric mean rate. So it is never
    negative, and on each channel it ranks powers as the objective does.
    """

    objective: Objective
    numbers: NDArray[np.intp]
    """Each sample's place in the user's file."""

    def subset(self, samples: NDArray[np.intp]) -> "Problem":
        gains, noise, p_max, weights = (
            array[samples] for array in (self.gains, self.noise, self.p_max, self.weights)
        )
        objective = self.objective.for_samples(samples)
        return Problem(gains, noise, p_max, weights, False, objective, self.numbers[samples])

    @property
    def is_about_fairness(self) -> bool:
        """Whether one silent user makes the merit zero."""
        return self.objective.name in ("max-min", "proportional-fair")

    @property
    def is_convex(self) -> bool:
        """In the logs of the powers, so that every local optimum is global."""
        return self.is_about_fairness and not self.objective.on_off

    @property
    def suits_wmmse(self) -> bool:
        """Whether it is the sum rate with no constraint or cap, as WMMSE assumes."""
        return self.objective.settings().keys() <= {"snr_gap", "bandwidth"}

    @property
    def needs_full_power(self) -> bool:
        """Whether raising all powers together always helps, so that an optimum reaches a limit."""
        goal = self.objective
        return goal.name != "energy-efficiency" and goal.total_power is goal.sinr_cap is None

    @cached_property
    def gains_after_gap(self) -> Floats:
        """For solvers that know of no SNR gap: it only divides the direct gains."""
        if self.objective.snr_gap == 1:
            return self.gains
        return self.gains / np.where(np.eye(self.users), self.objective.snr_gap, 1)

    @property
    def hertz(self) -> float:
        return self.objective.bandwidth or 1.0

    def link_rates(self, powers: Floats) -> Floats:
        return np.asarray(self.objective.rates(self.gains, powers, self.noise) * self.hertz)

    def sum_rate(self, powers: Floats) -> Floats:
        if self.objective.sinr_cap is not None:
            return np.asarray((self.weights * self.link_rates(powers)).sum(-1))
        # The very number that a user gets from `sum_rate`, to the last digit.
        gains, noise, _, weights = arguments(self)
        return np.asarray(sum_rate(gains, powers, noise, weights) * self.hertz)

    def merit(self, powers: Floats) -> Floats:
        return self.merit_of(self.objective.value(self.gains, powers, self.noise, self.weights))

    def merit_of(self, value: Floats) -> Floats:
        """Of a value per hertz, as the solvers give it."""
        if self.objective.name == "proportional-fair":
            return np.asarray(np.exp(divide(value, self.weights.sum(-1))) * self.hertz)
        return np.asarray(value.clip(min=0) * self.hertz)

    def value_of(self, merit: Floats) -> Floats:
        if self.objective.name != "proportional-fair":
            return merit
        return np.asarray(xlogy(self.weights.sum(-1), merit))

    def meets(self, powers: Floats, slack: float = ROUNDING) -> Mask:
        return np.asarray(
            self.objective.meets(self.gains, powers, self.noise, self.p_max, slack=slack)
        )

    def mended(self, powers: Floats) -> Floats:
        """Clipped to the limits, and rounded to on/off or scaled down to the total if need be."""
        inside, total = powers.clip(0, self.p_max), self.objective.total_power
        if self.objective.on_off:
            return np.where(inside > self.p_max / 2, self.p_max, 0.0)
        if total is None:
            return inside
        spent = inside.sum(-1, keepdims=True)
        return np.where(spent > total, inside * divide(total * JUST_UNDER_ONE, spent), inside)

    def scored(self, powers: Floats, slack: float = ROUNDING) -> Scored:
        """Powers within their limits. They earn nothing where they break another constraint."""
        merit, goal = self.merit(powers), self.objective
        if goal.on_off or goal.min_rate is not None or goal.total_power is not None:
            merit = np.where(self.meets(powers, slack), merit, 0.0)
        return Scored(powers, merit)


def posed(batch: Instances, objective: Objective = SUM_RATE) -> Problem:
    objective.minimum_rates(batch.noise.shape)  # refuses a wrong shape
    parts = batch.gains, batch.noise, batch.p_max, batch.weights
    return Problem(*parts, False, objective, np.arange(batch.samples))


def best_of(candidates: Iterable[Scored]) -> Scored:
    """Sample by sample. The earlier one keeps a tie."""
    first, *others = candidates
    powers, merit = first.powers.copy(), first.merit.copy()
    for other in others:
        better = other.merit > merit
        powers[better], merit[better] = other.powers[better], other.merit[better]
    return Scored(powers, merit)


def arguments(problem: Problem) -> tuple[Floats, Floats, Floats, Floats]:
    """What every baseline for the sum rate takes first."""
    return problem.gains_after_gap, problem.noise, problem.p_max, problem.weights


def fractions(batch: Instances, powers: Floats) -> Floats:
    return divide(powers, batch.p_max)


def is_on_off(batch: Instances, powers: Floats) -> bool:
    return bool(
        (np.minimum(abs(powers), abs(powers - batch.p_max)) <= ROUNDING * batch.p_max).all()
    )


def direct_snr(batch: Instances) -> Floats:
    """Of each link alone, at full power."""
    return batch.gains.diagonal(0, 1, 2) * batch.p_max / batch.noise


def rescaled(problem: Problem) -> tuple[Floats, Floats, Floats, Floats]:
    """`arguments`, weighted so that the best link alone earns at least one bit.

    Where rates are tiny so are their gradients, and any powers at all would look stationary.
    """
    gains, noise, p_max, weights = arguments(problem)
    snr = direct_snr(problem) / problem.objective.snr_gap
    alone = (weights * np.log1p(snr)).max(-1, keepdims=True) / np.log(2)
    unit = np.maximum(alone.clip(max=1), weights.max(-1, keepdims=True) / MOST_WEIGHT)
    return gains, noise, p_max, divide(weights, unit)


def residuals(problem: Problem, powers: Floats) -> Floats:
    """The KKT residuals of the sum rate."""
    gains, *levels = rescaled(problem)
    return np.asarray(kkt_residual(gains, powers, *levels))


def divide(above: Floats | float, below: Floats, *, otherwise: float = 0.0) -> Floats:
    quotient = np.full(np.broadcast_shapes(np.shape(above), below.shape), otherwise, np.float64)
    np.divide(above, below, out=quotient, where=below > 0)
    return quotient
