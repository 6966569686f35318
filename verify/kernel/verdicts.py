"""From a statement and its evidence to a verdict. No other code derives one.

Evidence is JSON that may come from anywhere; docs/verdicts.md lists its shapes.
"""

import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from powerproof.verify.kernel.encoding import Rejected, decode
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box
from powerproof.verify.kernel.rules import SOLVERS, Goal, check_proof, within
from powerproof.verify.kernel.statements import Exists, Experiment, ForAll, Property, Statement
from powerproof.verify.kernel.terms import (
    RELATIONS,
    Formula,
    all_of,
    defined,
    exact,
    implies,
    substitute,
)
from powerproof.verify.kernel.truth import Point, truth_at

ENOUGH_POINTS = 100
"""Distinct points that must meet the hypotheses before a formula counts as supported."""

Evidence: TypeAlias = dict[str, Any]


class Verdict(StrEnum):
    """From weakest to strongest."""

    ERROR = "error"
    REFUTED = "refuted"
    CONTRADICTED = "contradicted"
    UNDECIDED = "undecided"
    SUPPORTED = "supported"
    PROVED = "proved"


class Trust(StrEnum):
    """What a verdict rests on, from weakest to strongest."""

    NONE = "none"
    SAMPLED = "sampled"
    SOLVER = "solver-trusted"
    KERNEL = "kernel"


@dataclass(frozen=True, eq=False)
class Finding:
    verdict: Verdict
    trust: Trust
    reason: str = ""
    witness: Point = field(default_factory=dict)
    witness_rejected: bool = False
    """The witness offered for an existence statement certainly fails."""
    certificate_rejected: bool = False
    interval: tuple[float, float] | None = None
    conditions: dict[str, "Finding"] = field(default_factory=dict)

    @property
    def catches_fault(self) -> bool:
        return self.witness_rejected or self.verdict in (Verdict.REFUTED, Verdict.CONTRADICTED)


def weakest(findings: Iterable[Finding]) -> Finding:
    """The lowest verdict. One refutation stands alone; anything else needs all its parts."""
    order, trusts, findings = list(Verdict), list(Trust), list(findings)
    lowest = min(
        findings, key=lambda found: (order.index(found.verdict), -trusts.index(found.trust))
    )
    if lowest.verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        return replace(lowest, trust=min((found.trust for found in findings), key=trusts.index))
    return lowest


def judge(statement: Statement, evidence: Any) -> Finding:
    try:
        finding = _judge(statement, evidence)
    except Rejected as rejection:
        reason = f"certificate rejected: {rejection}"
        return Finding(Verdict.ERROR, Trust.NONE, reason, certificate_rejected=True)
    if statement.special and finding.verdict is Verdict.PROVED:
        return replace(finding, verdict=Verdict.SUPPORTED)
    return finding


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


def given_witness(condition: ForAll, witness: Point) -> ForAll:
    return replace(condition, formula=substitute(condition.formula, witness))


def negation(statement: Exists) -> ForAll | None:
    """The statement that no point will do, if there is no inner quantifier."""
    if any(condition.domain.box for condition in statement.conditions.values()):
        return None
    met = all_of(condition.formula for condition in statement.conditions.values())
    return ForAll(statement.domain, ~met)


def _judge(statement: Statement, evidence: Any) -> Finding:
    match statement, evidence:
        case _, {"error": str(reason), **rest} if not rest:
            return Finding(Verdict.ERROR, Trust.NONE, reason)
        case _, {"undecided": str(reason), **rest} if not rest:
            return Finding(Verdict.UNDECIDED, Trust.NONE, reason)
        case ForAll(), dict():
            return _for_all(statement, evidence)
        case Exists(), dict():
            return _exists(statement, evidence)
        case Property(), {"cases": list(cases), "worst": dict() | None as worst}:
            return _property(statement, cases, worst)
        case Experiment(), {"values": list(values), "unfinished": str(unfinished)}:
            return _experiment(statement, values, unfinished)
    raise Rejected("the evidence does not fit this form of statement")


def _for_all(statement: ForAll, evidence: Evidence) -> Finding:
    formula, box = guarded(statement.formula), statement.domain.box
    if "witness" in evidence:
        if "proof" in evidence:
            raise Rejected("a proof stands beside a counterexample")
        witness = _point(evidence["witness"], box)
        if inside(witness, box) is not True or truth_at(formula, witness) is not False:
            raise Rejected("the witness does not break the statement")
        return Finding(Verdict.REFUTED, Trust.KERNEL, witness=witness)

    if not isinstance(evidence.get("points"), list):
        raise Rejected("the evidence has no witness and no points")
    points = [_point(data, box) for data in evidence["points"]]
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

    check_proof(Goal(box, formula), evidence["proof"])
    if not any(step[0] in SOLVERS for step in evidence["proof"]):
        return Finding(Verdict.PROVED, Trust.KERNEL)
    if any(truth_at(formula, point) is False for point in _diagonal(box)):
        raise Rejected("a solver's proof stands beside a counterexample")
    return Finding(Verdict.PROVED, Trust.SOLVER)


def _exists(statement: Exists, evidence: Evidence) -> Finding:
    match evidence:
        case {"impossible": {"proof": _} as inner} if opposite := negation(statement):
            return Finding(Verdict.REFUTED, _for_all(opposite, inner).trust)
        case {"witness": data, "conditions": dict(inner)} if (
            inner.keys() == statement.conditions.keys()
        ):
            witness = _point(data, statement.domain.box)
        case _:
            raise Rejected("the evidence lacks the witness or one of the conditions")
    placed = inside(witness, statement.domain.box)
    if placed is not True:
        reason = "the witness is not in the declared range"
        return Finding(Verdict.UNDECIDED, Trust.KERNEL, reason, witness, placed is False)
    conditions = {
        name: judge(given_witness(condition, witness), inner[name])
        for name, condition in statement.conditions.items()
    }
    lowest = replace(weakest(conditions.values()), witness=witness, conditions=conditions)
    if lowest.verdict is Verdict.REFUTED:
        reason = "the supplied witness fails, though another may exist"
        return replace(lowest, verdict=Verdict.UNDECIDED, reason=reason, witness_rejected=True)
    return lowest


def _property(statement: Property, cases: list[Any], worst: Any) -> Finding:
    if not all(isinstance(case, str) for case in cases) or (cases and worst is None):
        raise Rejected("the recorded cases are malformed")
    if worst is not None:
        value, limit, tolerance = _floats(worst.get(key) for key in ("value", "limit", "tolerance"))
        if not all(map(math.isfinite, (value, limit, tolerance))):
            return Finding(Verdict.ERROR, Trust.SAMPLED, "the code gave a non-finite value")
        if value - limit > tolerance:
            return Finding(Verdict.CONTRADICTED, Trust.SAMPLED)
    if 2 * len(set(cases)) < statement.examples:
        reason = (
            f"only {len(set(cases))} distinct examples of the {statement.examples} asked for "
            "reached a comparison; the test must return one, and not skip most examples"
        )
        return Finding(Verdict.UNDECIDED, Trust.SAMPLED, reason)
    return Finding(Verdict.SUPPORTED, Trust.SAMPLED)


def _experiment(statement: Experiment, recorded: list[Any], unfinished: str) -> Finding:
    values, count = _floats(recorded), statement.samples
    if len(values) != count:
        raise Rejected(f"{count} samples were fixed beforehand, but {len(values)} are recorded")
    if not all(abs(value) < 1e150 for value in values):
        return Finding(Verdict.ERROR, Trust.SAMPLED, "the experiment gave a non-finite value")
    if statement.test == "proportion" and not set(values) <= {0, 1}:
        raise Rejected("a proportion needs outcomes of 0 and 1")
    low, high = _confidence_interval(statement, values)
    verdict, reason = Verdict.UNDECIDED, "the interval straddles the edge of the claimed range"
    if statement.low <= low and high <= statement.high:
        verdict, reason = Verdict.SUPPORTED, ""
    elif high < statement.low or statement.high < low:
        verdict, reason = Verdict.UNDECIDED if unfinished else Verdict.CONTRADICTED, unfinished
    return Finding(verdict, Trust.SAMPLED, reason, interval=(low, high))


def _confidence_interval(statement: Experiment, values: list[float]) -> tuple[float, float]:
    """Two-sided: Clopper and Pearson's for a proportion, otherwise Student's."""
    from scipy.special import betaincinv, stdtrit

    count, tail = len(values), (1 - statement.confidence) / 2
    if statement.test == "proportion":
        hits = sum(values)
        return (
            float(betaincinv(hits, count - hits + 1, tail)) if hits else 0.0,
            float(betaincinv(hits + 1, count - hits, 1 - tail)) if hits < count else 1.0,
        )
    reach = float(stdtrit(count - 1, 1 - tail)) * statistics.stdev(values) / math.sqrt(count)
    return statistics.fmean(values) - reach, statistics.fmean(values) + reach


def _floats(recorded: Iterable[Any]) -> list[float]:
    """JSON has no NaN or infinity, so those are recorded as the string "non-finite"."""
    values = [math.nan if value == "non-finite" else value for value in recorded]
    if not all(isinstance(value, float) for value in values):
        raise Rejected("a recorded value is not a floating-point number")
    return values


def _point(data: Any, box: Box) -> Point:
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
