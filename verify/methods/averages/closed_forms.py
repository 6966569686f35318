"""Closed forms of averages: where to cut the support, and what each piece adds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from powerproof.verify.kernel.averages.integrals import as_expectation
from powerproof.verify.kernel.averages.laws import STANDARD
from powerproof.verify.kernel.averages.nodes import standardised
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.signs import ALLOWED
from powerproof.verify.kernel.terms import (
    AVERAGES,
    RELATIONS,
    ZERO,
    Formula,
    N,
    Node,
    Term,
    apply,
    fold,
    has_average,
    ordered,
    variable,
)
from powerproof.verify.methods.averages.antiderivatives import antiderivative
from powerproof.verify.methods.averages.regions import Cut, Region, Undetermined
from powerproof.verify.methods.averages.symbols import Unsolved

MAX_CUTS = 8


class Branch(NamedTuple):
    """On some piece, an absolute value, maximum or minimum is this term."""

    node: Term
    value: Term


class Piece(NamedTuple):
    script: list[Any]
    how: bool | list[Term]
    """What the kernel's step says of it."""
    value: Term


@dataclass(frozen=True, eq=False)
class ClosedForm:
    node: Term
    value: Term
    name: str
    cuts: list[Term]
    pieces: list[Piece]


def closed_form(node: Term, region: Region, *, partly: bool = False) -> ClosedForm:
    """With `partly`, a piece with no antiderivative is left as an expectation that is not nested.

    It raises Unsolved if there is none, and Undetermined if it differs across the region.
    """
    name = next(f"$v{index}" for index in count() if f"$v{index}" not in region.columns)
    u, law = variable(name), STANDARD[node.value.law]
    body, ends, pieces = standardised(node, u), law.ends, list[Piece]()
    if partly and node.value.law == "normal":
        ends.insert(1, ZERO)
    while len(pieces) < len(ends) - 1:
        index = len(pieces)
        try:
            piece = region.piece(u, *ends[index : index + 2])
            pieces.append(_piece(body, node.value.law, piece, first=index == 0, partly=partly))
        except Cut as cut:
            if cut.u is not u:
                raise
            if len(ends) > MAX_CUTS + 1:
                raise Unsolved from None
            ends.insert(index + 1, cut.place)
    for low, high in pairwise(end for end in ends if end is not None):
        region.sign(low, high)
    total = sum((piece.value for piece in pieces), start=ZERO)
    value = total if has_average(total) else region.symbols.tidied(total)
    return ClosedForm(node, value, name, [end for end in ends[1:-1] if end is not None], pieces)


def _piece(body: Node, law: str, piece: Region, *, first: bool, partly: bool) -> Piece:
    body = _resolved(body, piece)
    if isinstance(body, Formula):
        holds = _holds(body, piece)
        mass = STANDARD[law].between(piece.low, piece.high) if holds else ZERO
        return Piece(piece.script, holds, mass)
    assert isinstance(body, Term)
    try:
        found = antiderivative(body, law, piece)
        value = found.across(piece.low, piece.high, first=first)[0]
        for part in ordered(found.whole + value):
            if part.op == "div" and piece.u.value not in part.args[1].free:
                piece.nonzero(part.args[1])
        if any(np.isnan(piece.values(arg)).all() for arg in _partial_parts(value)):
            raise Unsolved
    except (Unsolved, Rejected):
        if not partly:
            raise Unsolved from None
        weighted = body * STANDARD[law].density(piece.u)
        return Piece(piece.script, [body], as_expectation(weighted, piece.u, piece.low, piece.high))
    return Piece(piece.script, [found.fading, found.rest], value)


def _partial_parts(term: Term) -> Iterator[Any]:
    return (node for node in ordered(term) if node.op in ("log", "expint", "sqrt", "rpow"))


def _resolved(body: N, piece: Region) -> N:
    """Without the kinks and inner averages that depend on the piece's variable."""

    def visit(node: Node, args: list[Any]) -> Node:
        if piece.u.value not in node.free or not args:
            return node
        node = _rebuilt(node, args)
        if not isinstance(node, Term) or piece.u.value not in node.free:
            return node
        if node.op in AVERAGES:
            piece.script.append(inner := closed_form(node, piece))
            return inner.value
        if node.op not in ("abs", "max", "min"):
            return node
        a, b = (args[0], -args[0]) if node.op == "abs" else args
        larger = piece.sign(ZERO if node.op == "abs" else b, a) >= 0
        piece.script.append(branch := Branch(node, a if larger == (node.op != "min") else b))
        return branch.value

    resolved: N = fold(body, visit)[body]
    return resolved


def _holds(event: Formula, piece: Region) -> bool:
    if event.op in RELATIONS:
        return piece.sign(*event.args, strict=True) in ALLOWED[event.op]
    truths = [_holds(part, piece) for part in event.args]
    if event.op in ("not", "implies"):
        truths[0] = not truths[0]
    return all(truths) if event.op == "and" else any(truths)


def _rebuilt(node: Node, args: list[Any]) -> Node:
    if isinstance(node, Formula):
        return Formula(node.op, *args)
    return apply(node.op, *args, value=node.value) if args else node


def worked_out(formula: Formula, goal: Goal, *, with_e1: bool = False) -> Formula:
    """The formula with each closed form that holds inside the goal's range. Nothing checks it.

    It also turns a nested average into ones that are not nested. Elsewhere it keeps E1 out unless
    asked, since exp(1/s) E1(1/s) overflows where quadrature does not.
    """
    region = Region.of(goal, edges=False)

    def visit(node: Node, args: list[Any]) -> Node:
        node = _rebuilt(node, args)
        if isinstance(node, Term) and node.op in AVERAGES:
            with suppress(Unsolved, Undetermined):
                value = closed_form(node, region, partly=(nested := node.value.nesting > 1)).value
                if with_e1 or nested or all(part.op != "expint" for part in ordered(value)):
                    return value
        return node

    result: Formula = fold(formula, visit)[formula]
    return result
