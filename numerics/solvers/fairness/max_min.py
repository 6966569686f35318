"""The highest least rate, by bisection with secant steps.

Every weighted rate is at least t exactly if each link has a certain SINR. If the least powers for
those SINRs are beyond the limits, t is an upper bound. `least_powers` rounds towards that proof.
"""

import itertools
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
CAUTION = 0.99
"""Just above the optimum no powers may be enough, so the search closes in from below."""
HIGHEST_LOAD = 1e30
"""A higher load means that no powers are enough, which says nothing of where the root is."""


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
    low = np.maximum(high * LOWEST_SHARE, search.value[links.at] / 1000)
    best = search.fractions[links.at]
    secant = _Secant(links)
    for step in itertools.count():
        middle = np.sqrt(low) * np.sqrt(high)
        wanted = np.clip(search.tol / 4, high * 2.0**-49, high * RELATIVE_GAP)
        going = (high - low > wanted) & (low < middle) & (middle < high)
        if not going.any() or time.monotonic() >= deadline:
            break
        # A guess is kept off the ends, so that a good one closes the interval from both sides.
        guess = low + CAUTION * (secant.root() - low)
        trusted = (low - wanted < guess) & (guess < high) & (step % 6 != 5)
        tried = np.where(trusted, np.clip(guess, low + wanted / 2, high - wanted / 2), middle)
        tried = np.where(going, tried, middle)

        sinr = np.expm1(tried[:, None] * NATS_PER_BIT / links.weights)
        # A sample that is done needs nothing, which makes its elimination quick.
        x = least_powers(links, np.maximum(sinr, floor) * going[:, None])
        load = links.load(x)
        secant.add(tried, load)
        too_high = beyond_limits(links, x) if proving else load > 1
        high = np.where(going & too_high, tried, high)
        low = np.where(going & ~too_high, tried, low)
        best[going & ~too_high] = x[going & ~too_high]
        search.iterations[links.at] += going
        if proving:
            search.upper[links.at] = high
        yield 0
    return best


class _Secant:
    """Guesses the value at which the load is 1, since 1 / load is nearly linear in 1 / SINR."""

    def __init__(self, links: Links) -> None:
        self.nats = NATS_PER_BIT / links.weights.min(-1)
        self.older = self.newer = np.full((2, len(self.nats)), np.nan)

    def add(self, value: Floats, load: Floats) -> None:
        with np.errstate(all="ignore"):
            point = 1 / np.stack([np.expm1(value * self.nats), load])
        solvable = load < HIGHEST_LOAD
        self.older = np.where(solvable, self.newer, self.older)
        self.newer = np.where(solvable, point, self.newer)

    def root(self) -> Floats:
        (x0, y0), (x1, y1) = self.older, self.newer
        with np.errstate(all="ignore"):
            return np.asarray(np.log1p(1 / (x1 + (1 - y1) * (x1 - x0) / (y1 - y0))) / self.nats)
