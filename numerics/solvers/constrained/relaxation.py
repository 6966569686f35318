"""Bounds and points from the plain sum rate, whose solver copes better with hard channels.

Dropping a constraint or a cap can only raise the optimum, and energy efficiency is at most the sum
rate over the circuit power.
"""

from dataclasses import replace

import numpy as np

from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.feasibility.links import Samples, links_of, margin
from powerproof.numerics.solvers.feasibility.points import offer
from powerproof.numerics.solvers.interface import Search, with_gap
from powerproof.numerics.solvers.sum_rate import solver

HELPS_FROM_USERS = 12
WORTHWHILE = 1.2
"""A bound within this factor of a value that the plain problem reaches is left as it is."""


def borrow_bounds(search: Search, seconds: float) -> None:
    """Spend up to `seconds`, apart from compiling, on the samples with wide gaps."""
    fixed_cost = search.objective.circuit_power or 1
    at = np.flatnonzero(~search.finished & (search.upper > WORTHWHILE * search.value))
    if seconds <= 0 or not len(at):
        return
    at = at[search.upper[at] > WORTHWHILE * _solve_plain(search, at, 0) / fixed_cost]
    if len(at):
        _solve_plain(search, at, seconds)


def _solve_plain(search: Search, at: Samples, seconds: float) -> Floats:
    """Lower the bounds of these samples, offer the plain problem's powers, and return its rates."""
    batch, objective = search.batch, search.objective
    factor = (1 + margin(batch.users)) / (objective.circuit_power or 1)
    parts = batch.gains[at], batch.noise[at], batch.p_max[at], batch.weights[at]
    # Only the solver for schedules takes a cap, and only with a cap does it take a gap.
    plain = Objective(on_off=objective.on_off)
    if objective.on_off and objective.sinr_cap is not None:
        plain = replace(plain, sinr_cap=objective.sinr_cap, snr_gap=objective.snr_gap)
    chosen = with_gap(Instances(*parts, single=False), objective.snr_gap / plain.snr_gap)

    def pass_on(finished: int) -> None:
        search.upper[at] = np.minimum(search.upper[at], relaxed.upper * factor)
        search.report(0)

    relaxed = Search(chosen, plain, search.tol / factor, seconds, pass_on)
    solver.solve(relaxed)
    pass_on(0)
    links, x = links_of(search, at), relaxed.fractions
    offer(search, links, x if objective.on_off else links.scaled_to_limits(x))
    return relaxed.value
