"""What one step of branch and bound does to a box low <= z <= high of a `Packing`.

A point is discarded only if its value is at most the threshold, or if it is not the maximum with
the least sum of z. docs/objectives.md derives each rule and the allowance for rounding.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.solvers.compiled import borrower
from powerproof.numerics.solvers.constrained.boxes import Box
from powerproof.numerics.solvers.constrained.packing import Packing

Record: TypeAlias = Any

TINY = 1e-120
"""Keeps divisors positive."""
ALLOWANCE_IN_MARGINS = 32
ANY, AT_A_LIMIT, AT_CAPS = -1, -2, -3
"""The case of a box: what it assumes of the maximum. A case i >= 0 assumes that row i is full.
`AT_A_LIMIT` assumes that no row is, and `AT_CAPS` also that each link is silent or at its cap."""


class Rules(NamedTuple):
    on_off: bool
    margin: float
    case: int
    live: NDArray[np.uintp]
    """The users that are not silent in the whole box."""


@borrower
def rate(link: Record, z: float, heard: float) -> float:
    if z == 0:
        return 0.0
    return float(link.weight * math.log1p(min(link.direct * z / (heard + link.own * z), link.cap)))


@borrower
def level(link: Record, price: float, inner: float, outer: float) -> float:
    """The z > 0 with (outer + own z)(inner + (own + direct) z) price = weight direct outer, or 0.

    If `inner` and `outer` are both what the link hears, this is water-filling against `price`.
    """
    surplus = link.weight * link.direct / price - inner
    if surplus <= 0:
        return 0.0
    if link.own == 0:
        return float(surplus / link.direct)
    both = link.own + link.direct
    linear, constant = outer * both + link.own * inner, outer * surplus
    return float(
        2 * constant / (linear + math.sqrt(linear * linear + 4 * link.own * both * constant))
    )


@borrower
def fit_rows(problem: Packing, box: Box, rules: Rules) -> bool:
    """Narrow the box to what each row leaves room for. False if nothing is left."""
    up = 1 + rules.margin
    for i in range(len(box.rows)):
        row, used, reach = box.rows[i], 0.0, 0.0
        for j in rules.live:
            used += problem.rows[i, j] * box.users[j].low
            reach += problem.rows[i, j] * (box.users[j].high - box.users[j].low)
        row.slack, row.reach = problem.room[i] * up - used, reach
        overflow = (used + reach) * up - problem.room[i]
        if row.slack < 0 or (overflow < 0 and rules.case == i):
            return False
        if overflow < 0:
            row.toll, row.reach = 0.0, -1.0
            continue
        for j in rules.live:
            user, share = box.users[j], problem.rows[i, j]
            low, high = user.low, user.high
            if share * (high - low) > row.slack:
                user.high = low if rules.on_off else min((low + row.slack / share) * up, high)
            if rules.case == i and share * (high - low) > overflow:
                user.low = min(max(high / up - overflow / share, low), user.high)
                row.slack -= share * (user.low - low) / up
    return True


@borrower
def measure_links(problem: Packing, box: Box, rules: Rules) -> float:
    """Find what each link can hear. Returns the monotone bound on the numerator."""
    # The row that is full, or else the one that cuts most off the box.
    tightest, fullness = rules.case, 1.0
    for i in range(len(box.rows)):
        if rules.case < 0 and box.rows[i].reach > fullness * box.rows[i].slack:
            tightest, fullness = i, box.rows[i].reach / (box.rows[i].slack + TINY)
    used = reach = room = 0.0
    if tightest >= 0:
        room = problem.room[tightest]
        for j in rules.live:
            used += problem.rows[tightest, j] * box.users[j].low
            reach += problem.rows[tightest, j] * (box.users[j].high - box.users[j].low)

    monotone = problem.base
    for k in rules.live:
        user, quiet, spread, forced = box.users[k], 1.0, 0.0, 0.0
        for j in rules.live:
            quiet += problem.cross[k, j] * box.users[j].low
            spread += problem.cross[k, j] * (box.users[j].high - box.users[j].low)
        if reach > max(room - used, TINY):
            # What the link hears is a multiple of that row, give or take `deviation`.
            ratio = spread / reach
            deviation = rules.margin * (spread + ratio * room)
            for j in rules.live:
                difference = problem.cross[k, j] - ratio * problem.rows[tightest, j]
                deviation += max(difference, 0.0) * (box.users[j].high - box.users[j].low)
            spread = max(min(spread, ratio * (room - used) + deviation), 0.0)
            if rules.case >= 0:
                forced = min(max(ratio * (room - used) - deviation, 0.0), spread)
        user.quiet, user.spread, user.forced = quiet + forced, spread - forced, forced
        user.high_quiet = rate(problem.links[k], user.high, user.quiet)
        monotone += user.high_quiet
    return float(monotone)


@borrower
def measure_slopes(problem: Packing, box: Box, rules: Rules) -> None:
    for k in rules.live:
        link, user = problem.links[k], box.users[k]
        low, high, quiet, loud = user.low, user.high, user.quiet, user.quiet + user.spread
        user.new_low, user.new_high = low, high
        user.low_quiet, user.low_loud = rate(link, low, quiet), rate(link, low, loud)
        user.high_loud = rate(link, high, loud)
        # The slope rises and then falls with z, so it is least at an end. At the cap it is 0.
        both, gain = link.own + link.direct, link.weight * link.direct
        at_low = low / ((loud + link.own * low) * (loud + both * low))
        at_high = high / ((loud + link.own * high) * (loud + both * high))
        below_cap = link.direct * high * (1 + rules.margin) < link.cap * (quiet + link.own * high)
        user.least_slope = gain * min(at_low, at_high) if below_cap else 0.0
        least = quiet + link.own * low
        above_cap = link.direct * low > link.cap * (loud + link.own * low) * (1 + rules.margin)
        user.most_slope = 0.0 if above_cap else gain * high / (least * (least + link.direct * high))


@borrower
def keep_local_maxima(
    problem: Packing, box: Box, rules: Rules, threshold: float, bound: float
) -> None:
    """No variable is above its cap, or gains less than it costs, or more if it is free to rise."""
    up, down = 1 + rules.margin, 1 - rules.margin
    can_rise = True
    for i in range(len(box.rows)):
        can_rise &= rules.case < ANY or box.rows[i].reach < 0
    for j in rules.live:
        link, user = problem.links[j], box.users[j]
        least_price = most_price = TINY
        for k in rules.live:
            least_price += problem.cross[k, j] * box.users[k].least_slope
            most_price += problem.cross[k, j] * box.users[k].most_slope
        user.most_price = most_price
        if rules.on_off:
            continue
        quiet, loud = user.quiet, user.quiet + user.spread
        most = level(link, (least_price + threshold * link.cost) * down, quiet, loud)
        bearable = link.direct * down / link.cap - link.own
        if bearable > 0:
            most = min(most, loud / bearable)
        user.new_high = min(most * up, user.high)
        bearable = link.direct * up / link.cap - link.own
        at_cap = quiet / bearable * down if bearable > 0 else math.inf
        if can_rise:
            least = level(link, (most_price + bound * link.cost) * up, loud, quiet)
            user.new_low = max(min(least * down, at_cap, 1.0), user.low)
        if rules.case == AT_CAPS:
            user.new_low = max(at_cap, user.new_low) if user.new_low > 0 else 0.0
            user.new_high = 0.0 if user.new_high < at_cap else user.new_high


@borrower
def set_prices(problem: Packing, box: Box, rules: Rules, threshold: float) -> float:
    """Price each variable for the envelope. Returns the part of it that belongs to no user.

    The envelope bounds numerator - threshold * denominator. Each receiver is paid `secant` for a
    unit of interference, and each variable is charged for what it causes, so it separates by user.
    """
    up, down = 1 + rules.margin, 1 - rules.margin
    fixed = problem.base - threshold * down
    for k in rules.live:
        user = box.users[k]
        low_loss, high_loss = user.low_quiet - user.low_loud, user.high_quiet - user.high_loud
        user.lift = max(low_loss + user.blend * (high_loss - low_loss), 0.0)
        user.secant = user.lift / (user.spread + TINY)
        user.charge = threshold * problem.links[k].cost
        fixed += user.secant * user.forced * up - user.charge * user.low * down
    for i in range(len(box.rows)):
        if box.rows[i].toll > 0:
            fixed += box.rows[i].toll * box.rows[i].slack * up
            for j in rules.live:
                box.users[j].charge += box.rows[i].toll * problem.rows[i, j]
    for j in rules.live:
        charge = box.users[j].charge
        for k in rules.live:
            charge += problem.cross[k, j] * box.users[k].secant
        box.users[j].charge = charge * down + TINY
    return float(fixed)


@borrower
def best_term(link: Record, user: Record, on_off: bool) -> float:
    """The most that a link's rate, plus its pay, less its charge can be.

    Below the cap that is convex in what it hears, so it is highest when quiet, loud, or at the cap.
    """
    low, high, charge, quiet, spread = user.low, user.high, user.charge, user.quiet, user.spread
    bearable = link.direct / link.cap - link.own  # what a unit of z can hear and stay at the cap
    best = -math.inf
    for loud in range(2):
        heard = quiet + loud * spread
        at_low = user.low_loud if loud else user.low_quiet
        at_high = user.high_loud if loud else user.high_quiet
        if on_off:
            z = high if at_high - charge * (high - low) > at_low else low
        else:
            z = level(link, charge, heard, heard)
            z = max(min(z, high, heard / bearable if bearable > 0 else high), low)
        peak = at_low if z == low else at_high if z == high else rate(link, z, heard)
        peak += loud * user.lift - charge * (z - low)
        if loud:
            user.loud_peak = peak
        else:
            user.quiet_peak = peak
        if peak > best:
            best, user.point, user.loudness = peak, z, loud

    user.kink_peak = -math.inf
    if bearable * high < quiet or bearable * low > quiet + spread:
        return best
    start, end = max(quiet / bearable, low), min((quiet + spread) / bearable, high)
    if on_off:
        start, end = high if start > low else low, low if end < high else high
    if start <= end:
        user.kink_start, user.kink_end = start, end
        top = link.weight * math.log1p(link.cap)
        for z in start, end:
            share = min(max((bearable * z - quiet) / (spread + TINY), 0.0), 1.0)
            peak = top + share * user.lift - charge * (z - low)
            user.kink_peak = max(user.kink_peak, peak)
            if peak > best:
                best, user.point, user.loudness = peak, z, share
    return best


@borrower
def shrink(link: Record, user: Record, on_off: bool, margin: float, excess: float) -> bool:
    """Cut off the values that cost the envelope more than its `excess`. False if none is left."""
    up, down = 1 + margin, 1 - margin
    needed = max(user.quiet_peak, user.loud_peak, user.kink_peak) - excess
    low, high, charge, gain = user.low, user.high, user.charge, link.weight * link.direct
    first, last = math.inf, -math.inf
    if user.kink_peak >= needed:
        first, last = user.kink_start, user.kink_end
    for loud in range(2):
        if (user.loud_peak if loud else user.quiet_peak) < needed:
            continue
        # This branch is concave, so it lies below its tangents at the two ends.
        heard, wanted = user.quiet + loud * user.spread, needed - loud * user.lift
        rest = heard + link.own * low
        rise = gain * heard / (rest * (rest + link.direct * low)) * up - charge
        short = wanted - (user.low_loud if loud else user.low_quiet)
        first = min(first, low + short / rise if short > 0 and rise > 0 else low)
        rest = heard + link.own * high
        below_cap = link.direct * high * up < link.cap * rest
        slope = gain * heard / (rest * (rest + link.direct * high)) * down if below_cap else 0.0
        spare = (user.high_loud if loud else user.high_quiet) - slope * (high - low) - wanted
        last = max(last, low + max(spare, 0.0) / (charge - slope) if charge > slope else high)
    low, high = max(first * down, user.new_low), min(last * up, user.new_high)
    if on_off:
        low, high = 1.0 if low > 0 else 0.0, 0.0 if high < 1 else 1.0
    user.new_low, user.new_high = low, high
    return bool(low <= high)
