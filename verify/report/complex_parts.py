"""Real and imaginary parts put together again, where no label says how they were written.

A label cannot mention an index or a random variable. So in a sum or an integrand, the real
expansion is read backwards: each step below is an identity about z = real + j imaginary.
"""

from collections.abc import Iterator
from typing import Any

from powerproof.verify.kernel.terms import N, Node, Term, ordered
from powerproof.verify.matrices.labels import as_written, flipped, tree

_PARTS = ("Re", "Im")
_DEEPEST = 20


def as_complex(root: N, *, integrand: bool = False) -> N:
    """For display only: with its labels, and with |a b|^2 in the place of its expansion."""
    nodes = ordered(root := as_written(root))
    parts = nodes if integrand else [node.args[0] for node in nodes if node.op == "entry"]
    if not any(part.op in _PARTS for part in parts):
        return root
    reader = _Reader()
    for node in nodes:
        reader.read(node)
    shown: N = reader.shown[root]
    return shown


class _Reader:
    def __init__(self) -> None:
        self.shown: dict[Node, Any] = {}
        self._joined: dict[tuple[Node, Node], Node | None] = {}

    def read(self, node: Node) -> None:
        """Its arguments have been read already."""
        found = self._real_value(node)
        args = (self.shown[arg] for arg in node.args)
        self.shown[node] = type(node)(node.op, *args, value=node.value) if found is None else found

    def _real_value(self, node: Node) -> Node | None:
        match node:
            case Term(op="entry", args=[Term(op="Re" | "Im" as part, args=[array]), *indices]):
                return Term(part, Term("entry", array, *indices))
            case Term(op="add", args=[Term(op="pow", value=2) as a, Term(op="pow", value=2) as b]):
                return tree("pow", tree("abs", self.joined(*a.args, *b.args)), value=2)
            case Term(op="sqrt", args=[Term(op="add") as square]):
                shown = self.shown[square]
                return shown.args[0] if shown.op == "pow" else None
            case Term(op="sub", args=[Term(op="mul", args=[p, r]), Term(op="mul", args=[q, s])]):
                return tree("Re", tree("mul", self.joined(p, q), self.joined(r, s)))
            case Term(op="add", args=[Term(op="mul", args=[p, s]), Term(op="mul", args=[q, r])]):
                return tree("Im", tree("mul", self.joined(p, q), self.joined(r, s)))
        return None

    def joined(self, real: Node, imag: Node, depth: int = _DEEPEST) -> Node | None:
        """The complex term with those two parts, if it is built on a complex variable."""
        if depth and (real, imag) not in self._joined:
            options = self._readings(real, imag, depth - 1)
            self._joined[real, imag] = next((each for each in options if each is not None), None)
        return self._joined.get((real, imag))

    def _readings(self, real: Node, imag: Node, depth: int) -> Iterator[Node | None]:
        def joined(a: Node, b: Node) -> Node | None:
            return self.joined(a, b, depth)

        op, shown = real.op, self.shown
        first, second = shown[real], shown[imag]
        if (first.op, second.op) == _PARTS and first.args[0] is second.args[0]:
            yield first.args[0]
        match real, imag:
            case Term(op="sub", args=[constant, a]), Term(op="neg", args=[b]):
                yield tree("sub", shown[constant], joined(a, b))
            case Term(op="neg", args=[a]), Term(op="neg", args=[b]):
                yield tree("neg", joined(a, b))
            case Term(op="mul", args=[scale, a]), Term(op="mul", args=[same, b]) if scale is same:
                yield tree("mul", shown[scale], joined(a, b))
            case Term(op="div", args=[a, scale]), Term(op="div", args=[b, same]) if scale is same:
                yield tree("div", joined(a, b), shown[scale])
            case Term(op="total"), Term(op="total") if _same(real.args[1:], imag.args[1:]):
                yield tree("total", joined(real.args[0], imag.args[0]), *real.args[1:])
        if imag.op == "neg":
            yield flipped("conj", joined(real, imag.args[0]))
        if op in ("add", "sub"):
            a, c = real.args
            if imag.op == op:
                b, d = imag.args
                yield tree(op, joined(a, b), joined(c, d))
                by_parts = Term("add", shown[c], Term("mul", shown[d], Term("unit")))
                yield tree(op, joined(a, b), by_parts)
            yield tree(op, joined(a, imag), shown[c])
            yield tree(op, shown[a], joined(c, imag)) if op == "add" else None


def _same(first: Any, second: Any) -> bool:
    return [*map(id, first)] == [*map(id, second)]
