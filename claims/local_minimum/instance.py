"""The channels on which Claim 1 is shown, and its two solutions."""

import numpy as np

from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import features
from powerproof.proofs import PROOFS

IN_COQ = PROOFS / "Song/Claim1/Proofs.v"
AMPLITUDES = np.array([[[1, 10], [10, 2]], [[2, 10], [10, 1]]])
TRUE_LABELS = np.array([[0, 1], [1, 0]])
"""(5)"""
TRAPPED = np.array([[1, 0], [1, 0]])
"""(6)"""


def gram(amplitudes: Array) -> Array:
    return features(amplitudes) @ features(amplitudes).T


def fitting(amplitudes: Array, outputs: Array) -> Array:
    """The shortest weights that give these outputs on two linearly independent samples."""
    (a, b), (c, d) = gram(amplitudes)
    return features(amplitudes).T @ np.array([[d, -b], [-c, a]]) @ outputs / (a * d - b * c)
