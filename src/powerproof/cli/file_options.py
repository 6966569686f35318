"""Options that commands share: `--json`, and those that describe channel and power files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from powerproof.numerics.files.conventions import (
    Layout,
    PowerQuantity,
    Quantity,
    SampleAxis,
    file_and_key,
)

if TYPE_CHECKING:
    from powerproof.numerics.files import ChannelFile

FORMATS = ".npz, .npy, .mat, .h5, .pt or CSV"
LEVELS = (
    "One value, one for each user with commas between, a file, FILE:NAME, or the NAME of an "
    "array or column beside the channels."
)
CHOICE = "if the file has several, or columns of a table: columns:0-3, columns:a,b or columns:g*."

ChannelsArgument = Annotated[
    Path, typer.Argument(metavar="CHANNELS", help=f"The channels: {FORMATS}.")
]
QuantityOption = Annotated[
    Quantity | None,
    typer.Option(
        "--as",
        help="What the channel values are: |h|^2, |h|, gain in dB or loss in dB. "
        "Complex values need none.",
    ),
]
LayoutOption = Annotated[
    Layout | None,
    typer.Option(
        "--layout",
        help="The index order of a matrix, or the slow and fast index of a flat row: "
        "rx-tx has the receiver first.",
    ),
]
NoiseOption = Annotated[
    str | None,
    typer.Option("--noise", metavar="LEVEL", help=f"Noise power, such as 1 or -44dBm. {LEVELS}"),
]
PMaxOption = Annotated[
    str | None,
    typer.Option(
        "--p-max", metavar="LEVEL", help=f"Power limit, such as 23dBm; 1 by default. {LEVELS}"
    ),
]
WeightsOption = Annotated[
    str | None,
    typer.Option("--weights", metavar="W", help=f"Weights of the rates; 1 by default. {LEVELS}"),
]
KeyOption = Annotated[
    str | None,
    typer.Option("--key", metavar="NAME", help=f"The array of channels, {CHOICE}"),
]
SampleAxisOption = Annotated[
    SampleAxis | None,
    typer.Option(
        "--sample-axis",
        help="Where the samples are, if the shape leaves it open; none is a single matrix.",
    ),
]
ShapeOption = Annotated[
    str | None,
    typer.Option(
        "--shape",
        metavar="RxC",
        help="For gains between cells and users: one sample's rows and columns, such as 2x8. "
        "The shorter axis is the cells'.",
    ),
]
ServingOption = Annotated[
    str | None,
    typer.Option(
        "--serving",
        metavar="RULE",
        help="With --shape, each user's cell: blocks, cycle, strongest, or a list such as 0,0,1,1.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@dataclass(frozen=True)
class ChannelOptions:
    """How to read a file of channels. The fields are keywords of `read_channels`."""

    quantity: QuantityOption = None
    layout: LayoutOption = None
    noise: NoiseOption = None
    p_max: PMaxOption = None
    weights: WeightsOption = None
    key: KeyOption = None
    sample_axis: SampleAxisOption = None
    shape: ShapeOption = None
    serving: ServingOption = None

    def read(self, path: Path) -> "ChannelFile":
        from powerproof.numerics.files import read_channels

        return read_channels(path, **vars(self))

    def files(self, *others: Path | str | None) -> list[Path]:
        """Every file that the command reads, so that none is overwritten."""
        return input_files(*others, self.noise, self.p_max, self.weights)


POWERS_AS_HELP = "What the powers are: p (the default), p / p_max, sqrt(p), or p in dBm."
POWERS_KEY_HELP = f"The array of powers, {CHOICE}"
POWERS_AXIS_HELP = "Where the samples are in the powers, if there are as many samples as users."

PowerQuantityOption = Annotated[PowerQuantity, typer.Option("--powers-as", help=POWERS_AS_HELP)]
"""Defaults to "power"."""
PowersKeyOption = Annotated[
    str | None, typer.Option("--powers-key", metavar="NAME", help=POWERS_KEY_HELP)
]
PowersSampleAxisOption = Annotated[
    SampleAxis | None, typer.Option("--powers-sample-axis", help=POWERS_AXIS_HELP)
]


def say_how_read(channels: "ChannelFile") -> None:
    """On standard error, so that a wrong declaration shows beside the result."""
    from powerproof.numerics.audit.checks.scales import median_snr_db, snr_warning

    typer.echo(channels.description, err=True)
    if warning := snr_warning(median_snr_db(channels)):
        typer.echo(f"Warning: {warning}", err=True)


def input_files(*given: Path | str | None) -> list[Path]:
    """Those of these arguments and options that name a file."""
    named = (file_and_key(str(each)) for each in given if each)
    return [found[0] for found in named if found]
