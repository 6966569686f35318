"""Finding code that may keep complex terms in a plain array of objects, and be misled by NumPy.

NumPy takes such an array for a real one: its `.imag` is zeros, and its norm conjugates nothing. A
rerun puts arrays that know better in their place, but only in the code that it copies.
"""

import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property, partial
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from powerproof.verify.kernel.compounds import MISLEADING, Compound
from powerproof.verify.kernel.floats.rerun import ATTRIBUTES, Rerun, home_of, steps_of, values_used
from powerproof.verify.kernel.literals import StatementError

IN_A_CLAIM = ContextVar("in a claim", default=False)
NO_RERUN = (
    "NumPy gets .real, .imag and norm of a plain array of complex terms wrong, and this cannot be "
    "run again to rule that out: write real(...), imag(...), .conj() and abs, "
    "or state it inside a claim that draws nothing at random"
)
_NOT_COPIED = (
    "NumPy gets .real, .imag, .H and norm of complex terms wrong in arrays made by np.matrix and "
    "scipy.linalg, in a method, or outside the claim: write real(...), imag(...), .conj() and abs"
)
_MAKERS = (np.matrix, np.asmatrix, np.bmat, np.vectorize, np.r_, np.c_)
"""Their arrays stay plain in a rerun."""


class Survey:
    """What some code, and all that it can reach, asks of NumPy."""

    def __init__(self, roots: Iterable[Any], rerun: Rerun) -> None:
        self._rerun, self._names = rerun, set[str]()
        self._uncopied = self._stored = self._matrix = False
        seen, pending = set[tuple[int, bool]](), [(root, True) for root in roots]
        for value, copied in pending:
            if (id(value), copied) not in seen:
                seen.add((id(value), copied))
                self._note(value, copied=copied)
                in_class = isinstance(value, type)
                pending += [(inner, copied and not in_class) for inner in self._inside(value)]

    @property
    def may_be_misled(self) -> bool:
        return bool(self._names & (MISLEADING | ({"H", "getH"} if self._matrix else set())))

    def require_a_rerun_to_help(self, *, made_complex: bool) -> None:
        if self.may_be_misled and (self._stored or (made_complex and self._uncopied)):
            raise StatementError(_NOT_COPIED)

    def _note(self, value: Any, *, copied: bool) -> None:
        home = str(home_of(value))
        if isinstance(value, np.ndarray):
            plain = value.dtype == object and not isinstance(value, Compound)
            self._stored |= plain and any(isinstance(entry, Compound) for entry in value.flat)
        elif home.startswith(("numpy", "scipy")):
            self._names.add(str(getattr(value, "__name__", "")))
            self._uncopied |= not copied or home.startswith("scipy.linalg")
        if any(value is maker or type(value) is maker for maker in _MAKERS):
            self._uncopied = self._matrix = True

    def _inside(self, value: Any) -> Iterable[Any]:
        match value:
            case FunctionType() if self._rerun.is_the_user_s(value.__globals__):
                for step in steps_of(value.__code__):
                    if step.opname in ATTRIBUTES:
                        self._names.add(step.argval)
                    if step.opname == "IMPORT_NAME":
                        self._uncopied |= step.argval.startswith(("numpy", "scipy"))
                return [*values_used(value), value.__defaults__, value.__kwdefaults__]
            case list() | tuple():
                return [*value, type(value)]
            case dict():
                return value.values()
            case partial():
                return [value.func, value.args, value.keywords]
            case MethodType():
                return [value.__func__, value.__self__]
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case staticmethod() | classmethod():
                return [value.__func__]
            case type() if self._is_the_user_s(value):
                return [*vars(value).values(), *value.__bases__]
            case _ if isinstance(value, SimpleNamespace) or self._is_the_user_s(type(value)):
                return [*getattr(value, "__dict__", {}).values(), type(value)]
        return [value.__wrapped__] if hasattr(type(value), "cache_info") else []

    def _is_the_user_s(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return module is not None and self._rerun.is_the_user_s(vars(module))


def require_right_parts(body: Callable[..., Any], complex_before: int) -> None:
    """For a `for_all` or `exists` outside any claim, which nothing runs again."""
    if Compound.complex_terms_made and not IN_A_CLAIM.get():
        survey = Survey([body], Rerun(str(home_of(body)).partition(".")[0]))
        if Compound.complex_terms_made > complex_before and survey.may_be_misled:
            raise StatementError(NO_RERUN)
        survey.require_a_rerun_to_help(made_complex=False)
