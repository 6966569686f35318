"""Bound variables, as in a sum or a "for each".

A binder's first argument is its body, and its other arguments lie outside its scope. In the body,
the variable is a node `bound` that counts the binders between itself and its own (a de Bruijn
index). It has no name, so equal sums are one node, `free` is right, and nothing can be captured.

A part of a body means nothing alone. Code that looks inside one first calls `opened`.
"""

import itertools
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from powerproof.verify.kernel.terms import Formula, N, Node, Term, apply, variable

BINDERS = frozenset({"total", "product", "every"})
"""Their arguments are the body, the number of indices, and any indices that are left out."""
UNBOUND = "the bound variable "
"""Starts the name that an index has while its body is being built."""

_UNUSED = itertools.count()


def bind(function: Callable[[Term], N]) -> N:
    """The body that a function of one variable stands for."""
    name = f"{UNBOUND}{next(_UNUSED)}"
    return closed(function(variable(name)), name)


def closed(node: N, name: str) -> N:
    """The body in which the free variable of that name is the bound one."""

    def replace(inner: Node, depth: int) -> Node | None:
        if name not in inner.free:
            return inner
        return Term("bound", value=depth) if inner.op == "var" else None

    return rewritten(node, replace)


@lru_cache(maxsize=4096)
def opened(body: Node, value: Term) -> Any:
    """The body of an outermost binder, with a value for its variable."""
    return rewritten(
        body, lambda node, depth: value if (node.op, node.value) == ("bound", depth) else None
    )


@lru_cache(maxsize=4096)
def is_loose(root: Node) -> bool:
    """Whether it uses the variable of a binder that lies outside it."""
    loose = []

    def look(node: Node, depth: int) -> None:
        loose.append(node.op == "bound" and node.value >= depth)

    rewritten(root, look)
    return any(loose)


def rewritten(root: N, replace: Callable[[Any, int], Node | None]) -> N:
    """Rebuild from the top down, keeping each node for which `replace` gives None.

    It is called with a node, and the number of bodies between the root and that node.
    """
    done: dict[tuple[Node, int], Any] = {}
    pending: list[tuple[Node, int, bool]] = [(root, 0, False)]
    while pending:
        node, depth, entered = pending.pop()
        if (node, depth) in done:
            continue
        places = [(arg, depth) for arg in node.args]
        if node.op in BINDERS:
            places[0] = node.args[0], depth + 1
        if entered:
            done[node, depth] = _with_args(node, [done[place] for place in places])
        elif (replacement := replace(node, depth)) is not None:
            done[node, depth] = replacement
        else:
            pending.append((node, depth, True))
            pending += [(arg, below, False) for arg, below in reversed(places)]
    result: N = done[root, 0]
    return result


def _with_args(node: Node, args: list[Any]) -> Node:
    if all(new is old for new, old in zip(args, node.args, strict=True)):
        return node
    if isinstance(node, Formula):
        return Formula(node.op, *args)
    return apply(node.op, *args, value=node.value)
