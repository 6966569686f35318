"""Statements as JSON, so that a certificate carries what it is about. Reading runs no code."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from powerproof.verify.kernel.averages.nodes import NAME, as_stated, law_of
from powerproof.verify.kernel.binders import is_loose
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.domains import Domain
from powerproof.verify.kernel.encoding import VALUED, Rejected, averaged, decode_rational
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.statements import (
    CoqTheorem,
    Exists,
    Experiment,
    ForAll,
    Property,
    Statement,
    experiment,
    require_closed,
)
from powerproof.verify.kernel.terms import (
    AVERAGES,
    MAX_EXPONENT,
    OPERATORS,
    RELATIONS,
    Formula,
    Node,
    Term,
    ordered,
    variable,
)

_VALUED = VALUED | AVERAGES | {"bound"}
_ENTRY = re.compile(r"(?:Re |Im )?([^\[]+)(\[\d+(,\d+)*\])?")


def write_statement(statement: Statement, *, words: bool = True) -> dict[str, Any]:
    """Without `words`, only what a verdict depends on: no labels, scopes or descriptions."""
    meaning: dict[str, Any]
    text: dict[str, Any] = {"scope": statement.scope}
    match statement:
        case ForAll():
            meaning = {"for all": _ranges(statement), "formula": rows_of(statement.formula, words)}
            if (domain := statement.domain).sizes:
                shapes = {name: list(shape) for name, shape in domain.shapes.items()}
                meaning |= {"sizes": sorted(domain.sizes), "shapes": shapes}
        case Exists():
            inner = [write_statement(part, words=words) for part in statement.conditions.values()]
            meaning = {"exists": _ranges(statement), "conditions": inner}
            text["names"] = list(statement.conditions)
        case CoqTheorem():
            meaning = {"coq": statement.name}
            text |= {"file": statement.file.name, "assuming": statement.assuming}
        case Property():
            meaning = {"examples": statement.examples}
            text["says"] = statement.says
        case Experiment():
            ends = [end if math.isfinite(end) else None for end in (statement.low, statement.high)]
            meaning = {"samples": statement.samples, "mean in": ends}
            meaning |= {"confidence": statement.confidence, "test": statement.test}
            text["quantity"] = statement.quantity
    role = {
        "special": statement.special,
        "serves": statement.serves,
        "restates": statement.restates,
    }
    return meaning | role | (text if words else {})


def read_statement(data: Any) -> Statement:
    try:
        statement = _read(data)
        require_closed(statement)
    except StatementError as error:
        raise Rejected(f"its statement is malformed: {error}") from None
    return statement


def _read(data: Any) -> Statement:
    match data:
        case {"scope": str(), "special": bool(), "serves": str(), "restates": bool()}:
            marks = {key: data[key] for key in ("scope", "special", "serves", "restates")}
        case _:
            raise Rejected("its statement is missing or malformed")
    match data:
        case {"for all": dict(ranges), "formula": list(rows)}:
            domain = _with_sizes(_domain(ranges), data)
            if not isinstance(formula := read_node(rows), Formula):
                raise Rejected("its statement is not a formula")
            return ForAll(domain, formula, **marks)
        case {"exists": dict(ranges), "names": list(names), "conditions": list(inner)}:
            domain = _domain(ranges)
            conditions = {
                name: part
                for name, part in zip(names, map(_read, inner), strict=False)
                if isinstance(name, str) and isinstance(part, ForAll)
            }
            for condition in conditions.values():
                domain.joined(condition.domain)
            if 0 < len(conditions) == len(inner):
                return Exists(domain, conditions, **marks)
        case {"coq": str(name), "file": str(file), "assuming": str(assuming)}:
            return CoqTheorem(Path(file), name, assuming, **marks)
        case {"examples": int(examples), "says": str(says)} if examples > 0:
            return Property(_not_carried, _not_carried, examples, says, **marks)  # type: ignore[arg-type]
        case {
            "samples": int(samples),
            "mean in": [float() | None as low, float() | None as high],
            "confidence": float(confidence),
            "test": test,
            "quantity": str(quantity),
        }:
            design = experiment(
                _not_carried,
                samples=samples,
                mean_in=(low, high),
                confidence=confidence,
                test=test,
                quantity=quantity,
            )
            return replace(design, **marks)
    raise Rejected("its statement is malformed")


def _not_carried(*_: Any) -> NoReturn:
    raise Rejected("a certificate holds no code to run")


def _ranges(statement: ForAll | Exists) -> dict[str, list[str | None]]:
    return {
        name: [None if end in (BELOW, ABOVE) else str(end) for end in ends]
        for name, ends in statement.domain.box.items()
    }


def _domain(ranges: dict[str, Any]) -> Domain:
    box = {}
    for name, ends in ranges.items():
        if not ((entry := _ENTRY.fullmatch(name)) and entry[1].isidentifier()):
            raise Rejected("a variable's name could be read as something else")
        if not (isinstance(ends, list) and len(ends) == 2):
            raise Rejected("a range is malformed")
        low = BELOW if ends[0] is None else decode_rational(ends[0])
        high = ABOVE if ends[1] is None else decode_rational(ends[1])
        if low > high:
            raise Rejected("a range is empty")
        box[name] = Interval(low, high)
    return Domain(box)


def _with_sizes(domain: Domain, data: dict[str, Any]) -> Domain:
    sizes, shapes = data.get("sizes", []), data.get("shapes", {})
    if not (isinstance(sizes, list) and isinstance(shapes, dict)):
        raise Rejected("its sizes are malformed")
    stems = [name.partition("[")[0] for name in domain.box]
    for name in [*sizes, *shapes]:
        if not (stems.count(name) == 1 and name in domain.box):
            raise Rejected("a size or an array is not declared exactly once")
    for low, high in (domain.box[name] for name in sizes):
        if not (low >= 0 and low.q == 1 and high is ABOVE):
            raise Rejected("a size does not run from a whole number upwards")
    for name, shape in shapes.items():
        axes = shape if isinstance(shape, list) and name not in sizes else []
        if not (axes and all(n in sizes or (type(n) is int and n > 0) for n in axes)):
            raise Rejected("the shape of an array is malformed")
    return Domain(domain.box, frozenset(sizes), {name: (*shapes[name],) for name in shapes})


def rows_of(root: Node, labelled: bool = True) -> list[list[Any]]:
    """One row for each node: its operator, the rows of its arguments, and any value as text."""
    rows: dict[tuple[Any, ...], int] = {}
    place: dict[Node, int] = {}
    for node in _with_integrands(root):
        row = (
            node.op,
            *(place[arg] for arg in node.args),
            *[str(node.value)] * (node.op in _VALUED),
        )
        if node.op in AVERAGES:
            stated = (as_stated(node), *law_of(node).parameters)
            row = (node.op, *(place[arg] for arg in stated), f"{node.value.law} {node.value.name}")
        unlabelled = node.op == "named" and not labelled
        place[node] = place[node.args[0]] if unlabelled else rows.setdefault(row, len(rows))
    return [list(row) for row in rows]


def _with_integrands(root: Node) -> Iterator[Node]:
    for node in ordered(root):
        if node.op in AVERAGES:
            yield from _with_integrands(as_stated(node))
        yield node


def read_node(rows: Any) -> Node:
    nodes: list[Node] = []
    for row in rows if isinstance(rows, list) else ():
        match row:
            case [str(op), *places, str(value)] if op in _VALUED:
                pass
            case [str(op), *places] if op not in _VALUED:
                value = ""
            case _:
                raise Rejected("a row of its formula is malformed")
        if not all(isinstance(place, int) and 0 <= place < len(nodes) for place in places):
            raise Rejected("a row of its formula refers to no earlier row")
        nodes.append(_node(op, [nodes[place] for place in places], value))
    if not nodes or is_loose(nodes[-1]):
        raise Rejected("it is not a formula or a term: it is empty, or a bound variable is loose")
    return nodes[-1]


def _node(op: str, args: list[Any], value: str) -> Node:
    if op in AVERAGES:
        (law, _, name), kinds = value.partition(" "), [*map(type, args)]
        body = Term if op == "expectation" else Formula
        if not (NAME.fullmatch(name) and kinds == [body, *[Term] * (len(args) - 1)]):
            raise Rejected("an expectation or a probability is malformed")
        return averaged(args[0], law, name, args[1:])
    if all(isinstance(arg, Formula) for arg in args) and (
        op in ("and", "or") or (op, len(args)) in (("not", 1), ("implies", 2))
    ):
        return Formula(op, *args)
    if op == "every" and [*map(type, args)] == [Formula, Term, *[Term] * (len(args) - 2)]:
        return Formula(op, *args)
    if not all(isinstance(arg, Term) for arg in args):
        raise Rejected("a formula stands where a term belongs")
    if (op in RELATIONS and len(args) == 2) or (op, len(args)) == ("defined", 1):
        return Formula(op, *args)
    match op:
        case "total" | "product" if len(args) > 1:
            return Term(op, *args)
        case "entry" if len(args) > 1 and args[0].op == "var":
            return Term(op, *args)
        case "bound" if not args and value.isdecimal() and len(value) < 9:
            return Term(op, value=int(value))
        case _ if OPERATORS.get(op) != len(args):
            pass
        case "const":
            return Term(op, value=decode_rational(value))
        case "pow":
            if value.isdecimal() and len(value) < 9 and int(value) <= MAX_EXPONENT:
                return Term(op, *args, value=int(value))
        case "derivative":
            # It is shown as a derivative, so the slope under it must be that derivative.
            if (node := derivative(args[0], variable(value))).args[1] is args[1]:
                return node
        case _:
            return Term(op, *args, value=value if op in VALUED else None)
    raise Rejected("an operation in its formula is unknown or malformed")
