import itertools

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.verify import (
    atan,
    cos,
    derivative,
    erf,
    exact,
    exp,
    expectation,
    expint,
    exponential,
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
from powerproof.verify.kernel.algebra import normal_form, vanishes
from powerproof.verify.kernel.terms import Term, UnknownOperator, variable

x, y = variable("x"), variable("y")

ZERO, TINY = log(6) - log(2) - log(3), exact("1e-100")
THIRD = exact("1/3")

IDENTITIES = [
    ((x + y) ** 3, x**3 + 3 * x**2 * y + 3 * x * y**2 + y**3),
    (1 / x - 1 / (x * y), (y - 1) / (x * y)),
    (-x / (2 * y), x / (-2 * y)),
    ((x / y) ** 5, x**5 / y**5),
    (x**0, exact(1)),
    (named("label", x), x),
    (derivative(x**3, x), 3 * x**2),
    (log(1 + x / y), log(x + y) - log(y)),
    (log(12 * x**3), 2 * log(2) + log(3) + 3 * log(x)),
    (log(exact("3/4")), log(3) - 2 * log(2)),
    (log(exp(x / y)), x / y),
    (log(exp(x / 2 + 100 * y)), x / 2 + 100 * y),
    (exp(x + y), exp(x) * exp(y)),
    (exp(-2 * x), 1 / exp(x) ** 2),
    (exp(x / 2) ** 3, exp(3 * x / 2)),
    (exp(100 * x) * exp(-100 * x), exact(1)),
    (exp(2 * log(3) - log(2)), exact("9/2")),
    (exp(sqrt(log(9)) ** 2), exact(9)),
    (sqrt(8), 2 * sqrt(2)),
    (sqrt(exact("1/9")), exact("1/3")),
    (sqrt(4 * x) ** 3, 8 * x * sqrt(x)),
    (sqrt(1 + sqrt(x)) ** 4, 1 + 2 * sqrt(x) + x),
    (sqrt(x - x), exact(0)),
    (sqrt(x / y), sqrt(2 * x / (2 * y))),
    (abs(x - y), abs(y - x)),
    (abs(x) ** 2, x**2),
    (abs(log(2) - 1), 1 - log(2)),
    (abs(pi - 3), pi - 3),
    (abs(log(6) - log(2) - log(3)), exact(0)),
    (maximum(x, y) + minimum(x, y), x + y),
    (maximum(x, 0) - minimum(x, 0), abs(x)),
    (maximum(log(2), 1), exact(1)),
    (minimum(log(2), 1), log(2)),
    (erf(-x), -erf(x)),
    (erf(x - x), exact(0)),
    (expint(x + x), expint(2 * x)),
    (exp(x / 2) * exp(x / 3), exp(5 * x / 6)),
    (exp(-100 * x) * exp(100 * x + y), exp(y)),
    (exp(log(x) / 2), sqrt(x)),
    (exp(log(1 + x) * 3), (1 + x) ** 3),
    (sqrt(exp(2 * x) / exp(y)), exp(x - y / 2)),
    (sqrt(1 / x) * sqrt(x), exact(1)),
    (sqrt(-1 / x) * sqrt(-x), exact(1)),
    (sqrt(4 / pi**2), 2 / pi),
    (sqrt(pi**3), pi * sqrt(pi)),
    (log(sqrt(x / y)), log(x / y) / 2),
    ((x / y) ** THIRD * (x / y) ** (2 * THIRD), x / y),
    (x**THIRD * sqrt(x), x ** exact("5/6")),
    ((8 * x) ** -THIRD, 1 / (2 * x**THIRD)),
    ((x - x) ** y, exact(0)),
    (x**y * log(x), exp(y * log(x)) * log(x)),
    ((1 / x) ** y, exp(-y * log(1 / (1 / x)))),
    (log((x + y) ** (2 * y)), 2 * y * log(x + y + x - x)),
    (log(x**y * x**y), 2 * y * log(2 * x / 2)),
    (sin(x + y), sin(x) * cos(y) + cos(x) * sin(y)),
    (cos(2 * x - y), cos(2 * x) * cos(y) + sin(2 * x) * sin(y)),
    (sin(x), 2 * sin(x / 2) * cos(x / 2)),
    (sin(-100 * x), -sin(100 * x)),
    (1 + tan(x) ** 2, 1 / cos(x) ** 2),
    (sin(x + pi / 2), cos(x)),
    (cos(x + 3 * pi), -cos(x)),
    (sin(pi / 6), exact("1/2")),
    (cos(-3 * pi / 4), -sqrt(2) / 2),
    (tan(atan(x)), x),
    (cos(2 * atan(-x)), (1 - x**2) / (1 + x**2)),
    (atan(-x), -atan(x)),
    (atan(0), exact(0)),
    (atan(1), pi / 4),
    (atan(-sqrt(3)), -pi / 3),
    (tanh(x), 1 - 2 / (exp(2 * x) + 1)),
]

DIFFERENT = [
    (sqrt(x**2), x),
    (abs(x), x),
    (abs(x), -x),
    (sqrt(-x), sqrt(x)),
    (sqrt(x * y), sqrt(x) * y),
    (sqrt(x / y), sqrt(x)),
    (log(x + y), log(x) + log(y)),
    (log(2 * exp(x) + 1), x),
    (log(x**2), log(x) ** 2),
    (exp(x / y), exp(x)),
    (exp(log(2) / x), exact(2)),
    (exp(log(2) / 2), exact(2)),
    (exp(log(2) ** 2), exact(2)),
    (exp(x * log(2)), exact(2)),
    (exp(x), expint(x)),
    (erf(x), erf(-x)),
    (erf(x), erf(2 * x)),
    (expint(x), expint(y)),
    (maximum(x, y), minimum(x, y)),
    (abs(ZERO - TINY), ZERO - TINY),
    (abs(ZERO + TINY), -ZERO - TINY),
    (pi, exact("22/7")),
    (sqrt(pi**2 * x**2), pi * x),
    (sqrt(x**2) * pi, x * pi),
    (sqrt((pi - 4) ** 2), pi - 4),
    (sqrt(exp(x) ** 2 * y**2), exp(x) * y),
    (exp(log(x**2) / 2), x),
    ((x**2) ** y, x**y),
    (x**y, exp(y * log(abs(x) + 1))),
    (x ** (y + THIRD), x**THIRD),
    (sin(x), sqrt(1 - cos(x) ** 2)),
    (sin(pi / 5), sin(pi / 6)),
    (sin(pi / 5) ** 2, exact(1)),
    (sin(pi * x), exact(0)),
    (sin(atan(x) / 2), exact(0)),
    (atan(tan(x)), x),
    (log(x * y) + exp(x * y), log(x * y) + x * y),
    (exp(67 * x / 100), exp(-67 * x / 100)),
    (atan(1 + TINY), pi / 4),
    (atan(1 - TINY), pi / 4),
    (atan(x) + atan(1 / x), pi / 2),
    (x, y),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES, ids=repr)
def test_identities_are_recognised_and_near_misses_are_not(left, right):
    assert vanishes(left - right)
    assert not vanishes(left - right - exact("1e-50"))
    assert not vanishes(left + 1 - 2 * (right + 1))


@pytest.mark.parametrize(("left", "right"), DIFFERENT, ids=repr)
def test_different_functions_are_not_equated(left, right):
    assert not vanishes(left - right)


@pytest.mark.parametrize(
    "term",
    [
        x / (y - y),
        log(x - x),
        (x + y + pi + 1) ** 5_000 - 1,
        log(x**150 + 1),
        sum(variable(f"v{n}") for n in range(450)),
    ],
    ids=range(5),
)
def test_what_is_never_defined_or_too_large_is_given_up(term):
    assert not vanishes(term)


@pytest.mark.parametrize(
    "term", [exact(3) ** 100_000, log(exact(7**2_000)), x**2_500], ids=range(3)
)
def test_even_an_identity_is_given_up_past_the_limits(term):
    assert not vanishes(term - term)


@pytest.mark.parametrize("twelfths", range(-13, 26, 2))
def test_round_angles_have_their_values(reference, twelfths):
    angle = twelfths * pi / 12
    near = (sqrt(6) + sqrt(2)) / 4, (sqrt(6) - sqrt(2)) / 4, sqrt(2) / 2
    for wave, value in itertools.product((sin, cos), (*near, *(-each for each in near))):
        assert vanishes(wave(angle) - value) == (abs(reference(wave(angle) - value)) < 1e-50)


def test_a_power_of_what_may_be_zero_has_no_log():
    assert [op for op, _ in normal_form(x**y)[0].meanings] == ["var", "var", "rpow"]


def test_given_zeros_are_used_above_and_below_the_line():
    assert vanishes(1 / (x**2 + 1) - 1 / (y + 1), (x**2 - y,))
    assert not vanishes(x - y, (x**2 - y,))


def test_an_expectation_equals_only_itself():
    first, second = (expectation(lambda h, a=a: log(1 + a * h), exponential(1)) for a in (x, y))
    assert vanishes(first + first - 2 * first)
    assert not vanishes(first - second)


@settings(max_examples=60)
@given(st.data())
def test_what_vanishes_is_zero_wherever_it_is_defined(reference, random_terms, data):
    a, b = data.draw(random_terms), data.draw(random_terms)
    tempting = [
        a - b,
        sqrt(a**2) - a,
        sqrt(a * b) - sqrt(abs(a)) * sqrt(abs(b)),
        log(a * b) - log(abs(a)) - log(abs(b)),
        exp(log(a**2) / 2) - a,
        maximum(a, b) - a,
        log(exp(a) * b**2) - a - log(b**2),
        abs(a * b) - abs(a) * b,
    ]
    for term in filter(vanishes, tempting):
        for u, v in ((0.3, 1.7), (-1.1, 0.4), (2.5, -0.6), (-0.2, -3.0)):
            value = reference(term, x=mpmath.mpf(u), y=mpmath.mpf(v))
            assert value is None or abs(value) < 1e-40


@pytest.mark.parametrize("arguments", [0, 1])
def test_an_unknown_operator_is_refused(arguments):
    with pytest.raises(UnknownOperator):
        vanishes(Term("gamma", *[variable("x")] * arguments))
