"""Random channel models. Each returns (samples, users, users) power gains, receiver first."""

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats

STRONG_CROSS_AMPLITUDE = 10.0
"""Song's strong interference (section V): cross amplitudes ten times the direct ones."""

# The setting of Cui, Shen and Yu, "Spatial Deep Learning for Wireless Scheduling" (2019).
D2D_WAVELENGTH = 2.998e8 / 2.4e9
D2D_ANTENNA_HEIGHT = 1.5
D2D_ANTENNA_GAIN_DB = 2.5
D2D_LINK_LENGTHS = (2.0, 65.0)
D2D_NOISE = 5e6 * 10 ** ((-169 - 30) / 10)
"""Watts: -169 dBm/Hz over 5 MHz."""
D2D_P_MAX = 10.0
"""Watts: 40 dBm."""
NEAREST_DISTANCE = 1.0
"""Metres. Far-field path loss does not hold closer in, where it would grow without bound."""


def rayleigh(
    users: int, samples: int, *, seed: int | np.random.Generator, cross_amplitude: float = 1.0
) -> Floats:
    """Random channels with Rayleigh fading: (samples, users, users) power gains, receiver first.

    Each gain is |h|^2 for a complex Gaussian h. Direct gains have mean 1, and cross gains have mean
    `cross_amplitude` squared. Song's strong interference is `cross_amplitude=10`. The same `seed`
    gives the same channels.

    >>> rayleigh(5, 100, seed=0).shape
    (100, 5, 5)
    """
    gains = np.random.default_rng(seed).standard_exponential((samples, users, users))
    gains *= np.where(np.eye(users, dtype=bool), 1.0, cross_amplitude**2)
    return gains


def rician(
    users: int, samples: int, *, seed: int | np.random.Generator, k_factor: float = 1.0
) -> Floats:
    """Gains of mean 1 whose line-of-sight power is `k_factor` times the scattered power."""
    if not 0 <= k_factor < np.inf:
        raise InputError(f"the Rician factor must be finite and non-negative, not {k_factor}")
    gains = np.random.default_rng(seed).noncentral_chisquare(
        2, 2 * k_factor, (samples, users, users)
    )
    gains /= 2 * (1 + k_factor)
    return gains


def device_to_device(
    users: int,
    samples: int,
    *,
    seed: int | np.random.Generator,
    side: float = 500.0,
    fading: bool = False,
) -> Floats:
    """Links dropped on a square of `side` metres, for use with D2D_NOISE and D2D_P_MAX.

    Transmitters are uniform on the square. Each receiver is at a uniform distance and angle from
    its own, drawn again until it is inside. `fading` multiplies each gain by a Rayleigh one.
    """
    shortest, longest = D2D_LINK_LENGTHS
    if not longest <= side < np.inf:
        raise InputError(f"the side must be finite and at least {longest:g} metres, not {side}")
    rng = np.random.default_rng(seed)
    # Positions are complex numbers.
    transmitters = rng.uniform(0, side, (samples, users, 2)) @ [1, 1j]
    receivers = np.empty_like(transmitters)
    outside = np.ones(transmitters.shape, dtype=bool)
    while count := int(outside.sum()):
        offsets = rng.uniform(shortest, longest, count) * np.exp(2j * np.pi * rng.random(count))
        receivers[outside] = transmitters[outside] + offsets
        centred = receivers - side * (1 + 1j) / 2
        outside = np.maximum(abs(centred.real), abs(centred.imag)) > side / 2
    gains = np.empty((samples, users, users))
    for k in range(users):
        gains[:, k] = line_of_sight_gain(abs(receivers[:, k, None] - transmitters))
        gains[:, k, k] *= 10 ** (D2D_ANTENNA_GAIN_DB / 10)
        if fading:
            gains[:, k] *= rng.standard_exponential((samples, users))
    return gains


def line_of_sight_gain(metres: Floats) -> Floats:
    """ITU-R P.1411's median: 20 dB per decade up to the breakpoint, and 40 dB beyond it."""
    breakpoint_metres = 4 * D2D_ANTENNA_HEIGHT**2 / D2D_WAVELENGTH
    at_breakpoint = (D2D_WAVELENGTH**2 / (8 * np.pi * D2D_ANTENNA_HEIGHT**2)) ** 2 * 10 ** (-6 / 10)
    relative = np.maximum(metres, NEAREST_DISTANCE) / breakpoint_metres
    return np.asarray(at_breakpoint / np.maximum(relative**2, relative**4))
