"""What `solve` and `train apply` store and say. With a bandwidth, all of it is in bit/s."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from powerproof.numerics.audit.problems import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers import Allocation, Optimum, Status
from powerproof.plurals import counted

FORMAT = 2
LEARNED = "learned policy"

WHAT_HAPPENED = {
    Status.INFEASIBLE: "{count} of them are infeasible: no powers meet the minimum rates.",
    Status.BORDERLINE: "On {count} of them the minimum rates are within rounding of what is "
    "possible; lower --min-rate a little.",
    Status.TIME_LIMIT_NO_POINT: "On {count} of them no feasible powers were found in time; raise "
    "--time-limit.",
    Status.TIME_LIMIT: "The search stopped early on {count} of them. {bounds}; raise --time-limit.",
    Status.INTERRUPTED: "Ctrl-C stopped the search on {count} of them. {bounds}.",
    Status.PRECISION_LIMIT: "On {count} of them rounding or memory stopped the search. {bounds}; "
    "raise --tol.",
}


def as_arrays(problem: Problem, found: Allocation) -> dict[str, Any]:
    """The contents of the powers file."""
    goal = problem.objective
    arrays = vars(found) | {
        "objective": goal.name,
        "objective_settings": json.dumps(goal.settings()),
        "unit": goal.unit,
        "rate_unit": goal.rate_unit,
    }
    if isinstance(found, Optimum):
        return arrays | {
            "rate": found.rate * problem.hertz,
            "value": _shown(problem, found.value),
            "upper": _shown(problem, found.upper),
            "status": found.status.astype(str),
        }
    value = goal.value(problem.gains, found.powers, problem.noise, problem.weights)
    return arrays | {"rate": problem.sum_rate(found.powers), "value": _shown(problem, value)}


def about_objective(goal: Objective) -> dict[str, Any]:
    """The fields that name the objective in every command's JSON."""
    return {
        "objective": goal.name,
        "objective_settings": goal.settings(),
        "objective_description": goal.description,
        "unit": goal.unit,
        "rate_unit": goal.rate_unit,
    }


def summary(
    method: str,
    problem: Problem,
    arrays: dict[str, Any],
    seconds: float,
    interrupted: bool = False,
) -> dict[str, Any]:
    """What `--json` prints. A mean is over the feasible powers, and None if it is infinite."""
    solved = arrays.get("feasible", np.ones(problem.samples, dtype=bool))
    value = arrays["value"][solved]
    found = {
        "format": FORMAT,
        "method": method,
        **about_objective(problem.objective),
        "samples": problem.samples,
        "feasible_samples": int(solved.sum()),
        "users": problem.users,
        "mean_rate": _finite(np.mean, arrays["rate"][solved]),
        "mean_value": _finite(np.mean, value),
        "seconds": round(seconds, 3),
    }
    if "upper" in arrays:
        upper = arrays["upper"][solved]
        still_open = upper > value
        found["mean_upper"] = _finite(np.mean, upper)
        found["widest_gap"] = _finite(np.max, np.append(upper[still_open] - value[still_open], 0))
        found["statuses"] = dict(Counter(arrays["status"].tolist()))
        found["interrupted"] = interrupted
    if "converged" in arrays:
        found["converged"] = int(arrays["converged"].sum())
    return found


def in_words(summary: dict[str, Any], out: Path | None) -> str:
    samples, solved, unit = summary["samples"], summary["feasible_samples"], summary["unit"]
    title = summary["objective_description"].partition(",")[0]
    mean = "minus infinity" if summary["mean_value"] is None else _written(summary["mean_value"])
    result = f"mean {title} {mean} {unit}" if solved else "no feasible powers"
    if 0 < solved < samples:
        result += f", on the {solved} with feasible powers"
    size = f"{counted(samples, 'sample')} of {counted(summary['users'], 'user')}"
    lines = [
        f"Objective ({summary['objective']}): the {summary['objective_description']}.",
        f"{summary['method']} on {size}: {result}",
    ]
    if "statuses" in summary:
        lines += _about_the_search(summary)
    elif summary["method"] == LEARNED:
        if solved < samples:
            lines.append(f"On {samples - solved} of them its powers miss the minimum rates.")
    else:
        if summary["objective"] != "sum-rate" and summary["method"] != "full-power":
            lines.append("This method aims at the sum rate, and was only scored on this objective.")
        if unfinished := samples - summary.get("converged", samples):
            lines.append(f"On {unfinished} of them it stopped at --max-iter, short of --tol.")
    return "\n".join([*lines, f"Wrote {out}"] if out else lines)


def interval_so_far(problem: Problem, values: Floats, uppers: Floats) -> str:
    """For the progress line. Channels that are proved infeasible do not count."""
    possible = uppers > -np.inf
    low, high = (_finite(np.mean, _shown(problem, each)[possible]) for each in (values, uppers))
    if high is None:
        return ""
    goal = problem.objective
    reach = "at most" if low is None else f"between {low:.5g} and"
    return f"mean {goal.title} {reach} {high:.5g} {goal.unit}"


def _about_the_search(summary: dict[str, Any]) -> list[str]:
    upper, gap = summary["mean_upper"], summary["widest_gap"]
    lines = [] if upper is None else [f"No powers reach a mean above {_written(upper, up=True)}."]
    bounds = "Their bounds hold, but " + (
        "some are infinitely far from the best point"
        if gap is None
        else f"are up to {gap:.3g} above the best point"
    )
    return lines + [
        sentence.format(count=count, bounds=bounds)
        for status, sentence in WHAT_HAPPENED.items()
        if (count := summary["statuses"].get(status))
    ]


def _shown(problem: Problem, values: Floats) -> Floats:
    return np.asarray(problem.objective.shown(values, problem.weights.sum(-1)))


def _finite(statistic: Any, amounts: Floats) -> float | None:
    return float(statistic(amounts)) if len(amounts) and np.isfinite(amounts).all() else None


def _written(amount: float, *, up: bool = False) -> str:
    """A bound is rounded up."""
    decimals = 6 if abs(amount) < 1e5 else 0
    if up:
        amount = math.ceil(amount * 10**decimals) / 10**decimals
    return f"{amount:,.{decimals}f}" if not decimals else f"{amount:.6f}"
