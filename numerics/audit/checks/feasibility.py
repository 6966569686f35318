"""Whether powers keep to 0 <= p <= p_max."""

from dataclasses import dataclass

import numpy as np

from powerproof.numerics.audit.phrases import listed
from powerproof.numerics.instances import Floats, Instances
from powerproof.plurals import counted

ROUNDING = 1e-6
"""The share of a limit that is forgiven: a few units in the last place of single precision."""

SHORT_DECIMALS = 1e-4
VIOLATIONS_LISTED = 10


@dataclass(frozen=True)
class Violation:
    sample: int
    user: int
    power: float
    p_max: float
    excess: float
    """How far the power is above the limit or below zero."""


@dataclass(frozen=True)
class Feasibility:
    infeasible_samples: int
    worst: list[Violation]
    """The largest violation in each of the worst samples."""

    def warning(self, samples: int) -> str:
        first = self.worst[0]
        where = "below zero" if first.power < 0 else f"above its limit of {first.p_max:.7g}"
        text = (
            f"Infeasible: the powers break the limits in {self.infeasible_samples:,} of "
            f"{counted(samples, 'sample')} (worst first: {listed(v.sample for v in self.worst)}). "
            f"In sample {first.sample}, user {first.user} has {first.power:.7g}, which is "
            f"{first.excess:.3g} {where}."
        )
        if first.excess <= SHORT_DECIMALS * first.p_max:
            text += " So small an excess suggests that the file was saved with too few digits."
        return text


def excesses(batch: Instances, powers: Floats) -> Floats:
    """(N, K) distances from the limits, and zero within rounding of them."""
    outside = np.maximum(powers - batch.p_max, -powers)
    return np.where(outside > ROUNDING * batch.p_max, outside, 0.0)


def check_feasibility(batch: Instances, powers: Floats) -> Feasibility:
    excess = excesses(batch, powers)
    largest, users = excess.max(-1), excess.argmax(-1)
    count = int(np.count_nonzero(largest))
    worst = np.argsort(-largest, kind="stable")[: min(count, VIOLATIONS_LISTED)]
    return Feasibility(
        count,
        [
            Violation(
                int(n), int(k), *(float(each[n, k]) for each in (powers, batch.p_max, excess))
            )
            for n, k in zip(worst, users[worst], strict=True)
        ],
    )
