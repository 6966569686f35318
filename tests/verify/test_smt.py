"""The translation for z3, fact by fact and rewrite by rewrite.

Each false formula comes with a point where the independent evaluator finds it false or undefined,
and must not be proved. Each true one needs the fact or the rewrite that it is listed under.
"""

import itertools
import operator
from fractions import Fraction
from types import SimpleNamespace

import mpmath
import pytest
import z3

from powerproof.verify import (
    atan,
    cos,
    derivative,
    erf,
    exact,
    exp,
    expint,
    implies,
    log,
    log2,
    maximum,
    minimum,
    named,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.terms import Formula, Term, UnknownOperator, defined, variable
from powerproof.verify.trusted_solvers import smt

x, y = variable("x"), variable("y")
REAL, POSITIVE, NEGATIVE, ABOVE_1 = (None, None), ("1/8", 8), (-8, "-1/8"), (1, 8)
THIRD = exact("1/3")
SIGNS = {"lt": operator.lt, "le": operator.le, "eq": operator.eq, "ne": operator.ne}


@pytest.fixture(autouse=True)
def one_context(monkeypatch):
    """A new context costs more than any of these questions."""
    context = z3.main_ctx()
    monkeypatch.setattr(smt, "z3", SimpleNamespace(**vars(z3) | {"Context": lambda: context}))


def ask(formula, ends=REAL):
    return smt.ask(formula, declare({"x": ends, "y": ends})[0].box, 50_000)


def truth(formula, value):
    """Kleene's logic as 0, 1/2 and 1. Sides that agree to 100 digits are equal."""
    if formula.op in ("defined", *SIGNS):
        sides = [value(side) for side in formula.args]
        if None in sides:
            return 0.5
        return formula.op == "defined" or SIGNS[formula.op](
            mpmath.chop(sides[0] - sides[1], 1e-100), 0
        )
    truths = [truth(arg, value) for arg in formula.args]
    if formula.op in ("not", "implies"):
        truths[0] = 1 - truths[0]
    return min(truths) if formula.op == "and" else max(truths)


@pytest.fixture
def holds_at(reference):
    def holds_at(formula, *point):
        fractions = dict(zip("xy", map(Fraction, point), strict=False))
        at = {name: mpmath.mpf(q.numerator) / q.denominator for name, q in fractions.items()}
        return truth(formula, lambda term: reference(term, **at)) == 1

    return holds_at


TRUE = {
    "ranges": [((x >= 1) & (x <= 8), ABOVE_1), (x >= 1, (1, None)), (x <= 1, (None, 1))],
    "connectives": [
        ((x < 0) | (x >= 0), REAL),
        (~((x < 0) & (x > 0)), REAL),
        (~((x * x < 0) | (x * x < -1)), REAL),
        (implies(x > 0, defined(log(x))), REAL),
        (implies(x != 0, x / x == 1), REAL),
    ],
    "arithmetic": [
        (abs(x) * abs(x) == x**2, REAL),
        (abs(x) >= 0, REAL),
        (abs(-x * y) >= x * y, REAL),
        (x**0 == 1, REAL),
        ((-x) * y == -(x * y), REAL),
        (abs(x - y) == maximum(x, y) - minimum(x, y), REAL),
        (maximum(1 / x, 1 / y) * minimum(x, y) == 1, POSITIVE),
        ((1 / x + 1 / y) * x * y == x + y, NEGATIVE),
        ((1 / x - y / x) * x == 1 - y, NEGATIVE),
        ((x / y) * (y / x) == 1, POSITIVE),
        ((1 / x) / (1 / y) == y / x, NEGATIVE),
        (abs(1 / x) * x == -1, NEGATIVE),
        ((2 / x) ** 3 * x**3 == 8, NEGATIVE),
        (named("R", x**2) * derivative(x**2, x) == 2 * x**3, REAL),
        (-(x * 3) + 2 * x + x / 4 + 1 == 1 - 3 * x / 4, REAL),
    ],
    "enclosures": [((pi > 3) & (pi < 4), REAL), (x * exp(x) >= exact("2.7"), ABOVE_1)],
    "sqrt": [
        (implies(x >= 0, (sqrt(x) ** 2 == x) & (sqrt(x) >= 0)), REAL),
        (sqrt(1 / x) ** 2 * x == 1, POSITIVE),
    ],
    "log": [
        (implies(x > 0, (log(x) <= x - 1) & (x * log(x) >= x - 1)), REAL),
        (implies(x != 1, (log(x) < x - 1) & (x * log(x) > x - 1)), POSITIVE),
        ((log(x / y) <= x / y - 1) & (x * log(x / y) >= x - y), POSITIVE),
        (implies((x > 0) & (x < y), log(x) * x < log(y) * x), REAL),
        (implies((y > 0) & (x > y), log(x) * x > log(y) * x), REAL),
    ],
    "exp": [
        ((exp(x) >= 1 + x) & (exp(x) * (1 - x) <= 1) & (exp(x) > 0), REAL),
        (implies(x != 0, (exp(x) > 1 + x) & (exp(x) * (1 - x) < 1)), REAL),
        ((exp(1 / x) >= 1 + 1 / x) & (exp(1 / x) * (1 - 1 / x) <= 1), POSITIVE),
        ((x < y) == (exp(x) < exp(y)), REAL),
        ((x > y) == (exp(x) > exp(y)), REAL),
    ],
    "erf": [
        ((abs(erf(x)) < 1) & ((erf(x) > 0) == (x > 0)) & ((erf(x) < 0) == (x < 0)), REAL),
        ((x < y) == (erf(x) < erf(y)), REAL),
    ],
    "expint": [
        (implies(x > 0, expint(x) > 0), REAL),
        ((expint(x) > 1) | (expint(x) <= 1), POSITIVE),
    ],
    "sums of logs": [
        (log(x * y) == log(x) + log(y), POSITIVE),
        (log(x**3 / y**2) / 6 == log(x) / 2 - log(y) / 3, POSITIVE),
        (log2(8 * x) == log2(x) + 3, POSITIVE),
        (log2(x**2) - 2 == 2 * log2(x / 2), POSITIVE),
        (log(3 * x) > log(x) + 1, POSITIVE),
        (2 * log(x) + 2 > 2 * log(2 * x), POSITIVE),
        (log(3 * x) / log(exact("3/2")) == log(2 * x) / log(exact("3/2")) + 1, POSITIVE),
    ],
    "kinks between logs": [
        (maximum(log(x), log(y)) == log(maximum(x, y)), POSITIVE),
        (log(minimum(x, y) ** 2) == 2 * minimum(log(x), log(y)), POSITIVE),
        (minimum(log2(x), log2(y)) + 1 == log2(2 * minimum(x, y)), POSITIVE),
    ],
    "waves": [
        (sin(x) ** 2 + cos(x) ** 2 == 1, REAL),
        (cos(x) ** 2 + sin(x) ** 2 == 1, REAL),
        (implies(x != 0, (abs(sin(x)) < abs(x)) & (cos(x) > 1 - x**2 / 2)), REAL),
        (implies(x == 0, (sin(x) == 0) & (cos(x) == 1)), REAL),
        (implies((x > 0) & (x < pi), sin(x) > 0), REAL),
        (implies((x > -pi / 2) & (x < pi / 2), cos(x) > 0), REAL),
        (implies(x / y < pi, (sin(x / y) > 0) & (sin(x / y) < x / y)), POSITIVE),
        (implies(x / y < pi / 2, (cos(x / y) > 0) & (2 - 2 * cos(x / y) < (x / y) ** 2)), POSITIVE),
        (implies(cos(x) != 0, tan(x) * cos(x) == sin(x)), REAL),
        (implies(x != 0, sin(1 / x) ** 2 <= 1), REAL),
    ],
    "atan and tanh": [
        ((abs(atan(x)) < pi / 2) & (abs(tanh(x)) < 1), REAL),
        (implies(x != 0, (x * atan(x) > 0) & (abs(atan(x)) < abs(x))), REAL),
        (implies(x == 0, tanh(x) == 0), REAL),
        (tanh(x / y) < x / y, POSITIVE),
        ((x < y) == (atan(x) < atan(y)), REAL),
    ],
    "real powers": [
        (implies(x == 0, x**0.7 == 0), (0, 1)),
        (implies(y > 0, x**y >= 0), (0, 1)),
        (implies(x > 0, x**y > 0), REAL),
        ((x / y) ** (2 * THIRD) * (x / y) ** -THIRD * (x / y) ** -THIRD + x == 1 + x, POSITIVE),
        (implies((x < 1) & (y < 1), (x**y > x) & (x**y + y < 1 + y)), POSITIVE),
        (x**y >= 1 + y * (x - 1), ABOVE_1),
        ((x**THIRD + y) ** 3 >= x, POSITIVE),
        (implies((x > 1) & (y > 0), (x + 1) ** y + x > x**y + x), REAL),
        (implies(x > 1, x ** (y + 1) + x > x**y + x), REAL),
        (implies((x > 1) & (y < 0), x**y + x < 1 + x), REAL),
        ((1 / x) ** (1 / y) <= 1 + (1 / x - 1) / y, ABOVE_1),
        (implies(x > 1, (x + 1) ** y + 1 > x**y + 1), POSITIVE),
        (implies(x > 1, x ** (y + 1) + 1 > x**y + 1), POSITIVE),
    ],
    "fractional powers": [
        ((x * y) ** THIRD == x**THIRD * y**THIRD, POSITIVE),
        ((x**THIRD) ** 3 == x, POSITIVE),
        (2 * x**THIRD / y**THIRD == (8 * x / y) ** THIRD, POSITIVE),
        (x**THIRD >= 1, ABOVE_1),
        (2**x * 2**y == 2 ** (x + y), REAL),
        (x**THIRD / 2 <= (x / 8) ** THIRD, POSITIVE),
    ],
}

FALSE = {
    "ranges": [(x > 1, ABOVE_1, 1), (x < 8, ABOVE_1, 8), (x != 0, REAL, 0), (x == 1, ABOVE_1, 2)],
    "connectives": [
        ((x < 0) | (x > 0), REAL, 0),
        ((x * x >= 0) & (x > 0), REAL, 0),
        (~((x * x < 0) | (x > 0)), REAL, 1),
        (implies(x >= 0, x > 0), REAL, 0),
        (~(x > 0), REAL, 1),
    ],
    "what is undefined": [
        (x / x == 1, REAL, 0),
        (~(x / x == 2), REAL, 0),
        (x / 0 == x / 0, REAL, 1),
        (defined(log(x)), (0, 1), 0),
        (~defined(log(x)), REAL, 1),
        (sqrt(x) >= 0, REAL, -1),
        (0 * expint(x) == 0, (0, 1), 0),
        (defined(1 / x + 1 / (x * x - x + 1)), REAL, 0),
        (derivative(log(x), x) * x == 1, NEGATIVE, -1),
    ],
    "a fact outside its domain": [
        (implies(x >= 0, sqrt(x) >= 0) & (x >= 0), REAL, -1),
        (implies(x > 0, log(x) < x) & (x != 0), REAL, 0),
        (implies(x > 0, log(x) < x) & (x >= 0), REAL, -1),
        (implies(x > 0, expint(x) > 0) & (x > 0), REAL, -1),
        (implies(x != 0, sqrt(1 / x**2) > 0) & (x != 0), REAL, 0),
        (implies(x != 0, exp(1 / x**2) > 0) & (x != 0), REAL, 0),
        (implies(x != 0, exp(-1 / x**2) < exp(y * y)) & (x != 0), REAL, 0, 0),
        (implies(x != 0, exp(y * y) > exp(-1 / x**2)) & (x != 0), REAL, 0, 0),
    ],
    "arithmetic": [
        (1 / x > 0, NEGATIVE, -1),
        (implies(x != 0, 1 / x > 0), (-1, 1), -1),
        (implies(x != 0, x * (1 / x) < 0), (-1, 1), 1),
        ((-x) * y == x * y, REAL, 1, 1),
        (abs(x + 1 / x) == x + 1, POSITIVE, 2),
        (abs(x) == x, REAL, -1),
        (abs(x) == x, ("-1/2", 1), "-1/2"),
        (abs(x) == -x, (-1, "1/2"), "1/2"),
        (maximum(x, y) <= x, REAL, 0, 1),
        (minimum(x, y) >= x, REAL, 1, 0),
    ],
    "enclosures": [(pi < 3, REAL), (pi > 4, REAL), (x * exp(x) > 3, ABOVE_1, 1)],
    "waves": [
        (sin(x) != 0, REAL, 0),
        (implies((x > 0) & (x < 3), sin(x) ** 2 + cos(x) ** 2 != 1), REAL, 1),
        (cos(x) != 1, REAL, 0),
        (implies(x > 0, sin(x) > 0), REAL, 4),
        (implies(x < 0, sin(x) < 0), REAL, -4),
        (implies(abs(x) < 2, cos(x) > 0), REAL, "7/4"),
        (implies(x > 0, sin(x) < x / 2), REAL, 1),
        (cos(x) >= 1 - x**2 / 3, REAL, 1),
        (implies(x / y < 4, sin(x / y) > 0), POSITIVE, "7/4", "1/2"),
        (implies(x / y < 2, cos(x / y) > 0), POSITIVE, "7/8", "1/2"),
        (sin(x) ** 2 + cos(y) ** 2 == 1, REAL, 0, 1),
        (implies(x != 0, sin(1 / x) <= 1) & (x != 0), REAL, 0),
    ],
    "atan and tanh": [
        (atan(x) < 1, REAL, 2),
        (atan(x) > -1, REAL, -2),
        (tanh(x) != 0, REAL, 0),
        (tanh(x) <= x, REAL, -1),
        (tanh(x / y) < x, POSITIVE, "1/2", "1/8"),
    ],
    "real powers": [
        (x**0.7 > 0, (0, 1), 0),
        (defined(x**y), (0, 1), 0, 0),
        (defined(x**0.7), (-1, 1), -1),
        (x**y >= 0, (0, 1), 0, 0),
        (x**-0.7 >= 0, (0, 1), 0),
        (x**THIRD <= 1, (-1, 1), -1),
        (x**y >= x, POSITIVE, 2, "1/2"),
        (x**y + x >= 1 + x, POSITIVE, "1/2", 1),
        (x**y >= 1 + y * (x - 1), POSITIVE, 4, "1/2"),
        (implies(x > 0, x**y != 1), REAL, 2, 0),
        (implies(x > 0, (x + 1) ** y + 1 >= x**y + 1), REAL, 1, -1),
        (x ** (y + 1) + 1 >= x**y + 1, POSITIVE, "1/2", 1),
        (implies(x > 0, x**y >= 0) & (x != 0), REAL, 0, 0),
        (implies(x > 0, x**y + (x + 1) ** y >= 0) & (x > 0), REAL, 0, -1),
    ],
    "sqrt": [(sqrt(x) > 0, (0, 1), 0), (sqrt(x) >= 1, (0, 1), 0), (sqrt(x) != 2, ABOVE_1, 4)],
    "log": [
        (log(x) < x - 1, POSITIVE, 1),
        (x * log(x) != 0, POSITIVE, 1),
        (x * log(x) >= 0, POSITIVE, "1/2"),
        (x * log(x) <= 0, POSITIVE, 2),
        (x * log(x) != x * log(y), POSITIVE, 2, 2),
        (x * log(x) <= x * log(y), POSITIVE, 3, 2),
    ],
    "exp": [
        (exp(x) > 1 + x, REAL, 0),
        (exp(x) >= 1, REAL, -1),
        (exp(x) <= 1, REAL, 1),
        (exp(x) >= exact("1/100"), REAL, -5),
        (exp(x) != exp(y), REAL, 1, 1),
        (exp(x) >= exp(y), REAL, 1, 2),
    ],
    "erf": [
        (erf(x) != 0, REAL, 0),
        (erf(x) < exact("0.99"), REAL, 3),
        (erf(x) > exact("-0.99"), REAL, -3),
        (implies(x > 0, x >= 1) | (erf(x) > 1), REAL, "1/2"),
        (implies(x < 0, x <= -1) | (erf(x) > 1), REAL, "-1/2"),
    ],
    "expint": [
        (expint(x) > exact("1/2"), POSITIVE, 2),
        (implies(x < y, expint(x) < expint(y)), POSITIVE, 1, 2),
    ],
    "sums of logs": [
        (log(x * y) > log(x) + log(y), POSITIVE, 1, 1),
        (log(x * y) == log(x) + log(y) + 1, POSITIVE, 1, 1),
        (2 * log(x) + 2 > 2 * log(3 * x), POSITIVE, 1),
        (log(x) >= log(2 * x), POSITIVE, 1),
        (log(2 * x) >= log(x) + 1, POSITIVE, 1),
        (log2(2 * x) > log2(x) + 1, POSITIVE, 1),
        (log2(2 * x) < log2(x) + 1, POSITIVE, 1),
        (log2(x) <= log(x), ABOVE_1, 2),
        (log(x) / log(exact("1/2")) >= 0, ABOVE_1, 2),
        (log(x) / log(1) >= 0, ABOVE_1, 2),
        (log(x) / log(y) >= 0, POSITIVE, 2, "1/2"),
        (log2(x) / log(2) == log2(x), ABOVE_1, 2),
        ((log2(x) + x) / log(2) == log2(x) + x / log(2), ABOVE_1, 2),
        (log(x) + sqrt(y) == log(x * y), POSITIVE, 1, 1),
    ],
    "kinks between logs": [
        (maximum(log(x), log(y)) <= log(x), POSITIVE, 1, 2),
        (minimum(log(x), log(y)) >= log(x), POSITIVE, 2, 1),
        (maximum(log(x), 0) / log(2) <= maximum(log(x), 0), ABOVE_1, 2),
    ],
    "fractional powers": [
        (x**THIRD >= 1, POSITIVE, "1/2"),
        ((8 * x) ** THIRD <= x**THIRD, POSITIVE, 1),
        ((x / y) ** THIRD <= 1, POSITIVE, 8, 1),
        (x**THIRD > x**THIRD * y**THIRD, ABOVE_1, 1, 1),
        (x**THIRD * (y - 2) <= (8 * x) ** THIRD * (y - 2), ABOVE_1, 1, 1),
        (x**THIRD * (y - 1) < (8 * x) ** THIRD * (y - 1), ABOVE_1, 1, 1),
        (x**THIRD * (y - 2) >= x**THIRD, ABOVE_1, 1, 1),
        (x**THIRD + y**THIRD <= 1, ("1/8", 1), 1, 1),
        (x**THIRD >= y + 1, ("1/8", 8), 1, 1),
        (x**THIRD / log(2) <= x**THIRD, POSITIVE, 1),
    ],
}


def cases(table):
    return [
        pytest.param(case[0], case[1], case[2:], id=f"{topic} {number}")
        for topic, listed in table.items()
        for number, case in enumerate(listed)
    ]


@pytest.mark.parametrize(("formula", "ends", "point"), cases(FALSE))
def test_a_false_formula_is_not_proved(formula, ends, point, holds_at):
    low, high = (None if end is None else Fraction(end) for end in ends)
    assert all(low is None or low <= Fraction(value) <= high for value in point)
    assert not holds_at(formula, *point)
    assert not ask(formula, ends).proved


@pytest.mark.parametrize(("formula", "ends", "point"), cases(TRUE))
def test_a_true_formula_is_proved(formula, ends, point):
    assert ask(formula, ends).proved


@pytest.mark.parametrize("function", [sqrt, log, exp, erf, expint, sin, cos, atan, tanh])
def test_the_facts_allow_a_function_s_true_value_and_any_where_it_has_none(function, reference):
    """It is used twice, so that the facts that compare two uses are there too."""
    uses = [function(x / y), function(y), pi]
    translation = smt._Translation(dict.fromkeys("xy", Interval(BELOW, ABOVE)))
    unknowns = [*translation.variables.values(), *(translation.value(use).top for use in uses)]
    facts = z3.And(translation.facts)
    # Their roots are rational, so sixty digits are exact wherever a fact is an equation.
    for u, v in [(0, 1), (1, 1), (1, 4), (16, 4), (4, 1), (-1, 4), (-4, -1), (1, -4), (1, 0)]:
        values = [reference(use, x=mpmath.mpf(u), y=mpmath.mpf(v)) for use in uses]
        for anything in (-5, 5) if None in values else (None,):
            chosen = (anything if w is None else Fraction(mpmath.nstr(w, 60)) for w in values)
            pairs = zip(unknowns, map(translation.number, (u, v, *chosen)), strict=True)
            assert z3.is_true(z3.simplify(z3.substitute(facts, *pairs))), (u, v)


def test_the_facts_allow_the_true_values_of_real_powers(reference):
    """The points are cubes, so sixty digits are exact wherever a fact is an equation."""
    ratio = x / y
    uses = [ratio ** (1 / y), ratio ** (x / 8), y ** (1 / y), x ** (y / x / 8), ratio**y]
    uses += [ratio ** (2 * THIRD), ratio**-THIRD]
    translation = smt._Translation(dict.fromkeys("xy", Interval(BELOW, ABOVE)))
    unknowns = [*translation.variables.values(), *(translation.value(use).top for use in uses)]
    facts = z3.And(translation.facts)
    for u, v in itertools.product((-8, -1, 0, 1 / 8, 1, 8), repeat=2):
        values = [reference(use, x=mpmath.mpf(u), y=mpmath.mpf(v)) for use in uses]
        chosen = (-5 if w is None else Fraction(mpmath.nstr(w, 60)) for w in values)
        pairs = zip(unknowns, map(translation.number, (u, v, *chosen)), strict=True)
        assert z3.is_true(z3.simplify(z3.substitute(facts, *pairs))), (u, v)


@pytest.mark.parametrize(
    ("undefined", "other"),
    [
        (y**y, (y + 1) ** y),
        ((1 / y**2) ** x, (y + 1) ** x),
        ((x + 1) ** (1 / y**2), (x + 1) ** (x - 1)),
    ],
)
def test_a_power_that_is_undefined_is_not_compared_with_another(undefined, other):
    """At x = 1 and y = 0, the other power is 1."""
    translation = smt._Translation(dict.fromkeys("xy", Interval(BELOW, ABOVE)))
    powers = [translation.value(use).top for use in (undefined, other)]
    unknowns = [*translation.variables.values(), *powers]
    pairs = zip(unknowns, map(translation.number, (1, 0, -5, 1)), strict=True)
    assert z3.is_true(z3.simplify(z3.substitute(z3.And(translation.facts), *pairs)))


def test_nearer_zero_is_strict_for_every_pair_of_signs():
    for a, b in itertools.product(range(-2, 3), repeat=2):
        nearer = z3.simplify(smt._nearer_zero(z3.RealVal(a), z3.RealVal(b)))
        assert z3.is_true(nearer) == (abs(a) < abs(b))


@pytest.mark.parametrize(
    ("formula", "ends", "expected"),
    [
        (3 * x != 1, REAL, THIRD),
        (3 * x**2 - 12 * x != 2, (0, None), 2 + sqrt("14/3")),
        (3 * x**2 - 12 * x != 2, (None, 0), 2 + -sqrt("14/3")),
    ],
)
def test_a_rational_or_quadratic_model_is_exact(formula, ends, expected):
    answer = ask(formula, ends)
    assert not answer.proved
    assert answer.model["x"] is expected


def test_z3_stops_when_its_budget_is_spent():
    formula, box = x**4 + y**4 >= 2 * x**2 * y**2, declare({"x": REAL, "y": REAL})[0].box
    assert smt.ask(formula, box, 50_000).proved
    answer = smt.ask(formula, box, 1)
    assert (answer.proved, answer.model) == (False, None)


def test_any_other_model_is_rounded_and_names_every_variable(reference):
    model = ask((x**3 != 2) | (y != y)).model
    assert abs(reference(model["x"]) ** 3 - 2) < 1e-15
    assert model["y"].op == "const"


@pytest.mark.parametrize(
    ("limit", "size", "formula"),
    [
        ("MAX_SIZE", 4, abs(x) >= 0),
        ("MAX_VARIABLES", 2, abs(x * y) >= 0),
        ("MAX_DEGREE", 4, x**4 + y**2 >= 0),
        ("MAX_MONOMIALS", 4, abs(x + y) ** 2 >= 0),
    ],
)
def test_what_is_too_large_is_not_asked(monkeypatch, limit, size, formula):
    monkeypatch.setattr(smt, "_ask", smt._ask.__wrapped__)
    monkeypatch.setattr(smt, limit, size)
    assert ask(formula).proved
    monkeypatch.setattr(smt, limit, size - 1)
    assert ask(formula) == smt.Answer(proved=False, model=None, spent=0)


@pytest.mark.parametrize(
    ("term", "monomials"),
    [
        (x + 1, 2),
        (-(x + y + 1), 3),
        (x + 2 * x + 3 * x, 2),
        (exp(x + y) + x, 2),
        ((x + 1) ** 5, 6),
        ((x + y) * (x + y + 1), 6),
        ((x + 1) * (x + 2) * (x + 3), 4),
        ((x**9 + 1) / (x + y + 1), 2),
        (x**9 / (1 / (x + y + 1)), 3),
        ((x**9 + 1) / (y + 2) + (x + y + 1) / (x + y + 2), 12),
        (x**9 + (1 / (x + y)) ** 3, 9),
        (x**9 + 1 / (x + y) * (1 / (x + y + 1)), 7),
        (x**9 + 1 / (x + y) / (x + y + 1), 7),
        (x**9 + (1 / (x + y) + 1 / (x + y + 1)), 11),
        (1 / (x + 1) + 1 / (x + 2), 3),
        ((x + 1) * (x + 2) * (x + 3) / x, 5),
    ],
)
def test_the_estimate_of_size(term, monomials):
    assert smt._monomials(term) == monomials


def test_only_the_ends_that_are_too_long_are_dropped():
    short, long = (exact(2**bits).value for bits in (299, 300))
    assert smt._coarse(Interval(-short, long)) == (-short, ABOVE)
    assert smt._coarse(Interval(-long, short)) == (BELOW, short)
    assert smt._coarse(Interval(BELOW, ABOVE)) == (BELOW, ABOVE)


def test_an_unknown_connective_or_function_is_refused(monkeypatch):
    with pytest.raises(UnknownOperator):
        ask(Formula("xor", x > 0, y > 0))
    monkeypatch.setattr(smt, "enclose", lambda term, *_: {term: None})
    for abstracted in ((), ("gamma",)):
        monkeypatch.setattr(smt, "_ABSTRACTED", abstracted)
        with pytest.raises(UnknownOperator):
            ask(Term("gamma", x) > 0)


@pytest.mark.parametrize(("degree", "turns"), [(32, 2), (33, 1)])
def test_high_degrees_are_not_linearised(monkeypatch, degree, turns):
    asked, check = [], z3.Solver.check

    def give_up(solver):
        asked.append(check(solver))
        return z3.unknown

    monkeypatch.setattr(smt, "_ask", smt._ask.__wrapped__)
    monkeypatch.setattr(z3.Solver, "check", give_up)
    ask(3 * (x + 1) ** degree + y >= 0)
    assert len(asked) == turns
