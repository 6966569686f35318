"""Projected gradient descent on a linear network, under the power constraints of Song's (4)."""

from itertools import product

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.networks.model import features
from powerproof.numerics.networks.objectives import Objective

_ROUNDING = 1e-10
_LARGEST_STEP = 1.0


def project(weights: Floats, data: Floats) -> Floats:
    """The nearest (..., K^2, K) weights whose outputs on the rows of `data` lie in [0, 1].

    Each user's column is a small quadratic program, solved by trying all 3^N faces of the box.
    The rows of `data` must be linearly independent.
    """
    outputs = data @ weights
    best, shortest = weights, np.where(_feasible(outputs), 0.0, np.inf)
    for face in product((np.nan, 0.0, 1.0), repeat=len(data)):
        bound = np.array(face)
        held = ~np.isnan(bound)
        move = np.linalg.pinv(data[held]) @ (bound[held, None] - outputs[..., held, :])
        length = (move**2).sum(-2, keepdims=True)
        better = _feasible(outputs + data @ move) & (length < shortest)
        best, shortest = np.where(better, weights + move, best), np.where(better, length, shortest)
    return best


def projected_descent(objective: Objective, starts: Floats, steps: int) -> Floats:
    """Descend from each of the feasible (S, K^2, K) `starts`, with a backtracking step for each."""
    data = features(objective.amplitudes)
    weights, step = starts, np.full(len(starts), 1e-6)
    for _ in range(steps):
        (gradient,) = objective.gradient([weights])
        trial = project(weights - step[:, None, None] * gradient, data)
        move = trial - weights
        promised = (gradient * move + move**2 / (2 * step[:, None, None])).sum((-2, -1))
        accepted = objective.loss([trial]) <= objective.loss([weights]) + promised + _ROUNDING
        weights = np.where(accepted[:, None, None], trial, weights)
        step = np.where(accepted, np.minimum(2 * step, _LARGEST_STEP), step / 4)
    return weights


def _feasible(outputs: Floats) -> Floats:
    return np.asarray((np.abs(outputs - 0.5) <= 0.5 + _ROUNDING).all(-2, keepdims=True))
