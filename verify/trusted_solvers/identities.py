"""Asking sympy whether a term is zero wherever it is defined.

sympy signs a constant from a few rounded digits, and so takes log(erf(100)) for zero. Here the
kernel's intervals answer those questions, and any other numerical evaluation ends the attempt.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module
from typing import Any
from unittest import mock

import sympy

from powerproof.verify.kernel.algebra import MAX_ROOT
from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, fold, has_average, ordered
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.trusted_solvers.sympy_bridge import from_sympy, to_sympy

MAX_TREE = 250
MAX_VARIABLES = 10
MAX_DEGREE = 24
"""sympy has no work budget, so it only sees terms this small, and none with kinks."""
MAX_EXPONENT = 1_000
ANGLE_SIZE = 40
"""What a trigonometric function counts for in MAX_TREE. sympy tries many rules on each."""
_ANGLES = ("sin", "cos", "tan", "tanh")


class _GiveUp(BaseException):
    """Not an Exception, so that none of sympy's own handlers can swallow it."""


def simplifies_to_zero(term: Term, box: Box) -> bool:
    if (symbols := symbols_if_small(term, box)) is None:
        return False
    with (
        suppress(_GiveUp, ValueError, sympy.PolynomialError),
        _without_rounding(),
        _without_huge_powers(sympy.Integer),
        _without_huge_powers(sympy.Rational),
    ):
        return bool(sympy.simplify(to_sympy(term, symbols)) == 0)
    return False


def symbols_if_small(term: Term, box: Box) -> dict[str, Any] | None:
    """A symbol for each variable, or None if the term is not one to show to sympy."""

    def tree(node: Term, sizes: list[int]) -> int:
        own = ANGLE_SIZE if node.op in _ANGLES else 1
        return min(own + sum(sizes[-1:] if node.op == "derivative" else sizes), MAX_TREE + 1)

    def degree(node: Term, degrees: list[int]) -> int:
        if node.op == "rpow" and node.args[1].op == "const" and node.args[1].value.q <= MAX_ROOT:
            return int(abs(node.args[1].value).ceil()) * max(1, *degrees)
        if node.op in ("exp", "rpow", *_ANGLES):
            # To sympy, exp(1000 x) is the 1000th power of exp(x), and exp(1000 log 2) an integer.
            numbers = (n.value for n in ordered(node.args[-1]) if n.op == "const")
            own = max((int(abs(n.p) * n.q) for n in numbers), default=0)
            return own if node.op == "exp" else max(own, 1) * max(1, *degrees)
        if node.op == "const":
            return 0
        return int(max([1, *degrees]) * (node.value if node.op == "pow" else 1))

    kinked = any(node.op in ("abs", "max", "min") for node in ordered(term))
    if kinked or has_average(term) or len(term.free) > MAX_VARIABLES:
        return None
    if fold(term, tree)[term] > MAX_TREE or fold(term, degree)[term] > MAX_DEGREE:
        return None
    return {
        name: sympy.Symbol(name, real=True, nonnegative=box[name].low >= 0 or None)
        for name in term.free
    }


@contextmanager
def _without_rounding() -> Iterator[None]:
    numerical = import_module("sympy.core.evalf")
    evaluate = numerical.evalf

    def only_rationals(expression: Any, *settings: Any) -> Any:
        if not expression.is_Rational:
            raise _GiveUp
        return evaluate(expression, *settings)

    def for_sorting(expression: Any) -> complex:
        """sympy sorts terms by their size if it can, and by their spelling on a TypeError."""
        if not expression.is_Rational:
            raise TypeError
        return complex(float(expression))

    # Cached expressions remember the signs that they were given earlier.
    sympy.core.cache.clear_cache()
    with (
        mock.patch.object(sympy.Expr, "_eval_is_extended_positive_negative", _certain_sign),
        mock.patch.object(sympy.Expr, "__complex__", for_sorting),
        mock.patch.object(numerical, "evalf", only_rationals),
    ):
        yield


def _without_huge_powers(kind: Any) -> AbstractContextManager[Any]:
    """sympy rewrites c log 2 as log(2^c), and would multiply that out for any c."""
    power = kind._eval_power

    def bounded(base: Any, exponent: Any) -> Any:
        if exponent.is_Rational and max(abs(exponent.p), exponent.q) > MAX_EXPONENT:
            raise _GiveUp
        return power(base, exponent)

    return mock.patch.object(kind, "_eval_power", bounded)


def _certain_sign(expression: Any, positive: bool) -> bool | None:
    with suppress(StatementError):  # It has a symbol in it, or is not real.
        term = from_sympy(expression, {})
        return truth_at(term > 0 if positive else term < 0, {})
    return None
