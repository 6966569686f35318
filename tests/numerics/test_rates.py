import math

import numpy as np
import pytest
from hypothesis import given

from powerproof.errors import InputError
from powerproof.numerics import kkt_residual, link_rates, rate_gradient, strategies, sum_rate

GAINS = [[3, 2], [0, 7]]


def test_rates_are_in_bits_and_the_receiver_comes_first():
    assert link_rates(GAINS, [1, 1]) == pytest.approx([1, 3])
    assert link_rates(GAINS, [1, 0], noise=[3, 1]) == pytest.approx([1, 0])
    assert sum_rate(GAINS, [1, 1]) == pytest.approx(4)
    assert sum_rate(GAINS, [1, 1], weights=[5, 2]) == pytest.approx(11)


def test_the_gradient_by_hand():
    expected = np.array([5 * 3 / 6, 2 * 7 / 8 - 5 * 2 * 3 / (3 * 6)]) / math.log(2)
    assert rate_gradient(GAINS, [1, 1], weights=[5, 2]) == pytest.approx(expected)
    assert rate_gradient([[3]], [1]) == pytest.approx([3 / 4 / math.log(2)])
    assert rate_gradient([[3]], [1], noise=3) == pytest.approx([3 / 6 / math.log(2)])


def test_one_matrix_pairs_with_many_rows_of_powers():
    assert sum_rate(GAINS, [[1, 1], [1, 0], [0, 0]]) == pytest.approx([4, 2, 0])


def test_only_a_single_matrix_loses_its_sample_axis():
    assert np.shape(sum_rate(GAINS, 1)) == ()
    assert np.shape(sum_rate([GAINS], 1)) == (1,)
    assert np.shape(sum_rate(np.ones((0, 2, 2)), 1)) == (0,)


@pytest.mark.parametrize(
    ("powers", "options", "expected"),
    [
        ([1, 0], {}, 0),
        ([0, 1], {}, 0),
        ([0, 0], {}, 1),
        ([0.75, 0], {}, 0.25),
        ([3, 0], {"p_max": 2}, 0.5),
        ([0, 1], {"p_max": [0, 1]}, 0),
        ([1, 1], {"p_max": [0, 1]}, math.inf),
        ([0, 0], {"weights": 0.01}, 0.04 / math.log(2)),
        ([0, 0], {"noise": 100, "p_max": 2}, 0.08 / math.log(2)),
    ],
)
def test_kkt_residual_under_strong_interference(powers, options, expected):
    assert kkt_residual([[1, 100], [100, 4]], powers, **options) == pytest.approx(expected)


@given(strategies.problems())
def test_the_units_of_power_do_not_matter(x):
    unit = 2.0**-30
    assert sum_rate(x.gains, x.powers * unit, x.noise * unit, x.weights) == pytest.approx(
        sum_rate(x.gains, x.powers, x.noise, x.weights)
    )
    residual = kkt_residual(x.gains, x.powers, x.noise, x.p_max, x.weights)
    assert 0 <= residual <= 1
    assert kkt_residual(
        x.gains, x.powers * unit, x.noise * unit, x.p_max * unit, x.weights
    ) == pytest.approx(residual)


@pytest.mark.parametrize(
    ("powers", "message"),
    [
        ([1, -1], "powers must be finite and non-negative, but sample 0 has -1"),
        ([1, 1, 1], r"powers has shape \(3,\), which does not fit 1 samples of 2 users"),
        ([[1, 1], [1]], "powers must be a rectangular array"),
    ],
)
def test_bad_powers_are_named(powers, message):
    with pytest.raises(InputError, match=message):
        sum_rate(GAINS, powers)


def test_under_a_zero_limit_only_silence_is_stationary():
    assert kkt_residual([[1]], [0], p_max=0) == 0
    assert kkt_residual([[1]], [0.5], p_max=0) > 1
