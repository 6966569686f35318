"""The search for a counterexample to a formula with averages, which are dear to enclose.

Floats screen each point first. Where enclosures cannot decide, as for nested averages or equal
sides, closed forms or a comparison at the point give a proof that the formula fails there.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from powerproof.verify.kernel.averages.steps import denied
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    Formula,
    Node,
    Term,
    defined,
    has_average,
    ordered,
    substitute,
)
from powerproof.verify.kernel.truth import Point, truth_at, truth_on
from powerproof.verify.kernel.universal import hypotheses_of, inside
from powerproof.verify.methods.averages import undefined
from powerproof.verify.methods.averages.closed_forms import closed_form, worked_out
from powerproof.verify.methods.averages.integrating import following
from powerproof.verify.methods.averages.proving import by_bounds
from powerproof.verify.methods.averages.regions import Region, Undetermined
from powerproof.verify.methods.averages.symbols import Unsolved
from powerproof.verify.methods.floats import all_evaluated, margins, nearest_in
from powerproof.verify.methods.prover import Prover
from powerproof.verify.methods.search import Search
from powerproof.verify.methods.tactics import Proof

TRIES = 40
FALSE_ALARMS = 10
"""Points to examine at which floats say, wrongly, that the formula fails."""
LOOKS, CLOSE_LOOKS = 6, 2
"""In each stage, points to enclose at which floats cannot tell, and those to examine further."""
_PROOF_WORK, _RLIMIT = 200_000, 300_000
_TRUSTED_MARGIN = {1: 1e-7, 2: 1e-3, 3: 1e-2}
"""By the depth of nesting: the relative margin beyond which floats are believed."""
_SPOT_CHECKS = 5


class AverageSearch(Search):
    def __init__(self, formula: Formula, box: Box, seed: int, effort: int = 1) -> None:
        super().__init__(formula, box, seed, effort)
        self.stated, self.effort, self.tries = formula, effort, TRIES * effort
        self.nesting = max(node.value.nesting for node in _averages(formula))
        self._alarms, self._guessing = FALSE_ALARMS * effort, False
        self._allow(TRIES, TRIES)  # For the points that the author supplies.
        self._examined: dict[Formula, bool] = {}
        self._reasons: dict[Formula, Proof | None] = {}

    def glance(self) -> Point | None:
        """It comes before any proof is tried, so it spends little on points where the sides tie."""
        self._allow(2, 0)
        found = super().glance()
        self._allow(LOOKS, CLOSE_LOOKS)
        return found

    def landmarks(self) -> Point | None:
        found = super().landmarks()
        self._allow(LOOKS, CLOSE_LOOKS)
        return found

    def confirm(self, points: Iterable[Point], *, roughly: bool = False) -> Point | None:
        """Points that floats cannot judge come last, led by those that lean towards failing."""
        unclear = []
        for point in points:
            there = substitute(self.formula, point)
            if (doubt := self._doubt(there)) < -1 or not inside(point, self.box):
                continue
            if doubt <= 1:
                unclear.append((doubt, point, there))
            elif self._guessing or (self._alarms > 0 and self._fails(there)):
                return point
            else:
                self._alarms -= 1
        unclear.sort(key=lambda entry: entry[0] <= 0)
        return next((point for _, point, there in unclear if self._fails_on_a_look(there)), None)

    def simplified(self, witness: Point) -> Point:
        """By floats alone, if the point that they end at is confirmed."""
        self._allow(0, 0)
        self._guessing = True
        guess = super().simplified(witness)
        self._guessing = False
        return guess if self._fails(substitute(self.formula, guess)) else witness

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
        spots = [substitute(self.formula, point) for point in points]
        spots = spots[:1] if self.nesting > 1 else spots
        open_spots = [there for there in spots if truth_on(there, {}) is None]
        if 2 * len(open_spots) <= len(spots):
            return ""
        if self.nesting > 1:
            why = "A nested expectation cannot be enclosed closely enough to test the claim"
        elif all(truth_on(defined(node), {}) for node in _averages(open_spots[0])):
            why = (
                "At sampled points the two sides cannot be told apart; a bound on their "
                "difference, such as abs(a - b) <= 1e-9, can be tested"
            )
        else:
            why = (
                "An expectation or a probability could not be enclosed, and may not exist: "
                "look for a pole inside its law's support, or a tail that is too heavy"
            )
        return f"no proof was found, and no counterexample. {why}"

    def _doubt(self, there: Formula) -> float:
        """By floats: above 1 if it clearly fails, and below -1 if it clearly holds."""
        relations = (node for node in ordered(there) if node.op in RELATIONS and has_average(node))
        sides = [*(side for relation in relations for side in relation.args), *_averages(there)]
        values = all_evaluated(there, {})
        size = float(np.fmax.reduce([abs(values[side]) for side in sides], initial=1e-280))
        holds, fails = map(float, values[there])
        if holds == fails == -math.inf or size == math.inf:
            return -1
        return (-holds if holds > 0 else fails) / (_TRUSTED_MARGIN[self.nesting] * size)

    def _allow(self, looks: int, close_looks: int) -> None:
        self._looks, self._close_looks = looks * self.effort, close_looks * self.effort

    def _fails_on_a_look(self, there: Formula) -> bool:
        if there not in self._examined and self._looks > 0:
            self._looks -= 1
            if self.nesting == 1 and (truth := truth_on(there, {}, algebra=True)) is not None:
                self._examined[there] = not truth
            elif self._close_looks > 0:
                self._close_looks -= 1
                return self._fails(there)
        return self._examined.get(there, False)

    def _fails(self, there: Formula) -> bool:
        if there not in self._examined:
            self._examined[there] = self._shown_to_fail(there)
        return self._examined[there]

    def _shown_to_fail(self, there: Formula) -> bool:
        """By a first enclosure, or else by closed forms, a finer enclosure or a comparison."""
        if self.nesting == 1 and (truth := truth_on(there, {}, algebra=True)) is not None:
            return not truth
        if np.isneginf(margins(there, {})).all():
            return False
        simpler = worked_out(there, Goal({}, there), with_e1=True)
        if any(node.value.nesting > 1 for node in _averages(simpler)):
            if truth_on(there, {}) is False:
                return True
            attempt = _failure_by_comparison if self._doubt(there) > 1 else None
            self._alarms -= FALSE_ALARMS // 2 if attempt else 0  # It costs as much as a proof.
        else:
            dear = self.nesting > 1 and has_average(simpler)
            truth = truth_on(simpler, {}) if dear else truth_at(simpler, {})
            attempt = _failure if truth is False else None
        if attempt and self.nesting == 1 and truth_at(there, {}) is False:
            return True
        provers = (Prover(_PROOF_WORK, rlimit) for rlimit in (0, _RLIMIT))
        proofs = (attempt(prover, Goal({}, ~there)) for prover in provers if attempt)
        self._reasons[there] = next(filter(None, proofs), None)
        return self._reasons[there] is not None


def _averages(root: Node) -> list[Term]:
    return [node for node in ordered(root) if isinstance(node, Term) and node.op in AVERAGES]


def _assuming(formula: Formula, box: Box) -> Goal:
    hypothesis = next(iter(hypotheses_of(formula)), formula)
    parts = hypothesis.args if hypothesis.op == "and" else [hypothesis]
    plain = [part for part in parts if part.op != "eq" and not has_average(part)]
    return Goal(box, formula).showing(formula, *plain)


def _failure(prover: Prover, goal: Goal) -> Proof | None:
    """Put closed forms for averages, the nested ones first, until the rest can be evaluated."""
    nodes = _averages(goal.conclusion)
    if all(node.value.nesting == 1 for node in nodes) and (proof := prover.by(["exact"], goal)):
        return proof
    for node in sorted(nodes, key=lambda node: node.value.nesting == 1):
        with suppress(Unsolved, Undetermined):
            region = Region.of(goal)
            closed = closed_form(node, region, partly=node.value.nesting > 1)
            return following(prover, [*region.script, closed], goal, partial(_failure, prover))
    return None


def _failure_by_comparison(prover: Prover, goal: Goal) -> Proof | None:
    """Prove the opposite of each comparison of averages that seems to fail."""
    compared = (n for n in ordered(goal.conclusion) if isinstance(n, Formula) and n.op in RELATIONS)
    failing = (each for each in compared if has_average(each) and margins(each, {}).fails > 0)
    lemmas = [(denied(each), partial(prover.deepening, depth=2)) for each in failing]
    return prover.having(lemmas, goal, partial(by_bounds, prover))
