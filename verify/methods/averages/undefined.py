"""Saying why an expectation or a probability does not exist at some point."""

import numpy as np

from powerproof.verify.kernel.averages.nodes import law_of, opened
from powerproof.verify.kernel.intervals import Box, enclose
from powerproof.verify.kernel.terms import AVERAGES, Formula, Node, exact, ordered, substitute
from powerproof.verify.kernel.truth import Point, truth_on
from powerproof.verify.methods.averages import floats
from powerproof.verify.methods.floats import evaluated, margins, nearest_in, to_float
from powerproof.verify.methods.scatter import Scatter
from powerproof.verify.report.notation import point_text, text

_WORK = 3_000_000
_SUSPECTS = 6
_NEEDS = {
    "exponential": "a positive mean",
    "uniform": "a low end below its high end",
    "normal": "a positive deviation",
}
_PLACES = {
    "exponential": ["1/2", "2", "1/100", "10", "100"],
    "uniform": ["1/2", "1/4", "3/4", "1/100", "99/100"],
    "normal": ["1/2", "-1/2", "3", "-3", "30", "-30"],
}
"""Standard values at which to try the integrand."""
_REMEDY = "; narrow the range, or exclude the point with implies(...)"


def explained(formula: Formula, box: Box, seed: int) -> str:
    """A sentence about an average that is undefined where the formula needs it, or nothing."""
    scatter, rng = Scatter(box), np.random.default_rng(seed)
    count = int(np.clip(_WORK // floats.cost(formula), 8, 400)) if box else 1
    points = scatter.plain(count, rng).round(1)
    marks = [[to_float(end) for end in ends] + [0, 1] for ends in box.values()]
    picked = np.array([rng.choice(mark, count) for mark in marks]).reshape(points.shape)
    points = np.where(np.isfinite(picked) & (rng.random(points.shape) < 0.5), picked, points)
    points = points.clip(scatter.low, scatter.high)
    holds, fails = np.broadcast_arrays(
        *margins(formula, dict(zip(box, points, strict=True))), points.sum(0)
    )[:2]
    doubtful = points[:, (holds == -np.inf) & (fails == -np.inf)].T
    for row in doubtful[np.argsort(np.abs(doubtful).sum(1), kind="stable")][:_SUSPECTS]:
        point = {name: nearest_in(box[name], x, 6) for name, x in zip(box, row, strict=True)}
        if truth_on(substitute(formula, point), {}) is None and (why := _at(formula, point)):
            return why
    return ""


def _at(root: Node, point: Point) -> str:
    for node in ordered(root):
        if node.args and not isinstance(node, Formula) and not _seems_defined(node, point):
            where = point_text({name: point[name] for name in point if name in node.free}, " at ")
            why = _why(substitute(node, point)) if node.op in AVERAGES else ""
            return f"{text(node, 120)} is undefined{where}{why}{_REMEDY * bool(where)}"
    return ""


def _seems_defined(node: Node, point: Point) -> bool:
    there = substitute(node, point)
    return not np.isnan(evaluated(there, {})) or enclose(there, {}, 128)[there] is not None


def _why(node: Node) -> str:
    law = law_of(node)
    if truth_on(law.valid, {}) is False:
        return f": its law needs {_NEEDS[law.kind]}"
    for place in _PLACES[law.kind]:
        values = [law.value(exact(place) * exact(nudge)) for nudge in ("1", "1.001")]
        parts = [ordered(opened(node, value)) for value in values]
        bad = [
            next(
                (n for n in each if not isinstance(n, Formula) and not _seems_defined(n, {})), None
            )
            for each in parts
        ]
        if bad[0] is not None and bad[1] is not None:
            name = node.value.name.partition("~")[0]
            inner = _why(bad[0]) if bad[0].op in AVERAGES else ""
            return inner or (
                f": its integrand is undefined around {name} = {text(values[0], 40)}, "
                "which has positive probability"
            )
    return ", it seems: the mean of its integrand's absolute value appears to be infinite"
