"""The global optimum of an objective, with a bound that proves it."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Name, Objective
from powerproof.numerics.solvers.interface import Search, Solver, Watch, with_gap
from powerproof.numerics.solvers.normalised import LARGEST, require_moderate
from powerproof.numerics.solvers.results import Interrupted, Optimum, Status
from powerproof.numerics.solvers.threads import log_when_slow
from powerproof.progress import Advance

MAX_OPTIMUM_USERS = 1000


def optimum(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    tol: float = 1e-2,
    time_limit: float | None = None,
    *,
    objective: Name = "sum-rate",
    min_rate: ArrayLike | None = None,
    total_power: float | None = None,
    on_off: bool = False,
    snr_gap: float = 1,
    sinr_cap: float | None = None,
    circuit_power: float | None = None,
    inefficiency: float = 1,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Optimum:
    """The powers with the highest value of an objective, by default the weighted sum rate.

    The true optimum always lies between the result's `value` and `upper`, rounding included. For
    the sum rate and energy efficiency, the cost grows exponentially with the number of users K.

    Args:
        gains: Power gains, of shape (K, K) or (N, K, K) for N channels. `gains[k, j]` is from
            transmitter j to receiver k.
        noise, p_max, weights: The noise power, the power limit and the weight of each link's rate.
            Each is one number, one for each user, or an (N, K) array.
        tol: The search stops when `upper - value` is at most this, in the objective's unit.
        time_limit: Seconds for the whole call, apart from compilation. Easy samples finish, and the
            hard ones share the rest equally. Those still get valid bounds, but `converged` is False
            for them. Every sample gets a first bound, even after the limit.
        objective: "sum-rate", "max-min", "proportional-fair" or "energy-efficiency". `Objective`
            gives their formulas.
        min_rate: The least rate of each link in bit/s/Hz, given like `noise`.
        total_power: The most that the powers of one sample may add up to.
        on_off: Whether each power must be 0 or its limit.
        snr_gap, sinr_cap: A link's rate is log2(1 + min(SINR, sinr_cap) / snr_gap). Both are plain
            ratios, not decibels.
        circuit_power, inefficiency: Energy efficiency divides the sum rate by
            circuit_power + inefficiency * sum(powers).
        advance: Is called with the number of samples just finished, as for a progress bar.
        watch: Is called a few times a second with two arrays of N: the best values and the upper
            bounds so far. They are infinite until something is known.

    Returns:
        An `Optimum`. Ctrl-C raises `Interrupted`, which holds what was found until then.

    >>> best = optimum([[1, 10], [10, 3]])
    >>> print(best.powers, round(best.value, 6), best.status)
    [0. 1.] 2.0 optimal
    """
    goal = Objective(
        objective, min_rate, total_power, on_off, snr_gap, sinr_cap, circuit_power, inefficiency
    )
    return maximise(
        goal,
        gains,
        noise,
        p_max,
        weights,
        tol=tol,
        time_limit=time_limit,
        advance=advance,
        watch=watch,
    )


def maximise(
    objective: Objective,
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    tol: float = 1e-2,
    time_limit: float | None = None,
    advance: Advance | None = None,
    watch: Watch | None = None,
) -> Optimum:
    """`optimum`, for settings that are held in an `Objective`. Its bandwidth plays no part.

    >>> print(round(maximise(Objective(snr_gap=3), [[1, 10], [10, 3]]).value, 6))
    1.0
    """
    batch = instances(gains, noise, p_max, weights)
    require_moderate(batch)
    if batch.users > MAX_OPTIMUM_USERS:
        raise InputError(f"optimum takes at most {MAX_OPTIMUM_USERS} users, not {batch.users}")
    if not 0 < tol < math.inf:
        raise InputError(f"tol must be finite and positive, not {tol}")
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"time_limit must be zero or more seconds, not {time_limit}")
    if objective.snr_gap != 1 and _is_bare_sum_rate(objective):
        batch, objective = with_gap(batch, objective.snr_gap), replace(objective, snr_gap=1)
    elif objective.snr_gap < 1:
        with_gap(batch, objective.snr_gap)
    if (total := objective.spendable) is not None:
        # A limit above the total cannot be reached, so it can be lowered without loss.
        lowered = np.where(batch.p_max <= total, batch.p_max, 0 if objective.on_off else total)
        batch = replace(batch, p_max=lowered)

    dearest = objective.inefficiency * float(batch.p_max.max(initial=0))
    if dearest > LARGEST * (objective.circuit_power or math.inf):
        raise InputError(
            f"inefficiency * p_max / circuit_power must be at most {LARGEST:g}; check the units"
        )

    advance = advance or log_when_slow("optimum", batch.samples, "time_limit ends it sooner")
    search = Search(batch, objective, tol, time_limit, advance, watch)
    try:
        _solver(objective)(search)
        search.report(batch.samples - search.reported)
    except KeyboardInterrupt:
        raise Interrupted(_result(search, interrupted=True)) from None
    return _result(search, interrupted=False)


def _solver(objective: Objective) -> Solver:
    """Each family is imported, and so compiled, only when it is used."""
    if _is_bare_sum_rate(replace(objective, sinr_cap=None) if objective.on_off else objective):
        from powerproof.numerics.solvers.sum_rate import solver

        return solver.solve
    if objective.name in ("sum-rate", "energy-efficiency"):
        from powerproof.numerics.solvers.constrained import passes

        return passes.solve
    from powerproof.numerics.solvers.fairness import max_min, on_off, proportional

    if objective.on_off:
        return on_off.solve
    return max_min.solve if objective.name == "max-min" else proportional.solve


def _is_bare_sum_rate(objective: Objective) -> bool:
    """Whether it has none of the settings under which the sum-rate search's rules are false."""
    settings = objective.min_rate, objective.total_power, objective.sinr_cap
    return objective.name == "sum-rate" and all(setting is None for setting in settings)


def _result(search: Search, *, interrupted: bool) -> Optimum:
    batch, objective = search.batch, search.objective
    feasible = search.feasible
    powers = search.fractions * batch.p_max
    rate, value = search.value, search.value.copy()
    # An interrupt can fall between the writing of a point and of its value.
    if interrupted or not _is_bare_sum_rate(objective):
        powers[~feasible] = 0
        rates = objective.rates(batch.gains, powers, batch.noise)
        rate = (batch.weights * rates).sum(-1)
        value = np.where(feasible, objective.value_of_rates(rates, powers, batch.weights), -np.inf)
    upper = np.where(search.infeasible, -np.inf, search.upper)
    with np.errstate(invalid="ignore"):
        converged = feasible & ((upper - value <= search.tol) | (upper == value))

    status = np.empty(batch.samples, dtype=object)
    if not converged.all():
        status[feasible] = Status.INTERRUPTED if interrupted else Status.TIME_LIMIT
        status[~feasible] = Status.INTERRUPTED if interrupted else Status.TIME_LIMIT_NO_POINT
        status[search.finished & feasible] = Status.PRECISION_LIMIT
        status[search.finished & ~feasible] = Status.BORDERLINE
        status[search.infeasible] = Status.INFEASIBLE
    status[converged] = Status.OPTIMAL
    fields = powers, rate, upper, converged, search.iterations, value, status, feasible
    return Optimum(*map(batch.as_given, fields))
