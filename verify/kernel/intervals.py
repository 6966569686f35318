"""Interval arithmetic with exact rational ends, and Arb for everything irrational.

An interval holds finite real numbers; an infinite end only says that there is no bound.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from powerproof.verify.kernel.terms import Node, Term, UnknownOperator, ordered


class Infinity:
    """An end that compares with rationals, and for which 0 * infinity is 0."""

    def __init__(self, sign: int) -> None:
        self.sign = sign

    def __neg__(self) -> "Infinity":
        return BELOW if self is ABOVE else ABOVE

    def __add__(self, other: "End") -> "Infinity":
        return self

    def __mul__(self, other: "End") -> "End":
        return _ZERO if other == 0 else self if other > 0 else -self

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: "End") -> bool:
        return self is BELOW and other is not BELOW

    def __gt__(self, other: "End") -> bool:
        return self is ABOVE and other is not ABOVE

    def __le__(self, other: "End") -> bool:
        return not self > other

    def __ge__(self, other: "End") -> bool:
        return not self < other

    def __repr__(self) -> str:
        return "inf" if self is ABOVE else "-inf"


End: TypeAlias = Any
"""An fmpq or an Infinity."""
BELOW, ABOVE = Infinity(-1), Infinity(1)
_ZERO, _ONE = fmpq(0), fmpq(1)
_RANGE_BITS = 1 << 15
"""Magnitudes beyond 2^±this are rounded outwards, so that exp(exp(x)) stays cheap."""
_HUGE = fmpq(2) ** _RANGE_BITS


class Interval(NamedTuple):
    low: End
    high: End

    @property
    def bounded(self) -> bool:
        return self.low is not BELOW and self.high is not ABOVE


Box: TypeAlias = Mapping[str, Interval]


def enclose(root: Node, box: Box, bits: int) -> dict[Node, Interval | None]:
    """Enclose every term under `root` on the box; None unless it is certainly defined there."""
    values: dict[Node, Interval | None] = {}
    with ctx.workprec(bits):
        for node in ordered(root):
            if not isinstance(node, Term):
                continue
            args: list[Any] = [values[arg] for arg in node.args]
            if node.op == "var":
                values[node] = box[node.value]
            elif None in args or (value := _operate(node, args)) is None:
                values[node] = None
            else:
                values[node] = _shortened(value, bits)
    return values


def digits(a: Interval) -> str:
    """Up to ten significant digits that hold throughout the interval, give or take the last."""
    return str(arb(a.low).union(arb(a.high)).str(10, radius=False)) if a.bounded else "?"


def interval_of(ball: arb) -> Interval:
    return Interval(_below(ball), _above(ball))


def add(a: Interval, b: Interval) -> Interval:
    return Interval(a.low + b.low, a.high + b.high)


def subtract(a: Interval, b: Interval) -> Interval:
    return Interval(a.low + -b.high, a.high + -b.low)


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= _ZERO and b.low >= _ZERO:
        return Interval(a.low * b.low, a.high * b.high)
    products = (a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high)
    return Interval(min(products), max(products))


def _operate(node: Term, args: list[Interval]) -> Interval | None:
    if node.op == "const":
        return Interval(node.value, node.value)
    if node.op == "pi":
        return interval_of(arb.pi())
    if not args:
        raise UnknownOperator(node.op)
    a, b = args[0], args[-1]
    match node.op:
        case "named" | "derivative":
            return b
        case "expectation" | "probability":
            return node.value.enclose(args, ctx.prec)  # type: ignore[no-any-return]
        case "add":
            return add(a, b)
        case "sub":
            return subtract(a, b)
        case "neg":
            return Interval(-a.high, -a.low)
        case "mul":
            return multiply(a, b)
        case "div" if b.low > 0 or b.high < 0:
            return multiply(a, Interval(_inverse(b.high), _inverse(b.low)))
        case "abs":
            return _magnitude(a)
        case "pow":
            return _power(a if node.value % 2 else _magnitude(a), node.value)
        case "max":
            return Interval(max(a.low, b.low), max(a.high, b.high))
        case "min":
            return Interval(min(a.low, b.low), min(a.high, b.high))
        case "log" if a.low > 0:
            return _increasing(arb.log, a, BELOW, ABOVE)
        case "exp":
            return _increasing(arb.exp, a, _ZERO, ABOVE)
        case "sqrt" if a.low >= 0:
            return _increasing(arb.sqrt, a, _ZERO, ABOVE)
        case "erf":
            return _increasing(arb.erf, a, -_ONE, _ONE)
        case "expint" if a.low > 0:
            negated = _increasing(lambda x: -x.expint(1), a, BELOW, _ZERO)
            return Interval(-negated.high, -negated.low)
        case "sin" | "cos":
            return _wave(node.op, a)
        case "tan" if (cosine := _wave("cos", a)).low > 0 or cosine.high < 0:
            return _increasing(arb.tan, a, BELOW, ABOVE)
        case "atan":
            return _increasing(arb.atan, a, _below(-arb.pi() / 2), _above(arb.pi() / 2))
        case "tanh":
            return _increasing(arb.tanh, a, -_ONE, _ONE)
        case "rpow" if a.low > 0 or (a.low == 0 and b.low > 0):
            exponent = multiply(b, _increasing(arb.log, a, BELOW, ABOVE))
            return a if a.high == 0 else _increasing(arb.exp, exponent, _ZERO, ABOVE)
        case "div" | "log" | "sqrt" | "expint" | "tan" | "rpow":
            return None
    raise UnknownOperator(node.op)


def _inverse(end: End) -> End:
    return _ZERO if isinstance(end, Infinity) else 1 / end


def _magnitude(a: Interval) -> Interval:
    return Interval(max(a.low, -a.high, _ZERO), max(-a.low, a.high))


def _power(base: Interval, exponent: int) -> Interval:
    """For a base on which the power does not decrease."""
    if exponent == 0:
        return Interval(_ONE, _ONE)
    if base.bounded and exponent * max(end.height_bits() for end in base) <= 16 * ctx.prec:
        return Interval(base.low**exponent, base.high**exponent)
    return _increasing(lambda x: x**exponent, base, BELOW, ABOVE)


def _wave(op: str, a: Interval) -> Interval:
    """The sine or cosine lies between its values at the two ends and at any peaks between them."""
    if not a.bounded or max(-a.low, a.high) >= _HUGE:
        return Interval(-_ONE, _ONE)
    balls = [arb(end).sin() if op == "sin" else arb(end).cos() for end in a]
    # With k half turns from the first crest, the value is (-1)^k.
    start, stop = (arb(end) / arb.pi() - (fmpq(1, 2) if op == "sin" else 0) for end in a)
    first, last = _below(start).ceil(), _above(stop).floor()
    peaks = [fmpq(-1 if k % 2 else 1) for k in (first, first + 1) if k <= last]
    low, high = min(*map(_below, balls), *peaks), max(*map(_above, balls), *peaks)
    return Interval(max(low, -_ONE), min(high, _ONE))


def _increasing(function: Callable[[arb], arb], a: Interval, floor: End, ceiling: End) -> Interval:
    """The image under a non-decreasing function whose values lie between floor and ceiling."""
    if a.low == a.high:
        ball = function(arb(a.low))
        return Interval(max(floor, _below(ball)), min(ceiling, _above(ball)))
    return Interval(
        floor if a.low is BELOW else max(floor, _below(function(arb(a.low)))),
        ceiling if a.high is ABOVE else min(ceiling, _above(function(arb(a.high)))),
    )


def _shortened(a: Interval, bits: int) -> Interval:
    """Round long fractions outwards, so that they do not grow without end."""
    if a.low is not BELOW and a.low.height_bits() > 4 * bits:
        a = Interval(_below(arb(a.low)), a.high)
    if a.high is not ABOVE and a.high.height_bits() > 4 * bits:
        a = Interval(a.low, _above(arb(a.high)))
    return a


def _below(ball: arb) -> End:
    return -_above(-ball)


def _above(ball: arb) -> End:
    """An upper bound on the ball: the one way out of Arb."""
    if not ball.is_finite():
        return ABOVE
    mantissa, exponent = ball.upper().man_exp()
    magnitude = exponent + mantissa.bit_length()
    if magnitude > _RANGE_BITS:
        return ABOVE if mantissa > 0 else -_HUGE
    if magnitude < -_RANGE_BITS:
        return 1 / _HUGE if mantissa > 0 else _ZERO
    return fmpq(mantissa) * fmpq(2) ** int(exponent)
