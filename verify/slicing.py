"""Indices and slices on one axis of an array of any size."""

from numbers import Integral
from typing import Any

from powerproof.verify.kernel.indices import Whole, whole
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, exact
from powerproof.verify.sizes import COUNTS

BY_INDEX = "write it by index, as in total(lambda k: p[k], K) or every(lambda k: p[k] > 0, K)"


def picked(key: Any, axis: Term | int) -> tuple[Any, Any]:
    """Where an index or a slice starts on the axis, and the length of a slice."""

    def place(index: Any) -> Any:
        if not isinstance(index, Term | Integral):
            raise StatementError(f"{index!r:.30} cannot index an array of any size: {BY_INDEX}")
        return _moved(axis, index) if isinstance(index, Integral) and index < 0 else index

    if not isinstance(key, slice):
        return place(key), None
    stop: Any
    if isinstance(axis, int):
        chosen = range(axis)[key]
        start, stop, step = chosen.start, chosen.start + len(chosen), chosen.step
    else:
        start = 0 if key.start is None else place(key.start)
        stop = axis if key.stop is None else place(key.stop)
        step = 1 if key.step is None else key.step
    if isinstance(start, Term) or not (isinstance(step, Integral) and step == 1):
        raise StatementError(
            "a slice must start at a fixed place, with no step: "
            "for the sum of the entries after k, write p.sum() - p[: k + 1].sum()"
        )
    return start, _moved(stop, -start) if isinstance(stop, Term) else max(stop - start, 0)


def require_inside(index: Any, length: Any) -> None:
    """Refuse an index that leaves a slice. The kernel sees only the array that it was cut from.

    A whole number on an axis whose length is a size is left to the kernel, which knows the least
    size. So is anything that is no index at all.
    """
    place, end, counts = whole(exact(index)), whole(exact(length)), COUNTS.get()
    if not (place and end):
        return
    below = place.offset < 0 and (not place.name or place.name in counts)
    while place.name != end.name and place.name in counts:
        count = counts[place.name]
        place = Whole(count.name, count.offset - 1 + place.offset)
    if place.name == end.name or (not place.name and end.name in counts):
        above = place.offset >= end.offset
    else:
        above = bool(place.name)
    if below or above:
        raise StatementError(
            "an index can fall outside its axis, in a slice, a row or a column: use that axis's "
            "length as the count, as in K - 1 for p[1:], and one less beside k + 1"
        )


def _moved(index: Any, step: Any) -> Any:
    """In one spelling, so that the lengths of two slices can be seen to match."""
    form = whole(index) if isinstance(index, Term) else None
    return Whole(form.name, form.offset + step).term if form else index + step
