"""Listing the arrays in a file, without running any code from it.

Research code often saves with no extension or a wrong one, so the first bytes name the format.
"""

import pickle
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from powerproof.errors import InputError
from powerproof.numerics.files.columns import of_array, split_key
from powerproof.numerics.files.stored import MAX_NUMBERS, Contents, Stored, choose, fields
from powerproof.numerics.files.tables import read_table

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
MATLAB_HEADER_BYTES = 512
MAT5_VERSION_MARKS = (b"\x00\x01IM", b"\x01\x00MI")
OLD_TORCH_SIGNATURE = b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19"
PICKLE_ADVICE = (
    "which can run code when read. If you trust it, load it yourself and save the plain array "
    "with numpy.save"
)

Lister = Callable[[Path, ExitStack], Contents]


@contextmanager
def opened(path: Path, key: str | None = None) -> Iterator[Contents]:
    """The arrays in a file. Whatever goes wrong in the block becomes one line naming the file.

    Of a text file, only the columns that `key` chooses are parsed. Pass the same key to `pick`.
    """
    kind = "file"
    try:
        with ExitStack() as stack:
            kind, lister = _identify(path, split_key(key)[1])
            yield lister(path, stack)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except MemoryError:
        raise InputError(
            f"{path}: it does not fit in memory; use fewer samples at a time"
        ) from None
    # On damaged bytes these libraries raise nearly every type of exception.
    except Exception as error:
        detail = str(error).partition("\n")[0][:120] or type(error).__name__
        raise InputError(f"{path}: this {kind} is truncated or damaged ({detail!r})") from error


def pick(contents: Contents, key: str | None, option: str) -> Stored:
    """The array or the columns that `key` names, in a file that was opened with that key."""
    name, choice = split_key(key)
    stored = choose(contents, name, option)
    return stored if choice is None or stored.text else of_array(stored, choice)


def _identify(path: Path, columns: str | None) -> tuple[str, Lister]:
    # Windows would say only that permission is denied.
    if path.is_dir():
        raise InputError("this is a directory, not a file")
    if path.is_fifo() or path.is_char_device():
        raise InputError("a pipe cannot be read twice; save its contents to a file")
    with path.open("rb") as file:
        head = file.read(MATLAB_HEADER_BYTES + len(HDF5_SIGNATURE))
    if not head:
        raise InputError("the file is empty")
    if head.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the data; fetch it with `git lfs pull`")
    if head.startswith(npy.MAGIC_PREFIX):
        return ".npy file", _npy
    if head.startswith(b"PK\x03\x04"):
        return "zip archive (.npz or .pt)", _zip
    if head.startswith((HDF5_SIGNATURE, b"MATLAB 7.3")) or head.endswith(HDF5_SIGNATURE):
        from powerproof.numerics.files.hdf5 import list_hdf5

        return "HDF5 file", partial(list_hdf5, from_matlab=head.startswith(b"MATLAB"))
    if head.startswith(b"MATLAB 5.0") or head[124:128] in MAT5_VERSION_MARKS:
        from powerproof.numerics.files.matlab import list_matlab

        return "MAT file", list_matlab
    if head.startswith(OLD_TORCH_SIGNATURE):
        return ".pt file", partial(_torch, old=True)
    if head.startswith(pickle.PROTO) or path.suffix in (".pkl", ".pickle"):
        raise InputError(f"this is a pickle, {PICKLE_ADVICE}")
    if head.startswith(b"# Created by Octave"):
        raise InputError("this is Octave's text format; save it with `save -v7`")
    if b"\0" in head or path.suffix in (".npy", ".npz", ".h5", ".hdf5", ".pt", ".pth"):
        raise InputError(
            "its first bytes are not those of a .npy, .npz, .mat (v5 to v7.3), HDF5, .pt or "
            "UTF-8 CSV file; if it is not damaged, save it as one of those"
        )
    return "text file", lambda path, _: {"": read_table(path, columns)}


def _npy(path: Path, _: ExitStack) -> Contents:
    return _refuse_lone_pickle(_npy_member("", lambda: path.open("rb")))


def _refuse_lone_pickle(contents: Contents) -> Contents:
    if not any(stored.numeric for stored in contents.values()):
        for stored in contents.values():
            stored.read()  # says so if it is a pickle
    return contents


def _npy_member(name: str, open_member: Callable[[], IO[bytes]]) -> Contents:
    with open_member() as file:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)

    def load() -> NDArray[Any]:
        if dtype.hasobject:
            raise InputError(f"it holds Python objects as a pickle, {PICKLE_ADVICE}")
        with open_member() as file:
            return npy.read_array(file, allow_pickle=False)

    return fields(name, shape, dtype, load)


def _zip(path: Path, stack: ExitStack) -> Contents:
    archive = stack.enter_context(zipfile.ZipFile(path))
    names = archive.namelist()
    if any(name.endswith("/data.pkl") for name in names):
        # torch reads every tensor in the file at once.
        if sum(member.file_size for member in archive.infolist()) > 8 * MAX_NUMBERS:
            raise InputError(f"it is past the limit of {8 * MAX_NUMBERS:,} bytes for a .pt file")
        return _torch(path, stack)
    if "xl/workbook.xml" in names or "content.xml" in names:
        raise InputError("this is a spreadsheet; save the sheet as CSV")
    contents: dict[str, Stored] = {}
    for name in names:
        if name.endswith(".npy"):
            contents |= _npy_member(name.removesuffix(".npy"), partial(archive.open, name))
    return _refuse_lone_pickle(contents)


def _torch(path: Path, stack: ExitStack, *, old: bool = False) -> Contents:
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            saved = torch.load(
                stack.enter_context(path.open("rb")), map_location="cpu", weights_only=True
            )
    except pickle.UnpicklingError:
        # Recent releases of torch refuse the old format, whatever it holds.
        cause = "is in the format of PyTorch before 1.6" if old else "holds more than tensors"
        raise InputError(f"it {cause}, as a pickle, {PICKLE_ADVICE}") from None

    def load(tensor: torch.Tensor) -> NDArray[Any]:
        # numpy has no bfloat16.
        wide = tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)
        return wide.to_dense().numpy(force=True)

    return {
        name: Stored(tuple(leaf.shape), partial(load, leaf))
        for name, leaf in _leaves(saved)
        if isinstance(leaf, torch.Tensor)
    }


def _leaves(tree: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """What nested dictionaries and lists hold, under names like `test/H`."""
    if isinstance(tree, list | tuple):
        tree = dict(enumerate(tree))
    if isinstance(tree, Mapping):
        for key, branch in tree.items():
            yield from _leaves(branch, f"{name}/{key}" if name else str(key))
    else:
        yield name, tree
