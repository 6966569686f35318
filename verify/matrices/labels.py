"""How a complex or matrix expression was written, so that reports need not show its expansion.

A label is a tree of nodes that may use the operators below, which mean nothing to the kernel. The
real term that it stands for carries it as the text of a name, and so takes it into certificates.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from powerproof.verify.kernel.compounds import PARTS
from powerproof.verify.kernel.encoding import VALUED, Rejected, decode_rational
from powerproof.verify.kernel.terms import (
    OPERATORS,
    RELATIONS,
    Formula,
    N,
    Node,
    Term,
    all_of,
    fold,
    named,
    ordered,
    variable,
)

MAX_NODES = 80
"""A longer label is dropped, and the expansion is shown."""
ORDERS = frozenset({"succ", "succeq"})
_ARITY = {
    **{op: arity for op, arity in OPERATORS.items() if op not in VALUED},
    **dict.fromkeys(("unit", "identity"), 0),
    **dict.fromkeys(("adjoint", "transpose", "conj", "inverse", "det", "tr", "diag"), 1),
    **dict.fromkeys(("Re", "Im", "norm", "frobenius"), 1),
    **dict.fromkeys(("matmul", "entrywise", *ORDERS, *RELATIONS), 2),
}
_EXPRESSION, _GROUP = "written as ", "ends the group "
_NAME = re.compile(r"(Re |Im )?\w+(\[[\d,]+\])?")
_INDEX = re.compile(r"[\d,:-]+")


def tree(op: str, *args: Node | None, value: Any = None) -> Term | None:
    """None if an argument has no label."""
    known = [arg for arg in args if arg is not None]
    return Term(op, *known, value=value) if len(known) == len(args) else None


def flipped(op: str, label: Node | None) -> Node | None:
    """The `transpose` or `conj` of a label. The two together make `adjoint`."""
    marks = {"transpose": 1, "conj": 2, "adjoint": 3}
    if op == "transpose" and label is not None and label.op == "mul":  # The scalar comes first.
        return tree("mul", label.args[0], flipped(op, label.args[1]))
    if label is None or label.op not in marks:
        return tree(op, label)
    left = [name for name in marks if marks[name] == marks[op] ^ marks[label.op]]
    inner: Node = label.args[0]
    return tree(left[0], inner) if left else inner


def labelled(term: Term, label: Node | None) -> Term:
    data = _data(label) if term.args else None
    return named(_EXPRESSION + json.dumps(data), term) if data else term


def grouped(clauses: Sequence[Formula], label: Node | None) -> Formula:
    """All of the clauses. A side of the last one says how the whole was written."""
    whole = all_of(clauses)
    if whole.op != "and" or not whole.args or not (data := _data(label)):
        return whole
    *others, last = whole.args
    name, (left, right) = _GROUP + json.dumps([len(whole.args), data]), last.args
    sides = (named(name, left), right) if right.op == "var" else (left, named(name, right))
    return all_of([*others, Formula(last.op, *sides)])


def is_label(node: Node) -> bool:
    return node.op == "named" and node.value.startswith((_EXPRESSION, _GROUP))


def as_written(root: N) -> N:
    """The same term or formula for display, with labels in the place of expansions."""
    if not any(is_label(node) or _is_part(node) for node in ordered(root)):
        return root

    def visit(node: Node, args: list[Any]) -> Node:
        if _is_part(node):
            return _leaf(node.value)
        if node.op == "and":
            args = _regrouped(node.args, args)
        if is_label(node):
            return _label_or(node, args[0])
        return type(node)(node.op, *args, value=node.value)

    shown: Any = fold(root, visit)[root]
    return shown  # type: ignore[no-any-return]


def _label_or(node: Node, expansion: Node) -> Node:
    label: Node | None = _read(node, _EXPRESSION)[1]
    return expansion if label is None else label


def _is_part(node: Node) -> bool:
    return node.op == "var" and node.value.startswith(PARTS)


def _leaf(name: str) -> Term:
    part, _, whole = name.rpartition(" ")
    return Term(part, variable(whole)) if name.startswith(PARTS) else variable(name)


def _regrouped(clauses: Sequence[Node], shown: list[Node]) -> list[Node]:
    """From the end, where each group says how far back it reaches."""
    kept, left = [], len(clauses)
    while left:
        groups = (_read(side, _GROUP) for side in clauses[left - 1].args if is_label(side))
        fitting = ((count, whole) for count, whole in groups if 0 < count <= left)
        count, whole = max(fitting, key=lambda group: group[0], default=(1, shown[left - 1]))
        kept.append(whole)
        left -= count
    return kept[::-1]


class _Unfit(Exception):
    pass


def _data(label: Node | None) -> Any:
    """Nested lists, or None if it is too long or holds more than plain terms and names."""
    allowance: Iterator[int] = iter(range(MAX_NODES))

    def write(node: Node) -> Any:
        if next(allowance, None) is None:
            raise _Unfit
        if is_label(node):
            return write(_label_or(node, node.args[0]))
        if node.op in ("const", "named") or (node.op == "var" and _NAME.fullmatch(node.value)):
            return [node.op, str(node.value)]
        if node.op in ("pow", "index"):
            return [node.op, write(node.args[0]), node.value]
        if node.op in _ARITY or node.op in ("rows", "row"):
            return [node.op, *map(write, node.args)]
        raise _Unfit

    with suppress(_Unfit):
        return None if label is None else write(label)
    return None


def _read(node: Node, kind: str) -> tuple[int, Any]:
    """How many clauses a name stands for, and its label; or None, as the name may be anything."""
    names = {inner.value: inner for inner in ordered(node) if inner.op == "named"}

    def read(data: Any) -> Node:
        match data:
            case ["const", str(number)]:
                return Term("const", value=decode_rational(number))
            case ["var", str(name)] if _NAME.fullmatch(name):
                return _leaf(name)
            case ["named", str(name)]:
                return as_written(names[name]) if name in names else variable(name)
            case ["pow", base, int(exponent)]:
                return Term("pow", read(base), value=exponent)
            case ["index", base, str(index)] if _INDEX.fullmatch(index):
                return Term("index", read(base), value=index)
            case [str(op), *args] if _ARITY.get(op) == len(args) or op in ("rows", "row"):
                return (Formula if op in ORDERS | RELATIONS else Term)(op, *map(read, args))
        raise _Unfit

    with suppress(_Unfit, Rejected, ValueError, RecursionError):
        match json.loads(node.value.removeprefix(kind)):
            case [int(count), data] if kind == _GROUP:
                return count, read(data)
            case data if kind == _EXPRESSION:
                return 1, read(data)
    return 0, None
