"""The textbook branch and bound that `optimum` is measured against, compiled.

It is best-first, bisects the longest edge, tries each box's lower corner, and bounds each link by
its own upper power and the others' lower powers. Weights and power limits are 1, which lets it
take one logarithm per bound.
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


@njit(cache=True, error_model="numpy")
def textbook(snr: Floats, tol: float) -> tuple[float, int]:
    """A rate within `tol` of the optimum for gains over noise `snr`, and the boxes bisected."""
    users = len(snr)
    direct, cross = np.empty(users), snr.copy()
    for k in range(users):
        direct[k], cross[k, k] = snr[k, k], 0
    boxes = np.zeros((64, 2, users))
    boxes[0, 1] = 1
    free = list(range(1, len(boxes)))
    queue = [(-math.inf, 0)]
    best, iterations = 0.0, 0
    while queue and -queue[0][0] > best + tol:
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
            rate, bound = _rates(direct, cross, boxes[half, 0], boxes[half, 1])
            best = max(best, rate)
            if bound > best + tol:
                heapq.heappush(queue, (-bound, half))
            else:
                free.append(half)
    return best, iterations
