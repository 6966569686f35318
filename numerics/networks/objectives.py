"""Song's two training objectives, summed over the samples, with noise 1 and equal weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks.model import Network, Weights


@dataclass(frozen=True)
class Objective(ABC):
    """The loss of a `Network` on fixed (N, K, K) amplitudes: `Supervised` or `Unsupervised`.

    For a loss of your own, subclass it and write `of_powers` and `power_gradient`.
    """

    network: Network
    amplitudes: Array
    """|h|, of shape (N, K, K), receiver first."""

    @abstractmethod
    def of_powers(self, powers: Array) -> Array:
        """The loss of the (N, K) outputs."""

    @abstractmethod
    def power_gradient(self, powers: Array) -> Array:
        """The derivative of `of_powers`."""

    def powers(self, weights: Weights) -> Array:
        """The network's (N, K) outputs with these weights."""
        return self.network.powers(weights, self.amplitudes)

    def loss(self, weights: Weights) -> Array:
        """The loss with these weights, summed over the samples."""
        return self.of_powers(self.powers(weights))

    def gradient(self, weights: Weights) -> list[Array]:
        """The derivative of `loss` in each layer's weights, by backpropagation."""
        outputs = self.network.outputs(weights, self.amplitudes)
        return self.network.backpropagate(weights, outputs, self.power_gradient(outputs[-1]))


@dataclass(frozen=True)
class Supervised(Objective):
    """Song's (3): the squared error of a network's outputs against (N, K) `labels`.

    >>> import numpy as np
    >>> objective = Supervised(Network(), np.ones((1, 2, 2)), labels=np.array([[1, 0]]))
    >>> print(objective.loss([np.zeros((4, 2))]))
    1.0
    """

    labels: Array

    def of_powers(self, powers: Array) -> Array:
        return ((powers - self.labels) ** 2).sum((-2, -1))

    def power_gradient(self, powers: Array) -> Array:
        return 2 * (powers - self.labels)


@dataclass(frozen=True)
class Unsupervised(Objective):
    """Song's (4): minus the sum rate of a network's outputs, in nats, with noise 1.

    >>> import numpy as np
    >>> objective = Unsupervised(Network(), amplitudes=np.ones((1, 1, 1)))
    >>> print(objective.loss([np.ones((1, 1))]).round(4))
    -0.6931
    """

    @property
    def gains(self) -> Array:
        return self.amplitudes**2

    def of_powers(self, powers: Array) -> Array:
        return -formulas.sum_rate(self.gains, powers, log1p=self.network.functions.log1p).sum(-1)

    def power_gradient(self, powers: Array) -> Array:
        return -formulas.rate_gradient(self.gains, powers)
