"""Guessing the exact point at which two sides touch, from a floating-point one close to it."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from powerproof.verify.kernel.terms import (
    AVERAGES,
    OPERATORS,
    Term,
    UnknownOperator,
    exact,
    ordered,
    pi,
)
from powerproof.verify.methods.analysis.stationary import stationary_equations
from powerproof.verify.methods.cases import Case, Condition
from powerproof.verify.methods.floats import Floats, Program, bundle, nearest_in
from powerproof.verify.methods.landscape import Landscape
from powerproof.verify.methods.locating import independent, slopes_at

MAX_NODES = 1_500
_CLOSE, _ROUGHLY = 1e-4, 3e-2


def coincidences(land: Landscape, point: Floats, *, loosely: bool = False) -> Iterator[Case]:
    """Equations that nearly hold at the point, between parts of the case or with simple numbers.

    Where two sides touch without crossing, something inside them usually crosses: the base of a
    square, or the two numbers whose means are compared. Innermost parts come first. A coincidence
    may be an accident, so each further set of equations does without the first of the last.

    `loosely` is for a touch so flat, or so sharp, that floats place it only roughly.
    """
    sides = bundle(side for condition in land.case for side in (condition.left, condition.right))
    nodes = [node for node in ordered(sides) if isinstance(node, Term)]
    if len(nodes) > MAX_NODES or not land.names:
        return
    nodes.sort(key=lambda node: bool(node.free))
    program = Program(land.resolved(nodes), land.names)
    values = program(point)[:, 0]
    slopes = slopes_at(program, land, point) * np.maximum(land.magnitudes(point), _CLOSE**0.5).T
    place = {node: index for index, node in enumerate(nodes)}
    pairs: list[tuple[Term, Term]] = [(c.left, c.right) for c in land.equations]
    known = len(pairs)
    for index, node in enumerate(nodes):
        if not (node.free and np.isfinite(values[index])):
            continue
        tolerance = (_ROUGHLY if loosely else _CLOSE) * (abs(values[index]) + 1e-2)
        distances = np.abs(values[:index] - values[index])
        if (
            index
            and distances[nearest := np.nan_to_num(distances, nan=np.inf).argmin()] < tolerance
        ):
            pairs.append((node, nodes[nearest]))
        simple = Fraction(values[index]).limit_denominator(1 if loosely else 12)
        if abs(simple - values[index]) < tolerance and abs(simple) < 100:
            pairs.append((node, exact(simple)))
    pairs[known:known] = _round_angles(nodes, values, _ROUGHLY if loosely else _CLOSE)
    rows = np.zeros((len(pairs), len(land.names)))
    for row, pair in zip(rows, pairs, strict=True):
        left, right = (slopes[place[side]] if side in place else 0 * row for side in pair)
        size = np.abs(left).max() + np.abs(right).max() + _CLOSE * abs(values[place[pair[0]]])
        row[:] = (left - right) / (size + 1e-300)
    while chosen := [row for row in independent(np.nan_to_num(rows), 1e-2)[0] if row >= known]:
        yield tuple(Condition("eq", *pairs[row]) for row in chosen)
        rows[chosen[0]] = 0


def _round_angles(nodes: list[Term], values: Floats, tolerance: float) -> list[tuple[Term, Term]]:
    """Angles that are close to a multiple of pi/12, each with that multiple."""
    angles = {node.args[0] for node in nodes if node.op in ("sin", "cos", "tan") and node.free}
    twelfths = (
        (node, 12 * x / np.pi) for node, x in zip(nodes, values, strict=True) if node in angles
    )
    return [
        (angle, exact(Fraction(round(count), 12)) * pi)
        for angle, count in twelfths
        if np.isfinite(count) and abs(count - round(count)) < 10 * tolerance
    ]


def flat_spots(land: Landscape, point: Floats) -> Iterator[Case]:
    """For each condition that may hold with equal sides, where its gap has no slope."""
    pairs = zip(land.box.items(), point[:, 0], strict=True)
    place = {name: nearest_in(interval, x) for (name, interval), x in pairs}
    ties = (c for c in land.case if c.op == "eq" or (c.op == "le" and c.wanted))
    for gap in land.resolved(condition.right - condition.left for condition in ties):
        if equations := stationary_equations(gap, place):
            yield equations


def isolated(equation: Condition) -> Condition:
    """As x == t, if the left side can be undone step by step: exp(x) == 3 becomes x == log(3)."""
    left, right = equation.left, equation.right
    for name in sorted(left.free - right.free):
        inner, value = left, right
        while (undone := _undone(inner, value, name)) is not None:
            inner, value = undone
        if inner.op == "var":
            return Condition("eq", inner, value)
    return equation


def _undone(term: Term, value: Term, name: str) -> tuple[Term, Term] | None:
    """The one argument that holds the variable, and its value if the term's is `value`."""
    holding = [name in arg.free for arg in term.args]
    if sum(holding) != 1:
        return None
    inner, other = term.args[holding.index(True)], term.args[-holding[0]]
    match term.op:
        case "add":
            return inner, value - other
        case "sub":
            return inner, value + other if holding[0] else other - value
        case "mul":
            return inner, value / other
        case "div":
            return inner, value * other if holding[0] else other / value
        case "neg":
            return inner, -value
        case "named":
            return inner, value
        case "log":
            return inner, value.exp()
        case "exp":
            return inner, value.log()
        case "sqrt":
            return inner, value**2
        case "atan":
            return inner, value.tan()
        case "rpow" if holding[0]:
            return inner, value ** (1 / other)
    if term.op not in OPERATORS and term.op not in AVERAGES:
        raise UnknownOperator(term.op)
    return None
