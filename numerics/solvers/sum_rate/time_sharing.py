"""Spending one time limit on a whole batch.

Depth-first search bounds nothing until it ends. So the samples that do not end soon are searched
again and again against a threshold above their best rate, which ends sooner and proves that
threshold. Each sweep gives all of them the same number of boxes.
"""

import time

import numpy as np

from powerproof.numerics.solvers.sum_rate.brackets import Brackets

FIRST_QUOTA = 2048
QUOTA_GROWTH = 8
PATIENCE = 0.15
"""The share of the time left that a stage may spend without finishing samples."""
EFFORT_GROWTH = 4
LAST_SWEEP_SHARE = 0.8


def share_time(brackets: Brackets, deadline: float) -> None:
    """Narrow the brackets until `time.monotonic()` reaches `deadline`, or all are finished."""
    started, quota = time.monotonic(), FIRST_QUOTA
    on_pace = _finish_easy_samples(brackets, quota, deadline)
    speed = _speed(int(brackets.boxes.sum()), started)
    now = time.monotonic()
    brackets.improve_points(lambda: time.monotonic() - now < PATIENCE * (deadline - now))
    while on_pace and len(brackets.unfinished()):
        quota *= QUOTA_GROWTH
        on_pace = _finish_easy_samples(brackets, quota, deadline)
    _lower_thresholds(brackets, deadline, speed)


def _finish_easy_samples(brackets: Brackets, quota: int, deadline: float) -> bool:
    """One sweep, abandoned if it uses up time faster than it finishes samples."""
    samples, started, before = brackets.unfinished(), time.monotonic(), brackets.reported

    def on_pace() -> bool:
        finished = (brackets.reported - before) / max(len(samples), 1)
        earned = PATIENCE + (1 - PATIENCE) * finished
        return time.monotonic() - started < earned * (deadline - started)

    brackets.search(samples, quota=quota, keep_going=on_pace)
    return on_pace()


def _lower_thresholds(brackets: Brackets, deadline: float, speed: float) -> None:
    """Aim each sweep by a law fitted to the last two: boxes grow like threshold^-exponent."""
    users = brackets.batch.users
    cost = np.full(brackets.batch.samples, users / 2)  # of proving the present bound, in boxes
    exponent = np.full(brackets.batch.samples, max(5, users / 5))
    effort = users / 2
    while len(samples := brackets.unfinished()) and (started := time.monotonic()) < deadline:
        affordable = LAST_SWEEP_SHARE * (deadline - started) * speed / len(samples)
        effort *= EFFORT_GROWTH
        if 2.5 * effort > affordable:
            effort = max(affordable, users)
        samples = samples[cost[samples] < effort]
        if not len(samples):
            return
        upper, before = brackets.upper[samples], brackets.boxes[samples]
        step = np.minimum(np.log(effort / cost[samples]) / exponent[samples], 0.5)
        brackets.search(
            samples, upper * np.exp(-step), int(2 * effort), lambda: time.monotonic() < deadline
        )
        spent = np.maximum(brackets.boxes[samples] - before, 1)
        speed = _speed(int(spent.sum()), started)
        proved = brackets.upper[samples] < upper
        fitted = np.log(spent / cost[samples]) / step
        # A search that was given up shows only that the exponent is larger still.
        fitted[~proved] *= 1.6
        exponent[samples] = np.clip(fitted, np.maximum(exponent[samples] / 1.5, 1), 1e4)
        cost[samples[proved]] = spent[proved]


def _speed(boxes: int, since: float) -> float:
    return boxes / max(time.monotonic() - since, 1e-6)
