"""One network that meets Assumptions 1-3, with widths 4-4-2-2."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from powerproof.claims._song.exact import TERMS, pivots
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    Network,
    Objective,
    Sigmoid,
    SmoothLeakyRelu,
    Supervised,
    Unsupervised,
    descend,
    squared_norm,
)
from powerproof.numerics.networks.initialisation import InitialConditions, initial_conditions
from powerproof.verify import Term, exact, minimum, sqrt

AMPLITUDES = np.array([[4, 1, 1, 1], [1, 4, 1, 2], [2, 1, 4, 1], [1, 1, 1, 4]]).reshape(4, 2, 2)
LABELS = np.array([[1, 0], [0, 1], [1, 0], [0, 1]])
"""The optimal powers for those channels."""
SHAPES = ((4, 4), (4, 2), (2, 2))
SCALES = (10, 0, 100)
GAMMA = Fraction(1, 2)
SCOPE = "K = 2, N = 4, widths 4-4-2-2"
EVERY_SIZE = "any K, N, widths and depth"
STEPS = ("6e-11", "1.6e-8")
"""A cautious step, and one of about the reciprocal of the loss's largest curvature."""

NETWORK = Network(SmoothLeakyRelu(exact(GAMMA), 1), functions=TERMS)
EXACT = Supervised(NETWORK, exact(AMPLITUDES), LABELS)
IN_FLOATS = Supervised(Network(SmoothLeakyRelu(float(GAMMA), 1)), AMPLITUDES, LABELS)


def start(scales: Sequence[Any]) -> list[Array]:
    """Each layer is a multiple of the identity, so all its singular values equal its scale."""
    return [np.eye(*shape, dtype=int) * scale for shape, scale in zip(SHAPES, scales, strict=True)]


def measured(scales: Sequence[int] = SCALES) -> InitialConditions:
    return initial_conditions(IN_FLOATS, start(scales), float(GAMMA))


def bracket(value: float) -> tuple[Fraction, Fraction]:
    """A guess at bounds for a singular value, which the claims then certify."""
    below = Fraction(math.floor(value * 1000), 1000)
    return below, below + Fraction(1, 1000)


def spare(matrix: Array, bound: Any, sign: int = 1) -> Term:
    """Positive exactly if all singular values of a square matrix are above the bound.

    With sign -1, exactly if all are below it.
    """
    shifted = matrix @ matrix.T - np.eye(len(matrix), dtype=int) * bound**2
    return minimum(pivots(sign * shifted))


def conditions(
    objective: Supervised, scales: Sequence[Term], lambda_f: Term, data_norm: Term
) -> InitialConditions:
    """The quantities of Assumption 3 as terms, given bounds for the two that have no formula."""
    return InitialConditions(
        exact(GAMMA),
        largest=scales,
        smallest=scales,
        lambda_f=lambda_f,
        data_norm=data_norm,
        data_frobenius=sqrt(squared_norm([objective.amplitudes])),
        root_loss=sqrt(objective.loss(start(scales))),
    )


@cache
def supervised_run(step: Fraction, steps: int) -> tuple[Array, Array]:
    return _unrolled(EXACT, start(exact(SCALES)), step, steps)


@cache
def unsupervised_run(kind: type[Unsupervised], step: Fraction, steps: int) -> tuple[Array, Array]:
    """The same widths and channels behind a sigmoid, from layers of half the identity."""
    objective = kind(Network(NETWORK.hidden, Sigmoid(), TERMS), EXACT.amplitudes)
    return _unrolled(objective, start(exact(["1/2"] * 3)), step, steps)


def _unrolled(
    objective: Objective, weights: list[Array], step: Fraction, steps: int
) -> tuple[Array, Array]:
    """As closed terms: the loss at each iterate, and the squared gradient at all but the last."""
    path = list(descend(objective, weights, exact(step), steps))
    slopes = [squared_norm(objective.gradient(iterate)) for iterate in path[:-1]]
    return exact([objective.loss(iterate) for iterate in path]), exact(slopes)
