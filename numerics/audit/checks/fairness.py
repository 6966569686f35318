"""How the rate is shared between users."""

from dataclasses import dataclass

import numpy as np

from powerproof.numerics.audit.phrases import Scale, listed, percent
from powerproof.numerics.audit.problems import Problem
from powerproof.numerics.instances import Floats

SERVED = 0.01
"""A user is served in a sample when it has over this share of the highest rate there."""

OFTEN = 0.05


@dataclass(frozen=True)
class Fairness:
    user_rates: list[float]
    """Each user's mean rate, without weights."""
    served: list[float]
    """The share of samples in which each user is served."""
    jain_of_means: float | None
    """Jain's index of `user_rates`: 1 for equal rates, 1/K when one user has it all.

    It is undefined, and None, when every rate is zero.
    """
    jain_per_sample: float | None
    """The mean of the index within each sample, over the samples in which it is defined."""

    def sentences(self, best: "Fairness", scale: Scale) -> list[str]:
        if self.jain_of_means is None:
            return ["No user has any rate, so Jain's fairness index is undefined."]
        rivals = (
            "no rate"
            if best.jain_of_means is None
            else f"{best.jain_of_means:.2f} and {best.jain_per_sample:.2f}"
        )
        return [
            f"Users' mean rates run from {scale.number(min(self.user_rates))} to "
            f"{scale.amount(max(self.user_rates))}. Jain's fairness index is "
            f"{self.jain_of_means:.2f} for those means and {self.jain_per_sample:.2f} within a "
            f"sample; the best points found have {rivals}.",
            *self.never_served(best),
        ]

    def never_served(self, best: "Fairness") -> list[str]:
        starved = np.flatnonzero((np.array(self.served) == 0) & (np.array(best.served) >= OFTEN))
        if not len(starved) or self.jain_of_means is None:
            return []
        least, several = min(best.served[user] for user in starved), len(starved) > 1
        return [
            f"Never served: user{'s' * several} {listed(starved)} (under {percent(SERVED)} of the "
            f"highest rate in every sample). The best points serve {'each' if several else 'it'} "
            f"in {'at least ' * (several and least < 1)}{percent(least)} of samples."
        ]


def measure_fairness(problem: Problem, powers: Floats) -> Fairness:
    rates = problem.link_rates(powers)
    return Fairness(
        user_rates=rates.mean(0).tolist(),
        served=(rates > SERVED * rates.max(-1, keepdims=True)).mean(0).tolist(),
        jain_of_means=_mean_jain_index(rates.mean(0, keepdims=True)),
        jain_per_sample=_mean_jain_index(rates),
    )


def _mean_jain_index(rates: Floats) -> float | None:
    """Over the rows that are not all zero."""
    rates = rates[rates.any(-1)]
    if not len(rates):
        return None
    # The squares of tiny rates would round to zero.
    shares = rates / rates.max(-1, keepdims=True)
    return float((shares.mean(-1) ** 2 / (shares**2).mean(-1)).mean())
