"""Eisen's Lagrangian (5), the directions of updates (12)-(15), and two performance functions.

Like the rate model, these use only arithmetic, indexing and `sum`, so the same lines run on numpy
arrays, torch tensors, and object arrays of sympy expressions or of the engine's terms. Rates are
in nats. `prices` is the paper's lambda, and `expected` is E f(phi(h, theta), h).
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from powerproof.numerics.formulas import Array, link_rates

Elementwise: TypeAlias = Callable[[Array], Array]


def log1p(values: Array) -> Array:
    """log(1 + x) of a numpy array, a torch tensor or an object array of sympy expressions.

    Use it in a `Problem` that must also run under autograd or in `lagrangian`, as in
    `performance=lambda p, h: log1p(h * p)`.
    """
    if not isinstance(values, np.ndarray | float):
        return values.log1p()
    return log(1 + values) if np.asarray(values).dtype == object else np.log1p(values)


def log(values: Array) -> Array:
    """The natural logarithm of a numpy array, a torch tensor or an array of sympy expressions.

    Use it in a `Problem` that must also run under autograd or in `lagrangian`, as in
    `utility=lambda x: log(x).sum()`.
    """
    if not isinstance(values, np.ndarray | float):
        return values.log()
    if np.asarray(values).dtype == object:
        import sympy

        return np.frompyfunc(sympy.log, 1, 1)(values)
    return np.log(values)


def lagrangian(
    utility: Array, constraints: Array, expected: Array, x: Array, prices: Array, mu: Array
) -> Array:
    """(5), from the values g0(x) and g(x)."""
    return utility + (mu * constraints).sum(-1) + weighted(expected - x, prices)


def weighted(performance: Array, prices: Array) -> Array:
    """lambda . f: the part of (5) that the policy moves. (12) ascends its expectation."""
    return (prices * performance).sum(-1)


def x_direction(
    utility_gradient: Array,
    constraint_jacobian: Array,
    x: Array,
    prices: Array,
    mu: Array,
    *,
    as_printed: bool = False,
) -> Array:
    """What (13) adds to x, per unit step. The paper prints x where the prices belong."""
    pull = utility_gradient + (mu[:, None] * constraint_jacobian).sum(0)
    return pull - (x if as_printed else prices)


def price_direction(expected: Array, x: Array) -> Array:
    """What (14) adds to lambda, per unit step."""
    return x - expected


def mu_direction(constraints: Array) -> Array:
    """What (15) adds to mu, per unit step."""
    return -constraints


def capacity_performance(p: Array, h: Array, *, log1p: Elementwise = log1p) -> tuple[Array, Array]:
    """f of (16): each user's rate, and minus the total power. `h` is the gain over the noise."""
    return log1p(h * p), -p.sum(-1)


def interference_performance(
    p: Array, gains: Array, *, log1p: Elementwise = log1p
) -> tuple[Array, Array]:
    """Each link's rate on an interference channel with unit noise, and minus the total power."""
    return link_rates(gains, p, log1p=log1p), -p.sum(-1)


def truncated_gaussian_score(
    action: Array, mean: Array, spread: Array, *, pdf: Elementwise, cdf: Elementwise
) -> tuple[Array, Array]:
    """Derivatives, in `mean` and `spread`, of the log density of a Gaussian cut to [0, 1]."""
    z, low, high = (action - mean) / spread, -mean / spread, (1 - mean) / spread
    mass, at_low, at_high = cdf(high) - cdf(low), pdf(low), pdf(high)
    return (
        (z + (at_high - at_low) / mass) / spread,
        (z * z - 1 + (high * at_high - low * at_low) / mass) / spread,
    )
