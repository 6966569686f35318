"""Terms as ratios of polynomials in sympy, with a plain symbol for each value of a function.

sympy then does only exact algebra, and what comes back is in the form that the kernel can check.
"""

import math
import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy

from powerproof.verify.kernel.terms import AVERAGES, ONE, Term, apply, exact, fold, ordered

Expression: TypeAlias = Any

MAX_SIZE = 400
MAX_DEGREE = 24
"""sympy has no work budget, so it sees no larger terms than this."""
_FACTORED = 10**12
_RATIONAL: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "named": lambda term: term,
    "derivative": lambda original, slope: slope,
}
_AT_ZERO = {"exp": 1, "cos": 1} | dict.fromkeys(("erf", "sqrt", "sin", "tan", "atan", "tanh"), 0)


@lru_cache(maxsize=4096)
def cancel(expression: Expression) -> Expression:
    """In lowest terms. sympy's polynomial rings do this several times faster than its `cancel`."""
    expression = sympy.sympify(expression)
    if expression.is_Atom or not expression.free_symbols:
        return expression
    if expression.has(sympy.zoo, sympy.nan):
        raise Unsolved
    try:
        return _field(frozenset(expression.free_symbols)).from_expr(expression).as_expr()
    except ZeroDivisionError:
        raise Unsolved from None


@lru_cache(maxsize=256)
def _field(symbols: frozenset[Expression]) -> Any:
    return sympy.field(sorted(symbols, key=str), sympy.ZZ)[0]


_factor = lru_cache(maxsize=4096)(sympy.factor)


class Unsolved(Exception):
    """No closed form was found."""


class Symbols:
    def __init__(self) -> None:
        self.terms: dict[Expression, Term] = {}
        self._symbols: dict[Term, Expression] = {}
        self._known: dict[Term, Expression] = {}

    def atom(self, term: Term) -> Expression:
        """A symbol for the term just as it is."""
        if term not in self._symbols:
            self._symbols[term] = sympy.Symbol(f"a{len(self._symbols):03}")
            self.terms[self._symbols[term]] = term
        return self._symbols[term]

    def of(self, term: Term) -> Expression:
        if len(ordered(term)) > MAX_SIZE or fold(term, _degree)[term] > MAX_DEGREE:
            raise Unsolved
        for node in ordered(term):
            if isinstance(node, Term) and node not in self._known:
                self._known[node] = self._converted(node, [self._known[arg] for arg in node.args])
        if self._known[term].has(sympy.zoo, sympy.nan):
            raise Unsolved
        return self._known[term]

    def function(self, op: str, *args: Expression) -> Expression:
        """The function's value, with the simplest cases worked out."""
        args = tuple(map(self.cancelled, args))
        first, (factor, symbol) = args[0], args[0].as_coeff_Mul()
        inner = self.terms.get(symbol, ONE)
        if first == 0 and (op in _AT_ZERO or op == "rpow"):
            return sympy.Integer(_AT_ZERO.get(op, 0))
        if first == 1 and op in ("log", "rpow"):
            return sympy.Integer(op == "rpow")
        if op == "sqrt" and factor > 0 and max(factor.p, factor.q) <= _FACTORED:
            whole, root = sympy.sqrt(factor).as_coeff_Mul()
            rests = (rest for rest in (root**2, symbol) if rest != 1)
            return whole * math.prod(self.atom(self.term(rest).sqrt()) for rest in rests)
        if (op, inner.op) == ("exp", "log") and factor.is_Integer and abs(factor) <= MAX_DEGREE:
            return self.of(inner.args[0]) ** factor
        if (op, inner.op, factor) == ("log", "exp", 1):
            return self.of(inner.args[0])
        return self.atom(apply(op, *map(self.term, args)))

    def cancelled(self, expression: Expression) -> Expression:
        """In lowest terms, and without squares of square roots."""
        expression = cancel(expression)
        for symbol in sorted(expression.free_symbols, key=str, reverse=True):
            if self.terms[symbol].op == "sqrt":
                square = self.of(self.terms[symbol].args[0])
                powers = (p for p in expression.atoms(sympy.Pow) if p.base == symbol)
                lower = {p: square ** (p.exp // 2) * symbol ** (p.exp % 2) for p in powers}
                lower = {p: value for p, value in lower.items() if abs(p.exp) > 1}
                expression = cancel(expression.xreplace(lower)) if lower else expression
        return expression

    def term(self, expression: Expression) -> Term:
        """In factors, so that signs are as evident as can be."""
        if expression.has(sympy.zoo, sympy.nan):
            raise Unsolved
        term: Term = self._built(_factor(expression))
        return term

    def tidied(self, term: Term) -> Term:
        """An equal term: a sum, with one summand for each product of functions."""
        top, bottom = sympy.fraction(self.cancelled(self.of(term)))
        outer = top.free_symbols - bottom.free_symbols
        functions = sorted((s for s in outer if self.terms[s].args), key=str)
        if not functions:
            return self.term(top / bottom)
        summands = (
            self.term(coefficient / bottom * math.prod(map(pow, functions, powers)))
            for powers, coefficient in sympy.Poly(top, *functions).terms()
        )
        total: Term = reduce(operator.add, summands)
        return total

    def moving(self, expression: Expression, u: Term) -> list[Expression]:
        """The symbols of functions that depend on u."""
        terms = (
            (symbol, self.terms[symbol]) for symbol in sorted(expression.free_symbols, key=str)
        )
        return [symbol for symbol, term in terms if term.args and u.value in term.free]

    def _converted(self, node: Term, args: list[Expression]) -> Expression:
        if node.op == "const":
            return sympy.Rational(int(node.value.p), int(node.value.q))
        if node.op == "pow":
            return args[0] ** node.value
        if node.op in _RATIONAL:
            return _RATIONAL[node.op](*args)
        if not args or node.op in AVERAGES or node in self._symbols:
            return self.atom(node)
        return self.function(node.op, *args)

    def _built(self, expression: Expression) -> Any:
        if expression.is_Rational:
            return exact(expression)
        if expression.is_Symbol:
            return self.terms[expression]
        if expression.is_Add:
            first, *others = sorted(expression.as_ordered_terms(), key=_is_negated)
            total = self._built(first)
            for part in others:
                total = (
                    total - self._built(-part) if _is_negated(part) else total + self._built(part)
                )
            return total
        if _is_negated(expression):
            return -self._built(-expression)
        top, bottom = sympy.fraction(expression)
        if bottom != 1:
            return self._built(top) / self._built(bottom)
        if expression.is_Pow:
            return self._built(expression.base) ** int(expression.exp)
        return math.prod(map(self._built, expression.as_ordered_factors()))


def _is_negated(expression: Expression) -> bool:
    return bool(expression.as_coeff_Mul()[0] < 0)


def _degree(node: Term, degrees: list[int]) -> int:
    return int(max([1, *degrees]) * (node.value if node.op == "pow" else 1))
