"""The comparison that a witness breaks: its two sides, their values and their difference."""

from collections import Counter
from typing import Any, NamedTuple

from powerproof.verify.kernel.binders import rewritten
from powerproof.verify.kernel.indices import at
from powerproof.verify.kernel.instances import instance, number, written_out
from powerproof.verify.kernel.sites import Site, read_site
from powerproof.verify.kernel.statements import ForAll, Statement
from powerproof.verify.kernel.terms import RELATIONS, Formula, N, exact
from powerproof.verify.kernel.verdicts import Finding, Verdict
from powerproof.verify.report import notation

_LONGEST_SIDE = 100


class Witness(NamedTuple):
    """The place where a statement fails, with the sizes if it has any."""

    site: Site
    sizes: dict[str, int]

    @classmethod
    def of(cls, statement: ForAll, evidence: Any) -> "Witness":
        sizes = evidence["fails at"] if statement.domain.sizes else {}
        if sizes:
            statement, evidence = instance(statement, sizes), evidence["there"]
        data = evidence.get("witness", evidence.get("crossing"))
        return cls(read_site(data, statement.formula, statement.domain.box), sizes)

    def written(self, node: N) -> N:
        return written_out(node, self.sizes) if self.sizes else node

    def truth(self, formula: Formula) -> bool | None:
        return self.site.truth(self.written(formula))


def in_words(formula: Formula, witness: Witness) -> str:
    """What follows "Fails at x = 1" in a summary."""
    deciding = _deciding(formula, witness)
    if deciding.op not in RELATIONS:
        return ": what it denies is true there" if deciding.op == "not" else ""
    found = _measured(deciding, witness)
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
    witness = Witness.of(statement, evidence)
    deciding = _deciding(statement.formula, witness)
    return _measured(deciding, witness) if deciding.op in RELATIONS else None


def _deciding(formula: Formula, witness: Witness) -> Formula:
    while formula.op in ("implies", "and", "or", "every") and formula.args:
        parts = formula.args[::-1]
        if formula.op == "every":
            count, *left_out = (number(witness.written(term)) for term in formula.args[1:])
            parts = tuple(at(formula, exact(k)) for k in range(count) if k not in left_out)
        formula = next((part for part in parts if witness.truth(part) is False), parts[0])
    return formula


def _measured(relation: Formula, witness: Witness) -> dict[str, Any]:
    (small, large), site = witness.written(relation).args, witness.site
    left, right, gap = notation.decimals([small, large, small - large], site.for_display())
    tied = site.equations and site.truth(small == large)
    relation = _without_shared_labels(relation) if witness.sizes else relation
    return {
        "text": notation.text(relation, 2 * _LONGEST_SIDE),
        "latex": notation.latex(relation, 2 * _LONGEST_SIDE),
        "left": "0" if tied and right == "0" else left,
        "right": right,
        "difference": "0" if tied else gap.removeprefix("-"),
    }


def _without_shared_labels(relation: Formula) -> Formula:
    """At a given index a label has no subscript, so two rates would both be shown as R."""
    uses = Counter(label.value for label in notation.labels(relation))
    return rewritten(
        relation, lambda n, _: n.args[0] if n.op == "named" and uses[n.value] > 1 else None
    )
