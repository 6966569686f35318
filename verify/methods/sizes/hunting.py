"""Searching through the sizes for a point where a statement fails, and for the least such size."""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.instances import instance
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import AVERAGES, Formula, Term, exact, ordered
from powerproof.verify.kernel.truth import Point
from powerproof.verify.kernel.universal import guarded
from powerproof.verify.methods.adversary import Adversary
from powerproof.verify.methods.sizes.levels import FURTHER, USUAL, Levels, Pattern
from powerproof.verify.methods.universal import first_failure, search_for
from powerproof.verify.trusted_solvers import smt

Sizes = dict[str, int]

LADDER = (8, 16, 32, 64, 128, 512, 4_096, 1_000_000)
EVERY_SIZE_UP_TO = 16
MOST_VARIABLES = 60
"""Beyond this many, only points with a few levels are searched."""
MOST_AVERAGES = 32
"""Each needs its own quadrature at every point, so a size with more is not searched."""
_FEW_VARIABLES = 8
_RLIMIT = 30_000


class Failure(NamedTuple):
    sizes: Sizes
    site: Site
    method: str
    levels: Levels | None = None
    """If the site is a point of these, and not yet of the statement in full."""


class Hunt:
    def __init__(self, statement: ForAll, seed: int) -> None:
        self.statement, self.seed, domain = statement, seed, statement.domain
        self.least = {n: int(ends.low.p) for n, ends in domain.box.items() if n in domain.sizes}
        self.searched: list[Sizes] = []
        self.undefined: tuple[Term, Point] | None = None
        """An operation and a point that takes it outside its domain, if one was met."""

    def small(self, steps: int) -> list[Sizes]:
        """Sizes that exceed the least by fewer than that many steps in all, smallest first."""
        rises = itertools.product(range(steps), repeat=len(self.least))
        return [
            {name: n + rise for (name, n), rise in zip(self.least.items(), each, strict=True)}
            for each in sorted(rises, key=sum)
            if sum(each) < steps
        ]

    def around(self, rungs: Iterable[int]) -> Iterator[Sizes]:
        """All the sizes at each rung together, and then each alone with the others small."""
        for rung in rungs:
            yield {name: max(n, rung) for name, n in self.least.items()}
            for name in self.least if len(self.least) > 1 else ():
                yield {other: n + 1 for other, n in self.least.items()} | {
                    name: max(self.least[name], rung)
                }

    def supplied(self) -> Failure | None:
        given = self.statement.candidates
        for values in given() if callable(given) else given:
            if not (isinstance(values, dict) and self.least.keys() <= values.keys()):
                raise StatementError(f"a supplied point needs a value for {min(self.least)}")
            sizes = {name: int(values[name]) for name in self.least}
            if all(n >= self.least[name] and n == values[name] for name, n in sizes.items()):
                there = instance(self.statement, sizes)
                search = search_for(there.formula, there.domain.box, self.seed)
                if (point := search.confirm([there.domain.point(values)])) is not None:
                    return Failure(sizes, Site(point), "supplied point")
        return None

    def glance(self) -> Failure | None:
        """Cheap enough to come before a proof."""
        return (
            self.supplied()
            or _first(self.in_full(sizes, dives=0) for sizes in self.small(3))
            or _first(self.in_levels(sizes, USUAL, dives=0) for sizes in self.around((8, 128)))
        )

    def briefly(self) -> Failure | None:
        return _first(self.in_full(sizes, dives=2) for sizes in self.small(3))

    def thoroughly(self) -> Failure | None:
        return (
            _first(self.in_levels(sizes, USUAL, dives=2) for sizes in self.around(LADDER))
            or _first(self.in_full(sizes, dives=4) for sizes in self.small(5))
            or _first(self.at(sizes, dives=0) for sizes in self.around(range(EVERY_SIZE_UP_TO + 1)))
            or _first(self.in_levels(sizes, FURTHER, dives=1) for sizes in self.around((12, 100)))
            or _first(self.in_full(sizes, dives=3) for sizes in self.around((7, 14, 25, 50)))
        )

    def lowered(self, failure: Failure) -> Failure:
        """Each size in turn, by bisection and then by a closer look just below."""
        for name, least in self.least.items():
            while failure.sizes[name] > least:
                holds = least - 1
                while failure.sizes[name] - holds > 2:
                    middle = min((holds + failure.sizes[name]) // 2, 4 * max(holds, 2))
                    lower = self.at(failure.sizes | {name: middle}, dives=1)
                    failure, holds = (lower, holds) if lower else (failure, middle)
                below = failure.sizes | {name: failure.sizes[name] - 1}
                others = range(least, min(below[name], EVERY_SIZE_UP_TO + 1))
                lower = (
                    _first(self.at(below | {name: n}, dives=0) for n in others)
                    or self.at(below, dives=3)
                    or self.in_levels(below, FURTHER, dives=1)
                )
                if not lower:
                    break
                failure = lower
        return failure

    def at(self, sizes: Sizes, dives: int) -> Failure | None:
        return self.in_levels(sizes, USUAL, dives) or self.in_full(sizes, dives)

    def in_full(self, sizes: Sizes, dives: int) -> Failure | None:
        if self._variables(sizes) > MOST_VARIABLES:
            return None
        with suppress(Rejected):
            there = instance(self.statement, sizes)
            return self._search(sizes, there.formula, there.domain.box, dives)
        return None

    def in_levels(self, sizes: Sizes, patterns: list[Pattern], dives: int) -> Failure | None:
        if max(sizes.values()) <= 3 and self._variables(sizes) <= MOST_VARIABLES:
            return None
        seen: set[Formula] = set()
        for pattern in patterns:
            with suppress(Rejected):
                levels = Levels(self.statement, sizes, pattern)
                if levels.formula not in seen:
                    seen.add(levels.formula)
                    if failure := self._search(sizes, levels.formula, levels.box, dives, levels):
                        return failure
        return None

    def written(self, failure: Failure) -> tuple[ForAll, Site]:
        """The statement at the failure's sizes, and the site in it. Both may be refused."""
        there, site = instance(self.statement, failure.sizes), failure.site
        formula, box = (
            (failure.levels.formula, failure.levels.box)
            if failure.levels
            else (there.formula, there.domain.box)
        )
        if not site.equations:
            site = Site(search_for(formula, box, self.seed).simplified(site.path))
        site = failure.levels.lifted(site, there) if failure.levels else site
        if site.truth(guarded(there.formula)) is not False:
            raise Rejected("it could not be confirmed there")
        return there, site

    def _variables(self, sizes: Sizes) -> int:
        shapes = self.statement.domain.shapes.values()
        return sum(math.prod(sizes.get(axis, axis) for axis in shape) for shape in shapes)

    def _search(
        self, sizes: Sizes, formula: Formula, box: Box, dives: int, levels: Levels | None = None
    ) -> Failure | None:
        averages = sum(node.op in AVERAGES for node in ordered(formula))
        if averages > MOST_AVERAGES * self.statement.effort and sizes != self.least:
            return None
        search, effort = search_for(formula, box, self.seed), self.statement.effort
        point, method = search.glance(), "search of corners and random points"
        if point is None and dives > 1 and 0 < len(formula.free) <= _FEW_VARIABLES:
            point, method = search.confirm_partial(smt.ask(formula, box, _RLIMIT).model), "z3 model"
        site = None if point is None else Site(point)
        if site is None and dives and formula.free:
            suspects = Adversary(formula, box, self.seed, effort).suspects(dives * effort)
            site, method = first_failure(search, suspects), "numerical search"
        if search.undefined and not self.undefined and not levels:
            operation, where = search.undefined
            self.undefined = operation, {n: exact(v) for n, v in sizes.items()} | {**where}
        if site is None and sizes not in self.searched:
            self.searched.append(sizes)
        return None if site is None else Failure(sizes, site, method, levels)


def _first(failures: Iterable[Failure | None]) -> Failure | None:
    return next(filter(None, failures), None)
