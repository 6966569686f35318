"""How fast terms can grow at an end of a law's support, where plain intervals say too little.

The end is described by a number L that goes to infinity: a standard variable u is exp(-L) near 0,
L in the exponential's tail, and sqrt(2 L) in the normal's. In each case the probability of an
interval dL is at most exp(-L) dL. Every bound here holds for all L from `start` up.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq

from powerproof.verify.kernel.intervals import (
    ABOVE,
    Box,
    End,
    Interval,
    add,
    enclose,
    multiply,
    subtract,
)
from powerproof.verify.kernel.terms import Node, Term, ordered, variable


def point(number: Any) -> Interval:
    return Interval(fmpq(number), fmpq(number))


_ZERO, _ONE = point(0), point(1)
_BITS = 64


class Growth(NamedTuple):
    """At each L the term is defined, and is m L^power exp(k L) with m and k in the intervals."""

    size: Interval
    power: fmpq = fmpq(0)
    rate: Interval = _ZERO


class Bounds(NamedTuple):
    growth: Growth
    values: Interval


@dataclass(frozen=True)
class Tail:
    start: fmpq
    """At least 3, from where log(L) / L falls."""

    def bounds(self, root: Node, box: Box, u: Term, seed: Growth) -> dict[Node, Bounds | None]:
        """For each term under `root`; None unless it is defined throughout the tail."""
        found: dict[Node, Bounds | None] = {u: Bounds(seed, self.values(seed))}
        for node in (n for n in ordered(root) if isinstance(n, Term) and n is not u):
            args: list[Any] = [found[arg] for arg in node.args]
            if None in args:
                found[node] = None
            elif node.op == "var":
                found[node] = Bounds(Growth(box[node.value]), box[node.value])
            else:
                plain = _image(node.op, *(arg.values for arg in args), value=node.value)
                found[node] = self._better(self._growth(node, [a.growth for a in args]), plain)
        return found

    def integral(self, growth: Growth) -> Interval | None:
        """The part of the expectation that any subset of the tail adds; None unless it is finite.

        With k < c < 1, the term is at most its size times a constant times exp(c L).
        """
        if not (growth.size.bounded and growth.rate.high < 1):
            return None
        spare = (1 - max(growth.rate.high, fmpq(0))) / 2
        constant = self._greatest(growth.power, growth.rate.high - (1 - spare), -spare * self.start)
        return multiply(growth.size, Interval(fmpq(0), constant * (1 / spare)))

    def values(self, growth: Growth) -> Interval:
        inverse = self._greatest(-growth.power, -growth.rate.low)
        least = fmpq(0) if inverse is ABOVE else 1 / inverse
        return multiply(
            growth.size, Interval(least, self._greatest(growth.power, growth.rate.high))
        )

    def _greatest(self, power: fmpq, rate: End, shift: Any = 0) -> End:
        """An upper bound on L^power exp(rate L + shift)."""
        if rate > 0 or (rate == 0 and power > 0):
            return ABOVE
        peak = max(self.start, -power / rate) if rate < 0 else self.start
        logarithm = multiply(point(power), _image("log", point(peak)))
        return _image("exp", add(logarithm, point(rate * peak + shift))).high

    def _better(self, growth: Growth | None, plain: Interval | None) -> Bounds | None:
        if growth is None:
            return plain and Bounds(Growth(plain), plain)
        values = reach = self.values(growth)
        if plain:
            values = Interval(max(reach.low, plain.low), min(reach.high, plain.high))
        steady = values.bounded and (apart_from_zero(values) or not reach.bounded)
        return Bounds(Growth(values) if steady else growth, values)

    def _growth(self, node: Term, args: list[Growth]) -> Growth | None:
        """None if there is no rule, or the node may be undefined."""
        if not args:
            return None
        a, b = args[0], args[-1]
        match node.op:
            case "named" | "derivative":
                return b
            case "neg" | "abs":
                return a._replace(size=_image(node.op, a.size))
            case "add" | "sub" | "max" | "min":
                return self._on_one_scale(node.op, a, b)
            case "mul":
                return _product(a, b)
            case "div" if apart_from_zero(b.size):
                return _product(a, _power(b, _image("div", _ONE, b.size), -1))
            case "pow":
                return _power(a, _image("pow", a.size, value=node.value), node.value)
            case "sqrt" if a.size.low >= 0:
                return _power(a, _image("sqrt", a.size), fmpq(1, 2))
            case "exp":
                return self._exp(a)
            case "log" if a.size.low > 0:
                return self._log(a)
            case "rpow" if a.size.low > 0:
                return self._exp(_product(b, self._log(a)))
            case "expint" if a.size.low > 0:
                # 0 < E1(x) < exp(-x) log(1 + 1/x) < exp(-x) / sqrt(x)
                share = Interval(fmpq(0), _image("div", _ONE, _image("sqrt", a.size)).high)
                decay = self._exp(a._replace(size=subtract(_ZERO, a.size)))
                return _product(decay, _power(a, share, fmpq(-1, 2)))
        return None

    def _on_one_scale(self, op: str, a: Growth, b: Growth) -> Growth | None:
        """These operations commute with a positive factor, so the faster one's is taken out."""
        lead = max(a, b, key=lambda g: (g.size != _ZERO, g.rate.high, g.power))

        def size(growth: Growth, rate: Interval) -> Interval:
            rest = Growth(growth.size, growth.power - lead.power, subtract(growth.rate, rate))
            return self.values(rest)

        other = size(b if lead is a else a, lead.rate)
        if other.bounded:
            sizes = (a.size, other) if lead is a else (other, b.size)
            return lead._replace(size=_image(op, *sizes))
        if lead.rate.high is ABOVE:
            return None
        fastest = point(lead.rate.high)
        return Growth(_image(op, size(a, fastest), size(b, fastest)), lead.power, fastest)

    def _exp(self, a: Growth) -> Growth:
        return Growth(_ONE, rate=self.values(a._replace(power=a.power - 1)))

    def _log(self, a: Growth) -> Growth:
        """log m + power log L + k L, as a multiple of L."""
        per_l = Interval(fmpq(0), 1 / self.start)
        slow = multiply(point(a.power), _image("log", point(self.start)))
        size = add(multiply(_image("log", a.size), per_l), multiply(slow, per_l))
        return Growth(add(size, a.rate), fmpq(1))


def apart_from_zero(interval: Interval) -> bool:
    return bool(interval.low > 0 or interval.high < 0)


def _product(a: Growth, b: Growth) -> Growth:
    return Growth(multiply(a.size, b.size), a.power + b.power, add(a.rate, b.rate))


def _power(base: Growth, size: Interval, exponent: Any) -> Growth:
    return Growth(size, base.power * exponent, multiply(base.rate, point(exponent)))


def _image(op: str, *args: Interval, value: Any = None) -> Any:
    """One operation on intervals, or None unless it is defined on them."""
    box = {str(index): arg for index, arg in enumerate(args)}
    node = Term(op, *map(variable, box), value=value)
    return enclose(node, box, _BITS)[node]
