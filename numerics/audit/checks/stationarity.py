"""Why a policy falls short: it has not converged, or it has converged to the wrong place."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.audit.problems import NEAR_BEST, STATIONARY, Problem, Scored, residuals
from powerproof.numerics.instances import Floats

STATES = ("near_best", "poor_local_optimum", "not_converged")


@dataclass(frozen=True)
class Stationarity:
    stationary: float
    """The share of samples whose KKT residual is within `STATIONARY`.

    Where WMMSE does not suit the problem, it is the share on which local search gains under 1%.
    """
    median_residual: float | None
    near_best: float
    poor_local_optimum: float
    not_converged: float
    """These three are shares of the samples, and add up to one."""
    gap_closed_by_ascent: float
    gap_left_after_ascent: float


def diagnose(
    problem: Problem, policy: Scored, climbed: Floats, best: Floats
) -> tuple[Stationarity, dict[str, NDArray[Any]]]:
    """The summary, and its columns for each sample. `climbed` and `best` are merits."""
    if problem.suits_wmmse:
        residual = residuals(problem, policy.powers)
        columns, stationary = {"kkt_residual": residual}, residual <= STATIONARY
    else:
        columns, stationary = {}, policy.merit >= (1 - NEAR_BEST) * climbed
    states = np.select([policy.merit >= (1 - NEAR_BEST) * best, stationary], STATES[:2], STATES[2])
    summary = Stationarity(
        stationary=float(stationary.mean()),
        median_residual=float(np.median(residual)) if problem.suits_wmmse else None,
        **{state: float((states == state).mean()) for state in STATES},
        gap_closed_by_ascent=float((climbed - policy.merit).mean()),
        gap_left_after_ascent=float((best - climbed).clip(min=0).mean()),
    )
    return summary, columns | {"state": states}
