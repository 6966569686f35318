"""Reading the powers that go with a set of channels."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.files import headers, native
from powerproof.numerics.files.axes import read_vectors
from powerproof.numerics.files.channels import ChannelFile
from powerproof.numerics.files.containers import opened, pick
from powerproof.numerics.files.conventions import PowerQuantity, SampleAxis, require_choice
from powerproof.numerics.files.levels import from_decibels
from powerproof.numerics.instances import Floats, Instances


def read_powers(
    path: Path | str,
    channels: Instances,
    *,
    quantity: PowerQuantity = "power",
    key: str | None = None,
    sample_axis: SampleAxis | None = None,
) -> Floats:
    """Read finite (N, K) powers. Those outside the limits are returned as they are, for an audit.

    The keywords describe other people's files. Our own describe themselves. For example,
    `read_powers("net.mat", channels, key="pred", quantity="fraction")`.

    Args:
        path: The file.
        channels: What `read_channels` returned. It gives the expected shape and the power limits.
        quantity: What the numbers are: "power", "fraction" of the limit, "amplitude" or "dbm".
        key: Which array to read, if the file holds several, or which columns: "columns:4-5".
        sample_axis: Whether the samples run along the "first" or "last" axis, or "none".
    """
    require_choice("quantity", quantity, PowerQuantity)
    require_choice("sample_axis", sample_axis, SampleAxis)
    with opened(Path(path), key) as contents:
        if native.is_native(contents, "powers"):
            quantity, key, sample_axis = "power", "powers", "first"
        stored = pick(contents, key, "--powers-key")
        size = (channels.samples, channels.users)
        values = read_vectors(stored, size, sample_axis, "--powers-sample-axis")
        if values is None:
            axis = f", samples {sample_axis}" if sample_axis else ""
            source = (
                f"{channels.path}, of shape {channels.stored_shape},"
                if isinstance(channels, ChannelFile)
                else "the channel array"
            )
            named = f" (columns {headers.shown(stored.columns)})" if stored.columns else ""
            is_wide = stored.text and stored.shape[0] == size[0] and stored.shape[1] > size[1]
            advice = f"; choose some, as in --powers-key columns:0-{size[1] - 1}" * is_wide
            raise InputError(
                f"the powers have shape {stored.shape}{named}{axis}, but {source} holds "
                f"{size[0]} samples of {size[1]} users{advice}"
            )
        if quantity == "amplitude" and np.iscomplexobj(values):
            values = np.abs(values)
        return finite_powers(_as_power(values, quantity, channels.p_max))


def finite_powers(values: ArrayLike) -> Floats:
    """Real (N, K) numbers with no NaN or infinity, whether or not they are feasible."""
    if np.iscomplexobj(values):
        raise InputError("powers must be real; for complex amplitudes give --powers-as amplitude")
    powers = np.ascontiguousarray(values, dtype=np.float64)
    broken = np.argwhere(~np.isfinite(powers))
    if len(broken):
        sample, user = broken[0]
        raise InputError(f"powers must be finite, but sample {sample} has {powers[sample, user]:g}")
    return powers


def _as_power(values: ArrayLike, quantity: PowerQuantity, p_max: Floats) -> ArrayLike:
    if np.iscomplexobj(values) or quantity == "power":
        return values
    real = np.asarray(values, dtype=np.float64)
    if quantity == "dbm":
        return from_decibels(real - 30)
    with np.errstate(over="ignore", invalid="ignore"):
        # A negative amplitude stays negative, so that it is reported and not hidden by the square.
        return real * (p_max if quantity == "fraction" else np.abs(real))
