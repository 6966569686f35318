"""Declaring variables and their closed ranges."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from powerproof.verify.kernel.compounds import PARTS, Compound
from powerproof.verify.kernel.intervals import ABOVE, BELOW, End, Interval
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, apply, exact, fold, unknown_floats, variable

MAX_VARIABLES = 2_000


@dataclass(frozen=True)
class ArrayOf:
    shape: tuple[Any, ...]
    """Each axis is a whole number, or the name of a size."""
    ends: Any
    any_size: Any = None
    """If an axis is a size: makes what the claim receives, from the shape and the parts' names."""


@dataclass(frozen=True)
class Size:
    least: int


Over: TypeAlias = Mapping[str, Any]
"""For each name: `(low, high)` with None for no bound, `"complex"`, an `array`, or a `size`."""


@dataclass(frozen=True)
class Domain:
    box: dict[str, Interval] = field(default_factory=dict)
    sizes: frozenset[str] = frozenset()
    """The names in the box that are whole numbers."""
    shapes: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    """The names in the box that are arrays with a size among their axes."""

    @property
    def axes(self) -> set[str]:
        return {axis for shape in self.shapes.values() for axis in shape if isinstance(axis, str)}

    def joined(self, other: "Domain") -> "Domain":
        ours, theirs = ({name.rpartition(" ")[2] for name in d.box} for d in (self, other))
        if shared := ours & theirs:
            raise StatementError(f"{min(shared)} is declared twice: rename the inner one")
        return Domain(self.box | other.box, self.sizes | other.sizes, self.shapes | other.shapes)

    def restricted(self, names: Set[str]) -> "Domain":
        shapes = {name: shape for name, shape in self.shapes.items() if name in names}
        kept = Domain(shapes=shapes).axes.union(names)
        box = {name: ends for name, ends in self.box.items() if name in kept}
        return Domain(box, self.sizes & kept, shapes)

    def point(self, values: Mapping[str, Any]) -> dict[str, Term]:
        """Spread values given by declared name, arrays included, over the variables."""
        if not isinstance(values, Mapping):
            raise StatementError(
                "a point is a dict such as {'x': 1}, and `candidates` a list of them"
            )
        given = {
            part: as_decimals(exact(number))
            for name, value in values.items()
            for index, entry in np.ndenumerate(np.array(value, dtype=object))
            for part, number in self._parts(entry_name(name, index), entry)
            if part in self.box
        }
        if missing := self.box.keys() - given.keys():
            raise StatementError(f"a supplied point has no value for {min(missing)}")
        if any(value.free for value in given.values()):
            raise StatementError("a supplied point must not mention variables")
        return {name: given[name] for name in self.box}

    def _parts(self, name: str, entry: Any) -> Iterable[tuple[str, Any]]:
        names = [part + name for part in PARTS]
        if self.box.keys().isdisjoint(names):
            return [(name, entry)]
        number = Compound.number(entry)
        return zip(names, (number.re, number.im), strict=True)


def declare(over: Over) -> tuple[Domain, dict[str, Any]]:
    """The domain, and the term or array of terms to pass for each name."""
    if not isinstance(over, Mapping):
        raise StatementError("`over` is a dict such as {'x': (0, 1)}")
    box: dict[str, Interval] = {}
    variables: dict[str, Any] = {}
    sizes, shapes = set[str](), dict[str, tuple[Any, ...]]()
    for name, declared in over.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise StatementError(f"{name!r} in `over` is not a parameter name")
        if isinstance(declared, Size):
            sizes.add(name)
        ends = (declared.least, None) if isinstance(declared, Size) else declared
        spec = declared if isinstance(declared, ArrayOf) else ArrayOf((), ends)
        ranges = {name: spec.ends}
        if spec.ends is complex or (isinstance(spec.ends, str) and spec.ends == "complex"):
            ranges = {part + name: (None, None) for part in PARTS}
        if any(isinstance(axis, str) for axis in spec.shape):
            box |= {part: _interval(part, ends) for part, ends in ranges.items()}
            shapes |= dict.fromkeys(ranges, spec.shape)
            variables[name] = spec.any_size(spec.shape, *ranges)
        else:
            parts = [_entries(box, part, spec.shape, ends) for part, ends in ranges.items()]
            variables[name] = Compound.declared(name, *parts)
    return Domain(box, frozenset(sizes), shapes), variables


def _entries(box: dict[str, Interval], name: str, shape: tuple[int, ...], ends: Any) -> Any:
    """New variables, which it adds to the box."""
    if len(box) + math.prod(shape) > MAX_VARIABLES:
        raise StatementError(f"a statement may have at most {MAX_VARIABLES:,} variables")
    interval, entries = _interval(name, ends), np.empty(shape, dtype=object)
    for index in np.ndindex(shape):
        box[entry_name(name, index)] = interval
        entries[index] = variable(entry_name(name, index))
    return entries[()]


def entry_name(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{','.join(map(str, index))}]" if index else name


def as_decimals(term: Term) -> Term:
    """A point is checked whatever its value, so any float in it may stand for its decimal."""

    def visit(node: Term, args: list[Term]) -> Any:
        if node.op == "float":
            return exact(repr(node.value.number))
        return apply(node.op, *args, value=node.value) if args else node

    decimal: Term = fold(term, visit)[term]
    return decimal


def _interval(name: str, ends: Any) -> Interval:
    if not (isinstance(ends, tuple | list) and len(ends) == 2):
        raise StatementError(f"the range of {name} must be (low, high), with None for no bound")
    interval = Interval(_end(name, ends[0], BELOW), _end(name, ends[1], ABOVE))
    if interval.low > interval.high:
        raise StatementError(f"the range of {name} is empty: {ends[0]} is above {ends[1]}")
    return interval


def _end(name: str, end: Any, unbounded: End) -> End:
    if end is None or (isinstance(end, float) and end == math.inf * unbounded.sign):
        return unbounded
    term = exact(end)
    for unknown in unknown_floats(term) if isinstance(term, Term) else ():
        raise unknown
    if not isinstance(term, Term) or term.op != "const":
        raise StatementError(
            f"the ends of {name}'s range must be rational: state other bounds with implies(...)"
        )
    return term.value
