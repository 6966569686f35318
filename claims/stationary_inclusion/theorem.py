"""The inclusion (7) and its proof."""

from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims._song.exact import LINEAR, as_terms, equal, lagrangian, rate
from powerproof.claims._song.faults import transposed
from powerproof.claims.local_minimum.instance import AMPLITUDES
from powerproof.claims.rates.derivatives import gradient
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    Unsupervised,
)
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
    exact,
    for_all,
    implies,
)

IN_COQ = PROOFS / "Song/Claim2/Proofs.v"
ANY_NETWORK = "any K, N and differentiable network"


@claim(
    title="a zero-loss fit to KKT labels is a KKT point of the UL problem",
    source="Song, Claim 2, (7) and (30)-(34)",
    origin="paper",
    part_of="Claim 2",
    headline=True,
    depends_on=[gradient],
    faults={
        "multipliers' sign flipped": {"sign": -1},
        "labels solve the transposed channel": {"objective": transposed(rate)},
    },
    reading="We read the slackness lines of (32) as those of (34): see `slackness_in_our_copy`. "
    "The network has a derivative along each line through its weights, as the paper's proof "
    "assumes. Hypothesis (iii) is not needed.",
)
def inclusion(*, sign: int = 1, objective: Callable[..., Any] = rate) -> Stated:
    """If each label is a KKT point of (1) and a differentiable network fits all of them with zero
    loss, then its weights meet all the KKT conditions (32) of the UL problem (4).
    """

    def whole_system(g: Array, labels: Array, lower: Array, j: Array, theta: Term) -> Formula:
        problem = power_control(g.shape[-1])
        kkt = problem.kkt
        labels_are_kkt, upper = [], np.empty_like(lower)
        for n in range(len(g)):
            sample = (problem.gains, g[n]), (problem.powers, labels[n]), (kkt.lower, lower[n])
            # The first line of (34) fixes mu.
            upper[n] = as_terms(kkt.upper - [row.lhs for row in kkt.stationarity], *sample)
            signed, zero = (
                as_terms([row.lhs for row in rows], *sample, (kkt.upper, upper[n]))
                for rows in (kkt.feasibility, kkt.slackness)
            )
            labels_are_kkt += [all_of(entry >= 0 for entry in signed), equal(zero, 0)]
        outputs = labels + j * theta
        total = lagrangian(-objective(g, outputs).sum(), outputs, sign * lower, sign * upper)
        at_the_fit = theta == 0
        return implies(at_the_fit & all_of(labels_are_kkt), derivative(total, theta) == 0)

    def sized(users: int, samples: int) -> Any:
        shape = (samples, users)
        over = {
            "g": array((*shape, users), NON_NEGATIVE),
            "labels": array(shape, UNIT),
            "lower": array(shape, NON_NEGATIVE),
            "j": array(shape, (-1, 1)),
            "theta": (0, 0),
        }
        ones = np.ones(shape, dtype=int)
        all_on: dict[str, Any] = {
            "g": [8 * np.eye(users, dtype=int) + np.tri(users, dtype=int)] * samples
        }
        all_on |= {"labels": ones, "lower": 0 * ones, "j": ones, "theta": 0}
        return for_all(over, whole_system, candidates=[all_on], scope=f"K = {users}, N = {samples}")

    written_out = {"K = 2, N = 2": sized(2, 2), "K = 3, N = 1": sized(3, 1)}
    return {
        "any network": coq_theorem(
            IN_COQ, "inclusion", cross_checks=written_out, scope=ANY_NETWORK
        ),
        "the network (8)": coq_theorem(
            IN_COQ, "inclusion_for_layers", scope="any K, N, depth and widths"
        ),
    }


def half_power_is_stationary() -> Stated:
    """One weight sets all four powers of Claim 1's example. At 1/2 no constraint is active."""

    def flat(theta: Term) -> Any:
        loss = Unsupervised(LINEAR, exact(AMPLITUDES)).of_powers(np.full((2, 2), theta))
        return derivative(loss, theta) == 0

    return for_all({"theta": ("1/2", "1/2")}, flat, scope="K = 2, N = 2, one weight")


@claim(
    title="Claim 2 holds without stationary labels",
    source="Ours, to test Song, Claim 2 (i)",
    expect="refuted",
    reading="The paper does not say this. It fails, so `inclusion` needs hypothesis (i). "
    "In the counterexample one weight sets all powers, and fits labels that are all 1/2.",
)
def inclusion_for_any_labels() -> Stated:
    """A zero-loss fit to any feasible labels is a KKT point of the UL problem."""
    return coq_theorem(
        IN_COQ,
        "inclusion_for_any_labels",
        cross_checks=half_power_is_stationary(),
        scope=ANY_NETWORK,
    )


@claim(
    title="Claim 2 holds without zero loss",
    source="Ours, to test Song, Claim 2 (ii)",
    expect="refuted",
    reading="The paper does not say this. It fails, so `inclusion` needs hypothesis (ii). "
    "In the counterexample one weight sets all powers, and its best fit to the labels (5) is 1/2.",
)
def inclusion_for_any_loss() -> Stated:
    """A feasible best fit to KKT labels is a KKT point of the UL problem, whatever its loss."""
    return coq_theorem(
        IN_COQ, "inclusion_for_any_loss", cross_checks=half_power_is_stationary(), scope=ANY_NETWORK
    )
