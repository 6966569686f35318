"""`powerproof solve`: the certified optimum or a baseline, for a file of channels."""

import json
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.cli import file_options as options
from powerproof.cli.objective_options import ObjectiveOptions, require_tol_per_hertz
from powerproof.cli.option_groups import with_option_groups
from powerproof.errors import InputError

if TYPE_CHECKING:
    from powerproof.numerics.audit.problems import Problem
    from powerproof.numerics.instances import Floats
    from powerproof.numerics.objectives import Objective
    from powerproof.numerics.solvers import Allocation, Optimum

app = typer.Typer()

INTERRUPTED = 130
"""The exit status that shells give a program that Ctrl-C has ended."""

Method = Literal[
    "optimum",
    "wmmse",
    "multistart-wmmse",
    "fplinq",
    "greedy",
    "strongest-link",
    "full-power",
    "exhaustive-on-off",
]
SETTINGS = {
    "optimum": {"tol", "time_limit"},
    "wmmse": {"tol", "max_iter"},
    "multistart-wmmse": {"tol", "max_iter", "starts", "seed"},
}
INSTANT = {"strongest-link", "full-power"}


@app.command()
@with_option_groups
def solve(
    channels_path: options.ChannelsArgument,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE.npz", help="Write `powers`, `rate` and so on."),
    ] = None,
    method: Annotated[Method, typer.Option(help="What chooses the powers.")] = "optimum",
    tol: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="T",
            help="optimum: the gap to certify, in the objective's unit; 0.01 by default. "
            "WMMSE: the KKT residual at which to stop.",
        ),
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(min=0, metavar="S", help="optimum: seconds for all samples; none by default."),
    ] = None,
    max_iter: Annotated[int | None, typer.Option(min=0, help="WMMSE: the most steps.")] = None,
    starts: Annotated[int | None, typer.Option(min=1, help="multistart-wmmse: runs.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="multistart-wmmse: the seed.")] = None,
    *,
    reading: options.ChannelOptions,
    aim: ObjectiveOptions,
    as_json: options.JsonOption = False,
) -> None:
    """Find the certified optimum, or a baseline's powers, for each channel in a file.

    Ctrl-C ends the search for the optimum and saves what it has, with exit status 130.
    """
    from powerproof.cli import solve_results as results
    from powerproof.numerics.audit.problems import posed
    from powerproof.numerics.files import native

    settings = _settings(
        method, tol=tol, time_limit=time_limit, max_iter=max_iter, starts=starts, seed=seed
    )
    if out:
        inputs = reading.files(channels_path, aim.min_rate)
        native.require_writable(out, "powers", inputs)
    channels = reading.read(channels_path)
    objective = aim.make((channels.samples, channels.users))
    _require_suitable(method, objective)
    require_tol_per_hertz(tol, objective)

    problem, start = posed(channels, objective), time.monotonic()
    found: Allocation
    if method == "optimum":
        found, interrupted = _search(problem, settings, out)
    else:
        found, interrupted = _run_baseline(method, problem, settings), False
    arrays = results.as_arrays(problem, found)
    summary = results.summary(method, problem, arrays, time.monotonic() - start, interrupted)
    if out:
        native.write_powers(out, method=method, **arrays)
    options.say_how_read(channels)
    print(
        json.dumps(summary, indent=2, allow_nan=False)
        if as_json
        else results.in_words(summary, out)
    )
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _settings(method: Method, **given: float | None) -> dict[str, float]:
    settings = {name: value for name, value in given.items() if value is not None}
    for name, value in settings.items():
        option = "--" + name.replace("_", "-")
        if name not in SETTINGS.get(method, ()):
            raise InputError(f"{option} does not apply to --method {method}")
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{option} must be finite, not {value}")
    return settings


def _require_suitable(method: Method, objective: "Objective") -> None:
    """A baseline may be scored on any objective, but not under a constraint that it ignores."""
    ignored = {
        "--min-rate": objective.min_rate is not None,
        "--total-power": objective.total_power is not None,
        "--on-off": objective.on_off and method.endswith("wmmse"),
    }
    for option, given in ignored.items():
        if given and method != "optimum":
            raise InputError(
                f"--method {method} cannot keep to {option}; use --method optimum, or see the "
                "baselines of `powerproof audit`"
            )
    if method == "exhaustive-on-off" and (objective.name != "sum-rate" or objective.sinr_cap):
        raise InputError(
            f"--method {method} finds the best schedule only for the sum rate with no cap; "
            "use --method optimum --on-off"
        )


def _run_baseline(method: Method, problem: "Problem", settings: dict[str, Any]) -> "Allocation":
    from powerproof.numerics import solvers
    from powerproof.numerics.audit.problems import arguments
    from powerproof.progress import progress

    solver = getattr(solvers, method.replace("-", "_"))
    with progress(method, problem.samples) as advance:
        reporting = {} if method in INSTANT else {"advance": advance}
        found: Allocation = solver(*arguments(problem), **settings, **reporting)
    return found


def _search(
    problem: "Problem", settings: dict[str, Any], out: Path | None
) -> tuple["Optimum", bool]:
    """The optimum, and whether Ctrl-C cut the search short."""
    from powerproof.cli.solve_results import interval_so_far
    from powerproof.numerics import solvers
    from powerproof.progress import progress

    news = ""

    def watch(values: "Floats", uppers: "Floats") -> None:
        nonlocal news
        news = interval_so_far(problem, values, uppers)

    limit = settings.get("time_limit")
    hint = (
        "The search runs until every channel is certified, which can take hours on hard ones. "
        "Give --time-limit S to share S seconds between them."
        if limit is None
        else f"Searching for {limit:g} s at most (--time-limit)."
    )
    hint += f" Ctrl-C stops and {'saves' if out else 'prints'} the best so far, with valid bounds."
    given = problem.gains, problem.noise, problem.p_max, problem.weights
    try:
        with progress("optimum", problem.samples, note=lambda: news, hint=hint) as advance:
            found = solvers.maximise(
                problem.objective, *given, **settings, advance=advance, watch=watch
            )
    except solvers.Interrupted as interrupt:
        # An earlier result is not replaced by nothing.
        if (interrupt.partial.upper == math.inf).all():
            raise
        return interrupt.partial, True
    return found, False
