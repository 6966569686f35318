"""The interval around each sample's optimum, and the sweeps over a batch that narrow it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import Normalised, normalised
from powerproof.numerics.solvers.sum_rate.local_search import climb_all, greedy_schedules
from powerproof.numerics.solvers.sum_rate.pruning import ALLOWANCE_IN_MARGINS, margin
from powerproof.numerics.solvers.sum_rate.search import SAMPLE, SPENT, SearchState, scratch, search
from powerproof.numerics.solvers.threads import run_in_chunks

Samples: TypeAlias = NDArray[np.intp]

NO_QUOTA = 2**62
OPERATIONS_PER_RUN = 4_000_000
"""A few milliseconds: how long a thread stays out of reach of the clock and of Ctrl-C."""


class Brackets:
    """`rate <= optimum <= upper` holds for each sample, in bit/s/Hz, whenever a sweep stops."""

    def __init__(self, shared: Search) -> None:
        self.batch, self.tol, self.advance = shared.batch, shared.tol, shared.report
        self.fractions, self.rate, self.upper = shared.fractions, shared.value, shared.upper
        self.boxes, self.searched = shared.iterations, shared.finished
        self.margin = margin(self.batch.users)
        self.allowance = np.zeros(self.batch.samples)
        self.reported = 0

    def unfinished(self) -> Samples:
        return np.flatnonzero(~self.searched)

    def start(self, *, bound_roots: bool) -> None:
        """Begin every sample with a greedy point and a bound that needs no search."""

        def task(chunk: slice) -> Iterator[int]:
            problem = normalised(self.batch, chunk)
            alone = self.batch.weights[chunk] * np.log1p(problem.direct) / NATS_PER_BIT
            ceiling, silenced = alone.sum(-1), (alone * (problem.weights == 0)).sum(-1)
            self.allowance[chunk] = ALLOWANCE_IN_MARGINS * self.margin * ceiling + silenced
            self.upper[chunk] = ceiling * (1 + self.margin)
            at = np.arange(chunk.start, chunk.stop)
            if bound_roots:
                self._accept_bounds(at, _root_bound(problem) * problem.unit)
            self._climb(at, problem, np.zeros(problem.direct.shape))
            yield 0

        run_in_chunks(task, self.batch.samples, self.batch.users, self.advance)

    def improve_points(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Start the unfinished samples again: from full power, then from each link, best first."""
        samples = self.unfinished()

        def task(chunk: slice, rank: int) -> Iterator[int]:
            if keep_going():
                problem = normalised(self.batch, samples[chunk])
                on = problem.weights > 0
                if rank >= 0:
                    order = np.argsort(-problem.weights * np.log1p(problem.direct))
                    on &= np.arange(self.batch.users) == order[:, rank, None]
                self._climb(samples[chunk], problem, on.astype(float))
            yield 0

        for rank in range(-1, self.batch.users):
            if len(samples) and keep_going():
                sweep = partial(task, rank=rank)
                run_in_chunks(sweep, len(samples), self.batch.users, self.advance)

    def search(
        self,
        samples: Samples,
        floors: Floats | None = None,
        quota: int = NO_QUOTA,
        keep_going: Callable[[], bool] = lambda: True,
    ) -> None:
        """Try to bring each upper bound within the tolerance, or only down to its floor."""
        users = self.batch.users
        run_length = 1 + OPERATIONS_PER_RUN // (users * (users + 20))

        def task(chunk: slice) -> Iterator[int]:
            if not keep_going():
                return
            at = samples[chunk]
            problem, memory = normalised(self.batch, at), scratch(users)
            allowance = self.allowance[at]
            # Rounding can hold a bound up, so a gap near zero might never be reached.
            gaps = np.maximum(self.tol - 1.05 * allowance, allowance / 8) / problem.unit
            targets = np.zeros(len(at)) if floors is None else floors[chunk] / problem.unit
            fractions, rates = self.fractions[at], self.rate[at] / problem.unit
            thresholds, boxes = targets.copy(), np.zeros(len(at), dtype=np.int64)
            state, passed = SearchState(gaps, fractions, rates, thresholds, boxes), 0
            while passed < len(at) and keep_going():
                search(problem, state, self.margin, quota, run_length, memory)
                new = slice(passed, int(memory.cursor[SAMPLE]))
                passed = new.stop
                complete = np.isfinite(thresholds[new]) & (targets[new] <= rates[new] + gaps[new])
                self.searched[at[new]] = complete
                yield int(complete.sum())
            boxes[passed : passed + 1] += memory.cursor[SPENT]
            thresholds[passed:] = np.inf
            self.boxes[at] += boxes
            self.fractions[at], self.rate[at] = fractions, rates * problem.unit
            self._accept_bounds(at, thresholds * problem.unit)

        run_in_chunks(task, len(samples), users, self._report)

    def _report(self, finished: int) -> None:
        self.reported += finished
        self.advance(finished)

    def _climb(self, at: Samples, problem: Normalised, fractions: Floats) -> None:
        rates = np.empty(len(at))
        greedy_schedules(problem.direct, problem.cross, problem.weights, fractions)
        climb_all(problem.direct, problem.cross, problem.weights, fractions, rates)
        rates *= problem.unit
        better = rates > self.rate[at]
        self.fractions[at[better]], self.rate[at[better]] = fractions[better], rates[better]

    def _accept_bounds(self, at: Samples, computed: Floats) -> None:
        self.upper[at] = np.minimum(self.upper[at], computed + self.allowance[at])


def _root_bound(problem: Normalised) -> Floats:
    """Some user is at full power, and the others hear at least that one."""
    rates = np.log1p(problem.direct[:, :, None] / (1 + problem.cross))
    bounds = np.einsum("nk,nkj->nj", problem.weights, rates)
    return np.asarray(bounds.max(-1, where=problem.weights > 0, initial=0))
