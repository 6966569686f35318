"""`powerproof train primal-dual`: Eisen's learner on the built-in problems."""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.cli.file_options import JsonOption
from powerproof.errors import InputError

if TYPE_CHECKING:
    from powerproof.numerics.duality import Result
    from powerproof.numerics.duality.learning.evaluation import Tolerance

app = typer.Typer()

ProblemName = Literal["capacity", "interference", "fairness"]
MethodName = Literal["gated", "paper"]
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
    on_off: Annotated[bool, typer.Option("--on-off", help="Each power is 0 or --p-max.")] = False,
    levels: Annotated[
        str | None, typer.Option(help="The only powers allowed, such as 0,1,2.5,10.")
    ] = None,
    total_power: Annotated[
        float | None, typer.Option(help="The most that all users transmit in any one slot.")
    ] = None,
    tolerance: Annotated[
        list[str] | None,
        typer.Option(
            help="The share by which a constraint may be missed: 0.01 for all, or repeat "
            "budget=0.01 and min-rate=0.05. Default: none."
        ),
    ] = None,
    method: Annotated[
        MethodName | None,
        typer.Option(help="paper is Eisen's (12)-(15). Default: gated, or that of a resumed run."),
    ] = None,
    estimator: Annotated[
        EstimatorName, typer.Option(help="How the gradient of f is found.")
    ] = "policy-gradient",
    steps: Annotated[
        int | None,
        typer.Option(help="Steps in all, resumed ones too. Default: 1500 (paper: 6000)."),
    ] = None,
    batch: Annotated[
        int | None, typer.Option(help="Channels in each step. Default: 32 to 256 (paper: 32).")
    ] = None,
    learning_rate: Annotated[float, typer.Option(help="Adam's first step size.")] = 0.01,
    dual_rate: Annotated[float, typer.Option(help="The multipliers' first relative step.")] = 0.02,
    half_life: Annotated[
        float | None, typer.Option(help="Steps that halve Adam's step. Default: 200 (paper: 1000).")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(help="Fresh channels for the test. Default: 400,000 or more.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seed of every random draw.")] = 0,
    log_every: Annotated[int, typer.Option(help="Steps between rows of curve.csv.")] = 100,
    device: Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")] = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Learn a policy under average constraints, without a model.

    Exits with status 1, and writes no policy, unless fresh channels show the constraints met.
    """
    from powerproof.numerics import duality

    if min_rate is not None and problem != "fairness":
        raise InputError("--min-rate applies only to --problem fairness")
    if users is None:
        users = 20 if problem == "capacity" else 3
    budget = float(users) if budget is None else budget
    rates = {} if min_rate is None else {"min_rate": min_rate}
    stated = getattr(duality, problem)(users, budget, p_max=p_max, **rates)
    stated = replace(
        stated,
        on_off=on_off,
        levels=None
        if levels is None
        else [_number("--levels", each) for each in levels.split(",")],
        total_power=total_power,
        # Users who share a limit in each slot must see each other's channels.
        local=stated.local and total_power is None,
    )
    settings = duality.Settings(
        method=method,
        estimator=estimator,
        batch=batch,
        learning_rate=learning_rate,
        dual_rate=dual_rate,
        half_life=half_life,
        seed=seed,
    )
    # The warnings are printed with the result.
    logging.getLogger("powerproof.duality").addHandler(logging.NullHandler())
    result = duality.train(
        stated,
        settings,
        steps=steps,
        samples=samples,
        tolerance=_tolerances(tolerance or [], users, rates=problem == "fairness"),
        log_every=log_every,
        device=device,
        out=out,
    )
    optimum = None
    if problem == "capacity" and not stated.allowed.restricted:
        exact = stated.p_max > 0 and duality.water_filling(users, budget, p_max=p_max).value
        optimum = float(exact)

    if as_json:
        record: dict[str, Any] = {**result.as_json(), "problem": problem, "optimum": optimum}
        typer.echo(json.dumps(record))
    else:
        typer.echo("\n".join(_summary(result, optimum, budget, out)))
    if result.status != "feasible":
        raise typer.Exit(1)


def _number(option: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{option} needs numbers, not {text!r}") from None


def _tolerances(given: list[str], users: int, *, rates: bool) -> "Tolerance":
    names = {"budget": [f"f[{users}]"]}
    if rates:
        names["min-rate"] = [f"g[{user}]" for user in range(users)]
    tolerances: dict[str, float] = {}
    for text in given:
        name, _, value = text.rpartition("=")
        if name and name not in names:
            raise InputError(f"--tolerance can name {' or '.join(names)} here, not {name!r}")
        for each in [name] if name else names:
            tolerances |= dict.fromkeys(names[each], _number("--tolerance", value))
    return tolerances


def _summary(result: "Result", optimum: float | None, budget: float, out: Path) -> list[str]:
    from powerproof.numerics.duality.learning.measurement import Estimate
    from powerproof.numerics.duality.learning.training import POLICY

    verdict = f"{result.status}: {result.summary()}"
    if result.status == "infeasible":
        return [verdict, "No policy was written."]
    measured = result.evaluation
    *rates, spent = measured.performance
    rows = {
        "objective": measured.objective,
        "mean total power": f"{Estimate(-spent.value, -spent.high, -spent.low)} of {budget:g}",
        "least mean rate": min(rates, key=lambda rate: rate.value),
        "price of power": f"{result.prices[-1]:.4g}",
        **result.comparisons(),
    }
    if optimum:
        share = measured.objective.value / optimum
        rows["P* (water-filling)"] = f"{optimum:.6f}, of which the policy has {share:.2%}"
    return [
        verdict,
        f"On {measured.samples:,} fresh channels, in nats, with 95% intervals:",
        *(f"  {name:<22}{value}" for name, value in rows.items()),
        *(f"Warning: {warning}" for warning in result.warnings),
        f"Wrote {out / POLICY}" if result.status == "feasible" else "No policy was written.",
    ]
