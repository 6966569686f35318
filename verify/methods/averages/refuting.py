"""The search for a counterexample to a formula with averages, which are dear to enclose.

Floats screen each point first. Where enclosures cannot decide, as for nested averages or equal
sides, closed forms at the point give a proof that the formula fails there.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    Formula,
    Term,
    has_average,
    ordered,
    substitute,
)
from powerproof.verify.kernel.truth import Point, truth_at, truth_on
from powerproof.verify.kernel.universal import hypotheses_of, inside
from powerproof.verify.methods.averages import undefined
from powerproof.verify.methods.averages.closed_forms import closed_form, worked_out
from powerproof.verify.methods.averages.integrating import following
from powerproof.verify.methods.averages.regions import Region, Undetermined
from powerproof.verify.methods.averages.symbols import Unsolved
from powerproof.verify.methods.floats import evaluated, margins, nearest_in
from powerproof.verify.methods.prover import Prover
from powerproof.verify.methods.search import Search
from powerproof.verify.methods.tactics import Proof

TRIES = 40
EVALUATIONS = 60
"""Points at which the formula is enclosed or worked out, and found not to fail."""
_PROOF_WORK, _RLIMIT = 60_000, 300_000
_TRUSTED_MARGIN = {1: 1e-6, 2: 1e-3, 3: 1e-2}
"""By the depth of nesting: the relative margin beyond which floats are believed."""
_SPOT_CHECKS = 5
_MOST_TIES = 6
"""Points where the sides seem equal at which to look for closed forms."""


class AverageSearch(Search):
    def __init__(self, formula: Formula, box: Box, seed: int, effort: int = 1) -> None:
        super().__init__(formula, box, seed, effort)
        self.stated = formula
        self.tries, self.evaluations = TRIES * effort, EVALUATIONS * effort
        self.nesting = max(n.value.nesting for n in ordered(formula) if n.op in AVERAGES)
        self._ties = 0
        self._reasons: dict[Formula, Proof | None] = {}

    def confirm(self, points: Iterable[Point], *, roughly: bool = False) -> Point | None:
        for point in points:
            there = substitute(self.formula, point)
            if self.evaluations <= 0 or self._clearly_holds(there) or not inside(point, self.box):
                continue
            truth = truth_on(there, {}) if self.nesting == 1 else None
            if truth is False or (truth is None and self._fails(there, roughly=roughly)):
                return point
            self.evaluations -= 1
        return None

    def simplified(self, witness: Point) -> Point:
        self.evaluations, self._ties = _SPOT_CHECKS * len(self.box), 0
        return super().simplified(witness)

    def because(self, witness: Point) -> Proof | None:
        return self._reasons.get(substitute(self.formula, witness))

    def stand_in(self, formula: Formula) -> Formula:
        """Closed forms are quicker and more accurate than quadrature."""
        return worked_out(formula, _assuming(formula, self.box))

    def obstacle(self) -> str:
        """Why sampled points cannot support the formula, if they cannot."""
        if reason := undefined.explained(self.formula, self.box, self.seed):
            return reason
        region = Region.of(_assuming(self.stated, self.box), edges=False)
        columns = {name: region.columns[name][:_SPOT_CHECKS] for name in self.box}
        rows = zip(*columns.values(), strict=True) if columns else [()]
        points = (
            {n: nearest_in(self.box[n], x, 4) for n, x in zip(columns, row, strict=True)}
            for row in rows
        )
        truths = [truth_on(substitute(self.formula, point), {}) for point in points]
        if 2 * truths.count(None) <= len(truths):
            return ""
        return "no proof was found, and no counterexample. " + (
            "A nested average cannot be enclosed closely enough to test the claim at sampled points"
            if self.nesting > 1
            else "At sampled points the two sides cannot be told apart; a bound on their "
            "difference, such as abs(a - b) <= 1e-9, can be tested"
        )

    def _clearly_holds(self, there: Formula) -> bool:
        relations = (node for node in ordered(there) if node.op in RELATIONS and has_average(node))
        sides = [side for relation in relations for side in relation.args]
        sides += [node for node in ordered(there) if node.op in AVERAGES]
        size = max((abs(evaluated(side, {})) for side in sides), default=0)
        return bool(margins(there, {}).holds > _TRUSTED_MARGIN[self.nesting] * size > 0)

    def _fails(self, there: Formula, *, roughly: bool) -> bool:
        """Where a first enclosure leaves it open."""
        if self.nesting == 1:
            truth = truth_on(there, {}, algebra=True) if roughly else truth_at(there, {})
            if truth is not None or self._ties == _MOST_TIES:
                return truth is False
            self._ties += 1
        elif np.isneginf(margins(there, {})).all():
            return False
        simpler = worked_out(there, Goal({}, there), with_e1=True)
        truth = truth_on(simpler, {}, algebra=True) if roughly else truth_at(simpler, {})
        if truth is not False:
            return truth is None and self.nesting > 1 and truth_on(there, {}) is False
        provers = (Prover(_PROOF_WORK, rlimit) for rlimit in (0, _RLIMIT))
        proofs = (_failure(prover, Goal({}, ~there)) for prover in provers)
        self._reasons[there] = next(filter(None, proofs), None)
        return self._reasons[there] is not None


def _assuming(formula: Formula, box: Box) -> Goal:
    hypothesis = next(iter(hypotheses_of(formula)), formula)
    parts = hypothesis.args if hypothesis.op == "and" else [hypothesis]
    plain = [part for part in parts if part.op != "eq" and not has_average(part)]
    return Goal(box, formula).showing(formula, *plain)


def _failure(prover: Prover, goal: Goal) -> Proof | None:
    """Put closed forms for averages, the nested ones first, until the rest can be evaluated."""
    nodes = [n for n in ordered(goal.conclusion) if isinstance(n, Term) and n.op in AVERAGES]
    if all(node.value.nesting == 1 for node in nodes) and (proof := prover.by(["exact"], goal)):
        return proof
    for node in sorted(nodes, key=lambda node: node.value.nesting == 1):
        with suppress(Unsolved, Undetermined):
            region = Region.of(goal)
            closed = closed_form(node, region, partly=node.value.nesting > 1)
            return following(prover, [*region.script, closed], goal, partial(_failure, prover))
    return None
