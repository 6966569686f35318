"""One way to fail as a numerical problem: where its conditions hold, and with how much room."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from powerproof.verify.kernel.goals import Goal, within
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.terms import (
    ZERO,
    Formula,
    Term,
    all_of,
    exact,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.cases import Case, Condition, define
from powerproof.verify.methods.floats import NOISE, Floats, Program, bundle, to_float
from powerproof.verify.methods.scatter import Scatter

TIED, INFEASIBLE = -800.0, -1000.0
"""Scores below that of any point whose sides differ, and of any that meets the hypotheses."""
CALL_WORK = 500
"""What one call of NumPy costs, in operations on single numbers."""
_AVERAGING_CALL = 50
"""What one round of quadrature costs, in points."""
_NEWTON_STEPS = 12
_MOST_SLOPES = 4_000_000
"""Numbers held at once while projecting."""
_DAMPING = np.array([1, 0.3, 0.03])[:, None]


class Comparisons:
    """Conditions in floating point. Each has a gap, right minus left, and a size."""

    def __init__(self, conditions: Sequence[Condition], landscape: "Landscape") -> None:
        sides = [side for condition in conditions for side in _sides(condition)]
        self.program = Program(landscape.resolved(sides), landscape.names)
        self.landscape, self.count = landscape, len(conditions)
        self.equal, self.strict = (
            np.array([c.op == op for c in conditions], bool)[:, None] for op in ("eq", "lt")
        )
        self.one_sided = np.array([side is ZERO for side in sides], bool).reshape(-1, 2, 1).any(1)

    def at(
        self, points: Floats, jitter: np.random.Generator | None = None
    ) -> tuple[Floats, Floats]:
        cost = self.program.size + 8 * self.count
        self.landscape.work += cost * (points.shape[1] + CALL_WORK)
        self.landscape.work += self.program.averaging * (points.shape[1] + _AVERAGING_CALL)
        sides = self.program(points, jitter)
        left, right = sides[::2], sides[1::2]
        return right - left, np.where(self.one_sided, 1, np.abs(left) + np.abs(right) + 1e-300)

    def shortfalls(self, points: Floats) -> Floats:
        """Each gap where its condition fails, and 0 where it holds."""
        gaps, sizes = self.at(points)
        fine = np.where(self.equal, np.abs(gaps) <= NOISE * sizes, gaps >= 0)
        return np.where(self.strict & (gaps == 0), -NOISE * sizes, np.where(fine, 0, gaps))


class Landscape:
    """Points are columns, with a row for each variable that no equation x == t determines."""

    def __init__(self, case: Case, box: Box) -> None:
        self.case, self.whole_box, self.work = case, box, 0
        relations = all_of(Formula(c.op, c.left, c.right) for c in case)
        box = Goal(box, relations).showing(relations, relations).box
        # With nothing to climb, any point will do, and a sample should vary every coordinate.
        climbing = any(condition.wanted for condition in case)
        used = {name: box[name] for name in box if name in relations.free or not climbing}
        self.definitions = {name: exact(low) for name, (low, high) in used.items() if low == high}
        conditions = [
            c for c in case if not (c.op == "eq" and define(self.definitions, c.left, c.right))
        ]
        ranges = all_of(within(variable(name), box[name]) for name in self.definitions)
        conditions += [Condition("le", *n.args) for n in ordered(ranges) if n.op == "le"]
        self.box = {name: used[name] for name in used if name not in self.definitions}
        self.names = list(self.box)
        self.equations = [condition for condition in conditions if condition.op == "eq"]
        self.goals = Comparisons([c for c in conditions if c.wanted], self)
        self.limits = Comparisons([c for c in conditions if not c.wanted], self)
        numbers = (abs(to_float(n.value)) for n in ordered(relations) if n.op == "const")
        unusual = [size for size in numbers if 1e-100 < size < 0.05 or 20 < size < 1e100]
        self.scatter = Scatter(self.box, [*unusual, *(1 / size for size in unusual)])
        self.low, self.high = self.scatter.low, self.scatter.high

    def resolved(self, terms: Iterable[Term]) -> list[Term]:
        """The terms without the variables that are defined."""
        root = bundle(terms)
        root = substitute(root, self.definitions) if self.definitions else root
        return [arg.args[0] for arg in root.args]

    @cached_property
    def cost(self) -> int:
        """Roughly the work of drawing and scoring one point, and of moving it onto equations."""
        scoring = self.goals.program.size + self.limits.program.size + 30 * len(self.names)
        scoring += self.goals.program.averaging + self.limits.program.averaging
        return scoring + 8 * len(self.case) + self.projection_cost * bool(self.equations)

    @cached_property
    def projection_cost(self) -> int:
        size = self.limits.program.size + self.limits.count * (8 + self.limits.count)
        size += self.limits.program.averaging
        return 5 * (len(self.names) + 8) * (size + 3 * len(self.names))

    def scores(self, points: Floats, rng: np.random.Generator, *, relative: bool) -> Floats:
        """Positive where every condition seems to hold, and otherwise higher where that is near.

        Equal sides score low. They are no failure of a weak inequality, but would attract every
        search, as 0 >= 0 is as close to failing as can be.
        """
        scores = np.ones(points.shape[1])
        if self.goals.count:
            gaps, sizes = self.goals.at(points)
            doubtful = np.abs(gaps) <= NOISE * sizes * ~self.goals.one_sided
            if (hopeful := np.flatnonzero((gaps > 0).all(0))).size:
                for _ in range(2):
                    shaken = self.goals.at(points[:, hopeful], rng)[0]
                    doubtful[:, hopeful] |= ~(np.abs(shaken / gaps[:, hopeful] - 1) < 0.3)
            room = (gaps / sizes if relative else gaps).min(0)
            scores = np.where(doubtful.any(0), TIED, np.sign(room) * np.log1p(np.abs(room)))
        if self.limits.count:
            missing = np.abs(self.limits.shortfalls(points)).sum(0)
            scores = np.where(missing == 0, scores, INFEASIBLE * (2 + np.log(missing) / 1000))
        return np.where(np.isfinite(scores), scores, -np.inf)

    def magnitudes(self, points: Floats, idle: float = 1e-3) -> Floats:
        """How far each coordinate can move before it is a different kind of point."""
        sizes: Floats = np.where(points == 0, idle, np.abs(points))
        return sizes.clip(max=self.high - self.low)

    def neighbours(self, points: Floats, steps: Floats) -> Floats:
        """Each point moved along each axis in turn, within the box: axes (name, moved, point)."""
        count = len(self.names)
        moved = np.repeat(points[:, None], count, axis=1)
        moved[np.arange(count), np.arange(count)] = np.clip(points + steps, self.low, self.high)
        self.work += moved.size
        return moved

    def project(self, points: Floats) -> Floats:
        """Move the points until they meet the hypotheses, by damped Gauss-Newton steps."""
        width, count = points.shape
        if count > 1 and count * width * (width + self.limits.count) > _MOST_SLOPES:
            return np.hstack([self.project(half) for half in np.array_split(points, 2, axis=1)])
        points, pending = points.copy(), np.arange(count)
        for step in range(_NEWTON_STEPS if self.limits.count and self.names else 0):
            missing = self.limits.shortfalls(points[:, pending])
            unmet = (missing != 0).any(0) & np.isfinite(missing).all(0)
            pending = pending[unmet]
            if not pending.size:
                break
            # Idle coordinates stay idle, unless the others cannot do it alone.
            idle = 0.1 if step >= 4 else 0.0
            points[:, pending] = self._newton(points[:, pending], missing[:, unmet], idle)
        return points

    def _newton(self, points: Floats, missing: Floats, idle: float) -> Floats:
        (width, count), units = points.shape, self.magnitudes(points, idle)
        self.work += 60 * CALL_WORK + count * width * (40 + self.limits.count**2)
        nudge = np.where(points + 1e-7 * units > self.high, -1e-7, 1e-7)
        moved = np.concatenate([points[:, None], self.neighbours(points, nudge * units)], axis=1)
        gaps = self.limits.at(moved.reshape(width, -1))[0].reshape(-1, width + 1, count)
        slopes = _finite((gaps[:, 1:] - gaps[:, :1]) / nudge)
        slopes *= (self.limits.equal | (missing != 0))[:, None]
        norms = np.abs(slopes).max(1) + 1e-300
        # An inequality is overshot a little, or it would only ever be approached.
        needed = _finite(-missing * np.where(self.limits.equal, 1, 1.05) / norms)
        slopes = _finite(slopes / norms[:, None])
        move = _least_norm(slopes, needed)
        blocked = np.where(move > 0, points >= self.high, points <= self.low)
        if blocked.any():
            move = _least_norm(slopes * ~blocked, needed)

        shifts = (move * units)[:, None] * _DAMPING
        ratios = np.exp(np.clip(_finite(shifts / points[:, None]), -12, 12))
        trials = np.concatenate([points[:, None] + shifts, points[:, None] * ratios], axis=1)
        trials = np.clip(trials, self.low[:, None], self.high[:, None])
        left = self.limits.shortfalls(trials.reshape(width, -1)).reshape(len(needed), -1, count)
        weights = np.where(norms > 1e-300, 1 / norms, 1 / norms.max(0))[:, None]
        errors = np.abs(left * weights).sum(0)
        best = np.where(np.isnan(errors), np.inf, errors).argmin(0)
        chosen: Floats = trials[:, best, np.arange(count)]
        return chosen


def _sides(condition: Condition) -> tuple[Term, Term]:
    """a - b compared with 0 is a compared with b, whose sizes say what a small gap is."""
    left, right = condition.left, condition.right
    if left is ZERO and right.op == "sub":
        return right.args[1], right.args[0]
    if right is ZERO and left.op == "sub":
        return left.args[0], left.args[1]
    return left, right


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0)


def _least_norm(slopes: Floats, needed: Floats) -> Floats:
    """For each point, the shortest move that changes each gap as needed, to first order."""
    matrices = slopes.transpose(2, 0, 1)
    gram = matrices @ matrices.transpose(0, 2, 1) + 1e-9 * np.eye(len(needed))
    weights = np.linalg.solve(gram, needed.T[..., None])
    return _finite((matrices * weights).sum(1).T)
