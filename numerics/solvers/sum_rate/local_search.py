"""Good feasible points of normalised instances: greedy schedules, flips, and ascent."""

import math

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import kernel, subroutine

MAX_SWEEPS = 200
SETTLED = 1e-11
"""The ascent ends when no power changes by more than this fraction of itself."""


@kernel
def greedy_schedules(direct: Floats, cross: Floats, weights: Floats, powers: Floats) -> None:
    """Starting from the on/off `powers`, switch on the most helpful link until none helps."""
    users = direct.shape[1]
    heard, active = np.empty(users), np.empty(users, dtype=np.intp)
    for n in range(len(direct)):
        d, a, w, x = direct[n], cross[n], weights[n], powers[n]
        while True:
            best, chosen, count = rate_at(d, a, w, x, heard), -1, 0
            for k in range(users):
                active[count] = k
                count += x[k] > 0
            for j in range(users):
                if x[j] == 0 and w[j] > 0:
                    rate = w[j] * math.log1p(d[j] / heard[j])
                    for i in range(count):
                        k = active[i]
                        rate += w[k] * math.log1p(d[k] / (heard[k] + a[k, j]))
                    if rate > best:
                        best, chosen = rate, j
            if chosen < 0:
                break
            x[chosen] = 1


@kernel
def flip_all(
    direct: Floats,
    cross: Floats,
    weights: Floats,
    cap: float,
    held: int,
    powers: Floats,
    rates: Floats,
) -> None:
    """Switch the most helpful link on or off until none helps, at first leaving link `held` be."""
    users = direct.shape[1]
    heard, active = np.empty(users), np.empty(users, dtype=np.intp)
    for n in range(len(direct)):
        d, a, w, x, spared = direct[n], cross[n], weights[n], powers[n], held
        while True:
            _hear(a, x, heard)
            now, count = 0.0, 0
            for k in range(users):
                active[count] = k
                if x[k] > 0:
                    now += w[k] * math.log1p(min(d[k] / heard[k], cap))
                    count += 1
            best, chosen = now, -1
            for j in range(users):
                if w[j] > 0 and j != spared:
                    rate = 0.0 if x[j] > 0 else w[j] * math.log1p(min(d[j] / heard[j], cap))
                    for i in range(count):
                        k = active[i]
                        if k != j:
                            # Subtraction can cancel, so never count on less than its error.
                            after = heard[k] * (1 + SETTLED) + (1 - 2 * x[j]) * a[k, j]
                            rate += w[k] * math.log1p(min(d[k] / after, cap))
                    if rate > best * (1 + SETTLED):
                        best, chosen = rate, j
            if chosen >= 0:
                x[chosen] = 1 - x[chosen]
            elif spared >= 0:
                spared = -1
            else:
                break
        rates[n] = now


@kernel
def climb_all(
    direct: Floats, cross: Floats, weights: Floats, powers: Floats, rates: Floats
) -> None:
    heard = np.empty(direct.shape[1])
    for n in range(len(direct)):
        rates[n] = climb(direct[n], cross[n], weights[n], powers[n], heard)


@subroutine
def climb(direct: Floats, cross: Floats, weights: Floats, x: Floats, heard: Floats) -> float:
    """Raise the rate of `x` one power at a time, in place, and return it.

    The other links' rates are convex in this power, so their tangent lies below them, and
    water-filling against its slope cannot lose. Unlike WMMSE it reaches and leaves zero.
    """
    users = len(x)
    for _ in range(MAX_SWEEPS):
        _hear(cross, x, heard)
        settled, largest = True, 0.0
        for j in range(users):
            price = 1e-120
            for k in range(users):
                if x[k] > 0:
                    signal = direct[k] * x[k]
                    price += cross[k, j] * weights[k] * signal / (heard[k] * (heard[k] + signal))
            level = weights[j] / price - heard[j] / direct[j] if weights[j] > 0 else 0.0
            level = min(max(level, 0.0), 1.0)
            change, x[j], largest = level - x[j], level, max(largest, level)
            if change:
                settled &= abs(change) <= SETTLED * level
                for k in range(users):
                    heard[k] = max(heard[k] + cross[k, j] * change, 1.0)
        if settled:
            break
        if 0 < largest < 1:
            # Scaling every power up always helps, and single steps would take long to do it.
            for j in range(users):
                x[j] /= largest
    return rate_at(direct, cross, weights, x, heard)


@subroutine
def rate_at(direct: Floats, cross: Floats, weights: Floats, x: Floats, heard: Floats) -> float:
    """The rate of `x`. Leaves each receiver's interference and noise in `heard`."""
    _hear(cross, x, heard)
    rate = 0.0
    for k in range(len(x)):
        if x[k] > 0:
            rate += weights[k] * math.log1p(direct[k] * x[k] / heard[k])
    return rate


@subroutine
def _hear(cross: Floats, x: Floats, heard: Floats) -> None:
    for k in range(len(x)):
        heard[k] = 1.0
    for j in range(len(x)):
        if x[j] > 0:
            for k in range(len(x)):
                heard[k] += cross[k, j] * x[j]
