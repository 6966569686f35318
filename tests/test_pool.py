"""Limits and deaths of workers. Jobs are source text, run by `exec`."""

import itertools
import subprocess
import sys
import time
from contextlib import closing, suppress
from multiprocessing import Pipe
from types import SimpleNamespace

import psutil
import pytest

from powerproof import pool
from powerproof.pool import Limits, Lost, Pool

START_A_CHILD = """
import os, pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"], close_fds=False)
pathlib.Path("pids.new").write_text(f"{os.getpid()} {child.pid}")
os.replace("pids.new", "pids")
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(*jobs, **limits):
    with closing(Pool(1, Limits(**limits))) as workers:
        return [result for _, result in workers.run(exec, jobs)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_gone(pids):
    for pid in pids.read_text().split():
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def test_a_worker_that_holds_the_interpreter_dies_with_its_parent_and_takes_its_child(tmp_path):
    job = START_A_CHILD + "sum(range(10**10))"
    script = f"from powerproof.pool import Pool; list(Pool(1).run(exec, [{job!r}]))"
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        wait_until((tmp_path / "pids").exists)
        parent.kill()
    wait_until(lambda: all_gone(tmp_path / "pids"))


@pytest.mark.skipif(sys.platform == "win32", reason="a child is found there only after a second")
def test_a_worker_that_crashes_takes_its_child(tmp_path):
    assert results(START_A_CHILD + "os._exit(7)") == [Lost("its process died with status 7", True)]
    wait_until(lambda: all_gone(tmp_path / "pids"))


def test_a_childs_memory_counts_towards_the_limit():
    hoard = "import time; kept = b'x' * 400_000_000; time.sleep(100)"
    job = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {hoard!r}])"
    (lost,) = results(job, gigabytes=0.35)
    assert "--memory-limit" in lost.reason


def test_a_pool_that_is_never_closed_lets_python_exit():
    script = "from powerproof.pool import Pool; kept = Pool(1); list(kept.run(abs, [1]))"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_a_dead_worker_costs_one_job_where_polling_its_pipe_raises_as_on_windows(monkeypatch):
    def poll(pipe):
        raise BrokenPipeError(109, "The pipe has been ended")

    with closing(Pool(1)) as workers:
        running = workers.run(exec, ["import os; os._exit(7)", "pass"])
        with monkeypatch.context() as patch:
            patch.setattr(type(Pipe()[0]), "poll", poll)
            assert next(running)[1].crashed
        assert list(running) == [("pass", None)]


@pytest.mark.parametrize(
    ("status", "share_of_a_core", "charged"),
    [
        (psutil.STATUS_SLEEPING, 0, 100),
        (psutil.STATUS_RUNNING, 0, 100),  # Asleep on Windows or macOS.
        (psutil.STATUS_RUNNING, 0.05, 10),
        (psutil.STATUS_RUNNING, 0.5, 50),
    ],
)
def test_what_a_hundred_seconds_cost(monkeypatch, status, share_of_a_core, charged):
    worker = pool._Worker()
    worker.stop()
    now = 0.0
    monkeypatch.setattr(pool, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(psutil.Process, "status", lambda _: status)
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda _: (share_of_a_core * now, 0))
    for now in itertools.accumulate([0.05] * 2000):  # noqa: B007
        worker.charge_time()
    assert worker.seconds == pytest.approx(charged, rel=0.01)
