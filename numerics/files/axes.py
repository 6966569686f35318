"""Finding the sample axis of a stored array. Where the shape leaves it open, we ask."""

import math
from typing import Any

from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files import headers
from powerproof.numerics.files.conventions import SampleAxis
from powerproof.numerics.files.stored import Stored

Readings = dict[SampleAxis, tuple[int, int]]
"""The samples and users that each possible place of the sample axis implies."""
CHOOSE = "choose the columns of gains, as in --key columns:0-3"


def read_matrices(stored: Stored, declared: SampleAxis | None) -> NDArray[Any]:
    """(N, K, K), with the slow index of a flat row first."""
    shape = _without_spare_axes(stored.shape, 3)
    readings = _matrix_readings(shape)
    if stored.columns and declared in (None, "first"):
        _require_flat_rows(stored.columns, readings)
    elif stored.row_per_sample and declared in (None, "first") and "first" not in readings:
        raise InputError(f"{shape[1]} columns were chosen, which is not K*K for any K")
    if declared == "first" and "first" not in readings and "none" in readings:
        declared = "none"
    if declared is None:
        # One user is no interference channel, so (1, 4) is one sample of two users.
        readings = {axis: size for axis, size in readings.items() if size[1] > 1} or readings
        if stored.row_per_sample and "first" in readings:
            declared = "first"
        # Rows with a stray column must not pass for columns because their count is a square.
        elif stored.text and list(readings) == ["last"]:
            raise InputError(
                f"its {shape[0]} rows have {shape[1]} values each, which is not K*K for any K; "
                f"{CHOOSE}, or give --sample-axis last if each column is a sample"
            )
    else:
        readings = {axis: size for axis, size in readings.items() if axis == declared}
    if not readings:
        advice = "For cells by users, give --shape" + f"; otherwise {CHOOSE}" * stored.text
        given = f" with --sample-axis {declared}" if declared else ""
        raise InputError(
            f"shape {stored.shape} does not hold K by K channels{given}; it should be "
            f"(N, K, K), (K, K, N), (N, K*K), (K*K, N) or (K, K). {advice}"
        )
    axis = declared or _only(readings, stored, "--sample-axis")
    samples, users = readings[axis]
    return _samples_first(stored.read().reshape(shape), axis).reshape(samples, users, users)


def read_rectangles(
    stored: Stored, matrix: tuple[int, int], declared: SampleAxis | None
) -> NDArray[Any]:
    """(N, rows, columns), with the slow index of a flat row first."""
    shape = _without_spare_axes(stored.shape, 3)
    size = math.prod(matrix)
    if declared is None and stored.row_per_sample and shape[1] == size:
        declared = "first"
    samples: dict[SampleAxis, tuple[int, ...]] = {
        "first": shape[1:],
        "last": shape[:-1],
        "none": shape if len(shape) < 3 else (),
    }
    readings: Readings = {
        axis: (math.prod(shape) // size, max(matrix))
        for axis, sample in samples.items()
        if sample in (matrix, (size,), (1, size), (size, 1)) and declared in (None, axis)
    }
    if not readings:
        given = f" with --sample-axis {declared}" if declared else ""
        raise InputError(
            f"shape {stored.shape} does not hold {matrix[0]} by {matrix[1]} matrices{given}"
        )
    is_single = math.prod(shape) == size
    axis = next(iter(readings)) if is_single else _only(readings, stored, "--sample-axis")
    return _samples_first(stored.read().reshape(shape), axis).reshape(-1, *matrix)


def read_vectors(
    stored: Stored, size: tuple[int, int], declared: SampleAxis | None, option: str
) -> NDArray[Any] | None:
    """An array of the given (N, K), or None if it has another size whichever way it is read."""
    shape = _without_spare_axes(stored.shape, 2)
    if len(shape) < 2:
        return stored.read().reshape(size) if 1 in size and math.prod(shape) == max(size) else None
    shapes: dict[SampleAxis, tuple[int, ...]] = {"first": shape, "last": shape[::-1]}
    if declared == "none" and size[0] == 1:
        declared = None
    elif declared is None and stored.row_per_sample and shape == size:
        declared = "first"
    readings = {axis: size for axis in shapes if shapes[axis] == size and declared in (None, axis)}
    if not readings:
        return None
    return _samples_first(stored.read().reshape(shape), _only(readings, stored, option))


def _require_flat_rows(names: tuple[str, ...], readings: Readings) -> None:
    """Three samples that lack a column must not pass for one matrix of three users."""
    if "first" in readings:
        headers.require_whole_matrix(names)
    elif not ("none" in readings and headers.name_users(names)):
        otherwise = "".join(
            f", or give --sample-axis {axis} if {case}"
            for axis, case in (("last", "each column is a sample"), ("none", "it is one matrix"))
            if axis in readings
        )
        raise InputError(
            f"its header names {len(names)} columns of numbers ({headers.shown(names)}), which is "
            f"not K*K for any K; add any missing column or {CHOOSE}{otherwise}"
        )


def _matrix_readings(shape: tuple[int, ...]) -> Readings:
    if len(shape) < 2:
        users = math.isqrt(math.prod(shape))
        return {"none": (1, users)} if users**2 == math.prod(shape) else {}
    readings: Readings = {}
    splits: dict[SampleAxis, tuple[int, tuple[int, ...]]] = {
        "first": (shape[0], shape[1:]),
        "last": (shape[-1], shape[:-1]),
    }
    for axis, (samples, sample) in splits.items():
        users = math.isqrt(math.prod(sample))
        if sample in ((users, users), (users**2,), (1, users**2), (users**2, 1)):
            readings[axis] = samples, users
    if len(shape) == 2 and shape[0] == shape[1]:
        readings["none"] = 1, shape[0]
    return readings


def _only(readings: Readings, stored: Stored, option: str) -> SampleAxis:
    if len(readings) > 1 and set(readings.values()) != {(1, 1)}:
        choices = ", or ".join(
            f"{option} {axis} for {samples} sample{'s' * (samples != 1)} of {users} users"
            for axis, (samples, users) in readings.items()
        )
        raise InputError(f"shape {stored.shape} leaves the sample axis ambiguous; give {choices}")
    return next(iter(readings))


def _without_spare_axes(shape: tuple[int, ...], wanted: int) -> tuple[int, ...]:
    """Networks add axes of length one, as in (N, 1, K, K) and (N, K, 1)."""
    while len(shape) > wanted and 1 in shape:
        spare = shape.index(1, 1) if 1 in shape[1:] else 0
        shape = shape[:spare] + shape[spare + 1 :]
    return shape


def _samples_first(values: NDArray[Any], axis: SampleAxis) -> NDArray[Any]:
    return values.transpose(-1, *range(values.ndim - 1)) if axis == "last" else values
