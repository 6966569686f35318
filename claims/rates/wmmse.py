"""WMMSE, which makes the paper's labels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import equal, is_kkt, positive, scoped
from powerproof.claims._song.faults import selfish_gradient, transposed
from powerproof.numerics import formulas, solvers, strategies, sum_rate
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
    for_all,
    holds_on,
    implies,
    minimum,
    special_case,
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
    faults={"interference price dropped": {"gradient": selfish_gradient}},
)
def positive_fixed_points_are_kkt(
    *, gradient: Callable[..., Array] = formulas.rate_gradient
) -> Stated:
    r"""Before clipping, WMMSE multiplies $p_k$ by $(b/(b - \partial R/\partial p_k))^2$, where
    $b = g_{kk}/I_k$. So a positive power stays put only where it meets the KKT conditions.
    """

    def unclipped(power: Any, benefit: Any, slope: Any) -> Any:
        return power * (benefit / (benefit - slope)) ** 2

    def multiplies(g: Array, p: Array) -> Formula:
        benefit = g.diagonal() / formulas.signal_and_interference(g, p)[1]
        stepped = wmmse_step(g, p, minimum=lambda power, limit: power)
        slope = gradient(g, p)
        return implies(
            positive(g.diagonal(), p),
            equal(stepped, unclipped(p, benefit, slope)) & positive(benefit - slope),
        )

    def stays(p: Term, benefit: Term, slope: Term) -> Formula:
        fixed = minimum(unclipped(p, benefit, slope), 1) == p
        return implies(
            positive(p, benefit, benefit - slope),
            implies(fixed, (slope == 0) | ((p == 1) & (slope > 0))),
        )

    channel = {"g": array((2, 2), NON_NEGATIVE), "p": array(2, UNIT)}
    user = {"p": UNIT, "benefit": NON_NEGATIVE, "slope": REAL}
    parts = {
        "the step's form": special_case(for_all(channel, multiplies), "K = 2"),
        "each user": for_all(user, stays),
    }
    return scoped(parts, "one user")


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
    stepped = wmmse_step(g, p, minimum=np.frompyfunc(minimum, 2, 1))
    return scoped(
        implies(p.sum() > 0, implies(equal(stepped, p), is_kkt(g, p))), "K = 2, gains from 1/4 to 4"
    )
