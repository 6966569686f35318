"""How far a policy is from the optimum, and how it fares against its rivals, all in merit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.audit.phrases import Scale, percent
from powerproof.numerics.audit.problems import NEGLIGIBLE
from powerproof.numerics.audit.yardsticks import BracketedOptimum
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import Range, mean_interval

QUANTILES = {"median": 0.5, "90%": 0.9, "99%": 0.99, "largest": 1.0}
WORST_LISTED = 5


@dataclass(frozen=True)
class Shortfall:
    sample: int
    rate: float
    """The weighted sum rate, whatever the objective."""
    merit: float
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
    share_of_best_found: float
    """The high end of `share_of_optimum`."""
    quantiles: dict[str, Range]
    worst: list[Shortfall]


@dataclass(frozen=True)
class HeadToHead:
    rival: str
    advantage: float
    """The rival's mean merit less the policy's."""
    interval: Range | None
    """At 95%, paired by channel."""
    rival_ahead: float
    """The share of samples."""
    winner: Literal["rival", "policy"] | None

    def sentence(self, rival: str, policy: str, scale: Scale) -> str:
        interval = f" (95% interval {scale.number(self.interval)})" if self.interval else ""
        return (
            f"{rival} beats {policy} by {scale.amount(self.advantage)} on average{interval}, "
            f"and leads on {percent(self.rival_ahead)} of channels."
        )


def gaps(merit: Floats, optimum: BracketedOptimum) -> tuple[Floats, Floats]:
    """To the best point and to the bound. Forgiven rounding must not make either negative."""
    return (optimum.best.merit - merit).clip(min=0), (optimum.upper - merit).clip(min=0)


def measure_gap(
    merit: Floats, rate: Floats, optimum: BracketedOptimum, numbers: NDArray[np.intp]
) -> OptimalityGap:
    lower, upper = optimum.best.merit, optimum.upper
    least, most = gaps(merit, optimum)
    below, above = mean_interval(least), mean_interval(most)
    worst = np.argsort(-least, kind="stable")[:WORST_LISTED]
    share = share_of_optimum(merit, optimum)
    return OptimalityGap(
        mean=Range(float(least.mean()), float(most.mean())),
        interval=Range(max(below.low, 0.0), above.high) if below and above else None,
        share_of_optimum=share,
        share_of_best_found=share.high,
        quantiles={
            name: Range(float(np.quantile(least, level)), float(np.quantile(most, level)))
            for name, level in QUANTILES.items()
        },
        worst=[
            Shortfall(
                int(numbers[n]),
                float(rate[n]),
                float(merit[n]),
                Range(float(lower[n]), float(upper[n])),
                Range(float(least[n]), float(most[n])),
            )
            for n in worst
            if least[n] > NEGLIGIBLE * lower[n]
        ],
    )


def share_of_optimum(merit: Floats, optimum: BracketedOptimum) -> Range:
    """The ratio of the means. Where no powers earn anything, all are optimal."""
    ends = optimum.upper.sum(), optimum.best.merit.sum()
    return Range(*(min(float(merit.sum() / end), 1.0) if end else 1.0 for end in ends))


def compare(merit: Floats, rival: str, rival_merit: Floats) -> HeadToHead:
    difference = rival_merit - merit
    interval = mean_interval(difference)
    margin = NEGLIGIBLE * merit.mean()
    winner: Literal["rival", "policy"] | None = None
    if interval and interval.low > margin:
        winner = "rival"
    elif interval and interval.high < -margin:
        winner = "policy"
    ahead = float((difference > NEGLIGIBLE * merit).mean())
    return HeadToHead(rival, float(difference.mean()), interval, ahead, winner)
