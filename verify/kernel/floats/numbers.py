"""Numbers that behave as Python's do, and carry their exact value through + - * / and **.

Any other function of them gives a plain float, whose exact value is unknown.
"""

import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Self

import numpy as np

from powerproof.verify.kernel.compounds import Compound

MAX_POWER_BITS = 100_000
MAX_COMPLEX_POWER = 64
NEAR = 1e-9


class TooClose(Exception):
    """A number was compared with a float of unknown value, so near it that rounding may decide."""


class Exact(float):
    """The float that Python computes, with the value that the source means by it."""

    __slots__ = ("exact",)
    __array_ufunc__ = None  # NumPy then leaves arithmetic to us, and cannot drop the value.
    exact: Fraction

    def __new__(cls, rounded: float, exact: Fraction) -> Self:
        number = super().__new__(cls, rounded)
        number.exact = exact
        return number

    def __neg__(self) -> "Exact":
        return Exact(-float(self), -self.exact)

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> "Exact":
        return Exact(abs(float(self)), abs(self.exact))


class Whole(int):
    """An integer whose quotients are exact."""

    def __neg__(self) -> "Whole":
        return Whole(-int(self))


class ExactComplex(complex):
    """A complex number that keeps its parts as given: Exact, or floats of unknown value."""

    __array_ufunc__ = None
    real: Any = None
    imag: Any = None

    def __init__(self, real: Any, imag: Any) -> None:
        self.real, self.imag = real, imag

    def __neg__(self) -> "ExactComplex":
        return ExactComplex(-self.real, -self.imag)

    def conjugate(self) -> "ExactComplex":
        return ExactComplex(self.real, -self.imag)


def _combine_complex(operation: Callable[[Any, Any], Any], x: Any, y: Any) -> Any:
    (a, b), (c, d) = ((z.real, z.imag) if isinstance(z, complex) else (z, Whole(0)) for z in (x, y))
    match operation:
        case operator.add | operator.sub:
            return ExactComplex(operation(a, c), operation(b, d))
        case operator.mul:
            return ExactComplex(a * c - b * d, a * d + b * c)
        case operator.truediv:
            square = c * c + d * d
            return ExactComplex((a * c + b * d) / square, (b * c - a * d) / square)
        case operator.pow if isinstance(y, numbers.Integral) and 0 <= int(y) <= MAX_COMPLEX_POWER:
            return math.prod([x] * int(y), start=ExactComplex(Whole(1), Whole(0)))
    return operation(complex(a, b), complex(c, d))


def _combine(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if isinstance(a, Compound) or isinstance(b, Compound):
        return NotImplemented
    if isinstance(a, np.ndarray):
        return Compound.array(np.frompyfunc(lambda entry: operation(entry, b), 1, 1)(a))
    if isinstance(b, np.ndarray):
        return Compound.array(np.frompyfunc(lambda entry: operation(a, entry), 1, 1)(b))
    if ExactComplex in (type(a), type(b)) and all(isinstance(z, numbers.Complex) for z in (a, b)):
        return _combine_complex(operation, a, b)
    if not (isinstance(a, numbers.Real) and isinstance(b, numbers.Real)):
        return NotImplemented
    rounded = operation(_plain(a), _plain(b))
    if type(rounded) is int:
        return Whole(rounded)
    x, y = _exact(a), _exact(b)
    unknown = b if y is None else a if x is None else None
    if isinstance(rounded, bool) and unknown is not None and math.isclose(a, b, rel_tol=NEAR):
        raise TooClose(float(unknown))
    if x is None or y is None or not isinstance(rounded, bool | float):
        return rounded
    if operation is operator.pow:
        bits = max(x.numerator.bit_length(), x.denominator.bit_length()) * abs(y)
        if y.denominator != 1 or bits > MAX_POWER_BITS:
            return rounded
    if isinstance(rounded, bool):
        return operation(x, y)
    return Exact(rounded, operation(x, y)) if math.isfinite(rounded) else rounded


def _plain(number: Any) -> Any:
    if isinstance(number, numbers.Integral):
        return int(number)
    return float(number) if isinstance(number, Exact) else number


def _exact(number: Any) -> Fraction | None:
    if isinstance(number, Exact):
        return number.exact
    return Fraction(_plain(number)) if isinstance(number, numbers.Rational) else None


def _overload(kind: type, name: str, *, reflected: bool) -> None:
    operation = getattr(operator, name)

    def method(self: Any, other: Any) -> Any:
        if kind is Whole and isinstance(other, np.ndarray) and name != "truediv":
            return NotImplemented  # An array of integers may be about to index another.
        return _combine(operation, *((other, self) if reflected else (self, other)))

    setattr(kind, f"__{'r' * reflected}{name}__", method)


for _name in ("add", "sub", "mul", "truediv", "pow"):
    for _kind in (Exact, Whole, ExactComplex):
        _overload(_kind, _name, reflected=False)
        _overload(_kind, _name, reflected=True)
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    _overload(Exact, _name, reflected=False)
