"""How every kernel is compiled: without the GIL, and never with fast-math."""

import zlib
from pathlib import Path
from typing import Any, cast

from numba import njit

from powerproof.numerics.machine_code import Function, compiled_and_kept

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Function) -> Function:
    """An entry point, whose machine code is kept on disk between runs."""
    # numba notices edits only to a kernel's own file, and would run stale subroutines.
    function.__qualname__ += f"_{_SOURCES:08x}"
    return compiled_and_kept(function, nogil=True, **_OPTIONS)


def subroutine(function: Function) -> Function:
    """A function that only kernels call."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, njit(**options)(function))
