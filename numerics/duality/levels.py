"""Two-sided enclosures for binned policies with finitely many power levels and one budget.

h is uniform on an interval cut into equal cells, on each of which the rate is monotone and convex
in h. So a cell's mean rate lies between its value at the middle and its mean at the two ends.
cvxpy proposes a mixture and a price. Both bounds are then evaluated here in exact arithmetic.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics import formulas
from powerproof.numerics.duality.exact.cells import distance, universality
from powerproof.numerics.duality.exact.enclosure import Enclosure, Exact, ball
from powerproof.numerics.duality.exact.gaps import (
    Gap,
    enclose_price,
    multiplier_norm,
    nearby_prices,
)

Integers: TypeAlias = NDArray[np.int64]

UNIT = 2**32
"""Rates are stored as whole multiples of 1/UNIT, rounded outwards."""

STAIRS = (1, 3, 7)


@dataclass(frozen=True)
class Bins:
    """Equally likely bins, each of which takes one action. Action 0 is silence."""

    low: Integers
    high: Integers
    """(bins, actions): `scale` times the mean rate lies between these."""
    scale: int
    power: Integers
    """The total power of each action."""
    budget: Exact

    def best_policy(self, table: Integers) -> tuple[Fraction, list[int]]:
        """The best feasible choice of actions for `low` or `high`, by dynamic programming."""
        allowance = min(math.floor(self.budget * len(table)), int(self.power.max()) * len(table))
        left = np.arange(allowance + 1)[:, None] - self.power
        best, choices = np.zeros(allowance + 1, dtype=np.int64), []
        for rates in table:
            options = np.where(left >= 0, best[left.clip(0)] + rates, -1)
            best = options.max(1)
            choices.append(options.argmax(1))
        value, policy = Fraction(int(best[-1]), self.scale * len(table)), []
        for choice in reversed(choices):
            policy.append(int(choice[allowance]))
            allowance -= int(self.power[policy[-1]])
        return value, policy[::-1]

    def primal(self) -> Enclosure:
        return Enclosure(self.best_policy(self.low)[0], self.best_policy(self.high)[0])

    def dual(self) -> tuple[Enclosure, Enclosure]:
        """The optimal dual value, and its multiplier."""
        shares, price = self.propose()
        # No price can push the dual function below the rate of a mixture that meets the budget.
        rate = (shares * self.low.astype(object)).sum() / (self.scale * len(shares))
        power = (shares * self.power.astype(object)).sum() / len(shares)
        lower = rate * self.budget / max(self.budget, power)
        upper = self.dual_function(price)
        responses = [self.respond(self.low, near) for near in nearby_prices(price)]
        silence = (Fraction(0), Fraction(0))
        return Enclosure(lower, upper), enclose_price([silence, *responses], self.budget, upper)

    def dual_function(self, price: Fraction) -> Fraction:
        """An upper bound on (6), from the best action of each bin."""
        rate, power = self.respond(self.high, price)
        return rate + price * (self.budget - power)

    def respond(self, table: Integers, price: Fraction) -> tuple[Fraction, Fraction]:
        """The mean rate and power of the policy that maximises the Lagrangian at `price`."""
        cost = self.power.astype(object) * (self.scale * price.numerator)
        choice = (table.astype(object) * price.denominator - cost).argmax(1)
        rate = int(table[np.arange(len(table)), choice].sum())
        return (
            Fraction(rate, self.scale * len(table)),
            Fraction(int(self.power[choice].sum()), len(table)),
        )

    def propose(self) -> tuple[NDArray[Any], Fraction]:
        """Rational shares of the actions in each bin, and a price, from the mixture's program."""
        import cvxpy as cp

        if not self.budget > 0:
            raise InputError(f"the budget must be positive, not {self.budget}")
        shares = cp.Variable(self.low.shape, nonneg=True)
        spending = cp.sum(shares @ self.power) <= float(self.budget * len(self.low))
        rate = cp.sum(cp.multiply(shares, self.low / self.scale))
        cp.Problem(cp.Maximize(rate), [spending, cp.sum(shares, axis=1) == 1]).solve(cp.HIGHS)
        exact = np.frompyfunc(_rational, 1, 1)(np.asarray(shares.value))
        return exact / exact.sum(1, keepdims=True), _rational(float(spending.dual_value))


@dataclass(frozen=True)
class LevelProblem:
    actions: Sequence[tuple[int, ...]]
    low: Integers
    high: Integers
    """(cells, 3, actions): bounds on UNIT times the rate at each cell's start, middle and end."""
    budget: Exact

    def binned(self, bins: int) -> Bins:
        """The class of policies that are constant on each of `bins` equal intervals."""
        cells = len(self.low)
        if bins < 1 or cells % bins:
            raise InputError(f"the number of bins must divide {cells}, which {bins} does not")
        low, high = (
            table.reshape(bins, cells // bins, -1).sum(1)
            for table in (2 * self.low[:, 1], self.high[:, 0] + self.high[:, 2])
        )
        return Bins(low, high, 2 * UNIT * cells // bins, np.sum(self.actions, 1), self.budget)

    @cached_property
    def optimum(self) -> tuple[Enclosure, list[int]]:
        """P*, and the action on each cell of a feasible policy that attains its lower end."""
        finest = self.binned(len(self.low))
        lower, policy = finest.best_policy(finest.low)
        # The best Lagrangian for each h is a maximum of convex functions, so it too lies under
        # its chord. Letting the two ends of a cell choose separately bounds the dual of (1).
        ends = self.high[:, ::2].reshape(-1, len(self.actions))
        free = Bins(ends, ends, UNIT, finest.power, self.budget)
        return Enclosure(lower, free.dual_function(free.propose()[1])), policy

    @cached_property
    def lipschitz(self) -> Enclosure:
        """The largest change in rate or power, per unit of action, at any h."""
        reached = (self.low[..., :, None] - self.high[..., None, :]).max((0, 1))
        possible = (self.high.max(1)[:, :, None] - self.low.min(1)[:, None, :]).max(0)

        def steepest(change: Integers) -> Fraction:
            return max(
                max(Fraction(int(change[a, b]), UNIT), Fraction(sum(p) - sum(q)))
                / distance(p, q, sum)
                for (a, p), (b, q) in itertools.permutations(enumerate(self.actions), 2)
            )

        return Enclosure(steepest(reached), steepest(possible))

    @cached_property
    def epsilon(self) -> Enclosure:
        return Enclosure.exactly(universality(self.actions, self.actions, sum))

    def gap(self, bins: int) -> Gap:
        """Theorem 1's quantities for policies that are constant on each of `bins` equal bins."""
        policies = self.binned(bins)
        dual, price = policies.dual()
        optimum, best = self.optimum
        actions = np.array(self.actions)
        apart = np.abs(actions[best][:, None] - actions).sum(-1)
        error = apart.reshape(bins, -1, len(actions)).sum(1).min(1).sum()
        local = Enclosure.exactly(Fraction(int(error), len(best)))
        factor = multiplier_norm(price) * self.lipschitz
        return Gap(
            bins=bins,
            optimum=optimum,
            parameterised=policies.primal(),
            dual=dual,
            price=price,
            lipschitz=self.lipschitz,
            epsilon=self.epsilon,
            local_epsilon=local,
            bound=factor * self.epsilon,
            local_bound=factor * local,
        )


def stair_rates(gains: Sequence[Exact]) -> Integers:
    """(gains, 4): how many of the thresholds 1, 3 and 7 the product h p reaches, for p = 0 to 3."""
    return np.array([[sum(h * p >= t for t in STAIRS) for p in range(4)] for h in gains])


def staircase(budget: Exact = 1) -> LevelProblem:
    """h uniform on [0, 4] and `stair_rates`. Every jump falls between two of the 120 cells.

    `budget` limits the mean power. The result's `gap(bins)` gives the quantities of Theorem 1.

    >>> print(staircase().gap(bins=5).optimum)
    5/4
    """
    rates = UNIT * stair_rates([Fraction(2 * cell + 1, 60) for cell in range(120)])
    table = np.stack([rates] * 3, 1)
    return LevelProblem([(p,) for p in range(4)], table, table, budget)


def staircase_on_atoms(gains: Sequence[Exact], budget: Exact = 1) -> Bins:
    """The staircase when h takes only these equally likely values, against Assumption 1."""
    rates = stair_rates(gains)
    return Bins(rates, rates, 1, np.arange(4), budget)


def two_user_interference(
    direct: tuple[Exact, Exact] = (4, 3), budget: Exact = 3, *, cells: int = 256
) -> LevelProblem:
    """The sum rate in nats with powers 0 to 3 each, and a common cross gain uniform on [0, 1].

    `direct` holds the two direct gains, and `budget` limits the mean total power. More `cells` give
    narrower enclosures. `two_user_interference().gap(bins=2)` gives the quantities of Theorem 1.
    """
    actions = list(itertools.product(range(4), repeat=2))
    nodes = [ball(Fraction(node, 2 * cells)) for node in range(2 * cells + 1)]
    gains = np.array([[[ball(direct[0]), h], [h, ball(direct[1])]] for h in nodes])
    log1p = np.frompyfunc(arb.log1p, 1, 1)
    rates = UNIT * formulas.sum_rate(gains[:, None], np.array(actions, dtype=object), log1p=log1p)
    low = np.frompyfunc(lambda rate: int(rate.lower().floor().unique_fmpz()), 1, 1)(rates)
    high = np.frompyfunc(lambda rate: int(rate.upper().ceil().unique_fmpz()), 1, 1)(rates)
    of_cell = 2 * np.arange(cells)[:, None] + np.arange(3)
    return LevelProblem(actions, low[of_cell].astype(int), high[of_cell].astype(int), budget)


def _rational(value: float) -> Fraction:
    return Fraction(value).limit_denominator(10**7) if value > 0 else Fraction(0)
