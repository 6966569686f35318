"""Gauss-Legendre quadrature of a term over one interval, with a rigorous bound on the error.

Let the term extend analytically to the ellipse with foci -1 and 1 whose semi-axes add up to 4, and
be at most M there. Its Chebyshev coefficients are then at most 2 M / 4^k, and the rule with n
points is exact below degree 2 n. So it errs on [-1, 1] by at most (64/15) M 16^(1 - n) / 15.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from flint import acb, arb, ctx, fmpq

from powerproof.verify.kernel.intervals import Box, Interval, enclose
from powerproof.verify.kernel.terms import Node, Term, ordered

_NAN = acb(arb.nan())
_ANALYTIC: dict[str, Callable[..., acb]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "neg": lambda a: -a,
    "exp": acb.exp,
    "erf": acb.erf,
    "sin": acb.sin,
    "cos": acb.cos,
    "tan": acb.tan,
    "tanh": acb.tanh,
    "log": lambda a: a.log(analytic=True),
    "sqrt": lambda a: a.sqrt(analytic=True),
    "rpow": lambda a, b: (b * a.log(analytic=True)).exp(),
    "expint": lambda a: _expint(a) if a.real > 0 else _NAN,
    "atan": lambda a: a.atan() if abs(a.imag) < 1 or abs(a.real) > 0 else _NAN,
}
"""Each gives a finite ball only if the function is analytic throughout its arguments."""


def _expint(z: acb) -> acb:
    """Off the real line only a bound is needed, and |E1(z)| <= E1(Re z) is much quicker."""
    if z.imag.is_zero():
        return acb(z.real.expint(1))
    return acb(arb(0, 1), arb(0, 1)) * z.real.lower().expint(1)


def ball(interval: Interval) -> arb:
    return arb(interval.low).union(arb(interval.high)) if interval.bounded else arb.nan()


def integral(term: Term, u: Term, box: Box, points: int) -> arb:
    """The integral over u's range, or NaN. The term must be defined on the box."""
    function = _continuation(term, u, enclose(term, box, ctx.prec))
    low, high = box[u.value]
    middle, radius = arb((low + high) / 2), arb((high - low) / 2)
    around = function(middle + radius * acb(arb(0, 17 / 8), arb(0, 15 / 8)))
    if not around.is_finite():
        return arb.nan()
    error = around.abs_upper() * fmpq(16) ** (1 - points) * fmpq(64, 225)
    rule = _rule(points, ctx.prec)
    total = sum(weight * function(acb(middle + radius * x)).real for x, weight in rule)
    return radius * (total + error * arb(0, 1))


@lru_cache(maxsize=64)
def _rule(points: int, bits: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(bits):
        return [arb.legendre_p_root(points, index, weight=True) for index in range(points)]


def _continuation(term: Term, u: Term, values: Mapping[Node, Any]) -> Callable[[acb], acb]:
    """An analytic function that equals the term on u's range: each kink keeps to one branch."""
    nodes = ordered(term)
    fixed = {node: acb(ball(values[node])) for node in nodes if u.value not in node.free}
    steps = [(n, *_step(n, values)) for n in nodes if n not in fixed and n is not u]

    def function(z: acb) -> acb:
        results = fixed | {u: z}
        for node, operation, used in steps:
            args = [results[arg] for arg in used]
            results[node] = operation(*args) if all(map(acb.is_finite, args)) else _NAN
        return results[term]

    return function


def _step(node: Node, values: Mapping[Node, Any]) -> tuple[Callable[..., acb], tuple[Node, ...]]:
    """An operation, and the arguments that it uses."""
    a, b = values[node.args[0]], values[node.args[-1]]
    match node.op:
        case "pow":
            return (lambda base: base**node.value), node.args
        case "named" | "derivative":
            return acb, node.args[-1:]
        case "abs" if a.low >= 0 or a.high <= 0:
            return (acb if a.low >= 0 else _ANALYTIC["neg"]), node.args
        case "max" | "min" if a.low >= b.high or a.high <= b.low:
            first = (a.low >= b.high) == (node.op == "max")
            return acb, (node.args[0 if first else 1],)
        case _ if values[node].low == values[node].high:
            return (lambda: acb(values[node].low)), ()
    return _ANALYTIC.get(node.op, lambda *args: _NAN), node.args
