"""The supervised half of Claim 1."""

from typing import Any

import numpy as np
import sympy

from powerproof.claims._ranges import REAL, UNIT
from powerproof.claims._song.exact import LINEAR, as_terms, equal, scoped
from powerproof.claims._song.faults import HalvedGradient
from powerproof.claims.local_minimum.instance import IN_COQ, TRUE_LABELS, fitting, gram
from powerproof.numerics import strategies
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Network, Supervised, features, squared_norm
from powerproof.numerics.symbolic import small_network
from powerproof.verify import (
    Stated,
    Term,
    array,
    claim,
    close,
    coq_theorem,
    det,
    for_all,
    holds_on,
    implies,
)

WEIGHTS = array((4, 2), REAL)


@claim(
    over={"h": array((2, 2, 2), REAL)},
    title="the supervised loss is convex and reaches zero",
    source="Song, Claim 1",
    origin="paper",
    part_of="Claim 1",
    headline=True,
    faults={"concave": {"sign": -1}, "fits the wrong labels": {"fitted": TRUE_LABELS[::-1]}},
)
def supervised_is_convex(h: Array, *, sign: int = 1, fitted: Array = TRUE_LABELS) -> Stated:
    """On a linear network the SL loss (3) is convex in the weights, for any channels and labels.
    For linearly independent channels some weights predict the true labels (5), with zero loss.
    """

    def chord(y: Array, u: Array, v: Array, t: Term) -> Any:
        loss = Supervised(LINEAR, h, y).loss
        gap = t * loss([u]) + (1 - t) * loss([v]) - loss([t * u + (1 - t) * v])
        square = t * (1 - t) * squared_norm([features(h) @ (u - v)])
        return (sign * gap == square) & (square >= 0)

    def hessian(v: Array) -> Any:
        net = small_network(users=2, samples=2)
        second = as_terms(sympy.hessian(net.supervised_loss, net.parameters), (net.amplitudes, h))
        return sign * v.ravel() @ second @ v.ravel() == 2 * squared_norm([features(h) @ v])

    objective, weights = Supervised(LINEAR, h, TRUE_LABELS), [fitting(h, fitted)]
    chords = for_all({"y": array((2, 2), REAL), "u": WEIGHTS, "v": WEIGHTS, "t": UNIT}, chord)
    fits = implies(
        det(gram(h)) != 0,
        equal(objective.powers(weights), TRUE_LABELS) & (objective.loss(weights) == 0),
    )
    scope = "K = 2, N = 2, as in the claim"
    return {
        "convex": coq_theorem(
            IN_COQ,
            "supervised_is_convex",
            restated=scoped({"each chord lies above it by a sum of squares": chords}, scope),
            cross_checks={
                "its Hessian is a sum of squares": for_all({"v": WEIGHTS}, hessian, scope=scope)
            },
            scope=scope,
        ),
        "zero loss at the true labels": coq_theorem(
            IN_COQ, "supervised_finds_labels", restated=scoped(fits, scope), scope=scope
        ),
    }


@claim(
    title="a convex solver agrees about the supervised problem",
    source="Song, Claim 1",
    depends_on=[supervised_is_convex],
    faults={"factor 2 missing": {"objective": HalvedGradient}},
)
def supervised_by_cvxpy(*, objective: type[Supervised] = Supervised) -> Stated:
    """On random channels cvxpy accepts (3) as convex, and its solution predicts the true labels.
    One Newton step with our gradient, from zero weights, gives the same predictions.
    """

    def agrees(gains: Floats) -> Any:
        """Our loss is 0 at cvxpy's solution, and our Newton step predicts the labels."""
        import cvxpy

        ours = objective(Network(), np.sqrt(gains), TRUE_LABELS)
        data = features(ours.amplitudes)
        if np.linalg.cond(data) > 1e3:
            return None
        weights = cvxpy.Variable((4, 2))
        powers = data @ weights
        loss = cvxpy.sum_squares(powers - TRUE_LABELS)
        cvxpy.Problem(cvxpy.Minimize(loss), [powers >= 0, powers <= 1]).solve(cvxpy.CLARABEL)
        inverse = np.linalg.pinv(data)
        newton = -inverse @ inverse.T @ ours.gradient([np.zeros((4, 2))])[0] / 2
        return [
            close(ours.loss([weights.value]), 0, tolerance=1e-6),
            close(ours.powers([newton]), TRUE_LABELS, tolerance=1e-6),
        ]

    channels = strategies.rayleigh_channels(2, samples=2)
    return holds_on(channels, agrees, examples=40, scope="K = 2, N = 2, condition number to 1,000")
