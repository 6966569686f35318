"""What the dense network is shown of a channel, and which choice suits a set of channels."""

from types import ModuleType

import numpy as np

from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.learners.recipe import Inputs
from powerproof.numerics.learners.samples import Singles

SUMMARIES_PER_LINK = 5
PATH_LOSS_SPREAD_DB = 9
"""Between the quartiles of the gains. Rayleigh fading alone gives 6.8 dB."""


def input_count(inputs: Inputs, users: int) -> int:
    return users * (SUMMARIES_PER_LINK if inputs == "links" else users)


def unscaled(inputs: Inputs, amplitudes: Array, xp: ModuleType) -> Array:
    """A row for each sample. `xp` is numpy or torch."""
    if inputs == "links":
        return _link_summaries(amplitudes, xp)
    flat = amplitudes.reshape(len(amplitudes), -1)
    return xp.log1p(flat) if inputs == "log" else flat


def suited_to(amplitudes: Singles) -> Inputs:
    """Under path loss a network overfits the K * K gains, even on a log scale."""
    some = amplitudes[:: max(1, amplitudes.size // 1_000_000)]
    is_direct = np.eye(some.shape[-1], dtype=bool)
    for kind in (some[:, is_direct], some[:, ~is_direct]):
        if (present := kind[kind > 0]).size:
            low, high = np.quantile(present, [0.25, 0.75])
            if high > low * 10 ** (PATH_LOSS_SPREAD_DB / 20):
                return "links"
    return "standard"


def _link_summaries(amplitudes: Array, xp: ModuleType) -> Array:
    """Each link's SNR, and its SINR and price at full power and after one reply to those prices."""
    direct, cross = formulas.split_gains(amplitudes * amplitudes)

    def heard_and_price(powers: Array) -> tuple[Array, Array]:
        signal, heard = direct * powers, 1 + (cross @ powers[..., None])[..., 0]
        sensitivity = signal / (signal + heard) / heard
        return heard, (sensitivity[:, None] @ cross)[:, 0]

    heard, price = heard_and_price(xp.ones_like(direct))
    reply = xp.clip(1 / (price + 1e-9) - heard / (direct + 1e-9), 0, 1)
    heard_later, price_later = heard_and_price(reply)
    return xp.log1p(xp.hstack([direct, direct / heard, price, direct / heard_later, price_later]))
