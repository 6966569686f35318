"""Channels as the networks see them: in units where every noise power and power limit is 1."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Singles: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Samples:
    amplitudes: Singles
    """(N, K, K): sqrt(gains[k, j] p_max[j] / noise[k]), which is the paper's |h|."""
    weights: Singles
    """(N, K)"""
    limits: NDArray[np.float64]
    """(N, K), in the user's units: a total power and energy efficiency need them."""

    def __len__(self) -> int:
        return len(self.amplitudes)

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> "Samples":
        return Samples(self.amplitudes[rows], self.weights[rows], self.limits[rows])


@dataclass(frozen=True)
class Batch:
    """One step's samples. The last `len(labels)` count by their error, the others by their rate."""

    amplitudes: Singles
    weights: Singles
    labels: Singles
    """Fractions of the power limit."""
    label_weight: float = 1.0
    seed: int = 0
    """For whatever the network draws at random, such as dropout."""
    limits: NDArray[np.float64] | None = None
    """Of the samples that count by their rate. The plain sum rate needs none."""
