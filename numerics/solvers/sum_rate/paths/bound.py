"""The path bound on the rate in a box, for WIDTH boxes at once.

A path of three straight legs leads from the box's low corner to its high one. Each receiver has a
price for the interference that each leg adds, and its prices fall from leg to leg. Transmitters
pay those prices, and receivers are paid at least as much. So the sum rate is at most the sum, over
the links, of the most that rate + income - bill can be. That holds for every path and all prices.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import subroutine
from powerproof.numerics.solvers.lanes import (
    Column,
    Lanes,
    column_views,
    lanes,
    log1p_ratio,
    maximum,
    minimum,
    where,
    workspace,
)
from powerproof.numerics.solvers.sum_rate.pruning import TINY

LEGS = 3
CORNERS = LEGS + 1
MOST_CHOICES = LEGS * CORNERS
COLUMNS = 48

Legs: TypeAlias = tuple[Column, ...]


class Channel(NamedTuple):
    direct: Floats
    cross: Floats
    weights: Floats
    live: NDArray[np.uintp]
    """The users that are not silent in every box at hand."""
    lit: NDArray[np.uintp]
    """The users that cannot be silent in some box at hand."""
    free: NDArray[np.uintp]
    """The users whose power is not fixed in every box at hand."""
    on_off: bool
    cap: float
    capped: float
    """The highest SINR that counts, and its rate. Both are infinite unless powers are on/off."""


class Boxes(NamedTuple):
    """One row per user. A tuple has a column for each leg, or for each corner of the path."""

    low: Column
    high: Column
    turns: tuple[Column, ...]
    """How far through its range this power is, at the two corners inside the box."""
    blends: tuple[Column, ...]
    """Which secant prices the leg at this receiver: the one at `low` (0) or at `high` (1)."""
    powers: tuple[Column, ...]
    """This power at each corner."""
    steps: tuple[Column, ...]
    quiet: Column
    rises: tuple[Column, ...]
    """The interference and noise at `low`, and what each leg adds to them."""
    losses: tuple[Column, ...]
    stakes: tuple[Column, ...]
    """The rate that the leg costs this link at `high`, and how much less it costs at `low`."""
    prices: tuple[Column, ...]
    charges: tuple[Column, ...]
    """The price of a unit of interference at this receiver, and of a unit of this power."""
    peaks: tuple[Column, ...]
    """This link's term in the bound, with its power on each leg; or when off, and when on."""
    point: Column
    """The power at which that term is highest."""
    taken: tuple[Column, ...]
    assumed: tuple[Column, ...]
    """The part of each step, and the share of each rise, that its best choices use on average."""
    spare: tuple[Column, ...]
    sums: tuple[Column, ...]


class Choices(NamedTuple):
    """The candidates for one link's term in the bound, one in each row."""

    value: Column
    power: Column


def columns_for(users: int) -> Floats:
    return workspace(COLUMNS, max(users, MOST_CHOICES))


@subroutine
def views(memory: Floats) -> tuple[Boxes, Choices, tuple[Column, ...]]:
    """Name the columns. The first seven are what a box keeps on the stack."""
    c = column_views(memory, COLUMNS)
    box = Boxes(
        low=c[0],
        high=c[1],
        turns=c[2:4],
        blends=c[4:7],
        powers=c[7:11],
        steps=c[11:14],
        quiet=c[14],
        rises=c[15:18],
        losses=c[18:21],
        stakes=c[21:24],
        prices=c[24:27],
        charges=c[27:30],
        peaks=c[30:33],
        point=c[33],
        taken=c[34:37],
        assumed=c[37:40],
        spare=c[40:43],
        sums=c[43:46],
    )
    return box, Choices(c[46], c[47]), c[:7]


@subroutine
def lay_path(channel: Channel, box: Boxes) -> Lanes:
    """Find the corners and the interference along the path. Returns the least noise.

    Powers are not held to 1 here. The noise is as large as the largest of them, which is the same.
    """
    noise = lanes(1.0)
    for j in channel.live:
        low, high = box.low[j], box.high[j]
        first = minimum(low + box.turns[0][j] * (high - low), high)
        second = clip(low + box.turns[1][j] * (high - low), first, high)
        box.powers[0][j], box.powers[1][j] = low, first
        box.powers[2][j], box.powers[3][j] = second, high
        for leg in range(LEGS):
            box.steps[leg][j] = box.powers[leg + 1][j] - box.powers[leg][j]
            box.charges[leg][j] = lanes(TINY)
        noise = maximum(low, noise)
    for k in channel.live:
        box.quiet[k] = noise + interference(channel, k, channel.lit, box.low)
    at_receivers(channel, box.steps, box.rises)
    return noise


@subroutine
def set_prices(channel: Channel, box: Boxes) -> None:
    """Price each leg by a secant of the receiver's rate, but never above the leg before it."""
    for k in channel.live:
        weight, heard, price = channel.weights[k], box.quiet[k], lanes(math.inf)
        weak, strong = channel.direct[k] * box.low[k], channel.direct[k] * box.high[k]
        always_hurt = (box.low[k] > 0.0) & (heard * channel.cap >= strong)
        for leg in range(LEGS):
            rise = box.rises[leg][k]
            growth = rise / heard
            heard += rise
            most = weight * log1p_ratio(strong * growth, heard + strong)
            if channel.on_off:
                least = where(always_hurt, most, 0.0)
            else:
                least = weight * log1p_ratio(weak * growth, heard + weak)
            stake = maximum(most - least, 0.0)
            price = minimum((least + box.blends[leg][k] * stake) / rise, price)
            box.losses[leg][k], box.stakes[leg][k], box.prices[leg][k] = most, stake, price
    at_transmitters(channel, box.prices, box.charges)


@subroutine
def choose_power(channel: Channel, box: Boxes, k: int, choices: Choices) -> None:
    """List the link's candidates with continuous power: one for each of its legs and each corner.

    Within a leg, rate + income is convex in the interference, so it is highest at a corner. The
    bill is linear in the power within a leg, so water-filling gives the best power there.
    """
    weight, direct, bill = channel.weights[k], channel.direct[k], lanes(0.0)
    for leg in range(LEGS):
        start, end, charge = box.powers[leg][k], box.powers[leg + 1][k], box.charges[leg][k]
        level, peak = weight / charge, lanes(-math.inf)
        extra = income = lanes(0.0)
        for corner in range(CORNERS):
            if corner:
                extra += box.rises[corner - 1][k]
                income += box.rises[corner - 1][k] * box.prices[corner - 1][k]
            heard = box.quiet[k] + extra
            power = clip(level - heard * (1 / direct), start, end)
            rate = weight * log1p_ratio(direct * power, heard)
            value = rate + income - (bill + charge * (power - start))
            row = CORNERS * leg + corner
            choices.value[row], choices.power[row], peak = value, power, maximum(value, peak)
        box.peaks[leg][k] = peak
        bill += charge * box.steps[leg][k]


@subroutine
def choose_on_or_off(channel: Channel, box: Boxes, k: int, choices: Choices) -> None:
    """List the link's candidates at each corner: first when it is off, and then at `high`.

    Under a cap, interference costs nothing up to a knee. A corner before the knee gives way to
    the knee, or to the next corner if that comes first.
    """
    weight, strong, heard = channel.weights[k], channel.direct[k] * box.high[k], box.quiet[k]
    knee, rate = strong * (1 / channel.cap), weight * log1p_ratio(strong, heard)
    capped, barred = weight * channel.capped, where(box.low[k] > 0.0, -math.inf, 0.0)
    bill = income = lanes(0.0)
    for leg in range(LEGS):
        bill += box.charges[leg][k] * box.steps[leg][k]
    if_on = lanes(-math.inf)
    for corner in range(CORNERS):
        choices.value[corner], value = barred + income, minimum(rate, capped) + income - bill
        if corner < LEGS:
            rise, price = box.rises[corner][k], box.prices[corner][k]
            value += price * clip(knee - heard, lanes(0.0), rise)
            rate -= box.losses[corner][k]
            heard += rise
            income += price * rise
        choices.value[CORNERS + corner], if_on = value, maximum(value, if_on)
    box.peaks[0][k], box.peaks[1][k], box.peaks[2][k] = barred + income, if_on, if_on


@subroutine
def term(box: Boxes, k: int) -> Lanes:
    """Link k's part of the bound, once its choices are listed."""
    return maximum(maximum(box.peaks[0][k], box.peaks[1][k]), box.peaks[2][k])


@subroutine
def interference(channel: Channel, k: int, senders: NDArray[np.uintp], powers: Column) -> Lanes:
    total = lanes(0.0)
    for j in senders:
        total += channel.cross[k, j] * powers[j]
    return total


@subroutine
def at_receivers(channel: Channel, legs: Legs, sums: Legs) -> None:
    """For each leg and live receiver k, add up cross[k, j] * legs[j] over the free j."""
    _multiply(channel.cross, channel.live, channel.free, legs, sums)


@subroutine
def at_transmitters(channel: Channel, legs: Legs, sums: Legs) -> None:
    """For each leg and free transmitter j, add up cross[k, j] * legs[k] over the live k."""
    _multiply(channel.cross.T, channel.free, channel.live, legs, sums)


@subroutine
def _multiply(
    matrix: Floats, rows: NDArray[np.uintp], columns: NDArray[np.uintp], legs: Legs, sums: Legs
) -> None:
    """Three rows go together, so that the processor need not wait for one sum's last step."""
    last = len(rows) - 1
    for i in range(0, len(rows), 3):
        a, b, c = rows[i], rows[min(i + 1, last)], rows[min(i + 2, last)]
        at_a = at_b = at_c = lanes(TINY), lanes(TINY), lanes(TINY)
        for j in columns:
            given = legs[0][j], legs[1][j], legs[2][j]
            at_a = _plus(at_a, matrix[a, j], given)
            at_b = _plus(at_b, matrix[b, j], given)
            at_c = _plus(at_c, matrix[c, j], given)
        for leg in range(LEGS):
            sums[leg][a], sums[leg][b], sums[leg][c] = at_a[leg], at_b[leg], at_c[leg]


@subroutine
def _plus(total: tuple[Lanes, ...], gain: float, given: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    return total[0] + gain * given[0], total[1] + gain * given[1], total[2] + gain * given[2]


@subroutine
def clip(value: Lanes, least: Lanes, most: Lanes) -> Lanes:
    return minimum(maximum(value, least), most)
