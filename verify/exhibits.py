"""Tables and plots that a claim puts in the report. They illustrate, and prove nothing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from powerproof.verify.escapes import as_typed
from powerproof.verify.kernel.literals import StatementError

Numbers: TypeAlias = Iterable[float]


@dataclass(frozen=True)
class Table:
    """A table for the report, which a claim gives through `exhibits=`. It proves nothing.

    >>> table = Table("Mean rates", ["Method", "bit/s/Hz"], [["WMMSE", 1.52], ["Greedy", 1.68]])
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]
    _: KW_ONLY
    caption: str = ""
    published: bool = False
    """Whether it sets a paper's numbers beside ours. The report gathers such tables."""


@dataclass(frozen=True)
class Series:
    """One curve, set of points or set of bars in a `Plot`.

    `low` and `high`, if given, are the ends of an interval around each `y`.

    >>> curve = Series("WMMSE", [5, 10], [1.5, 1.9], low=[1.4, 1.8], high=[1.6, 2.0])
    """

    label: str
    x: Iterable[float | str]
    """Numbers, or for bars the names of the groups."""
    y: Numbers
    _: KW_ONLY
    low: Numbers | None = None
    high: Numbers | None = None
    style: Literal["line", "dashed", "points", "bars"] = "line"


@dataclass(frozen=True)
class Field:
    """The coloured background of a `Plot`: z[i][j] is the value at (x[j], y[i]).

    >>> background = Field("Sum rate", x=[0, 1], y=[0, 1], z=[[0, 1], [1, 1.2]])
    """

    label: str
    x: Numbers
    y: Numbers
    z: Iterable[Numbers]
    _: KW_ONLY
    categories: Sequence[str] = ()
    """If given, z holds indices into these names."""


@dataclass(frozen=True)
class Plot:
    """A figure for the report, which a claim gives through `exhibits=`. It proves nothing.

    It draws each `Series`, over a `Field` if one is given. `x_log` and `y_log` make that axis
    logarithmic.

    >>> plot = Plot("One link", "SNR", "Rate", [Series("log2(1 + SNR)", [0, 1, 3], [0, 1, 2])])
    """

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series] = ()
    _: KW_ONLY
    field: Field | None = None
    x_log: bool = False
    y_log: bool = False
    caption: str = ""


Exhibit: TypeAlias = Table | Plot


def as_json(exhibits: Iterable[Exhibit]) -> list[dict[str, Any]]:
    """Refuses what the report could not show, while the claim at fault is still known."""
    converted = [_plain(exhibit) for exhibit in exhibits]
    for exhibit in converted:
        match exhibit:
            case {"kind": "table", "columns": list(), "rows": list(rows)} if all(
                isinstance(row, list) for row in rows
            ):
                pass
            case {"kind": "plot", "series": list(series), "field": None | {"kind": "field"}} if all(
                isinstance(one, dict) and one["kind"] == "series" for one in series
            ):
                pass
            case _:
                raise StatementError(
                    "each must be a Table whose rows are lists, or a Plot with a list of Series"
                )
    return converted


def _plain(value: Any) -> Any:
    """Plain data, with seven digits for floats and null for those that are not finite."""
    if is_dataclass(value):
        content = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        return {"kind": type(value).__name__.lower(), **content}
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, str):
        return as_typed(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Iterable):
        return [_plain(entry) for entry in value]
    return float(f"{float(value):.7g}") if math.isfinite(value) else None
