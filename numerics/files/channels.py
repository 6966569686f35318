"""Reading channels into our convention: power gains, receiver first."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files import cells, native
from powerproof.numerics.files.axes import read_matrices, read_rectangles
from powerproof.numerics.files.containers import opened, pick
from powerproof.numerics.files.conventions import Layout, Quantity, SampleAxis, require_choice
from powerproof.numerics.files.levels import Beside, Level, from_decibels, read_level
from powerproof.numerics.instances import Floats, Instances, instances, require_valid
from powerproof.plurals import counted

HOW_TO_DECLARE = {
    "quantity": "--as gain|amplitude|db|loss-db (what the numbers are)",
    "layout": "--layout rx-tx|tx-rx (whether the first index is the receiver or the transmitter)",
    "noise": "--noise (the noise power, such as 1 or -44dBm)",
}


@dataclass(frozen=True)
class ChannelFile(Instances):
    """The channels that `read_channels` read, and where they came from.

    `gains` holds (N, K, K) power gains, receiver first, whatever the file held. `noise`, `p_max`
    and `weights` have shape (N, K). `description` says how the file was read.
    """

    path: Path
    stored_shape: tuple[int, ...]
    reading: str
    """The quantity and the layout."""

    @property
    def description(self) -> str:
        def level(values: Floats) -> str:
            low, high = values.min(), values.max()
            return f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"

        return (
            f"From {self.path.name!r}, read as {self.reading}, with noise {level(self.noise)}, "
            f"limit {level(self.p_max)} and weights {level(self.weights)}."
        )


def read_channels(
    path: Path | str,
    *,
    quantity: Quantity | None = None,
    layout: Layout | None = None,
    noise: Level | None = None,
    p_max: Level | None = None,
    weights: Level | None = None,
    key: str | None = None,
    sample_axis: SampleAxis | None = None,
    shape: tuple[int, int] | str | None = None,
    serving: str | list[int] | None = None,
) -> ChannelFile:
    """Read channels from any supported file, as a `ChannelFile` of power gains, receiver first.

    Another program's file needs `quantity`, `layout` and `noise`. Our own files need none of them,
    and `noise`, `p_max` and `weights` replace the values that they hold. See docs/files.md.

    Args:
        path: The file.
        quantity: What the numbers are: "gain", "amplitude", "db" or "loss-db". It is --as.
        layout: "rx-tx" if a matrix's first index is the receiver, and otherwise "tx-rx".
        noise, p_max, weights: Numbers, a file of them, or the name of an array in this file.
            Powers may have units, as in "-44dBm".
        key: Which array to read, if the file holds several, or which columns: "columns:0-3".
        sample_axis: Whether the samples run along the "first" or "last" axis, or "none".
        shape: For gains between cells and users, the shape of one sample, such as (2, 8).
        serving: With `shape`, each user's cell: "blocks", "cycle", "strongest" or a list.

    >>> import numpy as np
    >>> np.save("h.npy", [[[2, 1], [0.5, 3]]])
    >>> read_channels("h.npy", quantity="amplitude", layout="rx-tx", noise=1).gains.tolist()
    [[[4.0, 1.0], [0.25, 9.0]]]
    """
    require_choice("quantity", quantity, Quantity)
    require_choice("layout", layout, Layout)
    require_choice("sample_axis", sample_axis, SampleAxis)
    matrix = cells.matrix_shape(shape, serving)
    path, is_text = Path(path), False
    with opened(path, key) as contents:
        if native.is_native(contents, "channels"):
            _refuse_contradictions(quantity, layout, sample_axis, key, serving)
            names = ("gains", "noise", "p_max", "weights")
            held = instances(*(native.field(contents, name) for name in names))
            stored_shape = held.gains.shape
        else:
            stored = pick(contents, key, "--key")
            values = (
                read_rectangles(stored, matrix, sample_axis)
                if matrix
                else read_matrices(stored, sample_axis)
            )
            if quantity is None and np.iscomplexobj(values):
                quantity = "amplitude"
            _require_declared(quantity=quantity, layout=layout, noise=noise)
            matrices = values.swapaxes(1, 2) if layout == "tx-rx" else values
            gains = _power_gains(matrices, quantity)
            if serving is not None:
                gains = cells.between_links(gains, serving)
            held = instances(np.ascontiguousarray(gains))
            stored_shape, is_text = stored.shape, stored.text
        if not held.samples:
            raise InputError("it holds no samples")

    def level(option: str, given: Level | None, otherwise: Floats) -> Floats:
        if given is None:
            return otherwise
        size = held.samples, held.users
        return read_level(option, given, size, Beside(path, is_text, sample_axis))

    reading = f"{quantity or 'gain'}, {layout or 'rx-tx'}"
    if matrix:
        link = "uplink" if (matrix[0] < matrix[1]) == (layout == "rx-tx") else "downlink"
        reading += f" (the {link} of {counted(min(matrix), 'cell')} and {max(matrix)} users)"

    return ChannelFile(
        gains=held.gains,
        noise=level("--noise", noise, held.noise),
        p_max=level("--p-max", p_max, held.p_max),
        weights=level("--weights", weights, held.weights),
        single=False,
        path=path,
        stored_shape=stored_shape,
        reading=reading,
    )


def _refuse_contradictions(*declared: object) -> None:
    for given, known in zip(declared, ("gain", "rx-tx", "first", "gains", None), strict=True):
        if given not in (None, known):
            raise InputError(
                "it was written by powerproof and holds power gains, rx-tx, samples first; "
                f"leave out the option that says {given!r}"
            )


def _require_declared(**declared: object) -> None:
    missing = [HOW_TO_DECLARE[name] for name, value in declared.items() if value is None]
    if missing:
        raise InputError(f"the file cannot tell us how to read it; declare {', '.join(missing)}")


def _power_gains(values: NDArray[Any], quantity: Quantity | None) -> Floats:
    if np.iscomplexobj(values):
        if quantity != "amplitude":
            raise InputError(f"the values are complex, so they cannot be --as {quantity}")
        values = np.hypot(values.real, values.imag, dtype=np.float64)
    real = np.asarray(values, dtype=np.float64)
    if quantity in ("db", "loss-db"):
        return from_decibels(real if quantity == "db" else -real)
    try:
        require_valid(f"{quantity}s", real)
    except InputError as error:
        advice = "; for decibels give --as db" if real.min() < 0 else ""
        raise InputError(f"{error}{advice}") from None
    with np.errstate(over="ignore"):
        return real**2 if quantity == "amplitude" else real
