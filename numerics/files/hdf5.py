"""The arrays in an HDF5 file, which MATLAB (version 7.3) and Octave also write."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files.stored import CELLS, OBJECT, SPARSE, Contents, Stored, fields

COMPLEX_FIELDS = (("real", "imag"), ("re", "im"))


def list_hdf5(path: Path, stack: ExitStack, *, from_matlab: bool) -> Contents:
    contents: dict[str, Stored] = {}
    # MATLAB keeps the members of cells and objects in groups such as #refs#.
    closed = ["#"]

    def visit(name: str, node: Any) -> None:
        if name.startswith(tuple(closed)):
            return
        if what := _unread_kind(node):
            contents[name] = Stored.unread(what)
            closed.append(f"{name}/")
        elif isinstance(node, h5py.Dataset) and node.shape is not None:
            contents.update(_list_dataset(name, node, from_matlab))

    stack.enter_context(h5py.File(path, "r")).visititems(visit)
    return contents


def _unread_kind(node: Any) -> str | None:
    """What MATLAB keeps in this group or dataset, if its numbers are only bookkeeping."""
    if "MATLAB_sparse" in node.attrs:
        return SPARSE
    if "MATLAB_object_decode" in node.attrs or _has_class(node, "function_handle"):
        return OBJECT
    return CELLS if _has_class(node, "cell") else None


def _has_class(node: Any, matlab_class: str) -> bool:
    return node.attrs.get("MATLAB_class") in (matlab_class, matlab_class.encode())


def _list_dataset(name: str, dataset: Any, from_matlab: bool) -> Contents:
    # MATLAB and Octave write their column-major arrays with the axes reversed.
    from_octave = "OCTAVE_NEW_FORMAT" in dataset.parent.attrs
    reverse = from_matlab or from_octave or "MATLAB_class" in dataset.attrs
    shape = dataset.shape[::-1] if reverse else dataset.shape
    load = partial(_load, dataset, reverse)
    if _has_class(dataset, "char") or "MATLAB_empty" in dataset.attrs:
        return {}
    if dataset.dtype.names in COMPLEX_FIELDS:
        return {name: Stored(shape, load)}
    return fields(name, shape, dataset.dtype, load)


def _load(dataset: Any, reverse: bool) -> NDArray[Any]:
    if dataset.external or dataset.is_virtual:
        raise InputError("the array's values are in other files; save it as one plain array")
    values = np.asarray(dataset[()])
    if dataset.dtype.names in COMPLEX_FIELDS:
        real, imaginary = dataset.dtype.names
        values = values[real] + 1j * values[imaginary]
    return values.T if reverse else values
