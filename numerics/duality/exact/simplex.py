"""Small linear programs in exact arithmetic, for comparisons that can be ties."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from powerproof.numerics.duality.exact.enclosure import Exact


@dataclass(frozen=True)
class Vertex:
    value: Fraction
    point: list[Fraction]
    multipliers: list[Fraction]
    """One for each row."""


def dot(left: Sequence[Exact], right: Sequence[Exact]) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(left, right, strict=True) if a and b))


def maximise(
    objective: Sequence[Exact], rows: Sequence[Sequence[Exact]], limits: Sequence[Exact]
) -> Vertex:
    """Maximise objective . z over z >= 0 with rows . z <= limits.

    The answer is checked against its own multipliers, so a slip in the pivoting cannot pass.
    """
    size, count = len(objective), len(rows)
    extra = size + count
    # The columns are z, the slacks, one variable that relaxes every row, and the right side.
    tableau = [
        [*map(_fast, row), *(fmpq(int(i == j)) for j in range(count)), fmpq(-1), _fast(limit)]
        for i, (row, limit) in enumerate(zip(rows, limits, strict=True))
    ]
    tableau.append([*(-_fast(cost) for cost in objective), *[fmpq(0)] * (count + 2)])
    basis = list(range(size, extra))
    if min(limits) < 0:
        tableau.append([*[fmpq(0)] * extra, fmpq(1), fmpq(0)])
        _pivot(tableau, basis, min(range(count), key=limits.__getitem__), extra)
        _climb(tableau, basis, extra + 1)
        if tableau.pop()[-1] < 0:
            raise ArithmeticError("the linear program is infeasible")
        if extra in basis:
            row = basis.index(extra)
            _pivot(tableau, basis, row, next(j for j in range(extra) if tableau[row][j] != 0))
    _climb(tableau, basis, extra)

    values = {column: _plain(row[-1]) for column, row in zip(basis, tableau[:-1], strict=True)}
    point = [values.get(column, Fraction(0)) for column in range(size)]
    multipliers = [_plain(entry) for entry in tableau[-1][size:extra]]
    if not (
        min(point + multipliers) >= 0
        and all(dot(row, point) <= limit for row, limit in zip(rows, limits, strict=True))
        and all(
            dot(column, multipliers) >= cost for *column, cost in zip(*rows, objective, strict=True)
        )
        and dot(objective, point) == dot(limits, multipliers)
    ):
        raise ArithmeticError("the simplex method returned a point that is not optimal")
    return Vertex(dot(objective, point), point, multipliers)


def _climb(tableau: list[list[fmpq]], basis: list[int], columns: int) -> None:
    """Pivot until the last row has no negative entry. Bland's rule cannot cycle."""
    while (entering := next((j for j in range(columns) if tableau[-1][j] < 0), None)) is not None:
        ratios = [
            (tableau[i][-1] / tableau[i][entering], column, i)
            for i, column in enumerate(basis)
            if tableau[i][entering] > 0
        ]
        if not ratios:
            raise ArithmeticError("the linear program is unbounded")
        _pivot(tableau, basis, min(ratios)[2], entering)


def _pivot(tableau: list[list[fmpq]], basis: list[int], row: int, column: int) -> None:
    scaled = [entry / tableau[row][column] for entry in tableau[row]]
    for i, other in enumerate(tableau):
        if (factor := other[column]) != 0:
            tableau[i] = [a - factor * b for a, b in zip(other, scaled, strict=True)]
    tableau[row], basis[row] = scaled, column


def _fast(value: Exact) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _plain(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
