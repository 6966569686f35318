"""An average as a node of a term: a special function of the things in it that are not random.

Its arguments are the law's parameters, then the largest parts of the integrand that are free of the
random variable. The rest of the integrand is a closed template, kept in the node's value. So no
traversal meets the random variable, and `substitute` cannot capture it.

An average need not be continuous in its arguments: Pr[x h > 0] jumps at x = 0.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from powerproof.verify.kernel.averages.laws import STANDARD, Law
from powerproof.verify.kernel.averages.quadrature import RANDOM, enclosure, slot
from powerproof.verify.kernel.binders import BINDERS
from powerproof.verify.kernel.intervals import Interval
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    AVERAGES,
    Formula,
    Node,
    Term,
    fold,
    ordered,
    substitute,
    variable,
)

MAX_NESTING = 3
MAX_SIZE = 2_000
NAME = re.compile(r"[^\W\d]\w{0,40}~\d")
"""A random variable's name: the author's, and the number of averages around its own."""


@dataclass(frozen=True, eq=False)
class Integrand:
    law: str
    name: str
    template: Any
    nesting: int
    """1, or more if the template has averages of its own."""

    def __str__(self) -> str:
        return f"{self.meaning} {self.name}"

    @property
    def meaning(self) -> str:
        """Equal for two integrands only if they are the same function of their arguments."""
        return f"{self.law} {id(self.template)}"

    def enclose(self, args: Sequence[Interval], bits: int) -> Interval | None:
        return enclosure(self.law, self.template, args, bits)


def average(body: Node, name: str, law: Law) -> Term:
    """The expectation of a term, or the probability of a formula, over the variable so named."""
    args = list(law.parameters)
    slots: dict[Node, Term] = {}
    inside: dict[Node, Any] = {}

    def part(node: Any) -> Any:
        if node not in inside and node not in slots:
            slots[node] = slot(len(args))
            args.append(node)
        return inside[node] if node in inside else slots[node]

    for node in ordered(body):
        if isinstance(node, Term) and name not in node.free:
            continue
        if node.op in BINDERS or node.op == "defined":
            raise StatementError(
                "a random variable cannot stand in this total, product or every: take it out as a "
                "factor, as in h * total(...), or use a fixed number of terms"
            )
        if node.op in ("var", "named"):
            inside[node] = part(node.args[0]) if node.args else RANDOM
        else:
            inside[node] = type(node)(node.op, *map(part, node.args), value=node.value)
    template = part(body)
    nesting = 1 + max((n.value.nesting for n in inside if n.op in AVERAGES), default=0)
    if len(inside) > MAX_SIZE or nesting > MAX_NESTING:
        raise StatementError(
            f"an integrand may have {MAX_SIZE:,} operations, and nest {MAX_NESTING} deep"
        )
    op = "probability" if isinstance(body, Formula) else "expectation"
    return Term(op, *args, value=Integrand(law.kind, name, template, nesting))


def law_of(node: Node) -> Law:
    return Law(node.value.law, node.args[: STANDARD[node.value.law].parameters])


def opened(node: Node, value: Term) -> Any:
    """The integrand or event, with a value for the random variable."""
    values = {slot(index).value: arg for index, arg in enumerate(node.args)}
    return substitute(node.value.template, values | {RANDOM.value: value})


def as_stated(node: Node, name: str = "") -> Any:
    """The integrand or event that `average` was given, without labels; or with another name."""
    values: dict[Node, Node] = {slot(index): arg for index, arg in enumerate(node.args)}
    values[RANDOM] = variable(name or node.value.name)

    def visit(inner: Node, args: list[Node]) -> Node:
        return values[inner] if inner in values else type(inner)(inner.op, *args, value=inner.value)

    return fold(node.value.template, visit)[node.value.template]


def standardised(node: Node, u: Term) -> Any:
    """The integrand or event, in terms of a variable that has the standard law."""
    return opened(node, law_of(node).value(u))
