"""Copies of a claim's function, helpers and data in which known floats carry their exact values.

The originals are not touched. Whatever is not copied computes plain floats, which are refused.
"""

import ast
import builtins
import copy
import dataclasses
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from importlib.util import resolve_name
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from powerproof.verify.kernel.floats.definitions import Definition, definition_of, star_imports
from powerproof.verify.kernel.floats.numbers import Exact, Whole
from powerproof.verify.kernel.floats.typed import (
    evaluate_exactly,
    typed_value,
    with_exact_constants,
)
from powerproof.verify.kernel.terms import Node, unknown_floats

_ENGINE = "powerproof.verify"
_ONES_AND_ZEROS = (np.eye, np.identity, np.tri, np.ones, np.zeros, np.ones_like, np.zeros_like)
_PURE = (
    dict,
    list,
    tuple,
    range,
    len,
    zip,
    enumerate,
    sum,
    abs,
    min,
    max,
    Fraction,
    SimpleNamespace,
)
"""What a module's constant may call and still be evaluated again, besides NumPy and the engine."""


class Rerun:
    def __init__(self, package: str) -> None:
        """`package` holds the claim. Other installed packages are libraries, and are not copied."""
        self._packages = {package, "powerproof"}
        self._copies: dict[int, tuple[Any, Any]] = {}

    def copy(self, value: Any) -> Any:
        if id(value) not in self._copies:
            self._copies[id(value)] = value, value  # For a value that contains itself.
            self._copies[id(value)] = value, self._fresh_copy(value)
        return self._copies[id(value)][1]

    def option(self, function: Any, keyword: str, value: Any) -> Any:
        """A copy of what the function's decorator was given as `keyword`."""
        if found := _definition_of_function(function):
            calls = (each for each in found.statement.decorator_list if isinstance(each, ast.Call))  # type: ignore[attr-defined]
            for option in (each for call in calls for each in call.keywords if each.arg == keyword):
                return self.evaluated(value, option.value, found, function.__globals__)
        return self.copy(value)

    def evaluated(self, value: Any, node: ast.expr, where: Definition, real: dict[str, Any]) -> Any:
        """A copy of the value; from the expression that made it, if that knows more."""
        copied = self.copy(value)
        if _has_unknown(copied) and where.still_means(node) and _is_pure(node, real):
            with suppress(Exception):
                again = evaluate_exactly(node, where.source, self.names(real))
                if _same(again, value):
                    return again
        return copied

    def names(self, real: dict[str, Any]) -> "_Names":
        names: _Names = self._copies.setdefault(-id(real), (real, _Names(real, self)))[1]
        return names

    def _fresh_copy(self, value: Any) -> Any:
        kind = type(value)
        if kind is float:
            return value if (exact := typed_value(value)) is None else Exact(value, exact)
        if kind is int:
            return Whole(value)
        if kind in (list, tuple):
            return kind(map(self.copy, value))
        if kind is dict:
            return {self.copy(key): self.copy(entry) for key, entry in value.items()}
        if kind is partial:
            return partial(
                self.copy(value.func), *self.copy(value.args), **self.copy(value.keywords)
            )
        if kind is MethodType:
            return MethodType(self.copy(value.__func__), self.copy(value.__self__))
        if _is_record(value):
            record = copy.copy(value)
            vars(record).update(self.copy(vars(value)))
            return record
        if value is np.float64:
            return _Float64
        if kind is ModuleType:
            copied = _is_numpy(value) or self._is_the_user_s(vars(value))
            return _Module(self.names(vars(value))) if copied else value
        if callable(value) and _is_numpy(value) and not isinstance(value, type):
            return _InNumPy(value)
        if hasattr(kind, "cache_info"):
            return self.copy(value.__wrapped__)
        if kind is FunctionType and self._is_the_user_s(value.__globals__):
            return self._function(value)
        return value

    def _function(self, function: FunctionType) -> FunctionType:
        cells = tuple(CellType() for _ in function.__closure__ or ())
        code, real = with_exact_constants(function.__code__), function.__globals__
        twin = FunctionType(code, self.names(real), function.__name__, None, cells)
        self._copies[id(function)] = function, twin
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                cell.cell_contents = self.copy(original.cell_contents)
        defaults, keywords = function.__defaults__ or (), function.__kwdefaults__ or {}
        twin.__defaults__, twin.__kwdefaults__ = self.copy(defaults), self.copy(keywords)
        if _has_unknown([twin.__defaults__, twin.__kwdefaults__]) and (
            found := _definition_of_function(function)
        ):
            written = found.statement.args  # type: ignore[attr-defined]
            nodes = [*written.defaults, *filter(None, written.kw_defaults)]
            pairs = zip([*defaults, *keywords.values()], nodes, strict=True)
            values = [self.evaluated(value, node, found, real) for value, node in pairs]
            twin.__defaults__ = tuple(values[: len(defaults)])
            twin.__kwdefaults__ = dict(zip(keywords, values[len(defaults) :], strict=True))
        return twin

    def _is_the_user_s(self, namespace: dict[str, Any]) -> bool:
        name, file = str(namespace.get("__name__")), str(namespace.get("__file__"))
        package = name.partition(".")[0]
        if name.startswith(_ENGINE) or package in sys.stdlib_module_names:
            return False
        return package in self._packages or "-packages" not in file


class _Names(dict[str, Any]):
    """A module's globals, each copied when it is first used."""

    def __init__(self, real: dict[str, Any], rerun: Rerun) -> None:
        super().__init__({name: real[name] for name in real if name.startswith("__")})
        self._real, self._rerun = real, rerun

    def __missing__(self, name: str) -> Any:
        value = self._real[name]
        self[name] = self._rerun.copy(value)
        if isinstance(value, ModuleType) and not _is_numpy(value):
            last = definition_of(name, self._real)
            if not (last and isinstance(last.statement, ast.Import | ast.ImportFrom)):
                self[name] = value  # This module may have changed that one's constants.
        found = _has_unknown(self[name]) and definition_of(name, self._real)
        match found and found.statement:
            case (
                ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=node)
            ):
                pairs = [(target, node)]
                if isinstance(target, ast.Tuple) and isinstance(node, ast.Tuple):
                    pairs = list(zip(target.elts, node.elts, strict=False))
                for stored, expression in pairs:
                    if found and expression and ast.unparse(stored) == name:
                        self[name] = self._rerun.evaluated(value, expression, found, self._real)
            case ast.ImportFrom(names=aliases) as imported:
                self._import(
                    name, imported, next(a.name for a in aliases if name == (a.asname or a.name))
                )
            case None:
                for imported in star_imports(self._real):
                    self._import(name, imported, name)
        return self[name]

    def _import(self, name: str, statement: ast.ImportFrom, original: str) -> None:
        module = "." * statement.level + (statement.module or "")
        theirs = vars(sys.modules[resolve_name(module, self._real.get("__package__"))])
        if theirs.get(original) is self._real[name]:
            self[name] = self._rerun.names(theirs)[original]


class _Module:
    def __init__(self, names: _Names) -> None:
        self.__names = names

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__names[name]
        except KeyError:  # The module may load it lazily.
            return getattr(sys.modules[self.__names["__name__"]], name)


class _Float64(np.float64):
    def __new__(cls, value: Any = 0) -> Any:
        return value if isinstance(value, Exact | Whole) else np.float64(value)


class _InNumPy:
    """A NumPy function that keeps exact numbers in arrays of objects, which preserve them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if any(self._function is maker for maker in _ONES_AND_ZEROS):
            made = self._function(*args, **keywords)
            exactly = np.frompyfunc(lambda entry: Exact(entry, Fraction(entry)), 1, 1)
            return exactly(made) if made.dtype == np.float64 else made
        doubles = any(keywords.get("dtype") is kind for kind in (float, _Float64))

        def kept(value: Any) -> Any:
            exact = any(isinstance(leaf, Exact) for leaf in _leaves(value))
            return (
                np.asarray(value, object) if exact or (doubles and type(value) is list) else value
            )

        keywords = {key: kept(value) for key, value in keywords.items()}
        return self._function(*map(kept, args), **keywords | ({"dtype": object} if doubles else {}))


def _definition_of_function(function: Any) -> Definition | None:
    found = definition_of(function.__qualname__, function.__globals__)
    return found if found and isinstance(found.statement, ast.FunctionDef) else None


def _is_numpy(value: Any) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return isinstance(value, np.ufunc) or name == "numpy"


def _is_record(value: Any) -> bool:
    record = dataclasses.is_dataclass(value) or type(value) is SimpleNamespace
    return record and not isinstance(value, type) and hasattr(value, "__dict__")


def _is_pure(expression: ast.expr, real: dict[str, Any]) -> bool:
    """Whether evaluating it again is sure to be quick, and to change nothing."""

    def callee(node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                return real.get(name, getattr(builtins, name, None))
            case ast.Attribute(value=ast.Call()):  # A method of a value that was just made.
                return dict
            case ast.Attribute(value=owner, attr=name) if isinstance(callee(owner), ModuleType):
                return getattr(callee(owner), name, None)
        return None

    called = [callee(node.func) for node in ast.walk(expression) if isinstance(node, ast.Call)]
    return all(
        any(function is pure for pure in _PURE)
        or dataclasses.is_dataclass(function)
        or (_is_numpy(function) and "load" not in function.__name__)
        or str(getattr(function, "__module__", "")).startswith(f"{_ENGINE}.kernel")
        for function in called
    )


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray | list | tuple):
        for entry in value.flat if isinstance(value, np.ndarray) else value:
            yield from _leaves(entry)
    elif isinstance(value, dict) or (_is_record(value) and not callable(value)):
        yield from _leaves(list((value if isinstance(value, dict) else vars(value)).items()))
    else:
        yield value


def _has_unknown(value: Any) -> bool:
    return any(
        bool(unknown_floats(leaf))
        if isinstance(leaf, Node)
        else isinstance(leaf, float | np.floating) and not isinstance(leaf, Exact)
        for leaf in _leaves(value)
    )


def _same(again: Any, value: Any) -> bool:
    """Whether the numbers agree. Terms cannot be changed in place, so they need no comparing."""
    pairs = zip(_leaves(again), _leaves(value), strict=True)
    return all(
        isinstance(b, Node) or callable(b) or (float(a) if isinstance(a, Exact) else a) == b
        for a, b in pairs
    )
