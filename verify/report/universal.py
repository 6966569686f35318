"""The outcome of a for-all statement, in words."""

from typing import Any

from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import RELATIONS, Formula
from powerproof.verify.kernel.truth import Point, truth_at
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict
from powerproof.verify.report import notation

_SIGNS = {"lt": "<", "le": "≤", "eq": "=", "ne": "≠"}


def outcome(statement: ForAll, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        where = notation.point_text(finding.witness, " at ")
        return f"Fails{where}{_broken(statement.formula, finding.witness)}."
    if finding.trust is Trust.SAMPLED:
        tried = evidence.get("tried", "")
        return f"Holds at {len(evidence['points'])} sampled points. {tried}".strip()
    steps = len(evidence["proof"])
    checked = (
        "partly on a solver's word" if finding.trust is Trust.SOLVER else "checked by the kernel"
    )
    return f"Proved in {steps} step{'s' * (steps > 1)}, {checked}."


def _broken(formula: Formula, witness: Point) -> str:
    """The comparison that decides the failure, in numbers."""
    while formula.op in ("implies", "and", "or") and formula.args:
        false = (arg for arg in formula.args[::-1] if truth_at(arg, witness) is False)
        formula = next(false, formula.args[-1])
    if formula.op not in RELATIONS:
        return ": what it denies is true there" if formula.op == "not" else ""
    left, right, gap = notation.decimals(
        [*formula.args, formula.args[1] - formula.args[0]], witness
    )
    apart = f" (they differ by {gap})" if left == right and gap != "0" else ""
    if "…" in (comparison := f"“{notation.text(formula, 120)}”"):
        comparison = f"a long comparison (left {_SIGNS[formula.op]} right)"
    return f": in {comparison}, the sides are {left} and {right}{apart}"
