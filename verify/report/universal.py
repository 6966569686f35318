"""The outcome of a for-all statement, in words."""

from typing import Any

from powerproof.verify.kernel.sites import Site, read_site
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict
from powerproof.verify.report import notation, sides

_SHOWN_EQUATIONS = 3


def outcome(statement: ForAll, evidence: Any, finding: Finding) -> str:
    if finding.verdict is Verdict.REFUTED:
        data = evidence.get("witness", evidence.get("crossing"))
        site = read_site(data, statement.formula, statement.domain.box)
        where = notation.point_text(finding.witness, " at ").replace("= ≈", "≈ ")
        return f"Fails{where}{_crossed(site)}{sides.in_words(statement.formula, site)}."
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
