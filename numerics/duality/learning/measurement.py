"""The mean of f under a policy, on fresh channels, with what is needed to say how sure it is."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.duality.learning.survey import Survey
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import CONFIDENCE, student_margin
from powerproof.progress import progress

Act: TypeAlias = Callable[[Floats, np.random.Generator], Floats]

GROUPS = 40
"""Fresh samples come in this many equal groups, whose scatter gives the intervals."""

CHUNK = 4096


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.6g} [{self.low:.6g}, {self.high:.6g}]"


def estimate(draws: Floats, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of independent draws, with Student's interval."""
    mean, margin = float(draws.mean()), float(student_margin(draws, confidence))
    return Estimate(mean, mean - margin, mean + margin)


@dataclass(frozen=True)
class Measurement:
    means: Floats
    """(GROUPS, u) means of f."""
    samples: int
    deviation: Floats
    """The standard deviation of f in one channel."""
    downside: Floats
    """How far below its mean f may fall in a rare channel."""

    @property
    def mean(self) -> Floats:
        return np.asarray(self.means.mean(0))

    def joined(self, other: "Measurement") -> "Measurement":
        samples = self.samples + other.samples
        return Measurement(
            (self.samples * self.means + other.samples * other.means) / samples,
            samples,
            np.maximum(self.deviation, other.deviation),
            np.maximum(self.downside, other.downside),
        )


def require_enough(samples: int) -> None:
    if samples < 10 * GROUPS:
        raise InputError(f"the evaluation needs at least {10 * GROUPS} samples, not {samples}")


def measure(survey: Survey, act: Act, samples: int, rng: np.random.Generator) -> Measurement:
    """Run the policy on at least `samples` channels of the surveyed problem."""
    problem, size = survey.problem, math.ceil(samples / GROUPS)
    totals = np.zeros((GROUPS, len(survey.least)))
    variances, lows, highs = [], [], []
    with progress("evaluating", GROUPS * size) as advance:
        for total, start in itertools.product(totals, range(0, size, CHUNK)):
            h = problem.draw(rng, min(CHUNK, size - start))
            values = np.ascontiguousarray(problem.f(act(h, rng), h).T)
            total += values.sum(1)
            variances.append(values.var(1) * len(h))
            lows.append(values.min(1))
            highs.append(values.max(1))
            advance(len(h))
    mean, low, high = totals.mean(0) / size, np.min(lows, 0), np.max(highs, 0)
    # A failure that was never seen may still be as bad as the survey's worst. Where f did vary,
    # that is capped at the size of the mean, since the survey reaches absurd powers.
    unseen = np.minimum(mean - survey.least, np.where(low < high, np.abs(mean), math.inf))
    downside = np.maximum(mean - low, np.where(survey.varies, unseen, 0)).clip(0)
    deviation = np.sqrt(np.sum(variances, 0) / (GROUPS * size))
    return Measurement(totals / size, samples, deviation, downside)
