"""Song's fully connected network (8), forwards and backwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from powerproof.numerics.formulas import Array
from powerproof.numerics.networks.activations import IDENTITY, Activation
from powerproof.numerics.networks.functions import NUMPY, Functions

Weights: TypeAlias = Sequence[Array]
"""W_1 to W_L, where W_l has shape (n_{l-1}, n_l), n_0 = K^2 and n_L = K."""


def features(amplitudes: Array) -> Array:
    """One row (|h11|, |h12|, ..., |hKK|) for each of the (N, K, K) samples.

    >>> import numpy as np
    >>> features(np.array([[[1, 2], [3, 4]]])).tolist()
    [[1, 2, 3, 4]]
    """
    return amplitudes.reshape(*amplitudes.shape[:-2], -1)


def squared_norm(arrays: Sequence[Array]) -> Array:
    """The sum of the squares of all entries: `squared_norm(objective.gradient(w))`."""
    return sum((array**2).sum() for array in arrays)


@dataclass(frozen=True)
class Network:
    """Song's fully connected network (8), which has no biases. It does not hold its weights.

    `hidden` is the activation of every layer but the last, and `output` that of the last. The
    weights that you pass set the depth and widths. With one layer, the default is the linear
    network of Claim 1. Leading axes on weights and amplitudes run many networks at once.

    >>> import numpy as np
    >>> Network(output=Sigmoid()).powers([np.zeros((4, 2))], np.ones((1, 2, 2))).tolist()
    [[0.5, 0.5]]
    """

    hidden: Activation = IDENTITY
    output: Activation = IDENTITY
    functions: Functions = NUMPY

    def outputs(self, weights: Weights, amplitudes: Array) -> list[Array]:
        """F_0 to F_L."""
        outputs = [features(amplitudes)]
        for activation, layer in zip(self._activations(weights), weights, strict=True):
            outputs.append(activation.value(outputs[-1] @ layer, self.functions))
        return outputs

    def powers(self, weights: Weights, amplitudes: Array) -> Array:
        """F_L, of shape (N, K)."""
        return self.outputs(weights, amplitudes)[-1]

    def slopes(self, weights: Weights, outputs: Sequence[Array]) -> list[Array]:
        """The diagonals of Sigma_1 to Sigma_L, each broadcasting against its layer's output."""
        layers = zip(self._activations(weights), outputs[:-1], weights, strict=True)
        return [activation.slope(f @ w, self.functions) for activation, f, w in layers]

    def backpropagate(
        self, weights: Weights, outputs: Sequence[Array], upstream: Array
    ) -> list[Array]:
        """The gradient in each W_l of a loss whose gradient in the powers is `upstream`."""
        slopes = self.slopes(weights, outputs)
        gradients = []
        for layer in reversed(range(len(weights))):
            upstream = upstream * slopes[layer]
            gradients.append(outputs[layer].mT @ upstream)
            if layer:
                upstream = upstream @ weights[layer].mT
        return gradients[::-1]

    def _activations(self, weights: Weights) -> list[Activation]:
        return [self.hidden] * (len(weights) - 1) + [self.output]
