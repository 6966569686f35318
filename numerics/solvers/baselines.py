"""Simple policies to compare against. Each transmitter is either silent or at its limit."""

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.formulas import split_gains
from powerproof.numerics.instances import Floats, Instances, instances
from powerproof.numerics.rates import sum_rate
from powerproof.numerics.solvers.results import Allocation
from powerproof.numerics.solvers.weighted_mmse import wmmse
from powerproof.progress import Advance

MAX_EXHAUSTIVE_USERS = 20


def full_power(
    gains: ArrayLike, noise: ArrayLike = 1, p_max: ArrayLike = 1, weights: ArrayLike = 1
) -> Allocation:
    batch = instances(gains, noise, p_max, weights)
    return _allocation(batch, np.array(batch.p_max))


def strongest_link(
    gains: ArrayLike, noise: ArrayLike = 1, p_max: ArrayLike = 1, weights: ArrayLike = 1
) -> Allocation:
    b = instances(gains, noise, p_max, weights)
    alone = b.weights * np.log1p(b.gains.diagonal(0, 1, 2) * b.p_max / b.noise)
    return _allocation(b, b.p_max * (np.arange(b.users) == alone.argmax(-1)[:, None]))


def greedy(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    advance: Advance | None = None,
) -> Allocation:
    b = instances(gains, noise, p_max, weights)
    powers, best = np.zeros(b.noise.shape), np.zeros(b.samples)
    for _ in range(b.users):
        base, before = powers.copy(), best.copy()
        for user in range(b.users):
            trial = np.where(np.arange(b.users) == user, b.p_max, base)
            rate = sum_rate(b.gains, trial, b.noise, b.weights)
            powers[rate > best] = trial[rate > best]
            best = np.maximum(best, rate)
        if (best == before).all():
            break
    if advance:
        advance(b.samples)
    return _allocation(b, powers)


def exhaustive_on_off(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    advance: Advance | None = None,
) -> Allocation:
    b = instances(gains, noise, p_max, weights)
    if b.users > MAX_EXHAUSTIVE_USERS:
        raise InputError(f"exhaustive search takes at most {MAX_EXHAUSTIVE_USERS} users")
    on = (np.arange(2**b.users)[:, None] >> np.arange(b.users) & 1).astype(float)
    powers = np.empty(b.noise.shape)
    for n in range(b.samples):
        direct, cross = split_gains(b.gains[n] * b.p_max[n])
        rates = np.log1p(on * direct / (b.noise[n] + on @ cross.T)) @ b.weights[n]
        powers[n] = on[rates.argmax()] * b.p_max[n]
        if advance:
            advance(1)
    return _allocation(b, powers)


def fplinq(
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    steps: int = 100,
    advance: Advance | None = None,
) -> Allocation:
    b = instances(gains, noise, p_max, weights)
    relaxed = wmmse(b.gains, b.noise, b.p_max, b.weights, tol=0, max_iter=steps, advance=advance)
    return _allocation(b, b.p_max * (relaxed.powers > b.p_max / 4))


def _allocation(batch: Instances, powers: Floats) -> Allocation:
    rate = sum_rate(batch.gains, powers, batch.noise, batch.weights)
    return Allocation(batch.as_given(powers), batch.as_given(rate))
