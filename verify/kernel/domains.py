"""Declaring variables and their closed ranges."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from powerproof.verify.kernel.intervals import ABOVE, BELOW, End, Interval
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, apply, exact, fold, unknown_floats, variable

MAX_VARIABLES = 2_000


@dataclass(frozen=True)
class ArrayOf:
    shape: tuple[int, ...]
    ends: Any


Over: TypeAlias = Mapping[str, Any]
"""For each name, `(low, high)` with None for no bound, or `array(shape, (low, high))`."""


def array(shape: int | tuple[int, ...], ends: tuple[Any, Any]) -> ArrayOf:
    """Declare a numpy array of variables that share one range: `over={"p": array(3, (0, 1))}`."""
    return ArrayOf((shape,) if isinstance(shape, int) else tuple(shape), ends)


@dataclass(frozen=True)
class Domain:
    box: dict[str, Interval] = field(default_factory=dict)

    def joined(self, other: "Domain") -> "Domain":
        if shared := self.box.keys() & other.box.keys():
            raise StatementError(f"{min(shared)} is declared twice: rename the inner one")
        return Domain(self.box | other.box)

    def restricted(self, names: Set[str]) -> "Domain":
        return Domain({name: ends for name, ends in self.box.items() if name in names})

    def point(self, values: Mapping[str, Any]) -> dict[str, Term]:
        """Spread values given by declared name, arrays included, over the variables."""
        if not isinstance(values, Mapping):
            raise StatementError(
                "a point is a dict such as {'x': 1}, and `candidates` a list of them"
            )
        given = {
            entry_name(name, index): as_decimals(exact(entry))
            for name, value in values.items()
            for index, entry in np.ndenumerate(np.array(value, dtype=object))
        }
        if missing := self.box.keys() - given.keys():
            raise StatementError(f"a supplied point has no value for {min(missing)}")
        if any(value.free for value in given.values()):
            raise StatementError("a supplied point must not mention variables")
        return {name: given[name] for name in self.box}


def declare(over: Over) -> tuple[Domain, dict[str, Any]]:
    """The domain, and the term or array of terms to pass for each name."""
    if not isinstance(over, Mapping):
        raise StatementError("`over` is a dict such as {'x': (0, 1)}")
    box: dict[str, Interval] = {}
    variables: dict[str, Any] = {}
    for name, declared in over.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise StatementError(f"{name!r} in `over` is not a parameter name")
        spec = declared if isinstance(declared, ArrayOf) else ArrayOf((), declared)
        if len(box) + math.prod(spec.shape) > MAX_VARIABLES:
            raise StatementError(f"a statement may have at most {MAX_VARIABLES:,} variables")
        interval = _interval(name, spec.ends)
        entries = np.empty(spec.shape, dtype=object)
        for index in np.ndindex(spec.shape):
            box[entry_name(name, index)] = interval
            entries[index] = variable(entry_name(name, index))
        variables[name] = entries[()]
    return Domain(box), variables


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
