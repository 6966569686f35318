"""Taylor models against mpmath, and the rule `model` on goals that are false by a little."""

import itertools

import mpmath
import pytest
from flint import fmpq

from powerproof.verify import (
    atan,
    cos,
    derivative,
    erf,
    exact,
    exp,
    expint,
    log,
    maximum,
    named,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel import models
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import ABOVE, Interval
from powerproof.verify.kernel.models import Model, span
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import variable

x, y, z = map(variable, "xyz")
BOX = {
    "x": Interval(fmpq(1, 2), fmpq(3, 4)),
    "y": Interval(fmpq(-1, 8), fmpq(1, 8)),
    "z": Interval(fmpq(0), ABOVE),
}
IDENTITIES = [
    exp(x + y) - exp(x) * exp(y),
    log(x * (1 + y)) - log(x) - log(1 + y),
    sqrt(x) ** 2 - x,
    x**0.3 * x**0.7 - x,
    tan(x) - sin(x) / cos(x),
    tanh(y) + tanh(-y),
    atan(y) + atan(-y) + erf(y) + erf(-y),
    abs(x) + abs(-x) - 2 * x,
    abs(y**2) - y**2 + abs(-(y**2)) - y**2,
    named("R", x * pi) - pi * derivative(x**2, x) / 2,
]
OTHERS = [
    *(x, -y, x - y, x * y, x * y * y, y**2, -(y**2), y**3, y**8, (x + y) ** 3, 1 / x, y / (x + y)),
    *(exp(8 * y), exp(-8 * y), log(x + y), sqrt(x + y), cos(9 * y), x**y, x * expint(x)),
    *(abs(y), abs(y + 0.1), abs(y - 0.1), x * maximum(y, 0), sqrt(y**2), sqrt(y + 0.125)),
    *(abs(y) * abs(y), exp(8 * abs(y)), x * abs(y), abs(y) * x, 1 / (abs(y) + y**2 + 0.001)),
    1 / (exp(40 * y) + exact("1/1000")),
]


def real(end):
    return mpmath.mpf(int(end.p)) / int(end.q)


@pytest.mark.parametrize("degree", [1, 2, 5])
@pytest.mark.parametrize("term", IDENTITIES + OTHERS, ids=repr)
def test_a_span_holds_every_value(reference, term, degree):
    low, high = map(real, span(term, BOX, degree))
    for u, v in itertools.product((0.5, 0.625, 0.75), (-0.125, 0, 0.125)):
        assert low - 1e-90 <= reference(term, x=mpmath.mpf(u), y=mpmath.mpf(v)) <= high + 1e-90


@pytest.mark.parametrize("term", IDENTITIES, ids=repr)
def test_what_cancels_leaves_only_a_small_error(term):
    low, high = span(term, BOX, 5)
    assert high - low < fmpq(1, 100)


@pytest.mark.parametrize(
    ("term", "ends"),
    [(x, "1/2 3/4"), (y * y + 1, "1 65/64"), (x * y, "-3/32 3/32"), (abs(y + x - x), "0 1/8")],
    ids=repr,
)
def test_simple_spans_are_exact(term, ends):
    assert " ".join(map(str, span(term, BOX, 2))) == ends


@pytest.mark.parametrize("term", [y / y, 0 * log(y), z - z, tan(3 * x), exp(10**6 * x)], ids=repr)
def test_what_is_undefined_or_unbounded_has_no_span(term):
    assert span(term, BOX, 3) is None


def test_errors_are_rounded_upwards():
    assert span(exact("1/3") * y * y, BOX, 1).high >= fmpq(1, 192)


@pytest.mark.parametrize(("value", "error"), [(3**7_000, 0), (1, 2**40_000)], ids=["long", "wide"])
def test_a_very_long_coefficient_or_error_is_given_up(value, error):
    of_x = models._Models(x, BOX, 1)
    one, huge = (Model(of_x.ring.constant(c), fmpq(e)) for c, e in ((1, 0), (value, error)))
    with pytest.raises(models._Unbounded):
        of_x.product(one, huge)


def test_the_rule_closes_a_goal_only_with_a_margin():
    error = abs(exp(y + x) - exp(x) * (1 + y + y**2 / 2))  # Its greatest value is 0.000711.
    assert premises(Goal(BOX, error <= exact("0.00075")), ["model", 8]) == []
    for false in (error <= exact("0.00071"), error > 0, y / y > 0):
        with pytest.raises(Rejected):
            premises(Goal(BOX, false), ["model", 8])


def test_degrees_and_variables_are_limited():
    def goal(count):
        names = [f"v{n}" for n in range(count)]
        return Goal(dict.fromkeys(names, BOX["x"]), sum(map(variable, names)) > 0)

    assert premises(goal(5), ["model", 1]) == []
    for count, degree in ((6, 1), (1, 0), (1, 9)):
        with pytest.raises(Rejected):
            premises(goal(count), ["model", degree])
