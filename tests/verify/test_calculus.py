import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.verify import (
    StatementError,
    array,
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
    product,
    sin,
    size,
    sqrt,
    tan,
    tanh,
    total,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import decode, encode
from powerproof.verify.kernel.terms import Term, defined, variable
from powerproof.verify.kernel.truth import truth_at

x = variable("x")


U, V = x**2 + x / 3, 2 - 3 * x
EVERY_RULE = [
    Term("pow", U, value=1),  # Only a stored statement can hold this.
    *(U + V, U - V, U * V, U / V, 5 / U, U * 5, -U, U**3, U**0, abs(V), named("label", U)),
    *(log(U), exp(U), sqrt(U), erf(U), expint(U), Term("derivative", x**3, 3 * x**2, value="x")),
    *(sin(U), cos(U), tan(U), atan(U), tanh(U), U**0.7, U**V, exact(2) ** V),
    *(extreme(*pair) for extreme in (maximum, minimum) for pair in ((U, V), (V, U))),
]


@pytest.mark.parametrize("term", EVERY_RULE, ids=repr)
def test_each_rule_matches_the_difference_quotient(reference, term):
    at, step = mpmath.mpf("0.73"), mpmath.mpf(10) ** -30
    quotient = (reference(term, x=at + step) - reference(term, x=at - step)) / step / 2
    assert abs(reference(derivative(term, x), x=at) - quotient) < 1e-40


@pytest.mark.parametrize("not_a_variable", [2 * x, 3])
def test_only_a_variable_can_be_differentiated_by(not_a_variable):
    with pytest.raises(StatementError):
        derivative(x, not_a_variable)


def test_a_derivative_does_not_pass_into_an_expectation():
    with pytest.raises(StatementError, match="differentiate inside"):
        derivative(expectation(lambda h: x * h, exponential(1)), x)


def test_a_derivative_passes_into_a_sum_but_not_into_its_count_or_a_product():
    K, p = declare({"K": size(1), "p": array("K", (0, 1))})[1].values()
    slope = derivative(total(lambda k: x * p[k], K, without=0), x).args[1]
    assert slope is total(lambda k: p[k], K, without=0)
    for term, by in (
        (product(lambda k: x * p[k], K), x),
        (total(lambda k: p[k], K), K),
        (total(lambda k: p[k], K, without=0), K),
    ):
        with pytest.raises(StatementError, match="a product, a count or an index"):
            derivative(term, by)


@settings(max_examples=100)
@given(st.data())
def test_a_derivative_matches_the_difference_quotient(reference, random_terms, data):
    term = data.draw(random_terms)
    at, y, step = mpmath.mpf("0.73"), mpmath.mpf("1.9"), mpmath.mpf(10) ** -30
    slope = reference(derivative(term, x), x=at, y=y)
    if slope is not None:
        quotient = (
            (reference(term, x=at + step, y=y) - reference(term, x=at - step, y=y)) / step / 2
        )
        assert abs(slope - quotient) <= 1e-20 * (1 + abs(slope))


def test_a_derivative_is_undefined_where_its_term_is_and_at_kinks():
    assert truth_at(defined(derivative(log(x), x)), {"x": exact(-1)}) is None
    assert truth_at(defined(derivative(abs(x), x)), {"x": exact(0)}) is None
    assert truth_at(derivative(abs(x), x) == -1, {"x": exact(-2)}) is True


@given(st.data())
def test_a_term_survives_json(random_terms, data):
    term = data.draw(random_terms)
    assert decode(encode(term)) is term
