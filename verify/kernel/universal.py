"""Judging a for-all statement: by a counterexample, a proof, or sampled points."""

from collections.abc import Iterator
from typing import Any

from powerproof.verify.kernel.encoding import Rejected, decode
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box
from powerproof.verify.kernel.rules import SOLVERS, Goal, Solvers, check_proof, within
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    RELATIONS,
    Formula,
    all_of,
    defined,
    exact,
    implies,
)
from powerproof.verify.kernel.truth import Point, truth_at
from powerproof.verify.kernel.verdicts import Evidence, Finding, Trust, Verdict

ENOUGH_POINTS = 100
"""Distinct points that must meet the hypotheses before a formula counts as supported."""


def judge_for_all(statement: ForAll, evidence: Evidence, solvers: Solvers) -> Finding:
    formula, box = guarded(statement.formula), statement.domain.box
    if "witness" in evidence:
        if "proof" in evidence:
            raise Rejected("a proof stands beside a counterexample")
        witness = read_point(evidence["witness"], box)
        if inside(witness, box) is not True or truth_at(formula, witness) is not False:
            raise Rejected("the witness does not break the statement")
        return Finding(Verdict.REFUTED, Trust.KERNEL, witness=witness)

    if not isinstance(evidence.get("points"), list):
        raise Rejected("the evidence has no witness and no points")
    points = [read_point(data, box) for data in evidence["points"]]
    needed, allowed = (1, (True, None)) if "proof" in evidence else (ENOUGH_POINTS, (True,))
    if not all(inside(point, box) and truth_at(formula, point) in allowed for point in points):
        raise Rejected("a recorded point does not satisfy the statement")
    for hypothesis in hypotheses_of(statement.formula):
        # Only rationals tell points apart: other terms can spell one number in many ways.
        meeting = {
            tuple(value.op == "const" and id(value) for value in point.values())
            for point in points
            if truth_at(hypothesis, point)
        }
        if len(meeting) < needed:
            raise Rejected("too few of the recorded points meet the hypotheses")
    if "proof" not in evidence:
        return Finding(Verdict.SUPPORTED, Trust.SAMPLED)

    check_proof(Goal(box, formula), evidence["proof"], solvers)
    if not any(step[0] in SOLVERS for step in evidence["proof"]):
        return Finding(Verdict.PROVED, Trust.KERNEL)
    if any(truth_at(formula, point) is False for point in _diagonal(box)):
        raise Rejected("a solver's proof stands beside a counterexample")
    return Finding(Verdict.PROVED, Trust.SOLVER)


def hypotheses_of(formula: Formula) -> list[Formula]:
    """What some point must meet for each implication in the formula to say anything."""
    found: dict[Formula, None] = {}
    pending = [(all_of([]), formula)]
    while pending:
        assumed, rest = pending.pop()
        if rest.op == "implies":
            pending.append((assumed & rest.args[0], rest.args[1]))
        elif rest.op == "and" and rest.args:
            pending.extend((assumed, arg) for arg in rest.args)
        else:
            found[assumed] = None
    return list(found)


def guarded(formula: Formula) -> Formula:
    """The formula, and that each hypothesis is true or false: no conclusion excuses a pole."""
    if formula.total or formula.op not in ("and", "implies"):
        return formula
    if formula.op == "and":
        return all_of(map(guarded, formula.args))
    hypothesis, conclusion = formula.args
    return _decided(hypothesis) & implies(hypothesis, guarded(conclusion))


def _decided(formula: Formula) -> Formula:
    if formula.total or formula.op in RELATIONS:
        return all_of(defined(side) for side in formula.args if not side.total)
    # One false conjunct, or one true disjunct, decides it alone.
    return all_of(map(_decided, formula.args)) | (~formula if formula.op == "and" else formula)


def inside(point: Point, box: Box) -> bool | None:
    ranges = (defined(point[name]) & within(point[name], box[name]) for name in box)
    return truth_at(all_of(ranges), {})


def read_point(data: Any, box: Box) -> Point:
    if not isinstance(data, dict) or data.keys() != box.keys():
        raise Rejected("a point does not name the statement's variables")
    point = {name: decode(data[name]) for name in box}
    if any(value.free for value in point.values()):
        raise Rejected("a point mentions a variable")
    return point


def _diagonal(box: Box) -> Iterator[Point]:
    """Five points across the box, as a spot check on what the kernel cannot replay."""
    for share in ("0", "1/4", "1/2", "3/4", "1"):
        point = {}
        for name, (low, high) in box.items():
            start = low if low is not BELOW else min(high, 0) - 4
            stop = high if high is not ABOVE else max(low, 0) + 4
            point[name] = start + exact(share) * (stop - start)
        yield point
