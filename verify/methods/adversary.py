"""The serious search: many independent dives, each into one way in which a formula can fail.

A dive sweeps random points, moves them onto the hypotheses, evolves the best, and polishes a few by
gradient ascent. It only suggests sites; whoever asks must check them.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.terms import Formula
from powerproof.verify.methods.ascent import ascend
from powerproof.verify.methods.cases import Case, failures
from powerproof.verify.methods.evolution import evolve
from powerproof.verify.methods.floats import Floats
from powerproof.verify.methods.landscape import Landscape
from powerproof.verify.methods.locating import Locator
from powerproof.verify.methods.touching import coincidences, flat_spots, isolated

DIVES = 24
DIVE_WORK = 100_000_000
"""Floating-point operations in one dive. A statement's `effort` multiplies the number of dives."""
_BATCH = 4_096
_LINEAGES = 32
_ASCENTS = 4
_FEW_VARIABLES = 4
_NEAR, _FAIRLY_NEAR = 1e-5, 0.05


class Adversary:
    def __init__(self, formula: Formula, box: Box, seed: int, effort: int = 1) -> None:
        self.box, self.rng = box, np.random.default_rng(seed)
        self.cases = failures(formula, self.rng)
        # With one or two variables, a few dives see all there is.
        planned = DIVES * effort // (1 if len(formula.free) > 2 else 3)
        self.dives = max(planned, len(self.cases)) if self.cases else 0
        self.work = self._full_work = DIVE_WORK * max(planned / max(self.dives, 1), 0.1)
        self.done = 0
        self.came_close = False
        """Whether some point missed failing by less than floats can tell."""
        self._landscapes: dict[Case, Landscape] = {}
        self._best: dict[Landscape, Floats] = {}

    def suspects(self, dives: int | None = None) -> Iterator[Site]:
        """Sites at which the formula may fail, from that many more dives, or from all the rest."""
        for _ in range(self.dives if dives is None else dives):
            if self.done == self.dives:
                return
            visit, index = divmod(self.done, len(self.cases))
            # The first dives are short, as true statements make them too, before they are proved.
            self.work = self._full_work / 2 ** max(3 - self.done, 0)
            self.done += 1
            yield from _quietly(self._dive(self._landscape(self.cases[index]), visit))

    def typical(self, wanted: int) -> Iterator[Iterator[Site]]:
        """Ordinary points at which the formula fails. For each, sites to try until one will do.

        They come in portions, from each case in turn, and give out at a few times `wanted`.
        """
        tried = 0
        for turn in range(max(DIVES // 2, 2 * len(self.cases)) if self.cases else 0):
            visit, index = divmod(turn, len(self.cases))
            land = self._landscape(self.cases[index])
            with np.errstate(all="ignore"):
                points = self._feasible(land, wanted * 3 // 5, plain=visit % 2 == 0)
            locator = Locator(land)
            for point in points.T[..., None]:
                yield _quietly(site for digits in (4, 17) for site in locator.sites(point, digits))
            if (tried := tried + points.shape[1]) > 6 * wanted:
                return

    def _landscape(self, case: Case) -> Landscape:
        if case not in self._landscapes:
            self._landscapes[case] = Landscape(case, self.box)
        return self._landscapes[case]

    def _feasible(self, land: Landscape, count: int, plain: bool) -> Floats:
        if not land.names:
            return np.empty((0, 1))
        draw = land.scatter.plain if plain else land.scatter.varied
        drawn = int(np.clip(self.work / 2 / land.projection_cost, 1, 8 * count))
        points = land.project(draw(drawn, self.rng))
        scores = land.scores(points, self.rng, relative=True)
        if scores.max() <= 0:
            starts = points[:, np.argsort(-scores, kind="stable")[:_ASCENTS]].T[..., None]
            points = np.hstack([ascend(land, s, self.work / 8, logarithmic=False) for s in starts])
            scores = land.scores(points, self.rng, relative=True)
        points = points[:, scores > 0]
        if 0 < points.shape[1] < count:
            # The set is thin, but points between those found are likely to be in it or near it.
            a, b = points[:, self.rng.integers(points.shape[1], size=(2, drawn))].swapaxes(0, 1)
            between = a + (b - a) * self.rng.random(drawn)
            between *= 1 + self.rng.normal(size=a.shape) * 10 ** self.rng.uniform(-4, -1, drawn)
            more = land.project(np.clip(between, land.low, land.high))
            points = np.hstack([points, more[:, land.scores(more, self.rng, relative=True) > 0]])
        return points[:, :count]

    def _dive(self, land: Landscape, visit: int) -> Iterator[Site]:
        if not land.names:
            yield from Locator(land).sites(np.empty((0, 1)), 17)
            return
        relative = visit % 4 != 1

        def ranked(points: Floats) -> tuple[Floats, Floats]:
            scores = land.scores(points, self.rng, relative=relative)
            order = np.argsort(-scores, kind="stable")
            return points[:, order], scores[order]

        starts = self._sweep(land, relative)
        yield from self._located(land, *ranked(starts))
        evolved, scores = ranked(
            evolve(land, starts, 0.25 * self.work, self.rng, relative=relative)
        )
        yield from self._located(land, evolved, scores)

        # An ordinary point, the best so far, this dive's best, and one from further down its list.
        plain = land.project(land.scatter.plain(1, self.rng))
        earlier = [self._best[land]] if land in self._best else []
        other = evolved[:, self.rng.integers(evolved.shape[1], size=1)]
        # The steps that an ascent needs grow with the number of variables.
        work = 0.2 * self.work * max(1, len(land.names) / 20)
        limit, peaks = land.work + 2.5 * work, [evolved[:, :1]]
        for turn, start in enumerate([plain, *earlier, evolved[:, :1], other]):
            if land.work < limit:
                peaks.append(ascend(land, start, work, logarithmic=(visit + turn) % 2 == 1))
                yield from self._located(land, *ranked(peaks[-1]))
        self._best[land] = ranked(np.hstack(peaks + earlier))[0][:, :1]
        yield from self._touching(land, np.hstack(peaks))

    def _sweep(self, land: Landscape, relative: bool) -> Floats:
        """The best points of a large sample, and for variety the best of ever smaller parts."""
        work, width = 0.35 * self.work, len(land.names)
        total = int(np.clip(work / land.cost, _LINEAGES, 500 * width**3))
        size = min(total, _BATCH)
        kept, kept_scores = [], []
        for batch in range(total // size):
            points = land.scatter.varied(size, self.rng)
            if land.equations:
                points = land.project(points)
            elif batch == 0 and land.limits.count:
                moved = min(size // 2, int(work / 3 / land.projection_cost))
                points[:, :moved] = land.project(points[:, :moved])
            scores = land.scores(points, self.rng, relative=relative)
            for part in (size, size // 16 + 1, size // 128 + 1):
                for start in range(0, min(size, part * 8), part):
                    best = start + scores[start : start + part].argmax()
                    kept.append(points[:, best].copy())
                    kept_scores.append(scores[best])
            if scores.max() > 0:
                break
        order = np.argsort(-np.array(kept_scores), kind="stable")
        count = int(np.clip(0.25 * self.work / land.cost / 400, 2, _LINEAGES))
        chosen = [*order[: count // 2], *self.rng.permutation(order[count // 2 :])[: count // 2]]
        return np.column_stack([kept[index] for index in chosen])

    def _located(self, land: Landscape, points: Floats, scores: Floats) -> Iterator[Site]:
        """Sites near the first of the points that seem to fail, with the shortest numbers first."""
        for point in points[:, scores > 0].T[:2, :, None]:
            locator = Locator(land)
            for digits in (1, 2, 4, 8, 17) if land.equations else (17,):
                yield from locator.sites(point, digits)

    def _touching(self, land: Landscape, peaks: Floats) -> Iterator[Site]:
        """Where the conditions miss by less than floats can tell, guess the exact point."""
        gaps, sizes = land.goals.at(peaks)
        misses = np.maximum(-gaps / np.maximum(sizes, 1), 0).sum(0)
        misses += np.abs(land.limits.shortfalls(peaks)).sum(0)
        self.came_close |= bool((misses < _NEAR).any())
        # Equal sides break no weak inequality, and in many variables they are everywhere.
        ties_break = not land.goals.strict.any()
        if not ties_break and len(land.whole_box) > _FEW_VARIABLES:
            return
        for rank, index in enumerate(np.argsort(misses)[:2]):
            point, guesses = peaks[:, [index]], list[Case]()
            if misses[index] < _NEAR:
                yield from Locator(land).sites(point, 17)
                guesses += islice(coincidences(land, point), 4 if ties_break else 1)
            if ties_break and rank == 0 and misses[index] < _FAIRLY_NEAR:
                guesses += islice(coincidences(land, point, loosely=True), 4)
                guesses += islice(flat_spots(land, point), 2)
            for equations in guesses:
                yield from self._solving(equations, land, point)

    def _solving(self, equations: Case, land: Landscape, point: Floats) -> Iterator[Site]:
        """Sites near the point that also solve the equations: in closed form, or as they stand."""
        for guess in dict.fromkeys([tuple(map(isolated, equations)), equations]):
            narrowed = Landscape(guess + land.case, self.box)
            if set(narrowed.names) <= set(land.names):
                rows = [land.names.index(name) for name in narrowed.names]
                yield from Locator(narrowed).sites(point[rows], 17)


def _quietly(sites: Iterator[Site]) -> Iterator[Site]:
    """Overflow and nan are everyday events in a search, but not in the caller's code."""
    while True:
        with np.errstate(all="ignore"):
            site = next(sites, None)
        if site is None:
            return
        yield site
