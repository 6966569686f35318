"""Determinants, inverses and definiteness of small matrices, by cofactors."""

from collections.abc import Callable
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np

from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import ONE, ZERO, Formula, Node, Term
from powerproof.verify.matrices.labels import grouped, labelled, tree
from powerproof.verify.matrices.scalars import (
    Complex,
    clauses_of,
    lifted,
    narrowed,
    needing,
    relabelled,
)
from powerproof.verify.matrices.written import is_expanded, label_of, objects, result

MAX_SIDE = 5

_Places = tuple[int, ...]


def det(matrix: Any) -> Any:
    """The determinant, for up to 5 rows: `log(det(np.eye(2) + H @ H.conj().T))`.

    It is a real term if algebra shows it to be real.
    """
    side, minor = _minors(matrix, "det")
    every = tuple(range(side))
    return narrowed(relabelled(minor(every, every), tree("det", label_of(matrix))))


def inv(matrix: Any) -> Any:
    """The inverse, for up to 5 rows: `h.conj() @ inv(R) @ h`. It is undefined where det is 0."""
    side, minor = _minors(matrix, "inv")
    without = [tuple(other for other in range(side) if other != place) for place in range(side)]
    entries, divisor = np.empty((side, side), object), det(matrix)
    for i, j in np.ndindex(side, side):
        cofactor = minor(without[j], without[i])
        entries[i, j] = (-cofactor if (i + j) % 2 else cofactor) / divisor
    return result(entries, tree("inverse", label_of(matrix)), inverted=True)


def positive_definite(matrix: Any) -> Formula:
    """The matrix is Hermitian, or real and symmetric, and its leading minors are positive.

    For example, `implies(positive_definite(A), det(A) <= A[0, 0] * A[1, 1])`.
    """
    side, minor = _minors(matrix, "positive_definite")
    leading = (tuple(range(count)) for count in range(1, side + 1))
    signs = [_principal(matrix, minor, places) > 0 for places in leading]
    return _definite(matrix, signs, "succ")


def positive_semidefinite(matrix: Any) -> Formula:
    """The matrix is Hermitian, or real and symmetric, and no principal minor is negative.

    For example, `positive_semidefinite(H @ H.conj().T)`.
    """
    side, minor = _minors(matrix, "positive_semidefinite")
    every = (each for count in range(1, side + 1) for each in combinations(range(side), count))
    signs = [_principal(matrix, minor, places) >= 0 for places in every]
    return _definite(matrix, signs, "succeq")


def _definite(matrix: Any, signs: list[Formula], order: str) -> Formula:
    """Each clause is undefined where any entry is, or one false clause would decide alone."""
    parts = (part for z in map(lifted, objects(matrix).flat) for part in (z.re, z.im))
    doubtful = sum((part for part in parts if not part.total), ZERO)
    clauses = [
        Formula(clause.op, clause.args[0], needing(clause.args[1], doubtful))
        for clause in (*_hermitian(matrix), *signs)
    ]
    return grouped(clauses, tree(order, label_of(matrix), ZERO))


def _hermitian(matrix: Any) -> list[Formula]:
    entries = objects(matrix)
    return [
        clause
        for i, j in combinations_with_replacement(range(len(entries)), 2)
        for clause in (
            clauses_of(entries[j, i], lifted(entries[i, j]).conjugate())
            if i != j
            else clauses_of(lifted(entries[i, i]).imag, 0)
        )
    ]


def _principal(matrix: Any, minor: Callable[[_Places, _Places], Any], places: _Places) -> Term:
    """Its real part, which is all of it if the matrix is Hermitian."""
    whole = label_of(matrix)
    label: Node | None = tree("det", whole)
    if len(places) == 1:
        own = whole is None or whole.op == "var" or not is_expanded(matrix)
        label = None if own else tree("index", whole, value=f"{places[0]},{places[0]}")
    elif len(places) < len(matrix):
        label = tree("det", label_of(objects(matrix)[np.ix_(places, places)]))
        if places[-1] - places[0] == len(places) - 1:
            span = f"{places[0]}:{places[-1] + 1}"
            label = tree("det", tree("index", whole, value=f"{span},{span}"))
    value = lifted(minor(places, places))
    return value.real if label is None else labelled(value.real, label)


def _minors(matrix: Any, use: str) -> tuple[int, Callable[[_Places, _Places], Any]]:
    """The number of rows, and a function that gives the determinant of some rows and columns."""
    shape = getattr(matrix, "shape", None) or objects(matrix).shape
    if len(shape) != 2 or not all(isinstance(n, int) for n in shape) or shape[0] != shape[1]:
        raise StatementError(f"{use} needs a square matrix of a fixed size, not the shape {shape}")
    if not 0 < shape[0] <= MAX_SIDE:
        raise StatementError(f"{use} is limited to 1 to {MAX_SIDE} rows, and this has {shape[0]}")
    entries = [[_term(entry) for entry in row] for row in objects(matrix)]

    @cache
    def minor(rows: _Places, columns: _Places) -> Any:
        if len(rows) < 2:
            return entries[rows[0]][columns[0]] if rows else ONE
        total: Any = ZERO
        for at, column in enumerate(columns):
            part = entries[rows[0]][column] * minor(rows[1:], columns[:at] + columns[at + 1 :])
            total = total - part if at % 2 else total + part
        return total

    return shape[0], minor


def _term(entry: Any) -> Term | Complex:
    number = lifted(entry)
    return number.as_term() if number.is_real else number
