"""Indices and slices on one axis of an array of any size."""

from collections.abc import Callable
from contextvars import ContextVar
from numbers import Integral
from typing import Any

from powerproof.verify.kernel.binders import UNBOUND
from powerproof.verify.kernel.indices import Whole, whole
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import Exists, ForAll, Statement
from powerproof.verify.kernel.terms import Term, exact
from powerproof.verify.sizes import COUNTS

BY_INDEX = "write it by index, as in total(lambda k: p[k], K) or every(lambda k: p[k] > 0, K)"
_NEEDED: ContextVar[dict[str, int] | None] = ContextVar("needed", default=None)
"""The least value of each size at which the slices of the claim that is being stated exist."""


def picked(key: Any, axis: Term | int) -> tuple[Any, Any]:
    """Where an index or a slice starts on the axis, and the length of a slice."""

    def place(index: Any) -> Any:
        if not isinstance(index, Term | Integral):
            raise StatementError(f"{index!r:.30} cannot index an array of any size: {BY_INDEX}")
        return _moved(axis, index) if isinstance(index, Integral) and index < 0 else index

    if not isinstance(key, slice):
        if isinstance(key, Integral):
            _require(axis, max(int(key) + 1, -int(key)))
        else:
            _require(place(key), 0)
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
    if not isinstance(stop, Term):
        _require(axis, stop)
        return start, max(stop - start, 0)
    length = _moved(stop, -start)
    if (form := whole(length)) and form.name.startswith(UNBOUND) and form.offset < 0:
        raise StatementError(
            "a slice that ends at an index has a negative length when that is 0: "
            "use total, as in total(lambda j: p[j], k, without=0) for p[1:k].sum()"
        )
    _require(length, 0)
    return start, length


def with_sizes_checked(state: Callable[[], dict[str, Statement]]) -> dict[str, Statement]:
    """The parts that it states, if their sizes start high enough for each slice that was taken.

    An array does not know how its size was declared, and the kernel does not see slices.
    """
    needed: dict[str, int] = {}
    outer = _NEEDED.set(needed)
    try:
        parts = state()
    finally:
        _NEEDED.reset(outer)
    inner = (p.conditions.values() if isinstance(p, Exists) else [p] for p in parts.values())
    for domain in (each.domain for group in inner for each in group if isinstance(each, ForAll)):
        for name in sorted(domain.sizes & needed.keys()):
            if (least := domain.box[name].low) < needed[name]:
                raise StatementError(
                    f"a slice, or an entry of one, does not exist at {name} = {least}: "
                    f"declare {name} as size({needed[name]})"
                )
    return parts


def _require(value: Any, least: int) -> None:
    """Note how large a size must be, for a length or a place to be at least that."""
    form = whole(value) if isinstance(value, Term) else None
    if form and (needed := _NEEDED.get()) is not None:
        needed[form.name] = max(needed.get(form.name, 0), least - form.offset)


def require_inside(index: Any, length: Any) -> None:
    """Refuse an index that leaves a slice. The kernel sees only the array that it was cut from.

    A whole number on an axis whose length is a size is left to `with_sizes_checked`, and anything
    that is no index at all to the kernel.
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
