"""Noise, power limits and weights as people type them: `1e-13`, `-44dBm`, `1,2,1`, or an array."""

import math
import re
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.files.axes import read_vectors
from powerproof.numerics.files.columns import PREFIX, split_key
from powerproof.numerics.files.containers import opened, pick
from powerproof.numerics.files.conventions import SampleAxis, file_and_key
from powerproof.numerics.files.stored import Contents, Stored
from powerproof.numerics.instances import Floats, per_user, real_array

Level: TypeAlias = ArrayLike | Path

WATTS = {"": 1.0, "W": 1.0, "mW": 1e-3}
WATTS_AT_ZERO_DECIBELS = {"db": 1.0, "dbw": 1.0, "dbm": 1e-3}
NUMBER_AND_UNIT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([A-Za-z]*)\s*")
ARRAY_AND_UNIT = re.compile(r"(.+?)(?:\s+(m?W|(?i:db[wm]?)))?", re.DOTALL)
STARTS_A_NAME = re.compile(r"(?!(?i:nan|inf)$)([^\W\d]|/)")


class Beside(NamedTuple):
    """The file of channels, in which a level may name an array or a column."""

    path: Path
    is_text: bool
    sample_axis: SampleAxis | None


def read_level(
    option: str, level: Level, size: tuple[int, int], beside: Beside | None = None
) -> Floats:
    """The value of --noise, --p-max or --weights for each of (N, K) users."""
    if isinstance(level, Path):
        level = _from_file(option, level, None, size)
    elif isinstance(level, str):
        level = _from_text(option, level, size, beside)
    return per_user(option, level, size, positive=option == "--noise")


def _from_text(option: str, text: str, size: tuple[int, int], beside: Beside | None) -> ArrayLike:
    if not _is_typed_out(text) and (match := ARRAY_AND_UNIT.fullmatch(text)):
        where, unit = match[1], match[2] or ""
        if found := file_and_key(where):
            return _in_watts(option, _from_file(option, *found, size), unit)
        if beside and STARTS_A_NAME.match(where):
            return _in_watts(option, _from_beside(option, beside, where, size), unit)
    values = parse_levels(option, text)
    if len(values) not in (1, size[1]):
        raise InputError(f"{option} has {len(values)} values, but there are {size[1]} users")
    return values


def parse_levels(option: str, text: str) -> list[float]:
    if re.fullmatch(r"\s*[-−+]?\d+,\d+\s*[A-Za-z]+\s*", text):
        raise InputError(
            f"{option} {text} is ambiguous: write {text.replace(',', '.')} for one value, "
            "or give each user's value its unit"
        )
    return [_parse_one(option, part) for part in text.replace("−", "-").split(",")]


def _is_typed_out(text: str) -> bool:
    return all(NUMBER_AND_UNIT.fullmatch(part) for part in text.split(","))


def _parse_one(option: str, text: str) -> float:
    has_units = option != "--weights"
    match = NUMBER_AND_UNIT.fullmatch(text)
    if match:
        number, unit = float(match[1]), match[2]
        if has_units and unit.lower() in WATTS_AT_ZERO_DECIBELS:
            return WATTS_AT_ZERO_DECIBELS[unit.lower()] * float(from_decibels(number))
        if unit in (WATTS if has_units else ("",)):
            if number < 0:
                advice = f"; for decibels write {match[1]}dBm or {match[1]}dBW" * has_units
                raise InputError(f"{option} cannot be negative, but is {text.strip()}{advice}")
            return number * WATTS[unit]
    examples = "0.01, 10mW or -44dBm" if has_units else "1 or 0.5"
    raise InputError(
        f"{option} takes a number such as {examples}, one for each user with commas between, "
        f"or an existing file, not {text!r}"
    )


def from_decibels(decibels: ArrayLike) -> Floats:
    # An overflow is refused later, with the sample's index.
    with np.errstate(over="ignore"):
        return np.power(10.0, np.asarray(decibels, dtype=np.float64) / 10)


def _in_watts(option: str, values: ArrayLike, unit: str) -> Floats:
    if unit and option == "--weights":
        raise InputError(f"{option} has no unit, but is given {unit}")
    numbers = real_array(option, values)
    if unit in WATTS:
        return numbers * WATTS[unit]
    return WATTS_AT_ZERO_DECIBELS[unit.lower()] * from_decibels(numbers)


def _from_file(option: str, path: Path, key: str | None, size: tuple[int, int]) -> ArrayLike:
    with opened(path, key) as contents:
        if key is None and sum(stored.numeric for stored in contents.values()) > 1:
            raise InputError(f"it holds several arrays, so name one: {option} {path}:NAME")
        return _fitted(option, _array(option, contents, key), size, "first")


def _from_beside(option: str, beside: Beside, key: str, size: tuple[int, int]) -> ArrayLike:
    columns = PREFIX * (beside.is_text and PREFIX not in key) + key
    try:
        with opened(beside.path, columns) as contents:
            stored = _array(option, contents, columns)
            if stored.row_per_sample and stored.shape in (size, (size[0], 1)):
                return stored.read()
            values = _fitted(option, stored, size, beside.sample_axis)
            if size[0] == size[1] == math.prod(stored.shape) and np.ptp(values):
                raise InputError(
                    f"its {size[0]} values could be for the samples or for the users; "
                    f"save them with shape {size}, or type those of the users"
                )
            return values
    except InputError as error:
        raise InputError(
            f"{option} {key!r} is not a number or an existing file, so it was sought in {error}"
        ) from None


def _array(option: str, contents: Contents, key: str | None) -> Stored:
    if split_key(key)[0] and list(contents) == [""]:
        raise InputError("it holds only one array, which has no name")
    return pick(contents, key, option)


def _fitted(
    option: str, stored: Stored, size: tuple[int, int], if_square: SampleAxis | None
) -> ArrayLike:
    """Values for each sample and user, for each user, for all, or for each sample."""
    samples, users = size
    for shape in (size, (1, users), (1, 1), (samples, 1)):
        axis = if_square if shape[0] == shape[1] > 1 else None
        values = read_vectors(stored, shape, axis, "--sample-axis")
        if values is not None:
            return values
    raise InputError(f"{option} needs shape {size}, ({users},) or ({samples},), not {stored.shape}")
