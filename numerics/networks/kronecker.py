"""The Kronecker forms of Song's Lemmas 1 and 4, on numpy arrays of any dtype.

Layers count from 1, as in the paper.
"""

import numpy as np

from powerproof.numerics.formulas import Array
from powerproof.numerics.networks.model import Network, Weights


def vec(matrix: Array) -> Array:
    """The columns, one after another."""
    return matrix.T.reshape(-1)


def gradient_matrix(network: Network, weights: Weights, amplitudes: Array, layer: int) -> Array:
    """The matrix that takes vec(df/dp) to vec(df/dW_layer). For layer 2 this is A of (13).

    It is (I x F_{l-1}^T) prod_{q>l} Sigma_{q-1} (W_q x I) Sigma_L, where x is Kronecker's product.
    """
    outputs, sigma = _outputs_and_sigmas(network, weights, amplitudes)
    product = np.kron(_eye(weights[layer - 1].shape[1]), outputs[layer - 1].T)
    for q in range(layer + 1, len(weights) + 1):
        product = (product * sigma[q - 1]) @ np.kron(weights[q - 1], _eye(len(amplitudes)))
    return product * sigma[len(weights)]


def layer_jacobian(network: Network, weights: Weights, amplitudes: Array, layer: int) -> Array:
    """d vec(F_L) / d vec(W_layer), multiplied out in the order of Lemma 1's second formula."""
    outputs, sigma = _outputs_and_sigmas(network, weights, amplitudes)
    depth = len(weights)
    product = np.diag(sigma[depth])
    for q in range(depth - layer):
        across = np.kron(weights[depth - q - 1].T, _eye(len(amplitudes)))
        product = (product @ across) * sigma[depth - q - 1]
    return product @ np.kron(_eye(weights[layer - 1].shape[1]), outputs[layer - 1])


def jacobian(network: Network, weights: Weights, amplitudes: Array) -> Array:
    """Song's (38): the layers' Jacobians side by side."""
    layers = range(1, len(weights) + 1)
    return np.hstack([layer_jacobian(network, weights, amplitudes, layer) for layer in layers])


def _outputs_and_sigmas(
    network: Network, weights: Weights, amplitudes: Array
) -> tuple[list[Array], dict[int, Array]]:
    outputs = network.outputs(weights, amplitudes)
    slopes = enumerate(network.slopes(weights, outputs), start=1)
    return outputs, {q: vec(np.broadcast_to(slope, outputs[q].shape)) for q, slope in slopes}


def _eye(size: int) -> Array:
    # Integers, so that no float enters an exact product.
    return np.eye(size, dtype=int)
