"""Every operator through every back end, against an evaluator that shares no code with them."""

import mpmath
import pytest
import sympy
from flint import fmpq

from powerproof.verify import derivative, exact, named
from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.encoding import decode, encode
from powerproof.verify.kernel.intervals import Interval, enclose
from powerproof.verify.kernel.terms import (
    OPERATORS,
    Formula,
    Term,
    UnknownOperator,
    obligation,
    variable,
)
from powerproof.verify.kernel.truth import truth_on
from powerproof.verify.methods.floats import margins
from powerproof.verify.report import notation
from powerproof.verify.trusted_solvers import smt
from powerproof.verify.trusted_solvers.sympy_bridge import to_sympy

x, y = variable("x"), variable("y")
POINT = {"x": fmpq(3, 4), "y": fmpq(-2)}
BOX = {name: Interval(value, value) for name, value in POINT.items()}
WITH_VALUES = {
    "const": exact("2/3"),
    "var": x,
    "pow": y**3,
    "named": named("R", x),
    "derivative": Term("derivative", x**2 * y, 2 * x * y, value="x"),
}
TERMS = {op: WITH_VALUES.get(op, Term(op, *(x, y)[:arity])) for op, arity in OPERATORS.items()}


def in_sympy(term):
    return to_sympy(term, {name: sympy.Rational(str(value)) for name, value in POINT.items()})


def in_floats(formula):
    return margins(formula, {name: float(value) for name, value in POINT.items()})


def in_z3(formula):
    return smt.ask(formula, BOX, 100_000).proved


@pytest.mark.parametrize("op", OPERATORS)
def test_the_back_ends_agree_on_each_operator(op, reference):
    term, at = TERMS[op], {"x": mpmath.mpf(3) / 4, "y": mpmath.mpf(-2)}
    value = reference(term, **at)
    low, high = (exact(mpmath.nstr(value + shift, 20)) for shift in (-1e-6, 1e-6))
    for holds, fails in ((low < term, term < low), (term < high, high < term)):
        assert (truth_on(holds, BOX), truth_on(fails, BOX)) == (True, False)
        assert (in_z3(holds), in_z3(fails)) == (True, False)
        assert in_floats(holds).holds > 0 < in_floats(fails).fails
    assert float(in_sympy(term)) == pytest.approx(float(value))
    assert vanishes(term + term - 2 * term)
    assert not vanishes(term - high)
    assert reference(decode(encode(term)), **at) == value
    assert notation.text(term)
    assert notation.latex(term)

    step = mpmath.mpf(10) ** -50
    slope = (reference(term, **at | {"x": at["x"] + step}) - value) / step
    assert abs(reference(derivative(term, x), **at) - slope) < 1e-40


@pytest.mark.parametrize(
    "back_end",
    [
        lambda term: enclose(term, BOX, 64),
        lambda term: derivative(term, x),
        lambda term: in_z3(term > 0),
        lambda term: in_floats(term > 0),
        lambda term: decode(encode(term)),
        in_sympy,
        notation.text,
        obligation,
        vanishes,
    ],
)
@pytest.mark.parametrize(
    "unknown", [Term("gamma", x), Term("besselj", x, y, value=2)], ids=["1", "2"]
)
def test_no_back_end_guesses_at_an_unknown_operator(back_end, unknown):
    with pytest.raises(UnknownOperator):
        back_end(unknown)


def test_z3_s_translation_refuses_an_unknown_function_by_itself(monkeypatch):
    monkeypatch.setattr(smt, "enclose", lambda term, *_: {term: None})
    with pytest.raises(UnknownOperator):
        in_z3(Term("gamma", x) > 0)
    monkeypatch.setattr(smt, "_ABSTRACTED", ("gamma",))
    with pytest.raises(UnknownOperator):
        in_z3(Term("gamma", x) > 0)


@pytest.mark.parametrize("back_end", [lambda formula: truth_on(formula, BOX), in_z3, in_floats])
def test_no_back_end_guesses_at_an_unknown_connective(back_end):
    with pytest.raises(UnknownOperator):
        back_end(Formula("xor", x > 0, y < 0))
