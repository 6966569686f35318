"""Finished jobs on disk, one file each."""

import atexit
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from powerproof.caches import VARIABLE, cache_root
from powerproof.errors import InputError
from powerproof.numerics.files.seals import read_intact, write_sealed
from powerproof.numerics.jobs.job import Arrays
from powerproof.outputs import require_folder

FORMAT = 2


class Cache:
    """The results of finished jobs, on disk: `Runner(cache=Cache(Path("cache")))`.

    They are kept in `folder`, or else under $POWERPROOF_CACHE, or else in the user's cache folder.
    Any of it may be deleted at any time. Each format has a subfolder of its own.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._named = folder or os.environ.get(VARIABLE)
        self.folder = (folder or cache_root()) / f"jobs-{FORMAT}"

    def get(self, key: str) -> Arrays | None:
        """None if the job has not been run, or its file is damaged or belongs to another job."""
        match read_intact(self.folder / f"{key}.npz", key):
            case arrays, True:
                return arrays
        return None

    def require_writable(self) -> None:
        """A folder that the user named is refused. The default gives way to a temporary one."""
        try:
            require_folder(self.folder)
        except InputError as error:
            advice = f"{error}; set {VARIABLE} to a folder for the cache"
            if self._named:
                raise InputError(advice) from None
            print(f"{advice}. Results are kept for this run only.", file=sys.stderr)
            temporary = TemporaryDirectory(prefix="powerproof-")
            atexit.register(temporary.cleanup)
            os.environ[VARIABLE] = temporary.name  # The workers that check claims read it too.
            self.folder = Cache().folder

    def put(self, key: str, result: Arrays) -> None:
        write_sealed(self.folder / f"{key}.npz", result, key)
