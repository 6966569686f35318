"""The comparison that a witness breaks: its two sides, their values and their difference."""

from typing import Any

from powerproof.verify.kernel.sites import Site, read_site
from powerproof.verify.kernel.statements import ForAll, Statement
from powerproof.verify.kernel.terms import RELATIONS, Formula
from powerproof.verify.kernel.verdicts import Finding, Verdict
from powerproof.verify.report import notation

_LONGEST_SIDE = 100


def in_words(formula: Formula, site: Site) -> str:
    """What follows "Fails at x = 1" in a summary."""
    deciding = _deciding(formula, site)
    if deciding.op not in RELATIONS:
        return ": what it denies is true there" if deciding.op == "not" else ""
    found = _measured(deciding, site)
    return f": in “{found['text']}”, {values_in_words(found)}"


def values_in_words(comparison: dict[str, Any]) -> str:
    left, right, difference = (comparison[key] for key in ("left", "right", "difference"))
    if difference == "0":
        return f"both sides are {left}"
    return f"the left side is {left} and the right side is {right}, a difference of {difference}"


def comparison(statement: Statement, evidence: Any, finding: Finding) -> dict[str, Any] | None:
    """The same for the report to typeset, if a comparison refutes the statement."""
    if not (isinstance(statement, ForAll) and finding.verdict is Verdict.REFUTED):
        return None
    data = evidence.get("witness", evidence.get("crossing"))
    site = read_site(data, statement.formula, statement.domain.box)
    deciding = _deciding(statement.formula, site)
    return _measured(deciding, site) if deciding.op in RELATIONS else None


def _deciding(formula: Formula, site: Site) -> Formula:
    while formula.op in ("implies", "and", "or") and formula.args:
        false = (arg for arg in formula.args[::-1] if site.truth(arg) is False)
        formula = next(false, formula.args[-1])
    return formula


def _measured(relation: Formula, site: Site) -> dict[str, Any]:
    small, large = relation.args
    left, right, gap = notation.decimals([small, large, small - large], site.for_display())
    tied = site.equations and site.truth(small == large)
    return {
        "text": notation.text(relation, 2 * _LONGEST_SIDE),
        "latex": notation.latex(relation, 2 * _LONGEST_SIDE),
        "left": "0" if tied and right == "0" else left,
        "right": right,
        "difference": "0" if tied else gap.removeprefix("-"),
    }
