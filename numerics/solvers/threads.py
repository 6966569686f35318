"""Running a solver over a batch: in chunks, on threads, interruptibly and never in silence."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from numba.core import config, event

from powerproof.progress import Advance

SECONDS_OF_SILENCE = 30.0
CHUNKS_PER_THREAD = 16
GAINS_PER_CHUNK = 2**19

Task = Callable[[slice], Iterator[int]]
"""Works on a range of samples. It yields often, each time the number that it has just finished."""

_COMPILER_CLOCK = event.TimingListener()
event.register("numba:compiler_lock", _COMPILER_CLOCK)


def seconds_compiling() -> float:
    """How long numba has spent so far in compiling kernels, or loading them from disk."""
    return float(_COMPILER_CLOCK.duration) if _COMPILER_CLOCK.done else 0.0


def thread_count() -> int:
    """NUMBA_NUM_THREADS, which defaults to the cores that this process may use."""
    return int(vars(config)["NUMBA_NUM_THREADS"])


def run_in_chunks(task: Task, samples: int, users: int, advance: Advance) -> None:
    """Run `task` over all samples. `advance` is called on this thread, and hears of every yield.

    An exception, Ctrl-C included, stops each thread at its next yield. These are plain Python
    threads, because numba's own pools do not all survive a fork or a call from two threads.
    """
    threads = min(thread_count(), samples)
    size = max(1, GAINS_PER_CHUNK // users**2)
    if threads > 1:
        size = min(size, -(-samples // (threads * CHUNKS_PER_THREAD)))
    chunks = (slice(first, min(first + size, samples)) for first in range(0, samples, size))
    if threads <= 1:
        for chunk in chunks:
            for finished in task(chunk):
                advance(finished)
        return

    news: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    stop, turn = threading.Event(), threading.Lock()

    def work() -> None:
        try:
            while not stop.is_set():
                with turn:
                    chunk = next(chunks, None)
                if chunk is None:
                    return
                for finished in task(chunk):
                    news.put(finished)
                    if stop.is_set():
                        return
        except BaseException:
            stop.set()
            raise
        finally:
            news.put(None)

    with ThreadPoolExecutor(threads) as pool:
        try:
            workers = [pool.submit(work) for _ in range(threads)]
            for _ in workers:
                for finished in iter(news.get, None):
                    advance(finished)
        finally:
            stop.set()
    for worker in workers:
        worker.result()


def log_when_slow(solver: str, samples: int, remedy: str) -> Advance:
    """Progress for callers who asked for none: nothing, unless the search itself takes long."""
    started = last_line = time.monotonic() - seconds_compiling()
    done = 0

    def advance(finished: int) -> None:
        nonlocal done, last_line
        done += finished
        if (now := time.monotonic() - seconds_compiling()) - last_line >= SECONDS_OF_SILENCE:
            last_line = now
            logging.getLogger("powerproof").warning(
                "%s: %d of %d samples after %.0f s; %s",
                solver,
                done,
                samples,
                now - started,
                remedy,
            )

    return advance
