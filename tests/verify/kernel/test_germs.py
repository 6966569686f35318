"""Germs against mpmath: their powers, their bounds, and their exact coefficients."""

import mpmath
import pytest
from flint import arb, ctx, fmpq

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
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.germs import Expansion, NoGerm, expanding
from powerproof.verify.kernel.intervals import ABOVE, Interval
from powerproof.verify.kernel.terms import Term, variable

x, y, z = map(variable, "xyz")
BOX = {"y": Interval(fmpq(1), fmpq(2)), "z": Interval(fmpq(1), ABOVE)}
THIRD, TINY = exact("1/3"), exact("1e-60")
HIDDEN_ZERO = log(6) - log(2) - log(3)


@pytest.fixture(autouse=True)
def short_series():
    with expanding(8, 128):
        yield


def expansion(centre=0, side=1, root=1, reach="1/16"):
    return Expansion(BOX, "x", exact(centre), side, root, fmpq(reach))


def holds(ball, value):
    return ball.overlaps(arb(mpmath.nstr(value, 50), mpmath.nstr(abs(value) * 1e-30, 3)))


SMOOTH = [
    (x, {}, 1),
    (x, {"side": -1, "root": 2, "reach": "1/256"}, 2),
    (x - 3, {"centre": 3, "side": -1}, 1),
    (-(x**3) * (2 + x), {}, 3),
    (x**2 + 1 / x, {}, -1),
    (1 / x - x**2, {}, -1),
    (exp(x) - 1 - x, {}, 2),
    (log(x) - x + 1, {"centre": 1}, 2),
    (sin(x) / x - cos(x), {}, 2),
    (sin(x), {"centre": pi}, 1),
    (tan(x), {"centre": pi / 2, "side": -1}, -1),
    (tanh(x) - x, {}, 3),
    (atan(x) - x, {}, 3),
    (erf(x) * sqrt(pi) - 2 * x, {}, 3),
    (expint(3 * x) - expint(3) + (x - 1) / exp(3), {"centre": 1}, 2),
    (expint(x**2), {"centre": 3}, 0),
    (sqrt(4 + x) - 2 - x / 4, {}, 2),
    (sqrt(x**2 + x**3), {}, 1),
    (sqrt(1 / x), {"root": 2, "reach": "1/256"}, -1),
    (x ** (2 * THIRD), {"root": 3, "reach": "1/4096"}, 2),
    ((1 + x) ** (1 / x) - exp(1), {}, 1),
    (exp((exp(x) - 1) / x) - exp(1), {}, 1),
    (1 / (1 - x) - 1 - x - x**2, {}, 3),
    ((1 + x) * (2 + x) - 2 - 3 * x, {}, 2),
    (abs(x) - x, {"side": -1}, 1),
    (abs(sin(x)) + x, {}, 1),
    (maximum(x, x**2), {}, 1),
    (minimum(x, x**2), {}, 2),
    (named("R", x**2) + derivative(x**4, x), {}, 2),
    (atan(1 / x) - pi / 2, {}, 1),
    (atan(1 / x) + pi / 2, {"side": -1}, 1),
    (exp(x * y) - 1, {}, 1),
    (HIDDEN_ZERO + x, {}, 1),
    (x / 1000 + x**2, {}, 1),
]
ROUGH = [
    (x * log(x), {}),
    (log(3 / x**2), {"reach": "1/4"}),
    (sqrt(x) * log(x), {"root": 2}),
    (sin(1 / x), {}),
    (x * cos(1 / x**2), {}),
    (exp(-1 / x), {}),
    (exp(-(2 - x) / x**2), {"reach": "1/2"}),
    (expint(1 / x), {"reach": "1/2"}),
    (erf(1 / x), {"reach": "1/2"}),
    (erf(1 / x), {"side": -1, "reach": "1/2"}),
    (tanh(1 / x), {"reach": "1/2"}),
    (tanh(-1 / x), {"reach": "1/2"}),
    (abs(x - exact("1/20")), {}),
    (abs(x * (y - 1.5)), {}),
]


@pytest.mark.parametrize(
    ("term", "where"), [case[:2] for case in SMOOTH + ROUGH], ids=lambda value: repr(value)[:40]
)
def test_a_germ_bounds_its_term_on_the_whole_range(reference, term, where):
    near = expansion(**where)
    germ = near.bounded(near.without_zero(near.of(term)))
    centre, root = reference(exact(where.get("centre", 0))), where.get("root", 1)
    radius = mpmath.root(reference(exact(where.get("reach", "1/16"))), root)
    assert germ.throughout[0].is_finite()
    for t in (radius, radius * 0.7, radius / 4):
        at = {"x": centre + where.get("side", 1) * t**root, "y": mpmath.mpf(2)}
        if (value := reference(term, **at)) is not None:
            value /= t**germ.power
            assert holds(germ.throughout[0], value)
            assert abs(reference(germ.term, **at | {"x": t}) - value) < 1e-100


@pytest.mark.parametrize(("term", "where", "power"), SMOOTH, ids=lambda value: repr(value)[:40])
def test_a_smooth_germ_has_its_order_and_coefficients(reference, term, where, power):
    near = expansion(**where)
    sign, germ = near.signed(near.of(term))
    assert germ.power == power
    t, at = mpmath.mpf(10) ** -15, {"y": mpmath.mpf(2)}
    rest = reference(germ.term, x=t, **at)
    assert mpmath.sign(rest) == sign
    for k in range(3):
        coefficient = reference(near.coefficient(germ.term, k), **at)
        assert abs(rest - coefficient) < 1e-12
        assert holds(germ.at_zero[k] + arb(0, 1e-100), coefficient)
        assert holds(germ.throughout[k] + arb(0, 1e-100), coefficient)
        rest = (rest - coefficient) / t


@pytest.mark.parametrize(("term", "where"), ROUGH, ids=lambda value: repr(value)[:40])
def test_a_mere_bound_claims_no_slope(term, where):
    germ = expansion(**where).of(term)
    assert germ.at_zero.prec == germ.throughout.prec == 1


@pytest.mark.parametrize(
    ("term", "where"),
    [
        (sqrt(x), {}),
        (sqrt(x), {"side": -1, "root": 2}),
        (sqrt(x - x), {}),
        (x**THIRD, {"root": 2}),
        (x**x, {}),
        (x**y, {}),
        ((x - 1) ** THIRD, {}),
        (log(x), {"side": -1}),
        (log(x - 1), {}),
        (log(x), {"reach": "1/2"}),
        (log(x), {"reach": 0}),
        (expint(x), {}),
        (expint(x - 1), {}),
        (expint(-1 / x), {}),
        (exp(1 / x), {}),
        (exp(1 / x), {"reach": 0}),
        (sin(1 / x), {"reach": 0}),
        (1 / (x - x), {}),
        (1 / (x - exact("1/16")), {}),
        (1 / (x - TINY), {}),
        (1 / (x * (y - 1)), {}),
        (1 / exp(-1 / x), {"reach": 0}),
        (tan(25.2 * x), {}),
        (x + log(y - 1), {}),
        (x * z, {}),
        pytest.param(Term("gamma", x), {}, id="an unknown operator"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_may_be_undefined_or_is_no_series_has_no_germ(term, where):
    with pytest.raises(NoGerm):
        expansion(**where).of(term)


@pytest.mark.parametrize(
    ("term", "limit"),
    [
        (exp(-1 / x) / x**5, 0),
        (expint(1 / x), 0),
        (erf(1 / x), 1),
        (erf(-1 / x), -1),
        (tanh(1 / x), 1),
        (tanh(-1 / x), -1),
        (sin(3 * x) / x, 3),
    ],
    ids=repr,
)
def test_a_limit_leaves_out_what_falls_faster_than_any_power(term, limit):
    near = expansion(reach=0)
    germ = near.without_zero(near.of(term))
    assert germ.power == 0
    assert near.coefficient(germ.term, 0) is exact(limit)


def test_mere_bounds_are_close():
    def bound(term):
        return expansion().of(term).throughout[0]

    assert bound(exp(-1 / x)) < 2e-7
    assert bound(x * log(x)) < 1e-6
    assert bound(sin(1 / x)) < 1.001


def test_only_an_identity_counts_as_zero():
    near = expansion()
    assert near.without_zero(near.of(sin(x) ** 2 + cos(x) ** 2 - 1)).term is exact(0)
    blurred = pi + TINY - pi
    for almost in (exp(x) - exp(x) + x**20, blurred + x, blurred + x**2, x * (y - 1)):
        with pytest.raises(NoGerm):
            near.signed(near.of(almost))


def test_the_length_of_series_is_put_back():
    with expanding(30, 64):
        assert (ctx.cap, ctx.prec) == (30, 64)
    assert (ctx.cap, ctx.prec) == (8, 128)
