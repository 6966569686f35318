"""`powerproof train primal-dual`: Eisen's learner on the built-in problems."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.cli.file_options import JsonOption
from powerproof.errors import InputError

if TYPE_CHECKING:
    from powerproof.numerics.duality import Result

app = typer.Typer()

ProblemName = Literal["capacity", "interference", "fairness"]
EstimatorName = Literal["policy-gradient", "finite-differences", "autograd"]


@app.command("primal-dual")
def primal_dual(
    out: Annotated[Path, typer.Option(help="Folder for the run. A run found there is resumed.")],
    problem: Annotated[ProblemName, typer.Option(help="What to solve.")] = "capacity",
    users: Annotated[
        int | None, typer.Option(help="Default: 20 for capacity, otherwise 3.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(help="Mean total power, over noise 1. Default: 1 per user.")
    ] = None,
    p_max: Annotated[float, typer.Option(help="The most that one user transmits.")] = 10.0,
    min_rate: Annotated[
        float | None, typer.Option(help="Each user's least mean rate in nats (fairness; 0.3).")
    ] = None,
    estimator: Annotated[
        EstimatorName, typer.Option(help="How the gradient of f is found.")
    ] = "policy-gradient",
    steps: Annotated[int, typer.Option(help="Steps in all, resumed ones included.")] = 6000,
    batch: Annotated[int, typer.Option(help="Channels in each step.")] = 32,
    learning_rate: Annotated[float, typer.Option(help="Adam's first step size.")] = 0.01,
    dual_rate: Annotated[float, typer.Option(help="The multipliers' first relative step.")] = 0.02,
    half_life: Annotated[float, typer.Option(help="Steps over which both rates halve.")] = 1000,
    samples: Annotated[int, typer.Option(help="Fresh channels for the evaluation.")] = 200_000,
    seed: Annotated[int, typer.Option(help="Seed of every random draw.")] = 0,
    log_every: Annotated[int, typer.Option(help="Steps between rows of curve.csv.")] = 100,
    device: Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")] = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Learn a policy under average constraints, without a model, by Eisen's (12)-(15).

    Exits with status 1, and writes no policy, unless the constraints are met to 1%.
    """
    from powerproof.numerics import duality

    if min_rate is not None and problem != "fairness":
        raise InputError("--min-rate applies only to --problem fairness")
    if users is None:
        users = 20 if problem == "capacity" else 3
    budget = float(users) if budget is None else budget
    rates = {} if min_rate is None else {"min_rate": min_rate}
    stated = getattr(duality, problem)(users, budget, p_max=p_max, **rates)
    settings = duality.Settings(
        estimator=estimator,
        batch=batch,
        learning_rate=learning_rate,
        dual_rate=dual_rate,
        half_life=half_life,
        seed=seed,
    )
    result = duality.train(
        stated, settings, steps=steps, samples=samples, log_every=log_every, device=device, out=out
    )
    optimum = None
    if problem == "capacity":
        exact = stated.p_max > 0 and duality.water_filling(users, budget, p_max=p_max).value
        optimum = float(exact)

    if as_json:
        record: dict[str, Any] = {**result.as_json(), "problem": problem, "optimum": optimum}
        typer.echo(json.dumps(record))
    else:
        typer.echo("\n".join(_summary(result, optimum, budget, out)))
    if result.status != "feasible":
        raise typer.Exit(1)


def _summary(result: "Result", optimum: float | None, budget: float, out: Path) -> list[str]:
    from powerproof.numerics.duality.learning.evaluation import Estimate
    from powerproof.numerics.duality.learning.training import POLICY

    verdict = f"{result.status}: {result.verdict()}"
    if result.status == "infeasible":
        return [verdict, "No policy was written."]
    measured = result.evaluation
    *rates, spent = measured.performance
    rows = {
        "objective": measured.objective,
        "mean total power": f"{Estimate(-spent.value, -spent.high, -spent.low)} of {budget:g}",
        "least mean rate": min(rates, key=lambda rate: rate.value),
        "price of power": f"{result.prices[-1]:.4g}",
    }
    if result.upper_bound is not None:
        rows["dual bound on P*"] = result.upper_bound
        rows["gap to the bound"] = f"{result.upper_bound.value - measured.objective.value:.3g}"
    if optimum:
        share = measured.objective.value / optimum
        rows["P* (water-filling)"] = f"{optimum:.6f}, of which the policy has {share:.2%}"
    return [
        verdict,
        f"On {measured.samples:,} fresh channels, in nats, with 95% intervals:",
        *(f"  {name:<20}{value}" for name, value in rows.items()),
        f"Wrote {out / POLICY}" if result.status == "feasible" else "No policy was written.",
    ]
