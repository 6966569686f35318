"""A statement of any size, written out at given sizes as an ordinary one. This is what it means."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from powerproof.verify.kernel.binders import BINDERS, rewritten
from powerproof.verify.kernel.domains import Domain, entry_name
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.indices import at, whole
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    N,
    Node,
    Term,
    all_of,
    apply,
    exact,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.kernel.truth import truth_on

MAX_ENTRIES = 50_000
MAX_WRITTEN = 600_000
"""Operations in all the bodies that are copied, one for each index."""

Sizes: TypeAlias = Mapping[str, int]


def instance(statement: ForAll, sizes: Any) -> ForAll:
    domain = statement.domain
    if not (
        isinstance(sizes, dict)
        and sizes.keys() == domain.sizes
        and all(type(n) is int and n >= domain.box[name].low for name, n in sizes.items())
    ):
        raise Rejected("the sizes are not among those that the statement is about")
    shapes = {name: [sizes.get(n, n) for n in shape] for name, shape in domain.shapes.items()}
    if sum(map(math.prod, shapes.values())) > MAX_ENTRIES:
        raise Rejected("the arrays are too large to write out")
    box = {
        entry_name(name, index): ends
        for name, ends in domain.box.items()
        if name not in sizes
        for index in np.ndindex(*shapes.get(name, ()))
    }
    formula = written_out(statement.formula, sizes)
    return replace(statement, domain=Domain(box), formula=formula, candidates=(), special=False)


def written_out(root: N, sizes: Sizes) -> N:
    """Without sizes, indices or arrays. Its indices must have passed `require_in_range`."""
    return Writer().written(substitute(root, {name: exact(n) for name, n in sizes.items()}))


class Writer:
    def __init__(self) -> None:
        self.done: dict[Node, Node] = {}
        self.work = 0

    def written(self, root: N) -> N:
        return rewritten(root, self.replacement)

    def replacement(self, node: Node, depth: int) -> Node | None:
        if node.op == "entry":
            return variable(entry_name(node.args[0].value, tuple(map(number, node.args[1:]))))
        if node.op == "implies" and _never(node.args[0]):
            return all_of([])
        if node.op in BINDERS and node not in self.done:
            self.done[node] = self.binder(node)
        return self.done.get(node)

    def binder(self, node: Node) -> Node:
        count, *left_out = map(number, node.args[1:])
        self.work += max(count, 0) * len(ordered(node))
        if self.work > MAX_WRITTEN:
            raise Rejected("the statement is too large to write out")
        parts = [self.written(at(node, exact(i))) for i in range(count) if i not in left_out]
        return all_of(parts) if node.op == "every" else combined(node.op, parts)


def number(index: Term) -> int:
    value = whole(index)
    assert value
    return value.offset


def combined(op: str, parts: list[Term]) -> Term:
    """In halves, so that a long sum is not a deep one."""
    if len(parts) < 2:
        return parts[0] if parts else ZERO if op == "total" else ONE
    half = (len(parts) + 1) // 2
    halves = combined(op, parts[:half]), combined(op, parts[half:])
    return apply("add" if op == "total" else "mul", *halves)


def _never(hypothesis: Formula) -> bool:
    """Whether it fails for these indices, as j < k may. No point need then meet it."""
    parts = hypothesis.args if hypothesis.op == "and" else [hypothesis]
    plain = (p for p in parts if not p.free and BINDERS.isdisjoint(n.op for n in ordered(p)))
    return any(truth_on(part, {}) is False for part in plain)
