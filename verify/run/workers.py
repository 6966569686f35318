"""A process pool in which a job that crashes, hangs or exhausts memory costs only itself."""

import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

POLL_SECONDS = 0.05
LEAST_SHARE = 0.1
"""Waiting for a core counts this much towards the time limit, so load barely moves a verdict."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    gigabytes: float


@dataclass(frozen=True)
class Lost:
    """A job's process died (`crashed`), or was stopped at a limit."""

    reason: str
    crashed: bool


def run_isolated(
    work: Callable[[str], Any], jobs: Sequence[str], processes: int, limits: Limits
) -> Iterator[tuple[str, Any]]:
    """Yield each job with its result or a Lost, as they finish."""
    waiting = deque(jobs)
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < processes:
                workers.append(_Worker(work))
                workers[-1].start(waiting.popleft())
            wait([worker.pipe for worker in workers], POLL_SECONDS)
            for worker in list(workers):
                finished, result = worker.poll(limits)
                if not finished:
                    continue
                yield worker.job, result
                # What one job left behind must not count against the next.
                bloated = isinstance(result, Lost) or worker.gigabytes() > limits.gigabytes / 2
                if waiting and not bloated:
                    worker.start(waiting.popleft())
                else:
                    workers.remove(worker)
                    worker.stop()
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[str], Any]) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs))
        self.process.start()
        theirs.close()
        self.handle = psutil.Process(self.process.pid)
        self.job, self.seconds, self.clock, self.cpu = "", 0.0, 0.0, 0.0

    def start(self, job: str) -> None:
        self.job, self.seconds, self.clock = job, 0.0, time.monotonic()
        with suppress(OSError):  # A dead worker is reported by the next poll.
            self.pipe.send(job)

    def poll(self, limits: Limits) -> tuple[bool, Any]:
        if self.pipe.poll():
            try:
                return True, self.pipe.recv()
            except (EOFError, OSError):
                self.process.join(5)
                return True, Lost(f"its process died with status {self.process.exitcode}", True)
        self.charge_time()
        if self.seconds > limits.seconds:
            return True, Lost(f"it was stopped after {limits.seconds:g} s (--time-limit)", False)
        if self.gigabytes() > limits.gigabytes:
            return True, Lost(f"it was stopped at {limits.gigabytes:g} GB (--memory-limit)", False)
        return False, None

    def charge_time(self) -> None:
        """Count the time since the last poll that the job spent computing or asleep."""
        clock, self.clock = self.clock, time.monotonic()
        with suppress(psutil.Error):
            cpu, self.cpu = self.cpu, sum(self.handle.cpu_times()[:2])
            share = LEAST_SHARE if self.handle.status() == psutil.STATUS_RUNNING else 1
            self.seconds += max(self.cpu - cpu, share * (self.clock - clock))

    def gigabytes(self) -> float:
        with suppress(psutil.Error):
            return float(self.handle.memory_info().rss / 1e9)
        return 0

    def stop(self) -> None:
        with suppress(psutil.Error):
            for child in self.handle.children(recursive=True):
                child.kill()
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(work: Callable[[str], Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its workers.
    os.dup2(2, 1)  # A claim that prints must not spoil --json.
    with suppress(EOFError, BrokenPipeError):
        while True:
            pipe.send(work(pipe.recv()))
