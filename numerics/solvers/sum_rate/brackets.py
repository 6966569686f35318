"""The interval around each sample's optimum, and its first values."""

import math
import threading
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import NEGLIGIBLE, Normalised, normalised
from powerproof.numerics.solvers.sum_rate.local_search import climb_all, flip_all, greedy_schedules
from powerproof.numerics.solvers.sum_rate.paths.search import REACH
from powerproof.numerics.solvers.sum_rate.pruning import ALLOWANCE_IN_MARGINS, margin
from powerproof.numerics.solvers.threads import run_in_chunks

Samples: TypeAlias = NDArray[np.intp]

CROWDED_FROM_USERS = 12
CROWD = 5
"""With this many powers strictly between their limits, the path bound beats the envelope bound."""
CROWD_OF_SWITCHES = 10
"""With this many links on, splitting a schedule into groups may pay."""


def always() -> bool:
    return True


class Brackets:
    """`rate <= optimum <= upper` holds for each sample, in bit/s/Hz, at every moment."""

    def __init__(self, shared: Search) -> None:
        self.batch, self.objective, self.tol = shared.batch, shared.objective, shared.tol
        self.fractions, self.rate, self.upper = shared.fractions, shared.value, shared.upper
        self.boxes, self.searched = shared.iterations, shared.finished
        self.advance: Callable[[int], None] = shared.report
        self.on_off = self.objective.on_off
        self.cap = (self.objective.sinr_cap or math.inf) / self.objective.snr_gap
        self.margin = margin(self.batch.users)
        self.allowance = np.zeros(self.batch.samples)
        self.ceiling = np.zeros(self.batch.samples)
        """The bound that needed no search."""
        self.on_paths = np.full(self.batch.samples, self.on_off)
        """Whether the sample is searched with the path bound, and not the envelope bound."""
        self.reported = 0
        self._writing = threading.Lock()

    def unfinished(self, among: Samples | None = None) -> Samples:
        return np.flatnonzero(~self.searched) if among is None else among[~self.searched[among]]

    def problem(self, at: Samples | slice) -> Normalised:
        if not isinstance(at, slice) and len(at) > 1 and (np.diff(at) == 1).all():
            at = slice(at[0], at[-1] + 1)  # which saves a copy of the gains
        problem = normalised(self.batch, at)
        if self.objective.snr_gap != 1:
            np.divide(problem.direct, self.objective.snr_gap, out=problem.direct)
            problem.weights[problem.direct < NEGLIGIBLE] = 0
        return problem

    def start(self, *, bound_roots: bool, keep_going: Callable[[], bool] = always) -> None:
        """Begin every sample with a greedy point and a bound that needs no search."""

        def task(chunk: slice) -> Iterator[int]:
            if not keep_going():
                return
            problem, at = self.problem(chunk), np.arange(chunk.start, chunk.stop)
            alone = self._rates_alone(chunk, problem.direct)
            self._set_allowance(chunk, problem, alone)
            if self.cap < math.inf:
                alone = self._rates_alone(chunk, np.minimum(problem.direct, self.cap))
            self.upper[chunk] = alone.sum(-1) * (1 + self.margin)
            if bound_roots:
                self.accept(at, _root_bound(problem) * problem.unit + self.allowance[chunk])
            self.ceiling[chunk] = self.upper[chunk]
            self.restart(at, problem, np.zeros(problem.direct.shape))
            yield 0

        run_in_chunks(task, self.batch.samples, self.batch.users, self.advance)

    def start_from(self, other: "Brackets") -> None:
        """Begin with copies of what is known about the same batch."""
        self.fractions[:], self.rate[:], self.upper[:] = other.fractions, other.rate, other.upper
        self.searched[:], self.on_paths[:] = other.searched, other.on_paths
        self.allowance[:], self.ceiling[:] = other.allowance, other.ceiling

    def crowded(self, samples: Samples) -> Samples:
        """Those whose best point shares the channel among many links, as path loss makes it do."""
        if self.batch.users < CROWDED_FROM_USERS:
            return samples[:0]
        powers = self.fractions[samples]
        if self.on_off:
            return np.compress((powers > 0).sum(-1) >= CROWD_OF_SWITCHES, samples)
        return np.compress(((powers > 0) & (powers < 1)).sum(-1) >= CROWD, samples)

    def use_paths(self, samples: Samples) -> None:
        """Search these samples with the path bound from now on."""
        new = samples[~self.on_paths[samples]]

        def task(chunk: slice) -> Iterator[int]:
            at, problem = new[chunk], self.problem(new[chunk])
            self._set_allowance(at, problem, self._rates_alone(at, REACH * problem.direct))
            self.on_paths[at] = True
            yield 0

        if len(new):
            run_in_chunks(task, len(new), self.batch.users, self.advance)

    def accept(self, at: Samples, bounds: Floats) -> None:
        """Keep each of these valid bounds that is lower than the one in hand."""
        with self._writing:
            self.upper[at] = np.minimum(self.upper[at], bounds)

    def report(self, finished: int) -> None:
        self.reported += finished
        self.advance(finished)

    def restart(self, at: Samples, problem: Normalised, fractions: Floats) -> None:
        """Go on greedily from these on/off powers, and then as `try_points` does."""
        greedy_schedules(problem.direct, problem.cross, problem.weights, fractions)
        self.try_points(at, problem, fractions)

    def try_points(
        self, at: Samples, problem: Normalised, fractions: Floats, held: int = -1
    ) -> None:
        """Polish these powers, and keep those that beat the best so far."""
        rates = self.polish(problem, fractions, held) * problem.unit
        better = rates > self.rate[at]
        self.fractions[at[better]], self.rate[at[better]] = fractions[better], rates[better]

    def polish(self, problem: Normalised, fractions: Floats, held: int = -1) -> Floats:
        """Improve `fractions` in place by local steps, and return their normalised rates."""
        direct, cross, weights, _ = problem
        rates = np.empty(len(direct))
        if self.on_off:
            flip_all(direct, cross, weights, self.cap, held, fractions, rates)
        else:
            climb_all(direct, cross, weights, fractions, rates)
        return rates

    def _rates_alone(self, at: Samples | slice, snr: Floats) -> Floats:
        return self.batch.weights[at] * np.log1p(snr) / NATS_PER_BIT

    def _set_allowance(self, at: Samples | slice, problem: Normalised, alone: Floats) -> None:
        silenced = (alone * (problem.weights == 0)).sum(-1)
        self.allowance[at] = ALLOWANCE_IN_MARGINS * self.margin * alone.sum(-1) + silenced


def _root_bound(problem: Normalised) -> Floats:
    """Some user is at full power, and the others hear at least that one."""
    rates = np.log1p(problem.direct[:, :, None] / (1 + problem.cross))
    bounds = np.einsum("nk,nkj->nj", problem.weights, rates)
    return np.asarray(bounds.max(-1, where=problem.weights > 0, initial=0))
