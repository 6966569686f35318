"""Lemma 3, and the Lipschitz constant of the rate's gradient."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import as_terms, rate, scoped
from powerproof.claims.rates.derivatives import gradient
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import squared_norm
from powerproof.numerics.symbolic import power_control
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
    for_all,
    implies,
    named,
)

CLAIM_3B = PROOFS / "Song/Claim3b/Proofs.v"


def cubic(a: Term, b: Term, t: Any) -> Any:
    return a * t**2 + b * t**3


def cubic_slope(a: Term, b: Term, t: Any) -> Any:
    return 2 * a * t + 3 * b * t**2


@claim(
    title="the descent lemma holds, given the Lipschitz bound along the segment",
    source="Song, Lemma 3, (43)",
    faults={"C/4 for C/2": {"divisor": 4}},
)
def lemma_3_along_segment(*, divisor: int = 2) -> Stated:
    r"""If $\|\nabla f(z) - \nabla f(x)\| \le C \|z - x\|$ for every z between x and y, then
    $f(y) \le f(x) + \nabla f(x) \cdot (y - x) + (C/2) \|y - x\|^2$.
    """

    def cubics(a: Term, b: Term, c: Term) -> Formula:
        # The slope over t is affine in t, so it is largest in size at an end of the segment.
        along = (abs(2 * a) <= c) & (abs(cubic_slope(a, b, 1)) <= c)
        return implies(along, cubic(a, b, 1) <= c / divisor)

    over = {"a": REAL, "b": REAL, "c": NON_NEGATIVE}
    return coq_theorem(
        PROOFS / "Song/Lemma3/Proofs.v",
        "lemma_3_along_segment",
        cross_checks={"on cubics": for_all(over, cubics, scope="cubics on [0, 1]")},
        scope="any dimension",
    )


@claim(
    over={"a": (-5, 5), "b": (-5, 5), "c": (1, 5)},
    title="the descent lemma needs the Lipschitz bound at x and y only",
    source="Song, Lemma 3, (43)",
    origin="paper",
    expect="refuted",
    repaired_by=lemma_3_along_segment,
    reading="The lemma fixes x and y and assumes the bound for that pair, and (45) and (58) supply "
    "it for that pair alone. If it is assumed for all pairs, the lemma is the standard one. "
    "The proof's constants do hold along the segment, so nothing else is lost.",
    erratum="In Lemma 3, assume the Lipschitz bound at every point between x and y.",
    grade="gap",
    by_hand=r"Take $f(t) = 3 t^2 - 2 t^3$, $x = 0$, $y = 1$ and $C = 1$. Then $f'(x) = f'(y) = 0$, "
    r"but the left side of (43) is $1$ and the right side is $1/2$.",
)
def lemma_3_end_points(a: Term, b: Term, c: Term) -> Stated:
    r"""If $|f'(y) - f'(x)| \le C |y - x|$, then (43) holds. Here $f(t) = a t^2 + b t^3$, x = 0,
    y = 1 and C = c.
    """
    at_x = cubic_slope(a, b, 0)
    return scoped(
        implies(
            abs(cubic_slope(a, b, 1) - at_x) <= c, cubic(a, b, 1) <= cubic(a, b, 0) + at_x + c / 2
        ),
        "cubics on [0, 1]",
    )


@claim(
    title="the rate's gradient is bounded and Lipschitz in the powers",
    source="Song, Steps 1.3 and 1.4 of the proof of Claim 3(b), (52)",
    origin="paper",
    depends_on=[gradient],
    faults={"bound halved": {"tighten": 2}},
)
def full_hessian_step(*, tighten: int = 1) -> Stated:
    r"""Let g be the gradient of $f_{UL}$ in the powers. For some C, and all powers p and q in
    [0, 1], $\|g(p)\| \le C$ and $\|g(p) - g(q)\| \le C \|p - q\|$.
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
    checks = {"one link's derivatives": for_all(link, bounded, scope="one link among three")}
    return coq_theorem(CLAIM_3B, "full_hessian_step", cross_checks=checks, scope="any K and N")


@claim(
    over={"g": array((2, 2), (1, 5)), "p": array(2, ("1/10", "9/10")), "v": array(2, (-1, 1))},
    title="the Hessian's diagonal bounds the change in the gradient",
    source="Song, (49)-(51)",
    origin="paper",
    expect="refuted",
    repaired_by=full_hessian_step,
    reading="(49) lists only the unmixed second derivatives. Conclusion (52) is still true.",
    erratum="Use the whole Hessian in (49), and an inequality in (50): the mean value theorem "
    "gives no equality for a vector.",
    grade="gap",
    by_hand=r"Take $K = 2$, $N = 1$ and all gains $1$, and move the powers from $(1, 1)$ to "
    r"$(0.9, 0.9)$. Each entry of the gradient changes by $17/798$, so the left side of (51) is "
    r"$0.030$. On the way the unmixed second derivatives are under $1/10$ in size, so the right "
    r"side is under $0.02$.",
)
def diagonal_hessian_step(g: Array, p: Array, v: Array) -> Stated:
    r"""Between any powers p and q there is a point where the rate's Hessian H has
    $\|\nabla R(p) - \nabla R(q)\| \le \|\mathrm{diag}(H)\| \, \|p - q\|$.

    In Coq's counterexample two users have all gains 1, and the powers go from (1, 1) to (0.9, 0.9).
    The cross-check takes a very short move, from powers p in the direction v, with gains g.
    """
    problem = power_control(2)
    hessian = as_terms(problem.hessian, (problem.gains, g), (problem.powers, p))
    change = named("squared change", squared_norm([hessian @ v]))
    short = scoped(
        change <= named("squared diagonal", squared_norm([hessian.diagonal()])) * (v @ v),
        "K = 2, positive gains and interior powers",
    )
    checks = {"for a short move": short}
    return coq_theorem(CLAIM_3B, "diagonal_hessian_step", cross_checks=checks, scope="any K")
