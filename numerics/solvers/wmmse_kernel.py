"""The WMMSE iteration of `reference.wmmse_step`, compiled, with one sample in each SIMD lane."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.compiled import kernel, subroutine
from powerproof.numerics.solvers.lanes import (
    WIDTH,
    Column,
    Lanes,
    any_lane,
    column_views,
    lanes,
    maximum,
    minimum,
    where,
    workspace,
)

FLOOR = 1e-150
"""A fading power rests here, from where it can return, and short of the slow subnormal numbers."""
BLOCK = 2
"""Rows that share each load in the two matrix products. K is padded to a multiple of it."""


class Links(NamedTuple):
    """One row per user, with noise 1, power limit 1 and weights in bit/s/Hz per nat."""

    direct: Column
    weights: Column
    power: Column
    next_power: Column
    heard: Column
    price: Column
    """What a unit of interference at this receiver costs."""
    gain: Column
    """The derivative of this link's own rate in its power."""


LINK_COLUMNS = len(Links._fields)


def scratch(users: int) -> tuple[Floats, Floats]:
    padded = users + -users % BLOCK
    return workspace(LINK_COLUMNS, padded), workspace(1, padded * padded)


@kernel
def iterate(
    gains: Floats,
    noise: Floats,
    p_max: Floats,
    weights: Floats,
    samples: NDArray[np.intp],
    tol: float,
    max_steps: int,
    fractions: Floats,
    rates: Floats,
    residuals: Floats,
    steps: NDArray[np.int64],
    link_memory: Floats,
    cross_memory: Floats,
) -> None:
    """Step each of `samples` until its residual is within `tol`, at most `max_steps` times.

    `fractions` of the power limit and `steps` are advanced in place. A lane whose sample is done
    takes the next one, so a slow sample holds up no other.
    """
    users, padded = gains.shape[1], link_memory.shape[1]
    links = Links(*column_views(link_memory, LINK_COLUMNS))
    (cross,) = column_views(cross_memory, 1)
    holds, began = np.empty(WIDTH, dtype=np.intp), np.empty(WIDTH, dtype=np.int64)
    for lane in range(WIDTH):
        holds[lane] = -1
    loaded = finished = clock = 0
    while finished < len(samples):
        due = clock + max_steps
        for lane in range(WIDTH):
            if holds[lane] < 0 and loaded < len(samples):
                n = holds[lane] = samples[loaded]
                loaded, began[lane] = loaded + 1, clock
                for k in range(users):
                    scale = 1 / noise[n, k]
                    for j in range(users):
                        cross[k * padded + j, lane] = gains[n, k, j] * p_max[n, j] * scale
                    links.direct[k, lane] = cross[k * padded + k, lane]
                    cross[k * padded + k, lane] = 0.0
                    links.weights[k, lane] = weights[n, k] / NATS_PER_BIT
                    links.power[k, lane] = fractions[n, k]
            if holds[lane] >= 0:
                due = min(due, began[lane] + max_steps)

        residual = _step(links, cross, padded)
        while clock < due and not any_lane(residual <= tol):
            _accept(links, padded)
            residual = _step(links, cross, padded)
            clock += 1

        for lane in range(WIDTH):
            n = holds[lane]
            if n >= 0 and (residual[lane] <= tol or clock - began[lane] == max_steps):
                rates[n] = 0.0
                for k in range(users):
                    fractions[n, k] = links.power[k, lane]
                    sinr = links.direct[k, lane] * fractions[n, k] / links.heard[k, lane]
                    rates[n] += links.weights[k, lane] * math.log1p(sinr)
                residuals[n] = residual[lane]
                steps[n] += clock - began[lane]
                holds[lane], finished = -1, finished + 1
        _accept(links, padded)
        clock += 1


@subroutine
def _accept(links: Links, users: int) -> None:
    for k in range(users):
        links.power[k] = links.next_power[k]


@subroutine
def _step(links: Links, cross: Column, users: int) -> Lanes:
    """Compute `next_power`, and return the stationarity residual of `power`."""
    for k in range(0, users, BLOCK):
        first = second = lanes(1.0)
        for j in range(users):
            first += cross[k * users + j] * links.power[j]
            second += cross[(k + 1) * users + j] * links.power[j]
        links.heard[k], links.heard[k + 1] = first, second
    for k in range(users):
        heard = links.heard[k]
        signal = links.direct[k] * links.power[k]
        common = links.weights[k] * links.direct[k] / (heard * (heard + signal))
        links.price[k], links.gain[k] = common * links.power[k], common * heard
    for j in range(0, users, BLOCK):
        first = second = lanes(0.0)
        for k in range(users):
            first += cross[k * users + j] * links.price[k]
            second += cross[k * users + j + 1] * links.price[k]
        links.next_power[j], links.next_power[j + 1] = first, second
    residual = lanes(0.0)
    for j in range(users):
        power, harm, gain = links.power[j], links.next_power[j], links.gain[j]
        own = links.price[j] * links.direct[j]
        growth = (gain + own) / (harm + own)
        moved = power * growth  # NaN for a link that costs nothing, which stays or falls silent
        links.next_power[j] = where(moved > 0.0, minimum(maximum(moved * growth, FLOOR), 1.0), 0.0)
        up, down = minimum(gain - harm, 1.0 - power), harm - gain
        residual = maximum(maximum(up, maximum(minimum(down, power), down * power)), residual)
    return residual
