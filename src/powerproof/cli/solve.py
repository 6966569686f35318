"""`powerproof solve`: the certified optimum or a baseline, for a file of channels."""

import json
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.cli import file_options as options
from powerproof.cli.option_groups import with_option_groups
from powerproof.errors import InputError

if TYPE_CHECKING:
    from powerproof.numerics.instances import Instances
    from powerproof.numerics.solvers import Allocation

app = typer.Typer()

FORMAT = 1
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
            help="optimum: the gap to certify, in bit/s/Hz; 0.01 by default. "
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
    as_json: options.JsonOption = False,
) -> None:
    """Find the certified optimum, or a baseline's powers, for each channel in a file."""
    from powerproof.numerics.files import native

    settings = _settings(
        method, tol=tol, time_limit=time_limit, max_iter=max_iter, starts=starts, seed=seed
    )
    if out:
        inputs = reading.files(channels_path)
        native.require_writable(out, "powers", inputs)
    channels = reading.read(channels_path)
    start = time.monotonic()
    found = _run(method, channels, settings)
    summary = _summary(method, channels, found, time.monotonic() - start)
    if out:
        stored = {name: array for name, array in vars(found).items() if name != "status"}
        native.write_powers(out, method=method, **stored)
    options.say_how_read(channels)
    print(json.dumps(summary, indent=2) if as_json else _in_words(summary, out))


def _settings(method: Method, **given: float | None) -> dict[str, float]:
    settings = {name: value for name, value in given.items() if value is not None}
    for name, value in settings.items():
        option = "--" + name.replace("_", "-")
        if name not in SETTINGS.get(method, ()):
            raise InputError(f"{option} does not apply to --method {method}")
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{option} must be finite, not {value}")
    return settings


def _run(method: Method, channels: "Instances", settings: dict[str, Any]) -> "Allocation":
    from powerproof.numerics import solvers
    from powerproof.progress import progress

    solver = getattr(solvers, method.replace("-", "_"))
    problem = channels.gains, channels.noise, channels.p_max, channels.weights
    with progress(method, channels.samples) as advance:
        reporting = {} if method in INSTANT else {"advance": advance}
        found: Allocation = solver(*problem, **settings, **reporting)
    return found


def _summary(
    method: Method, channels: "Instances", found: "Allocation", seconds: float
) -> dict[str, Any]:
    from powerproof.numerics.solvers import Optimum, Stationary

    summary = {
        "format": FORMAT,
        "method": method,
        "samples": channels.samples,
        "users": channels.users,
        "mean_rate": float(found.rate.mean()),
        "seconds": round(seconds, 3),
    }
    if isinstance(found, Optimum):
        summary["mean_upper"] = float(found.upper.mean())
        summary["widest_gap"] = float((found.upper - found.rate).max())
    if isinstance(found, Optimum | Stationary):
        summary["converged"] = int(found.converged.sum())
    return summary


def _rounded_up(bound: float) -> str:
    return f"{math.ceil(bound * 1e6) / 1e6:.6f}"


def _in_words(summary: dict[str, Any], out: Path | None) -> str:
    samples = summary["samples"]
    lines = [
        f"{summary['method']} on {samples} samples of {summary['users']} users: "
        f"mean rate {summary['mean_rate']:.6f} bit/s/Hz"
    ]
    unfinished = samples - summary.get("converged", samples)
    if "mean_upper" in summary:
        lines.append(f"No powers reach a mean above {_rounded_up(summary['mean_upper'])}.")
        if unfinished:
            lines.append(
                f"The search stopped early on {unfinished} of them. Their bounds hold, but are up "
                f"to {summary['widest_gap']:.3g} above the best point; raise --time-limit."
            )
    elif unfinished:
        lines.append(f"On {unfinished} of them it stopped at --max-iter, short of --tol.")
    if out:
        lines.append(f"Wrote {out}")
    return "\n".join(lines)
