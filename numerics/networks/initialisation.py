"""Starting weights, and the quantities of Song's Assumption 3."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks.model import Weights
from powerproof.numerics.networks.objectives import Supervised

_MAX_DOUBLINGS = 60


@dataclass(frozen=True)
class InitialConditions:
    """What Assumption 3 reads off the data and the starting weights, in floats or exact numbers."""

    gamma: Any
    largest: Sequence[Any]
    """The largest singular value of each of W_1 to W_L."""
    smallest: Sequence[Any]
    """The smallest singular value of each."""
    lambda_f: Any
    """The smallest singular value of F_1."""
    data_norm: Any
    data_frobenius: Any
    root_loss: Any

    def __post_init__(self) -> None:
        if len(self.largest) < 3:
            raise InputError(f"Assumption 3 needs at least 3 layers, not {len(self.largest)}")

    @property
    def alpha0(self) -> Any:
        """The rate constant under (44)."""
        per_layer = (self.gamma**2 / 4) ** len(self.largest)
        return 4 / self.gamma**4 * per_layer * (self.lambda_f * math.prod(self.smallest[2:])) ** 2

    def margins(
        self, maximum: Callable[[Any, Any], Any] = max, minimum: Callable[[Any, Any], Any] = min
    ) -> tuple[Any, Any]:
        """Left side over right side, for the two inequalities. Each must be at least 1."""
        bar_1, bar_2 = (2 * (1 + norm) / 3 for norm in self.largest[:2])
        bars, lows = self.largest[2:], self.smallest[2:]
        common = (
            (self.gamma**4 / 3 * (6 / self.gamma**2) ** len(self.largest))
            * (self.data_frobenius * self.root_loss)
            * (math.prod(bars) / math.prod(lows) ** 2)
        )
        weakest = reduce(minimum, [low * bar for low, bar in zip(lows, bars, strict=True)])
        first = common * reduce(maximum, [2 * bar_1 * bar_2 / weakest, bar_1, bar_2])
        second = 2 * common * self.data_norm * bar_2
        return self.lambda_f**2 / first, self.lambda_f**3 / second


def initial_conditions(objective: Supervised, weights: Weights, gamma: float) -> InitialConditions:
    """Measure the quantities of Song's Assumption 3 at these weights, in floating point.

    `gamma` is the least slope of the activation. The assumption holds if
    `min(initial_conditions(objective, weights, gamma).margins()) >= 1`.
    """
    data, first = objective.network.outputs(weights, objective.amplitudes)[:2]
    spectra = [np.linalg.svdvals(layer) for layer in weights]
    return InitialConditions(
        gamma,
        largest=[spectrum[0] for spectrum in spectra],
        smallest=[spectrum[-1] for spectrum in spectra],
        lambda_f=np.linalg.svdvals(first)[-1],
        data_norm=np.linalg.norm(data, 2),
        data_frobenius=np.linalg.norm(data),
        root_loss=math.sqrt(objective.loss(weights)),
    )


def lecun(widths: Sequence[int], rng: np.random.Generator) -> list[Floats]:
    """Normal weights with variance 1 / fan-in."""
    return [rng.normal(0, 1 / math.sqrt(n), (n, m)) for n, m in pairwise(widths)]


def meeting_assumption_3(
    objective: Supervised, widths: Sequence[int], gamma: float, rng: np.random.Generator
) -> list[Floats]:
    """Starting weights that meet Song's Assumption 3, for an activation of least slope `gamma`.

    `widths` runs from the K^2 inputs to the K outputs, as in [4, 8, 2, 2]. W_1 is random, W_2 = 0,
    and later layers are c I, with c doubled until the assumption holds. With W_2 = 0 the starting
    loss does not depend on c, and both margins grow with c.
    """
    first, second, *later = lecun(widths, rng)
    for doublings in range(_MAX_DOUBLINGS):
        weights = [first, 0 * second, *(2.0**doublings * np.eye(*w.shape) for w in later)]
        if min(initial_conditions(objective, weights, gamma).margins()) >= 1:
            return weights
    raise InputError("no scale meets Assumption 3: the samples are repeated, or nearly so")
