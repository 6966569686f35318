"""What one step of branch and bound does to a box, for WIDTH boxes at once.

A box holds low <= x <= high. Receiver k hears the signal S = direct_k x_k and the interference and
noise I = 1 + sum_j cross_kj x_j, and T = S + I. A point is discarded only if its rate is at most
the threshold (up to the rounding allowance), or if it is no local maximum. docs/solvers.md derives
each rule and the allowance, and test_replay.py checks each step of small trees rigorously.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import subroutine
from powerproof.numerics.solvers.lanes import (
    Column,
    Lanes,
    lanes,
    log1p_ratio,
    maximum,
    minimum,
    sqrt,
    where,
)

TINY = 1e-120
"""Keeps divisors positive. Within the limits of `normalised` it never changes a decision."""
ALLOWANCE_IN_MARGINS = 32
BLEND_STEP = 0.2
RETRY_BELOW = 0.7
"""A box that shrank to less than this fraction is bounded again before it is split."""


def margin(users: int) -> float:
    """Bounds the relative rounding error of any rate, price or curvature, and of any comparison."""
    return (users + 32) * 2.0**-49


class SearchedChannel(NamedTuple):
    direct: Floats
    cross: Floats
    weights: Floats
    live: NDArray[np.uintp]
    """The users that are not silent in every box at hand."""
    margin: float


class Boxes(NamedTuple):
    """One row per user. "Quiet" is with the others at `low`, and "loud" with them at `high`."""

    low: Column
    high: Column
    blend: Column
    """Which secant prices this link's interference: the one at `low` (0) or at `high` (1)."""
    width: Column
    quiet: Column
    spread: Column
    """I is between `quiet` and `quiet + spread`."""
    low_quiet: Column
    high_quiet: Column
    low_loud: Column
    high_loud: Column
    """The link's weighted rate at the four corners."""
    lift: Column
    secant: Column
    """The price of a unit of interference at this receiver, and `lift = secant * spread`."""
    least_slope: Column
    most_slope: Column
    least_bend: Column
    most_bend: Column
    """The range of the first (negated) and second derivative of the link's rate in I."""
    share: Column
    """The most that w S / (S + 2 I) can be."""
    charge: Column
    """The secant price of a unit of this user's power, summed over the receivers."""
    most_price: Column
    most_curvature: Column
    """The most that the first (negated) and second derivative of the others' rates can be."""
    quiet_peak: Column
    loud_peak: Column
    point: Column
    """The maximum of each branch of this user's term in the bound, and the best power."""
    new_low: Column
    new_high: Column
    on_off: Column
    """1 where this power is 0 or 1 at every local maximum in the box."""


BOX_COLUMNS = len(Boxes._fields)


@subroutine
def measure_links(problem: SearchedChannel, box: Boxes) -> tuple[Lanes, Lanes]:
    """Fill in what depends on one receiver. Returns the monotone bound and the sum of shares."""
    monotone, shares = lanes(0.0), lanes(0.0)
    for k in problem.live:
        quiet, spread = lanes(1.0), lanes(0.0)
        for j in problem.live:
            quiet += problem.cross[k, j] * box.low[j]
            spread += problem.cross[k, j] * box.width[j]
        box.quiet[k], box.spread[k] = quiet, spread
    for k in problem.live:
        weight, quiet = problem.weights[k], box.quiet[k]
        loud = quiet + box.spread[k]
        weak, strong = problem.direct[k] * box.low[k], problem.direct[k] * box.high[k]
        box.low_quiet[k] = weight * log1p_ratio(weak, quiet)
        box.high_quiet[k] = weight * log1p_ratio(strong, quiet)
        box.low_loud[k] = weight * log1p_ratio(weak, loud)
        box.high_loud[k] = weight * log1p_ratio(strong, loud)
    for k in problem.live:
        weight, quiet = problem.weights[k], box.quiet[k]
        loud = quiet + box.spread[k]
        weak, strong = problem.direct[k] * box.low[k], problem.direct[k] * box.high[k]
        low_loss = box.low_quiet[k] - box.low_loud[k]
        high_loss = box.high_quiet[k] - box.high_loud[k]
        lift = maximum(low_loss + box.blend[k] * (high_loss - low_loss), 0.0)
        box.lift[k], box.secant[k] = lift, lift / (box.spread[k] + TINY)

        inverse = 1.0 / (loud * (loud + weak))
        box.least_slope[k] = slope = weight * weak * inverse
        box.least_bend[k] = slope * (loud + loud + weak) * inverse
        inverse = 1.0 / (quiet * (quiet + strong))
        box.most_slope[k] = slope = weight * strong * inverse
        box.most_bend[k] = slope * (quiet + quiet + strong) * inverse
        box.share[k] = share = weight * strong / (quiet + quiet + strong)
        monotone += box.high_quiet[k]
        shares += share
    return monotone, shares


@subroutine
def keep_local_maxima(problem: SearchedChannel, box: Boxes, shares: Lanes) -> None:
    """Narrow each power by the first- and second-order conditions of a maximum."""
    up, down = 1 + problem.margin, 1 - problem.margin
    for j in problem.live:
        charge = least_price = most_price = lanes(TINY)
        least_curvature = most_curvature = lanes(0.0)
        for k in problem.live:
            gain = lanes(problem.cross[k, j])
            charge += gain * box.secant[k]
            least_price += gain * box.least_slope[k]
            most_price += gain * box.most_slope[k]
            least_curvature += gain * gain * box.least_bend[k]
            most_curvature += gain * gain * box.most_bend[k]
        box.charge[j], box.most_price[j] = charge, most_price
        box.most_curvature[j] = most_curvature

        # KKT: x = clip(w / price - I / direct, 0, 1).
        weight, direct, quiet = problem.weights[j], problem.direct[j], box.quiet[j]
        least = weight * down / most_price - (quiet + box.spread[j]) * (up / direct)
        most = weight * up / least_price - quiet * (down / direct)
        box.new_low[j] = maximum(minimum(least, 1.0), box.low[j])
        box.new_high[j] = minimum(maximum(most, 0.0), box.high[j])

        # Strictly between 0 and 1, price = w direct / T and w curvature <= price^2. By
        # Cauchy-Schwarz, the other links' shares then add up to at least w.
        price = minimum(weight * direct / (quiet + direct * box.low[j]), most_price)
        convex = weight * least_curvature > price * price * up
        box.on_off[j] = where(convex | (shares * up < weight + box.share[j]), 1.0, 0.0)


@subroutine
def envelope_bound(problem: SearchedChannel, box: Boxes) -> Lanes:
    """A bound that separates by user, each term being the larger of two concave branches.

    A link's rate plus `secant * (I - quiet)` is convex in I, so it is largest when quiet or when
    loud. Taking those payments back from the transmitters leaves each a water-filling problem.
    """
    bound = lanes(0.0)
    for j in problem.live:
        weight, direct, charge = problem.weights[j], problem.direct[j], box.charge[j]
        low, high, quiet = box.low[j], box.high[j], box.quiet[j]
        loud, level = quiet + box.spread[j], weight / charge
        if_quiet = minimum(maximum(level - quiet * (1 / direct), low), high)
        if_loud = minimum(maximum(level - loud * (1 / direct), low), high)
        quiet_peak = weight * log1p_ratio(direct * if_quiet, quiet) - charge * (if_quiet - low)
        loud_peak = weight * log1p_ratio(direct * if_loud, loud) - charge * (if_loud - low)
        loud_peak += box.lift[j]
        box.quiet_peak[j], box.loud_peak[j] = quiet_peak, loud_peak
        box.point[j] = where(loud_peak > quiet_peak, if_loud, if_quiet)
        bound += maximum(quiet_peak, loud_peak)
    return bound


@subroutine
def try_point(problem: SearchedChannel, box: Boxes) -> Lanes:
    """The rate where the bound peaks. Also steps `blend` to lower the bound of the children."""
    rate = lanes(0.0)
    for k in problem.live:
        heard = lanes(1.0)
        for j in problem.live:
            heard += problem.cross[k, j] * box.point[j]
        rate += problem.weights[k] * log1p_ratio(problem.direct[k] * box.point[k], heard)
        caused = (heard - box.quiet[k]) / (box.spread[k] + TINY)
        assumed = where(box.loud_peak[k] > box.quiet_peak[k], 1.0, 0.0)
        box.blend[k] = minimum(maximum(box.blend[k] + BLEND_STEP * (caused - assumed), 0.0), 1.0)
    return rate


@subroutine
def shrink(problem: SearchedChannel, box: Boxes, slack: Lanes) -> Lanes:
    """Cut off the powers that cost the envelope bound more than `slack`. Negative if now empty."""
    up, down = 1 + problem.margin, 1 - problem.margin
    room = lanes(0.0)
    for j in problem.live:
        direct, charge = problem.direct[j], box.charge[j]
        low, high, gain = box.low[j], box.high[j], problem.weights[j] * direct
        needed = maximum(box.quiet_peak[j], box.loud_peak[j]) - slack
        first, last = lanes(2.0), lanes(-1.0)
        for heard, lift, peak, at_low, at_high in (
            (box.quiet[j], lanes(0.0), box.quiet_peak[j], box.low_quiet[j], box.high_quiet[j]),
            (
                box.quiet[j] + box.spread[j],
                box.lift[j],
                box.loud_peak[j],
                box.low_loud[j],
                box.high_loud[j],
            ),
        ):
            # A concave branch lies below its tangents at the two ends, made steeper by the margin.
            total = heard + direct * low
            rise = maximum(gain * up - charge * total, TINY)
            start = low + maximum(needed - lift - at_low, 0.0) * total / rise
            total = heard + direct * high
            fall = maximum(charge * total - gain * down, TINY)
            shortfall = needed - lift - at_high + charge * box.width[j]
            end = high - maximum(shortfall, 0.0) * total / fall
            first = where(peak >= needed, minimum(start, first), first)
            last = where(peak >= needed, maximum(end, last), last)
        low, high = maximum(first, box.new_low[j]), minimum(last, box.new_high[j])
        on_off = box.on_off[j] > 0.0
        box.new_low[j] = low = where(on_off & (low > 0.0), 1.0, low)
        box.new_high[j] = high = where(on_off & (high < 1.0), 0.0, high)
        room = minimum(high - low, room)
    return room


@subroutine
def choose_split(problem: SearchedChannel, box: Boxes) -> tuple[Lanes, Lanes, Lanes]:
    """The user to split, the end of its lower part and the start of its upper part.

    The user is -1 if the box should be bounded again as it is. These choices affect only speed.
    """
    user = best = lanes(-1.0)
    low = width = price = curvature = on_off = before = after = lanes(0.0)
    for j in problem.live:
        left = box.new_high[j] - box.new_low[j]
        influence = box.most_price[j] + problem.weights[j] * problem.direct[j] / box.quiet[j]
        before += influence * box.width[j]
        after += influence * left
        harm = box.most_price[j] * left
        score = maximum(box.high_quiet[j] - box.low_quiet[j], TINY) * harm * harm
        better = (score > best) & (left > 0.0)
        user, best = where(better, float(j), user), where(better, score, best)
        low, width = where(better, box.new_low[j], low), where(better, left, width)
        price = where(better, box.most_price[j], price)
        curvature = where(better, box.most_curvature[j], curvature)
        on_off = where(better, box.on_off[j], on_off)
    # The middle when the harm to others is linear in this power, and lower as it saturates.
    middle = low + width / (1.0 + sqrt(1.0 + 0.25 * width * curvature / (price + TINY)))
    return (
        where(after < RETRY_BELOW * before, -1.0, user),
        where(on_off > 0.0, 0.0, middle),
        where(on_off > 0.0, 1.0, middle),
    )
