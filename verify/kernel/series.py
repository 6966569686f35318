"""Two rules that rest on power series: signs around a point, and limits at an end of a range."""

from contextlib import suppress

from flint import fmpq

from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.germs import Expansion, NoGerm, expanding
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box, Infinity, enclose, interval_of
from powerproof.verify.kernel.terms import RELATIONS, ZERO, Formula, Term, exact, variable
from powerproof.verify.kernel.truth import Truth, bits_for, compare, connect, truth_on

MAX_ORDER = 80
MAX_ROOT = 1_000


def around(goal: Goal, name: str, centre: Term, root: int, order: int) -> list[Goal]:
    """The goal holds on each side of the centre, as far as the range goes. The centre remains.

    Off the centre t is positive, so each gap has the sign of its germ's A.
    """
    bits, (low, high) = _checked_bits(goal, root, order), goal.box[name]
    place = None if centre.free else enclose(centre, {}, bits)[centre]
    if not (place and place.bounded and goal.box[name].bounded):
        raise Rejected("a series needs a number for its centre, and a bounded range")
    with expanding(order, bits):
        for side, reach in ((1, high - place.low), (-1, place.high - low)):
            if reach > 0:
                expansion = Expansion(goal.box, name, centre, side, root, reach)
                if _truth(goal.formula, expansion, goal.box) is not True:
                    raise Rejected("the series do not show the goal")
    return [goal.at(name, centre)] if low <= place.high and place.low <= high else []


def limit(goal: Goal, name: str, side: int, root: int, order: int) -> list[Goal]:
    """The gap rises from its limit at an end of the range, which the hypotheses exclude.

    The range lies on the given side of that end. Where the slope is defined the gap is
    differentiable, so it is at least its limit, and above it if the slope is strict.
    """
    bits, end = _checked_bits(goal, root, order), goal.box[name][side < 0]
    if isinstance(end, Infinity):
        raise Rejected("a limit needs an end: invert the range first")
    x, line = variable(name), goal.along(name)
    slope = derivative(goal.gap, x)
    inside, outwards = (x > end, slope) if side > 0 else (x < end, -slope)
    with expanding(order, bits), suppress(NoGerm, RecursionError):
        expansion = Expansion(goal.box, name, exact(end), side, root, fmpq(0))
        germ = expansion.without_zero(expansion.of(goal.gap))
        if germ.power >= 0:
            value = ZERO if germ.power else expansion.coefficient(germ.term, 0)
            return [
                goal.showing(inside),
                line.showing(value >= 0),
                line.showing(Formula(goal.conclusion.op, ZERO, outwards), inside),
            ]
    raise Rejected("the gap has no limit that a series shows")


def _checked_bits(goal: Goal, root: int, order: int) -> int:
    if not (0 < root <= MAX_ROOT and 0 < order <= MAX_ORDER):
        raise Rejected("a series has no such root or order")
    return bits_for(goal.formula, goal.box) + 4 * order


def _truth(formula: Formula, expansion: Expansion, box: Box) -> Truth:
    if formula.op != "defined" and formula.op not in RELATIONS:
        return connect(formula.op, [_truth(part, expansion, box) for part in formula.args])
    if (plainly := truth_on(formula, box)) is not None:
        return plainly
    with suppress(NoGerm, RecursionError):
        sides = [expansion.of(side) for side in formula.args]
        if formula.op == "defined":
            return True
        gap = expansion.without_zero(expansion.do("sub", sides[1], sides[0]))
        return compare(formula.op, interval_of(expansion.bounded(gap).throughout[0]))
    return None
