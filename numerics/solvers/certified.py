"""The global optimum, by branch and bound."""

import time
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from powerproof.numerics.instances import instances
from powerproof.numerics.rates import sum_rate
from powerproof.numerics.solvers.baselines import greedy
from powerproof.numerics.solvers.results import Optimum
from powerproof.progress import Advance


def optimum(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    tol: float = 1e-2,
    time_limit: float | None = None,
    *,
    advance: Advance | None = None,
) -> Optimum:
    """Powers within `tol` bit/s/Hz of the best. `time_limit` is seconds for the whole call."""
    b = instances(gains, noise, p_max, weights)
    end = time.monotonic() + (np.inf if time_limit is None else time_limit)
    x = (greedy(b.gains, b.noise, b.p_max, b.weights).powers > 0).astype(float)
    upper, boxes = np.empty(b.samples), np.zeros(b.samples, dtype=np.int64)
    for n in range(b.samples):
        deadline = time.monotonic() + (end - time.monotonic()) / (b.samples - n)
        g, w = b.gains[n] * b.p_max[n] / b.noise[n, :, None], b.weights[n] / np.log(2)
        stack = np.zeros((64 * b.users, 2, b.users))
        stack[0, 1], size, closed = 1, 1, 0.0
        while True:
            size, closed, count = _search(g, w, x[n], stack, size, closed, tol)
            boxes[n] += count
            if not size or time.monotonic() > deadline:
                break
        upper[n] = max([closed, *(_bound(g, w, low, high) for low, high in stack[:size])])
        if advance:
            advance(1)
    rate = sum_rate(b.gains, x * b.p_max, b.noise, b.weights)
    upper = np.maximum(upper, rate) * (1 + 1e-12)
    return Optimum(*map(b.as_given, (x * b.p_max, rate, upper, upper - rate <= tol, boxes)))


@njit(cache=True)
def _bound(g: Any, w: Any, low: Any, high: Any) -> Any:
    total = 0.0
    for k in range(len(w)):
        heard = 1.0
        for j in range(len(w)):
            heard += g[k, j] * low[j] if j != k else 0.0
        total += w[k] * np.log1p(g[k, k] * high[k] / heard)
    return total


@njit(cache=True)
def _search(g: Any, w: Any, x: Any, stack: Any, size: int, closed: float, tol: float) -> Any:
    best, count = _bound(g, w, x, x), 0
    while size and count < 5000:
        count += 1
        low, high = stack[size - 1, 0], stack[size - 1, 1]
        bound = _bound(g, w, low, high)
        if bound <= best + 0.999 * tol or size == len(stack):
            closed, size = max(closed, bound), size - 1
            continue
        value = _bound(g, w, low, low)
        if value > best:
            best = value
            for k in range(len(w)):
                x[k] = low[k]
        split = 0
        for k in range(len(w)):
            stack[size, 0, k], stack[size, 1, k] = low[k], high[k]
            if high[k] - low[k] > high[split] - low[split]:
                split = k
        stack[size, 0, split] = high[split] = (low[split] + high[split]) / 2
        size += 1
    return size, closed, count
