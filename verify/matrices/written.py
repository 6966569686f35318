"""Arrays of terms that remember how they were written."""

from typing import Any, NamedTuple

import numpy as np

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.terms import ONE, ZERO, Node, Term
from powerproof.verify.matrices.labels import tree
from powerproof.verify.matrices.scalars import SCALARS, Complex, lifted, narrowed, relabelled

_MOST_LISTED = 9


class Written(NamedTuple):
    label: Node
    entries: list[Any]
    """As they were then. The label lapses if one is changed, even through a view."""
    inverted: bool


def objects(values: Any) -> Any:
    """A plain array of objects, which shares its entries with an array that is one already."""
    return np.asarray(values, dtype=object)


def is_complex(values: Any) -> bool:
    if not isinstance(values, np.ndarray | list | tuple):
        return isinstance(values, Complex | complex)
    return any(isinstance(entry, Complex | complex) for entry in objects(values).flat)


def is_expanded(values: Any) -> bool:
    """Whether its entries are long expansions, for which a report should show a label."""
    written = _still_written(values)
    return bool(written and written.inverted) or is_complex(values)


def label_of(values: Any) -> Node | None:
    if written := _still_written(values):
        return written.label
    entries = objects(values)
    if entries.ndim > 2 or not all(isinstance(e, (Complex, *SCALARS)) for e in entries.flat):
        return None
    if entries.ndim == 0:
        return lifted(entries.item()).label
    if entries.size > 4 * _MOST_LISTED or not entries.size:
        return None
    rows = [[lifted(entry).label for entry in row] for row in entries.reshape(len(entries), -1)]
    scale = rows[0][0]
    if entries.shape == (len(rows),) * 2 and all(
        entry is (scale if i == j else ZERO)
        for i, row in enumerate(rows)
        for j, entry in enumerate(row)
    ):
        return Term("identity") if scale is ONE else Term("mul", scale, Term("identity"))
    listed = Term("rows", *(Term("row", *row) for row in rows))
    return listed if entries.size <= _MOST_LISTED else None


def result(values: Any, label: Node | None, *operands: Any, inverted: bool = False) -> Any:
    """What an operation on the operands gave: an array with its label, or a scalar."""
    if not isinstance(values, np.ndarray):
        shown = inverted or any(map(is_expanded, operands))
        return narrowed(relabelled(values, label)) if shown else values
    array = Compound.array(objects(values))
    if label is not None:
        inverted |= any(written.inverted for written in map(_still_written, operands) if written)
        array.written = Written(label, list(array.flat), inverted)
    return array


def index_label(values: Any, index: Any) -> Node | None:
    def shown(place: Any) -> str:
        if isinstance(place, slice) and place.step is None:
            return ":".join("" if end is None else str(end) for end in (place.start, place.stop))
        return str(place) if isinstance(place, int | np.integer) else "?"

    places = ",".join(map(shown, index if isinstance(index, tuple) else (index,)))
    written = _still_written(values)
    return tree("index", written.label, value=places) if written and "?" not in places else None


def _still_written(values: Any) -> Written | None:
    written: Written | None = values.__dict__.get("written") if _is_ours(values) else None
    if written and all(now is then for now, then in zip(values.flat, written.entries, strict=True)):
        return written
    return None


def _is_ours(values: Any) -> bool:
    return isinstance(values, np.ndarray) and isinstance(values, Compound)
