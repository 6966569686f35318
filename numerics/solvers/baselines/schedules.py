"""Simple policies to compare against. Each transmitter is either silent or at its limit."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics import formulas
from powerproof.numerics.instances import Floats, Instances, instances
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.baselines import exhaustive
from powerproof.numerics.solvers.baselines.weighted_mmse import wmmse
from powerproof.numerics.solvers.lanes import WIDTH
from powerproof.numerics.solvers.normalised import normalised, require_moderate
from powerproof.numerics.solvers.results import Allocation
from powerproof.numerics.solvers.sum_rate.local_search import greedy_schedules
from powerproof.numerics.solvers.threads import log_when_slow, run_in_chunks
from powerproof.progress import Advance

MAX_EXHAUSTIVE_USERS = 24
SCHEDULES_PER_RUN = 2**22


def full_power(
    gains: ArrayLike, noise: ArrayLike = 1, p_max: ArrayLike = 1, weights: ArrayLike = 1
) -> Allocation:
    """Every transmitter at its limit, as an `Allocation`. The arguments are those of `optimum`.

    >>> full_power([[1, 10], [10, 2]], p_max=2).powers.tolist()
    [2.0, 2.0]
    """
    return _allocate(instances(gains, noise, p_max, weights), lambda chunk: np.ones(1))


def strongest_link(
    gains: ArrayLike, noise: ArrayLike = 1, p_max: ArrayLike = 1, weights: ArrayLike = 1
) -> Allocation:
    """Only the link whose weighted rate is highest when it is alone.

    The arguments are those of `optimum`, and the result is an `Allocation`.

    >>> strongest_link([[1, 10], [10, 2]]).powers.tolist()
    [0.0, 1.0]
    """
    batch = instances(gains, noise, p_max, weights)

    def schedule(chunk: slice) -> Floats:
        snr = batch.gains[chunk].diagonal(0, 1, 2) * batch.p_max[chunk] / batch.noise[chunk]
        strongest = (batch.weights[chunk] * np.log1p(snr)).argmax(-1)
        return np.asarray(np.arange(batch.users) == strongest[:, None], dtype=np.float64)

    return _allocate(batch, schedule)


def greedy(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    advance: Advance | None = None,
) -> Allocation:
    """From silence, switch on the link that raises the rate most, until none raises it.

    The arguments are those of `optimum`, and the result is an `Allocation`.

    >>> greedy([[1, 0, 0], [0, 1, 10], [0, 10, 2]]).powers.tolist()
    [1.0, 0.0, 1.0]
    """
    batch = instances(gains, noise, p_max, weights)

    def schedule(chunk: slice) -> Floats:
        problem = normalised(batch, chunk)
        on = np.zeros(problem.direct.shape)
        greedy_schedules(problem.direct, problem.cross, problem.weights, on)
        return on

    return _allocate(batch, schedule, advance)


def exhaustive_on_off(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    advance: Advance | None = None,
) -> Allocation:
    """The best of all 2^K on/off schedules. The true optimum can be higher.

    It takes up to 24 users. The arguments are those of `optimum`, and it returns an `Allocation`.

    >>> exhaustive_on_off([[1, 10], [10, 2]]).powers.tolist()
    [0.0, 1.0]
    """
    batch = instances(gains, noise, p_max, weights)
    if batch.users > MAX_EXHAUSTIVE_USERS:
        raise InputError(
            f"exhaustive search takes at most {MAX_EXHAUSTIVE_USERS} users, not {batch.users}; "
            "the optimum with on/off powers takes more"
        )

    def schedule(chunk: slice) -> Floats:
        problem, memory = normalised(batch, chunk), exhaustive.scratch(batch.users)
        on = np.empty(problem.direct.shape)
        exhaustive.best_schedules(problem.direct, problem.cross, problem.weights, on, memory)
        return on

    return _allocate(batch, schedule, advance, max(WIDTH, SCHEDULES_PER_RUN >> batch.users))


def fplinq(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    steps: int = 100,
    advance: Advance | None = None,
) -> Allocation:
    """Shen and Yu's link scheduler: relax, iterate `steps` times from full power, and round.

    With single antennas, its fractional-programming update is the WMMSE step. The last step picks
    the better end of a surrogate 2 a sqrt(x) - b x for each link. That is x = 1 when 2 a > b,
    which is when the relaxed update (a / b)^2 exceeds 1/4.

    The other arguments are those of `optimum`, and the result is an `Allocation`.

    >>> fplinq([[1, 10], [10, 2]]).powers.tolist()
    [0.0, 1.0]
    """
    batch = instances(gains, noise, p_max, weights)
    parts = batch.gains, batch.noise, batch.p_max, batch.weights
    relaxed = wmmse(*parts, tol=0, max_iter=steps, advance=advance).powers
    return _allocate(batch, lambda at: np.where(relaxed[at] > batch.p_max[at] / 4, 1.0, 0.0))


def _allocate(
    batch: Instances,
    schedule: Callable[[slice], Floats],
    advance: Advance | None = None,
    at_once: int | None = None,
) -> Allocation:
    """Score the fractions of `p_max` that `schedule` gives, for a few samples `at_once`."""
    require_moderate(batch)
    powers, rate = np.empty(batch.noise.shape), np.empty(batch.samples)

    def task(chunk: slice) -> Iterator[int]:
        size = at_once or chunk.stop - chunk.start
        for first in range(chunk.start, chunk.stop, size):
            at = slice(first, min(first + size, chunk.stop))
            powers[at] = schedule(at) * batch.p_max[at]
            parts = batch.gains[at], powers[at], batch.noise[at], batch.weights[at]
            rate[at] = formulas.sum_rate(*parts, log1p=np.log1p) / NATS_PER_BIT
            yield at.stop - at.start

    advance = advance or log_when_slow("schedule", batch.samples, "still running")
    run_in_chunks(task, batch.samples, batch.users, advance)
    return Allocation(batch.as_given(powers), batch.as_given(rate))
