"""Compiling with numba, and keeping the machine code between runs where that is possible."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled_and_kept(function: Function, **options: Any) -> Function:
    dispatcher = njit(**options)(function)
    # numba raises if neither the install nor the home is writable. Each run then compiles anew.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)
