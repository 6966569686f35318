"""Fitting labels to machine precision, which gradient descent would take too long to do."""

from collections.abc import Iterator

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.networks.kronecker import jacobian, vec
from powerproof.numerics.networks.model import Weights
from powerproof.numerics.networks.objectives import Supervised

_HALVINGS = 30


def gauss_newton(objective: Supervised, weights: Weights, steps: int) -> Iterator[list[Floats]]:
    """Up to `steps` damped Gauss-Newton iterates, ending early once the loss stops falling."""
    ends = np.cumsum([layer.size for layer in weights])[:-1]
    for _ in range(steps):
        error, loss = vec(objective.powers(weights) - objective.labels), objective.loss(weights)
        move = np.linalg.lstsq(jacobian(objective.network, weights, objective.amplitudes), error)[0]
        for halvings in range(_HALVINGS):
            pieces = zip(weights, np.split(move / 2**halvings, ends), strict=True)
            trial = [layer - piece.reshape(layer.shape, order="F") for layer, piece in pieces]
            if objective.loss(trial) < loss:
                break
        else:
            return
        weights = trial
        yield trial
