"""The rate model, Song's (1), written once and in nats.

These functions use only arithmetic, indexing and `sum`, so the same lines run on numpy arrays,
torch tensors, and object arrays of sympy expressions or of the engine's terms. They do not
validate their input: `rates` does that for numbers.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

Array: TypeAlias = Any
"""A numpy array of any dtype or a torch tensor, with users on the last axis."""


def split_gains(gains: Array) -> tuple[Array, Array]:
    """The direct gains, and the matrix of cross gains with a zero diagonal."""
    users = list(range(gains.shape[-1]))
    cross = gains * 1
    # Subtracting the signal from the total instead would lose weak interference to rounding.
    cross[..., users, users] = 0
    return gains[..., users, users], cross


def signal_and_interference(gains: Array, powers: Array, noise: Array = 1) -> tuple[Array, Array]:
    """What each receiver hears from its own transmitter, and everything else, noise included."""
    direct, cross = split_gains(gains)
    return direct * powers, noise + (cross * powers[..., None, :]).sum(-1)


def link_rates(
    gains: Array, powers: Array, noise: Array = 1, *, log1p: Callable[[Array], Array]
) -> Array:
    signal, interference = signal_and_interference(gains, powers, noise)
    return log1p(signal / interference)


def sum_rate(
    gains: Array,
    powers: Array,
    noise: Array = 1,
    weights: Array = 1,
    *,
    log1p: Callable[[Array], Array],
) -> Array:
    return (weights * link_rates(gains, powers, noise, log1p=log1p)).sum(-1)


def rate_gradient(gains: Array, powers: Array, noise: Array = 1, weights: Array = 1) -> Array:
    """dR/dp_j: what link j gains, less the price of its interference at every other receiver."""
    direct, cross = split_gains(gains)
    signal, interference = signal_and_interference(gains, powers, noise)
    received = signal + interference
    price = weights * (signal / received) / interference
    return weights * direct / received - (price[..., :, None] * cross).sum(-2)
