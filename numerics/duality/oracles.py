"""Solutions that use the model, to hold a learned policy against. See also `waterfilling`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.duality import formulas
from powerproof.numerics.duality.builtin import P_MAX
from powerproof.numerics.duality.inner import water_fill
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats, require_valid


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
    """The dual function at `price`, evaluated here and not taken from the solver."""
    price: float


def stochastic_dual(
    problem: Problem, *, steps: int = 2000, batch: int = 32, rate: float = 0.05, seed: int = 0
) -> DualPath:
    """The paper's baseline: answer each channel optimally at the present price of power.

    It is for `capacity` and `interference`: a linear utility, and a budget as the last component.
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
    """Solve (16) on the (N, m) gains `h` with cvxpy.

    `bins` labels each entry of `h` with an integer. Entries with one label get one power, which
    makes this the parameterised problem (3) for a binned policy, and `upper` its dual (6).
    """
    import cvxpy as cp

    gains = np.asarray(h, dtype=np.float64)
    if gains.ndim != 2 or gains.size == 0:
        raise InputError(f"h must have shape (samples, users), not {gains.shape}")
    require_valid("h", gains)
    require_valid("the budget and the power limit", np.array([[budget, p_max]]), positive=True)
    labels = np.arange(gains.size) if bins is None else np.broadcast_to(bins, gains.shape).ravel()
    _, label, count = np.unique(labels, return_inverse=True, return_counts=True)
    flat, mass = gains.ravel(), count / len(gains)

    levels = cp.Variable(len(mass), bounds=[0, p_max])
    spending = levels @ count <= budget * len(gains)
    rate = cp.sum(cp.log1p(cp.multiply(flat, levels[label])))
    # With its own rescaling, Clarabel stalls on most samples of a thousand channels.
    cp.Problem(cp.Maximize(rate), [spending]).solve(solver=cp.CLARABEL, equilibrate_enable=False)

    level = np.clip(np.asarray(levels.value), 0, p_max)
    level *= budget / max(budget, mass @ level)
    price = max(0.0, float(spending.dual_value))
    powers = level[label].reshape(gains.shape)

    # The best level of each bin at that price, by bisection on the falling slope.
    def slope(at: Floats) -> Floats:
        return np.bincount(label, flat / (1 + flat * at[label])) / len(gains) - price * mass

    if bins is None:
        best = water_fill(np.ones(()), price, flat, np.zeros(()), np.array(p_max))
    else:
        best = np.zeros(len(mass))
        for step in p_max * 0.5 ** np.arange(1, 50):
            best += step * (slope(best + step) > 0)
    # Each bin's Lagrangian is concave, so it lies under its tangent at `best`.
    rise = np.maximum(slope(best) * (p_max - best), -slope(best) * best).sum()
    upper = _rate(best[label].reshape(gains.shape), gains) + price * (budget - mass @ best) + rise
    return SampledOptimum(powers, _rate(powers, gains), float(upper), price)


def _rate(powers: Floats, gains: Floats) -> float:
    return float(formulas.capacity_performance(powers, gains)[0].sum(-1).mean())
