import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.numerics import rayleigh, sum_rate
from powerproof.numerics.learners import EquivariantNetwork, Policy, train
from powerproof.numerics.learners.architectures import seeded
from powerproof.numerics.solvers import exhaustive_on_off


@settings(max_examples=20)
@given(st.integers(2, 7).flatmap(lambda users: st.permutations(range(users))))
def test_renumbering_the_users_renumbers_the_powers(order):
    with seeded(0):
        network = EquivariantNetwork()
        torch.nn.init.normal_(network.propose.weight)
    policy = Policy(network, len(order))
    gains, weights = rayleigh(len(order), 5, seed=0), np.arange(1.0, len(order) + 1)
    powers = policy.powers(gains, weights=weights)
    renumbered = policy.powers(gains[:, order][:, :, order], weights=weights[order])
    assert np.ptp(powers, axis=1).max() > 0.01
    np.testing.assert_allclose(renumbered, powers[:, order], atol=1e-5)


@pytest.mark.parametrize("cross_amplitude", [0.05, 1, 10])
def test_it_learns_any_regime_with_weights_that_change_by_sample(cross_amplitude):
    gains = rayleigh(5, 2500, seed=0, cross_amplitude=cross_amplitude)
    weights = np.random.default_rng(1).random((2500, 5))
    policy = train(
        "ul", gains[500:], weights=weights[500:], network="equivariant", steps=200
    ).policy
    gains, weights = gains[:500], weights[:500]
    rate = sum_rate(gains, policy.powers(gains, weights=weights), weights=weights).mean()
    assert rate > 0.95 * exhaustive_on_off(gains, weights=weights).rate.mean()
