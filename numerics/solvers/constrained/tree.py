"""Best-first branch and bound over a batch of `Packing` problems, in short resumable runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import borrower, kernel
from powerproof.numerics.solvers.constrained import ascent, bounds, steering
from powerproof.numerics.solvers.constrained.bounds import (
    ALLOWANCE_IN_MARGINS,
    ANY,
    AT_A_LIMIT,
    AT_CAPS,
    Rules,
)
from powerproof.numerics.solvers.constrained.boxes import (
    BOUND,
    Box,
    Heap,
    Records,
    pop,
    push,
    record_type,
)
from powerproof.numerics.solvers.constrained.packing import Packing

SAMPLE, OPEN = range(2)
BELOW_ONE = 1 - 2.0**-53
DIVE = 1e200
"""When memory runs short, new boxes get keys above this, the newest first: depth-first search."""
PRICE_ROUNDS = 3
SWEEPS, LAST_SWEEPS = 30, 300

PROGRESS = record_type(
    "gap",  # by how much a box must promise to beat the best value to stay open
    "value",
    "closed",  # no discarded point is better than this
    "upper",  # no point is
    "boxes complete",
)


class Settings(NamedTuple):
    on_off: bool
    scaling_helps: bool
    """Whether a multiple of a point is at least as good, as it is when power costs nothing."""
    margin: float
    quota: int
    """The most boxes for one sample."""
    run_length: int
    seek_points: bool = True
    """Good points hide a bound that is too low, so the tests of the bound switch them off."""


@kernel
def explore(
    batch: Packing,
    progress: Records,
    points: Floats,
    settings: Settings,
    heap: Heap,
    box: Box,
    cursor: NDArray[np.int64],
) -> None:
    """Go on for about `run_length` boxes, updating each sample's `progress` and best point.

    `cursor` holds the SAMPLE at hand, and the number of its OPEN boxes in `heap`.
    """
    on_off, scaling_helps, margin, quota, work, seek_points = settings
    samples, users = points.shape
    live, trial = np.empty(users, dtype=np.uintp), np.empty(users)
    tableau = np.empty((users + 1, 4 * users + 1 + len(box.rows)))
    n, size = cursor[SAMPLE], cursor[OPEN]
    while n < samples and work > 0:
        problem = Packing(
            batch.links[n], batch.cross[n], batch.rows[n], batch.room[n], batch.base[n]
        )
        state, best_point = progress[n], points[n]
        if state.boxes == 0:
            for j in range(users):
                user, link = box.users[j], problem.links[j]
                user.new_low, user.new_high, user.blend = link.low, link.high, 0.5
            for i in range(len(box.rows)):
                box.rows[i].toll = 0.0
            size = push(heap, size, box, np.inf, int(ANY), 0.0)
        while size and state.boxes < quota and work > 0:
            bound, case = pop(heap, size, box)
            size, work, threshold = size - 1, work - 1, _raise_threshold(state, margin)
            if bound <= threshold:
                continue
            state.boxes += 1
            count, spent = 0, int(state.boxes)
            for j in range(users):
                live[count] = j
                count += box.users[j].high > 0
            rules = Rules(on_off, margin, case, live[:count])
            bound = _narrow(problem, box, rules, threshold, bound)

            # Climb from the envelope's peak if it is the best point yet, and now and then anyway.
            restart = spent & (spent - 1) == 0
            if seek_points and (bound > threshold or restart):
                value = ascent.start_from_peak(problem, box, on_off, trial)
                if restart or value > state.value * (1 + margin):
                    work -= users
                    value = ascent.improve(
                        problem, on_off, trial, tableau, min(3 + spent, SWEEPS), 1e-7
                    )
                    _keep_if_better(state, best_point, trial, value)
            if bound <= threshold:
                continue
            if spent == 1 and scaling_helps:
                size = _push_cases(problem, heap, size, box, bound)
                continue
            grown = _branch(problem, heap, size, box, rules, bound, spent)
            if grown == size:
                state.closed = max(state.closed, bound)
            size = grown

        _raise_threshold(state, margin)
        highest = state.closed
        for i in range(size):
            highest = max(highest, heap.pool[heap.slots[i], BOUND])
        state.upper = min(state.upper, highest)
        state.complete = state.upper <= state.closed
        if state.complete or state.boxes >= quota:
            for j in range(users):
                trial[j] = best_point[j]
            sweeps = LAST_SWEEPS if state.complete else min(int(state.boxes), LAST_SWEEPS)
            value = ascent.improve(problem, on_off, trial, tableau, sweeps, 1e-14)
            _keep_if_better(state, best_point, trial, value)
            n, size = n + 1, 0
    cursor[SAMPLE], cursor[OPEN] = n, size


@borrower
def _raise_threshold(state: bounds.Record, margin: float) -> float:
    """Rounding holds every bound up a little, so a gap near zero might never be reached."""
    gap = max(state.gap, 8 * ALLOWANCE_IN_MARGINS * margin * state.value)
    state.closed = max(state.closed, state.value + gap)
    return float(state.closed)


@borrower
def _keep_if_better(state: bounds.Record, best_point: Floats, point: Floats, value: float) -> None:
    if value > state.value:
        state.value = value
        for j in range(len(point)):
            best_point[j] = point[j]


@borrower
def _narrow(problem: Packing, box: Box, rules: Rules, threshold: float, bound: float) -> float:
    """Find `new_low` and `new_high`. Returns a bound on that part, or 0 if nothing is left."""
    if not bounds.fit_rows(problem, box, rules):
        return 0.0
    least_cost = 1.0
    for j in rules.live:
        least_cost += problem.links[j].cost * box.users[j].low
    monotone = bounds.measure_links(problem, box, rules)
    allowance = ALLOWANCE_IN_MARGINS * rules.margin * monotone
    bound = min(bound, (monotone + allowance) / least_cost)
    if bound <= threshold:
        return 0.0
    bounds.measure_slopes(problem, box, rules)
    bounds.keep_local_maxima(problem, box, rules, threshold, bound)
    for j in rules.live:
        if box.users[j].new_low > box.users[j].new_high:
            return 0.0
    for _ in range(PRICE_ROUNDS):
        excess = bounds.set_prices(problem, box, rules, threshold) + allowance
        for j in rules.live:
            excess += bounds.best_term(problem.links[j], box.users[j], rules.on_off)
        if excess <= 0:
            return 0.0
        for j in rules.live:
            if not bounds.shrink(
                problem.links[j], box.users[j], rules.on_off, rules.margin, excess
            ):
                return 0.0
        bound = min(bound, (threshold + excess / least_cost) * (1 + rules.margin))
        if not steering.adjust_prices(problem, box, rules, excess):
            break
    return bound


@borrower
def _push_cases(problem: Packing, heap: Heap, size: int, box: Box, bound: float) -> int:
    """Something stops the maximum from being scaled up: a row, a first limit, or the caps."""
    for i in range(len(box.rows)):
        size = push(heap, size, box, bound, i, bound)
    for j in range(len(box.users)):
        user = box.users[j]
        if user.new_high == 1:
            low, user.new_low = user.new_low, 1.0
            size = push(heap, size, box, bound, int(AT_A_LIMIT), bound)
            if low == 1:
                return size
            user.new_low, user.new_high = low, BELOW_ONE
    if problem.links[0].cap < np.inf:
        size = push(heap, size, box, bound, int(AT_CAPS), bound)
    return size


@borrower
def _branch(
    problem: Packing, heap: Heap, size: int, box: Box, rules: Rules, bound: float, spent: int
) -> int:
    """Push what is left of the box, and return the new number of open boxes.

    That is the old one if memory is full or the box can be made no smaller. The caller must then
    accept the box's bound.
    """
    free = len(heap.keys) - size
    if free < 2:
        return size
    key = DIVE * spent if free < min(256 * len(box.users), len(heap.keys) // 2) else bound
    chosen, middle = steering.choose_split(problem, box, rules)
    if chosen >= 0 and box.users[chosen].new_low < middle < box.users[chosen].new_high:
        user = box.users[chosen]
        high, user.new_high = user.new_high, 0.0 if rules.on_off else middle
        size = push(heap, size, box, bound, rules.case, key)
        user.new_low, user.new_high = 1.0 if rules.on_off else middle, high
        return push(heap, size, box, bound, rules.case, key)
    for j in rules.live:
        user = box.users[j]
        if user.new_low > user.low or user.new_high < user.high:
            return push(heap, size, box, bound, rules.case, key)
    return size
