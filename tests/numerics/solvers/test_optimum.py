import itertools

import numpy as np
import pytest
from flint import arb

from powerproof.errors import InputError
from powerproof.numerics import kkt_residual, optimum, rayleigh, sum_rate
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers import exhaustive_on_off, multistart_wmmse
from powerproof.numerics.solvers.normalised import normalised
from powerproof.numerics.solvers.sum_rate import search
from powerproof.numerics.solvers.sum_rate.pruning import ALLOWANCE_IN_MARGINS, margin


def assert_brackets(result, truth, tol):
    assert np.all(result.converged)
    assert np.all(result.upper - result.rate <= tol)
    assert np.all(truth <= result.upper)


@pytest.mark.parametrize("users", [1, 2, 3, 5, 7])
def test_no_other_solver_beats_the_bound(draw, users):
    gains, noise, p_max, weights = given = draw(users, 100)
    result = optimum(*given, tol=1e-6)
    rivals = np.maximum(exhaustive_on_off(*given).rate, multistart_wmmse(*given, max_iter=300).rate)
    assert_brackets(result, rivals, 1e-6)
    assert np.all((result.powers >= 0) & (result.powers <= p_max))
    assert result.rate == pytest.approx(sum_rate(gains, result.powers, noise, weights), rel=1e-13)


def test_against_a_grid_of_three_powers(draw):
    levels = np.concatenate([np.linspace(0, 1, 16), np.geomspace(1e-7, 0.05, 14)])
    grid = np.array(list(itertools.product(levels, repeat=3)))
    for gains, noise, p_max, weights in zip(*draw(3, 8), strict=True):
        best = sum_rate(gains, grid * p_max, noise, weights).max()
        assert_brackets(optimum(gains, noise, p_max, weights, tol=1e-6), best, 1e-6)


def two_user_optimum(gains, noise, p_max, weights):
    """One user is at full power, and the other at an end or at a root of a quadratic."""
    a = gains * p_max / noise[:, None]
    points = []
    for full, free in (0, 1), (1, 0):
        c, i, t = (1 + a[free, full]) / a[free, free], *((1, 1 + a[full, full]) / a[full, free])
        ratio = weights[full] / weights[free] * (t - i)
        roots = np.roots([1, i + t - ratio, i * t - ratio * c])
        for x in [0, 1, *np.clip(roots.real, 0, 1)]:
            points.append(np.where(np.arange(2) == full, 1, x) * p_max)  # noqa: PERF401
    return sum_rate(gains, np.array(points), noise, weights).max()


def test_two_user_closed_form(draw):
    given = draw(2, 150)
    truth = np.array([two_user_optimum(*one) for one in zip(*given, strict=True)])
    result = optimum(*given, tol=1e-8)
    assert_brackets(result, truth, 1e-8)
    assert np.all(result.rate <= truth * (1 + 1e-13))


@pytest.mark.parametrize(
    ("gains", "weights"),
    [
        pytest.param([[100, 1], [1, 100]], [1, 4], id="two users, weighted"),
        pytest.param([[100, 0, 5], [0, 100, 5], [0, 0, 1000]], 1, id="three users"),
    ],
)
def test_optima_that_are_not_on_off(gains, weights):
    result = optimum(gains, weights=weights, tol=1e-6)
    assert result.rate > exhaustive_on_off(gains, weights=weights).rate + 0.1
    assert np.any((result.powers > 0.01) & (result.powers < 0.99))
    assert kkt_residual(gains, result.powers, weights=weights) < 1e-8


def test_the_bounds_stand_without_help_from_good_points(draw):
    """Local search finds most optima at once, and would hide a rule that cuts them off.

    With a gap of minus infinity no point raises the threshold. Starting below the optimum, the
    boxes around it must survive until they are points and push the threshold up themselves.
    """
    given = draw(5, 100)
    best = optimum(*given, tol=1e-8).rate
    problem = normalised(instances(*given), slice(None))
    thresholds = (best - 1e-7) / problem.unit
    gaps, boxes = np.full(100, -np.inf), np.zeros(100, np.int64)
    state = search.SearchState(gaps, np.zeros((100, 5)), np.zeros(100), thresholds, boxes)
    search.search(problem, state, margin(5), 20_000, 10**9, search.scratch(5))
    ceiling = (problem.weights * np.log1p(problem.direct)).sum(-1)
    assert np.isfinite(thresholds).mean() > 0.5
    assert np.all(best / problem.unit <= thresholds + ALLOWANCE_IN_MARGINS * margin(5) * ceiling)


@pytest.mark.parametrize("cross_amplitude", [2, 10])
def test_twenty_users(cross_amplitude):
    gains, reports = rayleigh(20, 4, seed=0, cross_amplitude=cross_amplitude), []
    result = optimum(gains, advance=reports.append)
    assert_brackets(result, exhaustive_on_off(gains).rate, 0.01)
    assert sum(reports) == 4
    assert min(reports) >= 0


def test_renumbering_the_users_changes_nothing(draw):
    gains, *per_user = draw(6, 30)
    order = [3, 0, 5, 1, 4, 2]
    first = optimum(gains, *per_user, tol=1e-7)
    second = optimum(gains[:, order][:, :, order], *(x[:, order] for x in per_user), tol=1e-7)
    assert_brackets(first, second.rate, 1e-7)
    assert_brackets(second, first.rate, 1e-7)


def test_rescaling_each_receiver_transmitter_and_the_weights_changes_nothing(draw):
    gains, noise, p_max, weights = draw(6, 30)
    rx, tx = 10 ** np.random.default_rng(1).uniform(-13, 13, (2, 6))
    first = optimum(gains, noise, p_max, weights, tol=1e-7)
    second = optimum(gains * rx[:, None] / tx, noise * rx, p_max * tx, weights * 1e6, tol=0.1)
    assert_brackets(first, second.rate / 1e6, 1e-7)
    assert_brackets(second, first.rate * 1e6, 0.1)


@pytest.mark.parametrize("snr", [1e-40, 1e-20, 1e-9, 0.1, 3, 1e9, 1e30])
def test_the_bound_allows_for_rounding_where_it_is_tight(snr):
    result = optimum(np.diag([snr, snr / 3]), tol=1e-9)
    assert result.upper > (arb(snr).log1p() + arb(snr / 3).log1p()) / arb(2).log()
    assert result.upper <= 2 * np.log2(np.e) * np.log1p(snr)


def test_a_tolerance_finer_than_rounding_ends_and_says_so(draw):
    given = draw(3, 20)
    result = optimum(*given, tol=1e-300)
    assert not result.converged.any()
    assert np.all((result.rate < result.upper) & (result.upper < result.rate + 1e-8))


def test_a_full_stack_widens_the_interval_but_keeps_it_valid(monkeypatch):
    gains = 100 * rayleigh(8, 50, seed=0)
    truth = optimum(gains, tol=1e-6).rate
    monkeypatch.setattr(search, "STACK_BYTES", 24 * 8 * 9)
    result = optimum(gains)
    assert not result.converged.all()
    assert np.all(truth <= result.upper)


def test_one_matrix_has_no_sample_axis_and_an_empty_batch_is_fine():
    result = optimum([[1, 100], [100, 1]])
    assert result.powers.shape == (2,)
    assert {np.shape(x) for x in (result.rate, result.upper, result.converged)} == {()}
    assert optimum(np.empty((0, 3, 3)), time_limit=1).powers.shape == (0, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tol": 0}, "tol"),
        ({"tol": np.nan}, "tol"),
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": np.nan}, "time_limit"),
        ({"gains": np.broadcast_to(1.0, (1001, 1001))}, "at most 1000 users"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        optimum(**{"gains": np.eye(2), **options})
