"""An average binds its variable, and keeps its meaning when it is stored or substituted into."""

import pytest

from powerproof.verify import (
    derivative,
    expectation,
    exponential,
    log,
    named,
    normal,
    probability,
    uniform,
)
from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.averages.nodes import MAX_SIZE, as_stated, average, opened
from powerproof.verify.kernel.carrying import read_node, rows_of
from powerproof.verify.kernel.encoding import Rejected, decode, encode
from powerproof.verify.kernel.indices import over
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import defined, substitute, variable

x, y, EXP = variable("x"), variable("y"), exponential(1)
NESTED = expectation(
    lambda h: probability(lambda h, g=h: (h < g * x) | ~(h > 1), normal(h, y)), uniform(0, x)
)


def test_the_random_variable_is_bound_even_if_it_shares_a_name():
    node = average(x * y, "x", exponential(x))
    assert node.free == {"x", "y"}
    assert opened(substitute(node, {"y": x}), y) is y * x


def test_a_label_inside_is_dropped_and_the_rest_is_kept():
    node = expectation(lambda h: named("rate", log(1 + named("snr", x) * h)), EXP)
    assert as_stated(node, "y") is log(1 + named("snr", x) * y)


def test_algebra_identifies_averages_only_if_they_are_one_function():
    node = expectation(lambda h: log(x + h), EXP)
    assert vanishes(node - expectation(lambda g: log(2 * x - x + g), EXP))
    for other in (
        expectation(lambda h: log(x * h), EXP),
        expectation(lambda h: log(y + h), EXP),
        expectation(lambda h: log(x + h), exponential(2)),
    ):
        assert not vanishes(node - other)
    assert not vanishes(expectation(abs, uniform(0, 1)) - expectation(abs, normal(0, 1)))


def test_stored_averages_come_back_the_same():
    assert decode(encode(NESTED)) is NESTED
    slope = expectation(lambda h: derivative(log(1 + x * h), x), EXP)
    for node in (NESTED, slope):
        assert read_node(rows_of(node)) is node


@pytest.mark.parametrize(
    "data",
    [
        ["expectation", "cauchy", "h", "1", "1"],
        ["expectation", "normal", "h", "1", "1"],
        ["probability", "exponential", "h", "1", "1"],
        ["expectation", "exponential", "h", ["lt", "0", "1"], "1"],
    ],
)
def test_a_malformed_average_is_refused(data):
    with pytest.raises(Rejected):
        decode(data)


def test_nesting_and_size_are_limited():
    def deeper(node):
        return average(substitute(node, {"x": x * y}), "y", EXP)

    assert deeper(NESTED).value.nesting == 3
    assert average(NESTED + average(x * y, "y", EXP), "x", EXP).value.nesting == 3
    with pytest.raises(StatementError, match="nest 3 deep"):
        deeper(deeper(NESTED))
    long = x
    for _ in range(MAX_SIZE - 1):
        long = abs(long)
    assert average(long, "x", EXP).value.nesting == 1
    with pytest.raises(StatementError, match="operations"):
        average(abs(long), "x", EXP)


@pytest.mark.parametrize("body", [over("product", lambda k: k + x, y), defined(x)])
def test_no_other_binder_may_hold_the_random_variable(body):
    with pytest.raises(StatementError, match="cannot stand"):
        average(body, "x", EXP)
