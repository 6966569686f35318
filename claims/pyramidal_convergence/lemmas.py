"""Lemmas 1 and 2: the network's derivatives, and bounds on them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import TERMS, equal, scoped
from powerproof.claims._song.faults import FlippedGradient
from powerproof.claims._song.samples import NETWORKS, Sample, autograd, distance, networks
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
)
from powerproof.numerics.networks.kronecker import gradient_matrix, jacobian, layer_jacobian, vec
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    array,
    at_most,
    claim,
    close,
    derivative,
    exact,
    for_all,
    holds_on,
    implies,
    special_case,
)


def near(found: Floats, expected: Floats) -> Any:
    return close(found, expected, tolerance=1e-9 * (1 + np.abs(expected).max()))


@claim(
    title="the Kronecker formulas give the gradient and the Jacobian",
    source="Song, Lemma 1",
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
    (W_q \otimes I) \Sigma_L \, \partial f_{UL}/\partial p$, and the transpose of that matrix is the
    Jacobian of the outputs in $W_l$.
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
    return {
        "against autograd": holds_on(networks(), by_autograd, examples=30, scope=NETWORKS),
        "one smooth layer": special_case(
            for_all(h, lambda h, w1: exactly(smooth, h, w1)), "widths 1-2, N = 2"
        ),
        "two layers and a sigmoid": special_case(
            for_all(h | {"w2": array((2, 2), REAL)}, lambda h, w1, w2: exactly(sigmoid, h, w1, w2)),
            "widths 1-2-2, N = 2",
        ),
    }


@claim(
    title="the sigmoid has slope at most 1/4 and a Lipschitz derivative",
    source="Song, (10) and Lemma 2",
    faults={"bounds a tenth tighter": {"tighten": "11/10"}},
)
def sigmoid_is_smooth(*, tighten: Any = 1) -> Stated:
    r"""The output layer keeps each power in (0, 1). Its slope is at most 1/4, as (41) needs, and
    $\beta'$ in (42) can be $1/(6 \sqrt{3})$.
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
    depends_on=[activation, sigmoid_is_smooth, lemma_1],
    faults={"bounds ten times too tight": {"tighten": 10}},
)
def lemma_2(*, tighten: int = 1) -> Stated:
    """Products of the layers' spectral norms bound each layer's output (39) and gradient (40), and
    give Lipschitz constants for the powers (41) and for each layer's Jacobian (42).
    """

    def one_neuron(f: Array, w: Array, slope: Any) -> Any:
        return tighten * (slope * (f @ w)) ** 2 <= (f @ f) * (w @ w)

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

    neuron = {"f": array(2, REAL), "w": array(2, REAL), "slope": UNIT}
    return {
        "on random networks": holds_on(networks(), holds, examples=60, scope=NETWORKS),
        "(39) for one neuron": special_case(for_all(neuron, one_neuron), "two inputs"),
    }


@claim(
    title="the whole Jacobian is bounded and Lipschitz",
    source="Song, Steps 1.1 and 1.2 of the proof of Claim 3(b), (46)-(48)",
    depends_on=[lemma_2],
    faults={"bounds a hundred times too tight": {"tighten": 100}},
    reading="In the last line of Step 1.1 we read the product as over all q other than l, as in "
    "(40). We also test (47) without the factor L, as printed: the constant in (42) is so loose "
    "that no network we drew needs it.",
)
def jacobian_is_lipschitz(*, tighten: int = 1) -> Stated:
    r"""For bounded weights, $\|J\| \le C_1$ and $\|J^a - J^b\| \le C_2 \|\Theta^a - \Theta^b\|$,
    and so the UL gradient is Lipschitz with constant $C_1 C_4 + C_2 C_3$.
    """

    def holds(x: Sample) -> Any:
        """The three bounds hold for a pair of nearby weights."""
        problem = x.unsupervised()
        a, b, bounds, apart = x.pair(1e-2)
        at_a, at_b = (jacobian(problem.network, w, x.amplitudes) for w in (a, b))
        sides: list[tuple[Any, float]] = [
            (np.linalg.norm(at_a, 2), bounds.jacobian),
            (np.linalg.norm(at_a - at_b, 2), bounds.layer_jacobian_lipschitz * apart),
            (
                distance(problem.gradient(a), problem.gradient(b)),
                bounds.unsupervised_lipschitz() * apart,
            ),
        ]
        return [under(tighten * value, bound) for value, bound in sides]

    return holds_on(networks(), holds, examples=60, scope=NETWORKS)


@claim(
    over={"change": array(3, (0, 10)), "bound": (0, 10)},
    title="(47) follows from (42)",
    source="Song, (47)",
    expect="refuted",
    repaired_by=jacobian_is_lipschitz,
    reading="This is about the deduction, at L = 3: the sum has L terms, and (42) bounds each. We "
    "found no network that breaks (47) itself, and the proof needs only some constant.",
    erratum="Multiply the last line of (47) by L.",
)
def dropped_factor_l(change: Array, bound: Any) -> Stated:
    """If each layer's Jacobian changes by at most the bound in (42), so does their sum."""
    return scoped(implies(all_of(change <= bound), change.sum() <= bound), "L = 3")
