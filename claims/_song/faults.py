"""Realistic slips, to plant in place of the real formulas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from powerproof.claims._song.any_size import Links
from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Supervised, Unsupervised


def transposed(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, reading its gains transmitter first."""
    return lambda gains, *rest, **options: function(gains.mT, *rest, **options)


def selfish_gradient(gains: Array, powers: Array, noise: Array = 1, weights: Array = 1) -> Array:
    """Each user forgets the harm that it does to the others."""
    signal, interference = formulas.signal_and_interference(gains, powers, noise)
    return weights * formulas.split_gains(gains)[0] / (signal + interference)


class SelfishLinks(Links):
    def slope(self, j: Any) -> Any:
        return self.w[j] * self.g[j, j] / (self.signal(j) + self.interference(j))


class HalvedGradient(Supervised):
    def power_gradient(self, powers: Array) -> Array:
        return powers - self.labels


class QuarticLoss(Supervised):
    def of_powers(self, powers: Array) -> Array:
        return ((powers - self.labels) ** 4).sum((-2, -1))

    def power_gradient(self, powers: Array) -> Array:
        return 4 * (powers - self.labels) ** 3


class FlippedGradient(Unsupervised):
    def power_gradient(self, powers: Array) -> Array:
        return -super().power_gradient(powers)


@dataclass(frozen=True)
class AmplitudesAsGains(Unsupervised):
    @property
    def gains(self) -> Array:
        return self.amplitudes
