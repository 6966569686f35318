"""What unsupervised training reaches with its defaults, on fresh channels.

Run `python benchmarks/learners.py objectives` or `python benchmarks/learners.py inputs`.
"""

import sys

import numpy as np

from powerproof.numerics import rayleigh, sum_rate, wmmse
from powerproof.numerics.channels import D2D_NOISE, D2D_P_MAX, device_to_device
from powerproof.numerics.learners import train
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers import maximise

OBJECTIVES = [
    Objective("max-min"),
    Objective("proportional-fair"),
    Objective("energy-efficiency", circuit_power=1, inefficiency=4),
    Objective(min_rate=0.25),
    Objective(total_power=1),
    Objective(on_off=True),
]


def objectives(users=5):
    known, fresh = (
        10 * rayleigh(users, count, seed=seed, cross_amplitude=0.5)
        for seed, count in enumerate((10_000, 500))
    )
    for objective in OBJECTIVES:
        best = maximise(objective, fresh, tol=1e-3)
        trained = train("ul", known, network="equivariant", objective=objective)
        powers = trained.policy.powers(fresh)
        ours, most = objective.value(fresh, powers)[best.feasible], best.upper[best.feasible]
        if objective.name == "proportional-fair":
            ours, most = np.exp(ours / users), np.exp(most / users)
        print(
            f"{objective.description}: {ours.mean() / most.mean():.1%} of the bound; constraints "
            f"met on {objective.meets(fresh, powers).sum()} of {best.feasible.sum()} feasible"
        )


def inputs(users=20):
    known, fresh = device_to_device(users, 10_000, seed=0), device_to_device(users, 1_000, seed=2)
    levels = D2D_NOISE, D2D_P_MAX
    print(f"WMMSE: {wmmse(fresh, *levels).rate.mean():.1f}")
    choices = [{"inputs": name} for name in ("standard", "log", "links")]
    for choice in [*choices, {"network": "equivariant"}]:
        policy = train("ul", known, *levels, steps=1_500, **choice).policy
        print(f"{choice}: {sum_rate(fresh, policy.powers(fresh, *levels), D2D_NOISE).mean():.1f}")


if __name__ == "__main__":
    {"objectives": objectives, "inputs": inputs}[sys.argv[1]]()
