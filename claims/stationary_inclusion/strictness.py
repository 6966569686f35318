"""Is the right side of (7) larger than the left, and is the left ever empty?"""

from collections.abc import Callable

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.claims._song.exact import (
    LINEAR,
    TERMS,
    equal,
    feasible,
    is_kkt,
    scoped,
)
from powerproof.claims.local_minimum.family import AMPLITUDES as FAMILY
from powerproof.claims.local_minimum.family import constructed, far_stronger, matrix
from powerproof.claims.local_minimum.instance import AMPLITUDES, TRAPPED, TRUE_LABELS, fitting
from powerproof.claims.local_minimum.unsupervised import bad_local_minimum
from powerproof.claims.rates.derivatives import scaling_up_helps
from powerproof.claims.stationary_inclusion.theorem import ANY_NETWORK, IN_COQ, inclusion
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    Activation,
    Supervised,
    Unsupervised,
)
from powerproof.numerics.networks.activations import IDENTITY, SIGMOID
from powerproof.numerics.networks.kronecker import jacobian
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    array,
    claim,
    coq_theorem,
    derivative,
    det,
    exact,
    exists,
    for_all,
    implies,
    maximum,
    minimum,
    named,
)


@claim(
    title="the inclusion can be strict",
    source="Song, end of the proof of Claim 2",
    depends_on=[inclusion],
    faults={"one layer is not zero": {"first_layer": 1}},
)
def strict_inclusion(*, first_layer: int = 0) -> Stated:
    """Some KKT point of the UL problem fits no stationary labels. In a two-layer linear network,
    zero weights are one: the gradient vanishes there, yet silence is not stationary for (1).
    """

    def conditions(h: Array, w1: Array, w2: Array) -> Stated:
        objective = Unsupervised(LINEAR, h)
        powers = objective.powers([w1, w2])
        slopes = [derivative(objective.of_powers(powers), w) for w in (*w1.flat, *w2.flat)]
        return {
            "KKT for (4), with zero multipliers": feasible(powers) & equal(slopes, 0),
            "its output is not KKT for (1)": ~is_kkt(objective.gains[0], powers[0]),
        }

    return exists(
        {"h": array((2, 2, 2), NON_NEGATIVE), "w1": array((4, 2), REAL), "w2": array((2, 2), REAL)},
        conditions,
        witness={"h": AMPLITUDES, "w1": np.full((4, 2), first_layer), "w2": np.zeros((2, 2), int)},
        scope="K = 2, N = 2, widths 4-2-2",
    )


@claim(
    title="Claim 1's bad minimum does not fit the optimal labels",
    source="Song, end of the proof of Claim 2",
    origin="paper",
    depends_on=[bad_local_minimum],
    faults={"labels that it does fit": {"labels": TRAPPED}},
)
def example_misses_optimal_labels(*, labels: Array = TRUE_LABELS) -> Stated:
    """For the true labels (5), the local minimum (6) has a positive SL loss, and that loss is not
    stationary there: it falls on the feasible line towards the global minimum.
    """
    h = exact(AMPLITUDES)
    objective, trapped = Supervised(LINEAR, h, labels), fitting(h, TRAPPED)
    downhill = (objective.gradient([trapped])[0] * (fitting(h, TRUE_LABELS) - trapped)).sum()
    return scoped(
        (objective.loss([trapped]) > 0) & (downhill < 0), "the channels of `bad_local_minimum`"
    )


@claim(
    over=FAMILY,
    title="Claim 1's example shows that the inclusion is strict",
    source="Ours, beside the end of the proof of Song, Claim 2",
    expect="refuted",
    reading="The paper claims only that this point misses the optimal labels, which holds: see "
    "`example_misses_optimal_labels`. This is the stronger statement that a reader might infer. "
    "The left side of (7) ranges over all stationary labels, and (1, 0) is one. "
    "`strict_inclusion` has an example that does show strictness.",
)
def example_shows_strictness(h11: Term, h22: Term, h12: Term) -> Stated:
    """The local minimum (6) lies outside the left side of (7): on one of the two samples of
    Claim 1, its output (1, 0) is not a stationary point of (1), so that lowering $p_1$ or
    raising $p_2$ would increase the rate.
    """
    pair = constructed(h11, h22, h12) & constructed(h22, h11, h12) & (h22 > h11)
    h = np.array([matrix(h11, h22, h12), matrix(h22, h11, h12)])
    slopes = -Unsupervised(LINEAR, h).power_gradient(exact(TRAPPED))
    lower_p1 = named("least dR/dp1", minimum(slopes[:, 0])) < 0
    raise_p2 = named("greatest dR/dp2", maximum(slopes[:, 1])) > 0
    return scoped(
        implies(pair & far_stronger(h11, h22, h12), lower_p1 | raise_p2),
        "channels that meet (22) and (23)",
    )


@claim(
    title="where the Jacobian has full row rank, the converse of (7) holds",
    source="A converse of Song, Claim 2",
    depends_on=[inclusion],
    faults={"rank not required": {"full_rank": lambda size: size >= 0}},
)
def full_rank_equality(*, full_rank: Callable[[Term], Formula] = lambda size: size != 0) -> Stated:
    """Where the outputs' Jacobian has full row rank, every KKT point of the UL problem is a
    zero-loss fit to KKT labels.
    """

    def two_outputs(j: Array, r: Array) -> Formula:
        return implies(full_rank(det(j @ j.T)) & equal(j.T @ r, 0), equal(r, 0))

    def claim_1(r: Array) -> Formula:
        j = jacobian(LINEAR, [np.zeros((4, 2), int)], exact(AMPLITUDES))
        return implies(equal(j.T @ r, 0), equal(r, 0))

    # The first line of (32) is J^T r = 0, where r stacks the left sides of (34).
    checks = {
        "any Jacobian": for_all(
            {"j": array((2, 3), REAL), "r": array(2, REAL)},
            two_outputs,
            scope="2 outputs, 3 weights",
        ),
        "the Jacobian of Claim 1": for_all(
            {"r": array(4, REAL)}, claim_1, scope="4 outputs, 8 weights"
        ),
    }
    return coq_theorem(IN_COQ, "full_rank_equality", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="a sigmoid output never fits a KKT label",
    source="Song, Claim 2 (ii) with (10)",
    depends_on=[scaling_up_helps],
    faults={"linear output": {"output": IDENTITY}},
    reading="So with a sigmoid output, as in the paper's experiments, hypothesis (ii) of Claim 2 "
    "is never met exactly. Claim 3(a) uses a linear output, and is not affected.",
)
def sigmoid_never_fits(*, output: Activation = SIGMOID) -> Stated:
    """With the output (10) the SL loss is positive at all weights, if the users' weights in (1)
    are positive, and some sample has positive direct gains and a KKT label. That label has a user
    at full power, which a sigmoid stays below.
    """
    below = for_all({"z": REAL}, lambda z: output.value(z, TERMS) < 1, scope="one output")
    return coq_theorem(
        IN_COQ,
        "sigmoid_never_fits",
        cross_checks={"the code's sigmoid stays below full power": below},
        scope="any K, N, depth and widths",
    )
