"""Mending NumPy where it takes an array of objects with complex entries for a real array.

Its `.imag` would be zeros, and its norm would conjugate nothing. Terms cannot keep out of such
arrays, or notice that they are in one: `a[0] = z`, `np.asarray(a)` and `a.imag` never consult an
entry. So NumPy itself is changed, for all code in the process. Other arrays behave as before.
"""

import ctypes
import gc
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.matrices.arrays import TermArray, adopted, holds_terms
from powerproof.verify.matrices.written import is_complex, objects

_ASK_THE_DTYPE: tuple[Any, ...] = (np.linalg.norm, np.correlate, np.iscomplex, np.iscomplexobj)
"""The others that go wrong, such as `np.isrealobj` and `scipy.linalg.norm`, call one of these."""


def mend_numpy() -> None:
    _mend_part("real", lambda entry: getattr(entry, "real", entry))
    _mend_part("imag", lambda entry: getattr(entry, "imag", 0))
    for function in _ASK_THE_DTYPE:
        _divert(function.__wrapped__, partial(_call_as_complex, function))
    _divert(np.matrix.getH, lambda self: self.T.conj())


def _is_mistaken(value: Any) -> bool:
    """Whether it is complex, and NumPy would take it for real."""
    if isinstance(value, TermArray) or getattr(value, "dtype", object) != np.dtype(object):
        return False
    entries = np.asarray(value)
    return entries.dtype == object and is_complex(entries)


def _mend_part(name: str, of_entry: Callable[[Any], Any]) -> None:
    """Take the part entry by entry, as NumPy itself does from version 2.5."""
    own = getattr(np.ndarray, name)

    def read(values: Any) -> Any:
        if not _is_mistaken(values):
            return own.__get__(values)
        parts = np.frompyfunc(of_entry, 1, 1)(values, out=np.empty_like(values))
        parts.flags.writeable = False  # It is a copy, so a change would not reach the array.
        return parts

    def write(values: Any, new: Any) -> None:
        if _is_mistaken(values):
            raise StatementError(f".{name} of complex terms cannot be set: write a + 1j * b")
        own.__set__(values, new)

    # Python lets no one assign to a class written in C, so its table is changed directly.
    (attributes,) = gc.get_referents(vars(np.ndarray))
    attributes[name] = property(read, write, doc=own.__doc__)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))


def _divert(function: Any, instead: Callable[..., Any]) -> None:
    """Change the function in place, since it may have been imported by name already."""
    own = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    own.__kwdefaults__ = function.__kwdefaults__

    def choose(*args: Any, **keywords: Any) -> Any:
        mistaken = any(map(_is_mistaken, (*args, *keywords.values())))
        return (instead if mistaken else own)(*args, **keywords)

    function.__code__ = _hand_over.__code__
    function.__kwdefaults__, function.__wrapped__ = {"_to": choose}, own


def _hand_over(*args: Any, _to: Callable[..., Any], **keywords: Any) -> Any:
    """It runs among NumPy's globals, so it can name nothing from this module."""
    return _to(*args, **keywords)


def _call_as_complex(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    def known(value: Any) -> Any:
        if not _is_mistaken(value):
            return value
        return adopted(objects(value)) if holds_terms(value) else np.asarray(value, complex)

    return function(*map(known, args), **{key: known(each) for key, each in keywords.items()})
