"""Ways in which the libraries underneath would give a wrong answer if taken at their word."""

import math

import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import assume
from hypothesis import strategies as st

from powerproof.verify import (
    array,
    at_most,
    check,
    claim,
    close,
    cos,
    erf,
    exp,
    experiment,
    holds_on,
    implies,
    log,
    maximum,
    pi,
    sqrt,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.terms import variable
from powerproof.verify.methods import rewriting, universal
from powerproof.verify.trusted_solvers import identities, smt

UNIT, REAL = {"x": (0, 1)}, {"x": (None, None)}
x = variable("x")


def checked(body, over=UNIT):
    return check(claim(body, over=over))


def ask_z3(formula, over=UNIT):
    return smt.ask(formula, declare(over)[0].box, 100_000)


@pytest.mark.parametrize(
    "body",
    [
        lambda x: x / x + x > 0,
        lambda x: 0 * log(x) == 0,
        lambda x: log(x) - log(x) == 0,
        lambda x: sqrt(x - 0.5) ** 2 == x - 0.5,
        lambda x: exp(log(x)) == x,
        lambda x: (1 / (x - 0.37)) ** 0 == 1,
        lambda x: 1 / (x * x - 0.5) ** 2 > 0,
        lambda x: 1 / (exp(x) - 2) ** 2 > 0,
        lambda x: implies(1 / x > 5, x != 0),
        lambda x: implies(1 / x > 2, x < 1),
        lambda x: implies((x < 2) & (log(x) < 0), x >= 0),
    ],
)
def test_a_cancelled_pole_is_still_a_pole(body):
    result = checked(body)
    assert result.verdict == "undecided"
    assert "undefined" in result.summary


def test_a_hypothesis_may_guard_a_pole():
    assert checked(lambda x: implies(x > 0, x / x + x > 1)).verdict == "proved"
    assert checked(lambda x: implies((log(x) < 0) & (x > 0), x < 1)).verdict == "proved"
    assert checked(lambda x: (x == 0) | (1 / x >= 1)).verdict == "proved"


def test_sympy_leaving_a_remainder_refutes_nothing(monkeypatch):
    monkeypatch.setattr(sympy, "simplify", lambda expression: sympy.Integer(1))
    monkeypatch.setattr(universal, "SUBDIVISION_WORK", 1_000)
    result = checked(lambda x: exp(log(x + 1) / 3) ** 3 == x + 1)
    assert result.verdict not in ("refuted", "contradicted")


def test_sympy_proves_what_the_kernel_s_algebra_cannot_and_is_labelled():
    record = checked(lambda x: 4 * cos(pi / 5) * erf(x) == erf(x) * (1 + sqrt(5))).record
    assert (record["verdict"], record["trust"]) == ("proved", "solver-trusted")
    assert not identities.simplifies_to_zero(sqrt(x**2) - x, declare(REAL)[0].box)


@pytest.mark.parametrize("hundred", [100, x + 100 - x])
def test_sympy_signs_no_constant_from_its_digits(hundred):
    c, box = log(erf(hundred)), declare(UNIT)[0].box
    assert not identities.simplifies_to_zero(x * sqrt(c**2) - x * c, box)
    assert not identities.simplifies_to_zero(x * c, box)


def test_sympy_multiplies_out_no_huge_power():
    huge = 10**30 * log(3) + log(x + 2) - 10**30 * log(2)
    assert not identities.simplifies_to_zero(huge, declare(UNIT)[0].box)


def test_sympy_is_told_a_sign_that_is_certain():
    c = log(erf(1))
    assert identities.simplifies_to_zero(x * sqrt(c**2) + x * c, declare(UNIT)[0].box)


def test_imaginary_parts_are_compared_or_refused():
    assert close(1 + 2j, 1 - 2j, tolerance=0).value == 4
    assert close([1, math.inf], [1, 2], tolerance=0).value == math.inf
    ordered = checked(lambda: holds_on(st.integers(), lambda n: at_most(9j, 1, tolerance=0)), {})
    measured = checked(lambda: experiment(lambda: np.ones(2) * 1j, samples=2, mean_in=(0, 1)), {})
    assert (ordered.verdict, measured.verdict) == ("error", "error")
    assert "no order" in ordered.summary
    assert "complex" in measured.summary


def test_sympy_is_not_shown_a_term_on_which_it_would_exhaust_memory():
    domain, many = declare({"p": array(40, (0, 1))})
    assert rewriting.factorisations(many["p"].sum() / (1 + many["p"][0]), domain.box) == []


def test_z3_is_not_shown_a_product_on_which_it_would_exhaust_memory():
    domain, many = declare({"g": array((12, 8), (0, 1))})
    answer = smt.ask(log(1 + many["g"].sum(1)).sum() >= 0, domain.box, 100_000)
    assert answer == smt.Answer()


def test_not_equal_is_a_formula_and_not_python_s_true():
    assert checked(lambda x: x != 0).witness == {"x": "0"}


def test_z3_may_not_choose_a_value_for_division_by_zero():
    assert not ask_z3(x / (x - x) != 7).proved
    assert not ask_z3(implies(x == 0, 1 / x == 1 / x)).proved
    assert checked(lambda x: x / (x - x) != 7).verdict == "undecided"


@pytest.mark.parametrize(
    "empty", [lambda x: x > 2, lambda x: (x > 0.5) & (x < 0.5), lambda x: log(1 + x) > x]
)
def test_contradictory_hypotheses_prove_nothing(empty):
    result = checked(lambda x: implies(empty(x), x == 42))
    assert result.verdict == "undecided"
    assert "no point" in result.summary.lower()


def test_unknown_is_not_a_proof(monkeypatch):
    monkeypatch.setattr(smt.z3.Solver, "check", lambda self: smt.z3.unknown)
    monkeypatch.setattr(smt.z3.Statistics, "get_key_value", lambda self, key: 0)
    answer = ask_z3(x**3 + 17 > 0)
    assert (answer.proved, answer.model) == (False, None)


def test_a_false_model_of_log_is_not_a_witness():
    formula = log(1 + x) >= 2 * x / (2 + x)
    assert ask_z3(formula).model is not None
    assert checked(lambda x: formula).verdict == "proved"


def test_a_lying_solver_is_an_error(monkeypatch):
    monkeypatch.setattr(universal._Attempt, "_glance", lambda self: None)
    monkeypatch.setattr(smt, "ask", lambda *args: smt.Answer(proved=True))
    assert checked(lambda x: x > 0.1).verdict == "error"


def test_a_ball_that_cannot_decide_decides_nothing():
    assert not arb(0, 1) < 0
    assert checked(lambda x: x >= 0, {"x": (-1, 1)}).verdict == "refuted"
    assert checked(lambda x: ~(log(x) < 0), {"x": (-2, -1)}).verdict == "undecided"


def test_powers_and_maxima_keep_their_enclosures():
    record = checked(lambda x: maximum(x**2, x) <= 1, {"x": (-1, 1)}).record
    assert (record["verdict"], record["method"]) == ("proved", "Arb")
    assert checked(lambda x: maximum(x, 0) <= 0.99, {"x": (-1, 1)}).verdict == "refuted"


def test_a_tight_point_closes_and_rounding_does_not_refute_it():
    record = checked(lambda x: log(1 + x) <= x, {"x": (0, None)}).record
    assert (record["verdict"], record["trust"]) == ("proved", "kernel")
    assert math.log(1 + 1.5e-16) > 1.5e-16


def rejects_everything(n):
    assume(False)


@pytest.mark.parametrize(
    ("strategy", "test"),
    [
        (st.integers(), lambda n: None),
        (st.integers(), lambda n: True if n == 0 else None),
        (st.integers(), rejects_everything),
        (st.integers().map(lambda n: 7), lambda n: True),
    ],
)
def test_a_property_needs_enough_distinct_valid_examples(strategy, test):
    assert checked(lambda: holds_on(strategy, test, examples=20), {}).verdict == "undecided"


def test_a_property_never_passes_on_nan():
    nan_inside = holds_on(st.integers(), lambda n: at_most([0, math.nan], 1, tolerance=0))
    assert checked(lambda: nan_inside, {}).verdict == "error"


def test_statistics_use_the_seed_and_the_size_fixed_beforehand():
    def mean_of(drawn):
        def stated(*, run):
            rng = np.random.default_rng(run.seed)
            return experiment(lambda: rng.exponential(size=drawn), samples=400, mean_in=(0.7, 1.3))

        return claim(stated)

    first, again, other = (check(mean_of(400), seed=seed) for seed in (1, 1, 2))
    assert first.verdict == "supported"
    assert first.certificate == again.certificate != other.certificate
    assert check(mean_of(401)).verdict == "error"
