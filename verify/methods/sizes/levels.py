"""A statement at a large size in a few variables: indices fall into blocks with equal entries."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.verify.kernel.binders import BINDERS, is_loose
from powerproof.verify.kernel.domains import entry_name
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.indices import SIZED, at
from powerproof.verify.kernel.instances import Sizes, Writer, combined, number, written_out
from powerproof.verify.kernel.intervals import Interval
from powerproof.verify.kernel.sites import Site, crossing
from powerproof.verify.kernel.statements import ForAll
from powerproof.verify.kernel.terms import (
    RELATIONS,
    N,
    Node,
    all_of,
    exact,
    ordered,
    substitute,
    variable,
)
from powerproof.verify.methods.floats import nearest_in

Pattern = Callable[[int], list[int]]
"""From a size to the indices at which new blocks start."""

USUAL: list[Pattern] = [lambda n: [], lambda n: [1], lambda n: [n // 2]]
FURTHER: list[Pattern] = [
    lambda n: [1, n - 1],
    lambda n: [2],
    lambda n: [n // 4],
    lambda n: [n // 3],
    lambda n: [1, n // 3],
]
_MOST_WRITTEN = 5_000
"""Terms that are written one by one, where the order of the indices matters."""


class Levels(Writer):
    def __init__(self, statement: ForAll, sizes: Sizes, pattern: Pattern) -> None:
        super().__init__()
        self.statement, self.sizes, domain = statement, sizes, statement.domain
        self.starts = {name: sorted({0, *pattern(n)}) for name, n in sizes.items()}
        self.box: dict[str, Interval] = {
            name: ends
            for name, ends in domain.box.items()
            if name not in sizes and name not in domain.shapes
        }
        self.formula = self.of(statement.formula)

    def of(self, node: N) -> N:
        return self.written(substitute(node, {name: exact(n) for name, n in self.sizes.items()}))

    def level(self, array: str, index: tuple[int, ...]) -> str:
        """The variable that an entry shares with its block. A diagonal has its own."""
        shape = self.statement.domain.shapes[array]
        blocks = [
            bisect.bisect(self.starts[axis], i) - 1 if axis in self.starts else i
            for axis, i in zip(shape, index, strict=True)
        ]
        places = [place for place in zip(shape, index, strict=True) if place[0] in self.starts]
        return entry_name(array + "'" * (len(set(places)) < len(places)), tuple(blocks))

    def replacement(self, node: Node, depth: int) -> Node | None:
        if node.op != "entry":
            return super().replacement(node, depth)
        name = self.level(node.args[0].value, tuple(map(number, node.args[1:])))
        self.box[name] = self.statement.domain.box[node.args[0].value]
        return variable(name)

    def binder(self, node: Node) -> Node:
        parts: Counter[Any] = Counter()
        for index, times in self._representatives(node):
            parts[self.written(at(node, exact(index)))] += times
        if node.op == "every":
            return all_of(parts)
        repeated = [n * part if node.op == "total" else part**n for part, n in parts.items()]
        return combined(node.op, repeated)

    def _representatives(self, node: Node) -> list[tuple[int, int]]:
        """Indices, each with the number of those whose terms are the same as its own."""
        count, *left_out = map(number, node.args[1:])
        if _depends_on_order(node):
            self.work += max(count, 0)
            if self.work > _MOST_WRITTEN:
                raise Rejected("the statement is too large to write out")
            return [(index, 1) for index in range(count) if index not in left_out]
        places = (i for n in ordered(node) if n.op in SIZED for i in n.args[1:] if i.op == "const")
        cuts = {0, count, *itertools.chain(*self.starts.values())}
        cuts |= {number(index) + step for index in places for step in (0, 1)}
        runs = itertools.pairwise(sorted(cut for cut in cuts if 0 <= cut <= count))
        return [(start, stop - start) for start, stop in runs if start not in left_out]

    def lifted(self, site: Site, whole: ForAll) -> Site:
        """The same place in the statement as it is written out in full."""
        path = dict(site.path)
        for array, shape in self.statement.domain.shapes.items():
            spare = nearest_in(self.statement.domain.box[array], 1)
            for index in np.ndindex(*(self.sizes.get(axis, axis) for axis in shape)):
                path[entry_name(array, index)] = site.path.get(self.level(array, index), spare)
        path = {name: path[name] for name in whole.domain.box}
        if not site.equations:
            return Site(path)
        relations = [n for n in ordered(self.statement.formula) if n.op in RELATIONS]
        sides = [side for each in relations if not is_loose(each) for side in each.args]
        full = {self.of(side): written_out(side, self.sizes) for side in sides}
        if not all(side in full for equation in site.equations for side in equation):
            raise Rejected("an equation is not one of the statement's own")
        equations = tuple((full[left], full[right]) for left, right in site.equations)
        return crossing(path, site.cube["t0"].high, equations)


def _depends_on_order(binder: Node) -> bool:
    """Whether an index is used as a number, and not only to pick an entry or to be left out."""
    for node in ordered(binder):
        free_of_order = {"entry": 1, **dict.fromkeys(BINDERS, 2)}.get(node.op)
        if any(arg.op == "bound" for arg in node.args[:free_of_order]):
            return True
    return False
