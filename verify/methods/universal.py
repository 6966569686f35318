"""Evidence for or against a for-all statement, from the cheapest method to the dearest."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from powerproof.verify.kernel.encoding import encode
from powerproof.verify.kernel.rules import Goal, Step, premises
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    RELATIONS,
    Formula,
    all_of,
    any_of,
    defined,
    implies,
    ordered,
)
from powerproof.verify.kernel.truth import Point, truth_at
from powerproof.verify.kernel.universal import ENOUGH_POINTS, hypotheses_of, inside
from powerproof.verify.kernel.verdicts import Evidence
from powerproof.verify.methods.prover import Proof, Prover
from powerproof.verify.methods.search import Search
from powerproof.verify.methods.subdivision import subdivide
from powerproof.verify.report.notation import point_text, text
from powerproof.verify.trusted_solvers import smt

KERNEL_ONLY_WORK = 40_000
ARGUMENT_WORK = 500_000
SUBDIVISION_WORK = 500_000
"""Budgets for each clause, in operations evaluated; a statement's `effort` multiplies them."""
RLIMIT = 300_000


class _Refuted(Exception):
    def __init__(self, witness: Point, method: str) -> None:
        self.witness, self.method = witness, method


def examine(statement: ForAll, seed: int, *, refute_only: bool = False) -> Evidence:
    attempt = _Attempt(statement, seed)
    try:
        return attempt.refute() if refute_only else attempt.settle()
    except _Refuted as found:
        witness = attempt.search.simplified(found.witness)
        return {"witness": encoded(witness), "found_by": found.method}


def encoded(point: Point) -> dict[str, Any]:
    return {name: encode(value) for name, value in point.items()}


class _Attempt:
    def __init__(self, statement: ForAll, seed: int) -> None:
        self.formula, self.box = statement.formula, statement.domain.box
        self.seed, self.effort = seed, statement.effort
        self.rlimit = RLIMIT * self.effort
        self.search = Search(self.formula, self.box, seed, self.effort)
        supplied = statement.candidates
        values = supplied() if callable(supplied) else supplied
        self.candidates = [statement.domain.point(value) for value in values]
        self.outline = list(_outline(Goal(self.box, self.search.formula)))
        self.clauses = [entry for entry in self.outline if isinstance(entry, Goal)]
        self.proofs: dict[Goal, Proof] = {}

    @property
    def unproved(self) -> list[Goal]:
        return [clause for clause in self.clauses if clause not in self.proofs]

    def refute(self) -> Evidence:
        self._search_quickly()
        self._search_thoroughly()
        self._subdivide()
        return {"undecided": "no counterexample was found"}

    def settle(self) -> Evidence:
        self._search_quickly()
        if not self.search.undefined:
            self._argue(KERNEL_ONLY_WORK, rlimit=0, depth=2)
        if self.unproved:
            self._search_thoroughly()
        if not self.search.undefined:
            self._argue(ARGUMENT_WORK, self.rlimit, depth=4)
        self._subdivide()
        if self.search.undefined:
            operation, point = self.search.undefined
            return {
                "undecided": f"{text(operation, 80)} is undefined{point_text(point, ' at ')}; "
                "narrow the range, or exclude the point with implies(...)"
            }
        return self._samples() if self.unproved else self._proof()

    def _offer(self, witness: Point | None, method: str) -> None:
        if witness is not None:
            raise _Refuted(witness, method)

    def _search_quickly(self) -> None:
        self._offer(self.search.confirm(self.candidates), "supplied point")
        self._offer(self.search.landmarks(), "search of special points")
        self._offer(self.search.sampling(), "numerical search")

    def _search_thoroughly(self) -> None:
        self._offer(self.search.hypothesis(), "hypothesis search")
        for clause in self.unproved if self.box else ():
            answer = smt.ask(clause.formula, clause.box, self.rlimit)
            if answer.proved:
                self.proofs[clause] = [["z3"]]
            self._offer(self.search.confirm_partial(answer.model), "z3 model")

    def _argue(self, work: int, rlimit: int, depth: int) -> None:
        for clause in self.unproved:
            budget = max(work * self.effort, 10 * len(ordered(clause.formula)))
            if proof := Prover(budget, rlimit).deepening(clause, depth):
                self.proofs[clause] = proof

    def _subdivide(self) -> None:
        # With an undefined point known there is no proof to find, only a counterexample.
        work = (KERNEL_ONLY_WORK if self.search.undefined else SUBDIVISION_WORK) * self.effort
        for clause in self.unproved:
            pieces = subdivide(clause, work // len(self.unproved))
            self._offer(self.search.confirm_partial(pieces.counterexample), "Arb subdivision")
            if pieces.proof:
                self.proofs[clause] = pieces.proof

    def _proof(self) -> Evidence:
        points = []
        for hypothesis in hypotheses_of(self.formula):
            point = self._point_meeting(hypothesis)
            if point is None:
                advice = "; if there is one, give it in for_all's `candidates`" * bool(
                    hypothesis.free
                )
                return {
                    "undecided": f"no point was found that meets the hypothesis "
                    f"{text(hypothesis, 120)}, so the statement may be empty{advice}"
                }
            points.append(encoded(point))
        steps = (
            self.proofs[entry] if isinstance(entry, Goal) else [entry] for entry in self.outline
        )
        return {"proof": [step for part in steps for step in part], "points": points}

    def _point_meeting(self, hypothesis: Formula) -> Point | None:
        search = Search(implies(hypothesis, False), self.box, self.seed, self.effort)
        goal = Goal(self.box, any_of([])).showing(any_of([]), hypothesis)

        def attempts() -> Iterator[Point | None]:
            yield search.confirm(self.candidates)
            yield search.landmarks()
            yield search.sampling()
            yield search.confirm_partial(smt.ask(goal.formula, goal.box, self.rlimit).model)
            pieces = subdivide(goal, KERNEL_ONLY_WORK * self.effort)
            yield search.confirm_partial(pieces.counterexample)

        return next((point for point in attempts() if point is not None), None)

    def _samples(self) -> Evidence:
        tried = (
            f"No counterexample came from search, hypothesis or z3, and no proof of "
            f"{text(self.unproved[0].conclusion, 120)} from algebra, z3, derivative arguments or "
            "subdivision. A bounded or narrower range, a margin at tight points, or "
            "for_all(..., effort=10) may help."
        )
        for clause in self.unproved:
            compared = (n for n in ordered(clause.formula) if n.op in ("defined", *RELATIONS))
            sides = (side for node in compared for side in node.args)
            guard = all_of(defined(side) for side in sides if not side.total)
            prover = Prover(ARGUMENT_WORK * self.effort, self.rlimit)
            if guard.args and not prover.deepening(clause.showing(guard), 1):
                return {"undecided": f"it may be undefined somewhere in the range. {tried}"}
        points: list[Point] = []
        for hypothesis in hypotheses_of(self.formula):
            valid = list(islice(self._valid_points(hypothesis), ENOUGH_POINTS))
            if len(valid) < ENOUGH_POINTS:
                count = f"only {len(valid)} sampled points met the hypotheses and were decided"
                return {"undecided": f"{count}. {tried}"}
            points += valid
        return {"points": [encoded(point) for point in points], "tried": tried}

    def _valid_points(self, hypothesis: Formula) -> Iterator[Point]:
        search = Search(implies(hypothesis, False), self.box, self.seed)
        seen: set[Sequence[object]] = set()
        for point in islice(search.typical_points(), 4 * ENOUGH_POINTS):
            key = tuple(value.op == "const" and str(value.value) for value in point.values())
            if key not in seen and inside(point, self.box) and truth_at(hypothesis, point):
                seen.add(key)
                self._offer(self.search.confirm([point]), "numerical search")
                if truth_at(self.search.formula, point):
                    yield point


def _outline(goal: Goal) -> Iterator[Step | Goal]:
    """The steps that take implications and conjunctions apart, with the clauses that remain."""
    pending = [goal]
    while pending:
        goal = pending.pop()
        if goal.conclusion.op in ("implies", "and") and goal.formula.free:
            step = ["assume" if goal.conclusion.op == "implies" else "each"]
            yield step
            pending.extend(reversed(premises(goal, step)))
        else:
            yield goal
