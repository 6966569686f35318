"""Bounds in a tail are compared with values there, and with growth worked out by hand."""

from math import exp as e
from math import inf
from math import log as ln

import mpmath
import pytest
from flint import arb, ctx, fmpq

from powerproof.verify import exp, expint, log, maximum, minimum, named, sin, sqrt
from powerproof.verify.kernel.averages.growth import Growth, Tail, point
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.terms import apply, variable

u, c = variable("x"), variable("y")
TAIL = Tail(fmpq(4))
BOX = {"y": Interval(fmpq(0), fmpq(2))}
FAR, NEAR = Growth(point(1), fmpq(1)), Growth(point(1), rate=point(-1))
"""u = L, and u = exp(-L)."""


def bounds(term, seed):
    return TAIL.bounds(term, BOX, u, seed)[term]


def floats(interval):
    return [inf if end is ABOVE else -inf if end is BELOW else float(end) for end in interval]


GROWTH = [
    # A term, u's growth, and then the term's size, power and rate.
    (abs(named("h", -3 * u**2)), FAR, (3, 3), 2, (0, 0)),
    (2 / u, NEAR, (2, 2), 0, (1, 1)),
    (u / (-2 * u**3), FAR, (-0.5, -0.5), -2, (0, 0)),
    (sqrt(4 * u), FAR, (2, 2), 0.5, (0, 0)),
    (sqrt(c * u), FAR, (0, 2**0.5), 0.5, (0, 0)),
    (u + 2, FAR, (1, 1.5), 1, (0, 0)),
    (2 - u, FAR, (-1, -0.5), 1, (0, 0)),
    (u - u**2, NEAR, (1 - e(-4), 1), 0, (-1, -1)),
    (1 + u, NEAR, (1, 1 + e(-4)), 0, (0, 0)),
    (sin(0 * c) + u, NEAR, (1, 1), 0, (-1, -1)),
    (maximum(u, 8), FAR, (1, 2), 1, (0, 0)),
    (minimum(u, 8), FAR, (4, 8), 0, (0, 0)),
    (minimum(c * u, 8), FAR, (0, 8), 0, (0, 0)),
    (exp(c * u), FAR, (1, 1), 0, (0, 2)),
    (exp(c * u) + exp(u), FAR, (0, 1 + e(-4)), 0, (2, 2)),
    (exp(-(u**2)), FAR, (1, 1), 0, (-inf, -4)),
    (exp(sqrt(u)), FAR, (1, 1), 0, (0, 0.5)),
    (log(u), NEAR, (-1, -1), 1, (0, 0)),
    (log(3 * u**2), FAR, (0, ln(48) / 4), 1, (0, 0)),
    (apply("rpow", u, c - 1), NEAR, (1, 1), 0, (-1, 1)),
    (expint((4 + c) * u), FAR, (0, 0.5), -0.5, (-6, -4)),
    (expint(u), NEAR, (0, 1), 0, (0.5 - e(-4) / 4, 0.5)),
    (u * sin(u), FAR, (-1, 1), 1, (0, 0)),
    (u * exp(-u / 8), FAR, (1, 1), 1, (-1 / 8, -1 / 8)),
]


@pytest.mark.parametrize(("term", "seed", "size", "power", "rate"), GROWTH, ids=range(len(GROWTH)))
def test_growth_is_right_and_sharp(term, seed, size, power, rate, reference):
    growth, values = bounds(term, seed)
    found = [*floats(growth.size), float(growth.power), *floats(growth.rate)]
    assert found == pytest.approx([*size, power, *rate], abs=1e-12)
    low, high = floats(values)
    for length in map(mpmath.mpf, (4, 8, 9)):
        for y in (0, 2):
            value = reference(term, x=length if seed is FAR else mpmath.exp(-length), y=y)
            assert low - 1e-12 <= value <= high + 1e-12


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (u * exp(-u / 8), (0, 8 / e(1))),
        (exp(u / 8) / u, (e(1) / 8, inf)),
        (1 / u, (0, 1 / 4)),
        (u + 2, (6, inf)),
        (exp(u**2) + exp(c * u**2), (e(16) + 1, inf)),
    ],
    ids=range(5),
)
def test_the_range_of_values(term, expected):
    assert floats(bounds(term, FAR).values) == pytest.approx(expected)


@pytest.mark.parametrize(
    "term",
    [
        1 / (c * u),
        sqrt((c - 1) * u),
        log(c * u),
        apply("rpow", c * u, -c),
        expint(c * u),
        1 + log(5 - u),
    ],
    ids=range(6),
)
def test_a_term_that_may_be_undefined_has_no_bounds(term):
    assert bounds(term, FAR) is None


@pytest.mark.parametrize(
    ("power", "rate", "bound"),
    [
        (0, 0, 2 * e(-4)),
        (0, -1, 2 * e(-8)),
        (0, fmpq(1, 2), 4 * e(-2)),
        (3, 0, 2 * 6**3 * e(-3) * e(-2)),
    ],
)
def test_what_a_tail_adds(power, rate, bound):
    found = floats(TAIL.integral(Growth(point(-3), fmpq(power), Interval(fmpq(-9), fmpq(rate)))))
    assert found == pytest.approx([-3 * bound, 0])
    decay = 1 - float(rate)
    assert bound >= mpmath.gammainc(power + 1, 4 * decay) / decay ** (power + 1)


def test_bounds_are_rounded_outwards():
    with ctx.workprec(256):
        assert TAIL.values(NEAR).high > arb(-4).exp()


def test_a_tail_that_may_diverge_adds_nothing_finite():
    assert TAIL.integral(Growth(point(1), fmpq(-1), Interval(fmpq(0), fmpq(1)))) is None
    assert TAIL.integral(Growth(Interval(fmpq(0), ABOVE))) is None
