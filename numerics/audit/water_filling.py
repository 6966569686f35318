"""A local method for the sum rate and for energy efficiency, under any constraints but on/off."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics import formulas
from powerproof.numerics.audit.minimum_rates import least_sinr, lifted
from powerproof.numerics.audit.problems import Problem, arguments, divide, fractions
from powerproof.numerics.instances import Floats

HUGE = 1e100
BISECTIONS = 20
PRICE_RANGE = 35
"""The log of the ratio of the highest to the lowest price that is tried for the total power."""


class WaterFilling:
    """In each step every user moves halfway to its best power, given a price for the harm it does.

    The price also covers the power used, for energy efficiency and under a total. A fixed point is
    a KKT point, but the steps on the way need not be feasible, nor improve. Noise and limits are
    scaled to 1, and rates are in nats.
    """

    def __init__(self, problem: Problem, start: Floats) -> None:
        gains, noise, p_max, weights = arguments(problem)
        self.problem = problem
        self.direct, self.cross = formulas.split_gains(gains * p_max[:, None] / noise[..., None])
        self.shares = fractions(problem, start)
        self.worth = weights
        """Each weight, plus the multiplier of a minimum rate, or less that of the cap."""
        self.surcharge = np.zeros(start.shape)
        """The multiplier of the limit, for a user whose minimum rate presses against it."""

    def keep(self, samples: NDArray[np.intp]) -> None:
        self.problem = self.problem.subset(samples)
        for name in "direct", "cross", "shares", "worth", "surcharge":
            setattr(self, name, getattr(self, name)[samples])

    def feasible_powers(self) -> Floats:
        powers = self.shares * self.problem.p_max
        if self.problem.objective.min_rate is None:
            return self.problem.mended(powers)
        return lifted(self.problem, powers)

    def step(self) -> None:
        problem, goal, weights = self.problem, self.problem.objective, self.problem.weights
        signal = self.direct * self.shares
        heard = 1 + (self.cross @ self.shares[..., None])[..., 0]
        floor = divide(heard, self.direct, otherwise=HUGE).clip(max=HUGE)
        highest_sinr = (goal.sinr_cap or np.inf) / goal.snr_gap
        needed, useful = least_sinr(problem) * floor, np.minimum(highest_sinr * floor, 1)

        harm = self.worth * signal / (heard * (heard + signal))
        price = (harm[:, None] @ self.cross)[:, 0] + 1 / HUGE
        if goal.circuit_power is not None:
            earned = (weights * np.log1p((signal / heard).clip(max=highest_sinr))).sum(-1)
            spent = goal.circuit_power + goal.inefficiency * (self.shares * problem.p_max).sum(-1)
            price += (earned / spent)[:, None] * goal.inefficiency * problem.p_max

        def chosen(price: Floats) -> Floats:
            wanted = weights / (price + self.surcharge) - floor
            return np.asarray(np.minimum(np.maximum(wanted, needed), useful))

        if goal.total_power:
            price += self._price_of_total(goal.total_power, price, chosen) * problem.p_max
        target, paid = chosen(price), price + self.surcharge

        # The weight with which a user would choose its target freely.
        implied = (paid * (target + floor)).clip(max=HUGE)
        self.worth = np.select(
            [target <= 0, target >= 1], [weights, np.maximum(weights, implied)], implied
        )
        paid = np.where(needed > 1, np.maximum(paid, weights / (1 + floor)), paid)
        self.surcharge = (paid * np.sqrt(needed) - price).clip(0, HUGE)
        self.shares = (self.shares + target) / 2

    def _price_of_total(
        self, total: float, price: Floats, chosen: Callable[[Floats], Floats]
    ) -> Floats:
        """The least price for a unit of power at which the users keep to the total."""
        p_max = self.problem.p_max
        # At this price, no user would freely take more than its share of the total.
        high = np.log(self.worth.clip(min=self.problem.weights).sum(-1) / total + 1 / HUGE)[:, None]
        low = high - PRICE_RANGE
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            over = (chosen(price + np.exp(middle) * p_max) * p_max).sum(-1, keepdims=True) > total
            low, high = np.where(over, middle, low), np.where(over, high, middle)
        return np.asarray(np.exp(high))
