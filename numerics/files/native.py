"""Our own .npz files, which name their kind and version and need no options to be read."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from powerproof import outputs
from powerproof.errors import InputError
from powerproof.formats import require_readable
from powerproof.numerics.files.seals import read_intact, write_sealed
from powerproof.numerics.files.stored import Contents
from powerproof.numerics.instances import Floats, Instances

Kind: TypeAlias = Literal["channels", "powers"]
FORMATS: dict[Kind, int] = {"channels": 1, "powers": 2}

_UNSEALED_ARRAYS = {
    *("powerproof", "format", "gains", "noise", "p_max", "weights", "description"),
    *("powers", "method", "rate", "upper", "converged", "iterations"),
}
"""All that the first release wrote. Its files have no seal, so another array shows an edit."""


def write_channels(path: Path | str, channels: Instances, *, description: str = "") -> None:
    """Write channels, with their noise, limits and weights, to an .npz file that needs no options.

    `channels` is what `read_channels` returned, as in `write_channels("converted.npz", channels)`.
    `description` is a note to keep with them. Only a channel file that we wrote is ever replaced.
    """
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
    """Write (N, K) powers to an .npz file that `read_powers` and the commands read with no options.

    `method` names what chose the powers. Further keywords are stored as arrays of those names.
    Only a powers file that we wrote is ever replaced.

    >>> write_powers("mine.npz", [[1, 0]], method="strongest link", rate=[2.32])
    """
    _write(Path(path), "powers", powers=np.atleast_2d(powers), method=method, **more)


def require_writable(path: Path, kind: Kind, inputs: Iterable[Path] = ()) -> None:
    """Refuse a bad destination before the work. Only our own file of this kind is replaced."""
    if path.suffix != ".npz":
        raise InputError(f"{path}: the output is an .npz file, so its name must end in .npz")
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    outputs.require_folder(path.parent)
    outputs.require_distinct(path, inputs)
    if not os.path.lexists(path):
        return
    arrays, sealed = read_intact(path) or ({}, False)
    found = str(arrays.get("powerproof"))
    as_written = sealed or arrays.keys() <= _UNSEALED_ARRAYS
    if path.is_symlink() or found not in get_args(Kind) or not as_written:
        raise outputs.not_ours(path)
    if found != kind:
        raise InputError(f"{path} holds {found}, which would be overwritten; choose another name")


def is_native(contents: Contents, kind: Kind) -> bool:
    """Whether we wrote this file. One of ours of another kind or a newer format is refused."""
    if "powerproof" not in contents:
        return False
    found = str(field(contents, "powerproof"))
    if found != kind:
        raise InputError(f"it holds {found!r} where {kind} are expected; check the order of files")
    require_readable("it", int(field(contents, "format")), FORMATS[kind])
    return True


def field(contents: Contents, name: str) -> NDArray[Any]:
    if name not in contents:
        raise InputError(f"it is marked as written by powerproof, but lacks the array {name!r}")
    return contents[name].read()


def _write(path: Path, kind: Kind, **arrays: Any) -> None:
    require_writable(path, kind)
    write_sealed(path, {"powerproof": kind, "format": FORMATS[kind], **arrays})


def _compact(per_user: Floats) -> Floats:
    """One number, or one for each user, where that says it all."""
    for repeated in (per_user[0, 0], per_user[0]):
        if (per_user == repeated).all():
            return np.asarray(repeated)
    return per_user
