"""Averages in floating point, at many points at once, to about nine digits.

The support is cut into fixed cells, and further where the integrand has a kink or the event begins
or ends. Like all floats here, the values only suggest where to look.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from powerproof.verify.kernel.averages.nodes import law_of, standardised
from powerproof.verify.kernel.averages.quadrature import RANDOM, slot
from powerproof.verify.kernel.terms import AVERAGES, RELATIONS, Formula, Node, Term, ordered

Evaluate: TypeAlias = Callable[[Node, Mapping[str, Any]], Any]
"""Gives the value of a term, or the margins of a formula, from a value for each name."""

JITTER = 1e-8
_SMALL = np.concatenate([[0], 6.0 ** np.arange(-16, -5), 3.0 ** np.arange(-9, 0)])
_HALF = np.array([*_SMALL, 0.7, 1.3, 2, 3, 4, 5.5, 7, 9, 12, 17, 25, 37])
EDGES = {
    "exponential": np.array([*_SMALL, 1, 2, 4, 7, 11, 16, 24, 36, 54, 80, 120, 200, 400, 700]),
    "uniform": np.concatenate([_SMALL, np.linspace(0.4, 0.8, 6), 1 - _SMALL[-2::-2]]),
    "normal": np.concatenate([-_HALF[:0:-1], _HALF]),
}
_DENSITIES: dict[str, Callable[[Any], Any]] = {
    "exponential": lambda u: np.exp(-u),
    "uniform": np.ones_like,
    "normal": lambda u: np.exp(-u * u / 2) / np.sqrt(2 * np.pi),
}
_POINTS, _NESTED_POINTS = 7, 3
_BREAKS, _HALVINGS = 3, 36
_HELD = 200_000
"""Numbers in one array."""
_STRAY_SHARE = 0.02
"""If the cells at the ends add more than this, the integral is taken to diverge."""


def cost(root: Node) -> int:
    """The further operations that the averages in it take at each point."""

    def one(node: Node) -> int:
        template, cells = node.value.template, len(EDGES[node.value.law])
        each = len(ordered(template)) + cost(template)
        breaks = len(_switches(template)) * (cells + _BREAKS * _HALVINGS)
        return each * (breaks + cells * (_points(node) if node.op == "expectation" else 1))

    return sum(one(node) for node in ordered(root) if node.op in AVERAGES)


def averaging(node: Node, evaluate: Evaluate) -> Callable[..., Any]:
    """The node as a function of its arguments. It gives nan where the node seems undefined."""
    general = Term(node.op, *map(slot, range(len(node.args))), value=node.value)
    rows = max(1, _HELD // (len(EDGES[node.value.law]) * _POINTS))

    def function(*args: Any) -> Any:
        table = np.array(np.broadcast_arrays(*args), float)
        flat = table.reshape(len(args), -1, 1)
        parts = [
            _Batch(general, flat[:, start : start + rows], evaluate).means()
            for start in range(0, max(flat.shape[1], 1), rows)
        ]
        return np.concatenate(parts).reshape(table.shape[1:])

    return function


class _Batch:
    """Arrays have a row for each point, and a column for each value of the standard variable."""

    def __init__(self, node: Term, args: Any, evaluate: Evaluate) -> None:
        self.node, self.law, self.args, self.evaluate = node, node.value.law, args, evaluate
        self.body = standardised(node, RANDOM)
        self.columns = {slot(index).value: column for index, column in enumerate(args)}

    def at(self, root: Node, u: Any) -> Any:
        return self.evaluate(root, self.columns | {RANDOM.value: u})

    def means(self) -> Any:
        edges = np.broadcast_to(EDGES[self.law], (self.args.shape[1], len(EDGES[self.law])))
        breaks = [self.zeros(switch, edges) for switch in _switches(self.body)]
        edges = np.sort(np.hstack([edges, *breaks]), axis=1)
        low, high = edges[:, :-1], edges[:, 1:]
        parts = (self.masses if isinstance(self.body, Formula) else self.integrals)(low, high)
        valid = (self.at(law_of(self.node).scale, 0) > 0) & ~np.isnan(self.args).any(0)
        return np.where(valid[:, 0], np.where(high > low, parts, 0).sum(1), np.nan)

    def zeros(self, switch: Term, edges: Any) -> Any:
        """The first few places where it changes sign, by bisection."""
        above = np.broadcast_to(self.at(switch, edges) > 0, edges.shape)
        changes = above[:, 1:] != above[:, :-1]
        count = min(_BREAKS, changes.sum(1).max(initial=0))
        cells = np.argsort(~changes, axis=1, kind="stable")[:, :count]
        low, high, side = (np.take_along_axis(a, cells, 1) for a in (edges, edges[:, 1:], above))
        for _ in range(_HALVINGS if count else 0):
            middle = (low + high) / 2
            same = (self.at(switch, middle) > 0) == side
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        return (low + high) / 2

    def masses(self, low: Any, high: Any) -> Any:
        holds, fails = self.at(self.body, (low + high) / 2)
        mass = high - low
        if self.law == "exponential":
            mass = -np.exp(-low) * np.expm1(low - high)
        if self.law == "normal":
            mass = np.abs(special.ndtr(-np.abs(low)) - special.ndtr(-np.abs(high)))
        return np.where((holds == -np.inf) & (fails == -np.inf), np.nan, mass * (holds > 0))

    def integrals(self, low: Any, high: Any) -> Any:
        places, weights = _legendre(_points(self.node))
        radius = (high - low)[..., None] / 2
        u = (low[..., None] + radius * (1 + places)).reshape(len(low), -1)
        values = self.at(self.body, u) * _DENSITIES[self.law](u)
        parts = (values.reshape(*low.shape, len(places)) * radius) @ weights
        sizes = np.abs(np.where(high > low, parts, 0))
        near = np.minimum(np.abs(low), np.abs(high)) < _SMALL[1]
        far = np.maximum(-low, high) == EDGES[self.law][-1]
        stray = (sizes * (near | far)).sum(1) > _STRAY_SHARE * sizes.sum(1)
        return np.where(stray[:, None] | np.isinf(parts), np.nan, parts)


_legendre = lru_cache(special.roots_legendre)


def _points(node: Node) -> int:
    return _POINTS if node.value.nesting == 1 else _NESTED_POINTS


@lru_cache(maxsize=64)
def _switches(body: Node) -> list[Term]:
    """The terms at whose zeros the integrand has a kink, or the event may begin or end."""
    kinks = (n for n in ordered(body) if n.op in ("abs", "max", "min", *RELATIONS))
    found = (n.args[0] if n.op == "abs" else n.args[1] - n.args[0] for n in kinks)
    return [term for term in dict.fromkeys(found) if RANDOM.value in term.free]
