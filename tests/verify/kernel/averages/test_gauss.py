"""The quadrature of one interval, against SciPy."""

import math

import pytest
from flint import ctx, fmpq
from scipy import integrate, special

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
    minimum,
    named,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.averages.gauss import integral
from powerproof.verify.kernel.intervals import ABOVE, Interval
from powerproof.verify.kernel.terms import variable

u, c = variable("u"), variable("c")


def ball(term, low=2, high=3, points=12, c=(0, 0)):
    box = {"u": Interval(fmpq(low), fmpq(high)), "c": Interval(fmpq(c[0]), c[1] + fmpq(0))}
    with ctx.workprec(128):
        return integral(term, u, box, points)


SMOOTH = [
    (named("f", u**3) * (5 - u) / -u, lambda x: x**2 * (x - 5)),
    (exp(u) + erf(u) + log(u), lambda x: math.exp(x) + math.erf(x) + math.log(x)),
    (sin(u) - cos(u) * sqrt(u), lambda x: math.sin(x) - math.cos(x) * math.sqrt(x)),
    (tan(u / 4) + tanh(u), lambda x: math.tan(x / 4) + math.tanh(x)),
    (atan(2 * u - 2) + atan(u / 2 - 1), lambda x: math.atan(2 * x - 2) + math.atan(x / 2 - 1)),
    (u**u + expint(u / 2), lambda x: x**x + special.exp1(x / 2)),
    (abs(u - 2) + 3 * abs(u - 3), lambda x: x - 2 + 3 * (3 - x)),
    (maximum(u, 2) + 3 * maximum(u, 3), lambda x: x + 9),
    (minimum(u, 2) + 3 * minimum(u, 3), lambda x: 2 + 3 * x),
    (maximum(2, u) + derivative(u**2, u), lambda x: 3 * x),
    (sqrt(c * u) + u, lambda x: x),
]


@pytest.mark.parametrize(("term", "function"), SMOOTH, ids=range(len(SMOOTH)))
def test_an_analytic_term_is_integrated_closely(term, function):
    found = ball(term)
    assert float(found.mid()) == pytest.approx(integrate.quad(function, 2, 3)[0], rel=1e-12)
    assert found.rad() < 1e-10


@pytest.mark.parametrize(
    "term",
    [
        abs(2 * u - 5),
        maximum(2 * u, 5),
        minimum(u, 5 - u),
        *(f(u - exact("1.9")) for f in (log, sqrt, expint, lambda t: 1 / t, lambda t: t**u)),
        atan(2 * u - 5),
        tanh(9 * (2 * u - 5)),
    ],
    ids=range(10),
)
def test_a_kink_or_a_singularity_nearby_gives_no_bound(term):
    assert not ball(term).is_finite()


@pytest.mark.parametrize("points", [1, 2, 3])
def test_the_error_bound_is_that_of_the_theorem(points):
    found = ball(u**8, -1, 1, points)
    assert found.contains(fmpq(2, 9))
    corner = math.hypot(17 / 8, 15 / 8)
    expected = 64 / 15 * corner * 16 ** (1 - points) / 15
    odd = ball(u, -1, 1, points)
    assert [float(odd.mid()), float(odd.rad())] == pytest.approx([0, expected])


def test_the_bound_on_e1_holds_off_the_real_line():
    expected = 64 / 225 * math.sqrt(2) * special.exp1(4 - 17 / 8)
    assert float(ball(expint(u), 3, 5, points=1).rad()) == pytest.approx(expected, rel=1e-5)


def test_a_parameter_may_be_anywhere_in_its_range():
    found = ball(c * u, 0, 2, c=(1, 2))
    assert all(map(found.contains, (2, 4)))
    assert not ball(c * u, c=(1, ABOVE)).is_finite()
