"""The global optimum of the weighted sum rate, with a bound that proves it."""

import math
import time
from functools import cache

from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers.brackets import Brackets
from powerproof.numerics.solvers.normalised import require_moderate
from powerproof.numerics.solvers.results import Optimum
from powerproof.numerics.solvers.threads import log_when_slow
from powerproof.numerics.solvers.time_sharing import share_time
from powerproof.progress import Advance

MAX_OPTIMUM_USERS = 1000
RESTARTS_PAY_FROM = 20
EASY_BOXES_PER_USER = 16
"""With that many users, and more boxes than these, a better first point pays for itself."""


def optimum(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    tol: float = 1e-2,
    time_limit: float | None = None,
    *,
    advance: Advance | None = None,
) -> Optimum:
    """The best powers, by branch and bound: `rate <= true optimum <= upper`, rounding included.

    The search stops when `upper - rate <= tol`, in bit/s/Hz. Its cost grows exponentially with K.

    `time_limit` is in seconds, for the whole call apart from compilation. Easy samples finish, and
    the hard ones share the rest equally. Those still get a valid interval, and `converged` is False
    for them. Every sample gets a greedy point and a first bound, even after the limit has passed.
    """
    batch = instances(gains, noise, p_max, weights)
    require_moderate(batch)
    if batch.users > MAX_OPTIMUM_USERS:
        raise InputError(f"optimum takes at most {MAX_OPTIMUM_USERS} users, not {batch.users}")
    if not 0 < tol < math.inf:
        raise InputError(f"tol must be finite and positive, not {tol}")
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"time_limit must be zero or more seconds, not {time_limit}")

    _load_kernels()
    deadline = time.monotonic() + (math.inf if time_limit is None else time_limit)
    advance = advance or log_when_slow("optimum", batch.samples, "time_limit ends it sooner")
    brackets = Brackets(batch, tol, advance)
    brackets.start(bound_roots=deadline < math.inf)
    if deadline < math.inf:
        share_time(brackets, deadline)
    else:
        if batch.users >= RESTARTS_PAY_FROM:
            brackets.search(brackets.unfinished(), quota=EASY_BOXES_PER_USER * batch.users)
            brackets.improve_points()
        brackets.search(brackets.unfinished())
    advance(batch.samples - brackets.reported)

    rate, upper = brackets.rate, brackets.upper
    fields = brackets.fractions * batch.p_max, rate, upper, upper - rate <= tol, brackets.boxes
    return Optimum(*map(batch.as_given, fields))


@cache
def _load_kernels() -> None:
    """Solve a trivial instance, so that compiling does not eat the caller's time limit."""
    brackets = Brackets(instances([[1]]), 1, lambda finished: None)
    brackets.start(bound_roots=False)
    brackets.search(brackets.unfinished())
