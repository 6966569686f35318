"""Numbers as the audit writes them."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from powerproof.numerics.statistics import Range

ITEMS_LISTED = 5
PREFIXES = ("", "k", "M", "G", "T")
MOST_DECIMALS = 8


@dataclass(frozen=True)
class Scale:
    """Writes amounts of one kind, all with the same unit and the same number of decimals."""

    unit: str
    factor: float
    decimals: int

    @classmethod
    def fitting(cls, largest: float, unit: str) -> "Scale":
        """With a prefix, as in Mbit/s, unless the unit is per hertz."""
        digits = math.floor(math.log10(largest)) if largest > 0 else 0
        thousands = 0 if unit.endswith("/Hz") else min(max(digits // 3, 0), len(PREFIXES) - 1)
        digits -= 3 * thousands
        decimals = 2 if digits >= 2 else min(max(4, 3 - digits), MOST_DECIMALS)
        return cls(PREFIXES[thousands] + unit, 1000.0**thousands, decimals)

    def cell(self, amounts: float | Range, sign: str = "") -> str:
        """For a table, where the decimal points line up."""
        return self._written(amounts, lambda amount: f"{amount:{sign}z.{self.decimals}f}")

    def number(self, amounts: float | Range) -> str:
        """For a sentence, where a small amount must not read as zero."""

        def write(amount: float) -> str:
            small = 0 < abs(amount) < 10.0 ** (1 - self.decimals)
            return f"{amount:.2g}" if small else f"{amount:.{self.decimals}f}"

        return self._written(amounts, write)

    def amount(self, amounts: float | Range) -> str:
        return f"{self.number(amounts)} {self.unit}"

    def outwards(self, bounds: Range) -> Range:
        """Rounded so that they still hold as printed."""
        step = self.factor / 10**self.decimals
        return Range(
            math.floor(round(bounds.low / step, 6)) * step,
            math.ceil(round(bounds.high / step, 6)) * step,
        )

    def _written(self, amounts: float | Range, write: Callable[[float], str]) -> str:
        ends = amounts if isinstance(amounts, Range) else [amounts]
        return " to ".join(dict.fromkeys(write(end / self.factor) for end in ends))


def percent(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}%".replace(".0%", "%")


def percent_of_best(shares: Range) -> str:
    """The high end, which is the share of the best point found. It is 100.0% only from 99.995%."""
    return f"{min(100 * shares.high, 100 if shares.high >= 0.99995 else 99.9):.1f}%"


def percent_range(shares: Range) -> str:
    """Rounded outwards, since the ends are bounds."""
    low, high = math.floor(1000 * shares.low), math.ceil(round(1000 * shares.high, 6))
    return f"{low / 10:.1f}%" if low == high else f"{low / 10:.1f}% to {high / 10:.1f}%"


def listed(numbers: Iterable[int]) -> str:
    first = [str(number) for number in islice(numbers, ITEMS_LISTED + 1)]
    return ", ".join(first[:ITEMS_LISTED] + ["..."] * (len(first) > ITEMS_LISTED))
