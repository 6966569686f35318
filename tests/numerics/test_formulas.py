import math
from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given

from powerproof.numerics import formulas, strategies

GAINS = np.array([[4, 1], [2, 9]], dtype=object) * Fraction(1)
POWERS = np.array([Fraction(1, 2), Fraction(1, 3)])


def test_one_instance_by_hand_in_exact_arithmetic():
    signal, interference = formulas.signal_and_interference(GAINS, POWERS, np.array([1, 2]))
    assert list(signal) == [2, 3]
    assert list(interference) == [Fraction(4, 3), 3]
    sinr = formulas.sum_rate(GAINS, POWERS, np.array([1, 2]), np.array([2, 5]), log1p=lambda x: x)
    assert sinr == 2 * Fraction(3, 2) + 5
    gradient = formulas.rate_gradient(GAINS, POWERS, np.array([1, 2]), np.array([2, 5]))
    assert list(gradient) == [Fraction(12, 5) - Fraction(5, 3), Fraction(15, 2) - Fraction(9, 10)]


def test_noise_and_weights_default_to_one():
    assert formulas.sum_rate(GAINS, POWERS, log1p=lambda x: x) == 3
    assert list(formulas.link_rates(GAINS, POWERS, log1p=lambda x: x)) == [1.5, 1.5]
    assert list(formulas.signal_and_interference(GAINS, POWERS)[1]) == [Fraction(4, 3), 2]
    assert list(formulas.rate_gradient(GAINS, POWERS)) == [Fraction(3, 5), Fraction(27, 20)]


def test_the_callers_gains_are_left_alone():
    gains = np.ones((2, 2))
    formulas.split_gains(gains)
    assert gains.tolist() == [[1, 1], [1, 1]]


def test_weak_interference_survives_beside_a_huge_signal():
    gains = np.array([[1e20, 1.0], [0.0, 0.0]])
    rate = formulas.sum_rate(gains, np.ones(2), log1p=np.log1p)
    assert rate == pytest.approx(math.log(0.5e20), rel=1e-14)


@given(strategies.problems(strategies.well_scaled_channels(samples=(1, 2))))
def test_the_gradient_is_what_autograd_finds(x):
    gains, noise, weights = map(torch.tensor, (x.gains, x.noise, x.weights))
    powers = torch.tensor(x.powers, requires_grad=True)
    formulas.sum_rate(gains, powers, noise, weights, log1p=torch.log1p).sum().backward()
    closed_form = formulas.rate_gradient(x.gains, x.powers, x.noise, x.weights)
    np.testing.assert_allclose(closed_form, powers.grad, rtol=1e-9, atol=1e-9)


def test_any_batch_shape_splits_and_integers_stay_exact():
    direct, cross = formulas.split_gains(np.arange(1, 13).reshape(3, 1, 2, 2))
    assert direct[2, 0].tolist() == [9, 12]
    assert cross[2, 0].tolist() == [[0, 10], [11, 0]]
    assert cross.dtype == int
