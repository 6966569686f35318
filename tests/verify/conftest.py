"""An evaluator that shares no code with the kernel, and random terms to compare the two on."""

import operator

import mpmath
import pytest
from hypothesis import strategies as st

from powerproof.verify import (
    atan,
    cos,
    erf,
    exact,
    exp,
    expint,
    log,
    maximum,
    minimum,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.terms import apply, fold, variable


class Undefined(Exception):
    pass


def _within(domain, function):
    def guarded(*args):
        if not domain(args[-1]):
            raise Undefined
        return function(*args)

    return guarded


def _real_power(base, exponent):
    if base == 0 and exponent > EDGE:
        return base
    return REFERENCE["exp"](exponent * REFERENCE["log"](base))


# An argument within rounding of the edge of a domain counts as outside it.
EDGE = mpmath.mpf(10) ** -80
REFERENCE = {
    "pi": lambda: +mpmath.pi,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "max": max,
    "min": min,
    "div": _within(lambda b: abs(b) > EDGE, operator.truediv),
    "log": _within(lambda a: a > EDGE, mpmath.log),
    "sqrt": _within(lambda a: a >= 0, mpmath.sqrt),
    "expint": _within(lambda a: a > EDGE, mpmath.e1),
    "exp": _within(lambda a: abs(a) < 100, mpmath.exp),
    "erf": mpmath.erf,
    "sin": _within(lambda a: abs(a) < 1e50, mpmath.sin),
    "cos": _within(lambda a: abs(a) < 1e50, mpmath.cos),
    "tan": _within(lambda a: abs(a) < 1e50 and abs(mpmath.cos(a)) > EDGE, mpmath.tan),
    "atan": mpmath.atan,
    "tanh": _within(lambda a: abs(a) < 100, mpmath.tanh),
    "rpow": _real_power,
    "named": lambda a: a,
    "derivative": lambda original, slope: slope,
}


def reference_value(term, **point):
    """The value in mpmath, or None where it is undefined or too large to trust."""

    def visit(node, args):
        if node.op == "const":
            return mpmath.mpf(int(node.value.p)) / int(node.value.q)
        if node.op == "var":
            return point[node.value]
        return args[0] ** node.value if node.op == "pow" else REFERENCE[node.op](*args)

    try:
        return fold(term, visit)[term]
    except Undefined:
        return None


@pytest.fixture(scope="session")
def reference():
    with mpmath.workdps(200):
        yield reference_value


@pytest.fixture(scope="session")
def random_terms():
    leaves = [variable("x"), variable("y"), pi, *map(exact, (0, 1, -2, 3, "1/3", "-5/7"))]
    unary = [operator.neg, abs, log, exp, sqrt, erf, expint, lambda t: t**2, lambda t: t**3]
    binary = [operator.add, operator.sub, operator.mul, operator.truediv, maximum, minimum]
    unary += [sin, cos, tan, atan, tanh]
    binary += [lambda a, b: apply("rpow", a, b)]
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: (
            st.builds(lambda f, a: f(a), st.sampled_from(unary), inner)
            | st.builds(lambda f, a, b: f(a, b), st.sampled_from(binary), inner, inner)
        ),
        max_leaves=6,
    )
