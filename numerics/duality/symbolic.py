"""A problem's Lagrangian as a sympy expression, from the functions that the learner runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from powerproof.errors import InputError
from powerproof.numerics.duality import formulas
from powerproof.numerics.duality.problem import Problem, columns
from powerproof.numerics.formulas import Array


@dataclass(frozen=True)
class Lagrangian:
    """Eisen's (5) and its symbols. Each symbol field is a numpy object array."""

    expression: Any
    h: Array
    p: Array
    """(samples, actions): free symbols, or what `policy` made of h."""
    x: Array
    prices: Array
    """lambda."""
    mu: Array

    def _repr_latex_(self) -> str:
        return f"${sympy.latex(self.expression)}$"


def lagrangian(
    problem: Problem, *, samples: int = 1, policy: Callable[[Array], Array] | None = None
) -> Lagrangian:
    """Eisen's Lagrangian (5) in sympy, averaged over `samples` symbolic channel states.

    `policy` maps the array h to powers, in terms of your own symbols. The problem's functions must
    use only arithmetic and this package's `log` and `log1p`. Floats read as the decimals typed.
    The result holds the `expression`, and its arrays of symbols `h`, `p`, `x`, `prices` and `mu`.

    >>> L = lagrangian(capacity(1, 1))
    >>> L.expression.diff(L.p[0, 0])
    h_0_0*lambda_0/(h_0_0*p_0_0 + 1) - lambda_1
    """
    if samples < 1:
        raise InputError(f"the Lagrangian needs at least one sample, not {samples}")
    shape = problem.draw(np.random.default_rng(0), 1).shape[1:]
    h = sympy.symarray("h", (samples, *shape), nonnegative=True)
    p = sympy.symarray("p", (samples, problem.actions), nonnegative=True)
    if policy is not None:
        p = np.broadcast_to(policy(h), p.shape)
    x = sympy.symarray("x", len(problem.box[0]), real=True)
    try:
        performance = np.concatenate(columns(problem.performance(p, h), samples), 1)
        utility, constraints = problem.utility(x), np.ravel(problem.constraints(x))
    except (AttributeError, TypeError) as error:
        raise InputError(
            f"the problem's functions do not run on symbols ({error}); write them with "
            "arithmetic and powerproof.numerics.duality's log and log1p"
        ) from error
    prices = sympy.symarray("lambda", len(x), nonnegative=True)
    mu = sympy.symarray("mu", len(constraints), nonnegative=True)
    value = formulas.lagrangian(utility, constraints, performance.sum(0) / samples, x, prices, mu)
    decimals = {number: sympy.Rational(repr(float(number))) for number in value.atoms(sympy.Float)}
    return Lagrangian(value.xreplace(decimals), h, p, x, prices, mu)
