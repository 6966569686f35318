"""Jensen's inequality in the log of a gain, as in E[log(1 + s h)] >= log(1 + s exp(E[log h]))."""

from collections.abc import Iterator
from typing import NamedTuple

from powerproof.verify.kernel.averages.nodes import average, standardised
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import Term, exact, has_average, log, substitute, variable
from powerproof.verify.methods.averages.slopes import STANDARD_LAWS, outermost, put, slope_through

_BESIDE_THE_GEOMETRIC_MEAN = ("0.5614594835", "0.5614594836")
"""Of the standard exponential law. It is exp(-0.5772...), with Euler's constant."""


class LogTangent(NamedTuple):
    """The gap is `height + slope * offset + excess`, and each of those may be at least 0."""

    point: Term
    height: Term
    """The gap with the gain fixed at the point."""
    slope: Term
    offset: Term
    """How far the mean of the gain's log is from the log of the point."""
    excess: Term
    """What the gap has above its tangent there."""


def log_tangents(goal: Goal, name: str) -> Iterator[LogTangent]:
    """For a gap that rises with the gain, and then for one that falls."""
    nodes, u = outermost(goal.gap), variable(name)
    kinds = [(node.op, node.value.law, node.value.nesting) for node in nodes]
    if kinds != [("expectation", "exponential", 1)] or not nodes[0].free:
        return
    curve = put(standardised(nodes[0], u), nodes[0], goal.gap)
    if has_average(curve):
        return
    mean_log = average(log(u), name, STANDARD_LAWS["exponential"][0])
    for sign, point in zip((1, -1), exact(_BESIDE_THE_GEOMETRIC_MEAN), strict=True):
        height, slope = (substitute(t, {name: point}) for t in (curve, u * slope_through(curve, u)))
        offset = mean_log - log(point)
        excess = goal.gap - height - slope * offset
        yield LogTangent(point, height, sign * slope, sign * offset, excess)
