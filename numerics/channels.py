"""Random channel models. Each returns (samples, users, users) power gains, receiver first."""

import numpy as np

from powerproof.numerics.instances import Floats

STRONG_CROSS_AMPLITUDE = 10.0
"""Song's strong interference (section V): cross amplitudes ten times the direct ones."""


def rayleigh(
    users: int, samples: int, *, seed: int | np.random.Generator, cross_amplitude: float = 1.0
) -> Floats:
    """|h|^2 for h ~ CN(0, 1) on direct links and CN(0, cross_amplitude^2) on the others."""
    gains = np.random.default_rng(seed).standard_exponential((samples, users, users))
    gains *= np.where(np.eye(users, dtype=bool), 1.0, cross_amplitude**2)
    return gains
