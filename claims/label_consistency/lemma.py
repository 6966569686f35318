"""Lemma 4, and the rank of A_0."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import LINEAR, as_terms, equal, scoped
from powerproof.claims._song.faults import HalvedGradient
from powerproof.claims._song.samples import NETWORKS, Sample, autograd
from powerproof.claims.label_consistency.datasets import (
    CONSISTENT,
    a_matrix,
    datasets,
    random_networks,
)
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Supervised, on_torch, squared_norm
from powerproof.numerics.networks.kronecker import vec
from powerproof.numerics.symbolic import small_network
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    array,
    claim,
    close,
    coq_theorem,
    det,
    for_all,
    holds_on,
    implies,
    named,
    special_case,
)

SMALL = {"w1": array((4, 2), (-1, 1)), "w2": array((2, 2), (-1, 1)), "w3": array((2, 2), (-1, 1))}
"""The weights of a network of widths 4-2-2-2."""
NO_ZEROS = {name: array(layer.shape, ("1/100", 1)) for name, layer in SMALL.items()}


def small_eigenvalues(weights: list[Array]) -> Formula:
    """The trace of A_0^T A_0 is at most 1, so its eigenvalues lie in [0, 1]."""
    within: Formula = squared_norm([a_matrix(CONSISTENT, weights)]) <= 1
    return within


@claim(
    title="A gives the second layer's gradient, and has equal columns for equal samples",
    source="Song, Lemma 4, (54) and (55)",
    origin="paper",
    faults={"factor 2 missing": {"objective": HalvedGradient}},
)
def lemma_4(*, objective: type[Supervised] = Supervised) -> Stated:
    r"""$\mathrm{vec}(\nabla_{W_2} f_{sup}) = A \, \partial f_{sup}/\partial \mathrm{vec}(p)$. If
    the first two samples are equal, then so are their columns of A, for each user. This holds for
    any widths, without Assumption 1.
    """

    def by_sympy(h: Array, y: Array, w1: Array, w2: Array, w3: Array) -> dict[str, Formula]:
        net, weights = small_network(users=2, samples=2, hidden=[2, 2]), [w1, w2, w3]
        values = (net.amplitudes, h), (net.labels, y), *zip(net.weights, weights, strict=True)
        true = as_terms([net.supervised_loss.diff(w) for w in vec(net.weights[1])], *values)
        problem = objective(LINEAR, h, y)
        upstream = vec(problem.power_gradient(problem.powers(weights)))
        twins = a_matrix(objective(LINEAR, h[[0, 0]], y), weights)
        return {
            "(54), differentiated by sympy": equal(a_matrix(problem, weights) @ upstream, true),
            "equal columns": equal(twins[:, 0::2], twins[:, 1::2]),
        }

    def by_autograd(x: Sample) -> Any:
        """(54) agrees with torch's autograd, and the repeated sample's columns are equal."""
        data = datasets(x)
        problem = objective(data.clashing.network, data.clashing.amplitudes, data.clashing.labels)
        a, samples = a_matrix(problem, data.start), len(problem.labels)
        upstream = vec(problem.power_gradient(problem.powers(data.start)))
        true = autograd(on_torch(problem).loss, data.start)[1]
        return [
            close(a @ upstream, vec(true), tolerance=1e-10),
            close(problem.gradient(data.start)[1], true, tolerance=1e-10),
            close(a[:, 0::samples], a[:, 1::samples], tolerance=1e-12),
        ]

    over = {"h": array((2, 2, 2), NON_NEGATIVE), "y": array((2, 2), UNIT)}
    over |= {name: array(layer.shape, REAL) for name, layer in SMALL.items()}
    checks = {
        "on symbols": special_case(for_all(over, by_sympy), "widths 4-2-2-2, identity activation"),
        "against autograd": holds_on(random_networks(), by_autograd, examples=30, scope=NETWORKS),
    }
    proofs, scope = PROOFS / "Song/Lemma4/Proofs.v", "any K, N, widths and depth"
    return {
        "": coq_theorem(proofs, "lemma_4_gradient", cross_checks=checks, scope=scope),
        "twins": coq_theorem(proofs, "lemma_4_columns", scope=scope),
    }


@claim(
    title="for random weights, $A_0$ has rank (N - 1) K",
    source="Song, Step 3 of the proof of Claim 4",
    origin="paper",
    depends_on=[lemma_4],
    faults={"the repeat not counted": {"repeats": 0}},
)
def generic_rank(*, repeats: int = 1) -> Stated:
    r"""With random weights and one repeated sample, exactly K eigenvalues of $A_0^T A_0$ are 0."""

    def has_rank(x: Sample) -> bool:
        """The numerical rank of A at the start is (N - 1) K."""
        data = datasets(x)
        samples, users = data.consistent.labels.shape
        rank = np.linalg.matrix_rank(a_matrix(data.consistent, data.start))
        return bool(rank == (samples - repeats) * users)

    return holds_on(random_networks(), has_rank, examples=60, scope=NETWORKS)


@claim(
    over=NO_ZEROS,
    title="Claim 4's stated hypotheses alone give $A_0$ rank (N - 1) K",
    source="Song, Step 3 of the proof of Claim 4",
    expect="refuted",
    repaired_by=generic_rank,
    reading="The proof says that the weights are random, and on our samples the rank is then as "
    "stated. The statement of Claim 4 leaves that condition out, so it allows equal weights within "
    "a layer. The proof is not at fault.",
    erratum="Move the proof's condition that the starting weights are random into the statement "
    "of Claim 4.",
    grade="question",
    by_hand=r"Take $K = N = 2$, $L = 3$, the identity activation, and equal weights within each "
    r"layer. The two columns of $W_3$ are equal, so all four columns of $A_0$ are equal, and its "
    r"rank is at most 1 and not 2.",
)
def rank_for_any_start(w1: Array, w2: Array, w3: Array) -> Stated:
    """For two equal samples of two users, and any start, the two distinct columns of $A_0$ are
    linearly independent.
    """
    columns = a_matrix(CONSISTENT, [w1, w2, w3])[:, 0::2]
    return scoped(
        implies(
            small_eigenvalues([w1, w2, w3]),
            named("Gram determinant", det(columns.T @ columns)) > 0,
        ),
        "two copies of one channel, widths 4-2-2-2",
    )
