"""What weak duality gives: the steps of Theorem 1 that need no time sharing.

The paper leaves the proof to a longer version, so these steps are ours. Each is proved in Coq for
every size. The cross-checks run the learner's own Lagrangian, where f and g have two components.
"""

from fractions import Fraction

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.claims.duality_gap.instances import bounds_hold, on_instances
from powerproof.numerics.duality.formulas import lagrangian
from powerproof.numerics.formulas import Array
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    all_of,
    array,
    claim,
    coq_theorem,
    for_all,
    implies,
    maximum,
    named,
)

THEOREM_1 = PROOFS / "Eisen/Theorem1/Proofs.v"
EVERY_SIZE = "any size, and any distribution of h"

POINT = {
    "g0": REAL,
    "g": array(2, REAL),
    "x": array(2, REAL),
    "prices": array(2, NON_NEGATIVE),
    "mu": array(2, NON_NEGATIVE),
}
"""The values of g0 and g at x, and the multipliers lambda and mu."""


def feasible(g: Array, x: Array, expected: Array) -> Formula:
    """The constraints of (3), where `expected` is E f."""
    return all_of(slack >= 0 for slack in (*g, *(expected - x)))


def lagrangian_bounds_the_objective(sign: int) -> Stated:
    return for_all(
        POINT | {"expected": array(2, REAL)},
        lambda g0, g, x, prices, mu, expected: implies(
            feasible(sign * g, x, expected),
            named("the Lagrangian", lagrangian(g0, g, expected, x, prices, mu)) >= g0,
        ),
        scope="u = r = 2",
    )


@claim(
    title="the dual bounds the parameterised problem",
    source="Eisen, (5)-(7)",
    origin="paper",
    faults={"g(x) <= 0, as the text above (5) has it": {"sign": -1}},
)
def weak_duality(*, sign: int = 1) -> Stated:
    r"""At non-negative multipliers, $D_\phi(\lambda, \mu) \ge g_0(x)$ for each feasible $x$ of (3).

    So $D_\phi(\lambda, \mu) \ge P^*_\phi$.
    """
    return coq_theorem(
        THEOREM_1,
        "weak_duality",
        scope=EVERY_SIZE,
        cross_checks=lagrangian_bounds_the_objective(sign),
    )


@claim(
    title="the Lagrangian bounds the objective with the sign of g as printed",
    source="Eisen, the sentence above (5)",
    origin="paper",
    expect="refuted",
    repaired_by=weak_duality,
    reading="That sentence reverses the constraint of (1) and (3). It is only a misprint.",
    erratum=r"In the sentence above (5), write $g(x) \ge 0$, as in (3), for $g(x) \le 0$.",
    grade="misprint",
    by_hand=r"With $g(x) = -1$, $\mu = 1$ and $\lambda = 0$, the Lagrangian (5) is $g_0(x) - 1$.",
)
def constraint_sign_as_printed() -> Stated:
    r"""With $\mu \ge 0$ attached to $g(x) \le 0$, the Lagrangian (5) bounds the objective."""
    return lagrangian_bounds_the_objective(sign=-1)


@claim(
    title="the repaired lower side of (10) needs (4) at only one policy",
    source="Eisen, Theorem 1",
    faults={"a hundredth of the allowed loss": {"allowance": Fraction(1, 100)}},
)
def lower_bound_steps(*, allowance: Fraction = Fraction(1), run: Run) -> Stated:
    r"""Let $(p, x)$ be feasible in (1), and let the class come within $\epsilon$ of $p$ as in (4).
    Under Assumption 4, $D_\phi(\lambda, \mu) \ge g_0(x) - m \|\lambda\|_1 L \epsilon$.

    An optimal $(p, x)$ and the minimiser of (7) give the lower side of (10), with no use of
    Assumptions 1-3. The factor $m$ can be dropped if (4) and (9) use the same norm.
    """
    return coq_theorem(
        THEOREM_1,
        "lower_bound_steps",
        scope=EVERY_SIZE,
        cross_checks=on_instances(
            lambda instance: bounds_hold(instance, allowance)["the error at one optimal policy"],
            examples=500 if run.full else 50,
        ),
    )


@claim(
    title="a feasible mixture of policies bounds the dual from below",
    source="Eisen, (5)-(7)",
    faults={"shares that are not a mixture": {"most": 2}},
)
def mixtures_bound_the_dual(*, most: int = 1) -> Stated:
    """If $x$ is feasible for a mixture of policies in the class, no dual value is below $g_0(x)$.

    The measured lower bounds on dual values are such mixtures.
    """

    def at_most_the_larger(
        g0: Term, g: Array, x: Array, prices: Array, mu: Array, pair: Array, share: Term
    ) -> Formula:
        mixture = share * pair[0] + (1 - share) * pair[1]
        mixed, *pure = (lagrangian(g0, g, mean, x, prices, mu) for mean in (mixture, *pair))
        bounded: Formula = mixed <= maximum(pure)
        return bounded

    return coq_theorem(
        THEOREM_1,
        "mixtures_bound_the_dual",
        scope="any size, and any number of policies",
        cross_checks=for_all(
            POINT | {"pair": array((2, 2), REAL), "share": (0, most)},
            at_most_the_larger,
            scope="two policies, and u = r = 2",
        ),
    )
