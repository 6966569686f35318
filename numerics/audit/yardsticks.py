"""What a policy is measured against: the baselines, and both ends of the optimum."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from powerproof.numerics import solvers
from powerproof.numerics.audit import defaults
from powerproof.numerics.audit.problems import arguments
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.solvers import Allocation
from powerproof.progress import progress

STARTS = 10
MOST_STEPS = 10_000
FEWEST_STEPS = 1000
"""Of WMMSE from full power. Each of the restarts gets a tenth."""

GAINS_PER_SECOND = 1e9
"""Steps times gains that WMMSE from full power may spend for each second of the time limit.

The budget counts work and not time, so that the baselines are the same on every machine.
"""

BASELINE_TITLES = {
    "wmmse": "WMMSE",
    "multistart_wmmse": "Multi-start WMMSE",
    "fplinq": "FPLinQ",
    "greedy": "Greedy on/off",
    "strongest_link": "Strongest link alone",
    "full_power": "Full power",
}


@dataclass(frozen=True)
class BracketedOptimum:
    """Each sample's optimum lies between the rate of `best` and `upper`."""

    best: Allocation
    upper: Floats


def step_limit(batch: Instances, time_limit: float | None) -> int:
    """At high SNR WMMSE takes every step that it is allowed, which on a large file is hours."""
    if time_limit is None:
        return MOST_STEPS
    affordable = GAINS_PER_SECOND * max(time_limit, defaults.TIME_LIMIT) / batch.gains.size
    return int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS))


def run_baselines(batch: Instances, steps: int, seed: int) -> tuple[dict[str, Allocation], int]:
    """The baselines by name, and the number of samples on which WMMSE converged."""
    problem = arguments(batch)
    with progress("baselines", 4 * batch.samples) as advance:
        wmmse = solvers.wmmse(*problem, max_iter=steps, advance=advance)
        restarted = solvers.multistart_wmmse(
            *problem, starts=STARTS, seed=seed, max_iter=steps // STARTS, advance=advance
        )
        baselines = {
            "wmmse": wmmse,
            "multistart_wmmse": best_of([wmmse, restarted]),
            "fplinq": solvers.fplinq(*problem, advance=advance),
            "greedy": solvers.greedy(*problem, advance=advance),
            "strongest_link": solvers.strongest_link(*problem),
            "full_power": solvers.full_power(*problem),
        }
    return baselines, int(wmmse.converged.sum())


def enclose_optimum(
    batch: Instances, known: Iterable[Allocation], *, tol: float, time_limit: float | None
) -> BracketedOptimum:
    """Search, and let any feasible point that is already `known` raise the lower end."""
    with progress("optimum", batch.samples) as advance:
        found = solvers.optimum(*arguments(batch), tol=tol, time_limit=time_limit, advance=advance)
    best = best_of([found, *known])
    if (best.rate > found.upper * (1 + 1e-9)).any():
        raise RuntimeError("feasible powers exceed the certified bound; please report this bug")
    return BracketedOptimum(best, np.maximum(found.upper, best.rate))


def best_of(allocations: Iterable[Allocation]) -> Allocation:
    """Sample by sample. The earlier one keeps a tie."""
    first, *others = allocations
    powers, rate = first.powers.copy(), first.rate.copy()
    for other in others:
        better = other.rate > rate
        powers[better], rate[better] = other.powers[better], other.rate[better]
    return Allocation(powers, rate)
