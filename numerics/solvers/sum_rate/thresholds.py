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
from powerproof.numerics.solvers.threads import thread_count

EFFORT_GROWTH = 4
LAST_SWEEP_SHARE = 0.82
"""Of the time that is left when it starts."""
MOST_OF_THE_TIME = 0.92
PATH_BASE = 0.93
ENVELOPE_BASE = 0.25
"""Boxes grow about like a power of 1 / (bound - base * rate), with a base for each kernel."""
LEAST_EXPONENT = 3.0
SLOWEST_FALL = 1.4
SHORTEST_STEP = 1e-6
LONGEST_STEP = 0.45
PART_PER_THREAD = 4
MOST_PARTS = 8


def lower_thresholds(brackets: Brackets, among: Samples, deadline: float, speed: float) -> None:
    """Sweep with ever more boxes until `deadline`. `speed` guesses the boxes a second."""
    law = _CostLaw(brackets, deadline, speed)
    while len(samples := brackets.unfinished(among)) and time.monotonic() < deadline:
        effort = _next_effort(float(law.cost[samples].mean()), law.affordable(samples))
        effort = max(effort, brackets.batch.users)
        samples = samples[law.cost[samples] < effort]
        if not len(samples):
            return
        # In a large batch, what the first samples really cost corrects the aim for the others.
        size = max(PART_PER_THREAD * thread_count(), -(-len(samples) // MOST_PARTS))
        while len(samples) and time.monotonic() < deadline:
            effort = min(effort, MOST_OF_THE_TIME * law.affordable(samples))
            part, samples = samples[:size], samples[size:]
            law.exponent[samples] *= law.attempt(part, effort)


class _CostLaw:
    """For each sample, what its last bound cost, and how fast that grows as the bound falls."""

    def __init__(self, brackets: Brackets, deadline: float, speed: float) -> None:
        self.brackets, self.deadline, self.speed = brackets, deadline, speed
        users, self.level = brackets.batch.users, brackets.ceiling.copy()
        self.cost = np.full(len(self.level), users / 2)
        """Of proving the bound `level`, in boxes."""
        self.exponent = np.maximum(users / np.where(brackets.on_paths, 10, 6), LEAST_EXPONENT)

    def affordable(self, samples: Samples) -> float:
        """The boxes that each of these samples can have before the deadline."""
        return (self.deadline - time.monotonic()) * self.speed / len(samples)

    def attempt(self, at: Samples, effort: float) -> float:
        """Aim a sweep at `effort` boxes each. Returns the factor by which exponents were off."""
        brackets, level, cost, aimed = (
            self.brackets,
            self.level[at],
            self.cost[at],
            self.exponent[at],
        )
        base = np.where(brackets.on_paths[at], PATH_BASE, ENVELOPE_BASE) * brackets.rate[at]
        step = np.clip(np.log(np.maximum(effort / cost, 1)) / aimed, SHORTEST_STEP, LONGEST_STEP)
        before, started = brackets.boxes[at], time.monotonic()
        proved = sweep(
            brackets,
            at,
            base + (level - base) * np.exp(-step),
            int(2.5 * max(effort, cost.max())),
            lambda: time.monotonic() < self.deadline,
            _haste(max(effort, 1), started, self.deadline),
        )
        # Setting a search up takes as long as a few boxes.
        spent = np.maximum(brackets.boxes[at] - before, brackets.batch.users // 2 + 1)
        self.speed = boxes_per_second(int(spent.sum()), started)
        lower = proved < level
        step[lower] = np.log((level - base)[lower] / (proved - base)[lower])
        fitted = np.log(spent / cost) / np.maximum(step, SHORTEST_STEP)
        # A search that was given up shows only that the exponent is larger still.
        fitted[~lower] *= 1.6
        self.exponent[at] = np.clip(fitted, np.maximum(aimed / SLOWEST_FALL, LEAST_EXPONENT), 1e4)
        self.level[at[lower]], self.cost[at[lower]] = proved[lower], spent[lower]
        return float(np.median(self.exponent[at] / aimed))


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
