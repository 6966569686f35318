"""Floating-point looks at a formula. They only suggest points; the kernel decides about them."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy import special

from powerproof.verify.kernel.intervals import Box, End, Infinity, Interval
from powerproof.verify.kernel.terms import (
    CONNECTIVES,
    RELATIONS,
    Formula,
    Node,
    Term,
    UnknownOperator,
    exact,
    fold,
)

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
    "named": lambda a: a,
    "derivative": lambda original, slope: slope + 0 * original,
}


class Margins(NamedTuple):
    """How clearly a formula holds, and how clearly it fails; both -inf where it is undefined."""

    holds: Any
    fails: Any


def margins(formula: Formula, columns: Mapping[str, Any]) -> Margins:
    def visit(node: Node, args: list[Any]) -> Any:
        if isinstance(node, Formula):
            return _combine(node.op, args)
        match node.op:
            case "const":
                return np.float64(to_float(node.value))
            case "var":
                return columns[node.value]
            case "pow":
                return args[0] ** node.value
        if node.op not in _FUNCTIONS:
            raise UnknownOperator(node.op)
        return _FUNCTIONS[node.op](*args)

    with np.errstate(all="ignore"):
        result: Margins = fold(formula, visit)[formula]
    return result


def _combine(op: str, args: list[Any]) -> Margins:
    if op == "defined":
        return Margins(np.where(np.isnan(args[0]), -np.inf, np.inf), -np.inf)
    if op in RELATIONS:
        gap, noise = args[1] - args[0], NOISE * (np.abs(args[0]) + np.abs(args[1]))
        both = (gap + noise, -gap - noise)
        if op in ("eq", "ne"):
            apart = np.abs(gap) - noise
            both = (-apart, apart) if op == "eq" else (apart, -apart)
        return Margins(*(np.where(np.isnan(side), -np.inf, side) for side in both))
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
    if abs(end) > 10**300:
        return 1e300 if end > 0 else -1e300
    return float(end)


def scatter(box: Box, count: int, rng: np.random.Generator) -> dict[str, NDArray[np.float64]]:
    """Points spread over the box, on several scales, with many on its faces."""
    # A point is wild or tame as a whole, or with many variables none would be tame.
    wildness = rng.choice([0.0, 0.3, 0.9], count)
    columns = {}
    for name, interval in box.items():
        low, high = map(to_float, interval)
        start = low if low > -math.inf else min(high, 0) - 4
        stop = high if high < math.inf else max(low, 0) + 4
        origins = [end for end in (low, high, 0.0) if math.isfinite(end) and low <= end <= high]
        steps = rng.choice([-1, 0, 1], count) * 10 ** rng.normal(0, 2.5, count)
        origin = rng.choice(origins, count)
        wild = np.where(origin + steps < low, origin - steps, origin + steps)
        values = np.where(rng.random(count) < wildness, wild, rng.uniform(start, stop, count))
        columns[name] = np.clip(values, low, high)
    return columns


def nearest_in(interval: Interval, value: float, digits: int = 17) -> Term:
    """The float, rounded to a short decimal and moved into the interval."""
    number: fmpq = exact(f"{value:.{digits - 1}e}" if math.isfinite(value) else 0).value
    term: Term = exact(min(max(number, interval.low), interval.high))
    return term
