"""The options that `solve`, `audit` and `train` share to say what the powers are for."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from powerproof.errors import InputError

if TYPE_CHECKING:
    from powerproof.numerics.objectives import Objective

PANEL = "Objective and constraints"
PREFIXES = {"": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
HIGHEST_RATE_PER_HERTZ = 100
"""No link within the solvers' limits carries more bit/s/Hz than this."""

NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
RATIO = re.compile(NUMBER + r"((?i:dB))?\s*")
FREQUENCY = re.compile(NUMBER + r"(?:([kMG]?)Hz)?\s*")
RATE = re.compile(NUMBER + r"(?:([kMG]?)(bit/s|bps|b/s)(/Hz)?)?\s*")


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=PANEL)


ObjectiveName = Literal["sum-rate", "max-min", "proportional-fair", "energy-efficiency"]
ObjectiveOption = Annotated[
    ObjectiveName | None,
    typer.Option(
        "--objective", help="What to maximise; sum-rate by default.", rich_help_panel=PANEL
    ),
]
MinRateOption = Annotated[
    str | None,
    _option(
        "--min-rate",
        "RATE",
        "The least rate of each link, in bit/s/Hz, or in bit/s with --bandwidth. It may carry its "
        "unit: 0.5bit/s/Hz, 2Mbit/s. One value, one for each user with commas between, or a file.",
    ),
]
TotalPowerOption = Annotated[
    str | None,
    _option("--total-power", "LEVEL", "The most that all powers add up to, such as 2 or 30dBm."),
]
OnOffOption = Annotated[
    bool, typer.Option("--on-off", help="Each power is 0 or its limit.", rich_help_panel=PANEL)
]
SnrGapOption = Annotated[
    str | None,
    _option("--snr-gap", "RATIO", "Divides each SINR in the rate, such as 4 or 6dB."),
]
SinrCapOption = Annotated[
    str | None,
    _option("--sinr-cap", "RATIO", "A higher SINR adds no rate, such as 1000 or 30dB."),
]
CircuitPowerOption = Annotated[
    str | None,
    _option(
        "--circuit-power",
        "LEVEL",
        "energy-efficiency: what all links together consume when silent, such as 1 or 30dBm.",
    ),
]
InefficiencyOption = Annotated[
    str | None,
    _option(
        "--inefficiency",
        "RATIO",
        "energy-efficiency: the power consumed for each unit sent; 1 by default.",
    ),
]
BandwidthOption = Annotated[
    str | None,
    _option(
        "--bandwidth",
        "HZ",
        "Show rates in bit/s, such as 5e6 or 5MHz. It changes neither the noise nor --tol.",
    ),
]


@dataclass(frozen=True)
class ObjectiveOptions:
    """All of them, for `with_option_groups`. `min_rate` may name a file that the command reads."""

    objective: ObjectiveOption = None
    min_rate: MinRateOption = None
    total_power: TotalPowerOption = None
    on_off: OnOffOption = False
    snr_gap: SnrGapOption = None
    sinr_cap: SinrCapOption = None
    circuit_power: CircuitPowerOption = None
    inefficiency: InefficiencyOption = None
    bandwidth: BandwidthOption = None

    def make(self, size: tuple[int, int]) -> "Objective":
        """The objective that the options describe, for `size` = (samples, users)."""
        from powerproof.numerics.objectives import Objective

        readers = {
            "total_power": _power,
            "circuit_power": _power,
            "snr_gap": _ratio,
            "sinr_cap": _ratio,
            "inefficiency": _ratio,
            "bandwidth": _hertz,
        }
        settings: dict[str, Any] = {
            name: read("--" + name.replace("_", "-"), text)
            for name, read in readers.items()
            if (text := getattr(self, name)) is not None
        }
        objective = Objective(self.objective or "sum-rate", on_off=self.on_off, **settings)
        if self.min_rate is None:
            return objective
        return replace(
            objective, min_rate=_rates_per_hertz(self.min_rate, size, objective.bandwidth)
        )


def require_tol_per_hertz(tol: float | None, objective: "Objective") -> None:
    """Refuse a `--tol` that was surely meant in bit/s, and would certify nothing."""
    if tol is None or objective.bandwidth is None or objective.unit != "bit/s":
        return
    if tol >= HIGHEST_RATE_PER_HERTZ:
        raise InputError(
            f"--tol is in bit/s/Hz even with --bandwidth: for {tol:g} bit/s, "
            f"write --tol {tol / objective.bandwidth:g}"
        )


def _power(option: str, text: str) -> float:
    from powerproof.numerics.files.levels import parse_levels

    if "," in text:
        raise InputError(f"{option} takes one value for all users together, not {text!r}")
    try:
        return parse_levels(option, text)[0]
    except InputError:
        raise InputError(f"{option} takes a power such as 2, 10mW or -5dBm, not {text!r}") from None


def _ratio(option: str, text: str) -> float:
    from powerproof.numerics.files.levels import from_decibels

    if not (match := RATIO.fullmatch(text.replace("−", "-"))):
        raise InputError(f"{option} takes a ratio such as 4 or 6dB, not {text!r}")
    return float(from_decibels(float(match[1])) if match[2] else match[1])


def _hertz(option: str, text: str) -> float:
    if not (match := FREQUENCY.fullmatch(text)):
        raise InputError(f"{option} takes a frequency such as 5e6 or 5MHz, not {text!r}")
    return float(match[1]) * PREFIXES[match[2] or ""]


def _rates_per_hertz(text: str, size: tuple[int, int], hertz: float | None) -> Any:
    """One number, one for each user, or an (N, K) array from a file."""
    from powerproof.cli.file_options import input_files
    from powerproof.numerics.files.levels import read_level

    parts = [match for part in text.split(",") if (match := RATE.fullmatch(part))]
    if len(parts) == text.count(",") + 1:
        if len(parts) not in (1, size[1]):
            raise InputError(f"--min-rate has {len(parts)} values, but there are {size[1]} users")
        if len({bool(part[3]) for part in parts if float(part[1])}) > 1:
            raise InputError(f"--min-rate {text} is ambiguous: give each user's value its unit")
        rates = [_one_rate(part, hertz) for part in parts]
        return rates if len(rates) > 1 else rates[0]
    if not input_files(text):
        raise InputError(
            "--min-rate takes a rate such as 0.5 or 2Mbit/s, one for each user with commas "
            f"between, or an existing file, not {text!r}"
        )
    stored = read_level("--min-rate", text, size)
    if hertz is not None and 0 < stored.max() < HIGHEST_RATE_PER_HERTZ:
        raise InputError(
            f"with --bandwidth, a file for --min-rate is in bit/s, but {text} looks like bit/s/Hz"
        )
    return (stored[0] if (stored == stored[0]).all() else stored) / (hertz or 1)


def _one_rate(match: re.Match[str], hertz: float | None) -> float:
    number, prefix, unit, per_hertz = match.groups()
    rate = float(number) * PREFIXES[prefix or ""]
    if per_hertz or not rate:
        return rate
    if hertz is None:
        if unit:
            raise InputError(f"--min-rate {match[0].strip()} needs --bandwidth")
        return rate
    if not unit and 0 < rate < HIGHEST_RATE_PER_HERTZ:
        raise InputError(
            f"--min-rate {number} is ambiguous with --bandwidth: "
            f"write {number}bit/s/Hz, or a rate such as {number}Mbit/s"
        )
    return rate / hertz
