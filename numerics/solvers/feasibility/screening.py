"""The first pass of each solver: a bound that needs no search, and a verdict on feasibility."""

import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache

import numpy as np

from powerproof.numerics.instances import Floats, instances
from powerproof.numerics.objectives import SUM_RATE
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.feasibility.exact import carries
from powerproof.numerics.solvers.feasibility.least_powers import (
    beyond_limits,
    least_powers,
    with_spare,
)
from powerproof.numerics.solvers.feasibility.links import Flags, Links, links_of
from powerproof.numerics.solvers.feasibility.points import offer, rounded
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.threads import run_in_chunks

ALWAYS_SCREENED_USERS = 200
"""Feasibility takes K^3 / 3 steps. With more users than this, the time limit applies to it."""


def screen(search: Search, deadline: float) -> None:
    """Afterwards each sample is finished or has feasible powers, unless time ran out."""

    def task(links: Links) -> Iterator[int]:
        search.upper[links.at] = ceiling(search, links)
        in_time = search.batch.users <= ALWAYS_SCREENED_USERS or time.monotonic() < deadline
        if search.objective.min_rate is not None and in_time:
            _decide(search, links)
        yield int(search.finished[links.at].sum())

    sweep(search, np.ones(search.batch.samples, dtype=bool), task)


def sweep(search: Search, chosen: Flags, task: Callable[[Links], Iterator[int]]) -> None:
    """Run `task` on the chosen samples, in chunks and on threads. It yields how many it ends."""
    at = np.flatnonzero(chosen)
    run_in_chunks(
        lambda chunk: task(links_of(search, at[chunk])), len(at), search.batch.users, search.report
    )


def ceiling(search: Search, links: Links) -> Floats:
    """The objective if no link heard another, and power were free."""
    rates = np.log1p(np.minimum(links.direct, links.cap)) / NATS_PER_BIT
    return bound_from_rates(search, links, rates)


def bound_from_rates(search: Search, links: Links, rates: Floats) -> Floats:
    """No powers with at most these rates, give or take rounding, have a higher value."""
    value = search.objective.value_of_rates(rates, np.zeros(rates.shape), links.weights)
    if search.objective.name != "proportional-fair":
        return np.asarray(value * (1 + links.margin))
    sizes = 1 + np.abs(np.log(np.where(rates > 0, rates, 1)))
    return np.asarray(value + links.margin * (links.weights * sizes).sum(-1))


@cache
def load_elimination() -> None:
    """Compile it now, so that it does not eat the caller's time limit."""
    links = links_of(Search(instances([[1]]), SUM_RATE, tol=1), np.arange(1))
    least_powers(links, links.floor)


def _decide(search: Search, links: Links) -> None:
    impossible = _above_cap(search, links)
    search.infeasible[links.at[impossible]] = True
    rest = links.take(~impossible)
    if search.objective.on_off:
        # The users with a minimum rate must be on, and any other only does them harm.
        impossible = ~offer(search, rest, (rest.floor > 0).astype(float))
    else:
        least = least_powers(rest, rest.floor)
        impossible = beyond_limits(rest, least)
        hopeful, least = rest.take(~impossible), least[~impossible]
        found = offer(search, hopeful, least_powers(hopeful, with_spare(hopeful, hopeful.floor)))
        close, least = hopeful.take(~found), least[~found]
        for x in close.scaled_to_limits(least), rounded(least):
            offer(search, close, x)
    search.infeasible[rest.at[impossible]] = True
    search.finished[links.at] = ~search.feasible[links.at]


def _above_cap(search: Search, links: Links) -> Flags:
    """Whether a minimum rate is more than the cap allows."""
    objective = search.objective
    above = links.floor > links.cap * (1 + links.margin)
    if objective.sinr_cap is not None:
        close = ~above & (links.floor > links.cap * (1 - links.margin))
        rates = search.min_rate[links.at]
        for rate in np.unique(rates[close]):
            above[rates == rate] = not carries(objective, Fraction(objective.sinr_cap), rate)
    return np.asarray(above.any(-1))
