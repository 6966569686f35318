"""A digest stored among the arrays of an .npz file, which shows whether they were changed."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof.atomic import replacing

SEAL = "powerproof_digest"


def write_sealed(path: Path, arrays: Mapping[str, ArrayLike], owner: str = "") -> None:
    """Write whole or not at all. The seal fits only these arrays, and only for this `owner`."""
    content: dict[str, Any] = {name: np.asarray(array) for name, array in arrays.items()}
    for name, array in content.items():
        if array.dtype.hasobject:
            raise ValueError(f"{name} holds Python objects, which an .npz file cannot store safely")
    content[SEAL] = _digest(content, owner)
    with replacing(path) as scratch:
        np.savez(scratch, **content)


def read_intact(path: Path, owner: str = "") -> tuple[dict[str, NDArray[Any]], bool] | None:
    """The arrays and whether they have a seal. None if the file is unreadable or was changed."""
    try:
        # Members are read whole: np.load skips the checksum if damage makes an array look shorter.
        with zipfile.ZipFile(path) as archive:
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
    except Exception:  # Each layer of the format has its own errors, and they all mean the same.
        return None
    if SEAL not in arrays:
        return arrays, False
    return (arrays, True) if str(arrays.pop(SEAL)) == _digest(arrays, owner) else None


def _digest(arrays: Mapping[str, NDArray[Any]], owner: str) -> str:
    digest = hashlib.sha256(owner.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"\0{name}\0{array.dtype.str}\0{array.shape}\0".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
