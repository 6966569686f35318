"""Running the jobs that the cache lacks, and keeping each result as it arrives."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Protocol, Self

from powerproof.numerics.jobs.cache import Cache
from powerproof.numerics.jobs.job import Arrays, Job
from powerproof.progress import progress


class Workers(Protocol):
    def finish(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Arrays]]:
        """Start the jobs in order, and yield each with its result as it ends."""

    def close(self) -> None: ...


class Runner:
    """A context manager. Workers start at the first job that is not cached, and serve later calls.

    Jobs go to the Dask cluster at `scheduler` if one is given, else to `processes` local processes.
    With one process they run in this one.
    """

    def __init__(
        self, *, processes: int = 1, scheduler: str | None = None, cache: Cache | None = None
    ) -> None:
        self._processes, self._scheduler, self._cache = processes, scheduler, cache or Cache()
        self._workers: Workers | None = None
        self._cleanup = ExitStack()
        self.computed = 0
        """How many jobs were not found in the cache."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._workers = None

    def run(self, jobs: Sequence[Job], label: str = "jobs") -> list[Arrays]:
        """The results, in the order of `jobs`."""
        distinct = {job.key: job for job in jobs}
        results = {key: kept for key in distinct if (kept := self._cache.get(key)) is not None}
        missing = [job for key, job in distinct.items() if key not in results]
        if missing:
            self._cache.require_writable()
            with progress(label, len(distinct)) as advance:
                advance(len(results))
                for job, result in self._finish(missing):
                    self._cache.put(job.key, result)
                    results[job.key] = result
                    self.computed += 1
                    advance(1)
        return [results[job.key] for job in jobs]

    def _finish(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Arrays]]:
        if self._scheduler is None and self._processes == 1:
            # Another command that shares the cache may have got there in the meantime.
            return ((job, self._cache.get(job.key) or job()) for job in jobs)
        if self._workers is None:
            self._workers = self._start()
            self._cleanup.callback(self._workers.close)
        return self._workers.finish(jobs)

    def _start(self) -> Workers:
        if self._scheduler is not None:
            from powerproof.numerics.jobs.cluster import Cluster

            return Cluster(self._scheduler)
        from powerproof.numerics.jobs.processes import Processes

        return Processes(self._processes)
