"""The simple methods that a policy is compared with, chosen to suit the objective."""

import numpy as np

from powerproof.numerics import solvers
from powerproof.numerics.audit import defaults
from powerproof.numerics.audit.ascent import climb
from powerproof.numerics.audit.minimum_rates import lifted, scaled_up
from powerproof.numerics.audit.problems import (
    Problem,
    Scored,
    arguments,
    best_of,
    direct_snr,
    divide,
)
from powerproof.numerics.instances import Floats, Instances
from powerproof.progress import Advance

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
    "channel_inversion": "Channel inversion",
    "fractional_inversion": "Fractional inversion",
    "least_powers": "Least powers",
    "least_powers_scaled": "Least powers, scaled up",
    "local_search": "Local search",
}
PASSES = 4
"""How often `run_baselines` may report each sample to `advance`."""


def step_limit(batch: Instances, time_limit: float | None) -> int:
    """At high SNR WMMSE takes every step that it is allowed, which on a large file is hours."""
    if time_limit is None:
        return MOST_STEPS
    affordable = GAINS_PER_SECOND * max(time_limit, defaults.TIME_LIMIT) / batch.gains.size
    return int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS))


def run_baselines(
    problem: Problem, steps: int, seed: int, advance: Advance
) -> tuple[dict[str, Scored], int | None]:
    """The baselines by name, and the number of samples on which WMMSE converged, if it is one.

    Each is scaled down to a total power, and left out if it still breaks a constraint anywhere.
    """
    goal, given = problem.objective, arguments(problem)
    found: dict[str, Scored] = {}
    converged = None

    def add(name: str, powers: Floats) -> None:
        found[name] = problem.scored(problem.mended(powers))

    if not problem.is_about_fairness and goal.min_rate is None:
        if not goal.on_off:
            wmmse = solvers.wmmse(*given, max_iter=steps, advance=advance)
            add("wmmse", wmmse.powers)
            converged = int(wmmse.converged.sum())
        if not goal.on_off and goal.name == "sum-rate":
            restarted = solvers.multistart_wmmse(
                *given, starts=STARTS, seed=seed, max_iter=steps // STARTS, advance=advance
            )
            add("multistart_wmmse", restarted.powers)
            found["multistart_wmmse"] = best_of([found["wmmse"], found["multistart_wmmse"]])
        add("fplinq", solvers.fplinq(*given, advance=advance).powers)
        add("greedy", solvers.greedy(*given, advance=advance).powers)
        add("strongest_link", solvers.strongest_link(*given).powers)
    for name, powers in simple_rules(problem).items():
        add(name, powers)
    if not problem.is_convex and not problem.suits_wmmse:
        found["local_search"] = local_search(problem)
    feasible = {name: each for name, each in found.items() if problem.meets(each.powers).all()}
    return feasible, converged


def simple_rules(problem: Problem) -> dict[str, Floats]:
    """Powers that take no search. Full power may miss minimum rates."""
    goal = problem.objective
    rules = {"full_power": problem.p_max.copy()}
    if goal.min_rate is not None and goal.on_off:
        rules["least_powers"] = problem.p_max * (goal.minimum_rates(problem.p_max.shape) > 0)
    elif goal.min_rate is not None:
        rules["least_powers"] = lifted(problem, np.zeros(problem.p_max.shape))
        rules["least_powers_scaled"] = scaled_up(problem, rules["least_powers"])
    if problem.is_convex:
        snr = direct_snr(problem)
        inverse = divide(snr.min(-1, keepdims=True, where=snr > 0, initial=np.inf), snr)
        rules["channel_inversion"] = inverse * problem.p_max
        rules["fractional_inversion"] = np.sqrt(inverse) * problem.p_max
    return rules


def local_search(problem: Problem) -> Scored:
    """From full power where that is feasible, and otherwise from the least powers that are."""
    rules = simple_rules(problem)
    full, least = problem.mended(rules["full_power"]), rules.get("least_powers", 0.0)
    return climb(problem, problem.scored(np.where(problem.meets(full)[:, None], full, least)))
