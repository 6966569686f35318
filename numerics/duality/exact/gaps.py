"""Theorem 1's quantities for one policy class, on a problem with one budget.

In each such problem f = (rate, -power), g0 is the mean rate and X fixes the power at the budget.
So the multiplier is (1, nu), where nu is the price of power. Distances between actions are 1-norms.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from powerproof.numerics.duality.exact.enclosure import Enclosure, Exact


@dataclass(frozen=True)
class Gap:
    bins: int
    optimum: Enclosure
    """P*."""
    parameterised: Enclosure
    """P*_phi."""
    dual: Enclosure
    """D*_phi."""
    price: Enclosure
    """Holds every nu that minimises the parameterised dual."""
    lipschitz: Enclosure | None
    """The least L of Assumption 4, or None where there is none."""
    epsilon: Enclosure
    """The least epsilon of Definition 1."""
    local_epsilon: Enclosure
    """The class's error at one policy that attains P*, to within the enclosure of P*."""
    bound: Enclosure
    """What Theorem 1 allows P* - D*_phi to be."""
    local_bound: Enclosure
    """The same with `local_epsilon`, which is all that the proof uses."""

    @property
    def gap(self) -> Enclosure:
        return self.optimum - self.dual


def multiplier_norm(price: Enclosure) -> Enclosure:
    return Enclosure.exactly(1) + price


def enclose_price(
    policies: Iterable[tuple[Fraction, Fraction]], budget: Exact, dual_at_most: Fraction
) -> Enclosure:
    """Enclose every optimal nu, given (rate at least, power) for some policies of the class.

    Each has rate + nu (budget - power) <= D_phi(nu) = D*_phi. One that underspends bounds nu
    above, as in (11), and one that overspends bounds it below.
    """
    ratios = [
        (power > budget, (dual_at_most - rate) / (budget - power))
        for rate, power in policies
        if power != budget
    ]
    return Enclosure(
        max([Fraction(0), *(ratio for overspends, ratio in ratios if overspends)]),
        min(ratio for overspends, ratio in ratios if not overspends),
    )


def nearby_prices(price: Fraction) -> list[Fraction]:
    """Prices on both sides of this one, at every scale, whose best responses pin it down."""
    steps = [Fraction(1, 4**k) for k in range(1, 10)]
    return [max(Fraction(0), price + sign * step) for step in steps for sign in (-1, 1)]
