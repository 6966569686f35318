"""What weak duality gives: the steps of Theorem 1 that need no time sharing.

The paper leaves the proof to a longer version, so these steps are ours. Each is proved in Coq for
every size. The cross-checks run the learner's own Lagrangian.
"""

from fractions import Fraction
from typing import Any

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
    array,
    claim,
    coq_theorem,
    for_all,
    implies,
    maximum,
    named,
    size,
)

THEOREM_1 = PROOFS / "Eisen/Theorem1/Proofs.v"
EVERY_SIZE = "any size, and any distribution of h"


def point(u: int | str, r: int | str) -> dict[str, Any]:
    """The values of g0 and g at x, and the multipliers lambda and mu."""
    values = {"g0": REAL, "g": array(r, REAL), "x": array(u, REAL)}
    return values | {"prices": array(u, NON_NEGATIVE), "mu": array(r, NON_NEGATIVE)}


def lagrangian_bounds_the_objective(sign: int) -> Stated:
    """Under the constraints of (3), where `expected` is E f."""
    return for_all(
        {"u": size(1), "r": size(1), **point("u", "r"), "expected": array("u", REAL)},
        lambda u, r, g0, g, x, prices, mu, expected: implies(
            (sign * g >= 0).all() & (expected >= x).all(),
            named("the Lagrangian", lagrangian(g0, g, expected, x, prices, mu)) >= g0,
        ),
        scope="any u and r",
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
    title="the Lagrangian bounds the objective with the sign of g in our copy",
    source="Eisen, the sentence above (5)",
    origin="paper",
    expect="refuted",
    repaired_by=weak_duality,
    reading="Our copy is machine-read, and this one sign may be damaged. If it is printed so, it "
    "is only a misprint.",
    erratum=r"Should the sentence above (5) have $g(x) \ge 0$, as (1) and (3) do? Our copy has "
    r"$g(x) \le 0$.",
    grade="question",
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
            point(2, 2) | {"pair": array((2, 2), REAL), "share": (0, most)},
            at_most_the_larger,
            scope="two policies, and u = r = 2",
        ),
    )
