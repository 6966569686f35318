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
    LEGS,
    Boxes,
    Channel,
    Choices,
    at_receiver,
    at_transmitter,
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
def average_choices(box: Boxes, k: int, choices: Choices, count: int, scale: float) -> None:
    """Average a link's choices, with most weight on the best. That smooths the bound's slope."""
    best, zero = term(box, k), lanes(0.0)
    total = point = zero
    for leg in range(LEGS):
        box.taken[leg][k] = box.assumed[leg][k] = zero
    for row in range(count):
        value, power, extra = choices.value[row], choices.power[row], choices.extra[row]
        say = maximum(1.0 + (value - best) * (1 / (WINDOW * scale)), 0.0)
        say *= say
        say *= say
        total += say
        point = where(value >= best, power, point)
        for leg in range(LEGS):
            box.taken[leg][k] += say * clip(power - box.powers[leg][k], zero, box.steps[leg][k])
            box.assumed[leg][k] += say * clip(extra, zero, box.rises[leg][k])
            extra -= box.rises[leg][k]
    box.point[k], share = point, 1.0 / total
    for leg in range(LEGS):
        box.taken[leg][k] *= share
        box.assumed[leg][k] *= share


@subroutine
def step_downhill(channel: Channel, box: Boxes, scale: float) -> None:
    """Move the prices and the path one step towards a lower bound, for this box's children.

    A price rises if the transmitters cause more of a leg's interference than its receiver assumes.
    A power moves earlier along the path if it is more often high than the powers that it joins.
    """
    zero, one = lanes(0.0), lanes(1.0)
    expected = box.spare  # the fall in price at each corner, times the chance of getting there
    for k in channel.live:
        caused, before = at_receiver(channel, k, box.taken), zero
        for leg in range(LEGS):
            per_rise = 1.0 / box.rises[leg][k]
            excess = (caused[leg] - box.assumed[leg][k]) * per_rise
            change = BLEND_STEP * scale * excess / (box.stakes[leg][k] + SMALL_STAKE * scale)
            box.blends[leg][k] = clip(box.blends[leg][k] + change, zero, one)
            filled = caused[leg] * per_rise
            if leg:
                saving = box.prices[leg - 1][k] - box.prices[leg][k]
                expected[leg][k] = saving * 0.5 * (before + filled)
            before = filled
    for j in channel.free:
        usual, earliest = at_transmitter(channel, j, expected), lanes(FIRST_TURN)
        for leg in range(1, LEGS):
            saving = box.charges[leg - 1][j] - box.charges[leg][j]
            beyond = box.taken[leg][j] / (box.steps[leg][j] + TINY)
            pull = (saving * beyond - usual[leg]) / (saving + 0.02 * box.charges[leg - 1][j])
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
    user, best = lanes(-1.0), lanes(0.0)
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
