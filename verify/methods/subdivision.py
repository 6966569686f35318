"""Proof by cutting the box until ball arithmetic settles every piece."""

from collections import deque
from dataclasses import dataclass, field

from flint import fmpq

from powerproof.verify.kernel.goals import Goal, Step
from powerproof.verify.kernel.intervals import ABOVE, Interval
from powerproof.verify.kernel.terms import AVERAGES, exact, ordered
from powerproof.verify.kernel.truth import Point, truth_at, truth_on

MAX_SQUARED_BITS = 1_500
MEAN_VALUE_VARIABLES = 8
AVERAGE_WORK = 700
"""What enclosing an expectation or a probability counts for, in operations."""


@dataclass(frozen=True)
class Subdivision:
    work: int
    proof: list[Step] | None = None
    counterexample: Point | None = None


@dataclass
class _Piece:
    goal: Goal
    cuts: dict[str, int]
    step: Step = field(default_factory=list)
    halves: list["_Piece"] = field(default_factory=list)


def subdivide(goal: Goal, budget: int) -> Subdivision:
    """Breadth first, so that one tight point cannot hide a failure elsewhere."""
    formula, work = goal.formula, 0
    size, names = len(ordered(formula)) + 10, sorted(formula.free)
    for node in (node for node in ordered(formula) if node.op in AVERAGES):
        # Enclosures of averages are dear, and close in only on bounded ranges and without nesting.
        if node.value.nesting > 1 or not all(goal.box[name].bounded for name in node.free):
            return Subdivision(work)
        size += AVERAGE_WORK
    root = _Piece(goal, dict.fromkeys(names, 0))
    pending = deque([root])
    while pending:
        piece = pending.popleft()
        box = piece.goal.box
        work += size
        if truth_on(formula, box):
            piece.step = ["ball"]
            continue
        cuts = {name: cut_of(box[name]) for name in names}
        centre = {name: exact(cut) for name, cut in cuts.items()}
        work += size
        if truth_at(formula, centre) is False:
            return Subdivision(work, counterexample=centre)
        if len(names) <= MEAN_VALUE_VARIABLES and all(box[name].bounded for name in names):
            work += size * (2 + 2 * len(names))
            if truth_on(formula, box, mean_value=True):
                piece.step = ["mean value"]
                continue
        wide = [name for name in names if box[name].low < box[name].high]
        name = min(wide, key=piece.cuts.__getitem__, default=None)
        if name is None or work > budget:
            return Subdivision(work)
        piece.step = ["split", name, str(cuts[name])]
        counts = {**piece.cuts, name: piece.cuts[name] + 1}
        for ends in ((box[name].low, cuts[name]), (cuts[name], box[name].high)):
            piece.halves.append(_Piece(piece.goal.on(name, *ends), counts))
        pending.extend(piece.halves)

    proof, stack = [], [root]
    while stack:
        piece = stack.pop()
        proof.append(piece.step)
        stack.extend(reversed(piece.halves))
    return Subdivision(work, proof)


def cut_of(interval: Interval) -> fmpq:
    """The middle of a narrow range; on a wide or unbounded one, the middle on a log scale."""
    low, high = interval
    if low < 0 < high:
        return fmpq(0)
    if low < 0:
        return -cut_of(Interval(-high, -low))
    if low < 1 and high > 16:
        return fmpq(1)
    if high is ABOVE:
        return low * 4 if low < 16 or low.height_bits() > MAX_SQUARED_BITS else low * low
    if 0 < 64 * low < high:
        return low * 2 ** ((high / low).floor().bit_length() // 2)
    return (low + high) / 2
