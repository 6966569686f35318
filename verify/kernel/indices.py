"""Sums, products and "for each" over indices, and the entries that those indices pick.

The indices of a binder are the whole numbers i with 0 <= i and i + 1 <= count, except those that
are left out. An entry is `Term("entry", array, *indices)`, where the array is a variable.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from powerproof.verify.kernel.binders import BINDERS, UNBOUND, bind, opened, rewritten
from powerproof.verify.kernel.domains import Domain
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import ZERO, Formula, Node, Term, all_of, ordered, variable

SIZED = BINDERS | {"entry"}
MAX_NESTED = 8


class Whole(NamedTuple):
    """A variable plus a whole number. For a number alone, the name is empty."""

    name: str
    offset: int

    @property
    def term(self) -> Term:
        start: Any = variable(self.name) if self.name else ZERO
        term: Term = start + self.offset if self.offset >= 0 else start - abs(self.offset)
        return term


def whole(term: Node) -> Whole | None:
    """The term in that form, if it has it."""
    offset = 0
    while term.op in ("add", "sub"):
        left, right = term.args[:: -1 if (term.op, term.args[0].op) == ("add", "const") else 1]
        if right.op != "const" or right.value.q != 1:
            return None
        term, offset = left, offset + int(right.value.p) * (1 if term.op == "add" else -1)
    if term.op == "const" and term.value.q == 1:
        return Whole("", offset + int(term.value.p))
    return Whole(term.value, offset) if term.op == "var" else None


def over(op: str, function: Callable[[Term], Node], count: Term, *left_out: Term) -> Any:
    return (Formula if op == "every" else Term)(op, bind(function), count, *left_out)


def at(binder: Node, index: Term) -> Any:
    """Its term, factor or condition for one index."""
    return opened(binder.args[0], index)


def among(index: Term, binder: Node) -> Formula:
    """That a whole number is one of the binder's indices."""
    count, *left_out = binder.args[1:]
    return all_of([index >= 0, index + 1 <= count, *(index != other for other in left_out)])


def require_in_range(formula: Formula, domain: Domain) -> None:
    """Refuse a formula that could not be written out at every size."""
    if any(name.startswith(UNBOUND) for name in formula.free):
        raise StatementError(
            "an index is used outside the total, product or every that it belongs to: "
            "use it only in what that function returns, and do not store it"
        )
    if unknown := domain.axes - domain.sizes:
        raise StatementError(f"an array has the axis {min(unknown)!r}: declare that with size(...)")
    if domain.sizes:
        _Ranges(domain, {}).check(formula)
    elif any(node.op in SIZED for node in ordered(formula)):
        raise StatementError("the count of a sum or a product must be declared with size(...)")


class _Ranges(NamedTuple):
    domain: Domain
    highest: Mapping[str, Whole]
    """For each index in scope, a size plus a number that it cannot exceed."""

    def check(self, root: Node) -> None:
        rewritten(root, lambda node, _: self.checked(node))

    def checked(self, node: Node) -> Node | None:
        if node.op == "var" and node.value in self.domain.shapes:
            raise StatementError(f"{node.value} is an array, so it needs an index")
        if node.op == "entry":
            self.check_entry(*node.args)
        elif node.op in BINDERS:
            (size, offset), *_ = [self.ends(term)[1] for term in node.args[1:]]
            if len(self.highest) == MAX_NESTED:
                raise StatementError(f"sums and the like may be nested {MAX_NESTED} deep at most")
            name = f"index {len(self.highest)}"
            scope = {**self.highest, name: Whole(size, offset - 1)}
            _Ranges(self.domain, scope).check(at(node, variable(name)))
        else:
            return None
        return node

    def check_entry(self, array: Term, *indices: Term) -> None:
        shape = self.domain.shapes.get(array.value) if array.op == "var" else None
        if shape is None or len(shape) != len(indices):
            raise StatementError("an entry does not fit the shape of any array")
        for index, axis in zip(indices, shape, strict=True):
            lowest, (size, offset) = self.ends(index)
            length = axis if isinstance(axis, int) else self.domain.box[axis].low
            if lowest < 0 or not (offset < 0 if size == axis else not size and offset < length):
                raise StatementError(
                    f"an index of {array.value} can fall outside its axis of length {axis}: "
                    "use that axis's size as the count, one less beside k + 1, and a larger "
                    "size(...) for a fixed index"
                )

    def ends(self, term: Term) -> tuple[int, Whole]:
        """The least value of an index or a count, and the greatest."""
        match whole(term):
            case Whole(name, offset) if name in self.highest:
                return offset, Whole(self.highest[name].name, self.highest[name].offset + offset)
            case Whole(name, offset) if not name or name in self.domain.sizes:
                return offset + (self.domain.box[name].low if name else 0), Whole(name, offset)
        raise StatementError(
            "an index or a count must be a size, an index or a whole number, or one of those "
            "plus or minus a whole number; declare a size with size(...)"
        )
