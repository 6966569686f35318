"""The rule of signs: sums and products of squares, and of assumed gaps, are not negative.

Each term gets the set of signs that it can take at the points where no hypothesis is false, or
None unless it is defined at all of them. Unlike intervals, this tells x > 0 from x >= 0.

A hypothesis a <= b may be undefined and so say nothing. It is therefore used only for the terms
b - a and a - b, and only once they are known to be defined.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, TypeAlias

from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import Interval, enclose
from powerproof.verify.kernel.terms import (
    ONE,
    PARTIAL,
    RELATIONS,
    Formula,
    Node,
    Term,
    obligation,
)
from powerproof.verify.kernel.truth import PRECISIONS

Signs: TypeAlias = frozenset[int]
ANY = frozenset({-1, 0, 1})
ALLOWED = {"lt": ANY - {-1, 0}, "le": ANY - {-1}, "eq": ANY - {-1, 1}, "ne": ANY - {0}}
"""The signs of right minus left for which a comparison is true."""
_OPPOSITES = {"lt": "le", "le": "lt", "eq": "ne", "ne": "eq"}


def evident(goal: Goal) -> bool:
    return Signing(goal).shows(goal.conclusion)


def comparisons(formula: Formula, negated: bool = False) -> Iterator[Formula]:
    """Comparisons that are not false wherever the formula, or its negation, is not false."""
    if formula.op in RELATIONS:
        yield Formula(_OPPOSITES[formula.op], *formula.args[::-1]) if negated else formula
    elif formula.op in ("not", "or" if negated else "and"):
        for part in formula.args:
            yield from comparisons(part, negated != (formula.op == "not"))


class Signing:
    def __init__(self, goal: Goal) -> None:
        self.box = goal.box
        self.assumed: dict[Node, Signs] = {}
        self.found: dict[Node, Signs | None] = {}
        for fact in comparisons(Formula("and", *goal.hypotheses)):
            (left, right), allowed = fact.args, ALLOWED[fact.op]
            for gap, signs in ((right - left, allowed), (left - right, {-s for s in allowed})):
                while gap.op == "named":
                    gap = gap.args[0]
                self.assumed[gap] = self.assumed.get(gap, ANY) & signs

    def shows(self, formula: Formula) -> bool:
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.shows, formula.args))
        if formula.op == "defined":
            return self.of(formula.args[0]) is not None
        signs = self.of(formula.args[1] - formula.args[0]) if formula.op in RELATIONS else None
        return signs is not None and signs <= ALLOWED[formula.op]

    def of(self, term: Term) -> Signs | None:
        if term not in self.found:
            for node, interval in enclose(term, self.box, PRECISIONS[0]).items():
                if node not in self.found:
                    self.found[node] = self._combined(node, interval)
        return self.found[term]

    def _combined(self, node: Any, interval: Interval | None) -> Signs | None:
        signs = self._from_arguments(node)
        if interval:
            low, high = ((end > 0) - (end < 0) for end in interval)
            signs = (ANY if signs is None else signs) & {*range(low, high + 1)}
        return None if signs is None else signs & self.assumed.get(node, ANY)

    def _from_arguments(self, node: Term) -> Signs | None:
        args: list[Any] = [self.found.get(arg) for arg in node.args]
        if not args or None in args or (node.op in PARTIAL and not self.shows(obligation(node))):
            return None
        if node.op == "log":
            inner = node.args[0]
            one_plus = inner.op == "add" and inner.args[0] is ONE
            return self.of(inner.args[1] if one_plus else inner - 1)
        outcomes = [_signs_of(node, signs[0], signs[-1]) for signs in product(*args)]
        return None if None in outcomes else frozenset().union(*filter(None, outcomes))


def _signs_of(node: Term, a: int, b: int) -> set[int] | Signs | None:
    """From the signs of its first and last arguments. None for an operator that has no rule."""
    match node.op:
        case "add" | "sub":
            b = b if node.op == "add" else -b
            return ANY if a * b < 0 else {a or b}
        case "mul" | "div":
            return {a * b}
        case "neg":
            return {-a}
        case "abs":
            return {a * a}
        case "pow":
            return {a**node.value}
        case "max" | "min":
            return {max(a, b) if node.op == "max" else min(a, b)}
        case "named" | "derivative" | "sqrt" | "erf" | "atan" | "tanh":
            return {b}
        case "rpow":
            return {a}
        case "exp" | "expint":
            return {1}
        case "sin" | "cos" | "tan":
            return ANY
    return None
