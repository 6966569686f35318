"""WMMSE, which makes the paper's labels."""

from collections.abc import Callable
from typing import Any

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.any_size import Links, any_problem
from powerproof.claims._song.exact import equal, is_kkt, positive, scoped
from powerproof.claims._song.faults import SelfishLinks, transposed
from powerproof.claims.rates.derivatives import gradient
from powerproof.numerics import solvers, strategies, sum_rate
from powerproof.numerics.formulas import Array
from powerproof.numerics.solvers import wmmse_step
from powerproof.numerics.strategies import Problem
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    array,
    at_most,
    claim,
    every,
    for_all,
    holds_on,
    implies,
    minimum,
)


@claim(
    title="no WMMSE step lowers the rate",
    source="Song, section II, citing [10]",
    faults={"transposed gains": {"step": transposed(wmmse_step)}},
)
def wmmse_monotone(*, step: Callable[..., Array] = wmmse_step) -> Stated:
    """From any feasible powers, each WMMSE step leaves the weighted sum rate at least as high."""

    def rises(x: Problem) -> Any:
        """The rate never falls, over ten reference steps and one of the compiled solver."""
        path = [x.powers]
        for _ in range(10):
            path.append(step(x.gains, path[-1], x.noise, x.p_max, x.weights))
        solved = solvers.wmmse(x.gains, x.noise, x.p_max, x.weights, x.powers, tol=0, max_iter=1)
        along = sum_rate(x.gains, path, x.noise, x.weights)
        rounding = 1e-11 * (1 + along.max())
        return [
            at_most(along[:-1], along[1:], tolerance=rounding),
            at_most(along[0], solved.rate, tolerance=rounding),
        ]

    return holds_on(strategies.problems(), rises, examples=150, scope="K up to 5, 10 steps")


@claim(
    title="WMMSE fixed points with no silent user are KKT",
    source="Song, Claim 2 (i)",
    depends_on=[gradient],
    faults={
        "interference price dropped": {"links": SelfishLinks},
        "transposed gains in the code": {"step": transposed(wmmse_step)},
    },
)
def positive_fixed_points_are_kkt(
    *, links: type[Links] = Links, step: Callable[..., Array] = wmmse_step
) -> Stated:
    r"""Let the noises, weights, direct gains and powers be positive. Before clipping, WMMSE
    multiplies $p_k$ by $(b/(b - \partial R/\partial p_k))^2$, where $b = w_k g_{kk}/I_k$. So a
    power stays put only where it meets the KKT conditions.
    """

    def unclipped(power: Any, benefit: Any, slope: Any) -> Any:
        return power * (benefit / (benefit - slope)) ** 2

    def multiplies(K: Term, g: Array, p: Array, w: Array, n: Array) -> Formula:
        x = links(K, g, p, w, n)

        def at_user(k: Term) -> Any:
            benefit, slope = x.benefit(k), x.slope(k)
            well_posed = positive(benefit, benefit - slope)
            return well_posed & (x.stepped(k) == unclipped(p[k], benefit, slope))

        active = (g.diagonal() > 0) & (p > 0) & (w > 0) & (n > 0)
        return implies(active.all(), every(at_user, K))

    def stays(p: Term, limit: Term, benefit: Term, slope: Term) -> Formula:
        fixed = minimum(unclipped(p, benefit, slope), limit) == p
        return implies(
            positive(p, benefit, benefit - slope),
            implies(fixed, (slope == 0) | ((p == limit) & (slope > 0))),
        )

    def as_coded(g: Array, p: Array, w: Array, n: Array, limit: Array) -> Formula:
        coded = step(g, p, n, limit, w, minimum=minimum)
        written_out = [minimum(links(2, g, p, w, n).stepped(k), limit[k]) for k in range(2)]
        return implies(positive(g.diagonal(), p, w, n), equal(coded, written_out))

    user = dict.fromkeys(("p", "limit", "benefit"), NON_NEGATIVE) | {"slope": REAL}
    two_users = any_problem(2) | {"limit": array(2, NON_NEGATIVE)}
    return {
        "the step's form": for_all(any_problem(), multiplies, scope="any K"),
        "each user": for_all(user, stays, scope="any K"),
        "the step in the code": for_all(two_users, as_coded, scope="K = 2"),
    }


@claim(
    over={"g": array((2, 2), ("1/4", 4)), "p": array(2, UNIT)},
    title="every WMMSE fixed point is KKT",
    source="Ours, beside Song, section II and Claim 2 (i)",
    expect="refuted",
    reading="Stationarity is in the powers, as in (34). WMMSE is stationary in their square roots, "
    "where a silent user always has slope 0. The paper does not state this; Claim 2 needs it if "
    "any WMMSE output may serve as a label. What holds is `positive_fixed_points_are_kkt`.",
)
def wmmse_fixed_points_are_kkt(g: Array, p: Array) -> Stated:
    """Powers that a WMMSE step leaves unchanged meet the KKT conditions of (1)."""
    stepped = wmmse_step(g, p, minimum=minimum)
    return scoped(
        implies(p.sum() > 0, implies(equal(stepped, p), is_kkt(g, p))), "K = 2, gains from 1/4 to 4"
    )
