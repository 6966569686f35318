import pytest
from flint import fmpq

from powerproof.verify import expectation, exponential, implies, probability, uniform
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.encoding import Rejected, decode, decode_rational, encode
from powerproof.verify.kernel.terms import Term, UnknownOperator, exact, log, named, pi, variable

x = variable("x")
X = ["var", "x"]


@pytest.mark.parametrize(
    ("term", "data"),
    [
        (exact("-3/7"), "-3/7"),
        (exact(12), "12"),
        (pi, ["pi"]),
        (log(x) - 1, ["sub", ["log", X], "1"]),
        (x**0, ["pow", X, 0]),
        (x**1_000_000, ["pow", X, 1_000_000]),
    ],
)
def test_a_term_is_written_and_read_back(term, data):
    assert encode(term) == data
    assert decode(data) is term


def test_labels_are_left_out_and_derivatives_are_worked_out():
    assert encode(named("R", x)) == X
    assert encode(derivative(3 * x, x)) == "3"


def test_an_unknown_operator_is_not_written():
    with pytest.raises(UnknownOperator):
        encode(Term("gamma", x))


@pytest.mark.parametrize(
    "data",
    [
        *("1/0", "0.5", "1/-2", "", 1, None, [], ["var", 1], ["gamma", X], ["add", X], ["pi", X]),
        *(["pow", X, -1], ["pow", X, 1_000_001], ["pow", X, "2"], ["pow", X], ["const"]),
        *(["named", X], ["derivative", X, X], ["lt", X, X]),
    ],
)
def test_a_malformed_term_is_rejected(data):
    with pytest.raises(Rejected):
        decode(data)


@pytest.mark.parametrize("wrap", [lambda inner: ["exp", inner], lambda inner: ["pow", inner, 2]])
def test_nesting_is_limited(wrap):
    data = X
    for _ in range(100):
        data = wrap(data)
    assert encode(decode(data)) == data
    with pytest.raises(Rejected, match="nested"):
        decode(wrap(data))


def test_only_text_is_read_as_a_number():
    assert decode_rational("6/4") == fmpq(3, 2)
    with pytest.raises(Rejected):
        decode_rational(1)


def test_an_average_is_written_and_read_back():
    mean = expectation(lambda h: x * h, uniform(1, 2))
    name = mean.value.name
    assert encode(mean) == ["expectation", "uniform", name, ["mul", X, ["var", name]], "1", "2"]
    chance = probability(lambda h: implies(h < x, ~(h > 1) | (h > 2)), exponential(x))
    for term in (mean, chance):
        assert decode(encode(term)) is term


def nested(depth, op="exp", inner=X):
    return [op, nested(depth - 1, op, inner)] if depth else inner


def chance_of(event):
    return ["probability", "exponential", "h", event, "1"]


@pytest.mark.parametrize(
    "with_depth",
    [
        lambda n: ["expectation", "exponential", "h", nested(n - 1), "1"],
        lambda n: ["expectation", "exponential", "h", X, nested(n - 1)],
        lambda n: chance_of(["lt", nested(n - 2), X]),
        lambda n: chance_of(["lt", X, nested(n - 2)]),
        lambda n: chance_of(nested(n - 1, "not", ["and"])),
    ],
)
def test_nesting_is_limited_inside_an_average_too(with_depth):
    assert decode(with_depth(100)).op == with_depth(100)[0]
    with pytest.raises(Rejected):
        decode(with_depth(101))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (chance_of(["add", X, X]), "event is malformed"),
        (["expectation", "cauchy", "h", X, "1"], "law is unknown"),
        (["expectation", "normal", "h", X, "1"], "law is unknown"),
    ],
)
def test_a_malformed_average_is_rejected(data, reason):
    with pytest.raises(Rejected, match=reason):
        decode(data)


def test_averages_that_nest_too_deeply_are_rejected():
    data = ["add", ["add", ["var", "a"], ["var", "b"]], ["add", ["var", "c"], ["var", "d"]]]
    for name in "abcd":
        data = ["expectation", "exponential", name, data, "1"]
    with pytest.raises(Rejected, match="nest 3 deep"):
        decode(data)
