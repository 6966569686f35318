"""Noticing a variable that changed after a claim was made, as a loop's variable does.

A function looks it up when it runs, so every claim of the loop would state the last case.
"""

import dis
import zlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

import numpy as np

Bindings: TypeAlias = dict[tuple[int, str], tuple[Any, ...]]
"""For each variable, by its namespace or cell and its name: its value, then what that holds."""
_DEPTH = 2
_NUMBERS_AND_TEXT = (int, float, str)


def read_by(function: Any) -> Bindings:
    """The outer variables that the function reads, itself or through its own module's helpers."""
    found: Bindings = {}
    if isinstance(function, MethodType):
        found[id(function.__self__), "self"] = (function.__self__, *_contents(function.__self__))
        function = function.__func__
    functions = [function] if isinstance(function, FunctionType) else []
    for each in functions:
        names = each.__globals__
        values = {(id(names), n): names[n] for n in _names(each.__code__) if n in names}
        for name, cell in zip(each.__code__.co_freevars, each.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                values[id(cell), name] = cell.cell_contents
        parameters = each.__code__.co_varnames[: each.__code__.co_argcount]
        defaults = dict(zip(parameters[::-1], (each.__defaults__ or ())[::-1], strict=False))
        values |= {(id(v), n): v for n, v in (defaults | (each.__kwdefaults__ or {})).items()}
        for key, value in values.items():
            found[key] = (value, *_contents(value))
            near = isinstance(value, FunctionType) and value.__globals__ is names
            if near and value not in functions:
                functions.append(value)
    return found


def differing(first: Bindings, second: Bindings) -> set[tuple[int, str]]:
    return {key for key in first.keys() & second.keys() if not _same(first[key], second[key])}


def overwritten(then: Bindings, now: Bindings) -> set[tuple[int, str]]:
    """The variables that held a number or a text, and now hold something else."""
    return {key for key in differing(then, now) if type(then[key][0]) in _NUMBERS_AND_TEXT}


@cache
def _names(code: CodeType) -> set[str]:
    """The globals that it reads. The `noise` of `setting.noise` is not one."""
    steps = dis.get_instructions(code)
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return read.union(*map(_names, inner))


def _contents(value: Any, depth: int = _DEPTH) -> list[Any]:
    if isinstance(value, np.ndarray):
        return [zlib.crc32(value.tobytes())]
    if isinstance(value, dict | list | tuple):
        held = list(value.values() if isinstance(value, dict) else value)
    elif isinstance(value, ModuleType | type):
        held = [each for each in vars(value).values() if type(each) in _NUMBERS_AND_TEXT]
    elif callable(value):
        held = []
    elif is_dataclass(value):
        held = [getattr(value, each.name, None) for each in fields(value)]
    else:
        held = list(getattr(value, "__dict__", {}).values())
    return held + [inner for each in held if depth for inner in _contents(each, depth - 1)]


def _same(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return len(first) == len(second) and all(
        a is b or (type(a) is type(b) and type(a) in _NUMBERS_AND_TEXT and a == b)
        for a, b in zip(first, second, strict=True)
    )
