"""How far a policy is from the optimum, and how it fares against its rivals."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from powerproof.numerics.audit.phrases import bits, percent
from powerproof.numerics.audit.yardsticks import BracketedOptimum
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import Range, mean_interval

QUANTILES = {"median": 0.5, "90%": 0.9, "99%": 0.99, "largest": 1.0}
WORST_LISTED = 5
NEGLIGIBLE = 1e-5
"""Rates that differ by less than this share are equal: solvers stop at about that accuracy."""


@dataclass(frozen=True)
class Shortfall:
    sample: int
    rate: float
    optimum: Range
    gap: Range


@dataclass(frozen=True)
class OptimalityGap:
    """Each range runs from the gap to the best point found, to the gap to the bound."""

    mean: Range
    """On these channels, with no sampling error."""
    interval: Range | None
    """At 95%, for the mean over the distribution that the channels were drawn from."""
    share_of_optimum: Range
    quantiles: dict[str, Range]
    worst: list[Shortfall]


@dataclass(frozen=True)
class HeadToHead:
    rival: str
    advantage: float
    """The rival's mean rate less the policy's."""
    interval: Range | None
    """At 95%, paired by channel."""
    rival_ahead: float
    """The share of samples."""
    winner: Literal["rival", "policy"] | None

    def sentence(self, rival: str, policy: str) -> str:
        return (
            f"{rival} beats {policy} by {bits(self.advantage)} bit/s/Hz on average (95% interval "
            f"{bits(self.interval)}), and leads on {percent(self.rival_ahead)} of channels."
        )


def measure_gap(rate: Floats, optimum: BracketedOptimum) -> OptimalityGap:
    lower, upper = optimum.best.rate, optimum.upper
    least, most = lower - rate, upper - rate
    below, above = mean_interval(least), mean_interval(most)
    worst = np.argsort(-least, kind="stable")[:WORST_LISTED]
    return OptimalityGap(
        mean=Range(float(least.mean()), float(most.mean())),
        interval=Range(max(below.low, 0.0), above.high) if below and above else None,
        share_of_optimum=share_of_optimum(rate, optimum),
        quantiles={
            name: Range(float(np.quantile(least, level)), float(np.quantile(most, level)))
            for name, level in QUANTILES.items()
        },
        worst=[
            Shortfall(
                int(n),
                float(rate[n]),
                Range(float(lower[n]), float(upper[n])),
                Range(float(least[n]), float(most[n])),
            )
            for n in worst
            if least[n] > NEGLIGIBLE * lower[n]
        ],
    )


def share_of_optimum(rate: Floats, optimum: BracketedOptimum) -> Range:
    """The ratio of the means. Where no powers earn anything, all are optimal."""
    if not optimum.best.rate.any():
        return Range(1.0, 1.0)
    return Range(*(float(rate.sum() / end.sum()) for end in (optimum.upper, optimum.best.rate)))


def compare(rate: Floats, rival: str, rival_rate: Floats) -> HeadToHead:
    difference = rival_rate - rate
    interval = mean_interval(difference)
    margin = NEGLIGIBLE * rate.mean()
    winner: Literal["rival", "policy"] | None = None
    if interval and interval.low > margin:
        winner = "rival"
    elif interval and interval.high < -margin:
        winner = "policy"
    ahead = float((difference > NEGLIGIBLE * rate).mean())
    return HeadToHead(rival, float(difference.mean()), interval, ahead, winner)
