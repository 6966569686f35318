import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from powerproof.errors import InputError
from powerproof.numerics.channels import device_to_device, line_of_sight_gain, rayleigh, rician


@pytest.mark.parametrize("model", [rayleigh, rician, device_to_device])
def test_the_seed_fixes_the_draws(model):
    assert model(3, 5, seed=1).shape == (5, 3, 3)
    assert_array_equal(model(3, 5, seed=1), model(3, 5, seed=1))
    assert (model(3, 5, seed=1) != model(3, 5, seed=2)).all()


def test_strong_interference_scales_cross_amplitudes():
    means = rayleigh(2, 20_000, seed=0, cross_amplitude=10).mean(0)
    assert_allclose(means, [[1, 100], [100, 1]], rtol=0.03)


@pytest.mark.parametrize("k_factor", [0, 1, 10])
def test_rician_gains_follow_the_definition(k_factor):
    scattered = np.random.default_rng(1).normal(size=(9000, 2)) @ [1, 1j] / np.sqrt(2)
    defined = abs(np.sqrt(k_factor) + scattered) ** 2 / (1 + k_factor)
    drawn = rician(3, 1000, seed=0, k_factor=k_factor)
    assert stats.ks_2samp(drawn.ravel(), defined).pvalue > 1e-3


def test_path_loss_is_free_space_near_and_fourth_power_far():
    loss = -10 * np.log10(line_of_sight_gain(np.array([0, 1, 10, 100, 1000])))
    # Friis gives 40.05 dB at one metre and 2.4 GHz.
    assert_allclose(loss[:3], [40.05, 40.05, 60.05], atol=0.05)
    assert loss[4] - loss[3] == pytest.approx(40)


def test_own_links_are_between_two_and_sixty_five_metres():
    direct = device_to_device(4, 2000, seed=0).diagonal(0, 1, 2) / 10**0.25
    ends = line_of_sight_gain(np.array([65, 64, 3, 2]))
    assert ends[0] <= direct.min() < ends[1] < ends[2] < direct.max() <= ends[3]


def test_everything_stays_on_the_square():
    gains = device_to_device(4, 2000, seed=0, side=65)
    assert gains.min() >= line_of_sight_gain(np.array(65 * np.sqrt(2)))


def test_fading_multiplies_the_same_layout():
    ratio = device_to_device(3, 1000, seed=0, fading=True) / device_to_device(3, 1000, seed=0)
    assert stats.kstest(ratio.ravel(), "expon").pvalue > 1e-3


def test_impossible_parameters_are_refused():
    with pytest.raises(InputError, match="Rician factor"):
        rician(2, 2, seed=0, k_factor=-1)
    with pytest.raises(InputError, match="at least 65"):
        device_to_device(2, 2, seed=0, side=1)
