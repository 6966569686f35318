from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from powerproof.errors import InputError
from powerproof.numerics import rayleigh, sum_rate
from powerproof.numerics.networks import (
    NUMPY,
    Network,
    Sigmoid,
    SmoothLeakyRelu,
    Supervised,
    Unsupervised,
    descend,
    features,
    kronecker,
    on_torch,
    train,
)
from powerproof.numerics.networks.initialisation import (
    initial_conditions,
    lecun,
    meeting_assumption_3,
)
from powerproof.numerics.networks.projected import project, projected_descent
from powerproof.numerics.networks.smoothness import Bounds

SMOOTH = SmoothLeakyRelu(0.3, 2)
few_seeds = given(st.integers(0, 10**6))
few = settings(max_examples=8)


def setting(seed, kind):
    rng = np.random.default_rng(seed)
    amplitudes = np.sqrt(rayleigh(2, 3, seed=rng))
    weights = lecun([4, 5, 3, 2], rng)
    if kind == "SL":
        return Supervised(Network(SMOOTH), amplitudes, rng.random((3, 2))), weights
    return Unsupervised(Network(SMOOTH, Sigmoid()), amplitudes), weights


@pytest.mark.parametrize("x", [-3, -0.1, 0, 0.2, 5])
def test_the_activation_is_a_leaky_relu_blurred_by_a_gaussian(x):
    blur = stats.norm(scale=(1 - SMOOTH.gamma) / (SMOOTH.beta * np.sqrt(2 * np.pi)))

    def blurred(at):
        return integrate.quad(
            lambda u: max(u, SMOOTH.gamma * u) * blur.pdf(at - u), at - 2, at + 2, points=[0]
        )[0]

    assert SMOOTH.value(x, NUMPY) == pytest.approx(blurred(x) - blurred(0), abs=1e-9)


def test_a_linear_network_by_hand_in_exact_arithmetic():
    amplitudes = np.array([[[1, 10], [10, 2]], [[2, 10], [10, 1]]], dtype=object)
    weights = [np.array([[3, 0], [20, 0], [20, 0], [3, 0]]) * Fraction(1, 409)]
    objective = Supervised(Network(), amplitudes, np.array([[0, 1], [1, 0]]))
    assert objective.powers(weights).tolist() == [[1, 0], [1, 0]]
    assert objective.loss(weights) == 2
    assert objective.gradient(weights)[0].tolist() == [[2, -2], [20, -20], [20, -20], [4, -4]]


def test_the_unsupervised_loss_is_minus_the_rate_in_nats():
    objective, weights = setting(0, "UL")
    bits = sum_rate(objective.amplitudes**2, objective.powers(weights)).sum()
    assert objective.loss(weights) == pytest.approx(-bits * np.log(2))


def test_a_saturated_sigmoid_does_not_overflow():
    objective, weights = setting(0, "UL")
    run = train(objective, [1e3 * layer for layer in weights], 0.1, 1)
    assert np.isfinite([run.losses, run.squared_gradients]).all()


@pytest.mark.parametrize("kind", ["SL", "UL"])
@few
@few_seeds
def test_hand_derived_descent_follows_autograd(kind, seed):
    objective, weights = setting(seed, kind)
    before = [layer.copy() for layer in weights]
    run = train(objective, weights, 0.01, 3)
    iterates = list(descend(objective, weights, 0.01, 3))
    np.testing.assert_allclose(run.losses, [objective.loss(w) for w in iterates], rtol=1e-10)
    for layer in range(3):
        np.testing.assert_allclose(run.weights[layer], iterates[-1][layer], atol=1e-12)
        np.testing.assert_array_equal(weights[layer], before[layer])


@pytest.mark.parametrize("kind", ["SL", "UL"])
def test_the_hand_derived_gradient_runs_on_tensors(kind):
    objective, weights = setting(1, kind)
    found = on_torch(objective).gradient([torch.tensor(layer) for layer in weights])
    for tensor, array in zip(found, objective.gradient(weights), strict=True):
        np.testing.assert_allclose(tensor, array, atol=1e-12)


def test_leading_axes_run_separate_networks():
    (first, a), (second, b) = setting(0, "UL"), setting(1, "UL")
    both = Unsupervised(first.network, np.stack([first.amplitudes, second.amplitudes]))
    stacked = [np.stack(pair) for pair in zip(a, b, strict=True)]
    assert both.loss(stacked) == pytest.approx([first.loss(a), second.loss(b)])
    assert both.gradient(stacked)[0][1] == pytest.approx(second.gradient(b)[0])


@pytest.mark.parametrize("kind", ["SL", "UL"])
@pytest.mark.parametrize("layer", [1, 2, 3])
def test_the_kronecker_forms_agree_with_backpropagation(kind, layer):
    objective, weights = setting(2, kind)
    arguments = objective.network, weights, objective.amplitudes, layer
    matrix = kronecker.gradient_matrix(*arguments)
    upstream = kronecker.vec(objective.power_gradient(objective.powers(weights)))
    assert matrix @ upstream == pytest.approx(kronecker.vec(objective.gradient(weights)[layer - 1]))
    assert kronecker.layer_jacobian(*arguments) == pytest.approx(matrix.T)


def test_assumption_3_on_a_known_instance():
    data = np.array([[4.0, 1, 1, 1], [1, 4, 1, 2], [2, 1, 4, 1], [1, 1, 1, 4]]).reshape(4, 2, 2)
    objective = Supervised(Network(SmoothLeakyRelu()), data, np.tile(np.eye(2), (2, 1)))
    weights = [10 * np.eye(4), np.zeros((4, 2)), 100 * np.eye(2)]
    conditions = initial_conditions(objective, weights, 0.5)
    assert (conditions.lambda_f, conditions.alpha0) == pytest.approx((25.2498, 99617.4), rel=1e-5)
    assert conditions.margins() == pytest.approx((1.667, 30.76), rel=1e-3)
    with pytest.raises(InputError, match="at least 3 layers, not 2"):
        initial_conditions(objective, weights[:2], 0.5)


def test_scaling_meets_assumption_3_unless_samples_repeat():
    objective, _ = setting(3, "SL")
    rng = np.random.default_rng(0)
    weights = meeting_assumption_3(objective, [4, 3, 3, 2], 0.3, rng)
    assert min(initial_conditions(objective, weights, 0.3).margins()) >= 1
    repeated = Supervised(objective.network, objective.amplitudes[[0, 0, 1]], objective.labels)
    with pytest.raises(InputError, match="samples are repeated"):
        meeting_assumption_3(repeated, [4, 3, 3, 2], 0.3, rng)


@pytest.mark.parametrize("kind", ["SL", "UL"])
@few
@few_seeds
def test_the_lipschitz_constants_bound_the_change_in_the_gradient(kind, seed):
    objective, weights = setting(seed, kind)
    other = [layer + 0.01 for layer in weights]
    bounds = Bounds.around(objective.amplitudes, weights, 0.1, SMOOTH.beta)
    constant = (
        bounds.supervised_lipschitz(objective.labels)
        if kind == "SL"
        else bounds.unsupervised_lipschitz()
    )

    def distance(a, b):
        return np.linalg.norm(np.concatenate([(x - y).ravel() for x, y in zip(a, b, strict=True)]))

    change = distance(objective.gradient(weights), objective.gradient(other))
    assert change <= constant * distance(weights, other)


@few
@few_seeds
def test_projection_solves_its_quadratic_program(seed):
    rng = np.random.default_rng(seed)
    data, weights = rng.random((3, 4)), rng.normal(size=(4, 1))
    reference = optimize.minimize(
        lambda w: ((w - weights[:, 0]) ** 2).sum(),
        np.zeros(4),
        constraints=optimize.LinearConstraint(data, 0, 1),
        tol=1e-12,
    )
    assert project(weights, data)[:, 0] == pytest.approx(reference.x, abs=1e-5)


def test_projected_descent_ends_at_the_nearby_local_minimum():
    amplitudes = np.array([[[1.0, 10], [10, 2]], [[2, 10], [10, 1]]])
    objective = Unsupervised(Network(), amplitudes)
    corners = np.array([[[1, 0], [1, 0]], [[0, 1], [1, 0]]])
    starts = np.linalg.pinv(features(amplitudes)) @ (0.98 * corners + 0.01)
    ends = projected_descent(objective, starts, 200)
    assert objective.powers([ends]) == pytest.approx(corners, abs=1e-6)
