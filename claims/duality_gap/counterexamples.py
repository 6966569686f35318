"""Readings of Theorem 1 that fail, on instances small enough to solve by hand.

In the first three, h is uniform, the policies are all functions into [0, 1]^m, the class is the
constants in [0, 1/2]^m, f is the sum of the actions, and there is no g. Coq proves that each
example meets every assumption. The cross-checks find the optima for themselves, with x kept in an
interval: a feasible point and a multiplier whose dual value it reaches certify each other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims.duality_gap.theorem import bounds_repaired, multiplier_bound
from powerproof.numerics.duality.formulas import lagrangian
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
    exact,
    exists,
    for_all,
    implies,
    maximum,
    minimum,
    named,
)

READINGS = PROOFS / "Eisen/Readings/Proofs.v"
HALF = Fraction(1, 2)
LIPSCHITZ, EPSILON = 1, HALF
ANY_PROBLEM = "any problem that meets the assumptions"
NONE = np.array([], dtype=object)


@dataclass(frozen=True)
class Example:
    m: int
    x_max: int
    utility: Callable[[Any], Any]
    peaks: Callable[[Term], list[Any]]
    """Points of X = [0, x_max], one of which maximises g0(x) - price x."""

    def lagrangian(self, p: Array, x: Any, price: Term) -> Any:
        expected, xs, prices = (np.array([term]) for term in (p.sum(), x, price))
        return lagrangian(self.utility(x), NONE, expected, xs, prices, NONE)

    def dual(self, price: Term, reach: Fraction | int) -> Term:
        """(6), when each action can be anything up to `reach`."""
        full = exact([reach] * self.m)
        return maximum(self.lagrangian(full, exact(x), price) for x in self.peaks(price))

    def solved(self, p: Array, x: Term, price: Term, reach: Fraction | int) -> Formula:
        """(p, x) is feasible and reaches the dual value of `price`, so all three are optimal."""
        return all_of([x <= p.sum(), self.dual(price, reach) <= self.utility(x)])

    @property
    def variables(self) -> dict[str, Any]:
        """A point and multiplier of (1), then the same for (3)."""
        x = (0, self.x_max)
        whole = {"p": array(self.m, UNIT), "x": x, "price": NON_NEGATIVE}
        return whole | {"theta": array(self.m, (0, HALF)), "x_phi": x, "price_phi": NON_NEGATIVE}


LINEAR = Example(3, 4, lambda x: x, lambda price: [0, 4])
QUADRATIC = Example(
    1,
    2,
    lambda x: minimum(x, 2) - minimum(x, 2) ** 2 / 4,
    lambda price: [maximum(0, 2 - 2 * price)],
)
SATURATING = Example(1, 2, lambda x: minimum(x, "3/4"), lambda price: [0, "3/4"])


def meets_assumptions(example: Example, lipschitz: Fraction | int, epsilon: Fraction) -> Stated:
    g0, policy, x_range = example.utility, array(example.m, UNIT), (0, example.x_max)
    return {
        "g0 is concave at midpoints, and non-decreasing": for_all(
            {"a": REAL, "b": REAL},
            lambda a, b: implies(a <= b, (g0(a) <= g0(b)) & (g0(a) + g0(b) <= 2 * g0((a + b) / 2))),
        ),
        "Slater inside the class": exists(
            {"theta": array(example.m, (0, HALF)), "x": x_range},
            lambda theta, x: theta.sum() - x > 0,
        ),
        "Assumption 4": for_all(
            {"p": policy, "q": policy},
            lambda p, q: abs(p.sum() - q.sum()) <= lipschitz * abs(p - q).sum(),
        ),
        "Definition 1": for_all(
            {"p": policy},
            lambda p: maximum(abs(p - HALF)) <= epsilon,
            scope="the three examples, with every policy",
        ),
        "the dual function is the maximum": for_all(
            {"p": policy, "x": x_range, "price": NON_NEGATIVE},
            lambda p, x, price: all_of(
                [
                    *(
                        example.lagrangian(r * p, x, price) <= example.dual(price, r)
                        for r in (1, HALF)
                    ),
                    *(
                        (exact(at) >= 0) & (exact(at) <= example.x_max)
                        for at in example.peaks(price)
                    ),
                ]
            ),
        ),
    }


@claim(
    title="at each h, the counterexamples meet the inequalities of the assumptions",
    source="Eisen, Definition 1 and Assumptions 1-4",
    faults={"a smaller epsilon": {"epsilon": Fraction(2, 5)}, "a smaller L": {"lipschitz": HALF}},
)
def examples_meet_assumptions(
    *, lipschitz: Fraction | int = LIPSCHITZ, epsilon: Fraction = EPSILON
) -> Stated:
    r"""At each $h$, the examples meet (9) with $L = 1$ and (4) with $\epsilon = 1/2$. They have a
    Slater point in the class, and the dual function that the cross-checks use.

    Their utilities are $x$ (with $m = 3$), $x - x^2/4$ up to 2, and $\min(x, 3/4)$.
    """
    examples = {"linear": LINEAR, "quadratic": QUADRATIC, "saturating": SATURATING}
    return {name: meets_assumptions(e, lipschitz, epsilon) for name, e in examples.items()}


def lower_bound(example: Example, loss: Callable[[Term, Term], Any]) -> Stated:
    """P* - loss(lambda of (1), lambda of (3)) <= D*_phi."""

    def body(p: Array, x: Term, price: Term, theta: Array, x_phi: Term, price_phi: Term) -> Formula:
        return implies(
            example.solved(p, x, price, 1) & example.solved(theta, x_phi, price_phi, HALF),
            named("P*", example.utility(x)) - named("allowed loss", loss(price, price_phi))
            <= named("D*_φ", example.dual(price_phi, HALF)),
        )

    return for_all(example.variables, body, scope=f"one instance, with m = {example.m}")


def mixed_norms(factor: int) -> Stated:
    return lower_bound(LINEAR, lambda own, phi: factor * maximum(own, phi) * LIPSCHITZ * EPSILON)


@claim(
    title="the lower bound (10) holds with the two norms of our copy",
    source="Eisen, Theorem 1, (4), (9) and (10)",
    expect="refuted",
    repaired_by=bounds_repaired,
    reading=(
        "Our copy has the sup-norm in (4) and the 1-norm in (9), but it is machine-read, and that "
        "one subscript may be damaged. If the norms match, or m = 1, the example does not apply."
    ),
    erratum=(
        "Do (4) and (9) use the same norm on the actions? If they have the sup-norm and the "
        "1-norm, as in our copy, then (10) needs a factor $m$."
    ),
    grade="question",
    by_hand=(
        r"Take $p \in [0, 1]^3$, $f = p_1 + p_2 + p_3$ and $g_0 = x$, and let $\phi$ be the "
        r"constants in $[0, 1/2]^3$. Then $L = 1$, $\epsilon = 1/2$ and $\lambda^* = 1$, but "
        r"$P^* = 3$ and $D^*_\phi = 3/2$. So the lower side of (10) is $5/2 > 3/2$."
    ),
)
def lower_bound_mixed_norms() -> Stated:
    r"""$P^* - \|\lambda^*\|_1 L \epsilon \le D^*_\phi$, with the norms of our copy."""
    return coq_theorem(
        READINGS, "lower_bound_mixed_norms", scope=ANY_PROBLEM, cross_checks=mixed_norms(factor=1)
    )


@claim(
    title="the lower bound (10) holds with the multiplier of problem (1)",
    source="Eisen, Theorem 1, (10)",
    expect="refuted",
    repaired_by=bounds_repaired,
    reading=(
        r"The paper does not define $\lambda^*$, and writes only one dual, (7). With that dual's "
        "multiplier the bound holds, for m = 1 or matching norms. This shows that the multiplier "
        "of (1), which goes with $P^*$, cannot take its place."
    ),
    erratum=(
        r"Define $\lambda^*$ and $x_0$ in Theorem 1: $\lambda^*$ minimises (7), and $x_0$ meets "
        r"(8) with $p_0 = \phi(h, \theta_0)$."
    ),
    grade="question",
    by_hand=(
        r"The choice matters. Take $f = p \in [0, 1]$ and $g_0 = x - x^2/4$ for $x \le 2$, and let "
        r"$\phi$ be the constants in $[0, 1/2]$, so that $L = 1$ and $\epsilon = 1/2$. The gap is "
        r"$3/4 - 7/16 = 5/16$. The multiplier of (7) allows $3/8$, but that of (1) only $1/4$."
    ),
)
def lower_bound_original_multiplier() -> Stated:
    r"""$P^* - \|\lambda^*\|_1 L \epsilon \le D^*_\phi$, with $\lambda^*$ from the dual of (1)."""
    return coq_theorem(
        READINGS,
        "lower_bound_original_multiplier",
        scope=ANY_PROBLEM,
        cross_checks=lower_bound(QUADRATIC, lambda own, phi: own * LIPSCHITZ * EPSILON),
    )


def multiplier_at_most(reach: Fraction | int) -> Stated:
    """(11), for a Slater point whose action is at most `reach`."""
    example, g0 = SATURATING, SATURATING.utility
    return for_all(
        example.variables | {"p0": (0, reach), "x0": (0, example.x_max), "s": NON_NEGATIVE},
        lambda p, x, price, theta, x_phi, price_phi, p0, x0, s: implies(
            example.solved(p, x, price, 1)
            & example.solved(theta, x_phi, price_phi, HALF)
            & (s > 0)
            & (p0 - x0 >= s),
            price_phi <= (named("P*", g0(x)) - g0(x0)) / s,
        ),
        scope="one instance, with m = 1",
    )


@claim(
    title="(11) holds for a Slater point outside the class",
    source="Eisen, Theorem 1, (8) and (11)",
    expect="refuted",
    repaired_by=multiplier_bound,
    reading=(
        r"$\lambda^*$ is the parameterised dual's, as (10) needs, and $p_0$ in (8) is any policy. "
        "Assumption 2 also asks for a Slater point of (3), and with that one (11) holds."
    ),
)
def multiplier_bound_outside_class() -> Stated:
    r"""$\|\lambda_\phi\|_1 \le (P^* - g_0(x_0)) / s$ for any strictly feasible point of (1).

    With $g_0 = \min(x, 3/4)$, the multiplier is 1 and the bound is 0.
    """
    return coq_theorem(
        READINGS,
        "multiplier_bound_outside_class",
        scope=ANY_PROBLEM,
        cross_checks=multiplier_at_most(reach=1),
    )


# The last example: the policy set itself is the constants in [0, 1], and the class is all of it.
# f = (p^2, -p), g0 = x[0], g = x[1] + 1/2 and X = [-2, 2]^2.

SQUARE = array(2, (-2, 2))


def performance(p: Term) -> Array:
    return np.array([p**2, -p])


def feasible(expected: Array, x: Array) -> Formula:
    return all_of([x[0] <= expected[0], x[1] <= expected[1], x[1] + HALF >= 0])


def rigid_lagrangian(p: Term, x: Array, prices: Array, mu: Array) -> Any:
    return lagrangian(x[0], np.array([x[1] + HALF]), performance(p), x, prices, mu)


@claim(
    title="over constant policies, a mixture bounds the dual of maximising p^2",
    source="Eisen, (1) and Assumptions 1-4",
    faults={"a smaller L": {"lipschitz": 1}},
)
def constant_policies_example(*, lipschitz: int = 2) -> Stated:
    r"""Maximise $p^2$ over constants $p \le 1/2$. There is a Slater point, (9) holds with $L = 2$,
    a policy that spends the budget is optimal, and every dual value is at least the value of any
    feasible mixture of $p = 0$ and $p = 1$.
    """
    return {
        "Slater": exists(
            {"p": UNIT, "x": SQUARE},
            lambda p, x: all_of([x[0] < p**2, x[1] < -p, x[1] + HALF > 0]),
        ),
        "Assumption 4": for_all(
            {"p": UNIT, "q": UNIT},
            lambda p, q: maximum(abs(performance(p) - performance(q))) <= lipschitz * abs(p - q),
        ),
        "spending the budget is optimal": for_all(
            {"p": UNIT, "x": SQUARE, "best": UNIT},
            lambda p, x, best: implies(
                feasible(performance(p), x) & (best >= HALF), x[0] <= performance(best)[0]
            ),
        ),
        "a mixture bounds the dual below": for_all(
            {
                "share": UNIT,
                "x": SQUARE,
                "prices": array(2, NON_NEGATIVE),
                "mu": array(1, NON_NEGATIVE),
            },
            lambda share, x, prices, mu: implies(
                feasible(on_and_off(share), x),
                maximum(rigid_lagrangian(exact(p), x, prices, mu) for p in (0, 1)) >= x[0],
            ),
        ),
    }


def on_and_off(share: Term) -> Array:
    """The mean performance of p = 1 for this share of the time and p = 0 otherwise."""
    return performance(exact(1)) * share + performance(exact(0)) * (1 - share)


@claim(
    title="the upper bound (10) holds for any convex policy set",
    source="Eisen, (1), Theorem 1 and the null gap",
    origin="paper",
    part_of="Theorem 1",
    headline=True,
    expect="refuted",
    repaired_by=bounds_repaired,
    reading=(
        "The policy set is any convex set of integrable functions, as section 2 allows, and the "
        "counterexample meets every printed hypothesis. So the theorem lacks one hypothesis. The "
        "authors surely mean sets that allow time sharing, and for those the upper bound holds. "
        "This says nothing against their example (16)."
    ),
    erratum=(
        "Require in Theorem 1 that the set of achievable mean performances is convex. That follows "
        "from Assumption 1 if the policy set limits $p(h)$ at each $h$ separately."
    ),
    grade="error",
    by_hand=(
        r"Let the policy set and the class be the constants $p \in [0, 1]$, with $f = (p^2, -p)$, "
        r"$g_0 = x_1$ and $g = x_2 + 1/2$. Then $P^* = 1/4$, at $p = 1/2$. The dual can mix "
        r"$p = 0$ with $p = 1$, so $D^*_\phi = 1/2$, however $h$ is distributed."
    ),
)
def upper_bound_any_policy_set() -> Stated:
    r"""$D^*_\phi \le P^*$ whatever the convex policy set, at least if the class is all of it.

    The two duals are then the same, so this is also the null gap of (1) under Assumptions 1-4.
    """
    on_the_example = for_all(
        {"best": UNIT, "share": UNIT, "x": SQUARE},
        lambda best, share, x: implies(
            (best >= HALF)
            & feasible(performance(best), performance(best))
            & feasible(on_and_off(share), x),
            named("a lower bound on D*", x[0]) <= named("P*", performance(best)[0]),
        ),
        scope="one instance, with m = 1",
    )
    return coq_theorem(
        READINGS, "upper_bound_any_policy_set", scope=ANY_PROBLEM, cross_checks=on_the_example
    )


@claim(
    title="the charitable readings survive these examples",
    source="Eisen, Theorem 1",
    depends_on=[examples_meet_assumptions],
    faults={"a factor 2 where m = 3": {"factor": 2}},
)
def repairs_hold_on_examples(*, factor: int = LINEAR.m) -> Stated:
    """On the instances that refute them, the three readings hold once they are repaired."""
    return {
        "(10) with the factor m": mixed_norms(factor),
        "(10) with the multiplier of (7)": lower_bound(
            QUADRATIC, lambda own, phi: phi * LIPSCHITZ * EPSILON
        ),
        "(11) with a Slater point in the class": multiplier_at_most(reach=HALF),
    }
