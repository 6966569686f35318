"""The exact solution of (16) with unit weights, for exponential gains of mean 1, in Arb.

At a price nu for power, a user with gain h transmits 1/nu - 1/h, cut to [0, p_max]. With E1 the
exponential integral, and while p_max does not bind, it spends exp(-nu)/nu - E1(nu) for a rate of
E1(nu).
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from powerproof.errors import InputError
from powerproof.numerics.duality.builtin import P_MAX
from powerproof.numerics.duality.exact.enclosure import Enclosure, Exact, ball, decimal

PRECISION = 128


@dataclass(frozen=True)
class WaterFilling:
    price: Enclosure
    """nu, the multiplier of the budget."""
    value: Enclosure
    """P*, in nats."""


def power_beyond(h: Any, price: Any, *, exp: Any = arb.exp, e1: Any = None) -> Any:
    """The integral of (1/price - 1/t) exp(-t) over t > h. Runs on balls and on terms."""
    return exp(-h) / price - (e1 or _e1)(h)


def rate_beyond(
    h: Any, price: Any, *, exp: Any = arb.exp, log: Any = arb.log, e1: Any = None
) -> Any:
    """The integral of log(t / price) exp(-t) over t > h."""
    return exp(-h) * log(h / price) + (e1 or _e1)(h)


def steady_rate_beyond(
    h: Any, power: Any, *, exp: Any = arb.exp, log: Any = arb.log, e1: Any = None
) -> Any:
    """The integral of log(1 + t power) exp(-t) over t > h, for a positive constant power."""
    return exp(-h) * log(1 + h * power) + exp(1 / power) * (e1 or _e1)(h + 1 / power)


def water_filling(
    users: int = 20, budget: Exact | float = 20, *, p_max: Exact | float | None = P_MAX
) -> WaterFilling:
    """The exact solution of the `capacity` problem with equal weights.

    `budget` limits the mean total power, and `p_max` limits each power unless it is None. The
    result's `value` is the optimum P* in nats, and its `price` is the multiplier of the budget.
    Each is an enclosure: the true number lies between its `low` and its `high`.

    >>> round(float(water_filling(users=20, budget=20).value), 6)
    14.258577
    """
    if users < 1 or not 0 < budget < math.inf or not (p_max is None or 0 < p_max < math.inf):
        raise InputError("water-filling needs a user, and a positive finite budget and power limit")
    share, limit = decimal(budget) / users, None if p_max is None else decimal(p_max)
    with ctx.workprec(PRECISION):
        if limit is not None and share >= limit:
            rate = steady_rate_beyond(arb(0), ball(limit))
            return WaterFilling(Enclosure.exactly(0), Enclosure.of(users * rate))
        cheap = dear = Fraction(1)
        while not _spend_and_rate(cheap, limit)[0] > ball(share):
            cheap /= 2
        while not _spend_and_rate(dear, limit)[0] < ball(share):
            dear *= 2
        while dear - cheap > dear / 2**64:
            middle = (cheap + dear) / 2
            spend = _spend_and_rate(middle, limit)[0]
            if spend > ball(share):
                cheap = middle
            elif spend < ball(share):
                dear = middle
            else:
                break
        # The rate falls as the price rises.
        low, high = (Enclosure.of(users * _spend_and_rate(end, limit)[1]) for end in (dear, cheap))
    return WaterFilling(Enclosure(cheap, dear), Enclosure(low.low, high.high))


def equal_power(users: int, budget: Exact | float) -> Enclosure:
    """The sum rate when the budget is shared out with no regard to the channel."""
    with ctx.workprec(PRECISION):
        return Enclosure.of(users * steady_rate_beyond(arb(0), ball(decimal(budget) / users)))


def _spend_and_rate(price: Fraction, limit: Fraction | None) -> tuple[arb, arb]:
    nu = ball(price)
    spend, rate = power_beyond(nu, nu), rate_beyond(nu, nu)
    if limit is not None and price * limit < 1:
        cap, knee = ball(limit), ball(price / (1 - price * limit))
        spend += cap * (-knee).exp() - power_beyond(knee, nu)
        rate += steady_rate_beyond(knee, cap) - rate_beyond(knee, nu)
    return spend, rate


def _e1(value: arb) -> arb:
    return value.expint(1)
