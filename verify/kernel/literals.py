"""Reading Python's numbers exactly. A float counts only where its exact value is established."""

import math
import numbers
import re
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq

from powerproof.verify.kernel.floats.numbers import Exact
from powerproof.verify.kernel.floats.typed import typed_value

_NUMBER = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?)")


class StatementError(TypeError):
    """A statement is malformed. The message gives the remedy."""


class UnknownFloat(StatementError):
    """A float that Python may have rounded, and the line of the user's code that offered it."""

    def __init__(self, number: float) -> None:
        frame: Any = sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(
            ("powerproof.verify.", "numpy.")
        ):
            frame = frame.f_back
        self.number = number
        super().__init__(
            f"the float {number!r} ({Path(frame.f_code.co_filename).name}, line {frame.f_lineno}) "
            "may have been rounded, so its exact value is unknown. Compute it from exact numbers, "
            "as in exact('0.1'), 1 + exact('1e-20'), 10 ** exact('-17.4') or powerproof's log(2); "
            "or write Fraction(...) around it to mean this very float"
        )


def rational(number: object) -> fmpq:
    if isinstance(number, fmpq):
        return number
    if isinstance(number, float | np.floating):
        number = _established(number)
    if isinstance(number, Decimal):
        number = str(number)
    if isinstance(number, str):
        if not _NUMBER.fullmatch(number.strip()):
            raise StatementError(f"{number[:40]!r} is not a number such as '3/7' or '0.25'")
        number = Fraction(number)
    if isinstance(number, numbers.Rational) and not isinstance(number, bool):
        return fmpq(int(number.numerator), int(number.denominator))
    raise StatementError(f"expected a term or a real number, not {type(number).__name__}")


def _established(number: Any) -> Fraction:
    if not math.isfinite(number):
        raise StatementError(f"{number} is not a finite number")
    exact = number.exact if isinstance(number, Exact) else typed_value(number)
    if exact is None:
        raise UnknownFloat(float(number))
    return exact
