"""The outcome of a for-all statement, in words."""

from typing import Any

from powerproof.verify.kernel.sites import Site, read_site
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import RELATIONS, Formula
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict
from powerproof.verify.report import notation

_SIGNS = {"lt": "<", "le": "≤", "eq": "=", "ne": "≠"}
_SHOWN_EQUATIONS = 3


def outcome(statement: ForAll, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        data = evidence.get("witness", evidence.get("crossing"))
        site = read_site(data, statement.formula, statement.domain.box)
        where = notation.point_text(finding.witness, " at ").replace("= ≈", "≈ ")
        return f"Fails{where}{_crossed(site)}{_broken(statement.formula, site)}."
    if finding.trust is Trust.SAMPLED:
        doubt = f", but {finding.reason}" if finding.reason else ""
        tried = evidence.get("tried", "")
        return f"Holds at {len(evidence['points'])} sampled points{doubt}. {tried}".strip()
    steps = len(evidence["proof"])
    checked = (
        "partly on a solver's word" if finding.trust is Trust.SOLVER else "checked by the kernel"
    )
    return f"Proved in {steps} step{'s' * (steps > 1)}, {checked}."


def _crossed(site: Site) -> str:
    """The equations that locate a point which cannot be written down."""
    shown = [notation.text(left == right, 60) for left, right in site.equations[:_SHOWN_EQUATIONS]]
    more = ["…"] * (len(site.equations) > _SHOWN_EQUATIONS)
    return f", where {' and '.join(shown + more)} (the sides cross)" if shown else ""


def _broken(formula: Formula, site: Site) -> str:
    """The comparison that decides the failure, in numbers."""
    while formula.op in ("implies", "and", "or") and formula.args:
        false = (arg for arg in formula.args[::-1] if site.truth(arg) is False)
        formula = next(false, formula.args[-1])
    if formula.op not in RELATIONS:
        return ": what it denies is true there" if formula.op == "not" else ""
    small, large = formula.args
    left, right, gap = notation.decimals([small, large, large - small], site.for_display())
    apart = f" (they differ by {gap})" if left == right and gap != "0" else ""
    tied = site.equations and site.truth(small == large)
    if "…" in (comparison := f"“{notation.text(formula, 120)}”"):
        comparison = f"a long comparison (left {_SIGNS[formula.op]} right)"
    return f": in {comparison}, the sides are " + (
        "equal" if tied else f"{left} and {right}{apart}"
    )
