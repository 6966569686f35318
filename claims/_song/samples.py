"""Random pyramidal networks on random channels, and their derivatives by autograd."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from powerproof.numerics import solvers, strategies
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import (
    Network,
    Sigmoid,
    SmoothLeakyRelu,
    Supervised,
    Unsupervised,
    Weights,
    squared_norm,
)
from powerproof.numerics.networks.initialisation import lecun
from powerproof.numerics.networks.smoothness import Bounds

NETWORKS = "K = 2 or 3, up to 4 samples, 3 or 4 layers"
ANY_NETWORK = "any K, N, widths and depth"


@dataclass(frozen=True)
class Sample:
    """A network that meets Assumptions 1 and 2, and its data."""

    gains: Floats
    widths: tuple[int, ...]
    activation: SmoothLeakyRelu
    scale: float
    seed: int

    @property
    def amplitudes(self) -> Floats:
        return np.sqrt(self.gains)

    @property
    def labels(self) -> Floats:
        """The best on/off powers, which for two users are optimal."""
        return np.asarray(solvers.exhaustive_on_off(self.gains).powers)

    def weights(self, draw: int = 0) -> list[Floats]:
        rng = np.random.default_rng([self.seed, draw])
        return [self.scale * layer for layer in lecun(self.widths, rng)]

    def pair(self, spread: float) -> tuple[Weights, Weights, Bounds, float]:
        """Two sets of weights, the bounds that cover both, and how far apart they are."""
        a = self.weights()
        b = [layer + spread * move for layer, move in zip(a, self.weights(draw=1), strict=True)]
        norms = [float(np.linalg.svdvals(np.stack(both)).max()) for both in zip(a, b, strict=True)]
        return a, b, Bounds(self.amplitudes, norms, self.activation.beta), distance(a, b)

    def supervised(self) -> Supervised:
        return Supervised(Network(self.activation), self.amplitudes, self.labels)

    def unsupervised(self, objective: type[Unsupervised] = Unsupervised) -> Unsupervised:
        return objective(Network(self.activation, Sigmoid()), self.amplitudes)


def networks(
    channels: Callable[..., strategies.Arrays] = strategies.well_scaled_channels,
    users: strategies.Size = (2, 3),
    samples: strategies.Size = (1, 4),
) -> st.SearchStrategy[Sample]:
    def around(gains: Floats) -> st.SearchStrategy[Sample]:
        count, k = gains.shape[:2]
        tapering = st.lists(st.integers(k, k + 3), min_size=1, max_size=2)
        return st.builds(
            Sample,
            st.just(gains),
            st.builds(
                lambda wide, rest: (k * k, wide, *sorted(rest, reverse=True), k),
                st.integers(count, count + 4),
                tapering,
            ),
            st.builds(SmoothLeakyRelu, st.floats(0.1, 0.9), st.floats(0.2, 5)),
            st.sampled_from([1.0, 0.3, 2.0]),
            st.integers(0, 2**32 - 1),
        )

    return channels(users, samples).flatmap(around)


def distance(a: Weights, b: Weights) -> float:
    return math.sqrt(squared_norm([u - v for u, v in zip(a, b, strict=True)]))


def autograd(function: Callable[[list[Any]], Any], weights: Weights) -> list[Floats]:
    """Torch's derivative of `function` in each layer: the output's axes, then the layer's."""
    import torch

    layers = tuple(torch.tensor(layer) for layer in weights)
    found = torch.autograd.functional.jacobian(lambda *w: function(list(w)), layers)
    return [derivative.numpy() for derivative in found]
