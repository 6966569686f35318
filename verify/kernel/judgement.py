"""From a statement and its evidence to a verdict. No code outside the kernel derives one.

Evidence is JSON that may come from anywhere; docs/verdicts.md lists its shapes.
"""

from dataclasses import replace
from typing import Any

from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.rules import Solvers, no_solvers
from powerproof.verify.kernel.sampled import judge_experiment, judge_property
from powerproof.verify.kernel.sites import read_point
from powerproof.verify.kernel.sized import judge_sized
from powerproof.verify.kernel.statements import (
    CoqTheorem,
    Exists,
    Experiment,
    ForAll,
    Property,
    Statement,
)
from powerproof.verify.kernel.terms import (
    all_of,
    substitute,
)
from powerproof.verify.kernel.theorems import judge_theorem
from powerproof.verify.kernel.truth import Point
from powerproof.verify.kernel.universal import inside, judge_for_all
from powerproof.verify.kernel.verdicts import Evidence, Finding, Trust, Verdict, weakest


def judge(statement: Statement, evidence: Any, solvers: Solvers = no_solvers) -> Finding:
    try:
        finding = _judge(statement, evidence, solvers)
    except Rejected as rejection:
        reason = f"certificate rejected: {rejection}"
        return Finding(Verdict.ERROR, Trust.NONE, reason, certificate_rejected=True)
    return finding.as_special_case() if statement.special else finding


def given_witness(condition: ForAll, witness: Point) -> ForAll:
    return replace(condition, formula=substitute(condition.formula, witness))


def negation(statement: Exists) -> ForAll | None:
    """The statement that no point will do, if there is no inner quantifier."""
    if any(condition.domain.box for condition in statement.conditions.values()):
        return None
    met = all_of(condition.formula for condition in statement.conditions.values())
    return ForAll(statement.domain, ~met)


def _judge(statement: Statement, evidence: Any, solvers: Solvers) -> Finding:
    match statement, evidence:
        case _, {"error": str(reason), **rest} if not rest:
            return Finding(Verdict.ERROR, Trust.NONE, reason)
        case _, {"undecided": str(reason), **rest} if not rest:
            return Finding(Verdict.UNDECIDED, Trust.NONE, reason)
        case ForAll(), dict() if statement.domain.sizes:
            return judge_sized(statement, evidence, solvers)
        case ForAll(), dict():
            return judge_for_all(statement, evidence, solvers)
        case Exists(), dict():
            return _exists(statement, evidence, solvers)
        case CoqTheorem(), dict():
            return judge_theorem(statement, evidence)
        case Property(), {"cases": list(cases), "worst": dict() | None as worst}:
            return judge_property(statement, cases, worst)
        case Experiment(), {"values": list(values), "unfinished": str(unfinished)}:
            return judge_experiment(statement, values, unfinished)
    raise Rejected("the evidence does not fit this form of statement")


def _exists(statement: Exists, evidence: Evidence, solvers: Solvers) -> Finding:
    match evidence:
        case {"impossible": {"proof": _} as inner} if opposite := negation(statement):
            return Finding(Verdict.REFUTED, judge_for_all(opposite, inner, solvers).trust)
        case {"possible": {"crossing": _} as inner} if opposite := negation(statement):
            return replace(judge_for_all(opposite, inner, solvers), verdict=Verdict.PROVED)
        case {"witness": data, "conditions": dict(inner)} if (
            inner.keys() == statement.conditions.keys()
        ):
            witness = read_point(data, statement.domain.box)
        case _:
            raise Rejected("the evidence lacks the witness or one of the conditions")
    placed = inside(witness, statement.domain.box)
    if placed is not True:
        reason = "the witness is not in the declared range"
        return Finding(Verdict.UNDECIDED, Trust.KERNEL, reason, witness, placed is False)
    conditions = {
        name: judge(given_witness(condition, witness), inner[name], solvers)
        for name, condition in statement.conditions.items()
    }
    lowest = replace(weakest(conditions.values()), witness=witness, conditions=conditions)
    if lowest.verdict is Verdict.REFUTED:
        reason = "the supplied witness fails, though another may exist"
        return replace(lowest, verdict=Verdict.UNDECIDED, reason=reason, witness_rejected=True)
    return lowest
