"""Rates in bit/s/Hz, their gradient and the distance from stationarity, on numbers.

Each function takes one (K, K) matrix or a batch (N, K, K). Per-user arguments broadcast against
(N, K), and one matrix may be paired with many rows of powers.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from powerproof.numerics import formulas
from powerproof.numerics.instances import Floats, Instances, instances, per_user, real_array

NATS_PER_BIT = math.log(2)


def link_rates(gains: ArrayLike, powers: ArrayLike, noise: ArrayLike = 1) -> Any:
    """The rate of each link in bit/s/Hz: log2(1 + signal / (interference + noise)).

    The arguments are those of `sum_rate`. The result has shape (K,), or (N, K) for a batch.

    >>> link_rates([[6, 1], [0, 1]], [1, 1]).round(6)
    array([2., 1.])
    """
    batch, p = _with_powers(gains, powers, noise)
    nats = formulas.link_rates(batch.gains, p, batch.noise, log1p=np.log1p)
    return batch.as_given(nats / NATS_PER_BIT)


def sum_rate(
    gains: ArrayLike, powers: ArrayLike, noise: ArrayLike = 1, weights: ArrayLike = 1
) -> Any:
    """The sum of the links' rates, each times its weight, in bit/s/Hz.

    Args:
        gains: Power gains, of shape (K, K) or (N, K, K) for N channels. `gains[k, j]` is from
            transmitter j to receiver k.
        powers: The transmit powers, of shape (K,) or (N, K).
        noise: The noise power: one number, one for each user, or an (N, K) array.
        weights: The weight of each link's rate, given in the same way.

    Returns:
        One number, or an array of N for a batch.

    >>> print(sum_rate([[6, 1], [0, 1]], [1, 1]).round(6))
    3.0
    """
    batch, p = _with_powers(gains, powers, noise, weights=weights)
    nats = formulas.sum_rate(batch.gains, p, batch.noise, batch.weights, log1p=np.log1p)
    return batch.as_given(nats / NATS_PER_BIT)


def rate_gradient(
    gains: ArrayLike, powers: ArrayLike, noise: ArrayLike = 1, weights: ArrayLike = 1
) -> Any:
    """The derivative of the weighted sum rate in each power.

    The arguments are those of `sum_rate`. The result has shape (K,), or (N, K) for a batch. Here
    the second link does more harm than good:

    >>> rate_gradient([[6, 9], [0, 0.1]], [1, 1]).round(2)
    array([ 0.54, -0.36])
    """
    batch, p = _with_powers(gains, powers, noise, weights=weights)
    return batch.as_given(_gradient(batch, p))


def kkt_residual(
    gains: ArrayLike,
    powers: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
) -> Any:
    """How far the powers are from meeting the Karush-Kuhn-Tucker (KKT) conditions.

    It is the largest move of any user in one projected gradient step: with x = p / p_max,
    max_k |x_k - clip(x_k + dR/dx_k, 0, 1)|. It is zero exactly at the KKT points, at most 1 for
    feasible powers, and independent of the units of power.

    `p_max` is the power limit, and the other arguments and the shape are those of `sum_rate`.

    >>> print(kkt_residual([[1, 10], [10, 1]], [1, 0]))
    0.0
    """
    batch, p = _with_powers(gains, powers, noise, p_max, weights)
    fraction = np.divide(p, batch.p_max, out=np.where(p > 0, np.inf, 0), where=batch.p_max > 0)
    stepped = np.clip(fraction + batch.p_max * _gradient(batch, p), 0, 1)
    return batch.as_given(np.abs(fraction - stepped).max(-1))


def _gradient(batch: Instances, powers: Floats) -> Any:
    return formulas.rate_gradient(batch.gains, powers, batch.noise, batch.weights) / NATS_PER_BIT


def _with_powers(
    gains: ArrayLike,
    powers: ArrayLike,
    noise: ArrayLike,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
) -> tuple[Instances, Floats]:
    gains, powers = real_array("gains", gains), real_array("powers", powers)
    if gains.ndim == 2 and powers.ndim == 2:
        gains = np.broadcast_to(gains, (len(powers), *gains.shape))
    batch = instances(gains, noise, p_max, weights)
    return batch, per_user("powers", powers, batch.noise.shape)
