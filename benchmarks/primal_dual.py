"""The primal-dual learner with its defaults: quality on fresh channels, and CPU time on one thread.

python benchmarks/primal_dual.py known [NAME ...]   five seeds on each problem with a known optimum
python benchmarks/primal_dual.py figure             Figure 1, by the paper's method
python benchmarks/primal_dual.py estimators         each estimator on each built-in problem
"""

import argparse
import time

from constrained_problems import KNOWN

from powerproof.numerics import duality
from powerproof.numerics.training.threads import one_thread


def timed(problem: duality.Problem, settings, **options) -> tuple[duality.Result, float]:
    started = time.process_time()
    result = duality.train(problem, settings, **options)
    return result, time.process_time() - started


def known(names: list[str]) -> None:
    print("problem  seed  status  objective  optimum  shortfall  constant  dual estimate  seconds")
    for name in names or KNOWN:
        best = KNOWN[name].optimum()
        for seed in range(5):
            result, seconds = timed(KNOWN[name].problem, duality.Settings(seed=seed))
            value, constant = result.evaluation.objective.value, result.constant.evaluation
            print(
                f"{name:<23}{seed:<3}{result.status:<10}{value:<9.5g}{best:<9.5g}"
                f"{(best - value) / abs(best):<8.2%}{constant.objective.value:.4g} "
                f"({constant.status})  {result.dual_estimate}  {seconds:.1f}",
                flush=True,
            )


def figure() -> None:
    print("budget  seed  status    P*         rate / P*  power / budget  seconds")
    for budget in (20, 10):
        best = float(duality.water_filling(20, budget).value)
        for seed in range(5):
            problem = duality.capacity(20, budget)
            settings = duality.Settings(method="paper", seed=seed)
            result, seconds = timed(problem, settings, samples=200_000, tolerance=0.01)
            rate, power = (
                result.evaluation.objective.value,
                -result.evaluation.performance[-1].value,
            )
            print(
                f"{budget:<8}{seed:<6}{result.status:<10}{best:<11.6f}{rate / best:<11.4f}"
                f"{power / budget:<16.4f}{seconds:.1f}",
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
            result, seconds = timed(problem, duality.Settings(estimator=estimator))
            baseline = baseline or seconds
            print(
                f"{name:<14}{estimator:<20}{result.status:<10}{result.evaluation.objective}  "
                f"bound {result.upper_bound}  {seconds:.1f} s, {seconds / baseline:.2f}x autograd",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["known", "figure", "estimators"])
    parser.add_argument("names", nargs="*", help=f"for known: any of {', '.join(KNOWN)}")
    arguments = parser.parse_args()
    parts = {"known": lambda: known(arguments.names), "figure": figure, "estimators": estimators}
    with one_thread():
        # The first optimiser loads more of torch, which no run should be charged for.
        duality.train(duality.capacity(1, 1), steps=1, samples=400, compare=False)
        parts[arguments.part]()
