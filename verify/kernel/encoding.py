"""The terms in evidence, as JSON. Decoding runs no code and trusts nothing."""

import re
from typing import Any

from flint import fmpq, fmpz

from powerproof.verify.kernel.averages.laws import STANDARD, Law
from powerproof.verify.kernel.averages.nodes import as_stated, average, law_of
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    CONNECTIVES,
    MAX_EXPONENT,
    OPERATORS,
    RELATIONS,
    Formula,
    Node,
    Term,
    UnknownOperator,
    apply,
    fold,
)

MAX_DEPTH = 100
_RATIONAL = re.compile(r"(-?[0-9]{1,20000})(?:/([1-9][0-9]{0,20000}))?")
VALUED = frozenset({"const", "var", "pow", "named", "derivative"})
"""The operators whose nodes carry a value."""
_ARITY = {op: arity for op, arity in OPERATORS.items() if op not in VALUED}


class Rejected(Exception):
    """Evidence is malformed, or does not show what it is offered for."""


def encode(term: Node) -> Any:
    """`"3/7"` for a rational, otherwise nested lists such as `["log", ["var", "x"]]`."""

    def visit(node: Term, args: list[Any]) -> Any:
        match node.op:
            case "const":
                return str(node.value)
            case "named" | "derivative":
                return args[-1]
            case "var" | "pow":
                return [node.op, *args, node.value]
            case "expectation" | "probability":
                parameters = args[: len(law_of(node).parameters)]
                body = encode(as_stated(node))
                return [node.op, node.value.law, node.value.name, body, *parameters]
        if node.op not in _ARITY and node.op not in RELATIONS | CONNECTIVES:
            raise UnknownOperator(node.op)
        return [node.op, *args]

    return fold(term, visit)[term]


def decode(data: Any, depth: int = 0) -> Term:
    match data:
        case _ if depth > MAX_DEPTH:
            raise Rejected(f"a term is nested more than {MAX_DEPTH} deep")
        case str():
            return Term("const", value=decode_rational(data))
        case ["var", str(name)]:
            return Term("var", value=name)
        case ["pow", base, int(exponent)] if 0 <= exponent <= MAX_EXPONENT:
            return apply("pow", decode(base, depth + 1), value=int(exponent))
        case [("expectation" | "probability") as op, str(law), str(name), body, *parameters]:
            body = (decode if op == "expectation" else _event)(body, depth + 1)
            return averaged(body, law, name, [decode(each, depth + 1) for each in parameters])
        case [str(op), *args] if _ARITY.get(op) == len(args):
            return apply(op, *(decode(arg, depth + 1) for arg in args))
    raise Rejected("a term is malformed")


def _event(data: Any, depth: int) -> Formula:
    match data:
        case _ if depth > MAX_DEPTH:
            pass
        case [str(op), left, right] if op in RELATIONS:
            return Formula(op, decode(left, depth + 1), decode(right, depth + 1))
        case ["and" | "or", *_] | ["not", _] | ["implies", _, _]:
            return Formula(data[0], *(_event(part, depth + 1) for part in data[1:]))
    raise Rejected("an event is malformed")


def averaged(body: Node, law: str, name: str, parameters: list[Term]) -> Term:
    if law not in STANDARD or len(parameters) != STANDARD[law].parameters:
        raise Rejected("a law is unknown or malformed")
    try:
        return average(body, name, Law(law, tuple(parameters)))
    except StatementError as error:
        raise Rejected(str(error)) from None


def decode_rational(data: Any) -> fmpq:
    parts = _RATIONAL.fullmatch(data) if isinstance(data, str) else None
    if not parts:
        raise Rejected("a number is not an exact rational such as '3/7'")
    return fmpq(fmpz(parts[1]), fmpz(parts[2] or "1"))
