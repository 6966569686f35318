"""Reading Python numbers exactly: `0.1` is 1/10, and a float that was computed is refused."""

import math
import numbers
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpq

SHORT_DIGITS = 10
"""A float this short is taken as typed. About one rounded result in a million is as short."""

_NUMBER = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?)")
_typed: ContextVar[Mapping[float, Fraction]] = ContextVar("long literals of the claim being read")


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


def is_short(number: float) -> bool:
    digits = "".join(map(str, Decimal(repr(number)).as_tuple().digits))
    return len(digits.strip("0")) <= SHORT_DIGITS


@contextmanager
def reading(typed: Mapping[float, Fraction]) -> Iterator[None]:
    """Within the block, each of these floats stands for the decimal that was typed for it."""
    token = _typed.set(typed)
    try:
        yield
    finally:
        _typed.reset(token)


def _as_typed(number: float) -> Fraction:
    if not math.isfinite(number):
        raise StatementError(f"{number} is not a finite number")
    if is_short(number):
        return Fraction(repr(number))
    if typed := _typed.get({}).get(abs(number)):
        return typed if number > 0 else -typed
    raise StatementError(
        f"{number!r} may be a rounded float; write the exact value, such as exact('1/3'), "
        "exact('0.123456789012') or powerproof's log(2), or Fraction(...) for this very float"
    )
