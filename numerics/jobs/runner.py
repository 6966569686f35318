"""Running the jobs that the cache lacks, and keeping each result as it arrives."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Self

from powerproof.numerics.jobs.cache import Cache
from powerproof.numerics.jobs.cluster import Cluster
from powerproof.numerics.jobs.job import Arrays, Job
from powerproof.pool import Lost, Pool
from powerproof.progress import progress

ATTEMPTS = 3


class Runner:
    """Runs each `Job` whose result is not in the `cache`. Use it in a `with` statement.

    Jobs go to the Dask cluster at `scheduler` if one is given, else to `processes` local processes.
    With one process they run in this one. Workers start at the first job that is not cached, and
    serve later calls.

    >>> from pathlib import Path
    >>> from powerproof.numerics.learners.scenarios import Draw, Scenario
    >>> draw = Draw(Scenario(3, "weak"), "test", seed=0, stop=10)
    >>> job = Job("powerproof.numerics.learners.trial_data:score_solvers", draw=draw, tol=0.01)
    >>> with Runner(cache=Cache(Path("cache"))) as runner:
    ...     [result] = runner.run([job])
    """

    def __init__(
        self, *, processes: int = 1, scheduler: str | None = None, cache: Cache | None = None
    ) -> None:
        self._processes, self._scheduler, self._cache = processes, scheduler, cache or Cache()
        self._pool = Pool(processes)
        self._cluster: Cluster | None = None
        self.computed = 0
        """How many jobs were not found in the cache."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        if self._cluster is not None:
            self._cluster.close()
            self._cluster = None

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
        if self._scheduler is not None:
            self._cluster = self._cluster or Cluster(self._scheduler)
            return self._cluster.finish(jobs)
        if self._processes > 1:
            return self._finish_in_pool(jobs)
        # Another command that shares the cache may have got there in the meantime.
        return ((job, self._cache.get(job.key) or job()) for job in jobs)

    def _finish_in_pool(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Arrays]]:
        left = list(jobs)
        for _ in range(ATTEMPTS):
            with closing(self._pool.run(_result_or_error, left)) as results:
                for job, result in results:
                    if isinstance(result, Exception):
                        raise result
                    if not isinstance(result, Lost):
                        left.remove(job)
                        yield job, result
        if left:
            raise ChildProcessError(
                f"worker processes died {ATTEMPTS} times, perhaps for lack of memory; "
                "finished jobs are kept, so run again with fewer of them at once"
            )


def _result_or_error(job: Job) -> Arrays | Exception:
    try:
        return job()
    except Exception as error:
        error.add_note(traceback.format_exc())  # The traceback itself stays in this process.
        return error
