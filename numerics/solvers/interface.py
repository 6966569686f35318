"""What `optimum` hands to the solver of a family of problems, and what that solver fills in."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.normalised import require_moderate
from powerproof.progress import Advance

Watch: TypeAlias = Callable[[Floats, Floats], None]
"""Called with each sample's best value and upper bound so far."""

SECONDS_BETWEEN_WATCHES = 0.1


class Search:
    """One call's problem, and what is known so far about each sample's optimum.

    A solver writes into the arrays in place, as soon as it knows more. Each entry must be true at
    every moment, because Ctrl-C can end the call anywhere and the caller keeps what is here.
    """

    def __init__(
        self,
        batch: Instances,
        objective: Objective,
        tol: float,
        time_limit: float | None = None,
        advance: Advance = lambda finished: None,
        watch: Watch | None = None,
    ) -> None:
        self.batch, self.objective, self.tol, self.time_limit = batch, objective, tol, time_limit
        self.min_rate = objective.minimum_rates(batch.noise.shape)
        self.fractions = np.zeros((batch.samples, batch.users))
        """The best powers, as fractions of `p_max`."""
        self.feasible = np.full(batch.samples, objective.min_rate is None)
        """Whether `fractions` meets the constraints, as silence does without minimum rates."""
        self.infeasible = np.zeros(batch.samples, dtype=bool)
        """Whether it is proved that no powers meet them."""
        silence_counts = objective.min_rate is None and objective.name != "proportional-fair"
        self.value = np.full(batch.samples, 0.0 if silence_counts else -np.inf)
        """The objective at `fractions`, or -inf until they are feasible."""
        self.upper = np.full(batch.samples, np.inf)
        """No feasible powers have a higher value, rounding included."""
        self.iterations = np.zeros(batch.samples, dtype=np.int64)
        self.finished = np.zeros(batch.samples, dtype=bool)
        """Whether more time would not help, which can be so short of the tolerance."""
        self.reported, self.is_watched = 0, watch is not None
        self._advance, self._watch, self._watched = advance, watch, -math.inf

    def start_clock(self) -> float:
        """The deadline on `time.monotonic()`, or inf. Call it once the kernels are compiled."""
        return math.inf if self.time_limit is None else time.monotonic() + self.time_limit

    def report(self, finished: int) -> None:
        """Count the samples just finished. Call it often, with 0 too, on the calling thread."""
        self.reported += finished
        self._advance(finished)
        if self._watch is None:
            return
        now = time.monotonic()
        if now - self._watched >= SECONDS_BETWEEN_WATCHES or self.reported == self.batch.samples:
            self._watched = now
            self._watch(self.value.copy(), self.upper.copy())


Solver: TypeAlias = Callable[[Search], None]


def with_gap(batch: Instances, gap: float) -> Instances:
    """Without a cap, a gap only divides the direct gains. Refuses those that become extreme."""
    narrowed = replace(batch, gains=batch.gains / np.where(np.eye(batch.users), gap, 1))
    require_moderate(narrowed)
    return narrowed
