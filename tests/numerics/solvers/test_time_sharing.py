"""The clock here counts boxes, so these tests do not depend on the machine or its load."""

from dataclasses import astuple
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from powerproof.numerics import optimum, rayleigh, sum_rate
from powerproof.numerics.solvers import Interrupted, Status, greedy, interface
from powerproof.numerics.solvers.sum_rate import (
    groups,
    loading,
    outlook,
    sweeps,
    thresholds,
    time_sharing,
)
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.search import SPENT


@pytest.fixture
def clock(monkeypatch, use_threads):
    for on_off, on_paths in (False, False), (False, True), (True, False), (True, True):
        loading.search(on_off=on_off, on_paths=on_paths)
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

    def counting(kernel):
        def counted(problem, state, margin, quota, run_length, memory, *rest):
            clock.now -= int(state.boxes.sum() + memory.cursor[SPENT])
            result = kernel(problem, state, margin, quota, run_length, memory, *rest)
            clock.now += int(state.boxes.sum() + memory.cursor[SPENT])
            return result

        return counted

    use_threads(1)
    for module in sweeps.envelopes, sweeps.paths:
        monkeypatch.setattr(module, "search", counting(module.search))
    monkeypatch.setattr(sweeps, "OPERATIONS_PER_RUN", 100_000)
    monkeypatch.setattr(outlook, "FIRST_WAIT", np.inf)
    for module in interface, groups, loading, outlook, thresholds, time_sharing:
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.mark.parametrize("limit", [0, 300, 3_000, 30_000])
def test_an_unfinished_interval_holds_the_optimum(clock, draw, limit):
    gains, noise, _, weights = given = draw(8, 12)
    truth = optimum(*given)
    clock.now = 0
    result = optimum(*given, time_limit=limit)
    assert clock.now <= limit + 500
    assert np.all((truth.rate <= result.upper) & (result.rate <= truth.upper))
    assert np.all(result.rate >= greedy(*given).rate * (1 - 1e-12))
    assert result.rate == pytest.approx(sum_rate(gains, result.powers, noise, weights))
    assert np.array_equal(result.converged, result.upper - result.rate <= 0.01)


def test_more_time_narrows_every_interval(clock):
    gains = 100 * rayleigh(30, 4, seed=0)
    results = [optimum(gains, time_limit=limit) for limit in (0, 4_000, 40_000)]
    assert np.all(np.diff([r.upper - r.rate for r in results], axis=0) < 0)
    assert not results[-1].converged.any()


def test_easy_samples_finish_and_equal_hard_ones_get_equal_bounds(clock):
    hard, easy = rayleigh(30, 1, seed=0), rayleigh(30, 5, seed=0, cross_amplitude=10)
    reports = []
    result = optimum(
        np.concatenate([hard, hard, easy, hard]), time_limit=100_000, advance=reports.append
    )
    assert result.converged.tolist() == [False] * 2 + [True] * 5 + [False]
    assert result.upper[[1, -1]] == pytest.approx([result.upper[0]] * 2, rel=0.02)
    assert 70_000 < clock.now < 100_500
    assert sum(reports) == 8


def test_a_generous_limit_finishes_everything(clock):
    gains = 100 * rayleigh(16, 10, seed=0)
    needed = optimum(gains).iterations.sum()
    assert optimum(gains, time_limit=3 * needed).converged.all()


def test_a_real_limit_ends_a_search_that_would_take_years(use_threads):
    use_threads(2)
    gains = rayleigh(50, 1000, seed=0)
    result = optimum(gains, time_limit=0.3)
    assert not result.converged.any()
    assert np.all((result.rate > 0) & (result.rate < result.upper) & np.isfinite(result.upper))


def test_loading_the_kernels_is_not_charged_to_the_limit(clock, layouts, monkeypatch):
    def compile_slowly(*kernel):
        clock.now += 10**9

    monkeypatch.setattr(loading, "_solve_one_link", compile_slowly)
    assert optimum(rayleigh(5, 3, seed=0), time_limit=10_000).converged.all()
    crowded = optimum(layouts(12, 1), time_limit=10**6)
    assert crowded.converged.all()
    assert clock.now >= 3 * 10**9


@pytest.mark.parametrize(("users", "on_off"), [(12, False), (32, True)])
def test_unfinished_intervals_hold_the_optimum_of_a_layout(clock, layouts, users, on_off):
    gains, weights = layouts(users, 3), np.linspace(1, 2, users)
    truth = optimum(gains, weights=weights, on_off=on_off)
    for limit in 0, 500, 3_000, 20_000:
        clock.now = 0
        result = optimum(gains, weights=weights, on_off=on_off, time_limit=limit)
        assert clock.now <= limit + 500
        assert np.all((truth.rate <= result.upper) & (result.rate <= truth.upper))


@pytest.mark.parametrize("settings", [{}, {"snr_gap": 4}, {"snr_gap": 4, "sinr_cap": 100}])
def test_ctrl_c_at_any_moment_of_a_split_search_keeps_valid_bounds(
    clock, layouts, monkeypatch, settings
):
    gains, weights = layouts(34, 2), np.arange(34) % 7
    solve = partial(optimum, gains, weights=weights, on_off=True, **settings)
    truth, reports, splits = solve(tol=1e-6), [], []
    monkeypatch.setattr(time_sharing, "FIRST_QUOTA", 64)
    monkeypatch.setattr(Brackets, "crowded", lambda self, samples: samples)
    monkeypatch.setattr(time_sharing, "improve_points", lambda *arguments: None)
    monkeypatch.setattr(time_sharing, "affordable_groups", lambda *_, on_off: splits.append(4) or 4)
    assert np.all(truth.value <= solve(time_limit=5_000, advance=reports.append).upper)
    assert splits
    for moment in range(0, len(reports), len(reports) // 12):
        with pytest.raises(Interrupted) as caught:
            solve(time_limit=5_000, advance=Mock(side_effect=[None] * moment + [KeyboardInterrupt]))
        kept = caught.value.partial
        assert np.all((truth.value <= kept.upper) & (kept.value <= truth.upper))


@pytest.mark.parametrize(
    ("users", "on_off", "ratio"), [(20, False, 1.2), (50, False, 1.5), (70, True, 1.2)]
)
def test_bounds_on_path_loss_are_close(clock, layouts, users, on_off, ratio):
    result = optimum(layouts(users, 1), on_off=on_off, time_limit=60_000)
    assert result.upper < ratio * result.rate


def test_intervals_close_without_a_limit_and_leave_no_trace(clock, layouts, monkeypatch):
    gains, seen = layouts(40, 3), []
    quiet = optimum(gains, on_off=True)
    monkeypatch.setattr(outlook, "FIRST_WAIT", 2_000)
    watched = optimum(gains, on_off=True, watch=lambda values, uppers: seen.append(uppers))
    assert all(map(np.array_equal, astuple(quiet), astuple(watched)))
    last = np.array(seen)[:, -1]
    assert np.all(np.diff(last) <= 0)
    assert np.any((last > watched.upper[-1]) & (last < 1.5 * watched.upper[-1]))


def test_ctrl_c_keeps_finished_samples_and_bounds_the_rest(clock, layouts, monkeypatch):
    easy, hard = rayleigh(30, 1, seed=0, cross_amplitude=5), layouts(30, 2)

    def press_later(finished):
        if clock.now > 60_000:
            raise KeyboardInterrupt

    monkeypatch.setattr(outlook, "FIRST_WAIT", 15_000)
    with pytest.raises(Interrupted) as caught:
        optimum(np.concatenate([easy, hard]), advance=press_later, watch=lambda *bounds: None)
    kept = caught.value.partial
    assert kept.status.tolist() == [Status.OPTIMAL, Status.INTERRUPTED, Status.INTERRUPTED]
    assert np.all((kept.rate < kept.upper) & (kept.upper < 2 * kept.rate))
