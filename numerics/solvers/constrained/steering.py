"""The choices of branch and bound that affect only its speed: prices, and where to split."""

import math

import numpy as np

from powerproof.numerics.solvers.compiled import borrower
from powerproof.numerics.solvers.constrained.bounds import TINY, Rules
from powerproof.numerics.solvers.constrained.boxes import Box
from powerproof.numerics.solvers.constrained.packing import Packing

BLEND_STEP = 0.15
OVERSHOOT = 2
HIGHEST_TOLL = 1e150
RETRY_BELOW = 0.9
"""A box that shrank to less than this fraction is bounded again before it is split."""


@borrower
def adjust_prices(problem: Packing, box: Box, rules: Rules, excess: float) -> bool:
    """A subgradient step on `blend` and `toll`, sized by the excess. True if a toll changed."""
    norm = 1e-6
    for k in rules.live:
        user, caused = box.users[k], 0.0
        for j in rules.live:
            caused += problem.cross[k, j] * (box.users[j].point - box.users[j].low)
        user.loudness -= min(max((caused - user.forced) / (user.spread + TINY), -1.0), 2.0)
        norm += user.loudness * user.loudness
    for i in range(len(box.rows)):
        row = box.rows[i]
        row.left = 0.0
        if row.reach > 0:
            left = row.slack
            for j in rules.live:
                left -= problem.rows[i, j] * (box.users[j].point - box.users[j].low)
            row.left = min(left / row.reach, 1.0) if left < 0 or row.toll > 0 else 0.0
            norm += row.left * row.left
    length, tolls_changed = OVERSHOOT * excess / norm, False
    for k in rules.live:
        user = box.users[k]
        span = user.high_quiet - user.high_loud - user.low_quiet + user.low_loud
        if span != 0:
            most = BLEND_STEP * abs(user.loudness)
            change = min(max(length * user.loudness / span, -most), most)
            user.blend = min(max(user.blend - change, 0.0), 1.0)
    for i in range(len(box.rows)):
        row = box.rows[i]
        if row.left != 0:
            row.toll = min(max(row.toll - length * row.left / row.reach, 0.0), HIGHEST_TOLL)
            tolls_changed = True
    return tolls_changed


@borrower
def choose_split(problem: Packing, box: Box, rules: Rules) -> tuple[int, float]:
    """The user to split and where, or -1 to bound the box again as it is."""
    chosen, best = np.intp(-1), -1.0
    before = after = 0.0
    for j in rules.live:
        link, user = problem.links[j], box.users[j]
        left = user.new_high - user.new_low
        influence = user.most_price + link.weight * link.direct / user.quiet
        before += influence * (user.high - user.low)
        after += influence * left
        gain = max(user.high_quiet - user.low_quiet, user.high_loud - user.low_loud, TINY)
        harm = (user.most_price + user.charge) * left + 1e-3 * gain
        score = gain * harm * harm
        if left > 0 and score > best:
            chosen, best = np.intp(j), score
    if chosen < 0 or after < RETRY_BELOW * before:
        return -1, 0.0
    curvature = 0.0
    for k in rules.live:
        user, gain = box.users[k], problem.cross[k, chosen]
        bend = 1 / user.quiet + 1 / (user.quiet + problem.links[k].direct * user.high)
        curvature += gain * gain * user.most_slope * bend
    # The middle when the harm to others is linear in this variable, and lower as it saturates.
    user = box.users[chosen]
    width = user.new_high - user.new_low
    saturation = math.sqrt(1 + 0.25 * width * curvature / user.most_price)
    return int(chosen), user.new_low + width / (1 + saturation)
