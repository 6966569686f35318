"""`check`, `list` and `show`."""

import json
import os
from pathlib import Path
from textwrap import indent
from typing import Annotated, Any

import typer

from powerproof.cli.file_options import JsonOption
from powerproof.errors import InputError
from powerproof.text import printable

app = typer.Typer()

SECONDS_PER_CLAIM = 120
SECONDS_PER_FULL_CLAIM = 3600
_COLOURS = {"proved": "green", "supported": "cyan", "undecided": "yellow", "error": "magenta"}

Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ID | FILE.py | FOLDER | MODULE]...",
        help="Built-in claims or sections, or your own; add ::name for one claim. Default: all.",
        show_default=False,
    ),
]


@app.command()
def check(
    targets: Targets = None,
    full: Annotated[bool, typer.Option("--full", help="Experiments at the papers' sizes.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write the report to this folder.")] = None,
    as_json: JsonOption = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seed for every draw.")] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes [default: cores, to 4].")
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(
            min=1,
            help=f"Seconds before a claim is stopped [default: {SECONDS_PER_CLAIM}, "
            f"or {SECONDS_PER_FULL_CLAIM} with --full].",
        ),
    ] = None,
    memory_limit: Annotated[
        float, typer.Option(min=0.2, help="Gigabytes at which a claim is stopped.")
    ] = 2.5,
    max_steps: Annotated[
        int | None, typer.Option(min=1, help="Another cap on the steps of each training run.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train on this Dask cluster.")
    ] = None,
) -> None:
    """Check claims, and those that they depend on."""
    from powerproof.pool import Limits
    from powerproof.verify import Run, catalogue
    from powerproof.verify.run import storage
    from powerproof.verify.run.runner import check_all

    selected = catalogue.select(targets or [])
    if out:
        storage.require_free(out, (claim.id for claim in selected))
    run = Run(seed, full, jobs or min(os.cpu_count() or 1, 4), scheduler, max_steps)
    seconds = time_limit or (SECONDS_PER_FULL_CLAIM if full else SECONDS_PER_CLAIM)
    report, certificates = check_all(targets or [], run, Limits(seconds, memory_limit))
    try:
        if out:
            storage.save(report, certificates, out)
    finally:  # A full disk must not cost the verdicts too.
        typer.echo(storage.dumps(report) if as_json else _in_words(report))
    if out:
        typer.echo(f"Report: {(out / 'report.html').resolve()}", err=as_json)
    if not all(record["as_expected"] for record in report["claims"]):
        raise typer.Exit(1)


def _in_words(report: dict[str, Any]) -> str:
    from powerproof.verify.report import terminal

    lines = []
    for record in report["claims"]:
        verdict = typer.style(f"{record['verdict']:<14}", _COLOURS.get(record["verdict"], "red"))
        lines.append(verdict + indent(terminal.in_brief(record), " " * 16).lstrip())
    lines.append(terminal.tally(report["claims"]))
    forms = {part["form"] for record in report["claims"] for part in record["parts"]}
    if "experiment" in forms and report["built_in_targets"] and not report["full"]:
        lines.append("Experiments ran in a small version. --full runs them at the papers' sizes.")
    return "\n".join(lines)


@app.command("list")
def list_claims(targets: Targets = None, as_json: JsonOption = False) -> None:
    """List claims without checking them. A star marks a headline result."""
    from powerproof.verify import catalogue
    from powerproof.verify.report import records

    listed = [records.declared(claim) for claim in catalogue.select(targets or [])]
    if as_json:
        typer.echo(json.dumps({"claims": listed}, indent=1))
        return
    width = max(len(record["id"]) for record in listed)
    for record in listed:
        star = "*" if record["headline"] else " "
        typer.echo(printable(f"{record['id']:<{width}} {star} {record['title']}"))


@app.command()
def show(
    target: Annotated[str, typer.Argument(metavar="ID | FILE.py[::name]", show_default=False)],
) -> None:
    """Show what a claim says and its formal statement, without checking it."""
    from powerproof.verify import Run, catalogue
    from powerproof.verify.report import records, sentences, terminal
    from powerproof.verify.run.certify import explain

    for claim in catalogue.resolve(target):
        try:
            parts = [{"name": n} | sentences.stated(s) for n, s in claim.statements(Run()).items()]
        except Exception as error:
            raise InputError(f"{claim.id} cannot be stated: {explain(error)}") from None
        faults = [{"name": name} for name in claim.faults]
        typer.echo(terminal.in_full(records.declared(claim) | {"parts": parts, "faults": faults}))
