"""Numbers as the audit writes them."""

import math
from collections.abc import Callable, Iterable
from itertools import islice

from powerproof.numerics.statistics import Range

ITEMS_LISTED = 5


def bits(rates: float | Range | None) -> str:
    """For a sentence, where a small rate must not read as zero."""
    return _written(
        rates, lambda rate: f"{rate:.4f}" if not 0 < abs(rate) < 1e-3 else f"{rate:.1e}"
    )


def cell(rates: float | Range | None, sign: str = "") -> str:
    """For a table, where the decimal points line up."""
    return _written(rates, lambda rate: f"{rate:{sign}z.4f}")


def _written(rates: float | Range | None, write: Callable[[float], str]) -> str:
    if rates is None:
        return ""
    ends = rates if isinstance(rates, Range) else [rates]
    return " to ".join(dict.fromkeys(map(write, ends)))


def percent(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{100 * share:.1f}%".replace(".0%", "%")


def percent_range(shares: Range) -> str:
    """Rounded outwards, since the ends are bounds."""
    low, high = math.floor(1000 * shares.low), math.ceil(round(1000 * shares.high, 6))
    return f"{low / 10:.1f}%" if low == high else f"{low / 10:.1f}% to {high / 10:.1f}%"


def listed(numbers: Iterable[int]) -> str:
    first = [str(number) for number in islice(numbers, ITEMS_LISTED + 1)]
    return ", ".join(first[:ITEMS_LISTED] + ["..."] * (len(first) > ITEMS_LISTED))
