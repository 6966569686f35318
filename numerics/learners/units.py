"""From a user's units to the networks': the same samples whatever the units of power."""

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.learners.samples import Samples

MAX_SNR_DB = 180
"""Products of two signal-to-noise ratios must fit single precision."""

_GAINS_AT_ONCE = 2**20


def normalised(channels: Instances) -> Samples:
    amplitudes = np.empty(channels.gains.shape, np.float32)
    for rows in pieces(channels.samples, channels.users):
        snr = snr_of(channels, rows)
        too_large = snr.max((1, 2)) > 10 ** (MAX_SNR_DB / 10)
        if too_large.any():
            raise InputError(
                f"sample {rows.start + too_large.argmax()} has a signal-to-noise ratio above "
                f"{MAX_SNR_DB} dB, which is more than the learners take; check the noise's units"
            )
        amplitudes[rows] = np.sqrt(snr)
    return Samples(amplitudes, channels.weights.astype(np.float32, order="C"), channels.p_max)


def pieces(samples: int, users: int) -> list[slice]:
    """Rows to take at once, so that work in double precision needs little memory."""
    size = max(1, _GAINS_AT_ONCE // users**2)
    return [slice(start, start + size) for start in range(0, samples, size)]


def snr_of(channels: Instances, rows: slice) -> Floats:
    with np.errstate(over="ignore"):
        return channels.gains[rows] * channels.p_max[rows, None] / channels.noise[rows, :, None]


def fractions_of_limit(powers: Floats, p_max: Floats) -> Floats:
    """Labels as the networks output them. Rounding may take them a little past the limit."""
    outside = np.argwhere(powers > p_max * (1 + 1e-6))
    if len(outside):
        sample, user = outside[0]
        raise InputError(
            f"the label of sample {sample} has the power {powers[sample, user]:g}, "
            f"above the limit {p_max[sample, user]:g}"
        )
    return np.divide(powers, p_max, out=np.zeros(powers.shape), where=p_max > 0).clip(max=1)
