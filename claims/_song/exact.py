"""The numerics on the engine's terms."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from powerproof.numerics import formulas
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Functions, Network
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    erf,
    exact,
    exp,
    for_all,
    from_sympy,
    log1p,
    named,
    pi,
    sqrt,
)

TERMS = Functions.from_scalars(exp=exp, erf=erf, log1p=log1p, root_pi=sqrt(pi))
LINEAR = Network(functions=TERMS)
"""Identity activations: Claim 1's network, or a deep linear one."""


def rate(gains: Array, powers: Any, noise: Any = 1, weights: Any = 1) -> Any:
    """Song's (1), in nats."""
    return formulas.sum_rate(gains, exact(powers), noise, weights, log1p=log1p)


def scoped(stated: Any, scope: str) -> Stated:
    """Say in words what a formula, or each part that has no scope yet, ranges over."""
    return for_all({}, lambda: stated, scope=scope)


def each(relation: Callable[[Term, Term], Formula], left: Any, right: Any) -> Formula:
    """The relation holds entry by entry."""
    pairs = np.broadcast(np.asarray(exact(left)), np.asarray(exact(right)))
    return all_of(relation(*pair) for pair in pairs)


def equal(left: Any, right: Any) -> Formula:
    return each(lambda a, b: a == b, left, right)


def positive(*arrays: Any) -> Formula:
    return all_of(each(lambda a, b: a > b, array, 0) for array in arrays)


def feasible(powers: Array) -> Formula:
    return each(lambda p, limit: (p >= 0) & (p <= limit), powers, 1)


def blocked(powers: Array, slopes: Any) -> Formula:
    """No feasible move of one power raises an objective that has these slopes."""
    return each(lambda p, s: ((p >= 1) | (s <= 0)) & ((p <= 0) | (s >= 0)), powers, slopes)


def is_kkt(gains: Array, powers: Array) -> Formula:
    """Song's (34) without multipliers: no user can raise the rate by a feasible move."""
    gradient = enumerate(formulas.rate_gradient(gains, powers), start=1)
    return blocked(powers, [named(f"dR/dp{user}", slope) for user, slope in gradient])


def lagrangian(loss: Any, powers: Array, lower: Array, upper: Array) -> Any:
    """(31), or (33) for one sample, with a power limit of 1."""
    return loss - (lower * powers).sum() + (upper * (powers - 1)).sum()


def pivots(matrix: Array) -> list[Term]:
    """Gaussian elimination's pivots. A symmetric matrix is positive definite if all are > 0."""
    if len(matrix) == 1:
        return [matrix[0, 0]]
    rest = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]
    return [matrix[0, 0], *pivots(rest)]


def as_terms(expressions: Any, *bindings: tuple[Array, Array]) -> Any:
    """Expressions of `numerics.symbolic` as terms. Each binding pairs symbols with their terms."""
    pairs = (zip(symbols.flat, terms.flat, strict=True) for symbols, terms in bindings)
    return from_sympy(expressions, dict(chain.from_iterable(pairs)))
