"""The terms in evidence, as JSON. Decoding runs no code and trusts nothing."""

import re
from typing import Any

from flint import fmpq, fmpz

from powerproof.verify.kernel.terms import (
    MAX_EXPONENT,
    OPERATORS,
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


def encode(term: Term) -> Any:
    """`"3/7"` for a rational, otherwise nested lists such as `["log", ["var", "x"]]`."""

    def visit(node: Term, args: list[Any]) -> Any:
        match node.op:
            case "const":
                return str(node.value)
            case "named" | "derivative":
                return args[-1]
            case "var" | "pow":
                return [node.op, *args, node.value]
        if node.op not in _ARITY:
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
        case [str(op), *args] if _ARITY.get(op) == len(args):
            return apply(op, *(decode(arg, depth + 1) for arg in args))
    raise Rejected("a term is malformed")


def decode_rational(data: Any) -> fmpq:
    parts = _RATIONAL.fullmatch(data) if isinstance(data, str) else None
    if not parts:
        raise Rejected("a number is not an exact rational such as '3/7'")
    return fmpq(fmpz(parts[1]), fmpz(parts[2] or "1"))
