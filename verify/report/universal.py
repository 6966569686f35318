"""The outcome of a for-all statement, in words."""

from typing import Any

from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict
from powerproof.verify.report import notation, sides

_SHOWN_EQUATIONS = 3


def outcome(statement: ForAll, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        return failure(statement, evidence, finding)
    if finding.trust is Trust.SAMPLED:
        doubt = f", but {finding.reason}" if finding.reason else ""
        tried = evidence.get("tried", "")
        return f"Holds at {len(evidence['points'])} sampled points{doubt}. {tried}".strip()
    return f"Proved {effort(evidence['proof'], finding)}."


def failure(statement: ForAll, evidence: Any, finding: Finding) -> str:
    witness = sides.Witness.of(statement, evidence)
    where = notation.point_text(finding.witness, " at ", runs=bool(witness.sizes))
    where = where.replace("= ≈", "≈ ")
    return f"Fails{where}{_crossed(witness.site)}{sides.in_words(statement.formula, witness)}."


def effort(steps: list[Any], finding: Finding) -> str:
    checked = (
        "partly on a solver's word" if finding.trust is Trust.SOLVER else "checked by the kernel"
    )
    return f"in {len(steps)} step{'s' * (len(steps) > 1)}, {checked}"


def _crossed(site: Site) -> str:
    """The equations that locate a point which cannot be written down."""
    shown = [notation.text(left == right, 60) for left, right in site.equations[:_SHOWN_EQUATIONS]]
    more = ["…"] * (len(site.equations) > _SHOWN_EQUATIONS)
    return f", where {' and '.join(shown + more)} (the sides cross)" if shown else ""
