"""Choosing among the steps of a run, by the value of the outputs that will be used."""

import math
from collections.abc import Callable

import numpy as np
from torch import nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.architectures import predict
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.training.checkpoints import Tensors


def mean_rate(samples: Samples, fractions: Singles) -> float:
    """In bit/s/Hz."""
    gains = np.square(samples.amplitudes)
    nats = formulas.sum_rate(gains, fractions, 1, samples.weights, log1p=np.log1p)
    return float(nats.mean(dtype=np.float64) / np.log(2))


class Validation:
    """Scores a network's outputs on held-out samples, and remembers the weights that did best."""

    def __init__(
        self,
        samples: Samples,
        measure: Callable[[Samples, Singles], float] = mean_rate,
        column: str = "validation_rate",
    ) -> None:
        self._samples, self._measure, self.column = samples, measure, column
        self.best_value = -math.inf
        self.best_weights: Tensors = {}

    def score(self, network: nn.Module) -> float:
        value = self._measure(self._samples, predict(network, self._samples))
        if value > self.best_value:
            self.best_value = value
            self.best_weights = {k: v.clone() for k, v in network.state_dict().items()}
        return value
