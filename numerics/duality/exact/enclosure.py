"""Two-sided enclosures with rational ends."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from flint import arb, fmpq

Exact = Fraction | int


@dataclass(frozen=True)
class Enclosure:
    low: Fraction
    high: Fraction

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ArithmeticError(f"bounds cross: {float(self.low)} > {float(self.high)}")

    @classmethod
    def exactly(cls, value: Exact) -> Self:
        return cls(Fraction(value), Fraction(value))

    @classmethod
    def of(cls, value: arb) -> Self:
        """The ends of a ball."""
        if not value.is_finite():
            raise ArithmeticError(f"{value} is not finite")
        middle, radius = _fraction(value.mid()), _fraction(value.rad())
        return cls(middle - radius, middle + radius)

    def ball(self) -> arb:
        return ball(self.low).union(ball(self.high))

    def __add__(self, other: "Enclosure") -> "Enclosure":
        return Enclosure(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Enclosure") -> "Enclosure":
        return Enclosure(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Enclosure | Exact") -> "Enclosure":
        factors = (other.low, other.high) if isinstance(other, Enclosure) else (other,)
        products = [end * factor for end in (self.low, self.high) for factor in factors]
        return Enclosure(min(products), max(products))

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def at_most(self, other: "Enclosure") -> bool | None:
        """Whether this value is at most the other, or None unless the enclosures separate."""
        if self.high <= other.low:
            return True
        return False if self.low > other.high else None

    def __str__(self) -> str:
        """A short exact value, or both ends rounded outwards to six decimals."""
        if self.low == self.high and self.low.denominator < 10**4:
            return str(self.low)
        low, high = self.low * 10**6 // 1, -(-self.high * 10**6 // 1)
        return f"[{low / 10**6:.6f}, {high / 10**6:.6f}]"


def ball(value: Exact) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def decimal(value: Exact | float) -> Fraction:
    """A float as the decimal that was typed."""
    return Fraction(repr(float(value))) if isinstance(value, float) else Fraction(value)


def _fraction(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
