"""`powerproof train`: Song's four learners, and applying the policy that one has learned."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.cli import file_options as options
from powerproof.cli.objective_options import ObjectiveOptions
from powerproof.cli.option_groups import with_option_groups
from powerproof.errors import InputError, did_you_mean
from powerproof.numerics.learners.recipe import Inputs, Optimiser

if TYPE_CHECKING:
    from powerproof.numerics.audit.problems import Problem
    from powerproof.numerics.instances import Instances

app = typer.Typer(help="Train a policy, or apply one to channels.", no_args_is_help=True)

FORMAT = 2
METHODS = {
    "sl": "Supervised: fit labels by least squares, Song's (3).",
    "ul": "Unsupervised: maximise the objective, Song's (4).",
    "ssl": "Semi-supervised: the objective, regularised by a few labels, Song's (14).",
    "pretrained": "Fit a few labels first, then maximise the objective.",
}
RESUMING = (
    "Writes policy.safetensors, curve.csv and a checkpoint to --out. Repeat the command to resume "
    "a run that was stopped, or with more --steps to extend it."
)
BASELINES = {"wmmse": "WMMSE", "strongest_link": "strongest link", "full_power": "full power"}

DeviceOption = Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")]


@with_option_groups
def learn(
    context: typer.Context,
    channels_path: options.ChannelsArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The run's folder.")],
    network: Annotated[
        Literal["dense", "equivariant"],
        typer.Option(help="The paper's network, or a graph network that does far better."),
    ] = "dense",
    inputs: Annotated[
        Inputs | None,
        typer.Option(
            help="dense: amplitudes as they are, standardised or on a log scale, or summaries of "
            "each link. By default links under path loss, and otherwise standard."
        ),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="wmmse, graph (a graph network refined by WMMSE), optimum, or a file of powers "
            "for every channel. By default graph, or optimum for a fair objective. Not for ul.",
        ),
    ] = None,
    labelled: Annotated[
        int | None,
        typer.Option(metavar="M", help="Labelled channels: all for sl, otherwise 400."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(help="Steps in all, resumed ones included: 10,000, or 1,500 if equivariant."),
    ] = None,
    learning_rate: Annotated[
        float | None, typer.Option(help="0.003, or 0.005 and falling if equivariant.")
    ] = None,
    optimiser: Annotated[
        Optimiser | None, typer.Option(help="rmsprop, or adam if equivariant.")
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(help="200, or 64 if equivariant. ssl adds all its labels.")
    ] = None,
    label_weight: Annotated[
        float | None, typer.Option(help="ssl: the lambda of (14); 1 by default.")
    ] = None,
    pretrain_steps: Annotated[
        int | None, typer.Option(help="pretrained: steps on the labels; 300 by default.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seed of every random draw.")] = 0,
    log_every: Annotated[int, typer.Option(help="Steps between rows of curve.csv.")] = 100,
    device: DeviceOption = "cpu",
    *,
    reading: options.ChannelOptions,
    aim: ObjectiveOptions,
    powers_as: options.PowerQuantityOption = "power",
    powers_key: options.PowersKeyOption = None,
    powers_sample_axis: options.PowersSampleAxisOption = None,
    as_json: options.JsonOption = False,
) -> None:
    from powerproof.cli.solve_results import about_objective
    from powerproof.numerics import learners
    from powerproof.numerics.audit.problems import posed
    from powerproof.numerics.learners.policy import POLICY
    from powerproof.outputs import OutputFolder

    sources = reading.files(channels_path, labels, aim.min_rate)
    OutputFolder(out, "run").require_free([], sources)
    channels = reading.read(channels_path)
    objective = aim.make((channels.samples, channels.users))
    method: Any = context.info_name
    trained = learners.train(
        method,
        *(channels.gains, channels.noise, channels.p_max, channels.weights),
        network=network,
        inputs=inputs,
        labels=_labels(
            labels, channels, quantity=powers_as, key=powers_key, sample_axis=powers_sample_axis
        ),
        labelled=labelled,
        steps=steps,
        learning_rate=learning_rate,
        optimiser=optimiser,
        batch_size=batch_size,
        label_weight=label_weight,
        pretrain_steps=pretrain_steps,
        objective=objective,
        seed=seed,
        log_every=log_every,
        device=device,
        out=out,
    )
    held_out = posed(channels, objective).subset(trained.held_out)

    def shown(value: float | None) -> float | None:
        return None if value is None else objective.shown(value, held_out.weights.sum(-1).mean())

    summary = {
        "format": FORMAT,
        "method": method,
        "network": network,
        **about_objective(objective),
        "steps": trained.curve[-1]["step"],
        "best_step": trained.best_step,
        "held_out": len(trained.held_out),
        "validation_rate": trained.validation_rate * held_out.hertz,
        "validation_value": shown(trained.validation_value),
        "baselines": {name: shown(value) for name, value in _baselines(held_out).items()},
        "infeasible": trained.infeasible,
        "labelled": trained.labelled,
        "label_rate": trained.label_rate and trained.label_rate * held_out.hertz,
        "label_value": shown(trained.label_value),
        "policy": str(out / POLICY),
    }
    options.say_how_read(channels)
    print(json.dumps(summary, indent=2) if as_json else _in_words(summary))


for name, description in METHODS.items():
    app.command(name, help=f"{description}\n\n{RESUMING}", short_help=description)(learn)


@app.command()
@with_option_groups
def apply(
    policy_path: Annotated[
        Path, typer.Argument(metavar="POLICY", help="A run's folder, or its policy.safetensors.")
    ],
    channels_path: options.ChannelsArgument,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE.npz", help="Write `powers` and `rate`.")
    ],
    on_off: Annotated[
        bool | None,
        typer.Option(
            "--on-off/--soft",
            help="Round each output to full power or none, or do not. By default, as trained.",
            show_default=False,
        ),
    ] = None,
    device: DeviceOption = "cpu",
    *,
    reading: options.ChannelOptions,
    as_json: options.JsonOption = False,
) -> None:
    """Write the powers that a trained policy gives a file of channels."""
    from powerproof.cli import solve_results as results
    from powerproof.numerics import learners
    from powerproof.numerics.audit.problems import posed
    from powerproof.numerics.files import native
    from powerproof.numerics.solvers import Allocation

    sources = reading.files(channels_path, policy_path)
    native.require_writable(out, "powers", sources)
    policy = learners.load_policy(policy_path, device=device)
    channels = reading.read(channels_path)
    objective = policy.objective if on_off is None else replace(policy.objective, on_off=on_off)
    problem, start = posed(channels, objective), time.monotonic()
    powers = policy.powers(
        problem.gains, problem.noise, problem.p_max, problem.weights, on_off=on_off
    )
    arrays = results.as_arrays(problem, Allocation(powers, problem.sum_rate(powers)))
    arrays["feasible"] = problem.meets(powers, slack=1e-12)
    summary = results.summary(results.LEARNED, problem, arrays, time.monotonic() - start)
    native.write_powers(out, method=results.LEARNED, **arrays)
    options.say_how_read(channels)
    print(json.dumps(summary, indent=2) if as_json else results.in_words(summary, out))


def _labels(given: str | None, channels: "Instances", **description: Any) -> Any:
    from powerproof.numerics.files import read_powers
    from powerproof.numerics.learners.labels import SOURCES

    if given is None or given in SOURCES:
        return given
    if not Path(given).exists():
        raise InputError(
            f"--labels takes {', '.join(SOURCES)} or a file, and there is no file {given}."
            + did_you_mean(given, SOURCES)
        )
    return read_powers(given, channels, **description)


def _baselines(problem: "Problem") -> dict[str, float]:
    """Their powers are made to meet the constraints as the policy's outputs are."""
    from powerproof.numerics import solvers
    from powerproof.numerics.audit.problems import arguments, fractions
    from powerproof.numerics.learners.scoring import usable_fractions
    from powerproof.numerics.learners.units import snr_of

    goal, snr, limits = problem.objective, snr_of(problem, slice(None)), problem.p_max
    values = {}
    for name in ["full_power"] if problem.is_about_fairness else ["wmmse", "strongest_link"]:
        outputs = fractions(problem, getattr(solvers, name)(*arguments(problem)).powers)
        powers = usable_fractions(goal, snr, limits, outputs) * limits
        values[name] = goal.value(problem.gains, powers, problem.noise, problem.weights).mean()
    return values


def _in_words(summary: dict[str, Any]) -> str:
    means = {"policy": summary["validation_value"]}
    means |= {BASELINES[name]: value for name, value in summary["baselines"].items()}
    lines = [
        f"{summary['method']}, {summary['network']} network: "
        f"kept step {summary['best_step']} of {summary['steps']}",
        f"Objective ({summary['objective']}): the {summary['objective_description']}.",
        f"Mean on {summary['held_out']} held-out channels, in {summary['unit']}:",
        *(f"  {name:16}{value:.5g}" for name, value in means.items()),
    ]
    if summary["labelled"]:
        lines.append(
            f"The {summary['labelled']} labels have a mean of {summary['label_value']:.5g}."
        )
    if summary["infeasible"]:
        lines.append(f"Left out {summary['infeasible']} channels whose constraints cannot be met.")
    return "\n".join([*lines, f"Wrote {summary['policy']}"])
