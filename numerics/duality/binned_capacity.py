"""Two-sided enclosures for (16) when each user's power is constant on equally likely bins of h.

The users are alike and the rate is concave, so one user's problem, times m, is the whole of it.
Floating-point roots propose the powers and the price. Arb evaluates every bound.
"""

from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx
from scipy.optimize import brentq

from powerproof.errors import InputError
from powerproof.numerics.duality.builtin import P_MAX
from powerproof.numerics.duality.exact.enclosure import Enclosure, Exact, ball
from powerproof.numerics.duality.exact.gaps import Gap, enclose_price, multiplier_norm
from powerproof.numerics.duality.exact.waterfilling import (
    PRECISION,
    power_beyond,
    steady_rate_beyond,
    water_filling,
)


@dataclass(frozen=True)
class _Bin:
    """The gains between two quantiles of the exponential distribution."""

    index: int
    bins: int

    def edge(self, offset: Exact) -> arb | None:
        """The gain at this fraction of the way through the bin's mass. None is infinity."""
        beyond = 1 - Fraction(self.index + offset) / self.bins
        return -ball(beyond).log() if beyond else None

    def rate(self, power: Fraction) -> arb:
        """The integral of log(1 + h power) over the bin."""
        if power == 0:
            return arb(0)
        return sum((sign * steady_rate_beyond(h, ball(power)) for sign, h in self._ends()), arb(0))

    def slope(self, power: Fraction) -> arb:
        """The mean over the bin of h / (1 + h power), the derivative of the rate."""
        p = ball(power)

        def beyond(h: arb) -> arb:
            if power == 0:
                return (1 + h) * (-h).exp()
            return ((-h).exp() - (1 / p).exp() * (h + 1 / p).expint(1) / p) / p

        return self.bins * sum((sign * beyond(h) for sign, h in self._ends()), arb(0))

    def respond(self, price: float) -> Fraction:
        """Very nearly the power that maximises the bin's Lagrangian."""

        def excess(power: float) -> float:
            return float(self.slope(Fraction(power))) - price

        if excess(0) <= 0 or excess(P_MAX) >= 0:
            return Fraction(0 if excess(0) <= 0 else P_MAX)
        return Fraction(brentq(excess, 0, P_MAX, xtol=1e-13))

    def error(self, price: arb) -> arb:
        """The least integral of |water-filling - constant|. The best constant is the median."""

        def beyond(h: arb | None) -> arb:
            return arb(0) if h is None else power_beyond(h.max(price), price)

        return 2 * beyond(self.edge(Fraction(1, 2))) - beyond(self.edge(0)) - beyond(self.edge(1))

    def _ends(self) -> list[tuple[int, arb]]:
        return [(sign, h) for sign, h in ((1, self.edge(0)), (-1, self.edge(1))) if h is not None]


def modulus(epsilon: Enclosure) -> Enclosure:
    """What stands in for L epsilon: the most that f can move when p moves by epsilon on average.

    The rate moves by at most the water-filling rate of the budget epsilon, which is E1(nu) where
    exp(-nu)/nu - E1(nu) = epsilon. The power moves by epsilon.
    """
    low, high = (water_filling(1, end, p_max=None).value for end in (epsilon.low, epsilon.high))
    return Enclosure(max(low.low, epsilon.low), max(high.high, epsilon.high))


def capacity_gap(bins: int, users: int = 20, budget: Exact = 20) -> Gap:
    """Theorem 1's quantities on problem (16), for policies that are constant on `bins` bins of h.

    `budget` limits the mean total power. Values are for all users together, but the two epsilons
    are for one user. Each is an enclosure.

    >>> round(float(capacity_gap(bins=2).gap), 4)
    0.2807
    """
    if bins < 1:
        raise InputError(f"the number of bins must be at least 1, not {bins}")
    exact = water_filling(users, budget, p_max=P_MAX)
    if exact.price.low * P_MAX < 1:
        raise InputError("these enclosures need a budget at which the power limit does not bind")
    share, cells = Fraction(budget) / users, [_Bin(index, bins) for index in range(bins)]

    def respond(price: float) -> list[Fraction]:
        return [cell.respond(price) for cell in cells]

    def outcome(powers: list[Fraction]) -> tuple[Fraction, Fraction]:
        rate = sum((cell.rate(p) for cell, p in zip(cells, powers, strict=True)), arb(0))
        return Enclosure.of(rate).low, sum(powers, Fraction(0)) / bins

    with ctx.workprec(PRECISION):
        near = float(exact.price)
        guess = brentq(lambda nu: float(sum(respond(nu)) / bins - share), near / 4, 4 * near)
        powers, nu = respond(guess), ball(Fraction(guess))
        fit = min(Fraction(1), share * bins / sum(powers))
        lower, _ = outcome([fit * p for p in powers])
        dual = nu * ball(share)
        for cell, p in zip(cells, powers, strict=True):
            # A concave function lies under its tangent, which peaks at an end of [0, P_MAX].
            slope = cell.slope(p) - nu
            rise = (slope * ball(P_MAX - p)).max(-slope * ball(p))
            dual += cell.rate(p) + (rise - nu * ball(p)) / bins
        upper = Enclosure.of(dual).high
        neighbours = [outcome(respond(guess * factor)) for factor in (1 - 1e-6, 1 + 1e-6)]
        price = enclose_price(neighbours, share, upper)
        local = Enclosure.of(sum((cell.error(exact.price.ball()) for cell in cells), arb(0)))

    value = Enclosure(lower, upper) * users
    # A policy that splits each bin evenly between 0 and P_MAX is this far from every constant,
    # and no policy is further from the constant P_MAX / 2.
    epsilon = Enclosure.exactly(Fraction(P_MAX, 2))
    factor = multiplier_norm(price) * users
    return Gap(
        bins=bins,
        optimum=exact.value,
        parameterised=value,
        dual=value,
        price=price,
        lipschitz=None,
        epsilon=epsilon,
        local_epsilon=local,
        bound=factor * modulus(epsilon),
        local_bound=factor * modulus(local),
    )
