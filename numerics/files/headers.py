"""What the column names of a table say. Values are read by position, so names must not disagree."""

import math
import re
from collections.abc import Sequence
from itertools import product

from powerproof.errors import InputError

INDEX_ANYWHERE = re.compile(
    r"(sample|row)?[ _.]?(id|idx|index)|(sample|row)([ _.]?(no|nr|number))?|unnamed: \d+"
)
INDEX_IF_FIRST = {"", "#", "n", "no", "nr"}
UNITS = {"", "-", "#", "db", "dbm", "dbw", "w", "mw", "w/w", "lin", "linear", "unit", "units"}
USER = re.compile(r"(tx|rx|user|link)?[ _]?(\d+)")
NAMES_SHOWN = 6


def is_index(name: str, column: int) -> bool:
    name = name.lower()
    return bool(INDEX_ANYWHERE.fullmatch(name)) or (column == 0 and name in INDEX_IF_FIRST)


def are_units(cells: Sequence[str]) -> bool:
    """Names differ from each other, and units seldom do."""
    return len(set(cells)) < len(cells) or all(
        cell.strip("[]()").lower() in UNITS for cell in cells
    )


def are_column_numbers(cells: list[str]) -> bool:
    """Whether they count the columns (1, 2, 3, 4) or a matrix's entries (11, 12, 21, 22)."""
    users = math.isqrt(len(cells))
    for first in (0, 1):
        if cells == [str(first + column) for column in range(len(cells))]:
            return True
        pairs = list(product(range(first, first + users), repeat=2))
        if any(sorted(cells) == sorted(f"{k}{mark}{j}" for k, j in pairs) for mark in ("", ".")):
            return True
    return False


def name_users(names: Sequence[str]) -> bool:
    """Whether they are like tx1, tx2, tx3, which head one matrix and not a flat row."""
    matches = [USER.fullmatch(name.lower()) for name in names]
    return all(matches) and _count_up([int(match[2]) for match in matches if match])


def shown(names: Sequence[str]) -> str:
    if len(names) <= NAMES_SHOWN:
        return ", ".join(repr(name[:30]) for name in names)
    half = NAMES_SHOWN // 2
    return f"{shown(names[:half])}, ..., {shown(names[-half:])}"


def require_in_order(names: Sequence[str]) -> None:
    """Refuse names such as p1, p10, p2."""
    indices = [re.findall(r"[0-9]+", name) for name in names]
    if all(len(each) == 1 and len(each[0]) == 2 for each in indices):
        indices = [list(each[0]) for each in indices]
    numbers = [tuple(map(int, each)) for each in indices]
    if len({re.sub(r"[0-9]+", "#", name) for name in names}) > 1 or not numbers[0]:
        return
    # Names such as g110 and g21 have no one reading, and form no grid.
    spans = [max(axis) - min(axis) + 1 for axis in zip(*numbers, strict=True)]
    is_grid = math.prod(spans) == len(set(numbers)) == len(numbers)
    if is_grid and numbers not in (sorted(numbers), sorted(numbers, key=lambda each: each[::-1])):
        raise InputError(
            f"the columns are named out of order ({shown(names[:4])}, ...), but are "
            "read by position; put them in order, list them as in --key columns:p1,p2,p3, "
            "or remove the header"
        )


def require_whole_matrix(names: Sequence[str]) -> None:
    """Refuse names such as g11, g12, g21, snr, whose count is K*K only by chance."""
    runs = [re.findall(r"[0-9]+", name) for name in names]
    if all(len(each) == 1 for each in runs) and _count_up([int(each[0]) for each in runs]):
        return
    # From ten users on, g110 has no one reading.
    digits = [list(each[0]) if len(each) == 1 and len(names) < 100 else each for each in runs]
    pairs = [each for each in digits if len(each) == 2]
    receivers, transmitters = ({pair[axis] for pair in pairs} for axis in (0, 1))
    # A number that never changes, as in |h12|^2, is not an index.
    if 2 * len(pairs) <= len(names) or min(len(receivers), len(transmitters)) < 2:
        return
    entries = len(set(map(tuple, pairs)))
    if not len(names) == entries == len(receivers) ** 2 == len(transmitters) ** 2:
        raise InputError(
            f"its header ({shown(names)}) does not name each entry of a K by K matrix once; "
            "add the missing columns and remove any others, or remove the header"
        )


def _count_up(numbers: list[int]) -> bool:
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
