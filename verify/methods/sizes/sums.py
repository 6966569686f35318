"""Sums in a normal form: combinations of sums whose terms are single products."""

from functools import reduce

from powerproof.verify.kernel.binders import closed, rewritten
from powerproof.verify.kernel.indices import at
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.sized_rules import sized_parts
from powerproof.verify.kernel.terms import ONE, N, Node, Term, exact, variable
from powerproof.verify.methods.sizes.expansions import (
    Expander,
    Expansion,
    atom,
    atoms,
    grouped,
    plus,
    product_of,
)

_KEEP_SIGN = {"add", "mul", "div", "pow", "total", "product", "named", "max", "min"}


class Sums(Expander):
    def __init__(self, box: Box, *, completing: bool) -> None:
        """`completing` writes any sum that leaves out an index as a full sum less that term."""
        super().__init__()
        self.box, self.completing = box, completing

    def expanded(self, term: Term) -> Expansion:
        if term.op != "total":
            return super().expanded(term)
        parts = (self.times(weight, self._basic(each)) for weight, each in self.linear(term))
        return reduce(plus, parts, {})

    def linear(self, total: Term) -> list[tuple[Expansion, Term]]:
        """Coefficients, and basic sums over the same indices, that add up to the sum."""
        index = spare_index(total)
        groups = grouped(self(at(total, index)), lambda term: index.value in term.free)
        return [
            (weight, Term("total", closed(product_of(part), index.value), *total.args[1:]))
            for part, weight in groups.items()
        ]

    def completed(self, basic: Term) -> Term | None:
        """The sum with its last missing index put back, if that is the normal form."""
        body, _, *left_out = basic.args
        if left_out and (body is ONE or self.completing or not left_out[-1].free & body.free):
            return Term("total", *basic.args[:-1])
        return None

    def _basic(self, basic: Term) -> Expansion:
        if (fuller := self.completed(basic)) is not None:
            return plus(self._basic(fuller), self(at(basic, basic.args[-1])), -1)
        return self(basic.args[1]) if basic.args[0] is ONE else atom(basic)

    def log(self, argument: Expansion) -> Expansion:
        """The log of a product is taken apart, if no factor can be negative."""
        monomial, value = next(iter(argument.items()), (frozenset(), 0))
        if len(argument) != 1 or value <= 0 or not all(map(self._signed, atoms(argument))):
            return super().log(argument)
        logs = {} if value == 1 else atom(exact(value).log())
        for term, exponent in monomial:
            logs = plus(logs, self._log_of(term), exponent)
        return logs

    def _log_of(self, term: Term) -> Expansion:
        match term.op:
            case "exp":
                return self(term.args[0])
            case "sqrt":
                return self(term.args[0].log() / 2)
            case "rpow":
                return self(term.args[1] * term.args[0].log())
            case "product":
                return self(Term("total", term.args[0].log(), *term.args[1:]))
        return atom(term.log())

    def _signed(self, term: Term) -> bool:
        """Whether it is plainly not negative."""
        if term.op in ("var", "entry"):
            name = (term.args[0] if term.args else term).value
            return name not in self.box or bool(self.box[name].low >= 0)
        if term.op in _KEEP_SIGN:
            return term.op == "product" or all(map(self._signed, term.args))
        return term.op in ("exp", "sqrt", "abs", "rpow", "bound") or (
            term.op == "const" and term.value >= 0
        )


def spare_index(*nodes: Node) -> Term:
    """A variable to look inside them with. It is the same each time, so results can be compared."""
    used = frozenset().union(*(node.free for node in nodes))
    return variable(next(name for n in range(len(used) + 1) if (name := f"level {n}") not in used))


def series_in(*nodes: Node) -> list[Term]:
    """The outermost sums and products."""
    parts = (part for node in nodes for part in sized_parts(node))
    return list(dict.fromkeys(part for part in parts if part.op in ("total", "product")))


def replaced(root: N, old: Term, new: Term) -> N:
    return rewritten(root, lambda node, _: new if node is old else None)


def is_sum(term: Term) -> bool:
    return term.op == "total"


def same_indices(*binders: Node) -> bool:
    return len({tuple(map(id, binder.args[1:])) for binder in binders}) == 1
