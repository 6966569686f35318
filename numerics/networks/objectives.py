"""Song's two training objectives, summed over the samples, with noise 1 and equal weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks.model import Network, Weights


@dataclass(frozen=True)
class Objective(ABC):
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
        return self.network.powers(weights, self.amplitudes)

    def loss(self, weights: Weights) -> Array:
        return self.of_powers(self.powers(weights))

    def gradient(self, weights: Weights) -> list[Array]:
        outputs = self.network.outputs(weights, self.amplitudes)
        return self.network.backpropagate(weights, outputs, self.power_gradient(outputs[-1]))


@dataclass(frozen=True)
class Supervised(Objective):
    """The squared error (3)."""

    labels: Array

    def of_powers(self, powers: Array) -> Array:
        return ((powers - self.labels) ** 2).sum((-2, -1))

    def power_gradient(self, powers: Array) -> Array:
        return 2 * (powers - self.labels)


@dataclass(frozen=True)
class Unsupervised(Objective):
    """Minus the sum rate (4), in nats."""

    @property
    def gains(self) -> Array:
        return self.amplitudes**2

    def of_powers(self, powers: Array) -> Array:
        return -formulas.sum_rate(self.gains, powers, log1p=self.network.functions.log1p).sum(-1)

    def power_gradient(self, powers: Array) -> Array:
        return -formulas.rate_gradient(self.gains, powers)
