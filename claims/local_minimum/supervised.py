"""What labels do: the supervised half of Claim 1, and the semi-supervised remedy."""

from typing import Any

import numpy as np
import sympy

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import LINEAR, as_terms, determinant, equal, scoped
from powerproof.claims._song.faults import HalvedGradient
from powerproof.claims.local_minimum.instance import TRAPPED, TRUE_LABELS, fitting, gram
from powerproof.numerics import strategies
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Network, Supervised, Unsupervised, features, squared_norm
from powerproof.numerics.symbolic import small_network
from powerproof.verify import (
    Stated,
    Term,
    array,
    claim,
    close,
    exact,
    for_all,
    holds_on,
    implies,
)

WEIGHTS = array((4, 2), REAL)


@claim(
    over={"h": array((2, 2, 2), NON_NEGATIVE)},
    title="the supervised loss is convex and reaches zero",
    source="Song, Claim 1",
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
    parts = {
        "each chord lies above it by a sum of squares": for_all(
            {"y": array((2, 2), UNIT), "u": WEIGHTS, "v": WEIGHTS, "t": UNIT}, chord
        ),
        "its Hessian is a sum of squares": for_all({"v": WEIGHTS}, hessian),
        "zero loss at the true labels": implies(
            determinant(gram(h)) != 0,
            equal(objective.powers(weights), TRUE_LABELS) & (objective.loss(weights) == 0),
        ),
    }
    return scoped(parts, "K = 2, N = 2, as in the claim")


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


@claim(
    over={"h": array((2, 2), NON_NEGATIVE), "weight": NON_NEGATIVE},
    title="the semi-supervised term removes that local minimum",
    source="Song, section IV, (14)",
    faults={"too weak a term": {"least_weight": "1/4"}},
    reading="The paper offers (14) as a remedy for Claim 1's trap, without a proof. We check it "
    "where the trapped sample is among the labelled ones. Other local minima may remain.",
    argument="The two samples are linearly independent, so the weights can lower this one output "
    "and keep the other three.",
)
def regulariser_removes_trap(h: Array, weight: Term, *, least_weight: Any = "1/2") -> Stated:
    r"""With $\lambda \ge 1/2$ in (14), on any channel labelled (0, 1), the powers (1, 0) are not
    stationary: the objective improves as $p_1$ falls.
    """
    powers = exact(TRAPPED[:1])
    slopes = Unsupervised(LINEAR, h[None]).power_gradient(powers)
    pull = Supervised(LINEAR, h[None], TRUE_LABELS[:1]).power_gradient(powers)
    return scoped(
        implies(weight >= exact(least_weight), (slopes + weight * pull)[0, 0] > 0),
        "K = 2, all channels",
    )
