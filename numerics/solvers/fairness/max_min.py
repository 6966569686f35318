"""The highest least rate, by bisection.

Every weighted rate is at least t exactly if each link has a certain SINR. If the least powers for
those SINRs are beyond the limits, t is an upper bound. `least_powers` rounds towards that proof.
"""

import time
from collections.abc import Generator, Iterator

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.feasibility.least_powers import (
    beyond_limits,
    least_powers,
    with_spare,
)
from powerproof.numerics.solvers.feasibility.links import Links
from powerproof.numerics.solvers.feasibility.points import offer
from powerproof.numerics.solvers.feasibility.screening import load_elimination, screen, sweep
from powerproof.numerics.solvers.interface import Search

RELATIVE_GAP = 1e-9
"""With many users the least rate is below any usual tolerance, so the search goes on to this."""
LOWEST_SHARE = 1e-70
"""Within the limits on the input, interference cannot take a rate below this share of itself."""


def solve(search: Search) -> None:
    load_elimination()
    deadline = search.start_clock()
    screen(search, deadline)

    def task(links: Links) -> Iterator[int]:
        offer(search, links, links.scaled_to_limits(np.ones(links.direct.shape)))
        reachable = links.take(search.upper[links.at] > 0)
        x = yield from _bisect(search, reachable, deadline, proving=True)
        if search.objective.min_rate is not None:
            # Those powers miss the minimum rates by rounding.
            x = yield from _bisect(search, reachable, deadline, proving=False)
        offer(search, reachable, reachable.scaled_to_limits(x))
        in_time = time.monotonic() < deadline
        search.finished[links.at] = in_time
        yield len(links.at) * in_time

    sweep(search, search.feasible, task)


def _bisect(
    search: Search, links: Links, deadline: float, *, proving: bool
) -> Generator[int, None, Floats]:
    """Returns the least powers of the highest value that is within the limits."""
    floor = links.floor if proving else with_spare(links, links.floor)
    high = search.upper[links.at]
    low, best = high * LOWEST_SHARE, search.fractions[links.at]
    while time.monotonic() < deadline:
        middle = np.sqrt(low) * np.sqrt(high)
        wanted = np.clip(search.tol / 4, high * 2.0**-49, high * RELATIVE_GAP)
        going = (high - low > wanted) & (low < middle) & (middle < high)
        if not going.any():
            break
        sinr = np.expm1(middle[:, None] * NATS_PER_BIT / links.weights)
        x = least_powers(links, np.maximum(sinr, floor))
        too_high = beyond_limits(links, x) if proving else links.load(x) > 1
        high = np.where(going & too_high, middle, high)
        low = np.where(going & ~too_high, middle, low)
        best[going & ~too_high] = x[going & ~too_high]
        search.iterations[links.at] += going
        if proving:
            search.upper[links.at] = high
        yield 0
    return best
