"""`powerproof audit`: measure and diagnose the powers that a policy chose."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from powerproof.cli import file_options as options
from powerproof.cli.objective_options import ObjectiveOptions, require_tol_per_hertz
from powerproof.cli.option_groups import with_option_groups
from powerproof.errors import InputError
from powerproof.numerics.audit import defaults
from powerproof.numerics.files.conventions import PowerQuantity, SampleAxis, require_choice
from powerproof.plurals import counted

if TYPE_CHECKING:
    from powerproof.numerics.files import ChannelFile
    from powerproof.numerics.instances import Floats

app = typer.Typer()


def _per_file_option(name: str, values: Any, help_text: str) -> Any:
    metavar = "|".join(get_args(values)) or "NAME"
    return typer.Option(name, metavar=metavar, help=f"{help_text} Once, or once for each file.")


@app.command()
@with_option_groups
def audit(
    channels_path: options.ChannelsArgument,
    powers_paths: Annotated[
        list[Path],
        typer.Argument(metavar="POWERS...", help="The powers of one or more policies."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="DIR",
            help="Write audit.html, audit.json, samples.csv, table.tex.",
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--name", metavar="NAME", help="What to call a policy. Once for each, in order."
        ),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Print all findings on each of several policies.")
    ] = False,
    as_json: options.JsonOption = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print the table as LaTeX.")] = False,
    labels: Annotated[
        bool, typer.Option("--labels", help="Also examine the powers as training labels.")
    ] = False,
    tol: Annotated[
        float, typer.Option(metavar="T", help="Certify each optimum to this much of the objective.")
    ] = defaults.TOL,
    time_limit: Annotated[
        float,
        typer.Option(metavar="S", help="Seconds after which the optimum is given as a range."),
    ] = defaults.TIME_LIMIT,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the random starts.")] = 0,
    *,
    reading: options.ChannelOptions,
    powers_as: Annotated[
        list[str] | None, _per_file_option("--powers-as", PowerQuantity, options.POWERS_AS_HELP)
    ] = None,
    powers_key: Annotated[
        list[str] | None, _per_file_option("--powers-key", str, options.POWERS_KEY_HELP)
    ] = None,
    powers_sample_axis: Annotated[
        list[str] | None,
        _per_file_option("--powers-sample-axis", SampleAxis, options.POWERS_AXIS_HELP),
    ] = None,
    aim: ObjectiveOptions,
) -> None:
    """Measure a policy's powers against the certified optimum and baselines, and diagnose them.

    The exit status is 1 if any powers are infeasible.
    """
    from powerproof.numerics import audit as auditing
    from powerproof.numerics.audit.output import exports

    if as_json and latex:
        raise InputError("give --json or --latex, not both; --out writes both")
    if out:
        inputs = reading.files(channels_path, *powers_paths, aim.min_rate)
        exports.require_free(out, inputs)
    channels = reading.read(channels_path)
    objective = aim.make((channels.samples, channels.users))
    require_tol_per_hertz(tol, objective)
    policies = _read_policies(channels, powers_paths, powers_as, powers_key, powers_sample_axis)
    found = auditing.audit(
        channels.gains,
        _renamed(policies, names) if names else policies,
        channels.noise,
        channels.p_max,
        channels.weights,
        objective=objective,
        tol=tol,
        time_limit=time_limit,
        labels=labels,
        seed=seed,
    )
    found = replace(found, source=channels.description)
    if out:
        found.write(out)
    if as_json:
        typer.echo(exports.as_json(found))
    else:
        typer.echo(found.to_latex() if latex else found.to_text(details=details))
    if out:
        typer.echo(f"Wrote {out / 'audit.html'}, with the data beside it", err=True)
    raise typer.Exit(0 if found.feasible else 1)


def _renamed(policies: dict[str, "Floats"], names: list[str]) -> dict[str, "Floats"]:
    if len(names) != len(policies):
        raise InputError(
            f"give --name once for each policy: there are {len(policies)}, and it is given "
            f"{counted(len(names), 'time')}"
        )
    if len(set(names)) < len(names) or not all(map(str.strip, names)):
        raise InputError("each --name must be different, and none may be empty")
    return dict(zip(names, policies.values(), strict=True))


def _read_policies(
    channels: "ChannelFile",
    paths: list[Path],
    quantities: list[str] | None,
    keys: list[str] | None,
    axes: list[str] | None,
) -> dict[str, "Floats"]:
    from powerproof.numerics.files import read_powers

    if len(paths) == 1 and keys:
        paths = paths * len(keys)

    def per_file(option: str, values: list[str] | None, otherwise: str | None) -> list[Any]:
        given: list[Any] = values or [otherwise]
        if len(given) not in (1, len(paths)):
            raise InputError(
                f"{option} is given {len(given)} times for {len(paths)} powers files; "
                "give it once, or once for each"
            )
        return given * (len(paths) // len(given))

    uses = Counter(paths)
    distinct_names = len({path.name for path in uses}) == len(uses)
    policies: dict[str, Floats] = {}
    for path, quantity, key, axis in zip(
        paths,
        per_file("--powers-as", quantities, "power"),
        per_file("--powers-key", keys, None),
        per_file("--powers-sample-axis", axes, None),
        strict=True,
    ):
        require_choice("--powers-as", quantity, PowerQuantity)
        require_choice("--powers-sample-axis", axis, SampleAxis)
        name = path.name if distinct_names else str(path)
        if key and (uses[path] > 1 or path == channels.path):
            name += f":{key}"
        while name in policies:
            name += " again"
        policies[name] = read_powers(path, channels, quantity=quantity, key=key, sample_axis=axis)
    return policies
