import itertools
import operator

import mpmath
import pytest
from flint import fmpq
from hypothesis import given, settings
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
    named,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval, digits, enclose
from powerproof.verify.kernel.terms import Term, UnknownOperator, variable

x, y = variable("x"), variable("y")


def span(low, high):
    return Interval(BELOW if low is None else fmpq(low), ABOVE if high is None else fmpq(high))


def enclosure(term, bits=64, **ranges):
    return enclose(term, {name: span(*ends) for name, ends in ranges.items()}, bits)[term]


def real(end):
    return end.sign * mpmath.inf if end in (BELOW, ABOVE) else mpmath.mpf(int(end.p)) / int(end.q)


@pytest.mark.parametrize(
    ("term", "of_x", "of_y", "expected"),
    [
        (x + y, (1, 2), (10, None), (11, None)),
        (x - y, (1, 2), (10, 30), (-29, -8)),
        (x - y, (1, 2), (10, None), (None, -8)),
        (-x, (None, 2), (0, 0), (-2, None)),
        (x * y, (2, 3), (5, 7), (10, 21)),
        (x * y, (0, 0), (None, None), (0, 0)),
        (x * y, (0, None), (None, 0), (None, 0)),
        (x * y, (None, -2), (None, -3), (6, None)),
        (x * y, ("1/2", 1), (1, None), ("1/2", None)),
        (x / y, (1, 2), (4, None), (0, "1/2")),
        (x / y, (1, 2), ("1/2", 1), (1, 4)),
        (x / y, (1, 2), (None, "-1/2"), (-4, 0)),
        (abs(x), (-3, 2), (0, 0), (0, 3)),
        (abs(x), (-3, -2), (0, 0), (2, 3)),
        (abs(x), (2, None), (0, 0), (2, None)),
        (x**2, (-3, 2), (0, 0), (0, 9)),
        (x**3, ("-1/3", 2), (0, 0), ("-1/27", 8)),
        (x**3, (None, 2), (0, 0), (None, 8)),
        (x**0, (None, None), (0, 0), (1, 1)),
        (maximum(x, y), (1, 5), (2, 3), (2, 5)),
        (minimum(x, y), (1, 5), (2, 3), (1, 3)),
        (minimum(x, y), (2, 3), (1, 5), (1, 3)),
        (maximum(x, y), (2, 3), (1, 5), (2, 5)),
        (maximum(x, y), (None, None), (None, None), (None, None)),
        (log(x), (1, None), (0, 0), (0, None)),
        (exp(x), (None, 0), (0, 0), (0, 1)),
        (sqrt(x), (0, 4), (0, 0), (0, 2)),
        (erf(x), (None, None), (0, 0), (-1, 1)),
        (sin(x), (1, 5), (0, 0), (-1, 1)),
        (cos(x), (0, None), (0, 0), (-1, 1)),
        (cos(x), (0, 0), (0, 0), (1, 1)),
        (tanh(x), (None, None), (0, 0), (-1, 1)),
        (x**y, (0, 1), ("1/2", 2), (0, 1)),
        (x**y, (0, 0), ("1/2", 2), (0, 0)),
        (x**y, (1, None), (-1, 0), (0, 1)),
        (named("label", x), (1, 2), (0, 0), (1, 2)),
    ],
)
def test_ends_are_exact_where_they_can_be(term, of_x, of_y, expected):
    assert enclosure(term, x=of_x, y=of_y) == span(*expected)


@pytest.mark.parametrize("operation", [operator.mul, operator.add, operator.sub])
def test_every_sign_pattern_gives_the_hull_of_the_corners(operation):
    ranges = list(itertools.combinations_with_replacement([-3, fmpq(-1, 2), 0, fmpq(1, 3), 5], 2))
    for a, b in itertools.product(ranges, repeat=2):
        corners = [operation(u, v) for u in a for v in b]
        assert enclosure(operation(x, y), x=a, y=b) == span(min(corners), max(corners))


@pytest.mark.parametrize(
    ("term", "ends"),
    [
        (1 / x, (0, 1)),
        (1 / x, (-1, 0)),
        (1 / x, (-1, 1)),
        (log(x), (0, 1)),
        (expint(x), (0, 1)),
        (sqrt(x), ("-1/1000", 1)),
        (0 * log(x), (-1, 1)),
        (log(x) ** 0, (-1, 1)),
        (exact(1) / 0, (0, 0)),
        (tan(x), (1, 2)),
        (tan(x), (0, 7)),
        (tan(x + pi / 2), (0, 0)),
        (x**0.7, ("-1/1000", 1)),
        (x**-0.7, (0, 1)),
        (x**x, (0, 1)),
    ],
)
def test_a_term_that_may_be_undefined_has_no_enclosure(term, ends):
    assert enclosure(term, x=ends) is None


@pytest.mark.parametrize(
    "term",
    [
        *(pi, log(x), exp(x), sqrt(x), erf(x), expint(x), x**999, -(x**999)),
        *(sin(x), cos(x), tan(x), atan(x), tanh(x), x**0.7, x**-x),
    ],
)
@pytest.mark.parametrize("at", ["2/7", "9/4", "101/100"])
def test_irrational_values_are_enclosed_tightly(reference, term, at):
    low, high = map(real, enclosure(term, x=(at, at)))
    value = reference(term, x=real(fmpq(at)))
    assert low <= value <= high
    assert high - low <= abs(value) * 1e-14


@pytest.mark.parametrize("wave", [sin, cos])
def test_a_wave_reaches_just_the_peaks_in_its_range(reference, wave):
    for start, width in itertools.product(range(-7, 8), (1, 2, 4)):
        quarters = (k * mpmath.pi / 2 for k in range(-5, 9))
        places = [start, start + width, *(u for u in quarters if start < u < start + width)]
        values = [reference(wave(x), x=mpmath.mpf(u)) for u in places]
        low, high = map(real, enclosure(wave(x), x=(start, start + width)))
        assert 0 <= min(values) - low < 1e-15
        assert 0 <= high - max(values) < 1e-15


def test_the_inverse_tangent_stays_within_a_quarter_turn(reference):
    low, high = map(real, enclosure(atan(x), x=(None, None)))
    assert 0 < high - reference(pi / 2) < 1e-15
    assert 0 < -low - reference(pi / 2) < 1e-15


def test_unbounded_arguments_keep_the_function_s_limits():
    assert enclosure(expint(x), x=(1, None)).low == 0
    assert enclosure(exp(x), x=(0, None)) == span(1, None)
    assert enclosure(sqrt(x), x=(0, None)) == span(0, None)
    assert enclosure(erf(x), x=(100, 200)).high == 1
    assert enclosure(x**0.7, x=(0, "1/2")).high > fmpq(3, 5)


def test_astronomical_values_are_rounded_outwards(reference):
    for base, exponent in itertools.product((2, 3, -2, "1/2", "-1/2", "-1/3"), (999_999, 22_001)):
        low, high = map(real, enclosure(x**exponent, x=(base, base)))
        assert low <= real(fmpq(base)) ** exponent <= high
    assert enclosure(exp(x), x=(0, 10**300)) == span(1, None)
    assert enclosure(exp(x), x=(10**10, 10**10)).high is ABOVE
    assert enclosure(exp(x), x=(10**10, 10**10)).low > 0
    tiny = enclosure(exp(x), x=(-(10**10), -(10**10)))
    assert tiny.low == 0 < tiny.high < fmpq(1, 10**100)


def test_powers_are_exact_while_that_is_cheap():
    assert enclosure(x**20, x=("1/3", "1/3")).low == fmpq(1, 3**20)


def test_long_fractions_are_shortened_outwards():
    third = fmpq(3**400 + 1, 3**401)
    low, high = enclosure(x + 1, x=(third, third))
    assert low < third + 1 < high
    assert max(low.height_bits(), high.height_bits()) < 100


def test_infinities_are_ordered_around_the_rationals():
    line = [BELOW, fmpq(-1), fmpq(2), ABOVE]
    for (i, a), (j, b) in itertools.product(enumerate(line), repeat=2):
        assert (a < b, a <= b, a > b, a >= b) == (i < j, i <= j, i > j, i >= j)
    assert str(Interval(BELOW, ABOVE)) == "Interval(low=-inf, high=inf)"


@settings(max_examples=100)
@given(st.data())
def test_enclosures_hold_the_value_at_every_point(reference, random_terms, data):
    term = data.draw(random_terms)
    numbers = st.sampled_from([fmpq(n, 6) for n in (-30, -6, -1, 0, 1, 2, 6, 9, 50)])
    box, point = {}, {}
    for name in "xy":
        low, middle, high = sorted(data.draw(st.tuples(numbers, numbers, numbers)))
        box[name] = Interval(low, ABOVE if data.draw(st.booleans()) else high)
        point[name] = real(middle)
    interval, value = enclose(term, box, 64)[term], reference(term, **point)
    if interval and value is not None:
        slack = (1 + abs(value)) * mpmath.mpf(10) ** -90
        assert real(interval.low) - slack <= value <= real(interval.high) + slack


def test_only_the_digits_that_hold_throughout_are_shown():
    assert digits(Interval(fmpq(123450, 10**5), fmpq(123451, 10**5))) == "1.2345"
    assert digits(Interval(fmpq(0), ABOVE)) == "?"


@pytest.mark.parametrize("arguments", [0, 1])
def test_an_unknown_operator_is_refused(arguments):
    with pytest.raises(UnknownOperator):
        enclose(Term("gamma", *[pi] * arguments), {}, 64)
