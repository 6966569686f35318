"""An average as a node of a term: a special function of the things in it that are not random.

Its arguments are the law's parameters, then the largest parts of the integrand that are free of the
random variable. The rest of the integrand is a closed template, kept in the node's value. So no
traversal meets the random variable, and `substitute` cannot capture it.

An average need not be continuous in its arguments: Pr[x h > 0] jumps at x = 0.
"""

import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from inspect import Parameter, signature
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
    as_formula,
    elementwise,
    exact,
    fold,
    ordered,
    substitute,
    variable,
)

MAX_NESTING = 3
MAX_SIZE = 2_000
NAME = re.compile(r"[^\W\d]\w{0,40}~\d")
"""A random variable's name: the author's, and the number of averages around its own."""

_DEPTH = ContextVar("depth", default=0)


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


def expectation(f: Callable[[Term], Any], law: Law) -> Any:
    """The mean of `f(h)`, where h has the law: `expectation(lambda h: h**2, exponential(1))`.

    It is undefined unless the mean of `abs(f(h))` is finite. Nest two for independent variables.
    """
    name, body = _called("expectation", f, law)
    if isinstance(body, Formula):
        raise StatementError("expectation takes a term: for a comparison, use probability")
    return elementwise(lambda entry: average(entry, name, law), exact(body))


def probability(f: Callable[[Term], Any], law: Law) -> Term:
    """The probability that `f(h)` holds: `probability(lambda h: h < 1, exponential(1))`.

    For an event about two independent variables, take the `expectation` of a `probability`.
    """
    name, body = _called("probability", f, law)
    if isinstance(body, Term):
        raise StatementError(
            "probability takes a comparison: for a term, or an inner probability, use expectation"
        )
    return average(as_formula(body), name, law)


def _called(caller: str, f: Any, law: Any) -> tuple[str, Any]:
    if not (callable(f) and isinstance(law, Law)):
        raise StatementError(
            f"{caller} takes a function and a law, as in {caller}(lambda h: ..., exponential(1))"
        )
    if _DEPTH.get() == MAX_NESTING:
        raise StatementError(f"expectations and probabilities nest at most {MAX_NESTING} deep")
    own = hasattr(f, "__code__") and not f.__module__.startswith("powerproof.verify")
    parameters = list(signature(f).parameters.values()) if own else []
    if any(p.default is p.empty and p.kind < Parameter.VAR_POSITIONAL for p in parameters[1:]):
        raise StatementError(f"{caller}'s function takes one variable: nest two for two variables")
    label = parameters[0].name[:40] if parameters else "h"
    name = f"{label}~{_DEPTH.get()}"
    entered = _DEPTH.set(_DEPTH.get() + 1)
    try:
        return name, f(variable(name))
    finally:
        _DEPTH.reset(entered)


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
                "a sum over a size cannot depend on a random variable: put the expectation inside "
                "the sum, or take the random variable out of it"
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
