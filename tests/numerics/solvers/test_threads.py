import threading
from dataclasses import astuple
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numba import njit

from powerproof.numerics import optimum, rayleigh, wmmse
from powerproof.numerics.solvers import exhaustive_on_off, fplinq, greedy, multistart_wmmse, threads


@pytest.mark.parametrize(
    "solver", [optimum, wmmse, multistart_wmmse, greedy, exhaustive_on_off, fplinq]
)
def test_threads_change_no_result_and_report_each_sample_once(solver, use_threads):
    gains = 10 * rayleigh(6, 203, seed=0)
    use_threads(1)
    alone = solver(gains)
    use_threads(3)
    reports = []
    together = solver(gains, advance=lambda n: reports.append((n, threading.get_ident())))
    assert all(map(np.array_equal, astuple(alone), astuple(together)))
    assert sum(n for n, _ in reports) == 203
    assert {thread for _, thread in reports} == {threading.get_ident()}


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("endless", [optimum, partial(wmmse, tol=0, max_iter=10**15)])
def test_ctrl_c_stops_an_endless_call_and_its_threads(endless, count, use_threads, press_ctrl_c):
    use_threads(count)
    before, heartbeats = threading.active_count(), iter(range(20, -1000, -1))

    def press_later(finished):
        if next(heartbeats) == 0:
            press_ctrl_c()

    with pytest.raises(KeyboardInterrupt):
        endless(rayleigh(50, 2, seed=0), advance=press_later)
    assert threading.active_count() == before


def test_an_error_on_a_thread_reaches_the_caller_and_stops_the_others(use_threads):
    def task(chunk):
        while chunk.start == 0:
            yield 0
        raise MemoryError

    use_threads(2)
    with pytest.raises(MemoryError):
        threads.run_in_chunks(task, 2, 1, lambda finished: None)


def test_a_slow_call_without_a_progress_bar_is_not_silent(monkeypatch, caplog):
    gains = rayleigh(5, 3, seed=0)
    optimum(gains)
    assert not caplog.messages
    monkeypatch.setattr(threads, "SECONDS_OF_SILENCE", 0)
    optimum(gains)
    assert "0 of 3 samples" in caplog.messages[0]
    assert "time_limit" in caplog.messages[0]


def test_compiling_is_not_reported_as_a_slow_search(monkeypatch, caplog):
    """On this clock, time passes only while numba compiles."""
    monkeypatch.setattr(threads, "time", SimpleNamespace(monotonic=threads.seconds_compiling))
    monkeypatch.setattr(threads, "SECONDS_OF_SILENCE", 1e-9)
    before, advance = threads.seconds_compiling(), threads.log_when_slow("optimum", 1, "wait")
    njit(lambda: 0)()
    advance(0)
    assert threads.seconds_compiling() > before + 1e-9
    assert not caplog.messages
