"""Both ends of the optimum, and the channels that have one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics import solvers
from powerproof.numerics.audit.problems import Mask, Problem, Scored, best_of
from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers import Optimum
from powerproof.progress import Advance, progress

CONVEX_TOL = 1e-6
"""A convex problem is solved this closely at least. That costs little, and values can be tiny."""


@dataclass(frozen=True)
class BracketedOptimum:
    """Each sample's optimum has a merit between that of `best` and `upper`."""

    best: Scored
    upper: Floats
    certified: Mask
    """Whether the two are within the tolerance."""


def search(
    problem: Problem,
    tol: float,
    time_limit: float | None = None,
    advance: Advance = lambda finished: None,
) -> Optimum:
    return solvers.maximise(
        problem.objective,
        *(problem.gains, problem.noise, problem.p_max, problem.weights),
        tol=min(tol, CONVEX_TOL) if problem.is_convex else tol,
        time_limit=time_limit,
        advance=advance,
    )


def screen_channels(problem: Problem, tol: float) -> NDArray[Any]:
    """For each channel "feasible", "infeasible", or "undecided" if rounding could turn it."""
    if problem.objective.min_rate is None:
        search(problem.subset(np.arange(1)), tol, time_limit=0)  # refuses too many users at once
        return np.full(problem.samples, "feasible")
    found = search(problem, tol, time_limit=0)
    proved = found.status == solvers.Status.INFEASIBLE
    return np.select([found.feasible, proved], ["feasible", "infeasible"], "undecided")


def enclose_optimum(
    problem: Problem,
    known: Iterable[Floats],
    *,
    tol: float,
    time_limit: float | None,
    label: str = "optimum",
) -> BracketedOptimum:
    """Search, and let `known` powers raise the lower end wherever they are exactly feasible."""
    hint = "" if time_limit is None else f"The {label} gets {time_limit:.1f} s of --time-limit."
    with progress(label, problem.samples, hint=hint) as advance:
        found = search(problem, tol, time_limit, advance)
    searched = Scored(found.powers, problem.merit_of(found.value))
    best = best_of([searched, *(problem.scored(powers, slack=0) for powers in known)])
    upper = problem.merit_of(found.upper)
    if (best.merit > upper * (1 + 1e-9)).any():
        raise RuntimeError("feasible powers exceed the certified bound; please report this bug")
    value = problem.objective.value(problem.gains, best.powers, problem.noise, problem.weights)
    certified = found.converged | (found.upper <= value + tol)
    return BracketedOptimum(best, np.maximum(upper, best.merit), certified)
