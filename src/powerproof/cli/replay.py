"""`replay`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from powerproof.cli.file_options import JsonOption

app = typer.Typer()


@app.command()
def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from `check --out`.")],
    claims: Annotated[
        list[str] | None, typer.Option(metavar="FILE.py", help="Your own claims' statements.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Re-check a saved report with the kernel alone."""
    from powerproof.text import printable
    from powerproof.verify.run import replay as replaying

    outcome = replaying.replay(folder, claims or [])
    if as_json:
        typer.echo(json.dumps(asdict(outcome), indent=1))
    else:
        lines = [f"replayed      {name}" for name in outcome.replayed]
        lines += [f"not replayed  {name}: {why}" for name, why in outcome.not_replayed.items()]
        lines += [f"REJECTED      {name}: {why}" for name, why in outcome.rejected.items()]
        lines.append(
            f"{len(outcome.replayed)} replayed in full, {len(outcome.not_replayed)} consistent "
            "with evidence that the kernel cannot wholly re-check, "
            f"{len(outcome.rejected)} rejected."
        )
        typer.echo(printable("\n".join(lines)))
    if outcome.rejected:
        raise typer.Exit(1)
