"""Spending one time limit on a whole batch: on the easy samples first, then equally on the rest."""

import time
from functools import partial

import numpy as np

from powerproof.numerics.solvers.sum_rate import loading
from powerproof.numerics.solvers.sum_rate.brackets import Brackets, Samples
from powerproof.numerics.solvers.sum_rate.groups import affordable_groups, bound_by_groups
from powerproof.numerics.solvers.sum_rate.restarts import improve_points
from powerproof.numerics.solvers.sum_rate.sweeps import sweep
from powerproof.numerics.solvers.sum_rate.thresholds import boxes_per_second, lower_thresholds

FIRST_QUOTA = 2048
QUOTA_GROWTH = 8
PATIENCE = 0.15
"""The share of the time left that a stage may spend without finishing samples."""
LATER_PATIENCE = 0.04
TRIAL_SHARE = 0.05
"""Of their time, what crowded samples spend unsplit, to give their groups a bound to beat."""


def share_time(brackets: Brackets, deadline: float, *, may_split: bool = True) -> None:
    """Narrow the brackets until `time.monotonic()` reaches `deadline`, or all are finished."""
    started, quota = time.monotonic(), FIRST_QUOTA
    on_pace = _finish_easy_samples(brackets, brackets.unfinished(), quota, deadline)
    speed, now = boxes_per_second(int(brackets.boxes.sum()), started), time.monotonic()
    improve_points(
        brackets,
        brackets.unfinished(),
        lambda: time.monotonic() - now < PATIENCE * (deadline - now),
    )
    if time.monotonic() >= deadline:
        return
    crowded = brackets.crowded(brackets.unfinished())
    if len(crowded):
        deadline += loading.search(on_off=brackets.on_off, on_paths=True)
        brackets.use_paths(crowded)
    others = np.setdiff1d(brackets.unfinished(), crowded)
    while on_pace and len(others := brackets.unfinished(others)):
        quota *= QUOTA_GROWTH
        on_pace = _finish_easy_samples(brackets, others, quota, deadline)
    if may_split and len(crowded):
        deadline = _split_crowds(brackets, crowded, deadline, speed)
    lower_thresholds(brackets, brackets.unfinished(), deadline, speed)


def _finish_easy_samples(brackets: Brackets, samples: Samples, quota: int, deadline: float) -> bool:
    """One sweep, abandoned if it uses up time faster than it finishes samples."""
    started, before = time.monotonic(), brackets.reported
    patience = PATIENCE if quota == FIRST_QUOTA else LATER_PATIENCE

    def on_pace() -> bool:
        finished = (brackets.reported - before) / max(len(samples), 1)
        earned = patience + (1 - patience) * finished
        return time.monotonic() - started < earned * (deadline - started)

    sweep(brackets, samples, quota=quota, keep_going=on_pace)
    return on_pace()


def _split_crowds(brackets: Brackets, crowded: Samples, deadline: float, speed: float) -> float:
    """Spend these samples' share of the time on ever fewer groups. Returns the new deadline."""
    left, waiting = deadline - time.monotonic(), len(brackets.unfinished())
    count = affordable_groups(brackets.batch.users, left * speed / waiting, on_off=brackets.on_off)
    if count == 1:
        return deadline
    deadline += loading.groups()
    share, narrow = left * len(crowded) / waiting, partial(share_time, may_split=False)
    until = time.monotonic() + share
    lower_thresholds(brackets, crowded, time.monotonic() + TRIAL_SHARE * share, speed)
    while count > 1 and len(crowded := brackets.unfinished(crowded)) and time.monotonic() < until:
        crowded = bound_by_groups(brackets, crowded, count, until, narrow)
        count = 3 * count // 4
    return deadline
