"""Choosing the path, the prices and the split. Any choice gives a valid bound."""

from typing import Any

from llvmlite import ir
from numba.extending import intrinsic

from powerproof.numerics.solvers.compiled import subroutine
from powerproof.numerics.solvers.lanes import (
    WIDTH,
    Lanes,
    lanes,
    log1p_ratio,
    maximum,
    minimum,
    sqrt,
    where,
)
from powerproof.numerics.solvers.sum_rate.paths.bound import (
    CORNERS,
    LEGS,
    Boxes,
    Channel,
    Choices,
    at_receivers,
    at_transmitters,
    clip,
    term,
)
from powerproof.numerics.solvers.sum_rate.pruning import TINY

WINDOW = 0.8
"""A choice this far below a link's best has no say. It and the next two are times `scale`."""
BLEND_STEP = 0.17
SMALL_STAKE = 0.4
TURN_STEP = 1.4
FIRST_TURN = 0.0003
LAST_TURN = 0.997


@subroutine
def average_powers(box: Boxes, k: int, choices: Choices, scale: float) -> None:
    """Average a link's choices, with most weight on the best. That smooths the bound's slope."""
    best, zero = term(box, k), lanes(0.0)
    total = point = past_first = past_second = past_third = zero
    for leg in range(LEGS - 1, -1, -1):
        taken = total * box.steps[leg][k]  # a choice on a later leg takes all of this one
        first = CORNERS * leg
        says = _says(choices, first, best, scale)
        for corner in range(CORNERS):
            power = choices.power[first + corner]
            taken += says[corner] * (power - box.powers[leg][k])
            point = where(choices.value[first + corner] >= best, power, point)
        past = _totals_from(says)
        total, box.taken[leg][k] = total + past[0], taken
        past_first, past_second = past_first + past[1], past_second + past[2]
        past_third += past[3]
    box.point[k], share = point, 1.0 / total
    for leg, beyond in enumerate((past_first, past_second, past_third)):
        box.taken[leg][k] *= share
        box.assumed[leg][k] = beyond * share


@subroutine
def average_switches(box: Boxes, k: int, choices: Choices, scale: float) -> None:
    """`average_powers`, for a link that is on or off."""
    best = term(box, k)
    off = _totals_from(_says(choices, 0, best, scale))
    on = _totals_from(_says(choices, CORNERS, best, scale))
    share = 1.0 / (off[0] + on[0])
    box.point[k] = where(box.peaks[1][k] >= best, box.high[k], box.low[k])
    for leg in range(LEGS):
        box.taken[leg][k] = on[0] * share * box.steps[leg][k]
        box.assumed[leg][k] = (off[leg + 1] + on[leg + 1]) * share


@subroutine
def _says(choices: Choices, first: int, best: Lanes, scale: float) -> tuple[Lanes, ...]:
    """The weights of the choices at the four corners, from row `first` on."""

    def say(row: int) -> Lanes:
        near = maximum(1.0 + (choices.value[row] - best) * (1 / (WINDOW * scale)), 0.0)
        return (near * near) * (near * near)

    return say(first), say(first + 1), say(first + 2), say(first + 3)


@subroutine
def _totals_from(says: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    """For each corner, the weight at that corner or a later one."""
    last_two = says[2] + says[3]
    return says[0] + says[1] + last_two, says[1] + last_two, last_two, says[3]


@subroutine
def step_downhill(channel: Channel, box: Boxes, scale: float) -> None:
    """Move the prices and the path one step towards a lower bound, for this box's children.

    A price rises if the transmitters cause more of a leg's interference than its receiver assumes.
    A power moves earlier along the path if it is more often high than the powers that it joins.
    """
    zero, one = lanes(0.0), lanes(1.0)
    expected = box.spare  # the fall in price at each corner, times the chance of getting there
    at_receivers(channel, box.taken, box.sums)
    for k in channel.live:
        before = expected[0][k] = zero
        for leg in range(LEGS):
            filled = box.sums[leg][k] / box.rises[leg][k]
            excess = filled - box.assumed[leg][k]
            change = BLEND_STEP * scale * excess / (box.stakes[leg][k] + SMALL_STAKE * scale)
            box.blends[leg][k] = clip(box.blends[leg][k] + change, zero, one)
            if leg:
                saving = box.prices[leg - 1][k] - box.prices[leg][k]
                expected[leg][k] = saving * 0.5 * (before + filled)
            before = filled
    at_transmitters(channel, expected, box.sums)
    for j in channel.free:
        earliest = lanes(FIRST_TURN)
        for leg in range(1, LEGS):
            saving = box.charges[leg - 1][j] - box.charges[leg][j]
            beyond = box.taken[leg][j] / (box.steps[leg][j] + TINY)
            pull = (saving * beyond - box.sums[leg][j]) / (saving + 0.02 * box.charges[leg - 1][j])
            pull, turn = TURN_STEP * clip(pull, lanes(-1.0), one), box.turns[leg - 1][j]
            ahead, behind = turn * (2.0 + pull), (1.0 - turn) * (2.0 - pull)
            earliest = clip(ahead / (ahead + behind), earliest, lanes(LAST_TURN))
            box.turns[leg - 1][j] = earliest


@subroutine
def choose_split(channel: Channel, box: Boxes, noise: Lanes) -> Lanes:
    """The user whose range can cost the others the most rate, or -1 if all powers are fixed."""
    per_quiet, per_total, _ = box.spare
    for k in channel.live:
        per_quiet[k] = 1.0 / box.quiet[k]
        per_total[k] = 1.0 / (box.quiet[k] + channel.direct[k] * box.high[k])
    user = best = lanes(-1.0)
    for j in channel.free:
        width, harm = box.high[j] - box.low[j], lanes(TINY)
        more_noise = maximum(box.high[j] - maximum(box.low[j], noise), 0.0)
        for k in channel.live:
            rise = channel.cross[k, j] * width + more_noise
            loss = _octaves_apart(1.0 + rise * per_quiet[k], 1.0 + rise * per_total[k])
            harm += channel.weights[k] * loss
        if channel.on_off:
            strong = minimum(channel.cap * box.quiet[j], channel.direct[j])
            harm *= sqrt(channel.weights[j] * log1p_ratio(strong, box.quiet[j]))
        better = (harm > best) & (width > 0.0)
        user, best = where(better, float(j), user), where(better, harm, best)
    return user


def _type_octaves_apart(typing: Any, larger: Any, smaller: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, doubles = ir.VectorType(ir.IntType(64), WIDTH), arguments[0].type
        apart = builder.sub(*(builder.bitcast(each, bits) for each in arguments))
        # An integer in the low bits of 2^12 converts to a double by one subtraction.
        shifted = builder.or_(builder.lshr(apart, bits(12)), bits((1023 + 12) << 52))
        return builder.fsub(builder.bitcast(shifted, doubles), doubles(2.0**12))

    return larger(larger, smaller), emit


_octaves_apart: Any = intrinsic(_type_octaves_apart)
"""log2(larger / smaller) to within 0.09, read from the bits at a fifth of a logarithm's cost."""
