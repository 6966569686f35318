"""A table of numbers in a text file, as programs and spreadsheets save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files import headers
from powerproof.numerics.files.columns import positions
from powerproof.numerics.files.stored import Stored
from powerproof.plurals import counted

MAX_TEXT_BYTES = 250_000_000
LINES_EXAMINED = 100
"""The separator, the width and the header are taken from this many lines at the top."""

SEPARATORS = (";", "\t", ",", "|", " ")
GROUPED = re.compile(r"[-+]?\d[\d.,'\s]*")
"""Digits with thousands separators: not read, but not a heading either."""
MISSING = {"na", "n/a", "#n/a", "null", "none"}


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: Path, choice: str | None = None) -> Stored:
    """The chosen columns, or else all that hold data."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"it is past the limit of {MAX_TEXT_BYTES:,} bytes for text; use .npy")
    # Only titles can hold letters outside ASCII, and those are not kept.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = list(islice(file, LINES_EXAMINED))
        separator = max(SEPARATORS, key=lambda each: _share_of_numbers(_rows(top, each)))
        examined = list(_rows(top, separator))
        header, first_line = _find_header(examined)
        columns = _data_columns(header, [row for row in examined if row.line >= first_line])
        # A row that lacks a value would shift the later ones, whichever columns are chosen.
        widths = range(columns[-1] + 1, max(len(header), len(columns)) + 1)
        if choice is not None:
            columns = positions(choice, header, widths[-1])
            widths = range(max(widths.start, max(columns) + 1), widths.stop)
        names = tuple(header[column] for column in columns) if header else ()
        if names:
            headers.require_in_order(names)
        rows = (row for row in _rows(chain(top, file), separator) if row.line >= first_line)
        values = _parse(rows, columns, widths, decimal_commas=separator != ",")
    by_row = bool(header) or choice is not None
    return Stored(values.shape, lambda: values, text=True, columns=names, row_per_sample=by_row)


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The lines that are neither blank nor comments, without empty cells at their ends."""
    for number, line in enumerate(lines, start=1):
        if line.startswith(("# ", "%")):
            continue
        (cells,) = csv.reader([line.strip("\n\x1a")], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _number(cell: str) -> float | complex | None:
    # Python would read the heading 1_2 as twelve.
    if "_" in cell:
        return None
    text = cell.replace(",", ".").replace("−", "-")
    try:
        return float(text)
    except ValueError:
        pass
    if text.lower() in MISSING:
        return np.nan
    try:
        # MATLAB writes 1+2i. A bare i or j is a heading.
        return complex(re.sub(r"(?<=\d)i$", "j", text)) if re.search(r"\d[ij]", text) else None
    except ValueError:
        return None


def _count_numbers(cells: list[str]) -> int:
    return sum(_number(cell) is not None for cell in cells)


def _share_of_numbers(rows: Iterable[Row]) -> float:
    """How well a separator splits the text: the right one leaves whole numbers in the cells."""
    return sum(_count_numbers(cells[:20]) / len(cells[:20]) for _, cells in rows if len(cells) > 1)


def _find_header(rows: list[Row]) -> tuple[list[str], int]:
    """The column names, if there are any, and the line on which the numbers start."""
    # Each number votes for the width of its row.
    widths = Counter(len(cells) for _, cells in rows for _ in range(_count_numbers(cells)))
    if not widths:
        example = f"; line {rows[-1].line} starts with {rows[-1].cells[0][:30]!r}" if rows else ""
        raise InputError(f"no row of plain numbers was found near its top{example}")
    width = widths.most_common(1)[0][0]

    def is_data(cells: list[str]) -> bool:
        # A first sample with a typing error must be refused, not passed over as a title.
        numbers = sum(bool(GROUPED.fullmatch(cell)) or _number(cell) is not None for cell in cells)
        return 2 * numbers > len(cells) or (numbers > 0 and len(cells) == width)

    start = next(index for index, row in enumerate(rows) if is_data(row.cells))
    header = _names_above(rows[:start], width)
    if _is_numbered_header(rows[start], rows[start + 1 :], under_names=bool(header)):
        header = rows[start].cells
        start += 1
        if start + 1 < len(rows) and not is_data(rows[start].cells):
            start += headers.are_units(rows[start].cells)
    return header, rows[start].line


def _names_above(rows: list[Row], width: int) -> list[str]:
    """The last of the rows above the numbers, or the one before it if the last holds units."""
    before, last = [[], [], *(row.cells for row in rows)][-2:]
    if len(before) >= width and headers.are_units(last) and not headers.are_units(before):
        return before
    return last if len(last) >= width else []


def _is_numbered_header(first: Row, others: list[Row], *, under_names: bool) -> bool:
    """Whether a row such as 0, 1, 2, 3 names the columns. Where it may be a sample, we ask."""
    names = [cell for column, cell in enumerate(first.cells) if not headers.is_index(cell, column)]
    others = [row for row in others if row.cells != first.cells]
    if not others or len(names) < 2 or not headers.are_column_numbers(names):
        return False
    if len(names) < len(first.cells):
        return True
    if under_names:
        return False
    # pandas names columns 0, 1, 2, ..., and writes the values below with decimal points.
    has_integers = any(cell.lstrip("-").isdigit() for row in others for cell in row.cells)
    if names[:2] == ["0", "1"] and not has_integers:
        return True
    if len(names) > 2:
        raise InputError(
            f"line {first.line} ({headers.shown(names)}) could be column names or a sample; "
            "remove it if it holds names, or else put a row of names above it"
        )
    return False


def _data_columns(header: list[str], rows: list[Row]) -> list[int]:
    """All but an index and columns of remarks, which only a header can show to be such."""
    if not header:
        return list(range(len(rows[0].cells)))

    def holds_words(column: int) -> bool:
        cells = [cells[column] for _, cells in rows if column < len(cells) and cells[column]]
        return bool(cells) and all(cell[0].isalpha() and _number(cell) is None for cell in cells)

    columns = [
        column
        for column, name in enumerate(header)
        if not headers.is_index(name, column) and not holds_words(column)
    ]
    if not columns:
        raise InputError("it has an index column and no values")
    return columns


def _parse(
    rows: Iterator[Row], columns: list[int], widths: range, *, decimal_commas: bool
) -> NDArray[Any]:
    marks: dict[str, int] = {}
    samples: list[NDArray[Any]] = []
    for row in rows:
        if len(row.cells) not in widths:
            raise InputError(
                f"line {row.line} (sample {len(samples)}) has {counted(len(row.cells), 'value')} "
                f"where {widths[-1]} are expected; it starts with {row.cells[0][:30]!r}"
            )
        cells = [row.cells[column] for column in columns]
        text = "".join(cells)
        for mark in ".,":
            if mark in text:
                marks.setdefault(mark, row.line)
        if "," in marks and ("." in marks or not decimal_commas):
            _refuse_commas(marks)
        samples.append(_values(row.line, len(samples), cells))
    return np.array(samples)


def _refuse_commas(marks: dict[str, int]) -> None:
    if "." in marks:
        raise InputError(
            f"line {marks[',']} has a comma in a value and line {marks['.']} a point; "
            "use one decimal mark, and no thousands separators"
        )
    raise InputError(
        f"line {marks[',']} has a comma in a quoted value, which could mark decimals or thousands; "
        "use decimal points, or semicolons between the values"
    )


def _values(line: int, sample: int, cells: list[str]) -> NDArray[Any]:
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        numbers = [_number(cell) for cell in cells]
    if None in numbers:
        cell = cells[numbers.index(None)]
        found = repr(cell[:30]) if cell else "an empty cell"
        raise InputError(f"line {line} (sample {sample}) has {found} where a number should be")
    return np.array(numbers)
