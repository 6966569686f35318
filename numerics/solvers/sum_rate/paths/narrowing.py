"""Cutting from a box the powers that cannot beat the threshold, or cannot be a maximum."""

from powerproof.numerics.solvers.compiled import subroutine
from powerproof.numerics.solvers.lanes import Lanes, lanes, maximum, minimum, where
from powerproof.numerics.solvers.sum_rate.paths.bound import LEGS, Boxes, Channel, term
from powerproof.numerics.solvers.sum_rate.pruning import TINY


@subroutine
def fix_switches(channel: Channel, box: Boxes, slack: Lanes) -> Lanes:
    """Rule out each state that costs the bound more than `slack`. Returns how many there were."""
    fixed = lanes(0.0)
    for j in channel.free:
        low, high, needed = box.low[j], box.high[j], term(box, j) - slack
        box.low[j] = where(box.peaks[0][j] < needed, high, low)
        box.high[j] = where(box.peaks[1][j] < needed, low, high)
        fixed += (high - low) - (box.high[j] - box.low[j])
    return fixed


@subroutine
def drop_legs(channel: Channel, box: Boxes, slack: Lanes) -> None:
    """Cut off the first and last legs of each power, if they cost the bound more than `slack`."""
    for j in channel.free:
        needed, low, high = term(box, j) - slack, box.high[j], box.low[j]
        for leg in range(LEGS):
            stays = box.peaks[leg][j] >= needed
            low = where(stays, minimum(box.powers[leg][j], low), low)
            high = where(stays, box.powers[leg + 1][j], high)
        box.low[j], box.high[j] = low, high


@subroutine
def keep_stationary(channel: Channel, box: Boxes, noise: Lanes, margin: float) -> Lanes:
    """Narrow each power by the KKT conditions. Negative where that leaves the box empty.

    At a maximum, x = clip(w / price - I / direct, 0, noise), where price is the rate that a unit
    of this power costs the other links. The ranges come from the path, which spans the whole box.
    """
    up, down = 1 + margin, 1 - margin
    loud, least_slope, most_slope = box.spare
    most_noise = noise
    for j in channel.live:
        most_noise = maximum(box.powers[LEGS][j], most_noise)
    for k in channel.live:
        weight, quiet = channel.weights[k], box.quiet[k]
        weak, strong = channel.direct[k] * box.powers[0][k], channel.direct[k] * box.powers[LEGS][k]
        loud[k] = quiet + box.rises[0][k] + box.rises[1][k] + box.rises[2][k] + (most_noise - noise)
        least_slope[k] = weight * weak / (loud[k] * (loud[k] + weak))
        most_slope[k] = weight * strong / (quiet * (quiet + strong))
    room = lanes(0.0)
    for j in channel.live:
        least_price = most_price = lanes(TINY)
        for k in channel.live:
            gain = lanes(channel.cross[k, j])
            least_price += gain * least_slope[k]
            most_price += gain * most_slope[k]
        weight, direct = channel.weights[j], channel.direct[j]
        least = weight * down / most_price - loud[j] * (up / direct)
        most = weight * up / least_price - box.quiet[j] * (down / direct)
        box.low[j] = maximum(minimum(least, noise), box.low[j])
        box.high[j] = minimum(maximum(most, 0.0), box.high[j])
        room = minimum(box.high[j] - box.low[j], room)
    return room
