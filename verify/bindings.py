"""Noticing a variable that changed after a claim was made, as a loop's variable does.

A function looks it up when it runs, so every claim of the loop would state the last case.
"""

import zlib
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np

Bindings: TypeAlias = dict[tuple[int, str], tuple[Any, ...]]
"""For each variable, by its namespace or cell and its name: its value, then what that holds."""


def read_by(function: Any) -> Bindings:
    """The outer variables that the function reads, itself or through its own module's helpers."""
    found: Bindings = {}
    functions = [function] if isinstance(function, FunctionType) else []
    for each in functions:
        names = each.__globals__
        values = {(id(names), n): names[n] for n in _names(each.__code__) if n in names}
        for name, cell in zip(each.__code__.co_freevars, each.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                values[id(cell), name] = cell.cell_contents
        for key, value in values.items():
            found[key] = (value, *_contents(value))
            near = isinstance(value, FunctionType) and value.__globals__ is names
            if near and value not in functions:
                functions.append(value)
    return found


def differing(first: Bindings, second: Bindings) -> set[tuple[int, str]]:
    return {key for key in first.keys() & second.keys() if not _same(first[key], second[key])}


def _names(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names, inner))


def _contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, np.ndarray):
        return [zlib.crc32(value.tobytes())]
    if isinstance(value, list):
        return value
    if isinstance(value, ModuleType) or callable(value):
        return []
    return list(getattr(value, "__dict__", {}).values())


def _same(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return len(first) == len(second) and all(
        a is b or (type(a) is type(b) and type(a) in (int, float, str) and a == b)
        for a, b in zip(first, second, strict=True)
    )
