"""Quantities that several parts of the audit take from a batch of instances."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.rates import kkt_residual, sum_rate

STATIONARY = 1e-2
"""The KKT residual up to which powers count as stationary."""

MOST_WEIGHT = 1e25


def arguments(batch: Instances) -> tuple[Floats, Floats, Floats, Floats]:
    """What every solver takes first."""
    return batch.gains, batch.noise, batch.p_max, batch.weights


def subset(batch: Instances, samples: NDArray[np.intp]) -> Instances:
    gains, noise, p_max, weights = (array[samples] for array in arguments(batch))
    return Instances(gains, noise, p_max, weights, single=False)


def rate_of(batch: Instances, powers: Floats) -> Floats:
    return np.asarray(sum_rate(batch.gains, powers, batch.noise, batch.weights))


def fractions(batch: Instances, powers: Floats) -> Floats:
    return divide(powers, batch.p_max)


def direct_snr(batch: Instances) -> Floats:
    """Of each link alone, at full power."""
    return batch.gains.diagonal(0, 1, 2) * batch.p_max / batch.noise


def rescaled(batch: Instances) -> Instances:
    """The same problems, weighted so that the best link alone earns at least one bit.

    Where rates are tiny so are their gradients, and any powers at all would look stationary.
    """
    alone = (batch.weights * np.log1p(direct_snr(batch))).max(-1, keepdims=True) / np.log(2)
    unit = np.maximum(alone.clip(max=1), batch.weights.max(-1, keepdims=True) / MOST_WEIGHT)
    return replace(batch, weights=divide(batch.weights, unit))


def residuals(batch: Instances, powers: Floats) -> Floats:
    return np.asarray(
        kkt_residual(batch.gains, powers, batch.noise, batch.p_max, rescaled(batch).weights)
    )


def divide(above: Floats, below: Floats, *, otherwise: float = 0.0) -> Floats:
    quotient = np.full(np.shape(above), otherwise)
    np.divide(above, below, out=quotient, where=below > 0)
    return quotient
