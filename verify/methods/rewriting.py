"""sympy's suggestions to the prover: factors and turning points. The kernel checks each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import sympy

from powerproof.verify.kernel.intervals import Box
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import Term, variable
from powerproof.verify.trusted_solvers.identities import symbols_if_small
from powerproof.verify.trusted_solvers.sympy_bridge import from_sympy, to_sympy

T = TypeVar("T")


def factorisations(gap: Term, box: Box) -> list[tuple[Term, Term]]:
    """Pairs (scale, rest) with gap = scale * rest, where the rest may be easier to sign."""

    def pairs(expression: Any, back: Callable[[Any], Term]) -> Iterator[tuple[Term, Term]]:
        expression = expression.replace(sympy.log, lambda inner: sympy.log(sympy.cancel(inner)))
        factors = sympy.Mul.make_args(sympy.factor(expression))
        hard = max(factors, key=lambda f: (f.is_Add, f.has(sympy.Function), sympy.count_ops(f)))
        scale = sympy.Mul(*factors) / hard
        # With a constant coefficient, a function disappears after one derivative.
        functions = sorted(hard.atoms(sympy.log, sympy.exp, sympy.erf), key=sympy.default_sort_key)
        for function in (f for f in functions if f.free_symbols):
            coefficient = sympy.expand(hard, log=False, power_exp=False).coeff(function)
            if coefficient.free_symbols and not function.has(sympy.exp):
                remainder = sympy.cancel((hard - coefficient * function) / coefficient)
                yield back(scale * coefficient), back(function + remainder)
        yield back(scale), back(hard)

    return _suggest(gap, box, pairs)


def turning_points(slope: Term, name: str, box: Box) -> list[Term]:
    """Zeros of the slope's factors that are linear in x, log x or exp x."""

    def roots(expression: Any, back: Callable[[Any], Term]) -> Iterator[Term]:
        x = next((symbol for symbol in expression.free_symbols if symbol.name == name), None)
        if x is None:
            return
        for factor in sympy.Mul.make_args(sympy.factor(sympy.numer(sympy.together(expression)))):
            base = factor.as_base_exp()[0]
            for shape, invert in (
                (x, sympy.Id),
                (sympy.log(x), sympy.exp),
                (sympy.exp(x), sympy.log),
            ):
                constant, varying = base.as_independent(x, as_Add=True)
                coefficient = sympy.cancel(varying / shape)
                if coefficient != 0 and not coefficient.has(x):
                    yield back(invert(-constant / coefficient))

    return _suggest(slope, box, roots)


def _suggest(
    term: Term, box: Box, ideas: Callable[[Any, Callable[[Any], Term]], Iterator[T]]
) -> list[T]:
    symbols = symbols_if_small(term, box)
    if symbols is None:
        return []
    values = {symbol: variable(name) for name, symbol in symbols.items()}
    found: list[T] = []
    # sympy may leave the real numbers, or the functions that terms have.
    with suppress(StatementError, ValueError, sympy.PolynomialError):
        found.extend(ideas(to_sympy(term, symbols), lambda part: from_sympy(part, values)))
    return found
