"""The constants of Song's Lemma 2, and the Lipschitz constants of both losses that follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.networks.model import Weights

SIGMOID_CURVATURE = 1 / (6 * math.sqrt(3))
"""The paper's beta': the largest second derivative of the sigmoid."""


def rate_curvature(gains: Floats, least_interference: float = 1) -> float:
    """A bound on the norm of the Hessian of each sample's sum rate in nats.

    The Hessian is a difference of two positive semidefinite matrices, and the trace of each is at
    most the sum of the squared gains over the squared interference, noise included.
    """
    return float((gains**2).sum((-2, -1)).max() / least_interference**2)


@dataclass(frozen=True)
class Bounds:
    """Bounds for all weights whose layers have spectral norms of at most `norms`."""

    amplitudes: Floats
    norms: Sequence[float]
    beta: float

    @classmethod
    def around(cls, amplitudes: Floats, weights: Weights, radius: float, beta: float) -> "Bounds":
        return cls(amplitudes, [np.linalg.norm(layer, 2) + radius for layer in weights], beta)

    @property
    def data(self) -> float:
        return float(np.linalg.norm(self.amplitudes))

    @property
    def depth(self) -> int:
        return len(self.norms)

    def hidden_output(self, layer: int) -> float:
        """(39): the Frobenius norm of F_layer."""
        return self.data * math.prod(self.norms[:layer])

    def layer_jacobian(self, layer: int) -> float:
        """(40): the norm of the Jacobian in W_layer."""
        return self.data * math.prod([*self.norms[: layer - 1], *self.norms[layer:]])

    @property
    def jacobian(self) -> float:
        """C_1 of Step 1.1."""
        return sum(self.layer_jacobian(layer) for layer in range(1, self.depth + 1))

    @property
    def output_lipschitz(self) -> float:
        """(41), for a sigmoid output."""
        entries = math.prod(self.amplitudes.shape[:2])
        spread = math.prod(self.norms) / min(self.norms)
        return math.sqrt(self.depth * entries) / 4 * self.data * spread

    @property
    def layer_jacobian_lipschitz(self) -> float:
        """(42). Its last term pays for the sigmoid, so it covers a linear output too."""
        reach = self.data * math.prod(max(1, norm) for norm in self.norms)
        curvature = self.depth * self.beta + SIGMOID_CURVATURE
        return math.sqrt(self.depth) * reach * (1 + curvature * reach)

    @property
    def jacobian_lipschitz(self) -> float:
        """C_2 of (48), with the factor L that (47) drops."""
        return self.depth * self.layer_jacobian_lipschitz

    def unsupervised_lipschitz(self) -> float:
        """C_1 C_4 + C_2 C_3, with the whole Hessian of the rate in C_4."""
        gains = self.amplitudes**2
        c_3 = float(np.linalg.norm(gains.sum(-2)))
        c_4 = rate_curvature(gains) * self.output_lipschitz
        return self.jacobian * c_4 + self.jacobian_lipschitz * c_3

    def supervised_lipschitz(self, labels: Floats) -> float:
        """Q_0 of (58), by the same split as (46)."""
        residual = self.hidden_output(self.depth) + float(np.linalg.norm(labels))
        return 2 * self.jacobian**2 + 2 * self.jacobian_lipschitz * residual
