from fractions import Fraction

import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics import kkt_residual, rayleigh, sum_rate, wmmse
from powerproof.numerics.solvers import multistart_wmmse, wmmse_step
from powerproof.numerics.solvers.baselines import weighted_mmse


def test_the_reference_is_the_textbook_step_in_amplitudes(draw):
    gains, noise, p_max, weights = draw(4, 20)
    h, v = np.sqrt(gains.diagonal(0, 1, 2)), np.sqrt(p_max / 2)
    u = h * v / (noise + np.einsum("nkj,nj->nk", gains, v**2))
    w = 1 / (1 - u * h * v)
    v = weights * w * u * h / np.einsum("nj,njk->nk", weights * w * u**2, gains)
    stepped = wmmse_step(gains, p_max / 2, noise, p_max, weights)
    assert stepped == pytest.approx(np.minimum(v**2, p_max), rel=1e-7)


def test_single_precision_gains_give_the_result_of_their_exact_values():
    gains = (1e30 * rayleigh(5, 40, seed=0)).astype(np.float32)
    narrow, wide = (wmmse(g, noise=1e40, p_max=1e10) for g in (gains, gains.astype(float)))
    assert np.array_equal(narrow.powers, wide.powers)


def test_one_step_by_hand_in_fractions():
    # u = (1/4, 1/3) and w = (4/3, 3/2), so v = (1/3 / (1/12 + 1/6), 1/2 / (1/6 + 1/6)).
    gains = np.array([[1, 2], [1, 1]]) * Fraction(1)
    stepped = wmmse_step(gains, np.array([Fraction(1)] * 2), p_max=2)
    assert stepped.tolist() == [Fraction(16, 9), 2]


@pytest.mark.parametrize("users", [1, 2, 5, 6, 11])
@pytest.mark.parametrize("steps", [0, 1, 40])
def test_the_kernel_takes_exactly_the_reference_steps(draw, users, steps):
    gains, noise, p_max, weights = given = draw(users, 11)
    start = powers = p_max * np.random.default_rng(1).choice([0, 0.3, 1], p_max.shape)
    for _ in range(steps):
        powers = wmmse_step(gains, powers, noise, p_max, weights)
    result = wmmse(*given, start=start, tol=0, max_iter=steps)
    assert result.powers == pytest.approx(powers, rel=1e-9, abs=1e-140)
    assert result.rate == pytest.approx(sum_rate(gains, powers, noise, weights), rel=1e-10)
    assert np.all(result.iterations == steps)


def test_it_stops_at_the_first_stationary_step_and_says_when_it_did_not(draw):
    gains, noise, p_max, weights = given = draw(5, 30)
    result = wmmse(*given, tol=1e-4, max_iter=3000)
    residual = kkt_residual(gains, result.powers, noise, p_max, weights)
    assert np.all(residual[result.converged] <= 1e-4)
    assert np.all(result.iterations[~result.converged] == 3000)
    for n in np.flatnonzero(result.iterations > 0):
        one, steps = [part[n] for part in given], result.iterations[n]
        assert not wmmse(*one, tol=1e-4, max_iter=steps - 1).converged
        assert np.array_equal(wmmse(*one, tol=0, max_iter=steps).powers, result.powers[n])


def test_a_tiny_power_that_drowns_a_neighbour_is_not_stationary():
    gains, start = [[100, 1e10], [1, 1]], [1, 1e-8]
    assert kkt_residual(gains, start) < 1e-6
    assert wmmse(gains, start=start).rate == pytest.approx(np.log2(101), abs=1e-5)


def test_a_silent_start_that_is_no_kkt_point_is_not_called_converged():
    result = wmmse([[1, 0.25], [0.25, 1]], start=[1, 0])
    assert result.powers.tolist() == [1, 0]
    assert not result.converged


def test_pausing_for_ctrl_c_changes_nothing(monkeypatch):
    gains = 100 * rayleigh(4, 9, seed=0)
    whole = wmmse(gains, max_iter=500)
    monkeypatch.setattr(weighted_mmse, "STEPS_PER_RUN", 7)
    paused = wmmse(gains, max_iter=500)
    assert np.array_equal(whole.powers, paused.powers)
    assert np.array_equal(whole.iterations, paused.iterations)


def test_it_does_not_quit_on_the_plateau_where_the_usual_rule_does():
    assert wmmse([[1, 100], [100, 1.1]]).rate == pytest.approx(1.0704, abs=5e-5)


def test_more_starts_escape_a_symmetric_stationary_point():
    gains = [[1, 100], [100, 1]]
    assert wmmse(gains).rate == pytest.approx(0.0284, abs=5e-5)
    assert multistart_wmmse(gains).rate == pytest.approx(1, abs=1e-5)


def test_more_starts_never_lose_and_ignore_the_rest_of_the_batch():
    gains = rayleigh(8, 50, seed=0, cross_amplitude=10)
    one, few, many = (multistart_wmmse(gains, starts=n) for n in (1, 3, 20))
    assert np.array_equal(one.powers, wmmse(gains).powers)
    assert np.all((one.rate <= few.rate) & (few.rate <= many.rate))
    assert one.rate.mean() < few.rate.mean() < many.rate.mean()
    assert many.rate == pytest.approx(sum_rate(gains, many.powers))
    assert np.array_equal(multistart_wmmse(gains[17], starts=20).powers, many.powers[17])
    assert not np.array_equal(multistart_wmmse(gains, starts=3, seed=1).rate, few.rate)


@pytest.mark.parametrize(
    ("solver", "options", "message"),
    [
        (wmmse, {"start": [1, 2]}, "start must not exceed p_max"),
        (wmmse, {"start": [1, -1]}, "start must be finite"),
        (wmmse, {"tol": -1}, "tol"),
        (wmmse, {"tol": np.nan}, "tol"),
        (wmmse, {"max_iter": -1}, "max_iter"),
        (wmmse, {"max_iter": 2.5}, "max_iter"),
        (multistart_wmmse, {"starts": 0}, "starts"),
        (multistart_wmmse, {"seed": -1}, "seed"),
    ],
)
def test_bad_options_are_refused(solver, options, message):
    with pytest.raises(InputError, match=message):
        solver(np.eye(2), **options)
