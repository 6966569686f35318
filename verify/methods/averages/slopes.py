"""Slopes of terms with expectations in them. They suggest tangents, so they need not exist."""

from typing import Any

from powerproof.verify.kernel.averages.laws import Law
from powerproof.verify.kernel.averages.nodes import average, standardised
from powerproof.verify.kernel.binders import rewritten
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.terms import (
    AVERAGES,
    ONE,
    ZERO,
    Node,
    Term,
    exact,
    has_average,
    substitute,
    variable,
)

STANDARD_LAWS: dict[str, tuple[Law, Term]] = {
    "exponential": (Law("exponential", (ONE,)), ONE),
    "uniform": (Law("uniform", (ZERO, ONE)), exact("1/2")),
    "normal": (Law("normal", (ZERO, ONE)), ZERO),
}
"""Each with its mean."""


def outermost(root: Node) -> list[Term]:
    """The averages in it that are not only arguments of others."""
    found: list[Term] = []

    def look(node: Any, depth: int) -> Node | None:
        found.extend([node] * (node.op in AVERAGES))
        return node if node.op in AVERAGES else None

    rewritten(root, look)
    return list(dict.fromkeys(found))


def put(new: Term, old: Term, term: Term) -> Term:
    return rewritten(term, lambda node, depth: new if node is old else None)


def slope_through(term: Term, x: Term) -> Term:
    """The derivative, as if it passed into expectations, and as if probabilities were constant."""
    inner = [node for node in outermost(term) if x.value in node.free] if has_average(term) else []
    names = {node: variable(f"#{index}") for index, node in enumerate(inner)}
    plain = rewritten(term, lambda node, depth: names.get(node)) if names else term
    slope: Term = derivative(plain, x).args[1]
    for node, name in names.items():
        if node.op == "expectation":
            v, law = variable(node.value.name), STANDARD_LAWS[node.value.law][0]
            inside = average(slope_through(standardised(node, v), x), v.value, law)
            slope += derivative(plain, name).args[1] * inside
    return substitute(slope, {name.value: node for node, name in names.items()}) if names else slope
