"""Finished jobs on disk, one file each."""

import os
import zipfile
from pathlib import Path

import numpy as np
import platformdirs

from powerproof.atomic import replacing
from powerproof.errors import InputError
from powerproof.numerics.files.native import require_folder
from powerproof.numerics.jobs.job import Arrays

VARIABLE = "POWERPROOF_CACHE"
FORMAT = 1


class Cache:
    """In `folder`, else under $POWERPROOF_CACHE, else in the user's cache folder.

    Any of it may be deleted at any time. Each format has a subfolder of its own.
    """

    def __init__(self, folder: Path | None = None) -> None:
        root = folder or os.environ.get(VARIABLE) or platformdirs.user_cache_dir("powerproof")
        self.folder = Path(root) / f"jobs-{FORMAT}"

    def get(self, key: str) -> Arrays | None:
        """None if the job has not been run, or its file cannot be read."""
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file) as archive:
                return dict(archive)
        except (OSError, EOFError, ValueError, zipfile.BadZipFile):
            return None

    def require_writable(self) -> None:
        try:
            require_folder(self.folder)
        except InputError as error:
            raise InputError(f"{error}; set {VARIABLE} to a folder for the cache") from None

    def put(self, key: str, result: Arrays) -> None:
        with replacing(self.folder / f"{key}.npz") as scratch:
            np.savez(scratch, allow_pickle=False, **result)
