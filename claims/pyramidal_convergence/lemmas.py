"""Lemmas 1 and 2: the network's derivatives, and bounds on them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import TERMS, equal, scoped
from powerproof.claims._song.faults import FlippedGradient
from powerproof.claims._song.samples import (
    ANY_NETWORK,
    NETWORKS,
    Sample,
    autograd,
    distance,
    networks,
)
from powerproof.claims.pyramidal_convergence import instance
from powerproof.claims.pyramidal_convergence.assumptions import activation
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import (
    Identity,
    Network,
    Sigmoid,
    Unsupervised,
    on_torch,
    squared_norm,
)
from powerproof.numerics.networks.kronecker import gradient_matrix, jacobian, layer_jacobian, vec
from powerproof.numerics.networks.smoothness import Bounds
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    array,
    at_most,
    claim,
    close,
    coq_theorem,
    derivative,
    exact,
    for_all,
    holds_on,
    named,
    special_case,
    sqrt,
)

LEMMA_2 = PROOFS / "Song/Lemma2/Proofs.v"


def near(found: Floats, expected: Floats) -> Any:
    return close(found, expected, tolerance=1e-9 * (1 + np.abs(expected).max()))


@claim(
    title="the Kronecker formulas give the gradient and the Jacobian",
    source="Song, Lemma 1",
    origin="paper",
    depends_on=[activation],
    faults={
        "last Sigma dropped": {"as_written": lambda network: replace(network, output=Identity())},
        "gradient's sign flipped": {"objective": FlippedGradient},
    },
)
def lemma_1(
    *,
    as_written: Callable[[Network], Network] = lambda network: network,
    objective: type[Unsupervised] = Unsupervised,
) -> Stated:
    r"""$\mathrm{vec}(\nabla_{W_l} f_{UL}) = (I \otimes F_{l-1}^T) \prod_{q>l} \Sigma_{q-1}
    (W_q \otimes I) \Sigma_L \, \partial f_{UL}/\partial p$, and the lemma's second formula gives
    the Jacobian of the outputs in $W_l$. This holds for any widths, without Assumption 1.
    """

    def exactly(network: Network, h: Array, *weights: Array) -> Formula:
        outputs, formulas = vec(network.powers(weights, h)), []
        for layer, w in enumerate(weights, start=1):
            true = np.array([[derivative(p, entry) for entry in vec(w)] for p in outputs])
            arguments = as_written(network), weights, h, layer
            formulas += [
                equal(layer_jacobian(*arguments), true),
                equal(gradient_matrix(*arguments), true.T),
            ]
        return all_of(formulas)

    def by_autograd(x: Sample) -> Any:
        """Both formulas, and backpropagation, agree with torch's autograd in each layer."""
        problem, weights = x.unsupervised(objective), x.weights()
        in_torch = on_torch(problem)
        gradients, jacobians = autograd(in_torch.loss, weights), autograd(in_torch.powers, weights)
        upstream, checks = vec(problem.power_gradient(problem.powers(weights))), []
        for layer, backpropagated in enumerate(problem.gradient(weights)):
            arguments = as_written(problem.network), weights, x.amplitudes, layer + 1
            true = jacobians[layer].transpose(1, 0, 3, 2).reshape(len(upstream), -1)
            checks += [
                near(gradient_matrix(*arguments) @ upstream, vec(gradients[layer])),
                near(backpropagated, gradients[layer]),
                near(layer_jacobian(*arguments), true),
            ]
        return checks

    h = {"h": array((2, 1, 1), NON_NEGATIVE), "w1": array((1, 2), REAL)}
    smooth = Network(output=instance.NETWORK.hidden, functions=TERMS)
    sigmoid = Network(output=Sigmoid(), functions=TERMS)
    checks = {
        "against autograd": holds_on(networks(), by_autograd, examples=30, scope=NETWORKS),
        "one smooth layer": special_case(
            for_all(h, lambda h, w1: exactly(smooth, h, w1)), "widths 1-2, N = 2"
        ),
        "two layers and a sigmoid": special_case(
            for_all(h | {"w2": array((2, 2), REAL)}, lambda h, w1, w2: exactly(sigmoid, h, w1, w2)),
            "widths 1-2-2, N = 2",
        ),
    }
    proofs = PROOFS / "Song/Lemma1/Proofs.v"
    return coq_theorem(proofs, "lemma_1", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="the sigmoid's first two derivatives are bounded",
    source="Song, (10) and Lemma 2",
    faults={"bounds a tenth tighter": {"tighten": "11/10"}},
)
def sigmoid_is_smooth(*, tighten: Any = 1) -> Stated:
    r"""The output layer keeps each power in (0, 1). Its slope is at most 1/4, as (41) needs, and
    its second derivative is at most $1/(6 \sqrt{3})$ in size.
    """

    def in_the_power(z: Term) -> Formula:
        p, slope = Sigmoid().value(z, TERMS), Sigmoid().slope(z, TERMS)
        first, second = derivative(p, z), derivative(slope, z)
        in_range = (p > 0) & (p < 1)
        return all_of(
            [in_range, first == slope, slope == p * (1 - p), second == slope * (1 - 2 * p)]
        )

    def bounded(p: Term) -> Formula:
        slope: Term = exact(tighten) * p * (1 - p)
        return all_of([4 * slope <= 1, 108 * (slope * (1 - 2 * p)) ** 2 <= 1])

    parts = {
        "its derivatives in terms of the power": for_all({"z": REAL}, in_the_power),
        "their size": for_all({"p": UNIT}, bounded),
    }
    return scoped(parts, "all real logits")


def under(value: Any, bound: Any) -> Any:
    return at_most(value, bound, tolerance=1e-12 * (1 + bound))


@claim(
    title="the layers' norms bound the outputs, the gradient and their changes",
    source="Song, Lemma 2, (39)-(42)",
    origin="paper",
    depends_on=[activation, sigmoid_is_smooth, lemma_1],
    faults={"bounds ten times too tight": {"tighten": 10}},
)
def lemma_2(*, tighten: int = 1) -> Stated:
    """Products of the layers' spectral norms bound each layer's output (39) and gradient (40), and
    give Lipschitz constants for the powers (41) and for each layer's Jacobian (42). All four hold
    with the constants as printed.
    """

    def holds(x: Sample) -> Any:
        """(39)-(42) hold in each layer, for a near and a distant pair of weights."""
        problem, checks = x.unsupervised(), []
        for spread in (1e-3, 1):
            a, b, bounds, apart = x.pair(spread)
            *hidden, powers = problem.network.outputs(a, x.amplitudes)
            upstream = np.linalg.norm(problem.power_gradient(powers))
            sides = [
                (np.linalg.norm(powers), np.sqrt(powers.size)),
                (np.linalg.norm(powers - problem.powers(b)), bounds.output_lipschitz * apart),
            ]
            for layer, gradient in enumerate(problem.gradient(a), start=1):
                at_a, at_b = (
                    layer_jacobian(problem.network, w, x.amplitudes, layer) for w in (a, b)
                )
                sides += [
                    (np.linalg.norm(hidden[layer - 1]), bounds.hidden_output(layer - 1)),
                    (np.linalg.norm(gradient), bounds.layer_jacobian(layer) * upstream),
                    (np.linalg.norm(at_a - at_b, 2), bounds.layer_jacobian_lipschitz * apart),
                ]
            checks += [under(tighten * value, bound) for value, bound in sides]
        return checks

    checks = {"on random networks": holds_on(networks(), holds, examples=60, scope=NETWORKS)}
    return coq_theorem(LEMMA_2, "lemma_2", cross_checks=checks, scope=ANY_NETWORK)


FAINT = np.array([[[10, 1], [1, 1]]])
"""One sample, in units of 1e-5: so weak that the activations' curvature hardly counts in (42)."""


def shrunk_identities(depth: int, move: Any) -> list[Array]:
    """Widths 4-2-...-2. Each layer is the identity, with `move` taken off its first entry."""
    layers = [np.eye(rows, 2, dtype=int) for rows in [4] + [2] * (depth - 1)]
    return [layer - layer * [1, 0] * move for layer in layers]


@claim(
    title="the whole Jacobian is bounded and Lipschitz",
    source="Song, Steps 1.1 and 1.2 of the proof of Claim 3(b), (46)-(48)",
    depends_on=[lemma_2],
    faults={"bounds a hundred times too tight": {"tighten": 100}, "no factor L": {"power": 0}},
    reading="In the last line of Step 1.1 we read the product as over all q other than l, as in "
    "(40). We give (47) the factor L that it lacks: see `dropped_factor_l`.",
)
def jacobian_is_lipschitz(*, tighten: int = 1, power: int = 1) -> Stated:
    r"""For bounded weights, $\|J\| \le C_1$ and $\|J^a - J^b\| \le C_2 \|\Theta^a - \Theta^b\|$,
    where $C_1$ is the sum in Step 1.1 and $C_2$ is L times the constant of (42).
    """

    def holds(x: Sample) -> Any:
        """Both bounds hold for nearby weights, and so does (45) with C1 C4 + C2 C3."""
        problem = x.unsupervised()
        a, b, bounds, apart = x.pair(1e-2)
        at_a, at_b = (jacobian(problem.network, w, x.amplitudes) for w in (a, b))
        sides: list[tuple[Any, float]] = [
            (np.linalg.norm(at_a, 2), bounds.jacobian),
            (np.linalg.norm(at_a - at_b, 2), bounds.jacobian_lipschitz * apart),
            (
                distance(problem.gradient(a), problem.gradient(b)),
                bounds.unsupervised_lipschitz() * apart,
            ),
        ]
        return [under(tighten * value, bound) for value, bound in sides]

    def when_deep(depth: int) -> Any:
        """The second bound holds on the networks that break (47) as printed."""
        h, a, b = FAINT * 1e-5, shrunk_identities(depth, 0.0), shrunk_identities(depth, 1e-4)
        at_a, at_b = (jacobian(Network(output=Sigmoid()), w, h) for w in (a, b))
        constant = depth**power * Bounds(h, [1] * depth, beta=1).layer_jacobian_lipschitz
        return at_most(np.linalg.norm(at_a - at_b, 2), constant * distance(a, b), tolerance=0)

    checks = {
        "on random networks": holds_on(networks(), holds, examples=60, scope=NETWORKS),
        "on deep networks": holds_on(
            st.integers(20, 40), when_deep, examples=5, scope="20 to 40 layers of width 2"
        ),
    }
    return coq_theorem(LEMMA_2, "jacobian_is_lipschitz", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="the whole Jacobian changes by at most the bound (42) for one layer",
    source="Song, (47)",
    origin="paper",
    expect="refuted",
    repaired_by=jacobian_is_lipschitz,
    reading="The sum in (47) has L terms, and (42) bounds each. The proof needs only some "
    "constant, so nothing else is lost. (47) is written for two iterates. Its proof uses nothing "
    "about them, so we test it on any two sets of weights.",
    erratum="Multiply the last line of (47) by L.",
    grade="misprint",
    by_hand=r"Take $K = 2$, $N = 1$, $h = 10^{-5} (10, 1, 1, 1)$, the identity activation, and "
    r"$L = 20$ identity layers. Lower the first entry of each layer by $\delta = 10^{-4}$. In the "
    r"first row of the Jacobian, each layer's block changes by about $19 \delta h_1/4$, so the "
    r"left side is at least $2.12 \cdot 10^{-7}$. With $\beta = 1$ and $\beta' = 1/4$, the right "
    r"side is $2.03 \cdot 10^{-7}$.",
)
def dropped_factor_l() -> Stated:
    r"""$\|J^a - J^b\| \le \sqrt{L} \|h\|_F R (1 + L \beta \|h\|_F R + \beta' \|h\|_F R)
    \|\Theta^a - \Theta^b\|$. Here R = 1, and we test the first row of $J^a - J^b$, which is no
    longer than the matrix's norm.

    The network has 20 layers that are the identity, and $\Theta^b$ takes `move` off the first entry
    of each. The one sample is (10, 1, 1, 1) / 100,000. The activation is the identity, and we allow
    $\beta = 1$ and $\beta' = 1/4$.
    """
    depth, h, network = 20, FAINT * exact("1e-5"), Network(output=Sigmoid(), functions=TERMS)

    def first_row(move: Term) -> Formula:
        a, b = shrunk_identities(depth, exact(0)), shrunk_identities(depth, move)
        change = jacobian(network, a, h)[0] - jacobian(network, b, h)[0]
        data, root = sqrt(squared_norm([h])), sqrt(depth)
        bound = root * data * (1 + depth * data + data / 4) * (root * move)
        within: Formula = named("change", sqrt(change @ change)) <= named("bound", bound)
        return within

    return for_all(
        {"move": (0, 1)}, first_row, candidates=[{"move": "1e-4"}], scope="K = 2, N = 1, L = 20"
    )
