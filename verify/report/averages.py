"""What is shown of an expectation or a probability."""

from functools import lru_cache

from powerproof.verify.kernel.averages.nodes import as_stated, law_of
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.terms import ONE, Formula, Node, Term, has_average, ordered, variable
from powerproof.verify.report.complex_parts import as_complex


@lru_cache(maxsize=256)
def parts(node: Node) -> tuple[Node, ...]:
    """The integrand or event, the random variable, and the law's parameters as papers give them."""
    name = node.value.name.partition("~")[0]
    while name in {inner.value for inner in ordered(node) if inner.op in ("var", "named")}:
        name += "'"
    *first, last = law_of(node).parameters
    if node.value.law == "normal" and last is not ONE:
        last = Term("pow", last, value=2)
    return as_complex(as_stated(node, name), integrand=True), variable(name), *first, last


def evaluable(formula: Formula) -> Formula:
    """With closed forms for averages, which give more digits and show exact values as such."""
    if formula.free or not has_average(formula):
        return formula
    from powerproof.verify.methods.averages.closed_forms import worked_out

    return worked_out(formula, Goal({}, formula))
