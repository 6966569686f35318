"""Our own .npz files, which name their kind and version and need no options to be read."""

import os
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof import atomic
from powerproof.errors import InputError
from powerproof.formats import require_readable
from powerproof.numerics.files.stored import Contents
from powerproof.numerics.instances import Floats, Instances

FORMAT = 1
Kind: TypeAlias = Literal["channels", "powers"]


def write_channels(path: Path | str, channels: Instances, *, description: str = "") -> None:
    _write(
        Path(path),
        "channels",
        gains=channels.gains,
        noise=_compact(channels.noise),
        p_max=_compact(channels.p_max),
        weights=_compact(channels.weights),
        description=description,
    )


def write_powers(path: Path | str, powers: ArrayLike, *, method: str, **more: ArrayLike) -> None:
    """(N, K) powers, the name of what chose them, and further arrays such as `rate`."""
    _write(Path(path), "powers", powers=np.atleast_2d(powers), method=method, **more)


def require_writable(path: Path) -> None:
    """Refuse a bad destination before the work that would fill it."""
    if path.suffix != ".npz":
        raise InputError(f"{path}: the output is an .npz file, so its name must end in .npz")
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    require_folder(path.parent)


def require_folder(folder: Path) -> None:
    """It is a folder that we may write to, or can be made one."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write inside {nearest}, which is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write inside {nearest}: permission denied")


def is_native(contents: Contents, kind: Kind) -> bool:
    """Whether we wrote this file. One of ours of another kind or a newer format is refused."""
    if "powerproof" not in contents:
        return False
    version = int(field(contents, "format"))
    require_readable("it", version, FORMAT)
    found = str(field(contents, "powerproof"))
    if found != kind:
        raise InputError(f"it holds {found!r} where {kind} are expected; check the order of files")
    return True


def field(contents: Contents, name: str) -> NDArray[Any]:
    if name not in contents:
        raise InputError(f"it is marked as written by powerproof, but lacks the array {name!r}")
    return contents[name].read()


def _write(path: Path, kind: Kind, **arrays: Any) -> None:
    require_writable(path)
    with atomic.replacing(path) as scratch:
        np.savez(scratch, powerproof=kind, format=FORMAT, **arrays)


def _compact(per_user: Floats) -> Floats:
    """One number, or one for each user, where that says it all."""
    for repeated in (per_user[0, 0], per_user[0]):
        if (per_user == repeated).all():
            return np.asarray(repeated)
    return per_user
