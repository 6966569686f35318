"""Activations, each with its derivative worked out by hand."""

from dataclasses import dataclass
from typing import Any, Protocol

from powerproof.numerics.formulas import Array
from powerproof.numerics.networks.functions import Functions


class Activation(Protocol):
    """A function that a layer applies to each entry, with its derivative, such as `Sigmoid()`.

    Any object with the methods `value` and `slope` will do. They take exp, erf and the like from
    `functions`, so that they run on every kind of number.
    """

    def value(self, x: Array, functions: Functions) -> Array: ...

    def slope(self, x: Array, functions: Functions) -> Array: ...


@dataclass(frozen=True)
class Identity:
    """The activation that changes nothing, as in `Network(hidden=Identity())`.

    It meets Song's Assumption 2 for every gamma and beta, and keeps witnesses rational.
    """

    def value(self, x: Array, functions: Functions) -> Array:
        return x

    def slope(self, x: Array, functions: Functions) -> Array:
        return 1


IDENTITY = Identity()


@dataclass(frozen=True)
class Sigmoid:
    """1 / (1 + exp(-x)): Song's output layer (10), for a power limit of 1.

    >>> network = Network(output=Sigmoid())
    """

    def value(self, x: Array, functions: Functions) -> Array:
        return functions.logistic(x)

    def slope(self, x: Array, functions: Functions) -> Array:
        power = functions.logistic(x)
        return power * (1 - power)


SIGMOID = Sigmoid()


@dataclass(frozen=True)
class SmoothLeakyRelu:
    """A leaky ReLU blurred by a Gaussian, which meets Song's Assumption 2.

    Its slope rises from `gamma` to 1 along a normal distribution function, at rate `beta` at most.
    For exact arithmetic, give both as exact numbers.

    >>> network = Network(hidden=SmoothLeakyRelu(gamma=0.5, beta=1))
    """

    gamma: Any = 0.5
    beta: Any = 1

    def value(self, x: Array, functions: Functions) -> Array:
        height = (1 - self.gamma) ** 2 / (2 * self.beta * functions.root_pi**2)
        bump = functions.exp(-(self._standardised(x, functions) ** 2))
        return x * self.slope(x, functions) + (bump - 1) * height

    def slope(self, x: Array, functions: Functions) -> Array:
        risen = (1 + functions.erf(self._standardised(x, functions))) / 2
        return risen * (1 - self.gamma) + self.gamma

    def _standardised(self, x: Array, functions: Functions) -> Array:
        return x * (functions.root_pi * self.beta / (1 - self.gamma))
