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
    """The powers with the highest weighted sum rate, found by branch and bound.

    The true optimum always lies between the result's `rate` and `upper`, rounding included. The
    cost grows exponentially with the number of users K.

    Args:
        gains: Power gains, of shape (K, K) or (N, K, K) for N channels. `gains[k, j]` is from
            transmitter j to receiver k.
        noise, p_max, weights: The noise power, the power limit and the weight of each link's rate.
            Each is one number, one for each user, or an (N, K) array.
        tol: The search stops when `upper - rate` is at most this, in bit/s/Hz.
        time_limit: Seconds for the whole call, apart from compilation. Easy samples finish, and the
            hard ones share the rest equally. Those still get valid bounds, but `converged` is False
            for them. Every sample gets a greedy point and a first bound, even after the limit.
        advance: Is called with the number of samples just finished, as for a progress bar.

    Returns:
        An `Optimum`.

    >>> best = optimum([[1, 10], [10, 3]])
    >>> print(best.powers, round(best.rate, 6), best.converged)
    [0. 1.] 2.0 True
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
