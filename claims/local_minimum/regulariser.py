"""What the semi-supervised objective (14) does to the trap of Claim 1.

On the first sample the powers are p, the true label is (0, 1), and `strength` is lambda.
"""

from typing import Any

import numpy as np

from powerproof.claims._ranges import UNIT
from powerproof.claims._song.exact import LINEAR, blocked
from powerproof.claims.local_minimum.instance import AMPLITUDES, TRUE_LABELS
from powerproof.claims.local_minimum.unsupervised import bad_local_minimum
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Supervised, Unsupervised
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    claim,
    coq_theorem,
    exact,
    for_all,
    implies,
)

IN_COQ = PROOFS / "Song/Regulariser/Proofs.v"
EXAMPLE = "the channels of `bad_local_minimum`"
READING = (
    "The paper offers (14) to alleviate the trap, and does not say that it removes it. Both "
    "samples count in the rate here, and both have their true labels. The constraints are (4)'s."
)


def slopes(powers: Array, strength: Any) -> Array:
    """The gradient of (14) in the first sample's powers."""
    h, p = exact(AMPLITUDES[:1]), powers[None]
    pull = Supervised(LINEAR, h, TRUE_LABELS[:1]).power_gradient(p)
    return -(Unsupervised(LINEAR, h).power_gradient(p) + pull * strength)[0]


@claim(
    title="the semi-supervised term can leave the trap in place, at a lower rate",
    source="Ours, about Song, section IV, (14)",
    depends_on=[bad_local_minimum],
    faults={"a strength of up to 6": {"most": 6}},
    reading=f"{READING} At the paper's strength of 1, x is 0.366, and the first sample has "
    "0.45 bit where the old trap had 1.",
)
def regulariser_keeps_trap(*, most: int = 4) -> Stated:
    r"""On the channels of `bad_local_minimum`, for each $0 < \lambda \le 4$, (14) has a worse local
    optimum that gives the first sample the powers (x, 0). Here x = 1 up to $\lambda = 1/4$, and
    then $2 \lambda x (1 + x) = 1$. For every $\lambda > 0$, some channels that meet (22) and (23)
    have such a local optimum.
    """

    def rests(x: Term) -> Formula:
        strength = 1 / (2 * x * (1 + x))
        first, second = slopes(np.array([x, exact(0)]), strength)
        return implies(strength <= most, (first == 0) & (second < 0))

    at_rest = for_all({"x": ("1/100", 1)}, rests, scope=EXAMPLE)
    return {
        "our example": coq_theorem(
            IN_COQ, "regulariser_keeps_trap", cross_checks=at_rest, scope=EXAMPLE
        ),
        "any strength": coq_theorem(
            IN_COQ, "no_strength_suffices", scope="K = 2, N = 2, every positive lambda"
        ),
    }


@claim(
    title="on our example, a strength of 5 in the semi-supervised term removes the trap",
    source="Ours, about Song, section IV, (14)",
    depends_on=[bad_local_minimum],
    faults={"the paper's strength of 1": {"least": 1}},
    reading=f"{READING} The paper trains with a strength of 1: see `regulariser_keeps_trap`.",
)
def regulariser_removes_trap(*, least: int = 5) -> Stated:
    r"""On the channels of `bad_local_minimum`, for each $\lambda \ge 5$, every stationary solution
    of (14) predicts the true labels.
    """

    def never_rests(x: Term, strength: Term) -> Formula:
        p = np.array([x, exact(0)])
        return ~blocked(p, slopes(p, strength))

    silent = for_all(
        {"x": UNIT, "strength": (least, None)}, never_rests, scope="powers with user 2 silent"
    )
    return coq_theorem(IN_COQ, "regulariser_removes_trap", cross_checks=silent, scope=EXAMPLE)
