"""Proofs for every size: rules that reduce a statement with sums to goals about scalars.

Here an undefined operation counts as having some fixed value, so every formula is true or false
and no rule need ask what is defined. `well_defined` is proved beside the statement, and says that
it rests on no such value. An array counts as an endless table of numbers in its range.

Coefficients and indices in a step cannot mention a bound variable, as those have no names.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from powerproof.verify.kernel.binders import rewritten
from powerproof.verify.kernel.carrying import read_node
from powerproof.verify.kernel.domains import Domain
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.indices import SIZED, among, at, over, whole
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.rules import Solvers, check_proof
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Formula,
    Node,
    Term,
    all_of,
    defined,
    implies,
    variable,
)


@dataclass(frozen=True, eq=False)
class Sequent:
    """The conclusion is true at each point of the domain at which every hypothesis is true."""

    domain: Domain
    """Its `sizes` are all the variables that are whole numbers, indices included."""
    conclusion: Formula
    hypotheses: tuple[Formula, ...] = ()

    def showing(self, conclusion: Formula, *assumed: Formula) -> "Sequent":
        return Sequent(self.domain, conclusion, (*self.hypotheses, *_conjuncts(all_of(assumed))))

    def is_whole(self, term: Term) -> bool:
        form = whole(term)
        return form is not None and (not form.name or form.name in self.domain.sizes)


def check_sized_proof(sequent: Sequent, steps: Any, solvers: Solvers) -> None:
    if not isinstance(steps, list):
        raise Rejected("a proof is not a list of steps")
    pending = [sequent]
    for step in steps:
        if not pending:
            raise Rejected("the proof goes on after its last goal")
        match step:
            case ["scalars", proof]:
                check_proof(Scalars(pending.pop()).goal, proof, solvers)
            case _:
                pending.extend(reversed(reduced(pending.pop(), step)))
    if pending:
        raise Rejected("the proof leaves goals open")


def well_defined(node: Node) -> Formula:
    """Enough for each term that matters to be defined. A hypothesis guards what follows it."""
    if node.total:
        return all_of([])
    if node.op in SIZED:
        each: Formula = over("every", lambda index: well_defined(at(node, index)), *node.args[1:])
        return each
    if isinstance(node, Term):
        return all_of([*map(well_defined, sized_parts(node)), defined(node)])
    if node.op not in ("and", "or", "implies"):
        return all_of(map(well_defined, node.args))
    # One operand that is false (for "or", true) decides the formula, whatever the others are.
    operands = node.args if node.op == "implies" else sorted(node.args, key=lambda f: not f.total)
    needed = all_of([])
    for operand in reversed(operands):
        later = [implies(~operand if node.op == "or" else operand, needed)] if needed.args else []
        needed = all_of([well_defined(operand), *later])
    return needed


@lru_cache(maxsize=4096)
def sized_parts(root: Node) -> tuple[Any, ...]:
    """The outermost sums, products, entries and "for each" in it."""
    found: dict[Node, None] = {}

    def collect(node: Node, depth: int) -> Node | None:
        if node.op not in SIZED:
            return None
        found[node] = None
        return node

    rewritten(root, collect)
    return tuple(found)


class Scalars:
    """A sequent as an ordinary goal, with a new variable for each of its sized parts.

    At each point of the sequent those parts have values, which make a point of the goal. So what
    holds for all values holds for those. Two indices may coincide, as two variables may be equal.
    """

    def __init__(self, sequent: Sequent) -> None:
        formulas = (sequent.conclusion, *sequent.hypotheses)
        box, names = dict(sequent.domain.box), dict[object, str]()
        self.stand_ins: dict[Node, Node] = {}
        for part in sized_parts(Formula("and", *formulas)):
            array = part.args[0].value
            is_entry = part.op == "entry" and array in sequent.domain.shapes
            key = (array, *(whole(i) or id(i) for i in part.args[1:])) if is_entry else id(part)
            name = names.setdefault(key, f"part {len(names)}")
            box[name] = sequent.domain.box[array] if is_entry else Interval(BELOW, ABOVE)
            self.stand_ins[part] = variable(name) > 0 if part.op == "every" else variable(name)
        conclusion, *hypotheses = self.of(Formula("and", *formulas)).args
        self.goal = Goal(box, conclusion).showing(conclusion, *hypotheses)

    def of(self, root: Node) -> Any:
        return rewritten(root, lambda node, _: self.stand_ins.get(node))


def reduced(sequent: Sequent, step: Any) -> list[Sequent]:
    """Sequents that together imply this one."""
    conclusion = sequent.conclusion
    match step:
        case ["known"] if {*_conjuncts(conclusion)} <= {*sequent.hypotheses}:
            return []
        case ["assume"] if conclusion.op == "implies":
            return [sequent.showing(conclusion.args[1], conclusion.args[0])]
        case ["each"] if conclusion.op == "and":
            return [sequent.showing(part) for part in conclusion.args]
        case ["any index"] if conclusion.op == "every":
            return [_any_index(sequent)]
        case [str(rule), *data]:
            nodes = [read_node(rows) for rows in data]
            if all(node.free <= sequent.domain.box.keys() for node in nodes):
                needed, gained = _lemma(sequent, rule, nodes)
                return [sequent.showing(needed), sequent.showing(conclusion, gained)]
    raise Rejected("a proof step does not apply to its goal")


def _any_index(sequent: Sequent) -> Sequent:
    """The box only grows along a proof, so the name is new."""
    domain, name = sequent.domain, f"index {len(sequent.domain.box)}"
    box = domain.box | {name: Interval(ZERO.value, ABOVE)}
    wider = replace(sequent, domain=replace(domain, box=box, sizes=domain.sizes | {name}))
    every, index = sequent.conclusion, variable(name)
    return wider.showing(at(every, index), among(index, every))


def _lemma(sequent: Sequent, rule: str, nodes: list[Any]) -> tuple[Formula, Formula]:
    """Two formulas, of which the first implies the second."""
    match rule, nodes:
        case "have", [Formula() as lemma]:
            return lemma, lemma
        case "at index", [Formula(op="every") as every, index] if sequent.is_whole(index):
            return every & among(index, every), at(every, index)
        case "induction", [Formula(op="every", args=[_, end]) as every, start] if sequent.is_whole(
            start
        ) and sequent.is_whole(end):
            return _induction(every, start, end), at(every, end)
        case "term by term", [Formula(op="le" | "lt" | "eq") as comparison, *weighted]:
            return _term_by_term(comparison.op, weighted)
        case "swap", [Term(op="total") as outer]:
            return all_of([]), outer == swapped(outer)
        case "count", [Term(op="total", args=[body, count]) as ones] if (
            body is ONE and sequent.is_whole(count)
        ):
            return count >= 0, ones == count
        case "empty", [Term(op="total" | "product") as binder]:
            return binder.args[1] <= 0, binder == (ZERO if binder.op == "total" else ONE)
        case "single out", [Term(op="total" | "product") as binder, index] if sequent.is_whole(
            index
        ):
            rest = Term(binder.op, *binder.args, index)
            return among(index, binder), _splits(binder, index, rest)
        case "last", [Term(op="total" | "product") as binder, index] if sequent.is_whole(index):
            body, count, *left_out = binder.args
            rest = Term(binder.op, body, index, *left_out)
            return among(index, binder) & (count == index + 1), _splits(binder, index, rest)
        case "whole numbers", [Term() as a, Term() as b] if all(map(sequent.is_whole, nodes)):
            return a < b, a + 1 <= b
        case "logs", [Term(op="product") as product]:
            logs = over("total", lambda index: at(product, index).log(), *product.args[1:])
            positive = over("every", lambda index: at(product, index) > 0, *product.args[1:])
            return positive, (product > 0) & (product.log() == logs)
        case "factor by factor", [Term() as small, Term() as large]:
            return _factor_by_factor(small, large)
    raise Rejected("a proof step does not apply to its goal")


def _induction(every: Formula, start: Term, end: Term) -> Formula:
    """It holds at the start, and passes from each number to the next up to the end."""

    def passes(n: Term) -> Formula:
        return implies((start <= n) & at(every, n), at(every, n + 1))

    return all_of([start >= 0, start <= end, at(every, start), over("every", passes, end)])


def _term_by_term(op: str, weighted: list[Any]) -> tuple[Formula, Formula]:
    """A linear combination of sums has the sign that its terms have, if it has any terms."""
    weights, sums = weighted[::2], weighted[1::2]
    if len(weights) != len(sums) or not all(isinstance(weight, Term) for weight in weights):
        raise Rejected("each sum needs a coefficient")
    indices = _shared_indices("total", sums)

    def signed(values: list[Term]) -> Formula:
        return Formula(op, ZERO, sum((w * v for w, v in zip(weights, values, strict=True)), ZERO))

    needed = over("every", lambda index: signed([at(each, index) for each in sums]), *indices)
    return (needed & (Term("total", ONE, *indices) > 0) if op == "lt" else needed), signed(sums)


def _factor_by_factor(small: Term, large: Term) -> tuple[Formula, Formula]:
    """Products of factors that are not negative keep their order. Either may be the number 1."""
    indices = _shared_indices("product", [side for side in (small, large) if side is not ONE])

    def ordered_at(index: Term) -> Formula:
        a, b = (ONE if side is ONE else at(side, index) for side in (small, large))
        return all_of([a >= 0, a <= b])

    return over("every", ordered_at, *indices), all_of([small >= 0, small <= large])


def swapped(outer: Term) -> Term:
    """A double sum in the other order. The inner range may depend on i only by leaving it out."""
    i = variable("the outer index")
    inner = at(outer, i)
    fixed = [term for term in inner.args[2:] if term is not i]
    if inner.op != "total" or any(i.value in term.free for term in (inner.args[1], *fixed)):
        raise Rejected("the sums cannot be swapped")

    def column(j: Term) -> Any:
        diagonal = [j] if len(fixed) < len(inner.args[2:]) else []
        return over("total", lambda row: at(at(outer, row), j), *outer.args[1:], *diagonal)

    result: Term = over("total", column, inner.args[1], *fixed)
    return result


def _splits(binder: Term, index: Term, rest: Term) -> Formula:
    one = at(binder, index)
    return Formula("eq", binder, rest + one if binder.op == "total" else rest * one)


def _shared_indices(op: str, binders: list[Node]) -> tuple[Term, ...]:
    ranges = {tuple(map(id, binder.args[1:])) for binder in binders}
    if len(ranges) != 1 or any(binder.op != op for binder in binders):
        raise Rejected("the sums or products are not over the same indices")
    return binders[0].args[1:]


def _conjuncts(formula: Formula) -> list[Formula]:
    if formula.op != "and":
        return [formula]
    return [part for arg in formula.args for part in _conjuncts(arg)]
