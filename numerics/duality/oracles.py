"""Solutions that use the model, to hold a learned policy against. See also `waterfilling`."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof.errors import InputError
from powerproof.numerics.duality import formulas
from powerproof.numerics.duality.builtin import P_MAX
from powerproof.numerics.duality.inner import water_fill
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats, require_valid

ROUNDING = 1e-13
"""The share by which an upper bound is raised, for the rounding of its sums."""


@dataclass(frozen=True)
class DualPath:
    """The stochastic dual method, step by step."""

    objective: Floats
    """g0 of each batch's mean performance."""
    slack: Floats
    """The budget less each batch's mean power."""
    price: Floats


@dataclass(frozen=True)
class SampledOptimum:
    """(16) with the expectation replaced by the mean over given channels."""

    powers: Floats
    """Feasible powers for each sample, which attain `lower`."""
    lower: float
    upper: float
    """No feasible powers exceed it. It is the dual function at `price`."""
    price: float


def stochastic_dual(
    problem: Problem, *, steps: int = 2000, batch: int = 32, rate: float = 0.05, seed: int = 0
) -> DualPath:
    """The paper's baseline: answer each channel optimally at the present price of power.

    It is for `capacity` and `interference`: a linear utility, and a budget as the last component.
    Each step draws `batch` channels and moves the price towards the one that spends the budget.
    `rate` is the first relative step size. The result holds the `objective`, the unspent budget
    `slack` and the `price` at each step.

    >>> stochastic_dual(capacity(2, 2), steps=50).price.shape
    (50,)
    """
    low, high = problem.box
    if problem.best_response is None or not low[-1] == high[-1] < 0:
        raise InputError("the stochastic dual method needs a best response and a positive budget")
    x = np.ones_like(low).clip(low, high)
    first, second = problem.slopes(x, np.ones_like(x))
    if len(first) > 1 or np.abs(second).max() > 1e-4 * np.abs(first).max():
        raise InputError("the stochastic dual method needs a linear utility and no constraints g")
    rng, budget, prices = np.random.default_rng(seed), -low[-1], first[0]
    start = prices[-1] = prices.sum() / (budget + problem.actions)
    rows = []
    for step in range(steps):
        h = problem.draw(rng, batch)
        mean = problem.f(problem.best_response(prices, h)[0], h).mean(0)
        rows.append((problem.g0(mean.clip(low, high)), mean[-1] + budget, prices[-1]))
        excess = formulas.price_direction(mean, low)[-1] / budget
        prices[-1] = max(0, prices[-1] + rate * start * excess / (1 + step / 200))
    return DualPath(*np.array(rows).T)


def sampled_optimum(
    h: ArrayLike, budget: float, *, p_max: float = P_MAX, bins: ArrayLike | None = None
) -> SampledOptimum:
    """Solve (16) on the (N, m) gains `h`, in any units, by bisection on the price of power.

    `bins` labels each entry of `h` with an integer. Entries with one label get one power, which
    makes this the parameterised problem (3) for a binned policy, and `upper` its dual (6).

    `budget` limits the mean total power, and `p_max` each power. The optimum, in nats, lies between
    the result's `lower` and `upper`. It also has the `powers` that attain `lower`, and the `price`.

    >>> sampled_optimum([[1.0], [0.5]], budget=1).powers.round(6).tolist()
    [[1.5], [0.5]]
    """
    problem = _SampledProblem(h, budget, p_max, bins)
    most = problem.best_levels(0.0)
    if problem.spent(most) <= budget:
        return problem.bracket(most, 0.0)
    too_low, price = _bisect(
        lambda price: np.asarray(problem.spent(problem.best_levels(float(price))) > budget),
        np.asarray(2 * problem.gains.max()),
    )
    # At low SNR the spending jumps between neighbouring prices. A mixture meets the budget.
    over, under = problem.best_levels(float(too_low)), problem.best_levels(float(price))
    share = (budget - problem.spent(under)) / (problem.spent(over) - problem.spent(under))
    return problem.bracket(under + share * (over - under), float(price))


def cvxpy_optimum(
    h: ArrayLike, budget: float, *, p_max: float = P_MAX, bins: ArrayLike | None = None
) -> SampledOptimum:
    """The problem of `sampled_optimum`, solved by cvxpy as an independent check.

    The bounds are valid whatever the solver returns. They may be far apart at very low SNR, or
    if the budget is far above what can be spent.
    """
    import cvxpy as cp

    problem = _SampledProblem(h, budget, p_max, bins)
    unit = min(p_max, budget / problem.mass.sum())
    snr = problem.gains.ravel() * unit
    # log(1 + snr x) less a constant, with no coefficient above 1.
    shrink = 1 / np.maximum(1, snr)
    levels = cp.Variable(len(problem.mass), bounds=[0, problem.limit / unit])
    rate = cp.sum(cp.log(shrink + cp.multiply(snr * shrink, levels[problem.label])))
    samples = len(problem.gains)
    # The solver loses its accuracy on a budget far above what the limits let anyone spend.
    allowed = min(budget, 2 * problem.spent(problem.limit)) / unit
    spending = levels @ (problem.mass * samples) <= allowed * samples
    # With its own rescaling, Clarabel stalls on most samples of a thousand channels.
    with suppress(cp.SolverError), warnings.catch_warnings(action="ignore"):
        cp.Problem(cp.Maximize(rate), [spending]).solve(cp.CLARABEL, equilibrate_enable=False)
    if levels.value is None:
        raise InputError("cvxpy found no solution for these channels; use sampled_optimum")
    return problem.bracket(unit * levels.value, max(0.0, float(spending.dual_value)) / unit)


class _SampledProblem:
    """(16) on given channels, with one level of power for each bin."""

    def __init__(self, h: ArrayLike, budget: float, p_max: float, bins: ArrayLike | None) -> None:
        gains = np.asarray(h, dtype=np.float64)
        if gains.ndim != 2 or gains.size == 0:
            raise InputError(f"h must have shape (samples, users), not {gains.shape}")
        require_valid("h", gains)
        require_valid("the budget and the power limit", np.array([[budget, p_max]]), positive=True)
        labels = np.arange(gains.size) if bins is None else np.broadcast_to(bins, gains.shape)
        _, self.label, count = np.unique(labels.ravel(), return_inverse=True, return_counts=True)
        self.gains, self.budget = gains, budget
        self.mass: Floats = count / len(gains)
        # No feasible level comes near the second limit, which keeps a huge p_max from mattering.
        self.limit: Floats = np.minimum(p_max, 2 * budget / self.mass)
        if not math.isfinite(4 * float(gains.max()) * max(1.0, float(self.limit.max()))):
            raise InputError("the gains times the power limit are too large for floating point")

    def spent(self, levels: Floats) -> float:
        return float(self.mass @ levels)

    def rate(self, levels: Floats) -> float:
        rates, _ = formulas.capacity_performance(self.powers(levels), self.gains)
        return float(rates.sum(-1).mean())

    def powers(self, levels: Floats) -> Floats:
        return levels[self.label].reshape(self.gains.shape)

    def slope(self, levels: Floats, price: float) -> Floats:
        """The derivative of the Lagrangian in each level."""
        flat = self.gains.ravel()
        marginal = np.bincount(self.label, flat / (1 + flat * levels[self.label]))
        return marginal / len(self.gains) - price * self.mass

    def best_levels(self, price: float) -> Floats:
        """The levels that maximise the Lagrangian, whose slope falls as a level rises."""
        if len(self.mass) == self.gains.size:
            gains = np.asarray(np.bincount(self.label, self.gains.ravel()), float)
            return water_fill(np.ones(()), price, gains, np.zeros(()), self.limit)
        rising, stopped = _bisect(lambda levels: self.slope(levels, price) > 0, self.limit)
        return np.where(self.slope(stopped, price) > 0, stopped, rising)

    def bracket(self, levels: Floats, price: float) -> SampledOptimum:
        """Bounds on the optimum from any levels and any price."""
        levels = np.clip(levels, 0, self.limit)
        levels *= self.budget / max(self.budget, self.spent(levels))
        best = self.best_levels(price)
        # Each bin's Lagrangian is concave, so it lies under its tangent at `best`.
        slope = self.slope(best, price)
        rise = np.maximum(slope * (self.limit - best), -slope * best).sum()
        upper = self.rate(best) + price * (self.budget - self.spent(best)) + float(rise)
        return SampledOptimum(self.powers(levels), self.rate(levels), upper * (1 + ROUNDING), price)


def _bisect(holds: Callable[[Floats], NDArray[np.bool_]], most: Floats) -> tuple[Floats, Floats]:
    """The neighbouring floats in [0, most] between which `holds` turns false.

    Non-negative floats are ordered as their bits are, so 63 halvings suffice at any scale.
    """
    low, high = np.zeros(most.shape, np.int64), most.view(np.int64)
    for _ in range(63):
        middle = np.asarray(low + (high - low) // 2)
        below = holds(middle.view(np.float64))
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low.view(np.float64), high.view(np.float64)
