"""Formulas for the entry-by-entry functions of NumPy and SciPy that cannot take objects."""

from typing import Any

import numpy as np

from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    Term,
    atan,
    erf,
    exact,
    exp,
    expint,
    log,
    log2,
    maximum,
    minimum,
    pi,
    sqrt,
)


def _arcsin(x: Term) -> Any:
    """By the half angle, which is defined at both ends of [-1, 1]."""
    return 2 * atan(x / (1 + sqrt(1 - x**2)))


_FORMULAS: dict[str, Any] = {
    "arcsin": _arcsin,
    "arccos": lambda x: pi / 2 - _arcsin(x),
    "arcsinh": lambda x: log(x + sqrt(x**2 + 1)),
    "arccosh": lambda x: log(x + sqrt(x**2 - 1)),
    "arctanh": lambda x: log((1 + x) / (1 - x)) / 2,
    "deg2rad": lambda x: x * pi / 180,
    "radians": lambda x: x * pi / 180,
    "rad2deg": lambda x: x * 180 / pi,
    "degrees": lambda x: x * 180 / pi,
    "fabs": abs,
    "fmax": maximum,
    "fmin": minimum,
    "float_power": lambda x, y: x**y,
    "logaddexp": lambda x, y: log(exp(x) + exp(y)),
    "logaddexp2": lambda x, y: log2(2**x + 2**y),
    "erf": erf,
    "erfc": lambda x: 1 - erf(x),
    "exp1": expint,
    "expit": lambda x: 1 / (1 + exp(-x)),
    "ndtr": lambda x: (1 + erf(x / sqrt(2))) / 2,
}
_JUMPING = {"arctan2", "ceil", "floor", "floor_divide", "fmod", "heaviside", "remainder", "rint"}
_JUMPING |= {"sign", "trunc"}


def for_terms(ufunc: np.ufunc) -> Any:
    """The function itself if it can take terms, and otherwise one that means the same."""
    name = ufunc.__name__
    if name in _FORMULAS:
        return np.frompyfunc(lambda *args: _FORMULAS[name](*map(exact, args)), ufunc.nin, 1)
    if name in _JUMPING:
        raise StatementError(
            f"{name} jumps, and no term does: state each case with implies(...), "
            "or use abs, maximum or minimum"
        )
    if not any("O" in types for types in ufunc.types):
        raise StatementError(
            f"{name} cannot work on terms: write it with the functions of powerproof.verify, "
            "such as log, exp, sqrt and erf"
        )
    return ufunc
