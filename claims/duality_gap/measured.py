"""Theorem 1's quantities on three problems, for policy classes of growing size."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from powerproof.numerics.duality import levels
from powerproof.numerics.duality.exact.enclosure import Enclosure
from powerproof.numerics.duality.exact.gaps import Gap

CAPACITY, STAIRCASE, INTERFERENCE = "capacity", "staircase", "two-user interference"

_BINS = {
    CAPACITY: ((1, 2, 4, 8, 16, 32), (64, 128, 256)),
    STAIRCASE: ((1, 2, 3, 5, 6, 15), (30, 60, 120)),
    INTERFERENCE: ((1, 2, 4, 8, 16, 32), (64, 128, 256)),
}

ATOM_BUDGET = Fraction(4, 3)
"""A whole budget would hide the gap: whole powers on equal atoms can then spend it exactly."""


def classes(full: bool) -> list[tuple[str, int]]:
    """Each problem with each number of bins."""
    return [(name, n) for name, (few, many) in _BINS.items() for n in few + (many if full else ())]


@cache
def gap(name: str, bins: int) -> Gap:
    return _measurer(name)(bins)


@cache
def _measurer(name: str) -> Callable[[int], Gap]:
    if name == CAPACITY:
        from powerproof.numerics.duality.binned_capacity import capacity_gap

        return capacity_gap
    return (levels.staircase() if name == STAIRCASE else levels.two_user_interference()).gap


def atom_counts(full: bool) -> list[int]:
    return [2**k for k in range(11 if full else 8)]


@cache
def on_atoms(gains: tuple[Fraction, ...], budget: Fraction) -> tuple[Enclosure, Enclosure]:
    """P* and the optimal dual value of the staircase problem on equally likely atoms."""
    problem = levels.staircase_on_atoms(gains, budget)
    return problem.primal(), problem.dual()[0]


def evenly_spaced(atoms: int) -> tuple[Fraction, ...]:
    """The middles of equal parts of [0, 4]."""
    return tuple(Fraction(4 * atom + 2, atoms) for atom in range(atoms))
