"""The KKT conditions (32) and (34), as our copy of the paper writes them."""

from typing import Any

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims._song.any_size import ANY_LINE, Links
from powerproof.claims._song.exact import as_terms, equal, lagrangian, rate, scoped
from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.symbolic import power_control
from powerproof.verify import (
    Stated,
    Term,
    array,
    claim,
    derivative,
    for_all,
    implies,
    named,
)


@claim(
    title="stationarity involves only each user's own multipliers",
    source="Song, (33) and (34)",
    faults={"multipliers' sign flipped": {"sign": -1}},
)
def stationarity(*, sign: int = 1) -> Stated:
    r"""The derivative of (33) in $p_k$ is $-\partial R/\partial p_k - \lambda_k + \mu_k$. For two
    users, this is the system that `numerics.symbolic` gives.
    """

    def along_a_line(
        K: Term,
        g: Array,
        p: Array,
        w: Array,
        n: Array,
        lower: Array,
        upper: Array,
        d: Array,
        t: Term,
    ) -> Any:
        moved = p + t * d
        sum_rate = Links(K, g, moved, w, n).rate()
        slope = derivative(lagrangian(-sum_rate, moved, sign * lower, sign * upper), t)
        return slope == -derivative(sum_rate, t) + (upper - lower) @ d

    def as_coded(g: Array, p: Array, lower: Array, upper: Array) -> Any:
        problem = power_control(2)
        kkt = problem.kkt
        values = (problem.gains, g), (problem.powers, p), (kkt.lower, lower), (kkt.upper, upper)
        total = lagrangian(-rate(g, p), p, lower, upper)
        slopes = [derivative(total, power) for power in p]
        return (
            equal(slopes, -formulas.rate_gradient(g, p) - lower + upper)
            & equal(slopes, as_terms([row.lhs for row in kkt.stationarity], *values))
            & (total == as_terms(kkt.lagrangian, *values))
        )

    def multipliers(users: int | str) -> dict[str, Any]:
        return dict.fromkeys(("lower", "upper"), array(users, NON_NEGATIVE))

    two_users = {"g": array((2, 2), NON_NEGATIVE), "p": array(2, UNIT)} | multipliers(2)
    return {
        "along any line": for_all(ANY_LINE | multipliers("K"), along_a_line, scope="any K"),
        "the system in the code": for_all(two_users, as_coded, scope="K = 2"),
    }


@claim(
    over={"g": array((2, 2), (1, 4)), "p": array(2, ("1/2", 1)), "lower": array(2, UNIT)}
    | {"upper": array(2, UNIT)},
    title="stationarity sums the multipliers over the users",
    source="Song, (34)",
    origin="paper",
    expect="refuted",
    repaired_by=stationarity,
    reading="We take the sums over k in (34) literally. They are a slip of notation, and Claim 2 "
    "stands without them.",
    erratum="In (34), drop the sums over k from the multipliers. In the display after it, move the "
    "sum over k outside the bracket.",
    symbols={"lower": r"\lambda", "upper": r"\mu"},
    grade="misprint",
    by_hand=r"In (33), $p_k$ is multiplied only by $\lambda_k$ and $\mu_k$, so the derivative in "
    r"$p_k$ is $-\partial R/\partial p_k - \lambda_k + \mu_k$.",
)
def stationarity_as_printed(g: Array, p: Array, lower: Array, upper: Array) -> Stated:
    r"""The derivative of (33) in $p_k$ is $-\partial R/\partial p_k - \sum_j \lambda_j +
    \sum_j \mu_j$.
    """
    slope = derivative(lagrangian(-rate(g, p), p, lower, upper), p[0])
    printed = -formulas.rate_gradient(g, p) - lower.sum() + upper.sum()
    return scoped(
        named("the derivative of (33) for user 1", slope) == named("(34) for user 1", printed[0]),
        "K = 2, the first user",
    )


@claim(
    over={"p": UNIT, "lower": NON_NEGATIVE, "upper": NON_NEGATIVE},
    title="in our copy, the slackness lines of (32) force mu to be 0",
    source="Our copy of Song, (32)",
    faults={"read as in (34)": {"as_in_34": True}},
    reading="This may be damage from text recognition, so it is a question and no finding. "
    "`inclusion` reads these lines as those of (34).",
    erratum=r"Do the last lines of (32) match those of (34)? Our copy has $\mu p = 0$ for "
    r"$\lambda p = 0$, and lacks $\mu \ge 0$.",
    grade="question",
    by_hand=r"Subtracting $\mu (p - P_{max}) = 0$ from $\mu p = 0$ gives $\mu P_{max} = 0$.",
)
def slackness_in_our_copy(p: Term, lower: Term, upper: Term, *, as_in_34: bool = False) -> Stated:
    r"""If $\mu p = 0$ and $\mu (p - P_{max}) = 0$, then $\mu = 0$."""
    first = lower if as_in_34 else upper
    return scoped(
        implies((first * p == 0) & (upper * (p - 1) == 0), upper == 0),
        "one power, with a limit of 1",
    )
