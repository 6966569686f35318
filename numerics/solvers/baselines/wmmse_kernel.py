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
BLOCK = 5
"""Rows of a matrix product that share each load. Storage is padded to a multiple of it."""


class ChannelArrays(NamedTuple):
    gains: Floats
    noise: Floats
    p_max: Floats
    weights: Floats


class Iterates(NamedTuple):
    fractions: Floats
    """Powers over their limits."""
    rates: Floats
    residuals: Floats
    steps: NDArray[np.int64]


class Links(NamedTuple):
    """One row per user, with noise 1, power limit 1 and rates in bit/s/Hz."""

    direct: Column
    worth: Column
    """The weight times `direct`."""
    power: Column
    previous: Column
    heard: Column
    price: Column
    """What a unit of interference at this receiver costs."""
    gain: Column
    harm: Column
    """What a unit of this link's power adds to its own rate, and takes from the others'."""


LINK_COLUMNS = len(Links._fields)


def scratch(users: int) -> tuple[Floats, Floats]:
    padded = users + -users % BLOCK
    return workspace(LINK_COLUMNS, padded), workspace(1, padded * padded)


@kernel
def iterate(
    problem: ChannelArrays,
    state: Iterates,
    samples: NDArray[np.intp],
    tol: float,
    max_steps: int,
    link_memory: Floats,
    cross_memory: Floats,
) -> None:
    """Step each of `samples` until its residual is within `tol`, at most `max_steps` times.

    `state` is advanced in place. A lane whose sample is done takes the next one, so a slow sample
    holds up no other. A negative `tol` is never met.
    """
    gains, noise, p_max, weights = problem
    fractions, rates, residuals, steps = state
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
                    links.worth[k, lane] = links.direct[k, lane] * weights[n, k] / NATS_PER_BIT
                    links.power[k, lane] = fractions[n, k]
            if holds[lane] >= 0:
                due = min(due, began[lane] + max_steps)

        residual = lanes(math.inf)
        while True:
            _step(links, cross, users, padded)
            if tol >= 0 or clock == due:
                residual = _residual(links, users)
                if clock == due or any_lane(residual <= tol):
                    break
            clock += 1

        for lane in range(WIDTH):
            n = holds[lane]
            if n >= 0 and (residual[lane] <= tol or clock - began[lane] == max_steps):
                nats = 0.0
                for k in range(users):
                    fractions[n, k] = links.previous[k, lane]
                    sinr = links.direct[k, lane] * fractions[n, k] / links.heard[k, lane]
                    nats += weights[n, k] * math.log1p(sinr)
                rates[n], residuals[n] = nats / NATS_PER_BIT, residual[lane]
                steps[n] += clock - began[lane]
                holds[lane], finished = -1, finished + 1
        clock += 1


@subroutine
def _step(links: Links, cross: Column, users: int, padded: int) -> None:
    """Step `power`. The other columns are left describing what is now `previous`."""
    _multiply(cross, padded, 1, links.power, users, 1.0, links.heard)
    for k in range(users):
        heard, power = links.heard[k], links.power[k]
        common = links.worth[k] / (heard * (heard + links.direct[k] * power))
        links.price[k], links.gain[k] = common * power, common * heard
    _multiply(cross, 1, padded, links.price, users, 0.0, links.harm)
    for j in range(users):
        power, harm, gain = links.power[j], links.harm[j], links.gain[j]
        own = links.price[j] * links.direct[j]
        growth = (gain + own) / (harm + own)
        moved = power * growth  # NaN for a link that costs nothing, which stays or falls silent
        links.power[j] = where(moved > 0.0, minimum(maximum(moved * growth, FLOOR), 1.0), 0.0)
        links.previous[j] = power


@subroutine
def _residual(links: Links, users: int) -> Lanes:
    residual = lanes(0.0)
    for j in range(users):
        power, harm, gain = links.previous[j], links.harm[j], links.gain[j]
        up, down = minimum(gain - harm, 1.0 - power), harm - gain
        residual = maximum(maximum(up, maximum(minimum(down, power), down * power)), residual)
    return residual


@subroutine
def _multiply(
    matrix: Column, down: int, across: int, vector: Column, users: int, base: float, out: Column
) -> None:
    """out = base + matrix @ vector, for a matrix with the strides `down` and `across`."""
    for row in range(0, users, BLOCK):
        a = b = c = d = e = lanes(base)
        for column in range(users):
            at, factor = row * down + column * across, vector[column]
            a += matrix[at] * factor
            b += matrix[at + down] * factor
            c += matrix[at + 2 * down] * factor
            d += matrix[at + 3 * down] * factor
            e += matrix[at + 4 * down] * factor
        out[row], out[row + 1], out[row + 2], out[row + 3], out[row + 4] = a, b, c, d, e
