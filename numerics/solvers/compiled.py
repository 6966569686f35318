"""How every kernel is compiled: without the GIL, and never with fast-math."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """An entry point, whose machine code is kept on disk between runs."""
    options = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, options(function))


def subroutine(function: Function) -> Function:
    """A function that only kernels call."""
    options = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return cast(Function, options(function))
