"""Reading Python numbers exactly: `0.1` is 1/10, and a float that was computed is refused."""

import ast
import inspect
import linecache
import math
import numbers
import operator
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

FLOAT_DIGITS = 15
"""Every decimal of up to this many digits survives the trip through a float."""

_NUMBER = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?)")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_source: ContextVar[str] = ContextVar("source of the claim being read", default="")


class StatementError(TypeError):
    """A statement is malformed. The message gives the remedy."""


def rational(number: object) -> fmpq:
    if isinstance(number, fmpq):
        return number
    if isinstance(number, float | np.floating):
        number = _as_typed(float(number))
    if isinstance(number, Decimal):
        number = str(number)
    if isinstance(number, str):
        if not _NUMBER.fullmatch(number.strip()):
            raise StatementError(f"{number[:40]!r} is not a number such as '3/7' or '0.25'")
        number = Fraction(number)
    if isinstance(number, numbers.Rational) and not isinstance(number, bool):
        return fmpq(int(number.numerator), int(number.denominator))
    raise StatementError(f"expected a term or a real number, not {type(number).__name__}")


@contextmanager
def reading(function: Callable[..., object]) -> Iterator[None]:
    """While a claim's function runs, long decimals typed in its file count as typed."""
    token = _source.set("".join(linecache.getlines(function.__code__.co_filename)))
    try:
        yield
    finally:
        _source.reset(token)


def refuse_rounded_literals(function: Callable[..., object]) -> None:
    """Python rounds `1 + 1e-20` to 1 before any term sees it, so look for that in the source."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
        tree = ast.parse(source)
    except (OSError, SyntaxError):  # Typed at a prompt, or a lambda inside a longer line.
        return
    for node in ast.walk(tree):
        both = _exact_and_float(node, source) if isinstance(node, ast.expr) else None
        if both and _digits(both[1]) <= FLOAT_DIGITS and both[0] != Fraction(repr(both[1])):
            raise StatementError(
                f"Python rounds {ast.get_source_segment(source, node)} to {both[1]!r}; "
                "write each number as exact('...')"
            )


def _exact_and_float(node: ast.expr, source: str) -> tuple[Fraction, float] | None:
    match node:
        case ast.Constant(value=int(value)) if abs(value) < 10**100:
            return Fraction(value), int(value)
        case ast.Constant(value=float(value)) if math.isfinite(value):
            return Fraction(ast.get_source_segment(source, node) or repr(value)), value
        case ast.UnaryOp(op=ast.USub()) if inner := _exact_and_float(node.operand, source):
            return -inner[0], -inner[1]
        case ast.BinOp(op=ast.Pow()):
            left, right = _exact_and_float(node.left, source), _exact_and_float(node.right, source)
            if left and right and left[1] and isinstance(right[1], int) and abs(right[1]) < 400:
                power = left[0] ** right[1]
                return (power, left[1] ** right[1]) if power < 10**300 else None
        case ast.BinOp() if combine := _OPERATORS.get(type(node.op)):
            left, right = _exact_and_float(node.left, source), _exact_and_float(node.right, source)
            if left and right and right[0] and right[1]:
                return combine(left[0], right[0]), combine(left[1], right[1])
    return None


def _digits(number: float) -> int:
    return len("".join(map(str, Decimal(repr(number)).as_tuple().digits)).strip("0"))


def _as_typed(number: float) -> str:
    if not math.isfinite(number):
        raise StatementError(f"{number} is not a finite number")
    if _digits(number) > FLOAT_DIGITS and repr(abs(number)) not in _source.get():
        raise StatementError(
            f"{number!r} is a rounded float; write the exact value, such as exact('1/3') or "
            "powerproof's log(2), or wrap it in Fraction(...) to mean this very float"
        )
    return repr(number)
