"""Either kind of fairness with on/off powers, where only two schedules matter.

A silent user that counts makes the value as low as it can be: 0 or -inf. So all such users are on,
and any other is on only if it has a minimum rate. If that schedule is infeasible, every feasible
one has the lowest value.
"""

from collections.abc import Iterator

import numpy as np

from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.feasibility.links import Links
from powerproof.numerics.solvers.feasibility.points import offer
from powerproof.numerics.solvers.feasibility.screening import bound_from_rates, screen, sweep
from powerproof.numerics.solvers.interface import Search


def solve(search: Search) -> None:
    screen(search, deadline=np.inf)

    def task(links: Links) -> Iterator[int]:
        schedule = ((links.weights > 0) | (links.floor > 0)).astype(float)
        allowed = offer(search, links, schedule)
        rates = np.log1p(np.minimum(links.sinr(schedule), links.cap)) / NATS_PER_BIT
        search.upper[links.at] = bound_from_rates(search, links, rates * allowed[:, None])
        search.iterations[links.at], search.finished[links.at] = 1, True
        yield len(links.at)

    sweep(search, ~search.finished, task)
