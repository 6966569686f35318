"""Independent, cached jobs, run by local processes or by a Dask cluster."""

from powerproof.numerics.jobs.cache import Cache
from powerproof.numerics.jobs.job import Arrays, Job
from powerproof.numerics.jobs.runner import Runner

__all__ = ["Arrays", "Cache", "Job", "Runner"]
