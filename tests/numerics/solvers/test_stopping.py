"""Time limits, Ctrl-C, threads and full memory, for the solvers of the other objectives."""

import itertools
from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics import Objective, optimum, rayleigh
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers import Interrupted, interface, maximise
from powerproof.numerics.solvers.constrained import boxes, passes, relaxation
from powerproof.numerics.solvers.fairness import max_min, proportional
from powerproof.numerics.solvers.feasibility.screening import screen

GAINS = 30 * rayleigh(6, 9, seed=0)


@pytest.fixture(
    params=[
        Objective(min_rate=0.1, total_power=2),
        Objective("energy-efficiency", circuit_power=1),
        Objective("max-min", min_rate=0.1),
        Objective("proportional-fair", min_rate=0.1, sinr_cap=5),
    ],
    ids=lambda objective: objective.name,
)
def objective(request, monkeypatch):
    monkeypatch.setattr(passes, "OPERATIONS_PER_RUN", 10_000)
    return request.param


def assert_valid(found, objective):
    truth, feasible = maximise(objective, GAINS), found.feasible
    assert np.all((truth.value <= found.upper) & (found.value <= truth.upper))
    assert objective.meets(GAINS[feasible], found.powers[feasible]).all()
    assert found.value[feasible] == pytest.approx(objective.value(GAINS, found.powers)[feasible])


def test_threads_and_other_samples_change_no_result(objective, use_threads):
    use_threads(1)
    alone = maximise(objective, GAINS)
    use_threads(3)
    reports = []
    together = maximise(objective, GAINS, advance=reports.append)
    assert all(map(np.array_equal, astuple(alone), astuple(together)))
    assert sum(reports) == len(GAINS)
    assert np.array_equal(maximise(objective, GAINS[4]).powers, alone.powers[4])


@pytest.mark.parametrize("limit", [0, 8])
def test_an_interval_holds_when_time_runs_out(objective, limit, monkeypatch, use_threads):
    use_threads(1)
    with monkeypatch.context() as patch:
        clock = SimpleNamespace(monotonic=itertools.count().__next__)
        for module in interface, passes, max_min, proportional:
            patch.setattr(module, "time", clock)
        found = maximise(objective, GAINS, time_limit=limit, tol=1e-6)
    assert "time-limit" in set(found.status) <= {"time-limit", "optimal", "infeasible"}
    assert np.isfinite(found.upper[found.feasible]).all()
    assert_valid(found, objective)


@pytest.mark.parametrize("heartbeats", [0, 3])
def test_ctrl_c_hands_back_valid_results(objective, heartbeats, use_threads):
    use_threads(1)
    calls = itertools.count()

    def press_later(finished):
        if next(calls) == heartbeats:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        maximise(objective, GAINS, advance=press_later, tol=1e-6)
    assert "interrupted" in set(stop.value.partial.status)
    assert_valid(stop.value.partial, objective)


def test_the_watched_intervals_only_close(objective, monkeypatch, use_threads):
    use_threads(1)  # Other threads could finish before the calling one has its turn to look.
    monkeypatch.setattr(interface, "SECONDS_BETWEEN_WATCHES", 0)
    seen = []
    found = maximise(objective, GAINS, watch=lambda *interval: seen.append(interval))
    values, uppers = np.moveaxis(seen, 1, 0)
    assert np.all((values[1:] >= values[:-1]) & (uppers[1:] <= uppers[:-1]))
    assert np.array_equal(uppers[-1, found.feasible], found.upper[found.feasible])
    assert len(np.unique(uppers.sum(-1))) > 3


@pytest.mark.parametrize(("capacity", "status"), [(40, "optimal"), (3, "precision-limit")])
def test_little_memory_makes_the_search_dive_and_none_keeps_it_valid(capacity, status, monkeypatch):
    objective = Objective("energy-efficiency", circuit_power=10)
    with monkeypatch.context() as patch:
        patch.setattr(boxes, "POOL_BYTES", capacity * 8 * 20)
        found = maximise(objective, GAINS)
    assert set(found.status) == {status}
    assert_valid(found, objective)


@pytest.mark.parametrize(
    "objective",
    [
        Objective(total_power=1.5, snr_gap=2, sinr_cap=9),
        Objective("energy-efficiency", circuit_power=0.5, inefficiency=0.01, min_rate=0.01),
    ],
)
def test_a_bound_borrowed_from_the_plain_sum_rate_is_lower_and_holds(objective):
    search = interface.Search(instances(GAINS), objective, tol=0.01)
    screen(search, np.inf)
    before, at = search.upper.copy(), search.feasible
    relaxation.borrow_bounds(search, 60)
    assert np.all(maximise(objective, GAINS).value[at] <= search.upper[at])
    assert np.all(search.upper[at] < before[at])


def test_too_many_users_are_refused():
    with pytest.raises(InputError, match="at most 200 users"):
        optimum(np.eye(201), total_power=1)


def test_a_price_of_power_that_could_overflow_is_refused():
    with pytest.raises(InputError, match="p_max / circuit_power must be at most"):
        optimum([[1e-300]], p_max=1e300, objective="energy-efficiency", circuit_power=1e-20)
