"""Choosing among the steps of a run, by the rate of the outputs that will be used."""

import math

from torch import nn

from powerproof.numerics.learners.architectures import mean_rate, predict
from powerproof.numerics.learners.samples import Samples
from powerproof.numerics.training.checkpoints import Tensors


class Validation:
    """Scores a network on held-out samples, and remembers the weights that did best."""

    def __init__(self, samples: Samples, *, on_off: bool = False) -> None:
        self._samples, self._on_off = samples, on_off
        self.best_rate = -math.inf
        self.best_weights: Tensors = {}

    def score(self, network: nn.Module) -> float:
        rate = mean_rate(self._samples, predict(network, self._samples, on_off=self._on_off))
        if rate > self.best_rate:
            self.best_rate = rate
            self.best_weights = {k: v.clone() for k, v in network.state_dict().items()}
        return rate
