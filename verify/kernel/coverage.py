"""Whether sampled points put a formula to the test, or only repeat one easy case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.goals import Goal, within
from powerproof.verify.kernel.intervals import Box, Interval
from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.terms import Formula, variable
from powerproof.verify.kernel.truth import truth_on

_OTHER_INEQUALITY = {"le": "lt", "lt": "le"}


@dataclass(frozen=True, eq=False)
class Doubt:
    reason: str
    excuse: Goal
    """If this is proved, no other points could have done better."""


def doubts(
    box: Box, hypothesis: Formula, conclusions: Sequence[Formula], sites: Sequence[Site]
) -> Iterator[Doubt]:
    """What the sites, which all meet the hypothesis and its conclusions, leave untested.

    A variable may keep one value only if its range or the hypothesis allows no other. The sides of
    an inequality may be equal at every site only if it is an identity, or is proved.
    """
    names = hypothesis.free.union(*(conclusion.free for conclusion in conclusions))
    for name in (name for name in box if name in names):
        lows, highs = zip(*(site.enclosure(name) for site in sites), strict=True)
        if max(lows) <= min(highs):
            pinned = within(variable(name), Interval(max(lows), min(highs)))
            excuse = Goal(box, pinned).showing(pinned, hypothesis)
            if not truth_on(excuse.formula, excuse.box):
                yield Doubt(f"{name} has the same value at every sampled point", excuse)
    for conclusion in conclusions:
        roomy = _with_room(conclusion)
        if not (any(site.truth(roomy) for site in sites) or _is_identity(conclusion)):
            excuse = Goal(box, conclusion).showing(conclusion, hypothesis)
            yield Doubt("the two sides are equal at every sampled point", excuse)


def _with_room(formula: Formula, *, asserted: bool = True) -> Formula:
    """The formula, but with no inequality in it that equal sides would satisfy."""
    if formula.op == ("le" if asserted else "lt"):
        return Formula(_OTHER_INEQUALITY[formula.op], *formula.args)
    if formula.op == "not":
        return ~_with_room(formula.args[0], asserted=not asserted)
    if formula.op in ("and", "or"):
        return Formula(formula.op, *(_with_room(arg, asserted=asserted) for arg in formula.args))
    return formula


def _is_identity(formula: Formula) -> bool:
    return formula.op == "le" and vanishes(formula.args[1] - formula.args[0])
