"""The primal-dual learner with its defaults: quality on fresh channels, and CPU time on one thread.

python benchmarks/primal_dual.py figure       five seeds at both budgets, against water-filling
python benchmarks/primal_dual.py estimators   each estimator on each problem, against the dual bound
"""

import argparse
import time

from powerproof.numerics import duality
from powerproof.numerics.training.threads import one_thread


def timed(problem: duality.Problem, **settings) -> tuple[duality.Result, float]:
    started = time.process_time()
    result = duality.train(problem, duality.Settings(**settings))
    return result, time.process_time() - started


def figure() -> None:
    print("budget  seed  P*         rate / P*  power / budget  seconds")
    for budget in (20, 10):
        best = float(duality.water_filling(20, budget).value)
        for seed in range(5):
            result, seconds = timed(duality.capacity(20, budget), seed=seed)
            rate, power = (
                result.evaluation.objective.value,
                -result.evaluation.performance[-1].value,
            )
            print(
                f"{budget:<8}{seed:<6}{best:<11.6f}{rate / best:<11.4f}{power / budget:<16.4f}"
                f"{seconds:.1f}",
                flush=True,
            )


def estimators() -> None:
    problems = {
        "capacity": duality.capacity(),
        "interference": duality.interference(),
        "fairness": duality.fairness(min_rate=0.5),
    }
    for name, problem in problems.items():
        baseline = None
        for estimator in ("autograd", "finite-differences", "policy-gradient"):
            result, seconds = timed(problem, estimator=estimator)
            baseline = baseline or seconds
            print(
                f"{name:<14}{estimator:<20}{result.status:<10}{result.evaluation.objective}  "
                f"bound {result.upper_bound}  {seconds:.1f} s, {seconds / baseline:.2f}x autograd",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"figure": figure, "estimators": estimators}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    with one_thread():
        # The first optimiser loads more of torch, which no run should be charged for.
        duality.train(duality.capacity(1, 1), steps=1, samples=400)
        parts[parser.parse_args().part]()
