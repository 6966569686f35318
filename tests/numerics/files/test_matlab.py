"""MAT files that hold more than plain arrays. The layouts are those that MATLAB writes."""

import struct
import zlib
from io import BytesIO

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

from powerproof.errors import InputError
from powerproof.numerics.files import read_channels

INT8, UINT8, INT32, UINT32, DOUBLE, MATRIX, COMPRESSED = 1, 2, 5, 6, 9, 14, 15
CLASSES = {"struct": 2, "double": 6, "uint8": 9, "uint32": 13, "function": 16, "opaque": 17}
HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"
OBJECT_IDS = np.uint32([[0xDD000000], [2], [1], [1], [1], [1]])


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matrix(matlab_class, *parts):
    flags = element(UINT32, struct.pack("<II", CLASSES[matlab_class], 0))
    return element(MATRIX, flags + b"".join(parts))


def named(name, shape=(1, 1)):
    return element(INT32, np.int32(shape).tobytes()) + element(INT8, name.encode())


def numbers(name, values):
    matlab_class = values.dtype.name.replace("float64", "double")
    kind = {"double": DOUBLE, "uint8": UINT8, "uint32": UINT32}[matlab_class]
    return matrix(matlab_class, named(name, values.shape), element(kind, values.tobytes("F")))


def record(name, **members):
    names = b"".join(field.encode().ljust(32, b"\0") for field in members)
    fields = element(INT32, struct.pack("<i", 32)) + element(INT8, names)
    return matrix("struct", named(name), fields, *members.values())


def instance(name, matlab_class):
    names = (element(INT8, text.encode()) for text in (name, "MCOS", matlab_class))
    return matrix("opaque", *names, numbers("", OBJECT_IDS))


def handle(name):
    return matrix("function", named(name), record("", workspace=numbers("", np.ones((2, 2)))))


def by_scipy(**variables):
    file = BytesIO()
    scipy.io.savemat(file, variables)
    return file.getvalue()[len(HEADER) :]


def save(path, *variables, compressed=False):
    """The last variable has no name: MATLAB keeps the insides of its objects there."""
    parts = [*variables, numbers("", np.zeros((1, 64), np.uint8))]
    if compressed:
        packed = map(zlib.compress, parts)
        parts = [struct.pack("<II", COMPRESSED, len(part)) + part for part in packed]
    path.write_bytes(HEADER + b"".join(parts))
    return path


UNREAD = {
    **{kind: (instance("x", kind), "object") for kind in ("string", "table", "datetime", "Cell")},
    "function handle": (handle("x"), "function handle"),
    "sparse": (by_scipy(x=scipy.sparse.eye(3, format="csc")), "sparse"),
    "logical sparse": (by_scipy(x=scipy.sparse.eye(3, dtype=bool, format="csc")), "sparse"),
    "cells": (by_scipy(x=np.array([np.eye(2), np.ones(3)], dtype=object)), "cell array"),
}


@pytest.mark.parametrize(("other", "cause"), UNREAD.values(), ids=UNREAD)
@pytest.mark.parametrize("compressed", [False, True])
def test_what_is_not_an_array_is_passed_over_or_named(
    tmp_path, gains, plain, other, cause, compressed
):
    variables = other, numbers("H", gains), instance("note", "string")
    path = save(tmp_path / "h.mat", *variables, compressed=compressed)
    assert_array_equal(read_channels(path, **plain).gains, gains)
    with pytest.raises(InputError, match=f"'x' is a.*{cause}.*plain array"):
        read_channels(path, key="x", **plain)


def test_objects_inside_a_struct_are_not_arrays(tmp_path, gains, plain):
    members = {"when": instance("", "datetime"), "H": numbers("", gains), "rate": handle("")}
    path = save(tmp_path / "h.mat", record("s", **members))
    assert_array_equal(read_channels(path, **plain).gains, gains)


def test_a_scalar_does_not_stand_in_for_the_table_beside_it(tmp_path, plain):
    path = save(tmp_path / "h.mat", instance("H", "table"), numbers("K", np.full((1, 1), 3.0)))
    with pytest.raises(InputError, match="'H' is a MATLAB object"):
        read_channels(path, **plain)


@pytest.mark.parametrize(
    ("key", "cause"),
    [("mask", "sparse"), ("s/mask", "sparse"), ("f", "handle"), ("o", "object"), ("t", "table")],
)
def test_bookkeeping_in_version_73_is_not_an_array(tmp_path, gains, plain, key, cause):
    def mark(node, matlab_class, **more):
        node.attrs.update(MATLAB_class=np.bytes_(matlab_class), **more)

    with h5py.File(tmp_path / "h.mat", "w") as file:
        mark(file.create_dataset("masked", data=gains.T), "double")
        for name in ("mask", "s/mask"):
            file[f"{name}/data"], file[f"{name}/ir"], file[f"{name}/jc"] = np.ones((3, 4))
            mark(file[name], "double", MATLAB_sparse=np.uint64(3))
        file["f/workspace"] = file["o/weights"] = file["#refs#/a"] = np.ones((2, 2))
        mark(file["f"], "function_handle", MATLAB_object_decode=1)
        mark(file["o"], "Network", MATLAB_object_decode=2)
        mark(file.create_dataset("t", data=OBJECT_IDS.T), "table", MATLAB_object_decode=3)
    assert_array_equal(read_channels(tmp_path / "h.mat", **plain).gains, gains)
    with pytest.raises(InputError, match=f"'{key}' is a.*{cause}"):
        read_channels(tmp_path / "h.mat", key=key, **plain)
