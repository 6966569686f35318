"""An array inside a file, whose shape is known before its values are read."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError, did_you_mean

MAX_NUMBERS = 250_000_000
"""In one array: 2 GB as float64, or 2.5 million samples of ten users."""

NUMERIC_KINDS = "biufc"
NAMES_LISTED = 8

CELLS = "a cell array or an array of structs"
OBJECT = "a MATLAB object, such as a table, a string or a function handle"
SPARSE = "a sparse matrix"


@dataclass(frozen=True)
class Stored:
    shape: tuple[int, ...]
    load: Callable[[], NDArray[Any]]
    numeric: bool = True
    text: bool = False
    """Whether it is a table in a text file."""
    columns: tuple[str, ...] = ()
    """The names in a table's header."""
    row_per_sample: bool = False
    """A header shows that the rows are the samples, and so does a choice of columns."""
    instead: str = ""
    """What it is, if it may hold numbers in a form that is not read."""

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Stored":
        return cls(array.shape, lambda: array, array.dtype.kind in NUMERIC_KINDS)

    @classmethod
    def unread(cls, what: str) -> "Stored":
        return cls((0,), lambda: np.empty(0), numeric=False, instead=what)

    def read(self) -> NDArray[Any]:
        require_within_limit(self.shape)
        return self.load()


Contents: TypeAlias = Mapping[str, Stored]
"""A file's arrays by name. Formats that hold one nameless array use the empty name."""


def fields(
    name: str, shape: tuple[int, ...], dtype: np.dtype[Any], load: Callable[[], NDArray[Any]]
) -> Contents:
    """The array itself or, if it holds records, each field under a name like `results/x`."""
    if not dtype.names:
        return {name: Stored(shape, load, dtype.kind in NUMERIC_KINDS)}

    def load_field(field: str) -> NDArray[Any]:
        # All the fields are read to get at one.
        require_within_limit((*shape, math.ceil(dtype.itemsize / 8)))
        return load()[field]

    contents: dict[str, Stored] = {}
    for field in dtype.names:
        inner, path = dtype[field], f"{name}/{field}" if name else field
        contents |= fields(path, shape + inner.shape, inner.base, partial(load_field, field))
    return contents


def require_within_limit(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_NUMBERS:
        raise InputError(
            f"shape {shape} is past the limit of {MAX_NUMBERS:,} numbers in one array; "
            "use fewer samples at a time"
        )


def choose(contents: Contents, key: str | None, option: str) -> Stored:
    """The array that `key` names, or else the only one, not counting scalars saved beside it."""
    nameless = list(contents) == [""]
    chosen = _only(contents, option) if key is None or nameless else _named(contents, key)
    if 0 in chosen.shape:
        raise InputError(f"the array is empty: its shape is {chosen.shape}")
    require_within_limit(chosen.shape)
    return chosen


def _only(contents: Contents, option: str) -> Stored:
    arrays = _arrays(contents)
    if len(arrays) > 1:
        raise InputError(f"it holds several arrays, so choose with {option}: {_list(arrays)}")
    # A scalar must not stand in for the table or the cells saved beside it.
    if all(math.prod(stored.shape) == 1 for stored in arrays.values()):
        _refuse_unread(contents)
    if not arrays:
        raise InputError("it holds no array of numbers")
    return next(iter(arrays.values()))


def _named(contents: Contents, key: str) -> Stored:
    for name in (key, key.lstrip("/"), key.replace(".", "/")):
        if name in contents:
            _refuse_unread({name: contents[name]})
            if contents[name].numeric:
                return contents[name]
    arrays = _arrays(contents)
    names = [name for name, stored in contents.items() if stored.numeric and name.isprintable()]
    others = f", only {_list(arrays)}" if arrays else ""
    raise InputError(f"it has no array of numbers named {key!r}{others}.{did_you_mean(key, names)}")


def _arrays(contents: Contents) -> Contents:
    numeric = {name: stored for name, stored in contents.items() if stored.numeric}
    return {name: each for name, each in numeric.items() if math.prod(each.shape) > 1} or numeric


def _refuse_unread(contents: Contents) -> None:
    unread = [f"{name!r} is {each.instead}" for name, each in contents.items() if each.instead]
    if unread:
        raise InputError(
            f"{' and '.join(unread[:3])}, which cannot be read; save the numbers as a plain array"
        )


def _list(arrays: Contents) -> str:
    names = [f"{name!r} {stored.shape}" for name, stored in arrays.items()]
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")
