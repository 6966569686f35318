"""Instances in the units that the kernels use: noise 1, power limit 1, largest weight 1, nats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.rates import NATS_PER_BIT

LARGEST = 1e30
SMALLEST_UNIT = 1e-100
NEGLIGIBLE = 1e-30
"""A link whose signal-to-noise ratio or relative weight is below this stays silent."""


class Normalised(NamedTuple):
    direct: Floats
    """(N, K) signal-to-noise ratios at full power."""
    cross: Floats
    """(N, K, K) interference-to-noise ratios at full power, with a zero diagonal."""
    weights: Floats
    """(N, K), zero for the links that stay silent."""
    unit: Floats
    """(N,) the bit/s/Hz in one unit of normalised rate."""


def normalised(batch: Instances, samples: slice | NDArray[np.intp]) -> Normalised:
    cross = np.multiply(batch.gains[samples], batch.p_max[samples][:, None, :], order="C")
    cross /= batch.noise[samples][:, :, None]
    users = np.arange(batch.users)
    direct = np.ascontiguousarray(cross[:, users, users])
    cross[:, users, users] = 0
    weights = np.where(direct >= NEGLIGIBLE, batch.weights[samples], 0)
    largest = weights.max(-1, initial=SMALLEST_UNIT)
    weights = np.divide(weights, largest[:, None], order="C")
    weights[weights < NEGLIGIBLE] = 0
    return Normalised(direct, cross, weights, largest / NATS_PER_BIT)


def require_moderate(batch: Instances) -> None:
    """Refuse numbers so extreme that products of them could leave the range of a double."""
    if not batch.samples:
        return
    if (quietest := batch.noise.min()) < SMALLEST_UNIT:
        raise InputError(f"noise must be at least {SMALLEST_UNIT:g}, not {quietest:g}")
    if (heaviest := batch.weights.max()) > LARGEST:
        raise InputError(f"weights must be at most {LARGEST:g}, not {heaviest:g}")
    with np.errstate(over="ignore"):
        if batch.gains.max() * batch.p_max.max() / quietest <= LARGEST:
            return
        for user in range(batch.users):
            loudest = (batch.gains[:, user] * batch.p_max).max(-1) / batch.noise[:, user]
            if loudest.max() > LARGEST:
                raise InputError(
                    f"gain * p_max / noise must be at most {LARGEST:g}, but sample "
                    f"{loudest.argmax()} has {loudest.max():g}; check the units"
                )
