"""The hand-written step against autograd, which differentiates the one rate formula."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.numerics import sum_rate
from powerproof.numerics.learners.architectures import DenseNetwork, seeded
from powerproof.numerics.learners.fused_rmsprop import DenseDescent
from powerproof.numerics.learners.recipe import Recipe
from powerproof.numerics.learners.samples import Batch
from powerproof.numerics.learners.steps import AutogradDescent, batch_loss


def random_batch(seed, users, unlabelled, labelled, scale=3):
    draw = np.random.default_rng(seed).random
    rows = unlabelled + labelled
    shapes = (rows, users, users), (rows, users), (labelled, users)
    amplitudes, weights, labels = (draw(shape, np.float32) for shape in shapes)
    return Batch(scale * amplitudes, weights, labels, label_weight=0.7)


def network_for(batch, inputs="raw", widths=(12, 7)):
    with seeded(batch.amplitudes.size):
        network = DenseNetwork(batch.weights.shape[1], widths, inputs)
        for norm in network.norms:
            torch.nn.init.uniform_(norm.weight, 0.5, 1.5)
            torch.nn.init.uniform_(norm.bias, -0.5, 0.5)
    network.calibrate(batch.amplitudes)
    return network


@settings(max_examples=30)
@given(
    seed=st.integers(0, 99),
    users=st.integers(2, 6),
    rows=st.sampled_from([(9, 0), (0, 9), (8, 5)]),
    scale=st.sampled_from([0.3, 3, 300]),
    inputs=st.sampled_from(["raw", "standard", "log", "links"]),
    widths=st.sampled_from([(5,), (12, 7), (9, 17, 6)]),
)
def test_loss_and_slope_are_those_of_autograd(seed, users, rows, scale, inputs, widths):
    batch = random_batch(seed, users, *rows, scale)
    network = network_for(batch, inputs, widths)
    exact = copy.deepcopy(network).double()
    loss = batch_loss(exact, batch)
    loss.backward()
    slope = torch.cat([p.grad.flatten() for p in exact.parameters()]).numpy()

    descent = DenseDescent(network)
    assert descent.step(batch, 0.0) == pytest.approx(loss.item(), rel=1e-4)
    np.testing.assert_allclose(descent._slope, slope, atol=1e-4 * np.abs(slope).max())


def test_steps_and_running_statistics_follow_torch():
    batches = [random_batch(seed, 4, 30, 10) for seed in range(10)]
    network = network_for(batches[0])
    twin = copy.deepcopy(network)
    fast = DenseDescent(network)
    plain = AutogradDescent(twin, Recipe(method="ssl", learning_rate=0.01))
    for batch in batches:
        assert fast.step(batch, 0.01) == pytest.approx(plain.step(batch, 0.01), rel=1e-3)
    for name, value in twin.state_dict().items():
        if "num_batches" not in name:
            np.testing.assert_allclose(network.state_dict()[name], value, atol=1e-3, err_msg=name)


def test_the_loss_is_equation_14():
    batch = random_batch(0, 3, 5, 2)
    network = network_for(batch).eval()
    powers = network(torch.tensor(batch.amplitudes)).detach().numpy()
    rates = sum_rate(batch.amplitudes[:5] ** 2, powers[:5], weights=batch.weights[:5])
    objective = rates.sum() - 0.7 * ((powers[5:] - batch.labels) ** 2).sum()
    assert batch_loss(network, batch).item() == pytest.approx(-objective / 7, rel=1e-5)
