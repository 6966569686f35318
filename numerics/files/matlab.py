"""The arrays in a MAT file of version 5 to 7. Version 7.3 is HDF5."""

from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatlabFunction, MatlabObject, MatlabOpaque, varmats_from_mat
from scipy.sparse import issparse

from powerproof.numerics.files.stored import CELLS, OBJECT, SPARSE, Contents, Stored

NUMBERS = ("double", "single", "int", "uint")
UNREAD = {"cell": CELLS, "sparse": SPARSE}


def list_matlab(path: Path, stack: ExitStack) -> Contents:
    contents: dict[str, Stored] = {}
    # scipy cannot list a file that holds one of MATLAB's objects, so each variable is split off.
    for name, variable in varmats_from_mat(stack.enter_context(path.open("rb"))):
        # The variable with no name holds the insides of objects and function handles.
        if name:
            contents |= _list_variable(name, variable)
    return contents


def _list_variable(name: str, variable: BytesIO) -> Contents:
    try:
        ((_, shape, matlab_class),) = whosmat(variable)
    except TypeError:
        # Such an object has no shape. scipy calls it None, and puts its name in the first field.
        name = _load(name, variable).item()[0].decode() if name == "None" else name
        return {name: Stored.unread(OBJECT)}
    if matlab_class.startswith(NUMBERS):
        return {name: Stored(shape, partial(_load, name, variable))}
    # A logical array may be sparse, which only loading it shows.
    if matlab_class in ("struct", "logical"):
        return _list_value(name, _load(name, variable))
    return {} if matlab_class == "char" else {name: Stored.unread(UNREAD.get(matlab_class, OBJECT))}


def _list_value(name: str, value: Any) -> Contents:
    if isinstance(value, MatlabFunction | MatlabObject | MatlabOpaque):
        return {name: Stored.unread(OBJECT)}
    if issparse(value):
        return {name: Stored.unread(SPARSE)}
    if not isinstance(value, np.ndarray):
        return {}
    if value.dtype.names and value.size == 1:
        contents: dict[str, Stored] = {}
        for field, member in zip(value.dtype.names, value.item(), strict=True):
            contents |= _list_value(f"{name}/{field}", member)
        return contents
    return {name: Stored.unread(CELLS) if value.dtype.hasobject else Stored.of(value)}


def _load(name: str, variable: BytesIO) -> Any:
    return loadmat(variable)[name]
