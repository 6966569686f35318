"""Terms to sympy expressions and back. sympy simplifies `x/x` to 1, so only terms are trusted."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy

from powerproof.verify.kernel import terms
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, UnknownOperator, exact, fold

_TO_SYMPY: dict[str, Callable[..., Any]] = {
    "pi": lambda: sympy.pi,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": sympy.Abs,
    "max": sympy.Max,
    "min": sympy.Min,
    "log": sympy.log,
    "exp": sympy.exp,
    "sqrt": sympy.sqrt,
    "erf": sympy.erf,
    "expint": sympy.E1,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "atan": sympy.atan,
    "tanh": sympy.tanh,
    "rpow": operator.pow,
    "named": lambda term: term,
    "derivative": lambda original, slope: slope,
}
_FROM_SYMPY: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *args: reduce(operator.add, args),
    sympy.Mul: lambda *args: math.prod(args),
    sympy.Pow: operator.pow,
    sympy.Abs: abs,
    sympy.Max: terms.maximum,
    sympy.Min: terms.minimum,
    sympy.log: terms.log,
    sympy.exp: terms.exp,
    sympy.erf: terms.erf,
    sympy.sin: terms.sin,
    sympy.cos: terms.cos,
    sympy.tan: terms.tan,
    sympy.atan: terms.atan,
    sympy.tanh: terms.tanh,
    sympy.sinh: Term.sinh,
    sympy.cosh: Term.cosh,
    type(sympy.pi): lambda: terms.pi,
    type(sympy.E): lambda: terms.exp(1),
}


def to_sympy(term: Term, symbols: Mapping[str, Any]) -> Any:
    def visit(node: Term, args: list[Any]) -> Any:
        match node.op:
            case "const":
                return sympy.Rational(int(node.value.p), int(node.value.q))
            case "var":
                return symbols[node.value]
            case "pow":
                return args[0] ** node.value
        if node.op not in _TO_SYMPY:
            raise UnknownOperator(node.op)
        return _TO_SYMPY[node.op](*args)

    return fold(term, visit)[term]


def from_sympy(expression: Any, values: Mapping[Any, Any]) -> Any:
    """A sympy expression or matrix as terms, with `values` giving a term for each symbol.

    For example, `from_sympy(sympy.log(1 + s), {s: snr}) <= snr`.
    """
    known = {symbol: exact(value) for symbol, value in values.items()}

    def convert(part: Any) -> Any:
        if part not in known:
            if part.is_Rational:
                known[part] = exact(part)
            elif part.func is sympy.expint and part.args[0] == 1:
                known[part] = terms.expint(convert(part.args[1]))
            elif part.func in _FROM_SYMPY:
                known[part] = _FROM_SYMPY[part.func](*map(convert, part.args))
            else:
                raise StatementError(f"no term stands for the sympy expression {part!s:.60}")
        return known[part]

    entries = np.array(expression, dtype=object)
    return terms.elementwise(lambda entry: convert(sympy.sympify(entry, strict=True)), entries)
