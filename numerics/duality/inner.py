"""The inner problem of the dual: the best powers for one channel state at given prices."""

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics import formulas
from powerproof.numerics.instances import Floats, per_user, require_valid

MOST_BOXES = 400_000
"""Past this many open boxes the search stops. Its bounds stay valid, only looser."""

_CHUNK = 256
_ROUNDING = 1e-10


def water_fill(weights: Floats, price: float, h: Floats, low: Floats, high: Floats) -> Floats:
    """The maximiser of weight * log(1 + h p) - price * p over [low, high], element by element."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        level = np.where(weights * h > price, weights / price - 1 / h, 0.0)
    return np.clip(level, low, high)


def best_interference_powers(
    gains: ArrayLike,
    weights: ArrayLike,
    price: float,
    p_max: float,
    *,
    noise: ArrayLike = 1,
    tol: float = 1e-3,
) -> tuple[Floats, Floats]:
    """Maximise the weighted sum rate less `price` times the total power, by branch and bound.

    Returns powers, and for each channel a bound that no powers in [0, p_max]^K exceed. The two
    differ by at most `tol` times the largest weight, unless the search outgrows its memory. Its
    work grows exponentially with K. `gains[n, k, j]` is from transmitter j to receiver k, and rates
    are in nats: for bits, divide the weights by ln 2.

    It is the `best_response` of a problem whose f is each rate and then minus the total power:

    >>> def best_response(prices, h):
    ...     return best_interference_powers(h, prices[:-1], prices[-1], p_max=10)
    >>> best_response(np.array([1, 1, 0.5]), [[[1, 9], [9, 0.6]]])[0].round(1).tolist()
    [[1.0, 0.0]]
    """
    gains = np.asarray(gains, dtype=np.float64)
    if gains.ndim != 3 or gains.shape[1] != gains.shape[2] or not gains.size:
        raise InputError(f"gains must have shape (samples, K, K), not {gains.shape}")
    require_valid("gains", gains)
    require_valid("the price and p_max", np.array([[price, p_max]], dtype=np.float64))
    if not 0 < tol < np.inf:
        raise InputError(f"tol must be positive and finite, not {tol}")
    worth = per_user("weights", weights, (1, gains.shape[1]))[0]
    snr = gains / per_user("noise", noise, gains.shape[:2], positive=True)[..., None]
    chunks = [
        _search(snr[start : start + _CHUNK], worth, price, float(p_max), tol * worth.max())
        for start in range(0, len(snr), _CHUNK)
    ]
    powers, upper = (np.concatenate(part) for part in zip(*chunks, strict=True))
    return powers, upper + _ROUNDING * (worth.sum() + price * p_max)


def _search(
    gains: Floats, weights: Floats, price: float, p_max: float, tol: float
) -> tuple[Floats, Floats]:
    samples, users = gains.shape[:2]
    powers, best, upper = np.zeros((samples, users)), np.zeros(samples), np.zeros(samples)
    owner, low, high = np.arange(samples), powers.copy(), np.full_like(powers, p_max)
    while len(owner):
        channel = gains[owner]
        point, bound, blame = _bound(channel, weights, price, low, high)
        rate = formulas.sum_rate(channel, point, 1, weights, log1p=np.log1p)
        value = rate - price * point.sum(-1)
        np.maximum.at(best, owner, value)
        leads = value == best[owner]
        powers[owner[leads]] = point[leads]

        stays = (bound > best[owner] + tol) & (blame.max(-1) > 0) & (len(owner) <= MOST_BOXES)
        np.maximum.at(upper, owner[~stays], bound[~stays])
        owner, low, high = owner[stays], low[stays], high[stays]
        cut, middle = np.eye(users, dtype=bool)[blame[stays].argmax(-1)], (low + high) / 2
        owner = np.concatenate([owner, owner])
        low, high = (
            np.concatenate([low, np.where(cut, middle, low)]),
            np.concatenate([np.where(cut, middle, high), high]),
        )
    return powers, np.maximum(upper, best)


def _bound(
    gains: Floats, weights: Floats, price: float, low: Floats, high: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each box: a good point, an upper bound, and how much each side loosens that bound."""
    direct, cross = formulas.split_gains(gains)
    quiet, loud = (1 + np.einsum("nkj,nj->nk", cross, end) for end in (low, high))

    # Tight on large boxes: hold the interference at its least, and the links decouple.
    point = water_fill(weights, price, direct / quiet, low, high)
    signal = direct * point
    decoupled = (weights * np.log1p(signal / quiet) - price * point).sum(-1)

    # Tight on small boxes: a rate is log(received) - log(interference). The first logarithm
    # lies under its tangent and the second over its chord, which leaves a linear function.
    middle = (low + high) / 2
    received = 1 + np.einsum("nkj,nj->nk", gains, middle)
    span = (loud - quiet) / quiet
    chord = np.divide(np.log1p(span), span, out=np.ones_like(span), where=span > 0) / quiet
    slope = (
        np.einsum("nk,nkj->nj", weights / received, gains)
        - np.einsum("nk,nkj->nj", weights * chord, cross)
        - price
    )
    at_middle = (weights * (np.log(received) - np.log(quiet * loud) / 2)).sum(-1)
    linear = at_middle - price * middle.sum(-1) + (np.abs(slope) * (high - low) / 2).sum(-1)

    harm = weights * signal / (quiet * (quiet + signal))
    blame = np.einsum("nk,nkj->nj", harm, cross) * (high - low)
    return point, np.minimum(decoupled, linear), blame
