"""Floating-point looks at a formula. They only suggest points; the kernel decides about them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy import special

from powerproof.verify.kernel.intervals import End, Infinity, Interval
from powerproof.verify.kernel.terms import (
    AVERAGES,
    CONNECTIVES,
    RELATIONS,
    Formula,
    Node,
    Term,
    UnknownOperator,
    defined,
    exact,
    fold,
    ordered,
    variable,
)
from powerproof.verify.methods.averages import floats as averages

Floats: TypeAlias = NDArray[np.float64]

JITTER = 1e-14
NOISE = 1e-12
"""Differences below this share of the two sides may be rounding."""

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "pi": lambda: np.float64(np.pi),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: np.where(b == 0, np.nan, a / b),
    "neg": np.negative,
    "abs": np.abs,
    "max": np.maximum,
    "min": np.minimum,
    "log": lambda a: np.where(a > 0, np.log(a), np.nan),
    "exp": np.exp,
    "sqrt": np.sqrt,
    "erf": special.erf,
    "expint": lambda a: np.where(a > 0, special.exp1(a), np.nan),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "tanh": np.tanh,
    "rpow": lambda a, b: np.where((a > 0) | (b > 0), np.exp(b * np.log(a)), np.nan),
    "named": lambda a: a,
    "derivative": lambda original, slope: slope + 0 * original,
}


class Margins(NamedTuple):
    """How clearly a formula holds, and how clearly it fails; both -inf where it is undefined."""

    holds: Any
    fails: Any


class Program:
    """Terms compiled for evaluation at many points at once. It gives nan where one is undefined."""

    def __init__(self, terms: Sequence[Term], names: Sequence[str]) -> None:
        nodes = [node for node in ordered(bundle(terms)) if isinstance(node, Term)]
        place = {node: index for index, node in enumerate(nodes)}
        last_use = {arg: node for node in nodes for arg in node.args} | dict.fromkeys(terms)
        self.size = len(nodes)
        self.averaging = averages.cost(bundle(terms))
        """What its expectations and probabilities add to the work at each point."""
        self._rough = {place[node] for node in nodes if node.op in AVERAGES}
        self._inputs = {place[x]: row for row, x in enumerate(map(variable, names)) if x in place}
        self._outputs = [place[term] for term in terms]
        self._steps = [
            (
                place[node],
                _operation(node),
                [place[arg] for arg in node.args],
                [place[arg] for arg in node.args if last_use[arg] is node],
            )
            for node in nodes
            if node.op != "var"
        ]

    def __call__(self, points: Floats, jitter: np.random.Generator | None = None) -> Floats:
        """A row for each term, from a row for each name.

        `jitter` disturbs every result by a little more than rounding does. What that changes in
        the outcome cannot be trusted.
        """
        count = points.shape[1]
        values: list[Any] = [None] * self.size
        for index, row in self._inputs.items():
            values[index] = points[row]
        wobble = jitter.normal(size=self.size + count) if jitter else None
        with np.errstate(all="ignore"):
            for index, operation, args, spent in self._steps:
                values[index] = operation(*[values[arg] for arg in args])
                if wobble is not None:
                    scale = averages.JITTER if index in self._rough else JITTER
                    values[index] = values[index] * (1 + scale * wobble[index : index + count])
                for arg in spent:
                    values[arg] = None
        results = np.empty((len(self._outputs), count))
        for row, index in enumerate(self._outputs):
            results[row] = values[index]
        return results


def bundle(terms: Iterable[Term]) -> Formula:
    """One root for several terms, so that what they share is visited once."""
    return Formula("and", *map(defined, terms))


def _operation(node: Node) -> Callable[..., Any]:
    match node.op:
        case "const":
            number = np.float64(to_float(node.value))
            return lambda: number
        case "pow":
            return lambda base: base**node.value
        case "expectation" | "probability":
            return averages.averaging(node, evaluated)
    if node.op not in _FUNCTIONS:
        raise UnknownOperator(node.op)
    return _FUNCTIONS[node.op]


def margins(formula: Formula, columns: Mapping[str, Any]) -> Margins:
    found: Margins = evaluated(formula, columns)
    return found


def evaluated(root: Node, columns: Mapping[str, Any]) -> Any:
    """The values of a term, or the margins of a formula."""
    return all_evaluated(root, columns)[root]


def all_evaluated(root: Node, columns: Mapping[str, Any]) -> dict[Node, Any]:
    def visit(node: Node, args: list[Any]) -> Any:
        if isinstance(node, Formula):
            return _combine(node.op, args)
        return columns[node.value] if node.op == "var" else _operation(node)(*args)

    with np.errstate(all="ignore"):
        return fold(root, visit)


def _combine(op: str, args: list[Any]) -> Margins:
    if op == "defined":
        return Margins(np.where(np.isnan(args[0]), -np.inf, np.inf), -np.inf)
    if op in RELATIONS:
        # Sides within rounding of each other count as equal.
        gap, noise = args[1] - args[0], NOISE * (np.abs(args[0]) + np.abs(args[1])) + 1e-300
        gap = gap if op in ("lt", "le") else np.abs(gap) if op == "ne" else -np.abs(gap)
        room = gap + noise if op in ("le", "eq") else gap - noise
        return Margins(np.fmax(room, -np.inf), np.fmax(-room, -np.inf))
    if op not in CONNECTIVES:
        raise UnknownOperator(op)
    if op in ("not", "implies"):
        args[0] = Margins(args[0].fails, args[0].holds)
    holds, fails = [arg.holds for arg in args], [arg.fails for arg in args]
    if op == "and":
        return Margins(reduce(np.minimum, holds, np.inf), reduce(np.maximum, fails, -np.inf))
    return Margins(reduce(np.maximum, holds, -np.inf), reduce(np.minimum, fails, np.inf))


def to_float(end: End) -> float:
    if isinstance(end, Infinity):
        return end.sign * math.inf
    if end.height_bits() > 990 and abs(end) > 10**300:
        return 1e300 if end > 0 else -1e300
    return float(end)


def nearest_in(interval: Interval, value: float, digits: int = 17) -> Term:
    """The float, rounded to a short decimal and moved into the interval."""
    number: fmpq = exact(f"{value:.{digits - 1}e}" if math.isfinite(value) else 0).value
    term: Term = exact(min(max(number, interval.low), interval.high))
    return term
