"""The networks of Song's theory: linear and pyramidal, without biases, with losses in nats.

As in `formulas`, the same lines run on floats, torch tensors, sympy and the engine's terms.
"""

from powerproof.numerics.networks.activations import Activation, Identity, Sigmoid, SmoothLeakyRelu
from powerproof.numerics.networks.descent import Trajectory, descend, on_torch, train
from powerproof.numerics.networks.functions import NUMPY, Functions
from powerproof.numerics.networks.model import Network, Weights, features, squared_norm
from powerproof.numerics.networks.objectives import Objective, Supervised, Unsupervised

__all__ = [
    "NUMPY",
    "Activation",
    "Functions",
    "Identity",
    "Network",
    "Objective",
    "Sigmoid",
    "SmoothLeakyRelu",
    "Supervised",
    "Trajectory",
    "Unsupervised",
    "Weights",
    "descend",
    "features",
    "on_torch",
    "squared_norm",
    "train",
]
