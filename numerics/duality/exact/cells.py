"""Instances of (1) whose every quantity in Theorem 1 is an exact rational.

h is non-atomic, f is constant in h on each of finitely many cells, and the actions are finitely
many. A policy can split a cell in any proportions, so P* is a time-sharing linear program. A
parameterised policy takes one action on a whole bin of cells. Its Lagrangian is linear in E f, so
its dual D*_phi is the same program with the shares tied within each bin.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from powerproof.numerics.duality.exact.enclosure import Exact
from powerproof.numerics.duality.exact.simplex import dot, maximise

Vector: TypeAlias = tuple[Exact, ...]
Norm: TypeAlias = Callable[[Iterable[Exact]], Exact]
"""`sum` or `max`, applied to absolute values."""


@dataclass(frozen=True)
class Affine:
    slope: Vector
    offset: Exact = 0

    def __call__(self, x: Sequence[Exact]) -> Fraction:
        return dot(self.slope, x) + self.offset


@dataclass(frozen=True)
class PolicyClass:
    bins: tuple[tuple[int, ...], ...]
    """A partition of the cells."""
    allowed: tuple[int, ...]
    """The actions that the class can take."""


@dataclass(frozen=True)
class Sharing:
    """An optimum of the time-sharing program, with its multipliers."""

    value: Fraction
    shares: list[dict[int, Fraction]]
    """For each bin, the share of each action."""
    x: list[Fraction]
    prices: list[Fraction]
    mu: list[Fraction]


@dataclass(frozen=True)
class CellProblem:
    masses: Vector
    actions: tuple[Vector, ...]
    performance: tuple[tuple[Vector, ...], ...]
    """f, by cell and then by action."""
    utility: tuple[Affine, ...]
    """g0 is the least of these."""
    constraints: tuple[Affine, ...]
    x_min: Vector
    x_max: Vector

    @property
    def all_policies(self) -> PolicyClass:
        cells = tuple((cell,) for cell in range(len(self.masses)))
        return PolicyClass(cells, tuple(range(len(self.actions))))

    def g0(self, x: Sequence[Exact]) -> Fraction:
        return min(piece(x) for piece in self.utility)

    def contribution(self, cells: Sequence[int], action: int) -> list[Fraction]:
        """What taking `action` on these cells adds to E f."""
        values = zip(*(self.performance[cell][action] for cell in cells), strict=True)
        return [dot([self.masses[cell] for cell in cells], component) for component in values]

    def time_sharing(self, policies: PolicyClass) -> Sharing:
        """D*_phi of the class, which for `all_policies` is also P*."""
        first, *others = policies.allowed
        size = len(self.x_min)
        base = [self.contribution(cells, first) for cells in policies.bins]
        switches = [
            (b, [new - old for new, old in zip(self.contribution(cells, a), base[b], strict=True)])
            for b, cells in enumerate(policies.bins)
            for a in others
        ]
        # The variables are each switch's share, x - x_min, and g0 less its value at x_min.
        none, floor = [0] * len(switches), self.g0(self.x_min)
        unit = [[int(i == j) for j in range(size)] for i in range(size)]
        rows: list[tuple[Sequence[Exact], Exact]] = [
            (
                [*(-change[i] for _, change in switches), *unit[i], 0],
                sum(part[i] for part in base) - self.x_min[i],
            )
            for i in range(size)
        ]
        rows += [([*none, *(-s for s in g.slope), 0], g(self.x_min)) for g in self.constraints]
        rows += [([*none, *(-s for s in g.slope), 1], g(self.x_min) - floor) for g in self.utility]
        rows += [([*none, *unit[i], 0], self.x_max[i] - self.x_min[i]) for i in range(size)]
        rows += [
            ([*(int(owner == b) for owner, _ in switches), *[0] * (size + 1)], 1)
            for b in range(len(base))
        ]
        best = maximise([*none, *[0] * size, 1], [r for r, _ in rows], [limit for _, limit in rows])

        solution = iter(best.point)
        switched = [{a: next(solution) for a in others} for _ in base]
        return Sharing(
            floor + best.value,
            [{first: 1 - sum(shares.values(), Fraction(0)), **shares} for shares in switched],
            [low + next(solution) for low in self.x_min],
            best.multipliers[:size],
            best.multipliers[size : size + len(self.constraints)],
        )

    def dual_function(
        self, policies: PolicyClass, prices: Sequence[Exact], mu: Sequence[Exact]
    ) -> Fraction:
        """(6), maximised globally over x and over each bin's action."""
        size = len(self.x_min)
        slope = [dot(mu, [g.slope[i] for g in self.constraints]) - prices[i] for i in range(size)]
        floor = self.g0(self.x_min)
        over_x = maximise(
            [*slope, 1],
            [[*(-s for s in piece.slope), 1] for piece in self.utility]
            + [[int(i == j) for j in range(size + 1)] for i in range(size)],
            [piece(self.x_min) - floor for piece in self.utility]
            + [high - low for low, high in zip(self.x_min, self.x_max, strict=True)],
        )
        at_corner = floor + dot(mu, [g(self.x_min) for g in self.constraints])
        over_policies = sum(
            max(dot(prices, self.contribution(cells, action)) for action in policies.allowed)
            for cells in policies.bins
        )
        return at_corner - dot(prices, self.x_min) + over_x.value + over_policies

    def lipschitz(self) -> Fraction:
        """The least L in (9): two policies may differ on one cell alone."""
        return max(
            Fraction(distance(f[a], f[b], max)) / distance(self.actions[a], self.actions[b], sum)
            for f in self.performance
            for a, b in itertools.combinations(range(len(self.actions)), 2)
        )

    def error_at(self, policy: Sharing, policies: PolicyClass, norm: Norm) -> Fraction:
        """The least E|p - phi| over the class, for one policy p given cell by cell."""

        def error(cells: Sequence[int], chosen: int) -> Fraction:
            return sum(
                (
                    self.masses[cell]
                    * share
                    * distance(self.actions[a], self.actions[chosen], norm)
                    for cell in cells
                    for a, share in policy.shares[cell].items()
                ),
                Fraction(0),
            )

        least = (min(error(cells, a) for a in policies.allowed) for cells in policies.bins)
        return sum(least, Fraction(0))


def distance(left: Sequence[Exact], right: Sequence[Exact], norm: Norm) -> Exact:
    return norm(max(a - b, b - a) for a, b in zip(left, right, strict=True))


def universality(actions: Sequence[Vector], allowed: Sequence[Vector], norm: Norm) -> Fraction:
    """The least epsilon of Definition 1 for a binned class. The number of bins does not matter.

    The worst policy splits every bin among the actions, in the shares that put the nearest
    allowed action furthest away on average.
    """
    rows = [[*(-distance(action, chosen, norm) for action in actions), 1] for chosen in allowed]
    rows.append([*[1] * len(actions), 0])
    return maximise([*[0] * len(actions), 1], rows, [*[0] * len(allowed), 1]).value
