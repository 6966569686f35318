"""Judging a for-all statement: by a counterexample, a proof, or sampled points."""

from collections.abc import Iterator, Sequence
from typing import Any

from powerproof.verify.kernel.coverage import Doubt, doubts
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Box
from powerproof.verify.kernel.rules import SOLVERS, Solvers, check_proof
from powerproof.verify.kernel.sites import Site, read_site
from powerproof.verify.kernel.statements import ForAll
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
from powerproof.verify.kernel.verdicts import Evidence, Finding, Trust, Verdict

ENOUGH_POINTS = 100
"""Distinct points that must meet the hypotheses before a formula counts as supported."""


def judge_for_all(statement: ForAll, evidence: Evidence, solvers: Solvers) -> Finding:
    formula, box = guarded(statement.formula), statement.domain.box
    if "witness" in evidence or "crossing" in evidence:
        if "proof" in evidence:
            raise Rejected("a proof stands beside a counterexample")
        data = evidence.get("witness", evidence.get("crossing"))
        witness = read_site(data, statement.formula, box)
        trust = _breaking(witness, formula, box, evidence.get("because"), solvers)
        return Finding(Verdict.REFUTED, trust, witness=witness.for_display())

    if not isinstance(evidence.get("points"), list):
        raise Rejected("the evidence has no witness and no points")
    sites = [read_site(data, statement.formula, box) for data in evidence["points"]]
    needed, allowed = (1, (True, None)) if "proof" in evidence else (ENOUGH_POINTS, (True,))
    if not all(site.inside(box) and site.truth(formula) in allowed for site in sites):
        raise Rejected("a recorded point does not satisfy the statement")
    for hypothesis in hypotheses_of(statement.formula):
        if len({site.rationals for site in sites if site.truth(hypothesis)}) < needed:
            raise Rejected("too few of the recorded points meet the hypotheses")
    if "proof" not in evidence:
        return _sampled(statement, sites, evidence.get("excuses", []), solvers)

    check_proof(Goal(box, formula), evidence["proof"], solvers)
    if not any(step[0] in SOLVERS for step in evidence["proof"]):
        return Finding(Verdict.PROVED, Trust.KERNEL)
    if any(truth_at(formula, point) is False for point in _diagonal(box)):
        raise Rejected("a solver's proof stands beside a counterexample")
    return Finding(Verdict.PROVED, Trust.SOLVER)


def _breaking(witness: Site, formula: Formula, box: Box, because: Any, solvers: Solvers) -> Trust:
    """The formula is false at the witness: by evaluation, or `because` of a proof that it is."""
    by_proof = because is not None and not witness.equations
    if witness.inside(box) is not True or not (by_proof or witness.truth(formula) is False):
        raise Rejected("the witness does not break the statement")
    if not by_proof:
        return Trust.KERNEL
    check_proof(Goal({}, ~substitute(formula, witness.path)), because, solvers)
    return Trust.SOLVER if any(step[0] in SOLVERS for step in because) else Trust.KERNEL


def _sampled(statement: ForAll, sites: Sequence[Site], excuses: Any, solvers: Solvers) -> Finding:
    """`excuses` holds a proof for each doubt in turn. The first doubt without one stands."""
    if not isinstance(excuses, list):
        raise Rejected("the excuses are not a list of proofs")
    for index, doubt in enumerate(doubts_about(statement, sites)):
        if index == len(excuses):
            return Finding(Verdict.UNDECIDED, Trust.SAMPLED, doubt.reason)
        check_proof(doubt.excuse, excuses[index], solvers)
    return Finding(Verdict.SUPPORTED, Trust.SAMPLED)


def doubts_about(statement: ForAll, sites: Sequence[Site]) -> Iterator[Doubt]:
    for hypothesis, conclusions in hypotheses_of(statement.formula).items():
        meeting = [site for site in sites if site.truth(hypothesis)]
        yield from doubts(statement.domain.box, hypothesis, conclusions, meeting)


def hypotheses_of(formula: Formula) -> dict[Formula, list[Formula]]:
    """What some point must meet for each implication to say anything, and what it then says."""
    found: dict[Formula, list[Formula]] = {}
    pending = [(all_of([]), formula)]
    while pending:
        assumed, rest = pending.pop()
        if rest.op == "implies":
            pending.append((assumed & rest.args[0], rest.args[1]))
        elif rest.op == "and" and rest.args:
            pending.extend((assumed, arg) for arg in rest.args)
        else:
            found.setdefault(assumed, []).append(rest)
    return found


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
    return Site(point).inside(box)


def _diagonal(box: Box) -> Iterator[Point]:
    """Five points across the box, as a spot check on what the kernel cannot replay."""
    for share in ("0", "1/4", "1/2", "3/4", "1"):
        point = {}
        for name, (low, high) in box.items():
            start = low if low is not BELOW else min(high, 0) - 4
            stop = high if high is not ABOVE else max(low, 0) + 4
            point[name] = start + exact(share) * (stop - start)
        yield point
