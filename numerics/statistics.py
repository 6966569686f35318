"""Intervals and tests, for values that are independent draws."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, stdtrit

from powerproof.numerics.instances import Floats

CONFIDENCE = 0.95


class Range(NamedTuple):
    low: float
    high: float


def student_margin(values: Floats, confidence: float = CONFIDENCE) -> Any:
    """Half the width of the two-sided interval for the mean along the first axis."""
    count = len(values)
    # Measured from one of the values, so that equal ones give exactly zero.
    deviation = (values - values[0]).std(0, ddof=1)
    return stdtrit(count - 1, (1 + confidence) / 2) * deviation / math.sqrt(count)


def mean_interval(values: Floats, confidence: float = CONFIDENCE) -> Range | None:
    """Student's two-sided interval. One sample gives none."""
    if len(values) < 2:
        return None
    margin = student_margin(values, confidence)
    return Range(float(values.mean() - margin), float(values.mean() + margin))


def mean_is_positive(values: Floats, level: float) -> bool:
    """Student's one-sided test."""
    interval = mean_interval(values, 1 - 2 * level)
    return interval is not None and interval.low > 0


def holds_more_often(one: NDArray[Any], other: NDArray[Any], level: float) -> bool:
    """McNemar's exact one-sided test, on the samples where just one of the two holds."""
    wins, losses = np.count_nonzero(one & ~other), np.count_nonzero(other & ~one)
    return bool(wins > 0 and bdtrc(wins - 1, wins + losses, 0.5) < level)
