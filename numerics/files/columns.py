"""Choosing some columns of a table, with a key such as `columns:0-3` or `columns:p1,p2`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from powerproof.errors import InputError, did_you_mean
from powerproof.numerics.files import headers
from powerproof.numerics.files.stored import Stored

PREFIX = "columns:"
NUMBERS = re.compile(r"([0-9]{1,9})(?:\s*[-–]\s*([0-9]{1,9}))?")


def split_key(key: str | None) -> tuple[str | None, str | None]:
    """The name of an array and the choice of its columns, from `NAME`, `columns:C` or both."""
    if key is None or PREFIX not in key:
        return key, None
    name, _, choice = key.partition(PREFIX)
    return name.removesuffix(":") or None, choice


def positions(choice: str, header: Sequence[str], width: int) -> list[int]:
    """The columns that a list of numbers, ranges, names and patterns means, in its own order."""
    chosen = [column for item in choice.split(",") for column in _item(item.strip(), header, width)]
    if len(set(chosen)) < len(chosen):
        raise InputError(f"{PREFIX}{choice} names a column twice")
    return chosen


def of_array(stored: Stored, choice: str) -> Stored:
    if len(stored.shape) != 2:
        raise InputError(f"an array of shape {stored.shape} has no columns to choose from")
    chosen = positions(choice, (), stored.shape[1])
    return replace(
        stored,
        shape=(stored.shape[0], len(chosen)),
        load=lambda: stored.read()[:, chosen],
        row_per_sample=True,
    )


def _item(item: str, header: Sequence[str], width: int) -> Sequence[int]:
    named = [column for column, name in enumerate(header) if name == item]
    if numbers := NUMBERS.fullmatch(item):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if not first <= last < width:
            raise InputError(f"there are no columns {item}: they run from 0 to {width - 1}")
        if named not in ([], [first]):
            raise InputError(
                f"column {item} is ambiguous: counted from 0, the column headed {item!r} is "
                f"number {named[0]}; write {first}-{first} or {named[0]}-{named[0]}"
            )
        return range(first, last + 1)
    if len(named) > 1:
        raise InputError(f"several columns are headed {item!r}; choose by number, counted from 0")
    fitting = [c for c, name in enumerate(header) if fnmatchcase(name, item)]
    in_any_case = [c for c, name in enumerate(header) if fnmatchcase(name.lower(), item.lower())]
    if found := named or fitting or in_any_case:
        return found
    if not header:
        raise InputError(f"it has no header, so choose columns by number, as in {PREFIX}0-3")
    names = [name for name in header if name.isprintable()]
    raise InputError(
        f"no column is headed {item!r}, only {headers.shown(header)}.{did_you_mean(item, names)}"
    )
