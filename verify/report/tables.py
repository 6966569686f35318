"""A table exhibit's cells as text."""

import re
from dataclasses import dataclass
from typing import Any

_NUMERIC = re.compile(r"[-+−≈<>≤≥\[( ]*\d([-+−±\d.,e%/×x()\[\] ]|to)*")
_MISSING = "–"


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """The columns to align on the right."""


def grid(table: dict[str, Any]) -> Grid:
    """Short rows are padded, so that a long one loses nothing."""
    lines = [[_cell(value) for value in line] for line in (table["columns"], *table["rows"])]
    width = max(1, *map(len, lines))
    columns, *rows = (line + [""] * (width - len(line)) for line in lines)
    numeric = [
        all(row[i] in ("", "-", _MISSING) or _NUMERIC.fullmatch(row[i]) for row in rows)
        for i in range(width)
    ]
    return Grid(columns, rows, numeric)


def _cell(value: object) -> str:
    return _MISSING if value is None else str(value)
