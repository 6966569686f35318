"""WMMSE."""

import numpy as np
from numpy.typing import ArrayLike

from powerproof.numerics.instances import instances, per_user
from powerproof.numerics.rates import kkt_residual, sum_rate
from powerproof.numerics.solvers.reference import wmmse_step
from powerproof.numerics.solvers.results import Stationary
from powerproof.progress import Advance


def wmmse(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    start: ArrayLike | None = None,
    tol: float = 1e-6,
    max_iter: int = 10_000,
    *,
    advance: Advance | None = None,
) -> Stationary:
    """Iterate from `start` (default: full power) until the KKT residual is within `tol`."""
    b = instances(gains, noise, p_max, weights)
    p = np.array(b.p_max if start is None else per_user("start", start, b.noise.shape))
    steps = np.zeros(b.samples, dtype=np.int64)
    at = np.arange(b.samples)
    for _ in range(max_iter):
        if tol > 0:
            at = at[kkt_residual(b.gains[at], p[at], b.noise[at], b.p_max[at], b.weights[at]) > tol]
        if not len(at):
            break
        p[at] = wmmse_step(b.gains[at], p[at], b.noise[at], b.p_max[at], b.weights[at])
        steps[at] += 1
    if advance:
        advance(b.samples)
    converged = kkt_residual(b.gains, p, b.noise, b.p_max, b.weights) <= tol
    rate = sum_rate(b.gains, p, b.noise, b.weights)
    return Stationary(*map(b.as_given, (p, rate, converged, steps)))


def multistart_wmmse(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    starts: int = 10,
    seed: int = 0,
    tol: float = 1e-6,
    max_iter: int = 10_000,
    advance: Advance | None = None,
) -> Stationary:
    """The best of `starts` runs: one from full power, the others from uniform random powers."""
    b = instances(gains, noise, p_max, weights)
    fractions = 1 - np.random.default_rng(seed).random((starts, b.users))
    fractions[0] = 1
    runs = [
        wmmse(b.gains, b.noise, b.p_max, b.weights, x * b.p_max, tol, max_iter) for x in fractions
    ]
    best = np.argmax([run.rate for run in runs], axis=0), np.arange(b.samples)
    if advance:
        advance(b.samples)
    fields = ("powers", "rate", "converged", "iterations")
    return Stationary(*(b.as_given(np.array([getattr(r, f) for r in runs])[best]) for f in fields))
