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
        list[str] | None, typer.Option(metavar="FILE.py", help="Also compare with this source.")
    ] = None,
    run_proofs: Annotated[
        bool,
        typer.Option(
            "--run-proofs",
            help="Run the Coq files that the report carries. They are code: trust their author.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Re-check a saved report from its certificates."""
    from powerproof.text import printable
    from powerproof.verify.run import replay as replaying

    found = replaying.replay(folder, claims or [], run_proofs=run_proofs)
    if as_json:
        typer.echo(json.dumps(asdict(found), indent=1))
    else:
        lines = [f"replayed      {name}" for name in found.replayed]
        lines += [f"not replayed  {name}: {why}" for name, why in found.not_replayed.items()]
        lines += [f"superseded    {name}: {why}" for name, why in found.superseded.items()]
        lines += [f"note          {n}: {text}" for n in found.notes for text in found.notes[n]]
        lines += [f"REJECTED      {name}: {why}" for name, why in found.rejected.items()]
        lines.append(
            f"{len(found.replayed)} replayed in full, {len(found.not_replayed)} consistent "
            "with evidence that cannot be wholly checked again, "
            + f"{len(found.superseded)} superseded, " * bool(found.superseded)
            + f"{len(found.rejected)} rejected."
        )
        typer.echo("\n".join(printable(line, keep="") for line in lines))
    if found.rejected:
        raise typer.Exit(1)
