"""Workers on a Dask cluster. Results come back to the client, so no folder need be shared."""

import sys
from collections.abc import Iterator, Sequence

from powerproof.errors import InputError
from powerproof.numerics.jobs.job import Arrays, Job

SECONDS_TO_CONNECT = 10


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ModuleNotFoundError:
            raise InputError("a scheduler needs Dask: install powerproof[cluster]") from None
        try:
            self._client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        if not self._client.nthreads():
            print(f"waiting for a worker to join {address}", file=sys.stderr, flush=True)

    def finish(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Arrays]]:
        """The scheduler itself gives a dead worker's job to another."""
        from distributed import KilledWorker, as_completed

        named = {f"{job.name}-{job.key}": job for job in jobs}
        futures = [
            self._client.submit(Job.__call__, job, key=name, priority=-place)
            for place, (name, job) in enumerate(named.items())
        ]
        for future in as_completed(futures, loop=self._client.loop):
            try:
                result = future.result()
            except KilledWorker:
                raise ChildProcessError(
                    f"every worker that took {named[future.key].name} died, perhaps for lack of "
                    "memory; finished jobs are kept"
                ) from None
            future.release()
            yield named[future.key], result

    def close(self) -> None:
        self._client.close()
