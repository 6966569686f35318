"""The audit's convention checks under each objective: false alarms, and mistakes caught.

    python benchmarks/audit_objectives.py [--trials 2] [--samples 300] [--seed 0]

An exact policy solves the true problem. A rough one solves it for gains that are each off by about
0.5 dB, as a good network might. Their files are declared rightly, or with one mistake. Infeasible
channels are left out, and so is the rough policy under minimum rates.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from powerproof.numerics import channels, solvers
from powerproof.numerics.audit.checks.conventions import ConventionCheck
from powerproof.numerics.audit.checks.scales import suspect_ceiling, suspect_limit
from powerproof.numerics.audit.problems import Problem, posed
from powerproof.numerics.instances import Floats, Instances, instances
from powerproof.numerics.objectives import SUM_RATE, Objective

ERROR_DB = 0.5
WEAK = np.where(np.eye(5), 1, 0.1)

SETTINGS: dict[str, Callable[[int, np.random.Generator], Instances]] = {
    "0 dB": lambda n, rng: instances(channels.rayleigh(4, n, seed=rng)),
    "weak, 13 dB": lambda n, rng: instances(channels.rayleigh(5, n, seed=rng) * WEAK, noise=0.05),
    "d2d": lambda n, rng: instances(
        channels.device_to_device(6, n, seed=rng, side=200), channels.D2D_NOISE
    ),
}
PROBLEMS = {
    "max_min": Objective("max-min"),
    "proportional_fair": Objective("proportional-fair"),
    "energy_efficiency": Objective("energy-efficiency", circuit_power=0.5),
    "total_power": Objective(total_power=0.7),
    "min_rate": Objective(min_rate=0.2),
    "sinr_cap": Objective(sinr_cap=3),
}
MISTAKES = ("none", "transposed", "amplitudes as gains", "shuffled", "audited as sum rate")


def suspected(problem: Problem, powers: Floats) -> str | None:
    found = suspect_ceiling(problem, powers) or ConventionCheck(problem, 0).suspect(powers)
    found = found or suspect_limit(problem, powers)
    return found.kind if found else None


def solved(problem: Problem, gains: Floats) -> Floats:
    return solvers.maximise(problem.objective, gains, problem.noise, problem.p_max).powers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2)
    parser.add_argument("--samples", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each wrong answer")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    # For each problem, policy and mistake: trials, those named rightly, those given another name.
    counts: dict[tuple[str, str, str], np.ndarray] = defaultdict(lambda: np.zeros(3, dtype=int))
    for label, setting in [*SETTINGS.items()] * options.trials:
        batch = setting(options.samples, rng)
        estimates = batch.gains * 10 ** (rng.normal(0, ERROR_DB, batch.gains.shape) / 10)
        for name, objective in PROBLEMS.items():
            whole = posed(batch, objective)
            policies = {"exact": solved(whole, batch.gains)}
            if objective.min_rate is None:
                policies["rough"] = solved(whole, estimates)
            for policy, all_powers in policies.items():
                kept = np.flatnonzero(whole.meets(all_powers))
                truth, powers = whole.subset(kept), all_powers[kept]
                declarations = (
                    (truth, powers, None),
                    (replace(truth, gains=truth.gains.swapaxes(1, 2)), powers, "transposed"),
                    (replace(truth, gains=np.sqrt(truth.gains)), powers, "squared_gains"),
                    (truth, rng.permutation(powers), "unrelated"),
                    (replace(truth, objective=SUM_RATE), powers, name),
                )
                for mistake, (problem, read, right) in zip(MISTAKES, declarations, strict=True):
                    kind = suspected(problem, read)
                    counts[name, policy, mistake] += 1, kind == right, kind not in (right, None)
                    if options.verbose and kind != right:
                        print(f"{label}, {name}, {policy}, {mistake}: {kind}")

    print("Caught / trials, with warnings that name another mistake in brackets.\n")
    print("| Problem | Policy | False alarms |", " | ".join(MISTAKES[1:]), "|")
    print("|---" * (2 + len(MISTAKES)) + "|")
    for name, policy in dict.fromkeys(key[:2] for key in counts):
        (trials, _, alarms), *others = (counts[name, policy, each] for each in MISTAKES)
        cells = [f"{right}/{total}" + f" ({other})" * bool(other) for total, right, other in others]
        print(f"| {name} | {policy} | {alarms}/{trials} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
