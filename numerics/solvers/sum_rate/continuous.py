"""The sum rate over powers anywhere between 0 and their limits."""

import math
from functools import cache

from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import SUM_RATE
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.time_sharing import share_time

RESTARTS_PAY_FROM = 20
EASY_BOXES_PER_USER = 16
"""With that many users, and more boxes than these, a better first point pays for itself."""


def solve(search: Search) -> None:
    _load_kernels()
    deadline = search.start_clock()
    brackets, users = Brackets(search), search.batch.users
    brackets.start(bound_roots=deadline < math.inf)
    if deadline < math.inf:
        share_time(brackets, deadline)
        return
    if users >= RESTARTS_PAY_FROM:
        brackets.search(brackets.unfinished(), quota=EASY_BOXES_PER_USER * users)
        brackets.improve_points()
    brackets.search(brackets.unfinished())


@cache
def _load_kernels() -> None:
    """Solve a trivial instance, so that compiling does not eat the caller's time limit."""
    brackets = Brackets(Search(instances([[1]]), SUM_RATE, tol=1))
    brackets.start(bound_roots=False)
    brackets.search(brackets.unfinished())
