"""Lemma 3, and the Lipschitz constant of the rate's gradient."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import as_terms, rate, scoped
from powerproof.claims.rates.derivatives import gradient
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import squared_norm
from powerproof.numerics.symbolic import power_control
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    array,
    claim,
    derivative,
    for_all,
    implies,
    named,
)


def cubic(a: Term, b: Term, t: Any) -> Any:
    return a * t**2 + b * t**3


def cubic_slope(a: Term, b: Term, t: Any) -> Any:
    return 2 * a * t + 3 * b * t**2


@claim(
    title="the descent lemma holds, given the Lipschitz bound along the segment",
    source="Song, Lemma 3, (43)",
    faults={"C/4 for C/2": {"divisor": 4}},
    argument=r"Put $d = y - x$ and $u = \nabla f(x + t d) - \nabla f(x)$. The right side of (43) "
    r"at $x + t d$, less its left side, is 0 at t = 0 and has slope $C t \|d\|^2 - u \cdot d$. "
    "Summing the inequality over the coordinates shows that this is not negative.",
)
def lemma_3_along_segment(*, divisor: int = 2) -> Stated:
    r"""If $\|\nabla f(z) - \nabla f(x)\| \le C \|z - x\|$ for every z between x and y, then
    $f(y) \le f(x) + \nabla f(x) \cdot (y - x) + (C/2) \|y - x\|^2$.
    """

    def coordinate(u: Term, d: Term, c: Term, t: Term) -> Formula:
        growth = derivative(c / divisor * (t * d) ** 2, t) - u * d
        return implies(c * t > 0, 2 * c * t * growth >= (c * t * d) ** 2 - u**2)

    def cubics(a: Term, b: Term, c: Term) -> Formula:
        # The slope over t is affine in t, so it is largest in size at an end of the segment.
        along = (abs(2 * a) <= c) & (abs(cubic_slope(a, b, 1)) <= c)
        return implies(along, cubic(a, b, 1) <= c / divisor)

    return {
        "all cubics on [0, 1]": for_all(
            {"a": REAL, "b": REAL, "c": NON_NEGATIVE}, cubics, scope="cubics on [0, 1]"
        ),
        "each coordinate": for_all(
            {"u": REAL, "d": REAL, "c": NON_NEGATIVE, "t": UNIT},
            coordinate,
            scope="one coordinate, hence any dimension by the argument",
        ),
    }


@claim(
    over={"a": (-5, 5), "b": (-5, 5), "c": (1, 5)},
    title="the descent lemma needs the Lipschitz bound at x and y only",
    source="Song, Lemma 3, (43)",
    expect="refuted",
    repaired_by=lemma_3_along_segment,
    reading="The lemma fixes x and y and assumes the bound for that pair, and (45) and (58) supply "
    "it for that pair alone. If it is assumed for all pairs, the lemma is the standard one. "
    "The proof's constants do hold along the segment, so nothing else is lost. The witness "
    "is $f(t) = a t^2 + b t^3$ from x = 0 to y = 1, with C = c.",
    erratum="In Lemma 3, assume the Lipschitz bound at every point between x and y.",
)
def lemma_3_end_points(a: Term, b: Term, c: Term) -> Stated:
    r"""If $|f'(y) - f'(x)| \le C |y - x|$, then (43) holds. Here $f(t) = a t^2 + b t^3$, x = 0 and
    y = 1.
    """
    at_x = cubic_slope(a, b, 0)
    return scoped(
        implies(
            abs(cubic_slope(a, b, 1) - at_x) <= c, cubic(a, b, 1) <= cubic(a, b, 0) + at_x + c / 2
        ),
        "cubics on [0, 1]",
    )


@claim(
    title="the rate's gradient and whole Hessian are bounded",
    source="Song, Steps 1.3 and 1.4 of the proof of Claim 3(b), (52)",
    depends_on=[gradient],
    faults={"bound halved": {"tighten": 2}},
    argument="As a function of its own power and two others, a link is the first link of a "
    "three-user channel whose noise includes the remaining interference. Summing over links bounds "
    "each entry of the gradient and Hessian for any K. A bounded Hessian makes the gradient "
    "Lipschitz on the box of powers, which is (52).",
)
def full_hessian_step(*, tighten: int = 1) -> Stated:
    r"""With noise at least 1, link k's rate has first derivatives of size at most $g_{ki}$, and
    second derivatives, mixed ones included, of size at most $g_{ki} g_{kj}$.
    """

    def bounded(g: Array, p: Array, noise: Term) -> dict[str, Formula]:
        link = rate(np.outer([1, 0, 0], g), p, noise, np.array([1, 0, 0]))
        signal, interference = g[0] * p[0], noise + g[1:] @ p[1:]
        # Each derivative is its bound times a number that is at most 1 in size.
        own, other = 1 / (signal + interference), 1 / interference
        shares = {
            (0,): own,
            (1,): own - other,
            (0, 0): -(own**2),
            (0, 1): -(own**2),
            (1, 1): other**2 - own**2,
            (1, 2): other**2 - own**2,
        }
        identities = []
        for users, share in shares.items():
            slope = link
            for user in users:
                slope = derivative(slope, p[user])
            identities.append(slope == np.prod(g[list(users)]) * share)
        return {
            "their size": all_of(abs(tighten * share) <= 1 for share in shares.values()),
            "their form": all_of(identities),
        }

    link = {"g": array(3, NON_NEGATIVE), "p": array(3, UNIT), "noise": (1, None)}
    return for_all(link, bounded, scope="one link, hence any K by the argument")


@claim(
    over={"g": array((2, 2), (1, 5)), "p": array(2, ("1/10", "9/10")), "v": array(2, (-1, 1))},
    title="the Hessian's diagonal bounds the change in the gradient",
    source="Song, (49)-(51)",
    expect="refuted",
    repaired_by=full_hessian_step,
    reading="(49) lists only the unmixed second derivatives. Conclusion (52) is still true. The "
    "witness gives gains g, powers p and a direction v in which the powers move.",
    erratum="Use the whole Hessian in (49), and an inequality in (50): the mean value theorem "
    "gives no equality for a vector.",
    argument="Divide (51) by the length of the move, and shrink the move to 0 in the direction v. "
    "If this limit fails strictly, then (51) fails for all short moves, whichever point between "
    "their ends it uses.",
)
def diagonal_hessian_step(g: Array, p: Array, v: Array) -> Stated:
    r"""The rate's Hessian H in the powers has $\|H v\| \le \|\mathrm{diag}(H)\| \, \|v\|$."""
    problem = power_control(2)
    hessian = as_terms(problem.hessian, (problem.gains, g), (problem.powers, p))
    change = named("squared change", squared_norm([hessian @ v]))
    return scoped(
        change <= named("squared diagonal", squared_norm([hessian.diagonal()])) * (v @ v),
        "K = 2, positive gains and interior powers",
    )
