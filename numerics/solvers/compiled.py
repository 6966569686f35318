"""How every kernel is compiled: without the GIL, and never with fast-math."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any, cast

from numba import njit

from powerproof.numerics.machine_code import Function, compiled_and_kept

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOLVERS = Path(__file__).parent
_SHARED = [_SOLVERS / name for name in ("compiled.py", "lanes.py", "normalised.py")]


def kernel(function: Function) -> Function:
    """An entry point, whose machine code is kept on disk between runs.

    What it calls must be in its own folder, in a folder above it within its family, or shared.
    """
    # numba notices edits only to a kernel's own file, and would run stale subroutines.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):08x}"
    return compiled_and_kept(function, nogil=True, **_OPTIONS)


@cache
def _checksum(folder: Path) -> int:
    family = [each for each in (folder, *folder.parents) if _SOLVERS in each.parents]
    sources = sorted(source for each in family for source in each.glob("*.py"))
    return zlib.crc32(b"".join(map(Path.read_bytes, _SHARED + sources)))


def subroutine(function: Function) -> Function:
    """A function that only kernels call."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, njit(**options)(function))


def borrower(function: Function) -> Function:
    """A subroutine that makes and returns no array, so it need not count references to them."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}
    return cast(Function, njit(**options)(function))
