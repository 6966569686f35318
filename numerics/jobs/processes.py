"""Workers that are processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection, wait

from powerproof.numerics.jobs.job import Arrays, Job

RESTARTS = 2


class Processes:
    def __init__(self, count: int) -> None:
        self._count = count
        self._open()

    def finish(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Arrays]]:
        left = {job.key: job for job in jobs}
        for _ in range(1 + RESTARTS):
            try:
                futures = {self._pool.submit(job): job for job in left.values()}
                for future in as_completed(futures):
                    result = future.result()
                    yield left.pop(futures[future].key), result
                return
            except BrokenProcessPool:
                self.close()
                self._open()
        raise ChildProcessError(
            f"worker processes died {1 + RESTARTS} times, perhaps for lack of memory; "
            "finished jobs are kept, so run again with fewer of them at once"
        )

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)
        self._far_end.close()

    def _open(self) -> None:
        # Forking a process that has started torch's threads can deadlock.
        context = multiprocessing.get_context("spawn")
        self._far_end, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self._count, context, _serve_until_cut, (self._far_end,))


def _serve_until_cut(lifeline: Connection) -> None:
    """End this worker, mid-job if need be, when the runner closes or its process is killed."""

    def watch() -> None:
        wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
