"""Sums, products and "for each", over a number of indices that may be any size."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np

from powerproof.verify.kernel.binders import UNBOUND, bind
from powerproof.verify.kernel.domains import Size
from powerproof.verify.kernel.indices import over, whole
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    AnySize,
    Formula,
    Node,
    Term,
    all_of,
    as_formula,
    exact,
    ordered,
)
from powerproof.verify.matrices.scalars import Complex

COUNTS: ContextVar[Mapping[str, Any]] = ContextVar("counts", default=MappingProxyType({}))
"""For the index of each sum or the like that is being built, its count as a `Whole`."""


def size(least: int = 1) -> Size:
    """Declare any whole number from `least` up: `over={"K": size(2), "p": array("K", (0, 1))}`.

    The claim receives it as a term, to count with in `total` and to compute with, as in `1 / K`.
    """
    if not isinstance(least, Integral) or least < 0:
        raise StatementError("size takes the least value, a whole number such as size(1)")
    return Size(int(least))


def total(function: Callable[[Any], Any], count: Any, *, without: Any = ()) -> Term:
    """The sum of `function(k)` for k from 0 to `count - 1`: `total(lambda k: p[k], K)`.

    `without` is an index to leave out, or a tuple of them. `count` is a size, an outer index or a
    whole number, or one of those plus or minus a whole number. An empty sum is 0.
    """
    summed: Term = _over("total", function, count, without)
    return summed


def product(function: Callable[[Any], Any], count: Any, *, without: Any = ()) -> Term:
    """The product over the same indices as `total`: `product(lambda j: 1 - q[j], K, without=k)`.

    An empty product is 1.
    """
    multiplied: Term = _over("product", function, count, without)
    return multiplied


def every(function: Callable[[Any], Any], count: Any, *, without: Any = ()) -> Formula:
    """A formula holds at each of the same indices as `total`: `every(lambda k: p[k] > 0, K)`."""
    formula: Formula = _over("every", function, count, without)
    return formula


def _over(op: str, function: Callable[[Any], Any], count: Any, without: Any) -> Any:
    if not _takes_one_index(function):
        raise StatementError(
            f"{op} takes a function of one index, as in {op}(lambda k: ..., K); "
            "for two indices, put one inside the other"
        )
    left_out = without if isinstance(without, Iterable) else [] if without is None else [without]
    limit, *left_out = (_whole_term(op, each) for each in (count, *left_out))
    if any(index.op == "const" and index.value < 0 for index in left_out):
        raise StatementError("`without` counts from 0: for the last index, write K - 1")

    def part(index: Any) -> Any:
        own = {index.value: whole(limit)} if isinstance(index, Term) else {}
        entered = COUNTS.set({**COUNTS.get(), **own})
        try:
            value = _for_one_index(op, function(index))
        finally:
            COUNTS.reset(entered)
        for node in (value.re, value.im) if isinstance(value, Complex) else [value]:
            _require_nameless(node)
        return value

    if limit.free or any(index.free for index in left_out):
        if op == "total":
            return _total(part, limit, *left_out)
        return over(op, part if op == "every" else lambda k: exact(part(k)), limit, *left_out)
    skipped = [index.value for index in left_out]
    parts = [part(index) for index in range(int(limit.value.p)) if index not in skipped]
    if op == "every":
        return all_of(parts)
    return sum(parts, ZERO) if op == "total" else math.prod(parts, start=ONE)


def _for_one_index(op: str, value: Any) -> Any:
    if op == "every":
        return as_formula(value)
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray | AnySize) and value.ndim):
        raise StatementError(f"{op} needs one value for each index, and was given an array")
    if isinstance(value, Formula):
        raise StatementError(f"{op} takes a term for each index: for a comparison, use every")
    return value if isinstance(value, Complex) and not value.is_real else exact(value)


def _require_nameless(body: Node) -> None:
    """An index has a name only while its body is being built."""
    for node in ordered(body):
        if node.op == "derivative" and UNBOUND in node.value:
            raise StatementError("an index is a whole number, so there is no derivative in it")
        if node.op == "named" and UNBOUND in node.value:
            raise StatementError('a label gets its indices by itself: write named("R", ...)')


def _takes_one_index(function: Any) -> bool:
    try:
        inspect.signature(function).bind(0)
    except TypeError:
        return False
    except ValueError:  # A built-in function may have no signature.
        pass
    return True


def _total(summand: Callable[[Term], Any], *indices: Term) -> Any:
    """A complex summand gives one sum for each of its parts."""

    def parts(index: Term) -> Term:
        value = summand(index)
        return Term("parts", *((value.re, value.im) if isinstance(value, Complex) else (value,)))

    sums = [Term("total", body, *indices) for body in bind(parts).args]
    return Complex(*sums) if len(sums) > 1 else sums[0]


def _whole_term(op: str, value: Any) -> Term:
    term = exact(value) if isinstance(value, Term | Integral) else None
    if not (isinstance(term, Term) and whole(term)):
        raise StatementError(
            f"{op} counts with a size, an index or a whole number, or one of those plus or minus "
            f"a whole number, as in {op}(lambda k: ..., K - 1)"
        )
    return term
