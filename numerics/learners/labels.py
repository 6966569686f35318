"""Labels for the supervised and semi-supervised learners."""

from typing import Literal, TypeAlias

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers import wmmse

Source: TypeAlias = Literal["wmmse", "graph", "optimum"]
"""The paper's low quality, the paper's high quality, or the certified optimum."""

WMMSE_STEPS = 100
LEVELS = 4096


def wmmse_labels(gains: Floats, weights: Floats, start: Floats | None = None) -> Floats:
    """WMMSE from `start` or from full power, where every noise power and power limit is 1.

    A fixed number of steps, because stop rules quit on the plateau that strong interference has
    near full power. Rounded, so that the last bits of the solver do not reach a training run.
    """
    powers = wmmse(gains, weights=weights, start=start, tol=0, max_iter=WMMSE_STEPS).powers
    return np.asarray(np.round(powers * LEVELS) / LEVELS)
