"""Tables and plots that a claim puts in the report. They illustrate, and prove nothing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from powerproof.verify.kernel.literals import StatementError

Numbers: TypeAlias = Iterable[float]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]
    _: KW_ONLY
    caption: str = ""
    published: bool = False
    """Whether it sets a paper's numbers beside ours. The report gathers such tables."""


@dataclass(frozen=True)
class Series:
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
    """A background: z[i][j] is the value at (x[j], y[i])."""

    label: str
    x: Numbers
    y: Numbers
    z: Iterable[Numbers]
    _: KW_ONLY
    categories: Sequence[str] = ()
    """If given, z holds indices into these names."""


@dataclass(frozen=True)
class Plot:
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
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Iterable):
        return [_plain(entry) for entry in value]
    return float(f"{float(value):.7g}") if math.isfinite(value) else None
