"""Closing the intervals while a search without a time limit runs on.

That search bounds nothing until it ends. So now and then a copy of the problem is worked on against
a time limit, for the sake of `watch` and Ctrl-C. A sample that finishes shows no trace of this.
"""

import time

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.time_sharing import share_time

FIRST_WAIT = 1.0
"""Seconds before the first look. Each later wait is twice as long."""
SHARE_IF_STUCK = 0.3
SHARE_OTHERWISE = 0.02
"""A look lasts this share of the wait before it, and longer if watched while none finishes."""


class Outlook:
    """Stands in for `brackets.advance`, and so is called often on the calling thread."""

    def __init__(self, brackets: Brackets, *, watched: bool) -> None:
        self.brackets, self.advance, self.watched = brackets, brackets.advance, watched
        self.wait, self.since, self.stuck = FIRST_WAIT, time.monotonic(), True

    def __call__(self, finished: int) -> None:
        self.advance(finished)
        self.stuck &= not finished
        if time.monotonic() - self.since >= self.wait:
            share = SHARE_IF_STUCK if self.stuck and self.watched else SHARE_OTHERWISE
            self._look(self.wait * share)
            self.wait, self.since, self.stuck = 2 * self.wait, time.monotonic(), True

    def _look(self, seconds: float) -> None:
        real, samples = self.brackets, self.brackets.unfinished()

        def publish(values: Floats, uppers: Floats) -> None:
            # With this much added, the bound of a finished search is always the lower one.
            real.accept(samples, (uppers + real.tol + 2 * copy.allowance)[samples])

        shared = Search(real.batch, real.objective, real.tol, None, self._pass_on, publish)
        copy = Brackets(shared)
        copy.start_from(real)
        try:
            share_time(copy, time.monotonic() + seconds)
        finally:
            publish(shared.value, shared.upper)

    def _pass_on(self, finished: int) -> None:
        self.advance(0)
