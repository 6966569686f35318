"""One branch-and-bound search of each of many samples, with the results written as they come."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.normalised import Normalised
from powerproof.numerics.solvers.sum_rate import search as envelopes
from powerproof.numerics.solvers.sum_rate.brackets import Brackets, Samples, always
from powerproof.numerics.solvers.sum_rate.paths import search as paths
from powerproof.numerics.solvers.sum_rate.search import SAMPLE, SPENT, SearchState
from powerproof.numerics.solvers.threads import run_in_chunks

NO_QUOTA = 2**62
OPERATIONS_PER_RUN = 4_000_000
"""A few milliseconds: how long a thread stays out of reach of the clock and of Ctrl-C."""
UNHURRIED_FACTOR = 5


def sweep(
    brackets: Brackets,
    samples: Samples,
    floors: Floats | None = None,
    quota: int = NO_QUOTA,
    keep_going: Callable[[], bool] = always,
    haste: Callable[[int], float] = lambda spent: 0.0,
) -> Floats:
    """Try to bring each upper bound within the tolerance, or only down to its floor.

    Given the boxes spent on a sample so far, `haste` says how far to go back from its floor (0)
    towards its present bound (1). Returns the bounds proved, which are infinite where it gave up.
    """
    proved = np.full(len(samples), np.inf)
    wanted = np.zeros(len(samples)) if floors is None else floors

    def task(chunk: slice, places: Samples) -> Iterator[int]:
        if keep_going():
            mine = places[chunk]
            searches = _Searches(brackets, samples[mine], wanted[mine], quota)
            while searches.passed < len(mine) and keep_going():
                new = searches.run()
                proved[mine[new]], finished = searches.write_back(new)
                searches.retreat(haste(int(searches.memory.cursor[SPENT])))
                yield finished

    for on_paths in False, True:
        places = np.flatnonzero(brackets.on_paths[samples] == on_paths)
        if len(places):
            users = brackets.batch.users
            run_in_chunks(partial(task, places=places), len(places), users, brackets.report)
    return proved


class _Searches:
    """One thread's samples, which all use one kernel, in normalised units."""

    def __init__(self, brackets: Brackets, at: Samples, floors: Floats, quota: int) -> None:
        self.brackets, self.at, self.floors, self.quota = brackets, at, floors, quota
        self.problem, self.on_paths = brackets.problem(at), brackets.on_paths[at[0]]
        self.allowance, self.boxes_before = brackets.allowance[at], brackets.boxes[at]
        users, unit = brackets.batch.users, self.problem.unit
        self.memory = (paths if self.on_paths else envelopes).scratch(users)
        operations = OPERATIONS_PER_RUN * (UNHURRIED_FACTOR if quota == NO_QUOTA else 1)
        self.run_length = 1 + operations // (users * (users + 20))
        self.state = SearchState(
            # Rounding can hold a bound up, so a gap near zero might never be reached.
            gaps=np.maximum(brackets.tol - 1.05 * self.allowance, self.allowance / 8) / unit,
            powers=brackets.fractions[at],
            rates=brackets.rate[at] / unit,
            thresholds=floors / unit,
            boxes=np.zeros(len(at), dtype=np.int64),
        )
        self.passed = 0

    def run(self) -> slice:
        """Search for a few milliseconds, and return the samples whose search ended."""
        brackets, state = self.brackets, self.state
        given = self.problem, state, brackets.margin, self.quota, self.run_length, self.memory
        if not self.on_paths:
            envelopes.search(*given)
        elif (improved := paths.search(*given, brackets.on_off, brackets.cap)) >= 0:
            one = slice(improved, improved + 1)
            problem = Normalised(*(field[one] for field in self.problem))
            state.rates[one] = brackets.polish(problem, state.powers[one])
        before, self.passed = self.passed, int(self.memory.cursor[SAMPLE])
        return slice(before, self.passed)

    def write_back(self, ended: slice) -> tuple[Floats, int]:
        """Returns the bounds proved for those samples, and how many need no further search."""
        brackets, at, unit = self.brackets, self.at, self.problem.unit
        gaps, powers, rates, thresholds, boxes = self.state
        touched = slice(ended.start, ended.stop + 1)
        brackets.fractions[at[touched]] = powers[touched]
        brackets.rate[at[touched]] = rates[touched] * unit[touched]
        brackets.boxes[at[touched]] = self.boxes_before[touched] + boxes[touched]
        brackets.boxes[at[ended.stop : touched.stop]] += self.memory.cursor[SPENT]
        proved = thresholds[ended] * unit[ended] + self.allowance[ended]
        brackets.accept(at[ended], proved)
        closed = (
            thresholds[ended] <= rates[ended] + gaps[ended] + self.allowance[ended] / unit[ended]
        )
        brackets.searched[at[ended]] = finished = closed | (self.quota == NO_QUOTA)
        return proved, int(finished.sum())

    def retreat(self, share: float) -> None:
        """Raise the threshold of the sample at hand. What was discarded so far is below it too."""
        n, thresholds = self.passed, self.state.thresholds
        if share > 0 and n < len(self.at):
            floor = self.floors[n] + share * (self.brackets.upper[self.at[n]] - self.floors[n])
            thresholds[n] = max(thresholds[n], floor / self.problem.unit[n])
