"""An array inside a file, whose shape is known before its values are read."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import NDArray

from powerproof.errors import InputError, did_you_mean

MAX_NUMBERS = 250_000_000
"""In one array: 2 GB as float64, or 2.5 million samples of ten users."""

NUMERIC_KINDS = "biufc"
NAMES_LISTED = 8


@dataclass(frozen=True)
class Stored:
    shape: tuple[int, ...]
    load: Callable[[], NDArray[Any]]
    numeric: bool = True
    text: bool = False
    """Whether it is a table in a text file."""
    named_columns: bool = False
    """Whether a header shows that the rows are the samples."""

    @classmethod
    def of(cls, array: NDArray[Any], **traits: bool) -> "Stored":
        return cls(array.shape, lambda: array, array.dtype.kind in NUMERIC_KINDS, **traits)

    def read(self) -> NDArray[Any]:
        require_within_limit(self.shape)
        return self.load()


Contents: TypeAlias = Mapping[str, Stored]
"""A file's arrays by name. Formats that hold one nameless array use the empty name."""


def require_within_limit(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_NUMBERS:
        raise InputError(
            f"shape {shape} is past the limit of {MAX_NUMBERS:,} numbers in one array; "
            "use fewer samples at a time"
        )


def choose(contents: Contents, key: str | None, option: str) -> Stored:
    """The array that `key` names, or else the only one, not counting scalars saved beside it."""
    numeric = {name: stored for name, stored in contents.items() if stored.numeric}
    if not numeric:
        raise InputError("it holds no array of numbers")
    arrays = {name: each for name, each in numeric.items() if math.prod(each.shape) > 1} or numeric
    if key is None or list(contents) == [""]:
        if len(arrays) > 1:
            raise InputError(f"it holds several arrays, so choose with {option}: {_list(arrays)}")
        (chosen,) = arrays.values()
    else:
        paths = (key, key.lstrip("/"), key.replace(".", "/"))
        name = next((path for path in paths if path in numeric), None)
        if name is None:
            raise InputError(
                f"it has no array of numbers named {key!r}, only {_list(arrays)}."
                + did_you_mean(key, filter(str.isprintable, numeric))
            )
        chosen = numeric[name]
    if 0 in chosen.shape:
        raise InputError(f"the array is empty: its shape is {chosen.shape}")
    require_within_limit(chosen.shape)
    return chosen


def _list(arrays: Contents) -> str:
    names = [f"{name!r} {stored.shape}" for name, stored in arrays.items()]
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
