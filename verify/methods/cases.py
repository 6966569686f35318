"""The ways in which a formula can fail, each a list of comparisons that must all hold."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from powerproof.verify.kernel.terms import Formula, Term, UnknownOperator, substitute

MAX_CASES = 128
"""Beyond this, a random choice of them stands for all."""
_OPPOSITES = {"lt": "le", "le": "lt", "eq": "ne", "ne": "eq"}


@dataclass(frozen=True, eq=False)
class Condition:
    op: str
    """`lt`, `le` or `eq`."""
    left: Term
    right: Term
    wanted: bool = False
    """Whether it breaks the conclusion, so that more room is better. A hypothesis just holds."""


Case = tuple[Condition, ...]


def failures(formula: Formula, rng: np.random.Generator) -> list[Case]:
    """The cases in a random order. One that is undefined at a point does not hold there."""

    def some(cases: Iterable[Case]) -> list[Case]:
        listed = list(cases)
        return [listed[index] for index in rng.permutation(len(listed))[:MAX_CASES]]

    def joined(parts: Iterable[list[Case]], together: bool) -> list[Case]:
        if not together:
            return some(itertools.chain.from_iterable(parts))
        cases: list[Case] = [()]
        for part in parts:
            cases = some(a + b for a in cases for b in part)
        return cases

    def ways(node: Formula, truth: bool, wanted: bool) -> list[Case]:
        match node.op:
            case "defined":
                return [()] if truth else []
            case "not":
                return ways(node.args[0], not truth, wanted)
            case "and" | "or":
                parts = (ways(arg, truth, wanted) for arg in node.args)
                return joined(parts, together=truth == (node.op == "and"))
            case "implies":
                premise, rest = (
                    ways(node.args[0], not truth, False),
                    ways(node.args[1], truth, wanted),
                )
                return joined([premise, rest], together=not truth)
            case "lt" | "le" | "eq" | "ne":
                left, right = node.args if truth else node.args[::-1]
                return compared(node.op if truth else _OPPOSITES[node.op], left, right, wanted)
        raise UnknownOperator(node.op)

    def compared(op: str, left: Term, right: Term, wanted: bool) -> list[Case]:
        """A maximum or minimum that is a whole side is taken apart, which removes its kinks."""
        if op == "eq":
            return [(Condition(op, left, right),)]
        if op == "ne":
            return compared("lt", left, right, wanted) + compared("lt", right, left, wanted)
        (lower, lefts), (upper, rights) = _extremes(left), _extremes(right)
        if len(lefts) * len(rights) > 4 * MAX_CASES:
            return [(Condition(op, left, right, wanted),)]
        parts = (
            joined(([(Condition(op, a, b, wanted),)] for b in rights), together=upper == "min")
            for a in lefts
        )
        return joined(parts, together=lower == "max")

    return [_tidied(case) for case in ways(formula, False, True)]


def _extremes(term: Term) -> tuple[str, list[Term]]:
    """`max` or `min` and what it ranges over. Any other term is the maximum of itself alone."""
    while term.op == "named" and term.args[0].op in ("named", "max", "min"):
        term = term.args[0]
    op, pending = term.op if term.op == "min" else "max", [term]
    for node in pending:
        pending.extend(
            arg for arg in node.args if node.op == op and not any(arg is n for n in pending)
        )
    return op, [node for node in pending if node.op != op]


def _tidied(case: Case) -> Case:
    """Without repeats, and with a <= b and b <= a as the equation that they are."""
    distinct = {(c.op, id(c.left), id(c.right)): c for c in case}
    kept: dict[object, Condition] = {}
    for (op, left, right), condition in distinct.items():
        if op == "eq" or (op == "le" and (op, right, left) in distinct):
            kept[frozenset((left, right))] = Condition("eq", condition.left, condition.right)
        else:
            kept[op, left, right] = condition
    return tuple(kept.values())


def define(definitions: dict[str, Term], left: Term, right: Term) -> bool:
    """Add to the definitions, if left == right gives a variable's value in terms of the others."""
    sides = substitute(left, definitions), substitute(right, definitions)
    for x, value in (sides, sides[::-1]):
        if x.op == "var" and x.value not in value.free:
            definitions.update({n: substitute(t, {x.value: value}) for n, t in definitions.items()})
            definitions[x.value] = value
            return True
    return False
