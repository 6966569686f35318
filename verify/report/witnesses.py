"""A witness as its author declared it: scalars, vectors and matrices."""

import re
from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np

from powerproof.verify.report import notation

_LONGEST_EXACT = 15
_RATIONAL = re.compile(r"(-?\d+(?:e-?\d+)?)(?:/(\d+))?")


@dataclass(frozen=True)
class Value:
    name: str
    rows: list[list[str]]
    is_array: bool
    rounded: bool


def regrouped(witness: dict[str, str]) -> list[Value]:
    """An array of three or more axes becomes one matrix for each of its leading indices."""
    values = []
    for name, entries in notation.arrays(witness).items():
        for index in np.ndindex(entries.shape[:-2]):
            exact = np.atleast_2d(entries[(*index, ...)]).tolist()
            rows = [[_readable(entry) for entry in row] for row in exact]
            label = f"{name}[{','.join(map(str, index))}]" if index else name
            values.append(Value(label, rows, entries.ndim > 0, rows != exact))
    return values


def _readable(entry: str) -> str:
    parts = _RATIONAL.fullmatch(entry)
    if not parts or len(entry) <= _LONGEST_EXACT:
        return entry
    return f"{Context(prec=7).divide(Decimal(parts[1]), Decimal(parts[2] or 1)):g}"
