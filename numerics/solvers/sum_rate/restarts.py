"""Better points for hard samples, from local searches with many starts."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from powerproof.numerics.solvers.sum_rate.brackets import Brackets, Samples, always
from powerproof.numerics.solvers.threads import run_in_chunks


def improve_points(
    brackets: Brackets, samples: Samples, keep_going: Callable[[], bool] = always
) -> None:
    """Start again from full power, then from each link, best first.

    A schedule is also started again from the best one so far, with each link flipped in turn.
    """
    users = brackets.batch.users

    def restart(chunk: slice, rank: int) -> Iterator[int]:
        if keep_going():
            problem = brackets.problem(samples[chunk])
            on = problem.weights > 0
            if rank >= 0:
                order = np.argsort(-problem.weights * np.log1p(problem.direct))
                on &= np.arange(users) == order[:, rank, None]
            brackets.restart(samples[chunk], problem, on.astype(float))
        yield 0

    def flip(chunk: slice, link: int) -> Iterator[int]:
        if keep_going():
            problem, on = brackets.problem(samples[chunk]), brackets.fractions[samples[chunk]]
            on[:, link] = (on[:, link] == 0) & (problem.weights[:, link] > 0)
            brackets.try_points(samples[chunk], problem, on, held=link)
        yield 0

    tasks = [partial(restart, rank=rank) for rank in range(-1, users)]
    if brackets.on_off:
        flips = [partial(flip, link=link) for link in range(users)]
        tasks = flips + tasks + 2 * flips
    for task in tasks:
        if len(samples) and keep_going():
            run_in_chunks(task, len(samples), users, brackets.advance)
