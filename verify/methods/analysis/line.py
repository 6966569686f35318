"""Proving a goal in one variable, by cutting its range into pieces that Taylor series settle.

A piece that holds a tight point or a pole is expanded at that very point. An unbounded piece is
inverted. Next to a point with no series, such as 0 for log x, the argument in `ends` takes over.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from flint import fmpq

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal, Step, within
from powerproof.verify.kernel.intervals import Interval
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.series import MAX_ROOT, around
from powerproof.verify.kernel.terms import OPERATORS, ZERO, Formula, Term, exact, ordered, variable
from powerproof.verify.kernel.truth import PRECISIONS, bits_for, truth_on
from powerproof.verify.methods.analysis import points
from powerproof.verify.methods.analysis.changes import Change
from powerproof.verify.methods.analysis.ends import End
from powerproof.verify.methods.search import seems_false
from powerproof.verify.methods.tactics import Proof, Proving

MAX_SIZE = 1_000
MAX_NESTING = 14
ORDERS = (12, 24, 40, 64)
"""Lengths of series. A zero of high order needs a longer one."""
_SPARE_ORDER = 8
_USUAL_LIMIT = 32
"""The longest series for a piece without a special point."""
_EARLY = fmpq(1, 2**20)
_WIDE = 4_096
"""A range whose ends are in a greater ratio is treated as if it reached 0 or infinity."""
_LOPSIDED = 3
_TAILS = (4, 32, 1_024)
_FAR_BITS = (2_000, -2_000)
_MAX_HEIGHT = 500
"""Bits in the ends of a piece."""


def in_one_variable(prover: Proving, goal: Goal) -> Proof | None:
    """It makes no use of hypotheses that mention other variables."""
    names, nodes = goal.conclusion.free, ordered(goal.formula)
    if len(names) != 1 or len(nodes) > MAX_SIZE or goal.conclusion.op == "eq":
        return None
    if any(isinstance(node, Term) and node.op not in OPERATORS for node in nodes):
        return None
    (name,) = names
    kept = [index for index, h in enumerate(goal.hypotheses) if h.free <= names]
    if _fails_far_out(
        Goal(goal.box, goal.conclusion, tuple(goal.hypotheses[k] for k in kept)), name
    ):
        return None
    if len(kept) == len(goal.hypotheses):
        return Line(prover, name).prove(goal)
    return prover.by(["keep", kept], goal, Line(prover, name).prove, screen=True)


def _fails_far_out(goal: Goal, name: str) -> bool:
    """Floats cannot see that log(1 + x) <= 1000 is false, and series take long to find out."""
    low, high = goal.box[name]
    places = (sign * fmpq(2) ** bits for sign in (1, -1) for bits in _FAR_BITS)
    boxes = ({name: Interval(x, x)} for x in places if low <= x <= high)
    return any(truth_on(goal.formula, box) is False for box in boxes)


@dataclass
class Line:
    prover: Proving
    name: str
    order: int = ORDERS[0] + _SPARE_ORDER
    nesting: int = 0
    plans: dict[tuple[Formula, Term, int], tuple[int, int] | None] = field(default_factory=dict)

    def prove(self, goal: Goal) -> Proof | None:
        by = self.prover.by
        if proof := by(["ball"], goal) or by(["signs"], goal) or by(["exact"], goal):
            return proof
        if goal.conclusion.op in ("and", "implies"):
            return by(["each" if goal.conclusion.op == "and" else "assume"], goal, self.prove)
        if (
            not goal.formula.free
            or self.nesting > MAX_NESTING
            or seems_false(goal.formula, goal.box)
        ):
            return None
        self.nesting += 1
        proof = self._in_pieces(goal)
        self.nesting -= 1
        return proof

    def _in_pieces(self, goal: Goal) -> Proof | None:
        proof: Proof = []
        pending = [goal]
        tried_ends: set[Formula] = set()
        while pending:
            piece = pending.pop()
            if closed := self.prover.by(["ball"], piece):
                proof += closed
                continue
            steps = self._advance(piece, tried_ends) if self.prover.budget > 0 else None
            if steps is None:
                return None
            proof += steps
            if len(steps) == 1 and steps[0][0] in ("split", "invert"):
                pending += reversed(premises(piece, steps[0]))
        return proof

    def _advance(self, piece: Goal, tried_ends: set[Formula]) -> Proof | None:
        """A whole proof of the piece, or one step that cuts or inverts it."""
        low, high = interval = piece.box[self.name]
        near, far = (low, high) if high > 0 else (-high, -low)
        if low == high:
            return self.expand(piece, exact(low))
        if max(-low, high) > _WIDE * max(near, 1) or not interval.bounded:
            return [self._towards_infinity(piece)]
        if max(low.height_bits(), high.height_bits()) > _MAX_HEIGHT:
            return None
        self._charge(piece, 10)
        beside_zero = 0 < near * _LOPSIDED < far and points.is_special(piece, self.name, ZERO)
        if beside_zero and near * _WIDE < far:
            return self._beside_zero(piece, tried_ends)
        guesses = points.guesses(piece.formula, self.name, interval)
        special = [point for point in guesses if points.is_special(piece, self.name, point)]
        if special:
            return self._around(piece, special)
        if beside_zero:
            return self._beside_zero(piece, tried_ends)
        cut = self._cut(interval)
        if truth_on(piece.formula, {self.name: Interval(cut, cut)}) is False:
            return None
        return self.expand(piece, exact((low + high) / 2)) or [self.split(cut)]

    def _beside_zero(self, piece: Goal, tried_ends: set[Formula]) -> Proof:
        """The piece stops just short of a special point at 0, so a series at its middle fails."""
        interval = piece.box[self.name]
        near, far = sorted(map(abs, interval))
        side, proof = 1 if interval.low > 0 else -1, None
        if plan := self.plan(Goal(piece.box, piece.conclusion), ZERO, side):
            proof = self.expand(piece, ZERO, *plan)
        elif near * _WIDE < far and piece.formula not in tried_ends:
            tried_ends.add(piece.formula)
            proof = End(self, piece, fmpq(0), side).prove()
        return proof or [self.split(self._cut(interval))]

    @staticmethod
    def _cut(interval: Interval) -> fmpq:
        """A short number near the middle, or the middle on a log scale."""
        low, high = interval
        near, far = sorted(map(abs, interval))
        if low * high > 0 and near * _LOPSIDED < far:
            middle = (low if low > 0 else high) * 2 ** ((far / near).floor().bit_length() // 2)
            return points.simplest(*sorted((middle * 3 / 4, middle)))
        return points.simplest((5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8)

    def _towards_infinity(self, piece: Goal) -> Step:
        low, high = piece.box[self.name]
        if low < 1 and high > -1:
            return self.split(0 if low < 0 < high else 1 if high > 0 else -1)
        for size in _TAILS:
            tail = Interval(fmpq(size), high) if high > 0 else Interval(low, fmpq(-size))
            cut = size if high > 0 else -size
            if low < cut < high and truth_on(piece.formula, {self.name: tail}):
                return self.split(cut)
        return ["invert", self.name]

    def _around(self, piece: Goal, special: list[Term]) -> Proof | None:
        low, high = piece.box[self.name]
        for point in special:
            if point.op == "const" and low < point.value < high:
                return [self.split(point.value)]
        rationals = [point for point in special if point.op == "const"]
        point = min(rationals, key=lambda each: each.value.height_bits(), default=special[0])
        side = -1 if point is exact(high) else 1
        if not self.prove(piece.at(self.name, point)):
            return None
        if not (plan := self.plan(piece, point, side)):
            if point.op == "const":
                return End(self, piece, point.value, side).prove()
            return self._from(point, piece)
        if proof := self.expand(piece, point, *plan):
            return proof
        if point.op != "const":
            return [self.split((low + high) / 2)]
        return [self.split(point.value + side * (high - low) / 2 ** min(plan[0], 16))]

    def _from(self, point: Term, piece: Goal) -> Proof | None:
        """Measure the variable from an irrational point, so that a range can end there."""
        offset = variable(self.name) - point
        reach = max(abs(end) for end in piece.box[self.name]) * 2
        bounds = [(within(offset, Interval(-reach, reach)), self.prove)]

        def shifted(goal: Goal) -> Proof | None:
            change = Change(self.name, offset, lambda new: new + point)
            return change.made(self.prover, goal, self.prove, partial(in_one_variable, self.prover))

        return None if self.name.startswith("$") else self.prover.having(bounds, piece, shifted)

    def plan(self, goal: Goal, point: Term, side: int) -> tuple[int, int] | None:
        """The root and order with which series settle the goal very near the point, if any do."""
        key = (goal.formula, point, side)
        if key not in self.plans:
            self.plans[key] = next(self._plans(goal, point, side), None)
        return self.plans[key]

    def _plans(self, goal: Goal, point: Term, side: int) -> Iterator[tuple[int, int]]:
        roots = [root for root in points.roots_needed(goal.formula) if root <= MAX_ROOT]
        fitting = (
            r for r in roots if points.has_series(goal.conclusion, self.name, point, side, r)
        )
        if root := next(fitting, 0):
            tries = [(root, order, points.tiny(root)) for order in ORDERS]
        else:  # Mere bounds may do, or a hypothesis may be false. It is of use only if early.
            tries = [(root, ORDERS[0], _EARLY) for root in (roots[-1], 2 * roots[-1])]
        for root, order, width in tries:
            close = goal.on(self.name, *points.surroundings(point, side, width))
            self._charge(goal, order // 2)
            with suppress(Rejected):
                around(close, self.name, point, root, order)
                self.order = max(self.order, min(order // root + _SPARE_ORDER, _USUAL_LIMIT))
                yield root, order + _SPARE_ORDER

    def expand(self, goal: Goal, centre: Term, root: int = 1, order: int = 0) -> Proof | None:
        order = order or self.order
        self._charge(goal, order // 2)
        return self.prover.by(["series", self.name, centre, root, order], goal, self.prove)

    def _charge(self, goal: Goal, passes: int) -> None:
        bits = bits_for(goal.formula, goal.box)
        self.prover.budget -= passes * (len(ordered(goal.formula)) + 10) * bits // PRECISIONS[0]

    def split(self, cut: fmpq | int) -> Step:
        return ["split", self.name, str(cut)]
