"""A process pool in which a job that crashes, hangs or exhausts memory costs only itself."""

import atexit
import math
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import psutil

POLL_SECONDS = 0.05
LEAST_SHARE = 0.1
"""Waiting for a core counts this much towards the time limit, so load barely moves a verdict."""

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    seconds: float = math.inf
    gigabytes: float = math.inf


@dataclass(frozen=True)
class Lost:
    """A job's process died (`crashed`), or was stopped at a limit."""

    reason: str
    crashed: bool


class Pool:
    """Up to `size` processes, which start when needed and serve every `run` until `close`."""

    def __init__(self, size: int, limits: Limits | None = None) -> None:
        self._size, self._limits = size, limits or Limits()
        self._workers: list[_Worker] = []
        atexit.register(self.close)  # Otherwise Python would wait for them for ever.

    def run(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Generator[tuple[Job, Result | Lost], None, None]:
        """Start the jobs in order, and yield each with its result as it ends."""
        waiting = deque(jobs)
        busy: dict[_Worker, Job] = {}
        try:
            while waiting or busy:
                while waiting and len(busy) < self._size:
                    worker = next((w for w in self._workers if w not in busy), None) or self._hire()
                    busy[worker] = waiting.popleft()
                    worker.start(work, busy[worker])
                wait([worker.pipe for worker in busy], POLL_SECONDS)
                for worker in list(busy):
                    finished, result = worker.poll(self._limits)
                    if not finished:
                        continue
                    # What one job left behind must not count against the next.
                    if isinstance(result, Lost) or worker.gigabytes() > self._limits.gigabytes / 2:
                        self._workers.remove(worker)
                        worker.stop()
                    yield busy.pop(worker), result
        finally:
            if busy:  # Their results would be taken for those of the next run.
                self.close()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _hire(self) -> "_Worker":
        self._workers.append(_Worker())
        return self._workers[-1]


class _Worker:
    def __init__(self) -> None:
        # Forking a process that has started torch's threads can deadlock.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,))
        self.process.start()
        theirs.close()
        self.handle = psutil.Process(self.process.pid)
        self.seconds, self.clock, self.cpu = 0.0, 0.0, 0.0

    def start(self, work: Callable[[Job], object], job: Job) -> None:
        self.seconds, self.clock = 0.0, time.monotonic()
        with suppress(OSError):  # A dead worker is reported by the next poll.
            self.pipe.send((work, job))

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


def _serve(pipe: Connection) -> None:
    def die_with_parent() -> None:
        wait([parent.sentinel])
        os._exit(0)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=die_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its workers.
    os.dup2(2, 1)  # A job that prints must not spoil --json.
    with suppress(EOFError, BrokenPipeError):
        while True:
            work, job = pipe.recv()
            pipe.send(work(job))
