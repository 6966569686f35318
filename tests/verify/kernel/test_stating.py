"""Calling a claim's function, and calling it again on exact numbers if it met an unknown float."""

import math
from fractions import Fraction

import numpy as np
import pytest

from powerproof.verify.kernel.literals import StatementError, UnknownFloat
from powerproof.verify.kernel.statements import exists, experiment, for_all
from powerproof.verify.kernel.stating import state
from powerproof.verify.kernel.terms import variable

x = variable("x")
X = {"x": (0, 1)}
TENTH = 0.1
FAULTS = {"looser": {"c": TENTH}}


def stated(function, fault=None, **settings):
    return state(function, function, X, FAULTS, fault, settings)


def on_floats():
    return type(TENTH) is float


def test_a_fault_overrides_a_default_and_settings_are_passed_on():
    def function(x, *, run, c=1):
        return x <= run * c

    assert stated(function, run=3)[""].formula is (x <= 3)
    assert stated(function, "looser", run=3)[""].formula is (x <= "3/10")


def test_arithmetic_on_typed_decimals_is_done_again_exactly():
    assert stated(lambda x: x <= 3 * TENTH)[""].formula is (x <= "3/10")
    some = stated(lambda x: exists({"y": (0, 1)}, lambda y: y <= 3 * TENTH))[""]
    assert some.conditions[""].formula is (variable("y") <= "3/10")
    ranged = stated(lambda x: for_all({"y": (0, 3 * TENTH)}, lambda y: x <= y))[""]
    assert str(ranged.domain.box["y"].high) == "3/10"


def test_code_that_runs_later_keeps_its_floats():
    def function(x):
        return {
            "every": for_all({}, lambda: x <= 3 * TENTH, candidates=on_floats),
            "some": exists({"y": (0, 1)}, lambda y: y <= 3 * TENTH, witness=on_floats),
            "run": experiment(on_floats, samples=2, mean_in=(0, 1)),
        }

    every, some, run = stated(function).values()
    assert every.candidates is some.witness is run.measure is on_floats


def test_a_function_that_states_something_else_each_time_is_not_called_on_exact_numbers():
    bounds = iter([1, 2, 3])
    with pytest.raises(UnknownFloat, match=r"float 0\.30000000000000004"):
        stated(lambda x: (x <= 3 * TENTH) & (x <= next(bounds)))


@pytest.mark.parametrize(
    ("function", "number"),
    [
        (lambda x: x <= math.sqrt(2), math.sqrt(2)),
        (lambda x: (x <= 3 * TENTH) & (x <= math.sqrt(2)), math.sqrt(2)),
        (lambda x: x <= 3 * TENTH + Fraction(0, on_floats()), 3 * TENTH),
        (lambda x: {str(on_floats()): x <= 3 * TENTH}, 3 * TENTH),
    ],
    ids=["unknown", "one of two is unknown", "a crash on exact numbers", "other parts"],
)
def test_the_float_that_stays_unknown_is_named(function, number):
    with pytest.raises(UnknownFloat) as refusal:
        stated(function)
    assert refusal.value.number == number


@pytest.mark.parametrize(
    ("function", "advice"),
    [(lambda y: y > 0, "do not match"), (lambda x: x > variable("y"), "y is not declared")],
)
def test_a_function_must_use_the_declared_variables(function, advice):
    with pytest.raises(StatementError, match=advice):
        stated(function)


def test_a_choice_between_numbers_is_made_again_exactly():
    tiny = TENTH**20
    assert stated(lambda x: x <= max(1, TENTH))[""].formula is (x <= 1)
    assert stated(lambda x: x <= max(1, 1 + TENTH**20))[""].formula is (x <= f"1.{1:020}")
    assert stated(lambda x: x <= max(1, Fraction(0, on_floats())))[""].formula is (x <= 1)
    with pytest.raises(StatementError, match="too near"):
        stated(lambda x: x <= max(1, math.exp(tiny)))


def test_a_function_without_unknown_floats_or_choices_is_called_once():
    calls = []
    stated(lambda x: calls.append(x) or x <= 1)
    stated(lambda x: calls.append(x) or experiment(list, samples=max(1, 2), mean_in=(0, 1)))
    assert len(calls) == 2


def test_an_installed_package_that_holds_the_claim_is_run_again_too():
    names = {"__name__": "paper.claims", "__file__": "site-packages/paper/claims.py", "C": TENTH}
    assert stated(eval("lambda x: x <= 3 * C", names))[""].formula is (x <= "3/10")


def stated_in_z(function):
    return state(function, function, {"z": "complex"}, {}, None, {})[""].formula


def test_a_complex_claim_is_run_again_if_it_can_be():
    def function(z):
        return z.real <= (1 if on_floats() else 2)

    assert stated_in_z(function).args[1].value == 2
    draws = iter(range(9))
    assert stated_in_z(lambda z: z.imag <= next(draws)).args[1].value == 0


def test_the_second_call_s_advice_replaces_numpy_s_error():
    with pytest.raises(StatementError, match="floor jumps"):
        stated(lambda x: np.floor(x) <= x)
