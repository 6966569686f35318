"""The updates (12)-(15), proved in Coq and cross-checked on the formulas that the learner runs."""

from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.claims.duality_gap.capacity import USERS, spend, water_filling_closed_forms
from powerproof.numerics.duality import formulas
from powerproof.numerics.formulas import Array
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    array,
    claim,
    coq_theorem,
    derivative,
    exact,
    exists,
    expint,
    for_all,
    implies,
    maximum,
    named,
)

UPDATES = PROOFS / "Eisen/Updates/Proofs.v"
NO_MU, NO_JACOBIAN = np.zeros(0, dtype=object), np.zeros((0, 1), dtype=object)

GENERIC = {
    "theta": REAL,
    "x": array(2, REAL),
    "prices": array(2, NON_NEGATIVE),
    "mu": array(2, NON_NEGATIVE),
    "a": array((3, 3), REAL),
    "b": array((2, 2), REAL),
}
"""a holds the value and slopes of g0 and two constraints, and b those of E f's components."""

AFFINE = "affine g0, g and E f, with u = r = 2"
DIFFERENTIABLE = "any size, wherever the functions have gradients"


def generic(theta: Term, x: Array, prices: Array, mu: Array, a: Array, b: Array) -> tuple[Any, ...]:
    """The Lagrangian (5), then the values of g0, g and E f."""
    values, expected = a[:, 0] + (a[:, 1:] * x).sum(-1), b[:, 0] + b[:, 1] * theta
    g0, g = values[0], values[1:]
    return formulas.lagrangian(g0, g, expected, x, prices, mu), g0, g, expected


def gradient(term: Term, variables: Array) -> Array:
    return np.array([derivative(term, variable) for variable in variables])


def equal(left: Array, right: Array) -> Formula:
    return all_of(a == b for a, b in zip(left, right, strict=True))


@claim(
    title="(12), (14) and (15) are gradient steps",
    source="Eisen, (5), (12), (14) and (15)",
    origin="paper",
    faults={"the multipliers ascend": {"sign": 1}},
)
def gradient_steps(*, sign: int = -1) -> Stated:
    r"""(12) ascends (5) in $\theta$, and (14) and (15) descend it in $\lambda$ and $\mu$."""

    def steps(theta: Term, x: Array, prices: Array, mu: Array, a: Array, b: Array) -> Any:
        lagrangian, _, g, expected = generic(theta, x, prices, mu, a, b)
        slopes = np.array([derivative(component, theta) for component in expected])
        return {
            "(12)": formulas.weighted(slopes, prices) == derivative(lagrangian, theta),
            "(14)": equal(
                formulas.price_direction(expected, x), sign * gradient(lagrangian, prices)
            ),
            "(15)": equal(formulas.mu_direction(g), sign * gradient(lagrangian, mu)),
        }

    return coq_theorem(
        UPDATES,
        "gradient_steps",
        scope=DIFFERENTIABLE,
        cross_checks=for_all(GENERIC, steps, scope=AFFINE),
    )


@claim(
    title="(13), corrected, is a gradient step",
    source="Eisen, (5) and (13)",
    faults={"(13) as printed": {"as_printed": True}},
)
def x_update_corrected(*, as_printed: bool = False) -> Stated:
    r"""The gradient of the Lagrangian in $x$ is $\nabla g_0 + \nabla g\, \mu - \lambda$."""

    def step(theta: Term, x: Array, prices: Array, mu: Array, a: Array, b: Array) -> Formula:
        lagrangian, g0, g, _ = generic(theta, x, prices, mu, a, b)
        jacobian = np.array([gradient(constraint, x) for constraint in g])
        taken = formulas.x_direction(
            gradient(g0, x), jacobian, x, prices, mu, as_printed=as_printed
        )
        return equal(taken, gradient(lagrangian, x))

    return coq_theorem(
        UPDATES,
        "x_update_corrected",
        scope=DIFFERENTIABLE,
        cross_checks=for_all(GENERIC, step, scope=AFFINE),
    )


@claim(
    title="(13), as our copy has it, is a gradient step",
    source="Eisen, (13)",
    origin="paper",
    expect="refuted",
    repaired_by=x_update_corrected,
    reading=(
        "The text above (13) asks for the gradient of (5). Our copy is machine-read, and this one "
        "symbol may be damaged. If it is printed so, it is a misprint, and says nothing about the "
        "code that the authors ran."
    ),
    erratum=r"Should (13) end with $-\lambda_k$? Our copy has $-x_k$.",
    grade="question",
    by_hand=(
        r"The terms of (5) in $x$ are $g_0(x) + \mu^T g(x) - \lambda^T x$, and the gradient of the "
        r"last is $-\lambda$."
    ),
    symbols={"price": r"\lambda", "rate": "E f"},
)
def x_update_as_printed() -> Stated:
    r"""The gradient of the Lagrangian in $x$ is $\nabla g_0 + \nabla g\, \mu - x$."""

    def step(x: Term, price: Term, rate: Term) -> Any:
        expected, xs, prices = (np.array([term]) for term in (rate, x, price))
        slope = derivative(formulas.lagrangian(x, NO_MU, expected, xs, prices, NO_MU), x)
        return named("the step of (13)", x_direction(1, x, price, True)) == named("dL/dx", slope)

    over = dict.fromkeys(("x", "price", "rate"), NON_NEGATIVE)
    return for_all(over, step, scope="the rate of one user of (16)")


def x_direction(weight: Any, x: Term, price: Any, as_printed: bool = False) -> Any:
    """(13) for one component of x, with g0 = weight x and no g."""
    slope, xs, prices = (np.array([exact(term)]) for term in (weight, x, price))
    return formulas.x_direction(slope, NO_JACOBIAN, xs, prices, NO_MU, as_printed=as_printed)[0]


@claim(
    title="(13), as our copy has it, reports more than the optimum",
    source="Eisen, (13) and (16)",
    depends_on=[water_filling_closed_forms],
    argument=(
        "The mean power and rate of water-filling give the dual function of (16). Its value at any "
        "price is an upper bound on P*."
    ),
    faults={"(13) corrected": {"as_printed": False}},
)
def printed_update_overstates(*, as_printed: bool = True) -> Stated:
    """On (16) with budget 20, our copy's (13) comes to rest only where $g_0(x) > P^*$.

    It rests at $x = w$ whatever the policy does, and so reports 20.
    """

    def rests_above(price: Term) -> Stated:
        dual = USERS * expint(price) + price * (20 - USERS * spend(price))
        return for_all(
            {"x": NON_NEGATIVE, "multiplier": NON_NEGATIVE},
            lambda x, multiplier: implies(
                x_direction(1, x, multiplier, as_printed) == 0,
                USERS * x > named("an upper bound on P*", dual),
            ),
        )

    return exists({"price": ("1/10", 1)}, rests_above, witness={"price": Fraction(2, 5)})


def step(
    x: Any, price: Any, weight: Any, mean: Any, x_rate: Any, price_rate: Any
) -> tuple[Any, Any]:
    """(13) and (14) before projection, for g0 = weight x and a policy whose E f is `mean`."""
    x = x + x_rate * x_direction(weight, x, price)
    return x, price + price_rate * formulas.price_direction(mean, x)


@claim(
    title="for a linear utility, unprojected steps keep x and lambda on an ellipse",
    source="Eisen, (13) and (14)",
    faults={"a quantity without the cross term": {"coupling": 0}},
)
def linear_utility_orbits(*, coupling: int = 1) -> Stated:
    r"""With $g_0 = w x$, a settled policy and constant steps, (13) and (14) keep a quadratic form
    in the distance from the saddle point constant, as long as no projection acts.

    The form is positive definite for $\gamma_x \gamma_\lambda < 4$.
    """

    def orbit(x: Term, price: Term, w: Term, mean: Term, x_rate: Term, price_rate: Term) -> Any:
        def energy(x: Term, price: Term) -> Any:
            u, v = x - mean, price - w
            return price_rate * u**2 + x_rate * v**2 - coupling * x_rate * price_rate * u * v

        small = (x_rate > 0) & (price_rate > 0) & (x_rate * price_rate < 4)
        return {
            "conserved": energy(*step(x, price, w, mean, x_rate, price_rate)) == energy(x, price),
            "positive": implies(small & ((x != mean) | (price != w)), energy(x, price) > 0),
        }

    names = ("x", "price", "w", "mean", "x_rate", "price_rate")
    return for_all(dict.fromkeys(names, NON_NEGATIVE), orbit)


@claim(
    title="the multiplier's rise bounds the summed shortfall",
    source="Eisen, (14) and (15)",
    reading=(
        "This makes the averages feasible in the limit if the multiplier stays bounded and the "
        "steps have an infinite sum. Neither is checked, and an exponential decay without a floor "
        "has a finite sum."
    ),
    faults={"a flipped dual sign": {"sign": -1}},
)
def averages_are_feasible(*, sign: int = 1) -> Stated:
    r"""After any $N$ steps, $\sum_k \gamma_k (x_k - \hat f_k) \le \lambda_N - \lambda_0$."""

    def summed(start: Term, rates: Array, x: Array, f: Array) -> Formula:
        price = start
        for change in rates * formulas.price_direction(f, x):
            price = maximum(0, price + sign * change)
        bounded: Formula = (rates * (x - f)).sum() <= price - start
        return bounded

    over = {"rates": array(2, NON_NEGATIVE), "x": array(2, REAL), "f": array(2, REAL)}
    return coq_theorem(
        UPDATES,
        "averages_are_feasible",
        scope="any number of steps",
        cross_checks=for_all(over | {"start": NON_NEGATIVE}, summed, scope="two steps"),
    )


@claim(
    title="with a small constant step, the corrected iteration always converges",
    source="Eisen, section 3.1",
    expect="refuted",
    repaired_by=averages_are_feasible,
    reading=(
        "The paper states no convergence theorem, but iterates until it reaches a point of "
        "convergence. This takes exact gradients, constant steps, g0 = x, X = [0, 2], and a policy "
        "that has settled at E f = 1. "
        "The decaying dual step of section 4 is not covered."
    ),
)
def iteration_converges() -> Stated:
    """For some constant step up to 1, (14) and the corrected (13) converge from every start."""

    def no_cycle(x: Term, price: Term) -> Formula:
        states = [(x, price)]
        for _ in range(6):
            states.append(step(*states[-1], 1, 1, 1, 1))
        inside = all_of((at >= 0) & (at <= 2) & (paid >= 0) for at, paid in states)
        moved = (named("x after one step", states[1][0]), named("λ after one step", states[1][1]))
        return implies(inside & equal(states[6], states[0]), equal(moved, states[0]))

    return coq_theorem(
        UPDATES,
        "iteration_converges",
        scope="one linear problem, with any step up to 1",
        cross_checks=for_all(
            {"x": (0, 2), "price": (0, 2)}, no_cycle, scope="steps of 1, and cycles of length 6"
        ),
    )
