"""What each operation builds. Expected terms are put together by hand, with no shortcut taken."""

import copy
import operator
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq

from powerproof.verify.kernel import terms
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    Formula,
    Term,
    UnknownOperator,
    all_of,
    any_of,
    apply,
    exact,
    fold,
    implies,
    log,
    maximum,
    minimum,
    obligation,
    ordered,
    substitute,
    unknown_floats,
    variable,
)

x, y, z = map(variable, "xyz")
A, B, C = (Formula("lt", term, Term("pi")) for term in (x, y, z))


def number(value):
    return Term("const", value=fmpq(value))


def power(base, exponent):
    return Term("pow", base, value=exponent)


def root(term):
    return Term("sqrt", term)


N0, N1, N2, N3 = map(number, range(4))
LOG, RISING, FALLING = Term("log", x), Term("exp", x), Term("exp", Term("neg", x))
POSITIVE, NOT_NEGATIVE = Formula("lt", N0, x), Formula("le", N0, x)
ALIKE = Formula("or", Formula("and", A, B), Formula("and", Formula("not", A), Formula("not", B)))
BUILT = [
    (lambda: x + 2, Term("add", x, N2)),
    (lambda: 2 + x, Term("add", N2, x)),
    (lambda: x - 1, Term("sub", x, N1)),
    (lambda: 1 - x, Term("sub", N1, x)),
    (lambda: x * y, Term("mul", x, y)),
    (lambda: 1 / x, Term("div", N1, x)),
    (lambda: x / 2, Term("div", x, N2)),
    (lambda: x + x, Term("add", x, x)),
    (lambda: -x, Term("neg", x)),
    (lambda: +x, x),
    (lambda: abs(x), Term("abs", x)),
    # Shortcuts that keep the value and the domain.
    (lambda: x + 0, x),
    (lambda: 0 + x, x),
    (lambda: x - 0, x),
    (lambda: 0 - x, Term("neg", x)),
    (lambda: x * 1, x),
    (lambda: 1 * x, x),
    (lambda: x / 1, x),
    (lambda: x * 0, N0),
    (lambda: 0 * x, N0),
    (lambda: x * x, power(x, 2)),
    (lambda: x**1, x),
    # Shortcuts that would lose a domain.
    (lambda: LOG * 0, Term("mul", LOG, N0)),
    (lambda: 0 * LOG, Term("mul", N0, LOG)),
    (lambda: 0 / x, Term("div", N0, x)),
    (lambda: x / x, Term("div", x, x)),
    (lambda: N1 / 0, Term("div", N1, N0)),
    (lambda: LOG**0, power(LOG, 0)),
    # Constants.
    (lambda: N3 + 2, number(5)),
    (lambda: N3 - 2, N1),
    (lambda: N3 * 2, number(6)),
    (lambda: N3 / 2, number("3/2")),
    (lambda: N0 / 2, N0),
    (lambda: N3 + 0, N3),
    (lambda: -N3, number(-3)),
    (lambda: abs(number(-3)), N3),
    (lambda: abs(N3), N3),
    (lambda: N3**2, number(9)),
    (lambda: N3**-2, number("1/9")),
    (lambda: N3**128, number(3**128)),
    (lambda: N3**129, power(N3, 129)),
    (lambda: number(2**255) + 1, number(2**255 + 1)),
    (lambda: number(2**256) + 1, Term("add", number(2**256), N1)),
    # Powers. A root is defined at 0, and exp(y log x) is not.
    (lambda: x**3, power(x, 3)),
    (lambda: x**-2, Term("div", N1, power(x, 2))),
    (lambda: x ** exact("1/2"), root(x)),
    (lambda: x ** exact("3/4"), power(root(root(x)), 3)),
    (lambda: x ** exact("-1/8"), Term("div", N1, root(root(root(x))))),
    (lambda: x ** exact("1/3"), Term("rpow", x, number("1/3"))),
    (lambda: x**y, Term("rpow", x, y)),
    (lambda: 2**x, Term("exp", Term("mul", x, Term("log", N2)))),
    (lambda: exact("1/2") ** x, Term("exp", Term("mul", x, Term("log", number("1/2"))))),
    (lambda: 0**x, Term("rpow", N0, x)),
    (lambda: x**1_000_000, power(x, 1_000_000)),
    # Functions, and the methods that numpy calls.
    (lambda: terms.log1p(x), Term("log", Term("add", N1, x))),
    (lambda: x.log1p(), Term("log", Term("add", N1, x))),
    (lambda: terms.log2(x), Term("div", LOG, Term("log", N2))),
    (lambda: x.log2(), Term("div", LOG, Term("log", N2))),
    (lambda: x.exp(), Term("exp", x)),
    (lambda: np.exp2(x), Term("exp", Term("mul", x, Term("log", N2)))),
    (lambda: np.sinh(x), Term("div", Term("sub", RISING, FALLING), N2)),
    (lambda: np.cosh(x), Term("div", Term("add", RISING, FALLING), N2)),
    (lambda: np.hypot(x, y), root(Term("add", power(x, 2), power(y, 2)))),
    (lambda: np.arctan(x), Term("atan", x)),
    (lambda: terms.named("R", 2), Term("named", N2, value="R")),
    (lambda: maximum(x), x),
    (lambda: maximum(x, 2), Term("max", x, N2)),
    (lambda: minimum([x, y, 2]), Term("min", Term("min", x, y), N2)),
    (lambda: minimum(np.array([x, y]), 2)[1], Term("min", y, N2)),
    (lambda: (x + np.array([1, 2]))[1], Term("add", x, N2)),
    (lambda: exact([[1], ["1/2"]])[1, 0], number("1/2")),
    # Formulas.
    (lambda: x < y, Formula("lt", x, y)),
    (lambda: x <= y, Formula("le", x, y)),
    (lambda: x > y, Formula("lt", y, x)),
    (lambda: x >= y, Formula("le", y, x)),
    (lambda: x == y, Formula("eq", x, y)),
    (lambda: x != y, Formula("ne", x, y)),
    (lambda: ~A, Formula("not", A)),
    (lambda: A & B & C, Formula("and", A, B, C)),
    (lambda: A | B | C, Formula("or", A, B, C)),
    (lambda: A & (B | C), Formula("and", A, Formula("or", B, C))),
    (lambda: A & True, A),
    (lambda: np.False_ | A, A),
    (lambda: all_of(np.array([[A], [B]])), Formula("and", A, B)),
    (lambda: any_of([]), Formula("or")),
    (lambda: implies(A, False), Formula("implies", A, Formula("or"))),
    (lambda: A == B, ALIKE),
    (lambda: A != B, Formula("not", ALIKE)),
    (lambda: obligation(x / y), Formula("ne", N0, y)),
    (lambda: obligation(root(x)), Formula("le", N0, x)),
    (lambda: obligation(LOG), Formula("lt", N0, x)),
    (lambda: obligation(terms.expint(x)), Formula("lt", N0, x)),
    (lambda: obligation(terms.tan(x)), Formula("ne", N0, Term("cos", x))),
    (lambda: obligation(x ** exact("1/3")), NOT_NEGATIVE),
    (lambda: obligation(x ** exact("-1/3")), POSITIVE),
    (lambda: obligation(Term("rpow", x, N0)), POSITIVE),
    (
        lambda: obligation(x**y),
        Formula("or", POSITIVE, Formula("and", NOT_NEGATIVE, Formula("lt", N0, y))),
    ),
    (lambda: substitute(x + y < z, {"x": y, "y": x}), Formula("lt", Term("add", y, x), z)),
    (lambda: substitute(x**2 * LOG, {"x": N3}), Term("mul", number(9), Term("log", N3))),
    (lambda: copy.deepcopy(A), A),
]


@pytest.mark.parametrize("case", range(len(BUILT)))
def test_what_is_built(case):
    build, expected = BUILT[case]
    assert build() is expected


def test_each_operator_is_listed_with_its_number_of_arguments():
    for term in (N1, x, terms.pi, -x, LOG, x + y, maximum(x, y)):
        assert terms.OPERATORS[term.op] == len(term.args)
    assert {formula.op for formula in (x < y, x <= y, x == y, x != y)} == terms.RELATIONS


def test_a_term_knows_its_variables():
    assert (x * y + x).free == (x + x * y).free == {"x", "y"}
    assert terms.named("y", x).free == {"x"}
    assert not N2.free


def test_a_term_is_total_only_if_nothing_in_it_can_be_undefined():
    assert all(node.total for node in (x, x / 2, N1 / 2 + x, terms.exp(x) < y))
    partial = (LOG, root(x), terms.expint(x), 2 / x, x / 0, x / (y + 1), LOG / 2, y + LOG, y > LOG)
    assert not any(node.total for node in partial)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: bool(A), "no truth value"),
        (lambda: float(x), "not a float"),
        (lambda: operator.and_(x, 1), "bind tighter"),
        (lambda: ~x, "binds tighter"),
        (lambda: x**-1_000_001, "exponents are limited"),
        (lambda: all_of([x]), "expected a comparison"),
        (lambda: implies(1, A), "expected a comparison"),
        (lambda: maximum([]), "at least one term"),
    ],
)
def test_a_misuse_is_explained(misuse, advice):
    with pytest.raises(StatementError, match=advice):
        misuse()


def test_only_a_partial_operation_has_an_obligation():
    with pytest.raises(UnknownOperator):
        obligation(terms.exp(x))


def test_the_number_of_nodes_is_limited(monkeypatch):
    monkeypatch.setattr(Term.__base__, "_shared", {})
    monkeypatch.setattr(terms, "MAX_NODES", 2)
    assert len({variable(name) for name in "abcd"}) == 4
    with pytest.raises(StatementError, match="operations"):
        variable("e")


def test_a_float_of_unknown_origin_stays_in_the_term():
    third = float(np.float64(1) / 3)
    assert [unknown.number for unknown in unknown_floats(log(x + third) < 1)] == [third]


def test_a_walk_meets_each_node_once_and_its_arguments_first():
    total = apply("add", LOG, x)
    assert list(map(id, ordered(total))) == list(map(id, (x, LOG, total)))
    assert fold(total, lambda node, sizes: 1 + sum(sizes))[total] == 4


def test_each_function_takes_one_argument():
    assert {terms.OPERATORS[op] for op in ("sin", "cos", "tan", "atan", "tanh")} == {1}


def test_a_term_cannot_count():
    with pytest.raises(StatementError, match="not a Python integer"):
        range(x)


def test_a_complex_operand_is_handed_to_the_same_operation(monkeypatch):
    names = ["__truediv__", "__add__", "__lt__", "__le__"]
    echo = SimpleNamespace(**{name: lambda other, name=name: name for name in names})
    monkeypatch.setattr(terms.Compound, "number", lambda term: echo, raising=False)
    assert [x / 1j, x + 1j, x < 1j, x <= 1j] == names


def test_an_array_of_any_size_is_asked_for_all_or_any():
    comparisons = terms.AnySize()
    comparisons.all, comparisons.any, comparisons.as_term = (lambda: A), (lambda: B), (lambda: ~A)
    assert terms.as_formula(comparisons) is ~A
    assert all_of(comparisons) is A
    assert any_of(comparisons) is B


def test_an_array_of_any_size_applies_a_function_itself():
    entries = terms.AnySize()
    entries.entrywise = lambda function, *operands: (function, operands)
    assert terms.elementwise(max, 1, entries) == (max, (1, entries))


def test_a_list_is_not_taken_for_an_array():
    with pytest.raises(StatementError, match="a list cannot"):
        [1] * x


def test_an_average_is_found_at_any_depth():
    assert terms.has_average(x + Term("expectation", y))
    assert not terms.has_average(LOG)
