"""The rule of signs: for each operator, exactly the signs that it can take."""

import itertools

import mpmath
import pytest

from powerproof.verify import any_of, derivative, exact, exp, implies, log, named, sqrt
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.signs import Signing, evident
from powerproof.verify.kernel.terms import Term, defined, variable

x, y = variable("x"), variable("y")
BOX = declare({"x": (None, None), "y": (None, None), "p": (0, 1), "n": (-1, 0)})[0].box
p, n = variable("p"), variable("n")
UNARY = ("neg", "abs", "exp", "sqrt", "erf", "expint", "sin", "cos", "atan", "tanh")
TERMS = [
    *(Term(op, x) for op in UNARY),
    *(Term(op, x, y) for op in ("add", "sub", "mul", "div", "max", "min", "rpow")),
    *(x**0, x**2, x**3, named("R", x), derivative(x * y, x)),
]


def with_sign(term, sign):
    return [term == 0, term > 0, term < 0][sign]


@pytest.mark.parametrize("term", TERMS, ids=repr)
def test_the_signs_are_those_that_values_take(reference, term):
    for a, b in itertools.product((-1, 0, 1), repeat=2):
        found = Signing(Goal(BOX, x > 0, (with_sign(x, a), with_sign(y, b)))).of(term)
        sizes = itertools.product(map(mpmath.mpf, (1, 4)), repeat=2)
        values = [reference(term, x=a * u, y=b * v) for u, v in sizes]
        if None in values:
            assert found is None
        elif term.op in ("sin", "cos"):
            assert found == {-1, 0, 1}
        else:
            assert found == {int(mpmath.sign(value)) for value in values}


EVIDENT = [
    x**2 * p + exp(y) > 0,
    (p >= 0) & (n <= 0) & (p + 1 != 0) & (0 * p == 0),
    (x > 0) | (p >= 0),
    implies(x > y, x - y > 0),
    implies(x > y, y - x < 0),
    implies(named("R", x * y) > 0, x * y > 0),
    implies((x >= y) & (x != y), x > y),
    implies(x == y, x <= y),
    implies(~(x < y), x >= y),
    implies(~(x <= y), x > y),
    implies(~(x == y), x != y),
    implies(~(x != y), x == y),
    implies(~((x <= 0) | ~(y > 0)), x * y > 0),
    implies(p != 0, defined(log(p))),
    implies((x > 0) & (x > 1), log(x) > 0),
    implies((x > 0) & (x < 1), log(x) < 0),
    implies(p > 0, log(1 + p) > 0),
    implies((x > 0) & (x < 0), x * y > 0),
]
NOT_EVIDENT = [
    p > 0,
    n < 0,
    p <= 0,
    n >= 0,
    p == 0,
    p != 0,
    (p >= 0) & (x > 0),
    any_of([]),
    ~(p >= 0),
    defined(log(p)),
    (1 / x) ** 2 >= 0,
    implies(x >= y, x > y),
    implies(x > y, x < y),
    implies(x != y, x > y),
    implies(~(x < y), x > y),
    implies(~(x <= y), x <= y),
    implies((x > 0) | (y > 0), x > 0),
    implies(~((x <= 0) & (y <= 0)), x > 0),
    implies(implies(x > 0, y > 0), y > 0),
    implies(sqrt(x) > 0, sqrt(x) > 0),
    implies(log(x) > y, log(x) > y),
    implies(x > 0, log(x) > 0),
    implies(p > 0, log(exact("1/2") + p) > 0),
    implies(p > 0, log(1 - p / 2) > 0),
    implies(x > 0, log(1 + x) < 0),
]


def goal(formula):
    if formula.op == "implies":
        return Goal(BOX, formula.args[1], formula.args[:1])
    return Goal(BOX, formula)


@pytest.mark.parametrize("formula", EVIDENT, ids=repr)
def test_what_follows_from_signs_is_shown(formula):
    assert evident(goal(formula))


@pytest.mark.parametrize("formula", NOT_EVIDENT, ids=repr)
def test_what_is_false_or_undefined_somewhere_is_not(formula):
    assert not evident(goal(formula))
