"""Noise, power limits and weights as people type them: `1e-13`, `-44dBm`, `1,2,1`, or a file."""

import os
import re
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.files.axes import read_vectors
from powerproof.numerics.files.containers import opened
from powerproof.numerics.files.stored import choose
from powerproof.numerics.instances import Floats, per_user

Level: TypeAlias = ArrayLike | Path

WATTS = {"": 1.0, "W": 1.0, "mW": 1e-3}
WATTS_AT_ZERO_DECIBELS = {"db": 1.0, "dbw": 1.0, "dbm": 1e-3}
NUMBER_AND_UNIT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([A-Za-z]*)\s*")


def read_level(option: str, level: Level, size: tuple[int, int]) -> Floats:
    """The value of --noise, --p-max or --weights for each of (N, K) users."""
    # Path.is_file would raise on text that is too long to be a name.
    if isinstance(level, str) and not _is_typed_out(level) and os.path.isfile(level):  # noqa: PTH113
        level = Path(level)
    if isinstance(level, Path):
        level = _from_file(option, level, size)
    elif isinstance(level, str):
        values = parse_levels(option, level)
        if len(values) not in (1, size[1]):
            raise InputError(f"{option} has {len(values)} values, but there are {size[1]} users")
        level = values
    return per_user(option, level, size, positive=option == "--noise")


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


def _from_file(option: str, path: Path, size: tuple[int, int]) -> ArrayLike:
    with opened(path) as contents:
        names = [name for name, stored in contents.items() if stored.numeric]
        if len(names) > 1:
            raise InputError(f"a file for {option} must hold one array and no other")
        stored = choose(contents, names[0] if names else None, option)
        if stored.shape == size:
            return stored.read()
        for shape in (size, (1, size[1]), (1, 1)):
            values = read_vectors(stored, shape, None, option)
            if values is not None:
                return values
        raise InputError(f"{option} needs shape {size} or ({size[1]},), not {stored.shape}")
