"""Copies of a claim's function, helpers and data in which known floats carry their exact values.

The originals are not touched. Whatever is not copied computes plain floats, which are refused.
"""

import ast
import builtins
import copy
import dataclasses
import dis
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from importlib.util import resolve_name
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import as_decimals
from powerproof.verify.kernel.floats.definitions import (
    Definition,
    assigned_to,
    definition_around,
    definition_of,
    has_effects,
    star_imports,
)
from powerproof.verify.kernel.floats.numbers import NEAR, Exact, TooClose, Whole
from powerproof.verify.kernel.floats.sourceless import listed_entries
from powerproof.verify.kernel.floats.typed import (
    evaluate_exactly,
    programs_of,
    typed_complex,
    typed_value,
    with_exact_constants,
)
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Node, Term, unknown_floats
from powerproof.verify.kernel.truth import truth_at

_ENGINE = "powerproof.verify"
_STATING = tuple(f"{_ENGINE}.{part}" for part in ("kernel", "matrices", "arrays", "sizes"))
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
_ARRAY_METHODS = ("copy", "diagonal", "flatten", "max", "min", "reshape", "sum", "tolist")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
_CHOOSERS = {"max", "min"}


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

    def chooses(self, function: FunctionType) -> bool:
        """Whether it or a helper may call `max` or `min`, which can hide a rounded float."""
        functions = [function]
        for each in functions:
            for value in _values_used(each):
                if not isinstance(value, FunctionType) or value in functions:
                    continue
                if self._is_the_user_s(value.__globals__) and not _is_ours(value):
                    functions.append(value)
        steps = (step for each in functions for step in _steps_of(each.__code__))
        return any(step.opname == "LOAD_GLOBAL" and step.argval in _CHOOSERS for step in steps)

    def option(self, function: Any, keyword: str, value: Any) -> Any:
        """A copy of what the function's decorator was given as `keyword`."""
        if found := _definition_of_function(function):
            calls = (each for each in found.statement.decorator_list if isinstance(each, ast.Call))  # type: ignore[attr-defined]
            for option in (each for call in calls for each in call.keywords if each.arg == keyword):
                return self.evaluated(value, option.value, found, function.__globals__)
        return self.copy(value)

    def assigned(
        self, value: Any, name: str, where: Definition | None, real: dict[str, Any]
    ) -> Any:
        """A copy of the value that a statement gave to the name."""
        node = where and assigned_to(name, where.statement)
        return self.evaluated(value, node, where, real) if where and node else self.copy(value)

    def evaluated(self, value: Any, node: ast.expr, where: Definition, real: dict[str, Any]) -> Any:
        """A copy of the value; from the expression that made it, if that knows more."""
        copied = self.copy(value)
        with suppress(Exception):
            if _has_unknown(copied) and where.still_means(node) and _is_pure(node, real):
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
        if kind is complex:
            return typed_complex(value)
        if kind is int:
            return Whole(value)
        if kind in (list, tuple):
            return kind(map(self.copy, value))
        if isinstance(value, tuple) and hasattr(kind, "_make"):
            return kind._make(map(self.copy, value))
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
        if kind is type and (module := sys.modules.get(value.__module__)):
            holds_floats = self._is_the_user_s(vars(module)) and _has_unknown(dict(vars(value)))
            return _Class(value, self, vars(module)) if holds_floats else value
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
        for name, cell, original in zip(
            code.co_freevars, cells, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # The variable has no value yet.
                cell.cell_contents = self.copy(value := original.cell_contents)
                if _has_unknown(cell.cell_contents):
                    where = definition_around(name, code)
                    cell.cell_contents = self.assigned(value, name, where, real)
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
        self.update({name: _chooser(name) for name in _CHOOSERS - real.keys()})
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
            case ast.Assign() | ast.AnnAssign():
                self[name] = self._rerun.assigned(value, name, found or None, self._real)
            case ast.ImportFrom(names=aliases) as imported:
                self._import(
                    name, imported, next(a.name for a in aliases if name == (a.asname or a.name))
                )
            case None if type(value) is np.ndarray and (programs := programs_of(self._real)):
                entries = list(_leaves(self._rerun.copy(listed_entries(name, programs))))
                if len(entries) == value.size and _same(entries, value):
                    self[name] = np.array(entries, object).reshape(value.shape)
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


class _Class:
    """Stands for a class that holds parameters. Its instances are the real class's."""

    def __init__(self, real: type, rerun: Rerun, names: dict[str, Any]) -> None:
        self.__real, self.__rerun, self.__names = real, rerun, names

    def __getattr__(self, name: str) -> Any:
        where = definition_of(self.__real.__qualname__, self.__names)
        return self.__rerun.assigned(getattr(self.__real, name), name, where, self.__names)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.__rerun.copy(self.__real(*args, **keywords))

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, self.__real)


class _Float64(np.float64):
    def __new__(cls, value: Any = 0) -> Any:
        return value if isinstance(value, Exact | Whole) else np.float64(value)


_REALS = (float, _Float64)
_DOUBLES = (*_REALS, complex, np.complex128)


class _InNumPy:
    """A NumPy function that keeps exact numbers in arrays of objects, which preserve them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return Compound.array(self._on_objects(*args, **keywords))

    def _on_objects(self, *args: Any, **keywords: Any) -> Any:
        if any(self._function is maker for maker in _ONES_AND_ZEROS):
            made = self._function(*args, **keywords)
            exactly = np.frompyfunc(lambda entry: Exact(entry, Fraction(entry)), 1, 1)
            return exactly(made.real) if made.dtype in (np.float64, np.complex128) else made
        if self._function in (np.array, np.asarray) and len(args) == 2:
            return self(args[0], dtype=args[1], **keywords)
        doubles = any(keywords.get("dtype") is kind for kind in _DOUBLES)

        def kept(value: Any) -> Any:
            exact = any(isinstance(leaf, Exact) for leaf in _real_leaves(value))
            if exact or (doubles and type(value) is list) or self._needs_array(value):
                value = np.asanyarray(value, object)
            return Compound.array(value)

        keywords = {key: kept(value) for key, value in keywords.items()}
        made = self._function(*map(kept, args), **keywords | ({"dtype": object} if doubles else {}))
        if any(keywords.get("dtype") is kind for kind in _REALS) and np.iscomplexobj(made):
            raise StatementError("dtype=float drops imaginary parts: use real(...), or no dtype")
        return made

    def _needs_array(self, value: Any) -> bool:
        """Where NumPy is right about terms only through our kind of array."""
        listed = [value] if isinstance(value, list | tuple) else []
        for entries in listed:
            if any(isinstance(e, Compound) and not isinstance(e, np.ndarray) for e in entries):
                return True
            listed += [entry for entry in entries if isinstance(entry, list | tuple)]
        linear = getattr(self._function, "__module__", "") == "numpy.linalg"
        choosing = self._function in (np.clip, np.max, np.min, np.amax, np.amin)
        wanted = linear or choosing or isinstance(self._function, np.ufunc)
        return wanted and any(isinstance(leaf, Node) for leaf in _leaves(value))


def _chooser(name: str) -> Callable[..., Any]:
    """`max` or `min`, whose choice is unknown if it passes over an unknown float that is near."""

    def choose(*values: Any, **keywords: Any) -> Any:
        entries = list(values[0]) if len(values) == 1 else values
        chosen = getattr(builtins, name)(entries, **keywords)
        for entry in entries if isinstance(chosen, int) else ():
            if _has_unknown(entry) and math.isclose(entry, chosen, rel_tol=NEAR):
                raise TooClose(float(entry))
        return chosen

    return choose


def _is_ours(function: FunctionType) -> bool:
    """The numerics choose between floats only as they train, never in a formula."""
    return function.__module__.startswith("powerproof.numerics.")


def _values_used(function: FunctionType) -> list[Any]:
    """The values that the names in its code may stand for."""
    steps = [step for step in _steps_of(function.__code__) if step.opcode in dis.hasname]
    attributes = {step.argval for step in steps if step.opname in _ATTRIBUTES}
    used = [function.__globals__.get(step.argval) for step in steps]
    modules = {value for value in used if isinstance(value, ModuleType)}
    used += [vars(module).get(name) for module in modules for name in attributes]
    with suppress(ValueError):  # A variable has no value yet.
        used += [cell.cell_contents for cell in function.__closure__ or ()]
    return used


def _steps_of(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield from _steps_of(step.argval) if isinstance(step.argval, CodeType) else [step]


def _definition_of_function(function: Any) -> Definition | None:
    found = definition_of(function.__qualname__, function.__globals__)
    return found if found and isinstance(found.statement, ast.FunctionDef) else None


def _home_of(value: Any) -> Any:
    return value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")


def _is_numpy(value: Any) -> bool:
    return isinstance(value, np.ufunc) or _home_of(value) in ("numpy", "numpy.linalg")


def _is_record(value: Any) -> bool:
    record = dataclasses.is_dataclass(value) or type(value) is SimpleNamespace
    return record and not isinstance(value, type) and hasattr(value, "__dict__")


def _is_pure(expression: ast.AST, real: dict[str, Any]) -> bool:
    """Whether evaluating it again is sure to be quick, and to change nothing."""

    def callee(node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                return real.get(name, getattr(builtins, name, None))
            case ast.Attribute(value=ast.Call()):  # A method of a value that was just made.
                return dict
            case ast.Attribute(value=owner, attr=name) if isinstance(callee(owner), ModuleType):
                return getattr(callee(owner), name, None)
            case ast.Attribute(value=owner, attr=name) if isinstance(callee(owner), np.ndarray):
                return dict if name in _ARRAY_METHODS else None
        return None

    def only_computes(function: Any) -> bool:
        found = isinstance(function, FunctionType) and _definition_of_function(function)
        if not found or has_effects(found.statement):
            return False
        return _is_pure(found.statement, function.__globals__)

    called = [callee(node.func) for node in ast.walk(expression) if isinstance(node, ast.Call)]
    return all(
        any(function is pure for pure in _PURE)
        or dataclasses.is_dataclass(function)
        or (_is_numpy(function) and "load" not in function.__name__)
        or str(getattr(function, "__module__", "")).startswith(_STATING)
        or only_computes(function)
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


def _real_leaves(value: Any) -> Iterator[Any]:
    for leaf in _leaves(value):
        yield from _parts(leaf) if isinstance(leaf, complex | Compound) else [leaf]


def _parts(number: Any) -> tuple[Any, Any]:
    return number.real, number.imag


def _has_unknown(value: Any) -> bool:
    return any(
        bool(unknown_floats(leaf))
        if isinstance(leaf, Node)
        else isinstance(leaf, float | np.floating) and not isinstance(leaf, Exact)
        for leaf in _real_leaves(value)
    )


def _same(again: Any, value: Any) -> bool:
    """Whether the numbers agree, as they do if nothing has changed since the value was made."""

    def agree(a: Any, b: Any) -> Any:
        if isinstance(b, Compound):
            return all(map(agree, _parts(a), _parts(b)))
        if isinstance(b, Term) and a is not b:
            # In terms the floats were never rounded together, so only the last digits may differ.
            return truth_at(abs(as_decimals(a - b)) * 10**14 <= abs(as_decimals(b)), {})
        return a is b or callable(b) or (float(a) if isinstance(a, Exact) else a) == b

    return all(agree(a, b) for a, b in zip(_leaves(again), _leaves(value), strict=True))
