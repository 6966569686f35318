"""The two datasets of Claim 4, on random networks and on one small exact network."""

from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st

from powerproof.claims._song.exact import LINEAR
from powerproof.claims._song.samples import Sample, networks
from powerproof.numerics import strategies
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Supervised, Weights, squared_norm
from powerproof.numerics.networks.kronecker import gradient_matrix
from powerproof.proofs import PROOFS
from powerproof.verify import exact

CLAIM_4 = PROOFS / "Song/Claim4/Proofs.v"

TWINS = exact([[[1, 10], [10, 2]]] * 2)
CONSISTENT = Supervised(LINEAR, TWINS, np.array([[0, 1], [0, 1]]))
CLASHING = Supervised(LINEAR, TWINS, np.array([[0, 1], [1, 0]]))


def a_matrix(objective: Supervised, weights: Weights) -> Array:
    """A of (13)."""
    return gradient_matrix(objective.network, weights, objective.amplitudes, layer=2)


def with_mean_label(objective: Supervised) -> Supervised:
    labels = objective.labels
    mean = (labels[:1] + labels[1:2]) / 2
    return replace(objective, labels=np.concatenate([mean, mean, labels[2:]]))


def floor(objective: Supervised, divisor: int = 2) -> Array:
    """Half the squared distance between the first two labels."""
    return squared_norm([objective.labels[0] - objective.labels[1]]) / divisor


@dataclass(frozen=True)
class Datasets:
    consistent: Supervised
    clashing: Supervised
    start: list[Floats]

    @property
    def eigenvalues(self) -> Floats:
        """Of A_0^T A_0, in rising order."""
        a = a_matrix(self.consistent, self.start)
        return np.linalg.eigvalsh(a.T @ a)


def datasets(x: Sample) -> Datasets:
    """Repeat the first sample, flip one power in its label, and shrink W_1 until |A_0| <= 1."""
    consistent = replace(x, gains=np.concatenate([x.gains[:1], x.gains])).supervised()
    labels = consistent.labels.copy()
    user = x.seed % labels.shape[1]
    labels[1, user] = 1 - labels[1, user]
    start = x.weights()
    while np.linalg.norm(a_matrix(consistent, start), 2) > 1:
        start[0] /= 2
    return Datasets(consistent, replace(consistent, labels=labels), start)


def random_networks() -> st.SearchStrategy[Sample]:
    """With a first layer that is still wide enough once a sample is repeated."""
    return networks(strategies.rayleigh_channels, samples=(1, 3)).map(
        lambda x: replace(x, widths=(x.widths[0], x.widths[1] + 1, *x.widths[2:]))
    )
