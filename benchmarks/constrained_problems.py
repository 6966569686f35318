"""Problems with average constraints whose optima are known. Rates are in nats.

The learner sees each as a black box. No optimum is computed by the learner's own code.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import integrate, optimize, special

from powerproof.numerics import duality, optimum


@dataclass(frozen=True)
class Known:
    problem: duality.Problem
    optimum: Callable[[], float]
    status: str = "feasible"


def rates(p, h, noise=1.0):
    own = np.einsum("nkk->nk", h) * p
    return np.log1p(own / (noise + np.einsum("nkj,nj->nk", h, p) - own))


def separate_links(users, budget, **changes):
    return replace(duality.capacity(users, budget), best_response=None, **changes)


# The sum rate of four interfering users, with each mean rate at least 0.4 and mean power at most 4.
MEAN_GAINS = np.where(np.eye(4), [4, 2, 1, 0.5], 0.5)
AS_A_BOX = duality.Problem(
    sample=lambda rng, n: MEAN_GAINS * rng.exponential(size=(n, 4, 4)),
    performance=lambda p, h: (rates(p, h), -p.sum(-1)),
    utility=lambda x: x[:4].sum(),
    x_min=[0.4] * 4 + [-4],
    x_max=[np.inf] * 4 + [-4],
    actions=4,
    p_max=10,
)
AS_CONSTRAINTS = replace(AS_A_BOX, constraints=lambda x: x[:4] - 0.4, x_min=[0] * 4 + [-4])


def total_first(p, h):
    each = rates(p, h)
    return each.sum(-1), each, -p.sum(-1)


WITH_EQUAL_ENDS = replace(
    AS_A_BOX,
    performance=total_first,
    utility=lambda x: x[0],
    x_min=[0] + [0.4] * 4 + [-4],
    x_max=[np.inf] + [0.4] * 4 + [-4],
)


def mean_of(exact, proxy, problem, samples):
    """The mean of a costly function of h: that of a cheap `proxy`, and of the small difference."""
    rng = np.random.default_rng(1)
    rough = np.concatenate([proxy(problem.draw(rng, 100_000)) for _ in range(10)])
    h = problem.draw(rng, samples)
    rest = exact(h) - proxy(h)
    error = np.sqrt(rough.var() / len(rough) + rest.var() / samples)
    print(f"The next optimum has a standard error of {error:.4f}.")
    return rough.mean() + rest.mean()


@cache
def minimum_rate_bound():
    """The dual function by branch and bound. Any prices give a bound, and these a tight one."""
    weights, price = np.array([1, 1, 1.23, 1.89]), 0.294

    def together(h):
        return duality.best_interference_powers(h, weights, price, p_max=10)[1]

    def best_alone(h):
        own = np.einsum("nkk->nk", h)
        p = (weights / price - 1 / own).clip(0, 10)
        return (weights * np.log1p(own * p) - price * p).max(1)

    return mean_of(together, best_alone, AS_A_BOX, 20_000) - 0.4 * (weights - 1).sum() + 4 * price


# The least power with P(h p >= 1) >= 0.9. The best policy sends 1 / h on the best 90% of channels.
OUTAGE = duality.Problem(
    sample=lambda rng, n: rng.exponential(size=(n, 1)),
    performance=lambda p, h: ((h * p >= 1).astype(float), -p.sum(-1)),
    utility=lambda x: x[1],
    x_min=[0.9, -np.inf],
    x_max=[0.9, 0],
    actions=1,
    p_max=20,
    local=True,
)

# A success rate of 99.9% is asked, and full power gives the most, 150 / 151.
TOO_RELIABLE = replace(
    OUTAGE,
    performance=lambda p, h: (1 - np.exp(-h * p), -p.sum(-1)),
    utility=lambda x: x[0],
    constraints=lambda x: x[:1] - 0.999,
    x_min=[0, -150],
    x_max=[1, -150],
    p_max=150,
)

# Bits per joule, for five interfering users.
EFFICIENCY = duality.Problem(
    sample=lambda rng, n: np.where(np.eye(5), 1, 0.1) * rng.exponential(size=(n, 5, 5)),
    performance=lambda p, h: rates(p, h, 0.01).sum(-1) / np.log(2) / (4 * p.sum(-1) + 1),
    utility=lambda x: x[0],
    x_min=0,
    x_max=20,
    actions=5,
    p_max=1,
)


def best_efficiency():
    """The mean of the certified optimum of each channel."""
    options = {"objective": "energy-efficiency", "circuit_power": 1, "inefficiency": 4}
    return mean_of(
        lambda h: optimum(h, noise=0.01, p_max=1, tol=0.005, **options).upper,
        lambda h: EFFICIENCY.performance(0.1 * np.eye(5)[np.einsum("nkk->nk", h).argmax(1)], h),
        EFFICIENCY,
        4000,
    )


def best_on_off():
    """Four links that can each afford a power of 4 a quarter of the time."""
    return 4 * integrate.quad(lambda h: np.log1p(4 * h) * np.exp(-h), np.log(4), np.inf)[0]


LEVELS = np.array([0, 0.5, 1, 2, 4, 10])

EQUALLY_LIKELY = -np.log1p(-(np.arange(100_000) + 0.5) / 100_000)


def least_dual(rate, power, budget):
    """The optimum of one link. There is a row for each option, and a column for each gain."""

    def dual(price):
        return (rate - price * power).max(0).mean() + price * budget

    return optimize.minimize_scalar(dual, bounds=(0, 2)).fun


def best_with_levels():
    return 4 * least_dual(np.log1p(EQUALLY_LIKELY * LEVELS[:, None]), LEVELS[:, None], 1)


# Adaptive modulation: one link sends the whole number of bits, up to 4, that its SNR allows.
STAIRCASE = replace(
    OUTAGE,
    performance=lambda p, h: (np.floor(np.log2(1 + h * p)).clip(0, 4), -p.sum(-1)),
    utility=lambda x: x[0],
    x_min=[0, -5],
    x_max=[4, -5],
    p_max=100,
)


def best_staircase():
    bits = np.arange(5)[:, None]
    power = (2**bits - 1) / EQUALLY_LIKELY
    return least_dual(bits * (power <= 100), power, 5)


def best_with_a_total():
    """Water-filling within each slot. The level is the least over the sets of strongest links."""
    h = np.random.default_rng(1).exponential(size=(1_000_000, 4))
    level = ((2 + np.sort(1 / h).cumsum(1)) / np.arange(1, 5)).min(1, keepdims=True)
    return np.log(np.maximum(level * h, 1)).sum(1).mean()


KNOWN = {
    "capacity": Known(separate_links(20, 20), lambda: float(duality.water_filling(20, 20).value)),
    "rates-as-constraints": Known(AS_CONSTRAINTS, minimum_rate_bound),
    "rates-as-a-box": Known(AS_A_BOX, minimum_rate_bound),
    "rates-with-equal-ends": Known(WITH_EQUAL_ENDS, minimum_rate_bound),
    "outage": Known(OUTAGE, lambda: -special.exp1(-np.log(0.9))),
    "too-reliable": Known(TOO_RELIABLE, lambda: 150 / 151, "unmet"),
    "efficiency": Known(EFFICIENCY, best_efficiency),
    "staircase": Known(STAIRCASE, best_staircase),
    "on-off": Known(separate_links(4, 4, p_max=4, on_off=True), best_on_off),
    "levels": Known(separate_links(4, 4, levels=LEVELS), best_with_levels),
    "total-power": Known(separate_links(4, 40, total_power=2, local=False), best_with_a_total),
}
