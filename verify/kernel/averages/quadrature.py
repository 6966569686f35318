"""Enclosing an average, for every choice of its arguments from given intervals.

The support is cut into cells, and the cell that is least well known is cut again. A cell adds its
probability times the integrand's range there, or what `gauss` gives if that is narrower. The cells
that reach to 0 or to infinity need `growth`. Unless every cell adds something finite, the average
may not exist, and the answer is None.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from powerproof.verify.kernel.averages import gauss
from powerproof.verify.kernel.averages.growth import Growth, Tail, apart_from_zero, point
from powerproof.verify.kernel.averages.laws import STANDARD, Law
from powerproof.verify.kernel.intervals import (
    ABOVE,
    BELOW,
    Box,
    End,
    Interval,
    enclose,
    interval_of,
)
from powerproof.verify.kernel.terms import (
    RELATIONS,
    ZERO,
    Formula,
    Node,
    Term,
    defined,
    fold,
    has_average,
    substitute,
    variable,
)
from powerproof.verify.kernel.truth import truth_on

RANDOM = variable("#")
"""The random variable in a template. Here it also serves as the standard variable's size u."""
COARSE, FINE = 36, 110
"""Bits of relative accuracy to aim for, at first and when more precision is asked."""
_CUTS_PER_BIT = 5
_PATIENCE = 24
"""How often cells without a bound are cut again, and how many of them there may be."""
_NEAR, _FAR = fmpq(1, 32), fmpq(8)
_ANYTHING = Interval(BELOW, ABOVE)


def slot(index: int) -> Term:
    """What stands in a template for the node's argument of that index."""
    return variable(f"#{index}")


class _Cell(NamedTuple):
    body: Any
    span: Interval
    values: Interval | None
    """Of the integrand, or of the event's indicator."""
    integral: arb


def enclosure(kind: str, template: Node, args: Sequence[Interval], bits: int) -> Interval | None:
    accuracy = min(FINE if bits >= 512 else COARSE, *map(_known_bits, args))
    # An inner average is enclosed afresh on each cell, which converges too slowly to pursue.
    if has_average(template) and accuracy < COARSE:
        return None
    if has_average(template) or bits < 128:
        accuracy = 0
    return _enclosure(kind, template, tuple(map(_rounded, args)), accuracy)


def _known_bits(interval: Interval) -> int:
    if not interval.bounded:
        return 0
    width, size = interval.high - interval.low, max(-interval.low, interval.high)
    return FINE if width == 0 else 6 + int((size / width).floor().bit_length())


def _rounded(interval: Interval) -> Interval:
    """Outwards, so that an irrational argument at a higher precision is found in the cache."""
    if not interval.bounded or interval.low == interval.high:
        return interval
    with ctx.workprec(256):
        return Interval(interval_of(arb(interval.low)).low, interval_of(arb(interval.high)).high)


@lru_cache(maxsize=4096)
def _enclosure(
    kind: str, template: Node, args: tuple[Interval, ...], accuracy: int
) -> Interval | None:
    box = {slot(index).value: arg for index, arg in enumerate(args)}
    law = Law(kind, tuple(map(slot, range(STANDARD[kind].parameters))))
    if not truth_on(law.valid, box):
        return None
    longest = max((end.height_bits() for arg in args if arg.bounded for end in arg), default=0)
    bits = 64 * (2 + (accuracy + min(longest, 1_400)) // 64) if accuracy else 64
    values = [law.value(RANDOM), *[law.value(-RANDOM)] * (kind == "normal")]
    ends = [fmpq(0), _NEAR, fmpq(1), *[_FAR, ABOVE] * (kind != "uniform")]
    with ctx.workprec(bits):
        cutter = _Cutter(kind, box, accuracy, bits)
        bodies = [substitute(template, {RANDOM.value: value}) for value in values]
        spans = [Interval(*pair) for pair in pairwise(ends)]
        return cutter.refined([cutter.cell(body, span) for body in bodies for span in spans])


@dataclass(frozen=True)
class _Cutter:
    kind: str
    box: Box
    accuracy: int
    bits: int

    def refined(self, cells: list[_Cell]) -> Interval | None:
        best, patience, cuts = None, min(_PATIENCE, self.accuracy), _CUTS_PER_BIT * self.accuracy
        while True:
            worst = [cell for cell in cells if not cell.integral.is_finite()]
            if worst:
                if len(worst) > _PATIENCE or (patience := patience - 1) < 0:
                    return best
            else:
                best, total = _sum(cells), sum((cell.integral for cell in cells), arb(0))
                size = sum(cell.integral.abs_upper() for cell in cells)
                if cuts <= 0 or best.low == best.high or total.rad() * 2**self.accuracy < size:
                    return best
                widest = max(cell.integral.rad() for cell in cells)
                worst = [cell for cell in cells if not cell.integral.rad() * 4 < widest]
                cuts -= len(worst)
            chosen = set(map(id, worst))
            cells = [cell for cell in cells if id(cell) not in chosen]
            cells += [self.cell(old.body, half) for old in worst for half in _halves(old.span)]

    def cell(self, body: Any, span: Interval) -> _Cell:
        """A cell is open at 0, which has probability 0."""
        event = isinstance(body, Formula)
        gaps, shape = _comparisons(body) if event else ((body,), None)
        root = Formula("and", *map(defined, gaps))
        box = {**self.box, RANDOM.value: span}
        found = enclose(root, box, self.bits)
        ranges, integrals = [found[gap] for gap in gaps], []
        if span.low == 0 or span.high is ABOVE:
            tail, seed = self._tail(span)
            bounds = tail.bounds(root, self.box, RANDOM, seed)
            for index, gap in enumerate(gaps):
                if known := bounds[gap]:
                    signed = event and apart_from_zero(known.growth.size)
                    ranges[index] = known.growth.size if signed else known.values
                    if not event and (part := tail.integral(known.growth)):
                        integrals.append(gauss.ball(part))
        values = ranges[0] if shape is None else _indicator(shape, ranges)
        if values:
            integrals.append(gauss.ball(values) * self._mass(span))
        short = span.bounded and (span.low == 0 or span.high <= 2 * span.low)
        if not event and found[body] and short and self.accuracy > 4:
            weighted = body * STANDARD[self.kind].density(RANDOM)
            integrals.append(gauss.integral(weighted, RANDOM, box, self.accuracy // 4 + 3))
        finite = [integral for integral in integrals if integral.is_finite()]
        return _Cell(body, span, values, min(finite, key=arb.rad, default=arb.nan()))

    def _tail(self, span: Interval) -> tuple[Tail, Growth]:
        """A tail that covers the cell, and u's growth in it."""
        if span.low == 0:
            return Tail(interval_of(-arb(span.high).log()).low), Growth(point(1), rate=point(-1))
        if self.kind == "exponential":
            return Tail(span.low), Growth(point(1), fmpq(1))
        return Tail(span.low**2 / 2), Growth(interval_of(arb(2).sqrt()), fmpq(1, 2))

    def _mass(self, span: Interval) -> arb:
        """The cell's probability, in forms that keep their accuracy when it is tiny."""
        low, high = arb(span.low), None if span.high is ABOVE else arb(span.high)
        if self.kind == "exponential":
            return (-low).exp() * (1 if high is None else -(low - high).expm1())
        if self.kind == "uniform":
            return arb(span.high - span.low)
        root = arb(2).sqrt()
        return ((low / root).erfc() - (0 if high is None else (high / root).erfc())) / 2


def _halves(span: Interval) -> tuple[Interval, Interval]:
    low, high = span
    cut: End
    if low == 0 or high is ABOVE:
        cut = high / 256 if low == 0 else 4 * low
    elif high >= 4 * low:
        cut = low * 2 ** ((high / low).floor().bit_length() // 2)
    else:
        cut = (low + high) / 2
    return Interval(low, cut), Interval(cut, high)


def _sum(cells: list[_Cell]) -> Interval:
    """A mean also lies among the values, which makes it exact if they are all the same."""
    total = interval_of(sum(cell.integral for cell in cells))
    lows, highs = zip(*(cell.values or _ANYTHING for cell in cells), strict=True)
    return Interval(max(total.low, min(lows)), min(total.high, max(highs)))


@lru_cache(maxsize=64)
def _comparisons(event: Formula) -> tuple[tuple[Term, ...], Formula]:
    """Right minus left in each comparison, and the event in terms of a variable for each."""
    gaps: list[Term] = []

    def visit(node: Node, args: list[Any]) -> Node:
        if node.op in RELATIONS:
            gaps.append(args[1] - args[0])
            return Formula(node.op, ZERO, slot(len(gaps) - 1))
        return Formula(node.op, *args) if isinstance(node, Formula) else node

    shape: Any = fold(event, visit)[event]
    return tuple(gaps), shape


def _indicator(shape: Formula, gaps: list[Interval | None]) -> Interval | None:
    truth = truth_on(shape, {slot(index).value: gap or _ANYTHING for index, gap in enumerate(gaps)})
    if truth is None:
        return None if None in gaps else Interval(fmpq(0), fmpq(1))
    return point(int(truth))
