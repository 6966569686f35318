"""The textbook branch and bound that `optimum` is measured against, compiled.

It is best-first, bisects the longest edge, tries each box's lower corner, and bounds each link by
its own upper power and the others' lower powers. Weights and power limits are 1, which lets it
take one logarithm per bound. With minimum rates or a total power it first shrinks each box to what
they allow. numba compiles away the options that are None.
"""

import heapq
import math

import numpy as np
from numba import njit

from powerproof.numerics.instances import Floats


@njit(error_model="numpy", inline="always")
def _rates(direct: Floats, cross: Floats, low: Floats, high: Floats) -> tuple[float, float]:
    """The rate at the lower corner, and the bound."""
    corner = bound = 1.0
    for k in range(len(direct)):
        heard = 1.0
        for j in range(len(direct)):
            heard += cross[k, j] * low[j]
        gain = direct[k] / heard
        corner *= 1 + gain * low[k]
        bound *= 1 + gain * high[k]
    return math.log2(corner), math.log2(bound)


@njit(error_model="numpy", inline="always")
def _fit_total(low: Floats, high: Floats, total: float) -> bool:
    left = total - low.sum()
    for j in range(len(low)):
        high[j] = min(high[j], low[j] + left)
    return left >= 0


@njit(error_model="numpy", inline="always")
def _fit_sinr(direct: Floats, cross: Floats, low: Floats, high: Floats, sinr: float) -> bool:
    for k in range(len(direct)):
        heard = 1.0
        for j in range(len(direct)):
            heard += cross[k, j] * low[j]
        low[k] = max(low[k], sinr * heard / direct[k])
        if low[k] > high[k]:
            return False
    return True


@njit(cache=True, error_model="numpy")
def textbook(
    snr: Floats,
    tol: float,
    total_power: float | None = None,
    min_sinr: float | None = None,
    inefficiency: float | None = None,
    known: float = 0.0,
    most_iterations: int = 2**62,
) -> tuple[float, int]:
    """A value within `tol` of the optimum for gains over noise `snr`, and the boxes bisected.

    With `inefficiency` the value is the energy efficiency, at a circuit power of 1. A corner rarely
    meets `min_sinr`, so that search needs the optimum as `known`, and only proves it.
    """
    users = len(snr)
    direct, cross = np.empty(users), snr.copy()
    for k in range(users):
        direct[k], cross[k, k] = snr[k, k], 0
    boxes = np.zeros((64, 2, users))
    boxes[0, 1] = 1
    free = list(range(1, len(boxes)))
    queue = [(-math.inf, 0)]
    best, iterations = known, 0
    while queue and -queue[0][0] > best + tol and iterations < most_iterations:
        iterations += 1
        lower = heapq.heappop(queue)[1]
        if not free:
            free.extend(range(len(boxes), 2 * len(boxes)))
            boxes = np.concatenate((boxes, np.empty_like(boxes)))
        upper, edge, longest = free.pop(), 0, 0.0
        for j in range(users):
            low, high = boxes[lower, 0, j], boxes[lower, 1, j]
            boxes[upper, 0, j], boxes[upper, 1, j] = low, high
            if high - low > longest:
                edge, longest = j, high - low
        boxes[lower, 1, edge] = boxes[upper, 0, edge] = boxes[lower, 0, edge] + longest / 2
        for half in (lower, upper):
            fits = True
            if min_sinr is not None:
                fits &= _fit_sinr(direct, cross, boxes[half, 0], boxes[half, 1], min_sinr)
            if total_power is not None:
                fits &= _fit_total(boxes[half, 0], boxes[half, 1], total_power)
            if not fits:
                free.append(half)
                continue
            rate, bound = _rates(direct, cross, boxes[half, 0], boxes[half, 1])
            if inefficiency is not None:
                consumed = 1 + inefficiency * boxes[half, 0].sum()
                rate, bound = rate / consumed, bound / consumed
            if min_sinr is None:
                best = max(best, rate)
            if bound > best + tol:
                heapq.heappush(queue, (-bound, half))
            else:
                free.append(half)
    return best, iterations
