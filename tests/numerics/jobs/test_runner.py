import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest

from powerproof.errors import InputError
from powerproof.numerics.jobs import Cache, Job, Runner, cluster
from powerproof.numerics.learners.recipe import Recipe
from powerproof.numerics.learners.scenarios import Draw, Scenario


def squares(results):
    return [int(result["square"]) for result in results]


def stalled_process(marker):
    deadline = time.monotonic() + 100
    while not marker.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return psutil.Process(int(marker.read_text()))


@contextmanager
def killing_the_worker_that_stalls(marker):
    with ThreadPoolExecutor(1) as thread:
        killed = thread.submit(lambda: stalled_process(marker).kill())
        yield
        killed.result()


def test_a_job_runs_once_and_results_keep_their_order(work):
    with Runner() as runner:
        assert squares(runner.run([Job(f"{work}:square", x=x) for x in (3, 2, 3)])) == [9, 4, 9]
        assert runner.computed == 2
    with Runner(scheduler="never contacted") as runner:
        assert squares(runner.run([Job(f"{work}:square", x=x) for x in (2, 3)])) == [4, 9]
        assert runner.computed == 0


def test_the_key_covers_settings_and_the_content_of_arrays(work):
    recipe = Recipe(method="ul", learning_rate=0.1)
    zeros = np.zeros(4, np.float32)
    values = [1, 1.0, "1", None, recipe, replace(recipe, seed=1), {"a": zeros}, {"b": zeros}]
    values += [zeros, zeros + 1e-30, zeros.reshape(2, 2), zeros.view(np.int32)]
    assert len({Job(f"{work}:square", x=value).key for value in values}) == len(values)
    assert Job(f"{work}:square", x=zeros).key == Job(f"{work}:square", x=zeros.copy()).key
    with pytest.raises(TypeError, match="of type object"):
        Job(f"{work}:square", x=object())


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-30], lambda b: b.replace(b"NUMPY", b"numpy")]
)
def test_a_damaged_result_is_computed_again(work, damage):
    job = Job(f"{work}:square", x=5)
    Runner().run([job])
    (file,) = Cache().folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    runner = Runner()
    assert (squares(runner.run([job])), runner.computed) == ([25], 1)


def test_results_before_a_failure_are_kept(work):
    first = Job(f"{work}:square", x=5)
    with pytest.raises(ArithmeticError, match="no good"):
        Runner().run([first, Job(f"{work}:fail", message="no good")])
    assert Cache().get(first.key)["square"] == 25


def test_a_cache_that_cannot_be_written_is_refused_before_the_work(work, tmp_path):
    runner = Runner(cache=Cache(tmp_path / f"{work}.py"))
    with pytest.raises(InputError, match="set POWERPROOF_CACHE"):
        runner.run([Job(f"{work}:fail", message="it ran")])


def test_a_worker_with_other_code_refuses_the_job(work, monkeypatch):
    job = Job(f"{work}:square", x=5)
    monkeypatch.setattr("powerproof.numerics.jobs.job.fingerprint", lambda *_: "other")
    with pytest.raises(InputError, match="other code"):
        job()


def test_local_processes_survive_a_killed_worker(work, tmp_path):
    marker = tmp_path / "stalled"
    jobs = [Job(f"{work}:square", x=x) for x in range(4)]
    jobs.insert(2, Job(f"{work}:stall_once", marker=str(marker), x=7))
    with Runner(processes=2) as runner, killing_the_worker_that_stalls(marker):
        results = runner.run(jobs)
    assert squares(results) == [0, 1, 49, 4, 9]
    assert os.getpid() not in {int(result["process"]) for result in results}


def test_a_job_that_kills_every_worker_ends_the_run(work):
    with Runner(processes=2) as runner, pytest.raises(ChildProcessError, match="died 3 times"):
        runner.run([Job(f"{work}:die")])


def test_workers_end_when_the_runner_is_killed(work, tmp_path):
    marker = tmp_path / "stalled"
    script = (
        "from powerproof.numerics.jobs import Job, Runner\n"
        f"Runner(processes=2).run([Job('{work}:stall_once', marker={str(marker)!r}, x=1)])"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as parent:
        worker = stalled_process(marker)
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_weights(work, tmp_path):
    distributed = pytest.importorskip("distributed")
    draws = {
        purpose: Draw(Scenario(3, "strong"), purpose, 0, 300)
        for purpose in ("unlabelled", "labelled", "validation")
    }
    training = [
        Job(
            "powerproof.numerics.learners.trials:train_trial",
            design="standard",
            recipe=Recipe(method="ssl", learning_rate=0.01, seed=seed),
            labels=np.full((300, 3), 0.5, np.float32),
            steps=30,
            looks=3,
            **draws,
        )
        for seed in range(4)
    ]
    expected = Runner(cache=Cache(tmp_path / "local")).run(training)

    marker = tmp_path / "stalled"
    stall = Job(f"{work}:stall_once", marker=str(marker), x=7)
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as workers,
        Runner(scheduler=workers.scheduler_address) as runner,
    ):
        with killing_the_worker_that_stalls(marker):
            results = runner.run([*training[:2], stall, *training[2:]])
        with pytest.raises(ArithmeticError, match="no good"):
            runner.run([Job(f"{work}:fail", message="no good")])
    retried = results.pop(2)
    assert retried["square"] == 49
    assert retried["process"] not in (os.getpid(), int(marker.read_text()))
    for ours, theirs in zip(expected, results, strict=True):
        for name in ours.keys() - {"cpu_seconds"}:
            np.testing.assert_array_equal(theirs[name], ours[name], err_msg=name)


def test_a_scheduler_that_does_not_answer_is_named(work, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            Runner(scheduler=address).run([Job(f"{work}:square", x=1)])


def test_the_missing_extra_is_named(work, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"install powerproof\[cluster\]"):
        Runner(scheduler="never contacted").run([Job(f"{work}:square", x=1)])
