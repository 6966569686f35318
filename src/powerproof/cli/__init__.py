"""The `powerproof` command. Heavy libraries load inside the commands, so `--help` stays quick."""

import sys

import typer

from powerproof.cli import audit, channels, check, primal_dual, replay, solve, train
from powerproof.errors import InputError
from powerproof.streams import forgiving_streams
from powerproof.text import printable

app = typer.Typer(
    help="Check the theory of learned power control, and measure policies against the optimum.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (check, replay, channels, solve, audit):
    app.add_typer(commands.app)
train.app.add_typer(primal_dual.app)
app.add_typer(train.app, name="train")


def main() -> None:
    with forgiving_streams():
        try:
            app(prog_name="powerproof")
        except (InputError, OSError) as error:
            print(printable(f"powerproof: {error}"), file=sys.stderr)
            sys.exit(2)
