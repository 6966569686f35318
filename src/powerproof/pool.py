"""A process pool in which a job that crashes, hangs or exhausts memory costs only itself."""

import atexit
import math
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import psutil

from powerproof.guard import family, guard, kill_family, lead_family
from powerproof.streams import forgiving_streams

POLL_SECONDS = 0.05
LEAST_SHARE = 0.1
"""Waiting for a core counts this much towards the time limit, so load barely moves a verdict."""
SECONDS_STILL = 0.5
"""A job that has used no CPU for this long is asleep. Windows and macOS still call it running."""
SECONDS_BETWEEN_SEARCHES = 1
"""Finding a worker's children means reading the whole table of processes."""

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    """For one job, with the programs that it starts."""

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
        self.guard = guard(self.handle.pid)
        self.family = [self.handle]
        self.cpu_seconds: dict[psutil.Process, float] = {}
        self.seconds = self.polled_at = self.computed_at = self.searched_at = 0.0

    def start(self, work: Callable[[Job], object], job: Job) -> None:
        self.seconds, self.polled_at = 0.0, time.monotonic()
        with suppress(OSError):  # A dead worker is reported by the next poll.
            self.pipe.send((work, job))

    def poll(self, limits: Limits) -> tuple[bool, Any]:
        alive = self.process.is_alive()  # The pipe may be held open by a dead worker's child.
        try:
            if self.pipe.poll():  # On Windows even this raises once the worker is dead.
                return True, self.pipe.recv()
        except (EOFError, OSError):
            alive = False
        if not alive:
            self.process.join(5)
            return True, Lost(f"its process died with status {self.process.exitcode}", True)
        if time.monotonic() - self.searched_at > SECONDS_BETWEEN_SEARCHES:
            self.family, self.searched_at = family(self.handle), time.monotonic()
        self.charge_time()
        if self.seconds > limits.seconds:
            return True, Lost(f"it was stopped after {limits.seconds:g} s (--time-limit)", False)
        if self.gigabytes() > limits.gigabytes:
            return True, Lost(f"it was stopped at {limits.gigabytes:g} GB (--memory-limit)", False)
        return False, None

    def charge_time(self) -> None:
        """Count the time since the last poll that the job spent computing or asleep."""
        now, computed, running = time.monotonic(), 0.0, False
        for member in self.family:
            with suppress(psutil.Error):
                total = sum(member.cpu_times()[:2])
                computed += total - self.cpu_seconds.get(member, 0)
                self.cpu_seconds[member] = total
                running |= member.status() == psutil.STATUS_RUNNING
        if computed:
            self.computed_at = now
        awake = running and now - self.computed_at < SECONDS_STILL
        self.seconds += max(computed, (LEAST_SHARE if awake else 1) * (now - self.polled_at))
        self.polled_at = now

    def gigabytes(self) -> float:
        used = 0
        for member in self.family:
            with suppress(psutil.Error):
                used += member.memory_info().rss
        return used / 1e9

    def stop(self) -> None:
        kill_family(self.handle, *self.family)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        with self.guard:
            self.guard.kill()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its workers.
    lead_family()
    os.dup2(2, 1)  # A job that prints must not spoil --json.
    with forgiving_streams(), redirect_stdout(sys.stderr), suppress(EOFError, ConnectionError):
        while True:
            work, job = pipe.recv()
            pipe.send(work(job))
