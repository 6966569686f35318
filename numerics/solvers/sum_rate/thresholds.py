"""Lowering the upper bounds of samples that will not finish in time.

Depth-first search bounds nothing until it ends. So these samples are searched again and again
against a threshold above their best rate, which ends sooner and proves that threshold. Each sweep
aims to spend the same number of boxes on all of them, and several times more than the sweep before.
"""

import math
import time
from collections.abc import Callable

import numpy as np

from powerproof.numerics.solvers.sum_rate.brackets import Brackets, Samples
from powerproof.numerics.solvers.sum_rate.sweeps import sweep

EFFORT_GROWTH = 6
LAST_SWEEP_SHARE = 0.82
"""Of the time that is left when it starts."""
PATH_BASE = 0.93
ENVELOPE_BASE = 0.4
"""Boxes grow about like a power of 1 / (bound - base * rate), with a base for each kernel."""
LEAST_EXPONENT = 3.0
LONGEST_STEP = 0.45


def lower_thresholds(brackets: Brackets, among: Samples, deadline: float, speed: float) -> None:
    """Aim each sweep by a law fitted to the last two. `speed` guesses the boxes a second."""
    users, level = brackets.batch.users, brackets.ceiling.copy()
    cost = np.full(len(level), users / 2)  # of proving the bound `level`, in boxes
    exponent = np.maximum(users / np.where(brackets.on_paths, 10, 6), LEAST_EXPONENT)
    while len(samples := brackets.unfinished(among)) and (started := time.monotonic()) < deadline:
        affordable = (deadline - started) * speed / len(samples)
        effort = max(_next_effort(float(cost[samples].mean()), affordable), users)
        samples = samples[cost[samples] < effort]
        if not len(samples):
            return
        base = np.where(brackets.on_paths, PATH_BASE, ENVELOPE_BASE)[samples]
        base, before = base * brackets.rate[samples], brackets.boxes[samples]
        step = np.minimum(np.log(effort / cost[samples]) / exponent[samples], LONGEST_STEP)
        proved = sweep(
            brackets,
            samples,
            base + (level[samples] - base) * np.exp(-step),
            int(2.5 * effort),
            lambda: time.monotonic() < deadline,
            _haste(effort, started, deadline),
        )
        spent = np.maximum(brackets.boxes[samples] - before, users // 2 + 1)  # setting up counts
        speed = boxes_per_second(int(spent.sum()), started)
        lower = proved < level[samples]
        step[lower] = np.log((level[samples] - base)[lower] / (proved - base)[lower])
        fitted = np.log(spent / cost[samples]) / np.maximum(step, 1e-6)
        # A search that was given up shows only that the exponent is larger still.
        fitted[~lower] *= 1.6
        least = np.maximum(exponent[samples] / 1.15, LEAST_EXPONENT)
        exponent[samples] = np.clip(fitted, least, 1e4)
        level[samples[lower]], cost[samples[lower]] = proved[lower], spent[lower]


def boxes_per_second(boxes: int, since: float) -> float:
    return boxes / max(time.monotonic() - since, 1e-6)


def _next_effort(last: float, affordable: float) -> float:
    """Plan growing sweeps backwards from the deadline, and return the first one's boxes."""
    final = affordable / (1 / LAST_SWEEP_SHARE + 1 / (EFFORT_GROWTH - 1))
    sweeps = round(math.log(max(final / last, 1), EFFORT_GROWTH))
    return LAST_SWEEP_SHARE * affordable if sweeps <= 1 else final / EFFORT_GROWTH ** (sweeps - 1)


def _haste(effort: float, started: float, deadline: float) -> Callable[[int], float]:
    """A search that runs over its boxes or its time settles for a higher threshold, and so ends."""

    def retreat(spent: int) -> float:
        late = (time.monotonic() - started) / (deadline - started) - 0.94
        return max(0, 0.7 * (spent / effort - 1.5), 12 * late)

    return retreat
