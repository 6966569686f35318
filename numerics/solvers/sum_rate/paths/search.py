"""Depth-first search with the path bound. It resumes and reports as `sum_rate.search` does."""

import math

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import kernel, subroutine
from powerproof.numerics.solvers.lanes import (
    WIDTH,
    Column,
    Lanes,
    any_lane,
    lanes,
    log1p_ratio,
    maximum,
)
from powerproof.numerics.solvers.normalised import Normalised
from powerproof.numerics.solvers.sum_rate.paths import bound, narrowing, steering
from powerproof.numerics.solvers.sum_rate.paths.bound import Boxes, Channel
from powerproof.numerics.solvers.sum_rate.pruning import TINY
from powerproof.numerics.solvers.sum_rate.search import (
    OPEN,
    SAMPLE,
    SPENT,
    STACK_BYTES,
    Scratch,
    SearchState,
)

LOW, HIGH, LAST_BOUND = 0, 1, 7
ROWS = 8
"""A box on the stack is the first seven columns of `Boxes`, and the bound that its parent had."""
FIRST_HINTS = (0.02, 0.25, 0.9, 0.8, 0.6)
"""The turns and blends of a root."""
REACH = 64.0
"""The widest range that a root gives to a continuous power."""
SPLIT_AT = 0.25
TRY_EVERY = 8
"""Steps between tries at a better point. A box that is one point is always tried."""
RETRY_WITHIN = 0.7
"""A box is bounded again, not split, if this share of its bound's last fall would close it."""


def scratch(users: int) -> Scratch:
    capacity = min(256 * users, STACK_BYTES // (8 * ROWS * users))
    stack = np.zeros((capacity, ROWS, users))
    return Scratch(stack, bound.columns_for(users), np.zeros(3, dtype=np.int64))


@kernel
def search(
    batch: Normalised,
    state: SearchState,
    margin: float,
    quota: int,
    run_length: int,
    memory: Scratch,
    on_off: bool,
    cap: float,
) -> int:
    """Go on from the cursor for about `run_length` boxes, updating `state` in place.

    It stops early when a sample gets a better point, and returns that sample; otherwise -1.
    """
    direct, cross, weights, _ = batch
    gaps, powers, rates, thresholds, boxes = state
    stack, columns, cursor = memory
    box, choices, kept = bound.views(columns)
    users, improved = direct.shape[1], -1
    lists, capped = np.empty((3, users), dtype=np.uintp), math.log1p(cap)
    last_bounds = np.empty(WIDTH)
    n, size, spent = cursor[SAMPLE], cursor[OPEN], cursor[SPENT]
    while n < len(direct) and run_length > 0 and improved < 0:
        d, a, w = direct[n], cross[n], weights[n]
        if not size:
            size = _push_roots(a, w, on_off, stack)
        threshold, stake = max(thresholds[n], rates[n] + gaps[n]), _typical_stake(d, w)
        while size and spent < quota and run_length > 0 and improved < 0:
            taken = min(size, WIDTH)
            size, spent, run_length = size - taken, spent + taken, run_length - WIDTH
            for lane in range(taken):
                last_bounds[lane] = stack[size + lane, LAST_BOUND, 0]
            live, lit, free = _load(stack, size, taken, kept, lists)
            channel = Channel(d, a, w, live, lit, free, on_off, cap, capped)
            scale = 0.75 * math.sqrt(stake * threshold / users) + TINY
            noise, upper = bound.lay_path(channel, box), lanes(0.0)
            bound.set_prices(channel, box)
            for k in channel.live:
                if on_off:
                    bound.choose_on_or_off(channel, box, k, choices)
                    steering.average_switches(box, k, choices, scale)
                else:
                    bound.choose_power(channel, box, k, choices)
                    steering.average_powers(box, k, choices, scale)
                upper += bound.term(box, k)
            if not any_lane(upper > threshold):
                continue

            extent = _extent(channel, box)
            if spent // WIDTH % TRY_EVERY == 0 or any_lane((extent <= 0.0) & (upper > threshold)):
                found, loudest = _try_point(channel, box)
                for lane in range(taken):
                    if found[lane] > rates[n] * (1 + margin):
                        rates[n], improved = found[lane], n
                        threshold = max(threshold, rates[n] + gaps[n])
                        for j in range(users):
                            on = box.high[j, lane] > 0
                            powers[n, j] = box.point[j, lane] / loudest[lane] if on else 0.0

            steering.step_downhill(channel, box, scale)
            slack = upper - threshold
            room = fixed = lanes(0.0)
            if on_off:
                fixed = narrowing.fix_switches(channel, box, slack)
            else:
                narrowing.drop_legs(channel, box, slack)
                room = narrowing.keep_stationary(channel, box, noise, margin)
            split = steering.choose_split(channel, box, noise)
            for lane in range(taken):
                if upper[lane] > threshold and room[lane] >= 0:
                    fall = last_bounds[lane] - upper[lane]
                    retry = fixed[lane] > 0 or slack[lane] < RETRY_WITHIN * fall
                    user = -1 if retry else int(split[lane])
                    grown = _push(stack, size, channel, kept, lane, upper[lane], user)
                    if grown == size or extent[lane] == 0:
                        threshold = upper[lane]
                    else:
                        size = grown
        thresholds[n] = threshold
        if not size or spent >= quota:
            if size:
                thresholds[n] = np.inf
            boxes[n] += spent
            n, size, spent = n + 1, 0, 0
    cursor[SAMPLE], cursor[OPEN], cursor[SPENT] = n, size, spent
    return improved


@subroutine
def _typical_stake(direct: Floats, weights: Floats) -> float:
    """About the rate that a link loses when its interference doubles."""
    total, count = 0.0, 0
    for k in range(len(direct)):
        total += weights[k] * direct[k] / (1 + direct[k])
        count += weights[k] > 0
    return total / max(count, 1)


@subroutine
def _push_roots(cross: Floats, weights: Floats, on_off: bool, stack: Floats) -> int:
    """One root holds every schedule. Continuous root i has user i at the top of its range.

    Any continuous point can be scaled into such a root, whatever the ranges. Users that interfere
    most get the shortest, so that the root that holds a good point fixes a power that matters.
    """
    users, size, most = len(weights), 0, 0.0
    ranges = np.zeros(users)
    for j in range(0 if on_off else users):
        for k in range(users):
            ranges[j] += math.log1p(cross[k, j]) / users
        most = max(most, ranges[j] if weights[j] > 0 else 0.0)
    for j in range(users):
        ranges[j] = min(math.exp(1.3 * (most - ranges[j])), REACH) if weights[j] > 0 else 0.0
    for first in range(users):
        if weights[first] > 0:
            for j in range(users):
                stack[size, LOW, j], stack[size, HIGH, j] = 0.0, ranges[j]
                for row, hint in enumerate(FIRST_HINTS):
                    stack[size, HIGH + 1 + row, j] = hint
            stack[size, LAST_BOUND, 0] = math.inf
            if on_off:
                return 1
            stack[size, LOW, first] = ranges[first]
            size += 1
    return size


@subroutine
def _load(
    stack: Floats, first: int, taken: int, kept: tuple[Column, ...], lists: NDArray[np.uintp]
) -> tuple[NDArray[np.uintp], ...]:
    """Put boxes into the lanes, repeating the last. Returns the live, lit and free users."""
    users, live, lit, free = stack.shape[2], 0, 0, 0
    for lane in range(WIDTH):
        source = np.uintp(first + min(lane, taken - 1))
        for j in range(users):
            kept[LOW][j, lane] = stack[source, LOW, j]
            kept[HIGH][j, lane] = stack[source, HIGH, j]
    for j in range(users):
        lists[0, live] = lists[1, lit] = lists[2, free] = j
        live += any_lane(kept[HIGH][j] > 0.0)
        lit += any_lane(kept[LOW][j] > 0.0)
        free += any_lane(kept[HIGH][j] > kept[LOW][j])
    for lane in range(WIDTH):
        source = np.uintp(first + min(lane, taken - 1))
        for k in lists[0, :live]:
            for row in range(HIGH + 1, LAST_BOUND):
                kept[row][np.intp(k), lane] = stack[source, row, k]
    return lists[0, :live], lists[1, :lit], lists[2, :free]


@subroutine
def _try_point(channel: Channel, box: Boxes) -> tuple[Lanes, Lanes]:
    """The rate where the bound peaks, and the factor by which those powers exceed their limits."""
    rate, noise = lanes(0.0), lanes(1.0)
    for j in channel.live:
        noise = maximum(box.point[j], noise)
    for k in channel.live:
        signal = channel.direct[k] * box.point[k]
        heard = noise + bound.interference(channel, k, channel.live, box.point)
        rate += channel.weights[k] * log1p_ratio(signal, maximum(signal * (1 / channel.cap), heard))
    return rate, noise


@subroutine
def _extent(channel: Channel, box: Boxes) -> Lanes:
    """Zero where the box was one point when it was bounded."""
    extent = lanes(0.0)
    for j in channel.free:
        extent += box.powers[bound.LEGS][j] - box.powers[0][j]
    return extent


@subroutine
def _push(
    stack: Floats,
    size: int,
    channel: Channel,
    kept: tuple[Column, ...],
    lane: int,
    upper: float,
    user: int,
) -> int:
    """Push a box, in two parts unless `user` is negative, and return the new size.

    That is the old size if the stack is full or the range is too short to cut. The caller must
    then accept the box's bound.
    """
    if size + 2 > len(stack):
        return size
    lower_part, upper_part = np.uintp(size), np.uintp(size + 1)
    for j in range(stack.shape[2]):
        stack[lower_part, LOW, j] = stack[upper_part, LOW, j] = kept[LOW][j, lane]
        stack[lower_part, HIGH, j] = stack[upper_part, HIGH, j] = kept[HIGH][j, lane]
    for k in channel.live:
        for row in range(HIGH + 1, LAST_BOUND):
            stack[lower_part, row, k] = stack[upper_part, row, k] = kept[row][k][lane]
    stack[size, LAST_BOUND, 0] = stack[size + 1, LAST_BOUND, 0] = upper
    if user < 0:
        return size + 1
    low, high = kept[LOW][user, lane], kept[HIGH][user, lane]
    cut = low + SPLIT_AT * (high - low)
    end, start = (low, high) if channel.on_off else (cut, cut)
    stack[size, HIGH, user], stack[size + 1, LOW, user] = end, start
    return size + 2 if low < cut < high else size
