"""One row of curve.csv."""

import numpy as np

from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats


def curve_row(
    problem: Problem, recent: Floats, x: Floats, prices: Floats, mu: Floats
) -> dict[str, float]:
    """`recent` holds the sum of the batch means of f since the last row, and then their number.

    `objective_at_x` is what the learner hopes for, and is not attained.
    """
    mean = recent[:-1] / recent[-1]
    low, high = problem.box
    attained = mean.clip(low, high)
    slacks = np.concatenate([(mean - low)[np.isfinite(low)], problem.g(attained)])
    vectors = {"f": mean, "lambda": prices, "mu": mu}
    return {
        "objective": problem.g0(attained),
        "objective_at_x": problem.g0(x),
        "least_slack": float(min(slacks, default=0.0)),
        **{
            f"{name}_{i}": float(value)
            for name, vector in vectors.items()
            for i, value in enumerate(vector)
        },
    }
