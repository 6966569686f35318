import os
import pickle
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
import torch
from numpy.lib import format as npy
from numpy.testing import assert_allclose, assert_array_equal

from powerproof.errors import InputError
from powerproof.numerics.files import read_channels


def save_v73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            stored = np.asarray(array).T
            if np.iscomplexobj(stored):
                stored = np.rec.fromarrays([stored.real, stored.imag], names="real,imag")
            file.create_dataset(name, data=stored).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def save_h5(path, array):
    with h5py.File(path, "w") as file:
        file["input/channel_to_noise"] = array


def save_octave(path, array):
    with h5py.File(path, "w") as file:
        file["H/value"], file["H/type"] = array.T, np.bytes_("matrix")
        file["H"].attrs["OCTAVE_NEW_FORMAT"] = np.uint8(1)


def through_handle(save):
    """numpy adds an extension to a name, but not to an open file."""

    def write(path, array):
        with path.open("wb") as file:
            save(file, array)

    return write


WRITERS = {
    "npy": through_handle(np.save),
    "npy, column-major": through_handle(lambda file, a: np.save(file, np.asfortranarray(a))),
    "npz": through_handle(lambda file, a: np.savez(file, path_losses=a, users=3, note="text")),
    "npz, compressed": through_handle(np.savez_compressed),
    "mat v5": through_handle(lambda file, a: scipy.io.savemat(file, {"H": a, "K": 3, "s": "text"})),
    "mat v7": through_handle(lambda file, a: scipy.io.savemat(file, {"H": a}, do_compression=True)),
    "mat struct": through_handle(lambda file, a: scipy.io.savemat(file, {"s": {"t": {"H": a}}})),
    "mat v7.3": lambda path, a: save_v73(path, H=a, K=[[3]]),
    "h5": save_h5,
    "octave h5": save_octave,
    "pt": lambda path, a: torch.save(torch.tensor(a, requires_grad=True), path),
    "pt, nested": lambda path, a: torch.save({"test": [torch.tensor(a)], "epoch": 3}, path),
}
every_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@every_format
@pytest.mark.parametrize("name", ["no_extension", "misnamed.csv"])
def test_every_format_gives_the_same_gains_whatever_its_name(tmp_path, gains, plain, write, name):
    write(tmp_path / name, gains)
    assert_array_equal(read_channels(tmp_path / name, **plain).gains, gains)


@every_format
@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_values_need_no_quantity(tmp_path, gains, write, dtype):
    write(tmp_path / "h", (np.sqrt(gains) * np.exp(1j * gains)).astype(dtype))
    assert_allclose(read_channels(tmp_path / "h", layout="rx-tx", noise=1).gains, gains, rtol=1e-6)


@every_format
def test_samples_may_be_last(tmp_path, gains, plain, write):
    write(tmp_path / "h", np.moveaxis(gains, 0, -1))
    assert_array_equal(read_channels(tmp_path / "h", **plain).gains, gains)


@every_format
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.8])
def test_a_truncated_file_gets_one_line(tmp_path, gains, plain, write, kept):
    path = tmp_path / "cut"
    write(path, np.random.default_rng(0).random((300, 3, 3)))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"^[^\n]*cut: [^\n]*truncated[^\n]*$"):
        read_channels(path, **plain)


def test_matlab_columns_of_flattened_amplitudes_are_tx_rx(tmp_path, gains):
    columns = np.stack([np.sqrt(matrix).ravel(order="F") for matrix in gains], axis=1)
    scipy.io.savemat(tmp_path / "data.mat", {"X": columns, "Y": np.ones((3, 5))})
    read = read_channels(
        tmp_path / "data.mat", key="X", quantity="amplitude", layout="tx-rx", noise=1
    )
    assert_array_equal(read.gains, gains)


def test_the_old_pytorch_format_is_read_if_torch_can_do_so_safely(tmp_path, gains, plain):
    path = tmp_path / "h"
    torch.save(torch.tensor(gains), path, _use_new_zipfile_serialization=False)
    try:
        torch.load(path, weights_only=True)
    except pickle.UnpicklingError:
        with pytest.raises(InputError, match=r"before 1\.6.*numpy\.save"):
            read_channels(path, **plain)
    else:
        assert_array_equal(read_channels(path, **plain).gains, gains)


def test_half_precision_tensors_are_read(tmp_path, plain):
    torch.save(torch.tensor([[0.5, 2, 3, 4]], dtype=torch.bfloat16), tmp_path / "h.pt")
    assert read_channels(tmp_path / "h.pt", **plain).gains.tolist() == [[[0.5, 2], [3, 4]]]


def test_several_arrays_need_a_key(tmp_path, gains, plain):
    with h5py.File(tmp_path / "h.h5", "w") as file:
        file["train/H"], file["test/H"] = gains, 2 * gains
    with pytest.raises(InputError, match=r"--key: 'test/H' \(5, 3, 3\), 'train/H'"):
        read_channels(tmp_path / "h.h5", **plain)
    with pytest.raises(InputError, match="Did you mean test/H"):
        read_channels(tmp_path / "h.h5", key="tst/H", **plain)
    for key in ("test/H", "/test/H", "test.H"):
        assert_array_equal(read_channels(tmp_path / "h.h5", key=key, **plain).gains, 2 * gains)


@pytest.mark.parametrize(
    ("write", "key"),
    [
        (save_h5, "input/channel_to_noise/H"),
        (through_handle(np.save), "H"),
        (through_handle(lambda file, a: np.savez(file, runs=a)), "runs.H"),
    ],
    ids=["h5", "npy", "npz"],
)
def test_each_field_of_an_array_of_records_is_an_array(tmp_path, gains, plain, write, key):
    records = np.zeros(5, [("rate", "f4"), ("H", "f8", (3, 3)), ("note", "S4")])
    records["H"] = gains
    write(tmp_path / "h", records)
    assert_array_equal(read_channels(tmp_path / "h", key=key, **plain).gains, gains)
    with pytest.raises(InputError, match=r"--key: '.*rate' \(5,\), '.*H' \(5, 3, 3\)$"):
        read_channels(tmp_path / "h", **plain)


class MakesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(
    "write",
    [
        lambda path, item: path.write_bytes(pickle.dumps(item)),
        lambda path, item: path.write_bytes(pickle.dumps(item, protocol=0)),
        lambda path, item: torch.save({"H": item}, path),
        through_handle(lambda file, item: np.save(file, np.array([item]))),
        through_handle(lambda file, item: np.savez(file, H=np.array([item]))),
    ],
    ids=["pickle", "text pickle", "pt", "npy", "npz"],
)
def test_pickles_are_refused_and_never_run(tmp_path, plain, write):
    write(tmp_path / "h.pkl", MakesAFile(tmp_path / "ran"))
    with pytest.raises(InputError, match=r"pickle.*numpy\.save"):
        read_channels(tmp_path / "h.pkl", **plain)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "git lfs pull"),
        (b"", "empty"),
        (b"<!DOCTYPE html><title>404</title>", "first bytes"),
        ("1,2,3,4".encode("utf-16"), "UTF-8"),
        (b"# Created by Octave 9\n", "save -v7"),
    ],
)
def test_files_that_are_not_data_are_named(tmp_path, plain, content, cause):
    (tmp_path / "h.h5").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_channels(tmp_path / "h.h5", **plain)


def test_a_missing_file_a_folder_and_a_spreadsheet_are_named(tmp_path, plain):
    with zipfile.ZipFile(tmp_path / "h.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    for name, cause in (("absent", "No such file"), ("", "directory"), ("h.xlsx", "as CSV")):
        with pytest.raises(InputError, match=cause):
            read_channels(tmp_path / name, **plain)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(tmp_path, plain):
    os.mkfifo(tmp_path / "h.csv")
    with pytest.raises(InputError, match="pipe"):
        read_channels(tmp_path / "h.csv", **plain)


def test_sizes_past_the_limit_are_refused_before_allocating(tmp_path, plain):
    shape = (10**10, 10, 10)
    with (tmp_path / "h.npy").open("wb") as file:
        npy.write_array_header_1_0(file, {"shape": shape, "fortran_order": False, "descr": "<f8"})
    with zipfile.ZipFile(tmp_path / "h.npz", "w") as archive:
        archive.write(tmp_path / "h.npy", "H.npy")
    with h5py.File(tmp_path / "h.h5", "w") as file:
        file.create_dataset("H", shape, "f8", chunks=(1, 10, 10))
    torch.save(torch.ones(1).expand(shape), tmp_path / "h.pt")
    for name in ("h.npy", "h.npz", "h.h5", "h.pt"):
        with pytest.raises(InputError, match="limit of 250,000,000"):
            read_channels(tmp_path / name, **plain)


def test_hdf5_does_not_read_other_files(tmp_path, gains, plain):
    gains.tofile(tmp_path / "other")
    with h5py.File(tmp_path / "h.h5", "w") as file:
        file.create_dataset("H", gains.shape, "f8", external=str(tmp_path / "other"))
    with pytest.raises(InputError, match="other files"):
        read_channels(tmp_path / "h.h5", **plain)


def test_only_the_library_that_a_file_needs_is_loaded(tmp_path, gains):
    np.savez(tmp_path / "h.npz", gains)
    script = (
        "import sys; from powerproof.numerics.files import read_channels;"
        "from powerproof.numerics.audit import audit;"
        "str(audit(read_channels('h.npz', quantity='gain', layout='rx-tx', noise=1).gains,"
        " lambda gains: gains[:, 0] * 0));"
        "print({'torch', 'h5py', 'matplotlib', 'sympy'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "set()\n"
