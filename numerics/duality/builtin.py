"""The problems that `powerproof train primal-dual` offers. Noise is 1, and rates are in nats.

In each, f is the users' rates followed by minus the total power, and X fixes that last component
at minus the budget. Its multiplier is the price of power.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.channels import rayleigh
from powerproof.numerics.duality import formulas
from powerproof.numerics.duality.inner import best_interference_powers, water_fill
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats, per_user

P_MAX = 10
"""The support of the paper's truncated Gaussian is [0, 10]."""

MOST_USERS = 200
MOST_INTERFERING_USERS = 6
"""The global search behind the dual bound grows exponentially with the number of users."""

LEAST_RATE = 1e-4
"""Where X ends for the logarithmic utility."""


def capacity(
    users: int = 20, budget: float = 20.0, *, p_max: float = P_MAX, weights: ArrayLike = 1
) -> Problem:
    """Eisen's (16): the weighted sum rate, in nats, of separate links with Rayleigh fading.

    `budget` limits the mean total power, and `p_max` limits each power. `weights` is one number or
    one for each user. There may be up to 200 users. Pass the problem to `train`.

    >>> problem = capacity(users=4, budget=4)
    """
    limit = _limit(users, MOST_USERS, budget, p_max)
    worth = per_user("weights", weights, (1, users))[0]

    def best_response(prices: Floats, h: Floats) -> tuple[Floats, Floats]:
        powers = water_fill(prices[:-1], prices[-1], h, np.zeros(()), np.array(limit))
        rates, spent = formulas.capacity_performance(powers, h)
        return powers, rates @ prices[:-1] + prices[-1] * spent

    return Problem(
        sample=lambda rng, n: rng.standard_exponential((n, users)),
        performance=formulas.capacity_performance,
        utility=lambda x: worth @ x[:-1],
        actions=users,
        p_max=limit,
        x_min=[0.0] * users + [-budget],
        x_max=[math.inf] * users + [-budget],
        local=True,
        best_response=best_response,
        settings={"problem": "capacity", "budget": budget, "weights": worth.tolist()},
    )


def interference(users: int = 3, budget: float = 3.0, *, p_max: float = P_MAX) -> Problem:
    """The sum rate, in nats, of interfering links with Rayleigh fading. It is not convex.

    `budget` limits the mean total power, and `p_max` limits each power. There may be up to 6 users.
    Pass the problem to `train`.

    >>> problem = interference(users=2, budget=2)
    """
    limit = _limit(users, MOST_INTERFERING_USERS, budget, p_max)
    return Problem(
        sample=lambda rng, n: rayleigh(users, n, seed=rng),
        performance=formulas.interference_performance,
        utility=lambda x: x[:-1].sum(),
        actions=users,
        p_max=limit,
        x_min=[0.0] * users + [-budget],
        x_max=[math.inf] * users + [-budget],
        best_response=lambda prices, h: best_interference_powers(h, prices[:-1], prices[-1], limit),
        settings={"problem": "interference", "budget": budget},
    )


def fairness(
    users: int = 3, budget: float = 3.0, *, p_max: float = P_MAX, min_rate: float = 0.3
) -> Problem:
    """The sum of the logarithms of the mean rates, each at least `min_rate` nats. It is not convex.

    The channel and the other arguments are those of `interference`, but the mean direct gains fall
    from 2 for the first user to 1/2 for the last.

    >>> problem = fairness(users=2, budget=2, min_rate=0.4)
    """
    limit = _limit(users, MOST_INTERFERING_USERS, budget, p_max)
    if not 0 <= min_rate < math.inf:
        raise InputError(f"the minimum rate must be finite and non-negative, not {min_rate}")
    means = np.where(np.eye(users, dtype=bool), np.geomspace(2, 0.5, users), 1.0)
    return Problem(
        sample=lambda rng, n: means * rayleigh(users, n, seed=rng),
        performance=formulas.interference_performance,
        utility=lambda x: formulas.log(x[:-1]).sum(),
        constraints=lambda x: x[:-1] - min_rate,
        actions=users,
        p_max=limit,
        x_min=[LEAST_RATE] * users + [-budget],
        x_max=[math.inf] * users + [-budget],
        best_response=lambda prices, h: best_interference_powers(h, prices[:-1], prices[-1], limit),
        settings={"problem": "fairness", "budget": budget, "min_rate": min_rate},
    )


def _limit(users: int, most: int, budget: float, p_max: float) -> float:
    if not 1 <= users <= most:
        raise InputError(f"this problem takes 1 to {most} users, not {users}")
    for name, value in (("budget", budget), ("power limit", p_max)):
        if not 0 <= value < math.inf:
            raise InputError(f"the {name} must be finite and non-negative, not {value}")
    # No budget means silence, which a sigmoid output could only approach.
    return float(p_max) if budget > 0 else 0.0
