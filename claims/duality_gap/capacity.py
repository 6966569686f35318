"""The capacity problem (16): its exact solution, and how it stands to Assumption 4.

Rates are in nats. The closed forms are for users that are alike, with exponential gains of mean 1.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE
from powerproof.claims.duality_gap import exhibits
from powerproof.numerics.duality.builtin import P_MAX
from powerproof.numerics.duality.exact import waterfilling
from powerproof.numerics.duality.formulas import capacity_performance
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    claim,
    coq_theorem,
    derivative,
    exists,
    exp,
    expectation,
    expint,
    exponential,
    for_all,
    implies,
    log,
    log1p,
    maximum,
    named,
)

CAPACITY = PROOFS / "Eisen/Capacity/Proofs.v"
USERS = 20


def rate(p: Any, h: Term) -> Any:
    return capacity_performance(np.array([p]), np.array([h]), log1p=log1p)[0][0]


def mean_given_above(t: Term, f: Callable[[Term], Any]) -> Any:
    """E[f(h) | h > t]. An exponential gain has no memory, so its excess over t has the same law."""
    return expectation(lambda excess: f(t + excess), exponential(1))


def power_beyond(h: Term, price: Term) -> Any:
    return waterfilling.power_beyond(h, price, exp=exp, e1=expint)


def spend(price: Term) -> Any:
    """The mean power of water-filling, which is silent below h = price."""
    return power_beyond(price, price)


def rate_beyond(h: Term, price: Term) -> Any:
    return waterfilling.rate_beyond(h, price, exp=exp, log=log, e1=expint)


def steady_rate_beyond(h: Term, power: Term) -> Any:
    return waterfilling.steady_rate_beyond(h, power, exp=exp, log=log, e1=expint)


def optimum_is(budget: int, decimals: str) -> Stated:
    """Two prices bracket the one that spends the budget, and their rates round alike."""
    value, half_digit = Fraction(decimals), Fraction(1, 2_000_000)

    def bracket() -> dict[str, Fraction]:
        price = round(waterfilling.water_filling(USERS, budget).price.low, 10)
        return {"cheap": price - Fraction(1, 10**10), "dear": price + Fraction(1, 10**10)}

    unlimited = (Fraction(1, P_MAX), 1)
    return exists(
        {"cheap": unlimited, "dear": unlimited},
        lambda cheap, dear: all_of(
            [
                USERS * spend(cheap) > budget,
                USERS * spend(dear) < budget,
                named("m E1(ν) at most", USERS * rate_beyond(cheap, cheap)) < value + half_digit,
                named("m E1(ν) at least", USERS * rate_beyond(dear, dear)) > value - half_digit,
            ]
        ),
        witness=bracket,
        scope=f"m = {USERS}, budget {budget}",
    )


@claim(
    title="water-filling solves (16), for the budget that it spends",
    source="Eisen, (16)",
    faults={"the water level of twice the noise": {"noise": 2}},
)
def water_filling(*, noise: int = 1) -> Stated:
    r"""For any price $\nu > 0$, the policy $p^i = \max(0, w^i/\nu - v^i/h^i)$ has the largest
    weighted sum rate of all policies that spend no more power on average, where these means exist.
    """

    def rises_then_falls(h: Term, price: Term, p: Term) -> Any:
        level = maximum(0, 1 / price - noise / h)
        slope = derivative(rate(p, h) - price * p, p)
        return implies((h > 0) & (price > 0), slope * (p - level) <= 0)

    return coq_theorem(
        CAPACITY,
        "water_filling",
        scope="any number of users, any weights and any fading",
        cross_checks={
            "the Lagrangian rises up to the water level and falls beyond it": for_all(
                dict.fromkeys(("h", "price", "p"), NON_NEGATIVE),
                rises_then_falls,
                scope="one user, at every gain and price",
            )
        },
    )


@claim(
    title="the closed forms for water-filling are its mean power and rate, with these values",
    source="Eisen, (16)",
    faults={"gains of mean 2": {"mean_gain": 2}},
    exhibits=exhibits.capacity_optima,
)
def water_filling_closed_forms(*, mean_gain: int = 1) -> Stated:
    r"""At a price $\nu$, water-filling has the mean power $e^{-\nu}/\nu - E_1(\nu)$ and the mean
    rate $E_1(\nu)$, which both fall as $\nu$ rises. Our formulas for the parts of those means
    above a gain $t$ are right too.

    For 20 users, $m E_1(\nu)$ is 14.258577 at the $\nu$ that spends a budget of 20, and 9.553947
    for a budget of 10. These are the values that we use for $P^*$.
    """

    def means(price: Term) -> Formula:
        def power(h: Term) -> Any:
            return maximum(0, 1 / price - 1 / h)

        spent = expectation(power, exponential(mean_gain))
        earned = expectation(lambda h: rate(power(h), h), exponential(mean_gain))
        return implies(
            price > 0,
            ((spent == exp(-price) / price - expint(price)) & (spent == spend(price)))
            & ((earned == expint(price)) & (earned == rate_beyond(price, price))),
        )

    def tails(t: Term, price: Term, p: Term) -> dict[str, Formula]:
        active = (price > 0) & (t >= price)
        spent = exp(-t) * mean_given_above(t, lambda h: 1 / price - 1 / h)
        earned = exp(-t) * mean_given_above(t, lambda h: rate(1 / price - 1 / h, h))
        steady = exp(-t) * mean_given_above(t, lambda h: rate(p, h))
        return {
            "power": implies(active, spent == power_beyond(t, price)),
            "rate": implies(active, earned == rate_beyond(t, price)),
            "rate at a constant power": implies(p > 0, steady == steady_rate_beyond(t, p)),
        }

    return {
        "the means": for_all({"price": NON_NEGATIVE}, means),
        "above a gain": for_all(dict.fromkeys(("t", "price", "p"), NON_NEGATIVE), tails),
        "a higher price buys less": for_all(
            {"price": NON_NEGATIVE},
            lambda price: implies(
                price > 0,
                (derivative(spend(price), price) < 0) & (derivative(expint(price), price) < 0),
            ),
        ),
        "budget 20": optimum_is(20, "14.258577"),
        "budget 10": optimum_is(10, "9.553947"),
    }


@claim(
    title="water-filling bounds the mean change in a user's rate",
    source="Eisen, (16) and Assumption 4",
    faults={"half the difference": {"factor": Fraction(1, 2)}},
)
def capacity_modulus(*, factor: Fraction = Fraction(1)) -> Stated:
    r"""If $E|p - q|$ is at most the mean power of a water-filling policy, then a user's rate
    changes on average by at most that policy's mean rate.
    """
    at_one_gain = for_all(
        {"h": NON_NEGATIVE, "q": NON_NEGATIVE, "d": NON_NEGATIVE},
        lambda h, q, d: {
            "more power never lowers the rate": rate(q + d, h) >= rate(q, h),
            "and adds at most its own rate": rate(q + d, h) - rate(q, h) <= rate(factor * d, h),
        },
    )
    return coq_theorem(CAPACITY, "capacity_modulus", scope="any fading", cross_checks=at_one_gain)


@claim(
    title="on (16), no one constant meets (9) for all pairs of policies",
    source="Eisen, (16) and Assumption 4",
    reading=(
        r"Let $t = 2L + 1$, and transmit $1/t$ when $t \le h < t + 1$. Against silence, this "
        "policy gains more than $L$ times its power."
    ),
    faults={"a threshold that does not grow with L": {"growth": 0}},
)
def capacity_has_no_lipschitz_constant(*, growth: int = 2) -> Stated:
    """With exponential gains, no one $L$ meets (9) for a user's rate at all pairs of policies."""

    def beats(L: Term, beyond: Term) -> Any:
        t = growth * L + 1
        return rate(1 / t, t * beyond) > L / t

    return coq_theorem(
        CAPACITY,
        "capacity_has_no_lipschitz_constant",
        scope="every L",
        cross_checks=for_all(
            {"L": NON_NEGATIVE, "beyond": (1, None)}, beats, scope="each gain above t"
        ),
    )


@claim(
    title="(16) meets Assumption 4, with one L for all pairs of policies",
    source="Eisen, section 4 and Assumption 4",
    expect="refuted",
    depends_on=[capacity_has_no_lipschitz_constant],
    repaired_by=capacity_modulus,
    reading=(
        "The paper does not say this outright, but offers (16) as support for Theorem 1. We take "
        "one L for all pairs of policies, as (10) needs. The text lets L follow the pair, and in "
        "that order (16) does meet it. The gains are exponential, so unbounded: with gains cut off "
        "at H, the constant max(H, 1) serves."
    ),
    erratum=(
        "Put $L$ before the pair of policies in Assumption 4. Then bound the gains in (16), or "
        r"replace $L \epsilon$ in (10) by a modulus of continuity."
    ),
    grade="question",
    by_hand=(
        r"Let $p_1 = 1/t$ for $t \le h < t + 1$ and 0 elsewhere, and let $p_2 = 0$. There the "
        r"rates differ by at least $\ln 2$, so (9) needs $L \ge t \ln 2$ for every $t \ge 1$."
    ),
)
def capacity_is_lipschitz(*, constant: int = 1000) -> Stated:
    r"""Some $L$ has $E|f(p_1) - f(p_2)| \le L\, E|p_1 - p_2|$ for all policies of (16)."""

    def threshold_policy(t: Term) -> Any:
        # Both means are taken given h > t, where p = 1/t. Elsewhere both sides are zero.
        gained = named("E|rate change| given h > t", mean_given_above(t, lambda h: rate(1 / t, h)))
        return gained <= constant * named("E|power change| given h > t", 1 / t)

    return coq_theorem(
        CAPACITY,
        "capacity_is_lipschitz",
        scope="one user with an exponential gain",
        cross_checks=for_all({"t": (1, 10 * constant)}, threshold_policy, scope=f"L = {constant}"),
    )
