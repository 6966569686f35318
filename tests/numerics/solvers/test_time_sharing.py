"""The clock here counts boxes, so these tests do not depend on the machine or its load."""

from types import SimpleNamespace

import numpy as np
import pytest

from powerproof.numerics import optimum, rayleigh, sum_rate
from powerproof.numerics.solvers import greedy, interface
from powerproof.numerics.solvers.sum_rate import brackets, continuous, time_sharing
from powerproof.numerics.solvers.sum_rate.search import SPENT


@pytest.fixture
def clock(monkeypatch, use_threads):
    optimum([[1]])
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    kernel = brackets.search

    def counting(problem, state, *arguments):
        boxes, cursor = state.boxes, arguments[-1].cursor
        clock.now -= int(boxes.sum() + cursor[SPENT])
        kernel(problem, state, *arguments)
        clock.now += int(boxes.sum() + cursor[SPENT])

    use_threads(1)
    monkeypatch.setattr(brackets, "search", counting)
    monkeypatch.setattr(brackets, "OPERATIONS_PER_RUN", 100_000)
    for module in interface, time_sharing:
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


def test_loading_the_kernels_is_not_charged_to_the_limit(clock, monkeypatch):
    monkeypatch.setattr(continuous, "_load_kernels", lambda: setattr(clock, "now", 10**9))
    assert optimum(rayleigh(5, 3, seed=0), time_limit=10_000).converged.all()
