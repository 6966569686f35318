"""Depth-first branch and bound over normalised instances, in short resumable runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import kernel, subroutine
from powerproof.numerics.solvers.lanes import WIDTH, any_lane, column_views, minimum, workspace
from powerproof.numerics.solvers.normalised import Normalised
from powerproof.numerics.solvers.sum_rate import pruning
from powerproof.numerics.solvers.sum_rate.local_search import climb
from powerproof.numerics.solvers.sum_rate.pruning import BOX_COLUMNS, Boxes, SearchedChannel

LOW, HIGH, BLEND = range(3)
SAMPLE, OPEN, SPENT = range(3)
BELOW_ONE = 1 - 2.0**-53
"""As the upper end of a range this means x < 1, which the rules tell apart from x <= 1."""
STACK_BYTES = 2**26
NOISE_LIMITED = 3.0
"""Below this mean interference-to-noise ratio, one root box is faster than one per user."""


class SearchState(NamedTuple):
    """One entry per sample, in normalised units."""

    gaps: Floats
    """By how much a box must promise to beat the best rate to stay open."""
    powers: Floats
    rates: Floats
    thresholds: Floats
    boxes: NDArray[np.int64]


class Scratch(NamedTuple):
    """One thread's memory, which also carries an unfinished search from one run to the next."""

    stack: Floats
    """(capacity, 3, K): LOW, HIGH and BLEND of each open box."""
    columns: Floats
    cursor: NDArray[np.int64]
    """The SAMPLE at hand, its OPEN boxes, and the boxes SPENT on it so far."""


def scratch(users: int) -> Scratch:
    capacity = min(256 * users, STACK_BYTES // (24 * users))
    return Scratch(
        np.empty((capacity, 3, users)), workspace(BOX_COLUMNS, users), np.zeros(3, dtype=np.int64)
    )


@kernel
def search(
    batch: Normalised,
    state: SearchState,
    margin: float,
    quota: int,
    run_length: int,
    memory: Scratch,
) -> None:
    """Go on from the cursor for about `run_length` boxes, updating `state` in place.

    Each sample's threshold is raised as needed, to its rate plus its gap at least. Once the cursor
    has passed a sample, no powers beat its threshold by more than the rounding allowance. A sample
    that needs more than `quota` boxes is given up, with an infinite threshold.
    """
    direct, cross, weights, _ = batch
    gaps, powers, rates, thresholds, boxes = state
    stack, columns, cursor = memory
    users = direct.shape[1]
    box = Boxes(*column_views(columns, BOX_COLUMNS))
    live, trial, heard = np.empty(users, dtype=np.uintp), np.empty(users), np.empty(users)
    n, size, spent = cursor[SAMPLE], cursor[OPEN], cursor[SPENT]
    while n < len(direct) and run_length > 0:
        d, a, w = direct[n], cross[n], weights[n]
        if not size:
            size = _push_roots(a, w, stack)
        threshold = max(thresholds[n], rates[n] + gaps[n])
        while size and spent < quota and run_length > 0:
            taken = min(size, WIDTH)
            size, spent, run_length = size - taken, spent + taken, run_length - WIDTH
            problem = SearchedChannel(d, a, w, live[: _load(stack, size, taken, box, live)], margin)
            monotone, shares = pruning.measure_links(problem, box)
            if not any_lane(monotone > threshold):
                continue
            pruning.keep_local_maxima(problem, box, shares)
            envelope = pruning.envelope_bound(problem, box)
            bound = minimum(envelope, monotone)
            if not any_lane(bound > threshold):
                continue

            found = pruning.try_point(problem, box)
            for lane in range(taken):
                if found[lane] > rates[n] * (1 + margin):
                    for j in range(users):
                        trial[j] = box.point[j, lane] if box.high[j, lane] > 0 else 0.0
                    rate = climb(d, a, w, trial, heard)
                    if rate > rates[n]:
                        rates[n], threshold = rate, max(threshold, rate + gaps[n])
                        for j in range(users):
                            powers[n, j] = trial[j]

            room = pruning.shrink(problem, box, envelope - threshold)
            user, end, start = pruning.choose_split(problem, box)
            for lane in range(taken):
                if bound[lane] > threshold and room[lane] >= 0:
                    grown = _push(stack, size, box, lane, int(user[lane]), end[lane], start[lane])
                    if grown == size:
                        threshold = bound[lane]
                    size = grown
        thresholds[n] = threshold
        if not size or spent >= quota:
            if size:
                thresholds[n] = np.inf
            boxes[n] += spent
            n, size, spent = n + 1, 0, 0
    cursor[SAMPLE], cursor[OPEN], cursor[SPENT] = n, size, spent


@subroutine
def _push_roots(cross: Floats, weights: Floats, stack: Floats) -> int:
    """Cover every maximum: box i holds those whose first user at full power is i."""
    users, size, interference = len(weights), 0, 0.0
    for k in range(users):
        for j in range(users):
            interference += cross[k, j]
    one_root = interference < NOISE_LIMITED * users * users
    for first in range(users):
        if weights[first] > 0:
            for j in range(users):
                stack[size, LOW, j] = 0.0
                stack[size, HIGH, j] = 0.0 if weights[j] == 0 else BELOW_ONE if j < first else 1.0
                stack[size, BLEND, j] = 0.5
            if one_root:
                return 1
            stack[size, LOW, first] = 1.0
            size += 1
    return size


@subroutine
def _load(stack: Floats, first: int, taken: int, box: Boxes, live: NDArray[np.uintp]) -> int:
    """Put boxes into the lanes, repeating the last to fill them. Lists and counts live users."""
    users, count = stack.shape[2], 0
    for lane in range(WIDTH):
        source = first + min(lane, taken - 1)
        for j in range(users):
            box.low[j, lane] = stack[source, LOW, j]
            box.high[j, lane] = stack[source, HIGH, j]
            box.blend[j, lane] = stack[source, BLEND, j]
    for j in range(users):
        box.new_low[j], box.new_high[j] = box.low[j], box.high[j]
        box.width[j] = box.high[j] - box.low[j]
        live[count] = j
        count += any_lane(box.high[j] > 0.0)
    return count


@subroutine
def _push(
    stack: Floats, size: int, box: Boxes, lane: int, user: int, end: float, start: float
) -> int:
    """Push what is left of a box, and return the new size.

    That is the old size if the stack is full or the box can be made no smaller. The caller must
    then accept the box's bound.
    """
    if size + 2 > len(stack):
        return size
    changed = False
    for j in range(stack.shape[2]):
        low, high = box.new_low[j, lane], box.new_high[j, lane]
        stack[size, LOW, j] = stack[size + 1, LOW, j] = low
        stack[size, HIGH, j] = stack[size + 1, HIGH, j] = high
        stack[size, BLEND, j] = stack[size + 1, BLEND, j] = box.blend[j, lane]
        changed |= (low > box.low[j, lane]) | (high < box.high[j, lane])
    if user < 0 or end >= box.new_high[user, lane] or start <= box.new_low[user, lane]:
        return size + changed
    stack[size, HIGH, user], stack[size + 1, LOW, user] = end, start
    return size + 2
