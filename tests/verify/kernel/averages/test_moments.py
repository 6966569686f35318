"""A moment that is finite should be seen to be, and one that is infinite must never be."""

from fractions import Fraction
from itertools import product
from math import inf

import pytest

from powerproof.verify import (
    atan,
    cos,
    exact,
    exp,
    expectation,
    expint,
    exponential,
    log,
    maximum,
    minimum,
    named,
    normal,
    probability,
    sqrt,
    tan,
)
from powerproof.verify.kernel.averages.moments import Moments, slope_of
from powerproof.verify.kernel.terms import apply, substitute, variable
from powerproof.verify.kernel.truth import truth_on

u, c = variable("u"), variable("c")
SMALL, LARGE = exact("1e-6"), exact(1000)
POINTS = {
    "exponential": [SMALL, exact(1), LARGE],
    "uniform": [SMALL, exact("1/2"), 1 - SMALL],
    "normal": [-LARGE, -SMALL, exact(1), LARGE],
}


def seems_finite(term, law="exponential", order=1, at=1):
    moments = Moments("u", law)
    condition = moments.finite(term, order if abs(order) == inf else Fraction(order))
    rows = product(*(POINTS[each] for each in moments.laws.values()))
    points = (dict(zip(moments.laws, row, strict=True)) | {"c": exact(at)} for row in rows)
    return all(truth_on(substitute(condition, point), {}) for point in points)


def mean(f, law=None):
    return expectation(f, law or exponential(1))


FINITE = [
    u**9,
    (1 / u) ** 0,
    1 / sqrt(u),
    u ** exact("-0.9"),
    apply("rpow", 1 / u, exact(0)),
    u**c,
    (1 / (1 + u)) ** (c - 2),
    abs(-named("h", log(u))) ** 5,
    log(1 + 1 / u),
    expint(u) ** 3,
    expint(u),
    atan(1 / u),
    sqrt(abs(u - c)),
    apply("rpow", exact(1), u),
    1 / apply("rpow", exact(1), u),
    1 / (c + u),
    1 / (-c - u),
    1 / (c - (-u)),
    1 / (u + 1 / u),
    1 / maximum(u, c),
    1 / minimum(sqrt(u), c),
    minimum(1 / u, c),
    maximum(c - 1 / u, 0),
    tan(1 / (2 + u)),
    1 / tan(1 + 1 / (2 + u)),
    u * exp(u / 2),
    exp(u / 2) * u,
    exp(u / 2) / (1 + u),
    exp(-u) * exp(u / 2),
    exp(c - c * u) / sqrt(u),
    exp(-1 / u),
    exp(-(u**2)),
    exp(c + -(u**2)),
    exp(u / 2 - u**2),
    exp(-(u**2) * c / 2 + log(u)),
    exp(c * log(u)),
    exp(log(u) * -exact("1/2")),
    exp(-log(u) / 2),
    exp(-2 * -log(u)),
    1 / exp(u**2),
    log(1 + exp(9 * u)),
    probability(lambda h: h > 1 / u, exponential(1)),
    mean(lambda h: 1 / sqrt(h * u)),
    mean(lambda h: exp(h / 2) * exp(u / 2)),
    mean(lambda h: exp(h / 2 + u / 2)),
    mean(lambda h: exp(9 * h), normal(u / 10, 1)),
]
INFINITE = [
    1 / u,
    (1 / sqrt(u)) ** 2,
    sqrt(1 / u**2),
    u ** exact("-1.1"),
    u ** (c - 2),
    (1 / u) ** c,
    u**u,
    (1 / sqrt(u)) * (2 / sqrt(u)),
    (1 / u) * c,
    c * (1 / u),
    u + 1 / u,
    1 / u - u,
    1 / (u - c),
    1 / (u + -c),
    1 / (-u + c),
    1 / (u + (c - 1)),
    1 / (u + u**2),
    maximum(1 / u, c),
    minimum(c, -1 / u),
    1 / minimum(u, c),
    1 / log(u),
    1 / cos(u),
    1 / expint(u),
    tan(u),
    log(exp(1 / u)),
    log(exp(-1 / u)),
    expint(exp(-1 / u)),
    exp(u),
    exp(c * u),
    exp(u * c),
    exp(u / c + 1),
    exp(u / 2) ** 2,
    exp(u / 2) * exp(c * u / 2),
    1 / exp(-u),
    exp(u**2 / 9),
    1 / exp(-(u**2)),
    exp(1 / u),
    exp(c - -(u**2)),
    exp(u**2 - c),
    exp(-log(u)),
    exp(log(u) * -c),
    exp(-2 * log(sqrt(u))),
    exp(-log(sqrt(u)) / (c / 2)),
    exp(-log(sqrt(u)) * (2 * c)),
    exp(log(u) * u),
    1 / probability(lambda h: h < u, exponential(1)),
    mean(lambda h: h / u),
    mean(lambda h: u / h),
    1 / mean(lambda h: h * u),
    mean(lambda h: exp(h * u), normal(0, 1)),
    mean(lambda h: h / sqrt(u)) ** 2,
    sqrt(mean(lambda h: u / h)),
]


@pytest.mark.parametrize("term", FINITE, ids=range(len(FINITE)))
def test_a_finite_mean_is_seen(term):
    assert seems_finite(term)


@pytest.mark.parametrize("term", INFINITE, ids=range(len(INFINITE)))
def test_an_infinite_mean_is_not_taken_for_finite(term):
    assert not seems_finite(term)


@pytest.mark.parametrize(
    ("term", "law", "order", "at", "finite"),
    [
        (exp(9 * u), "uniform", 1, 1, True),
        (exp(9 * u), "normal", inf, 1, True),
        (exp(c * u), "exponential", inf, 0, True),
        (exp(c * u), "exponential", inf, "1/100", False),
        (exp(c * u), "exponential", -inf, 1, True),
        (exp(c * u), "exponential", -2, "-1/2", False),
        (exp(c * u**2), "normal", 1, "0.49", True),
        (exp(c * u**2), "normal", 1, "1/2", False),
        (exp(c * u**2), "normal", inf, "1/100", False),
        (exp(c * u**2), "normal", -1, "-1/2", False),
        (exp(c * u**2), "exponential", -1, 0, True),
        (exp(c * u**2), "exponential", 1, 0, True),
        (exp(c * (u**2 - 1)), "exponential", 1, 0, True),
        (exp(c * u**3), "normal", 1, "1/100", False),
        (exp((c * u + 1) * (2 * u - 1)), "normal", 1, "0.24", True),
        (exp((c * u + 1) * (2 * u - 1)), "normal", 1, "1/4", False),
        (exp(u * abs(u) / 9), "normal", 9, 1, False),
        (u**c, "exponential", 1, 0, True),
        ((1 / u) ** c, "exponential", 1, 0, True),
        (u**c, "exponential", -1, 1, False),
        (1 / (c + u), "exponential", 1, 0, False),
        (1 / (sqrt(u) + c), "exponential", 1, 0, True),
        (1 / (c + sqrt(u)), "exponential", 1, 0, True),
        (1 / (-sqrt(u) - c), "exponential", 1, 0, True),
        (1 / (-c - sqrt(u)), "exponential", 1, 0, True),
        (1 / (c + u), "normal", 1, 1, False),
        (1 / u, "normal", 0, 1, True),
        (c, "normal", -1, 0, False),
    ],
    ids=range(28),
)
def test_moments_at_the_edge(term, law, order, at, finite):
    assert seems_finite(term, law, order, at) == finite


@pytest.mark.parametrize(
    ("term", "slope"),
    [(c, 0), (-u, -1), (c - 2 * u + u * 5, 3), (2 * (3 * u + c) / 4, "3/2"), (u * u, None)]
    + [(term, None) for term in (c / u, (u + 1) * u, abs(u) + u, u - abs(u))],
    ids=range(9),
)
def test_only_a_linear_term_has_a_slope(term, slope):
    assert slope_of(term, "u") is (slope if slope is None else exact(slope))
