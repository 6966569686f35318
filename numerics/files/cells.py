"""Gains between cells and users, as the K by K gains of each user's link with its own cell."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files.stored import require_within_limit
from powerproof.numerics.instances import Floats

HOW_TO_SERVE = (
    "blocks (the first users are all in cell 0), cycle (user 0 in cell 0, user 1 in cell 1, ...), "
    "strongest, or each user's cell, as in 0,0,1,1"
)


def matrix_shape(shape: str | tuple[int, int] | None, serving: object) -> tuple[int, int] | None:
    """The rows and columns that --shape declares. It and --serving need each other."""
    if shape is None:
        if serving is not None:
            raise InputError("--serving needs --shape, such as 2x8 for 2 cells by 8 users")
        return None
    text = shape if isinstance(shape, str) else "x".join(map(str, shape))
    match = re.fullmatch(r"\s*([1-9][0-9]{0,8})\s*[x×X*,]\s*([1-9][0-9]{0,8})\s*", text)
    if not match:
        raise InputError(f"--shape is that of one sample's matrix, such as 2x8, not {text!r}")
    rows, columns = int(match[1]), int(match[2])
    if rows == columns:
        raise InputError(f"--shape is for fewer cells than users; {text} is read without it")
    if serving is None:
        raise InputError(f"--shape needs --serving, to say which cell serves whom: {HOW_TO_SERVE}")
    return rows, columns


def between_links(gains: Floats, serving: str | list[int]) -> Floats:
    """(N, K, K) from (N, receivers, transmitters), where the shorter axis is that of the cells."""
    uplink = gains.shape[1] < gains.shape[2]
    by_cell = gains if uplink else gains.swapaxes(1, 2)
    samples, _, users = by_cell.shape
    require_within_limit((samples, users, users))
    # Row k holds the gains between user k's cell and every user.
    links: Floats = by_cell[np.arange(samples)[:, None], _own_cells(by_cell, serving)]
    return links if uplink else links.swapaxes(1, 2)


def _own_cells(by_cell: Floats, serving: str | list[int]) -> NDArray[Any]:
    _, cells, users = by_cell.shape
    if not isinstance(serving, str):
        serving = ",".join(map(str, serving))
    if serving == "strongest":
        return np.asarray(by_cell.argmax(1))
    if serving in ("blocks", "cycle"):
        if users % cells:
            raise InputError(
                f"{users} users do not divide equally among {cells} cells; give --serving each "
                "user's cell, as in 0,0,1"
            )
        order = np.arange(users)
        return np.asarray(order // (users // cells) if serving == "blocks" else order % cells)
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*(,\s*[0-9]{1,9}\s*)*", serving):
        raise InputError(f"--serving takes {HOW_TO_SERVE}, not {serving!r}")
    listed = np.array([int(cell) for cell in serving.split(",")])
    if len(listed) != users or listed.max() >= cells:
        raise InputError(f"--serving needs a cell from 0 to {cells - 1} for each of {users} users")
    return listed
