"""The passes of branch and bound over a batch, each with a larger quota of boxes for a sample."""

import math
import time
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.constrained.boxes import empty_box, empty_heap
from powerproof.numerics.solvers.constrained.packing import Packed
from powerproof.numerics.solvers.constrained.relaxation import HELPS_FROM_USERS, borrow_bounds
from powerproof.numerics.solvers.constrained.tree import PROGRESS, SAMPLE, Settings, explore
from powerproof.numerics.solvers.feasibility.links import Links
from powerproof.numerics.solvers.feasibility.screening import load_elimination, screen, sweep
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.threads import seconds_compiling

MAX_CONSTRAINED_USERS = 200
NO_QUOTA = 2**60
EASY_QUOTA = 20_000
"""With no time limit, all samples get this many boxes before any gets more."""
QUOTA_GROWTH = 8
OWN_SHARE, BORROWED_SHARE = 0.2, 0.7
"""The share of the time for easy samples to end in, and of the rest for the plain problem."""
OPERATIONS_PER_RUN = 2_000_000
"""A few milliseconds: how long a thread stays out of reach of the clock and of Ctrl-C."""


def solve(search: Search) -> None:
    if search.batch.users > MAX_CONSTRAINED_USERS:
        raise InputError(
            f"the solver for the {search.objective.description} takes at most "
            f"{MAX_CONSTRAINED_USERS} users, not {search.batch.users}"
        )
    _load_kernel()
    if search.objective.min_rate is not None and not search.objective.on_off:
        load_elimination()
    deadline = search.start_clock()
    screen(search, deadline)
    if search.time_limit is None or deadline == math.inf:
        _run_pass(search, EASY_QUOTA, deadline)
        _run_pass(search, NO_QUOTA, deadline)
        return
    _run_pass(search, 1, math.inf)
    if search.batch.users >= HELPS_FROM_USERS:
        _share_time(search, deadline - (1 - OWN_SHARE) * search.time_limit)
        compiled_before = seconds_compiling()
        borrow_bounds(search, BORROWED_SHARE * (deadline - time.monotonic()))
        deadline += seconds_compiling() - compiled_before
    _share_time(search, deadline)


def _share_time(search: Search, deadline: float) -> None:
    """Each pass starts afresh from the best points, so the last one gets most of the time."""
    quota = QUOTA_GROWTH
    while not search.finished.all() and time.monotonic() < deadline:
        started, before = time.monotonic(), search.iterations.sum()
        _run_pass(search, quota, deadline)
        now = time.monotonic()
        speed = (search.iterations.sum() - before) / max(now - started, 1e-6)
        affordable = (deadline - now) * speed / max((~search.finished).sum(), 1)
        if affordable < 1.3 * quota:
            return
        plenty = affordable > 4 * QUOTA_GROWTH * quota
        quota = QUOTA_GROWTH * quota if plenty else math.ceil(0.9 * affordable)


def _run_pass(search: Search, quota: int, deadline: float) -> None:
    sweep(search, ~search.finished, partial(_explore, search, quota, deadline))


def _explore(search: Search, quota: int, deadline: float, links: Links) -> Iterator[int]:
    if time.monotonic() >= deadline:
        return
    packed, at = Packed(search, links), links.at
    samples, rows, users = packed.problem.rows.shape
    unit, slack = packed.unit * (1 + 4 * links.margin), packed.ignored
    progress, points = np.zeros(samples, PROGRESS), packed.problem.links["low"].copy()
    # The best point loses a little on its way back into the feasible set.
    progress["gap"] = 0.99 * search.tol / unit - slack
    progress["value"], progress["upper"] = search.value[at] / unit, search.upper[at] / packed.unit
    on_off, costly = search.objective.on_off, search.objective.name == "energy-efficiency"
    run_length = 1 + OPERATIONS_PER_RUN // (users * (users + rows + 20))
    settings = Settings(on_off, not (on_off or costly), links.margin, quota, run_length)
    heap, box, cursor = (
        empty_heap(users, rows, quota),
        empty_box(users, rows),
        np.zeros(2, np.int64),
    )
    passed, offered, before = 0, progress["value"].copy(), search.iterations[at]
    while passed < samples and time.monotonic() < deadline:
        explore(packed.problem, progress, points, settings, heap, box, cursor)
        new = slice(passed, int(cursor[SAMPLE]) + 1)
        passed, news = new.stop - 1, progress[new]
        if (news["value"] > offered[new]).any():
            packed.offer(new, points[new])
            offered[new] = news["value"]
        upper = (news["upper"] + slack[new]) * unit[new]
        search.upper[at[new]] = np.minimum(search.upper[at[new]], upper)
        search.iterations[at[new]] = before[new] + news["boxes"]
        search.finished[at[new]] = news["complete"]
        yield int(news["complete"].sum())


@cache
def _load_kernel() -> None:
    """Solve a trivial instance, so that compiling does not eat the caller's time limit."""
    search = Search(instances([[1]]), Objective(total_power=1), tol=1)
    screen(search, math.inf)
    _run_pass(search, 1, math.inf)
