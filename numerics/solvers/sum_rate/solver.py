"""The sum rate, over powers that are on/off or anywhere between 0 and their limits."""

import math

from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.sum_rate import loading
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.outlook import Outlook
from powerproof.numerics.solvers.sum_rate.restarts import improve_points
from powerproof.numerics.solvers.sum_rate.sweeps import sweep
from powerproof.numerics.solvers.sum_rate.time_sharing import share_time

RESTARTS_PAY_FROM = 20
EASY_BOXES_PER_USER = 16
"""With that many users, and more boxes than these, a better first point pays for itself.

With fewer users, the path bound ends a search of continuous powers no sooner than the other one.
"""


def solve(search: Search) -> None:
    """Only on/off powers may have an SINR cap, and neither kind any other constraint."""
    loading.search(on_off=search.objective.on_off, on_paths=False)
    deadline = search.start_clock()
    brackets, users = Brackets(search), search.batch.users
    brackets.start(bound_roots=deadline < math.inf)
    if deadline < math.inf:
        share_time(brackets, deadline)
        return
    brackets.advance = Outlook(brackets, watched=search.is_watched)
    if users >= RESTARTS_PAY_FROM:
        sweep(brackets, brackets.unfinished(), quota=EASY_BOXES_PER_USER * users)
        hard = brackets.unfinished()
        improve_points(brackets, hard)
        brackets.use_paths(brackets.crowded(hard))
    sweep(brackets, brackets.unfinished())
