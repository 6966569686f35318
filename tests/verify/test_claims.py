"""Stating claims, and what `check` makes of them."""

import math
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import strategies as st

from powerproof.verify import (
    all_of,
    array,
    at_most,
    catalogue,
    check,
    claim,
    close,
    derivative,
    exact,
    exists,
    exp,
    for_all,
    from_sympy,
    holds_on,
    implies,
    log,
    maximum,
    special_case,
    sqrt,
)

UNIT = {"x": (0, 1)}
CORPUS = {
    c.name: c
    for c in catalogue.resolve(str(Path(__file__).parents[2] / "benchmarks/inequalities.py"))
}
UNSETTLED = {"chernoff", "mills_ratio"}


def checked(body, over=UNIT, **options):
    return check(claim(body, over=over, **options))


@pytest.mark.parametrize("name", [name for name in CORPUS if name not in UNSETTLED])
def test_the_corpus_is_settled(name):
    result = check(CORPUS[name])
    assert result, result


@pytest.mark.parametrize(
    ("body", "remedy"),
    [
        (lambda x: x > 0 and x < 1, "use &"),
        (lambda x: not x > 0, "use &"),
        (lambda x: 0 <= x <= 1, "use &"),
        (lambda x: x <= 1 if x > 0 else x <= 2, "implies"),
        (lambda x: max(x, 1) >= 1, "maximum"),
        (lambda x: math.log(1 + x) <= x, "powerproof.verify"),
        (lambda x: x > 0 & x < 1, "(x > 0) & (y > 0)"),
        (lambda x: True, "exact("),
        (lambda x: None, "A claim returns"),
        (lambda x: x + 1, "A claim returns"),
        (lambda x: {}, "A claim returns"),
        (lambda x: implies(x, x > 0), "Expected a comparison"),
        (lambda x: x <= math.inf, "finite"),
        (lambda x: x <= "one", "not a number"),
        (lambda x: x <= 1j, "real number"),
        (lambda y: y > 0, "do not match `over`"),
        (lambda x: for_all(UNIT, lambda x: x > 0), "declared twice"),
        (lambda x: exists({"y": (0, 1)}, lambda y: y > x), "not declared here"),
        (lambda x: exists(UNIT, lambda x, outer=x: x >= outer), "declared twice"),
        (lambda x: all_of(x > 5 for _ in range(0)), "compares no terms"),
        (lambda x: for_all({}, lambda: x > 0, candidates={"x": 0}), "a list of them"),
        (lambda x: derivative(x, 2 * x) > 0, "variables"),
        (lambda x: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_malformed_statement_is_an_error_with_a_remedy(body, remedy):
    result = checked(body)
    assert result.verdict == "error"
    assert remedy in result.summary


@pytest.mark.parametrize(
    ("ends", "cause"),
    [((1, 0), "empty"), (1, "(low, high)"), ((0, log(2)), "rational"), ((0, math.nan), "finite")],
)
def test_a_malformed_range_is_an_error(ends, cause):
    assert cause in checked(lambda x: x >= 0, {"x": ends}).summary


@pytest.mark.parametrize(
    "options",
    [{"expect": "prooved"}, {"expect": False}, {"depends_on": "other"}, {"faults": [{"a": 1}]}],
)
def test_a_malformed_option_is_an_error_that_names_it(options):
    result = checked(lambda x: x >= 0, **options)
    assert result.verdict == "error"
    assert next(iter(options)) in result.summary.lower()


def test_a_partial_is_a_claim_and_one_dependency_needs_no_list():
    step = claim(partial(bounded, limit=0.5), over=UNIT, name="half")
    assert checked(lambda x: x >= 0, depends_on=step).record["conditional_on"] == [
        "test_claims.half"
    ]


def test_the_maximum_of_several_arrays_is_taken_entry_by_entry():
    over = dict.fromkeys("pq", array(2, (0, 1)))
    assert checked(lambda p, q: maximum(p, q)[0] >= p[1], over).verdict == "refuted"
    assert checked(lambda p, q: maximum(p - 1, 0).sum() == 0, over).verdict == "proved"
    assert checked(lambda p, q: maximum(p) >= p[1], over).verdict == "proved"


def test_a_narrow_spike_beside_a_tight_point_is_found():
    def spiked(x):
        return log(1 + x) + x * x * exp(-((1e7 * (3 * x - 1)) ** 2)) <= x

    assert checked(spiked).witness == {"x": "1/3"}


def test_fractional_powers_are_compared():
    assert checked(lambda x: x**-3.7 <= x**-2, {"x": (1, None)}).verdict == "proved"
    assert checked(lambda x: x**-1.9 <= x**-2, {"x": (1, None)}).verdict == "refuted"


def test_expect_sets_the_status_and_never_the_verdict():
    holds, fails = (checked(body, expect="refuted") for body in (lambda x: x >= 0, lambda x: x > 0))
    assert (holds.verdict, bool(holds)) == ("proved", False)
    assert (fails.verdict, bool(fails)) == ("refuted", True)


def bounded(x, *, limit=1, crash=False):
    assert not crash
    return x <= limit


@pytest.mark.parametrize(
    ("overrides", "caught"),
    [({"limit": 0.5}, True), ({"limit": 2}, False), ({"crash": True}, False), ({"typo": 1}, False)],
)
def test_only_a_refutation_catches_a_fault(overrides, caught):
    result = checked(bounded, faults={"planted": overrides})
    assert result.verdict == "proved"
    assert bool(result) == result.record["faults"][0]["caught"] == caught


def test_a_rejected_witness_catches_a_fault_but_refutes_nothing():
    def some_bound(*, c=1):
        return exists({"c": (0, 2)}, lambda c: for_all(UNIT, lambda x: x <= c), witness={"c": c})

    assert checked(some_bound, {}, faults={"too low": {"c": 0.9}})
    assert checked(lambda: some_bound(c=0.9), {}).verdict == "undecided"


def test_existence_is_settled_both_ways_without_a_witness():
    assert checked(lambda: exists({"x": (0, 2)}, lambda x: x * x == 2), {}).witness == {
        "x": "sqrt(2)"
    }
    assert checked(lambda: exists(UNIT, lambda x: log(1 + x) > x), {}).verdict == "refuted"


def test_a_root_with_no_closed_form_is_shown_to_exist():
    result = checked(lambda: exists({"x": (0, 5)}, lambda x: exp(x) == 3 + x), {})
    assert (result.verdict, result.record["trust"]) == ("proved", "kernel")
    assert "1.50524" in result.summary


def test_a_special_case_supports_but_refutes():
    assert checked(lambda x: special_case(x >= 0, "K = 2")).verdict == "supported"
    assert checked(lambda x: special_case(x > 0, "K = 2")).verdict == "refuted"


def test_parts_are_shown_and_the_weakest_decides():
    record = checked(lambda x: {"sure": x >= 0, "wrong": x < 1, "open": 1 / x > 0}).record
    assert [part["verdict"] for part in record["parts"]] == ["proved", "refuted", "undecided"]
    assert (record["verdict"], record["witness"]) == ("refuted", {"x": "1"})


def test_a_false_step_makes_its_theorem_conditional_and_no_worse():
    false_step = claim(lambda x: x > 0, over=UNIT, name="step")
    lemma = claim(lambda x: x >= 0, over=UNIT, name="lemma", depends_on=[false_step])
    record = checked(lambda x: x <= 1, depends_on=[lemma]).record
    assert (record["verdict"], record["conditional_on"]) == ("proved", ["test_claims.step"])


def test_hypotheses_that_define_a_variable_are_met_and_used():
    over = {"x": (0, 5), "y": (1, None)}
    assert checked(lambda x, y: implies(y == log(1 + x), y <= x), over).verdict == "proved"
    assert checked(lambda x, y: implies(y == log(1 + x), 2 * y >= x), over).verdict == "refuted"


def test_a_witness_is_simplified_to_small_rationals():
    witness = checked(lambda x: (x - 0.7123) ** 2 > 0.001).witness
    assert Fraction(witness["x"]).denominator <= 10


def test_arrays_numpy_and_sympy_all_make_terms():
    s = sympy.Symbol("s")

    def stated(p):
        return all_of(
            [
                np.log(1 + p).sum() == log((1 + p).prod()),
                np.float64(0.5) * p[0] <= p[0],
                from_sympy(sympy.sqrt(s) / 3 + sympy.E, {s: p[1]}) == sqrt(p[1]) / 3 + exp(1),
            ]
        )

    assert checked(stated, {"p": array(2, (0, 1))}).verdict == "proved"


def test_a_failing_property_is_shrunk_and_a_passing_one_only_supported():
    def under(limit):
        return lambda: holds_on(st.integers(0, 1000), lambda n: at_most(n, limit, tolerance=0.5))

    assert checked(under(1000), {}).verdict == "supported"
    assert checked(under(99), {}).summary.startswith("Fails on 100:")
    assert close([1, 2], [1, 2.5], tolerance=0.1).value == 0.5


def test_a_very_deep_term_gives_a_result():
    def nested(x):
        term = x
        for _ in range(5_000):
            term = (term + 1) / 2
        return term <= exact("1.01")

    assert checked(nested).verdict == "proved"


def test_a_term_that_doubles_at_each_level_costs_only_its_size():
    def shared(x):
        term = x
        for _ in range(200):
            term = term / 4 + term * term / 4
        return term < 1

    assert checked(shared).verdict == "proved"


@pytest.mark.parametrize(
    ("body", "over"),
    [
        (lambda p: p.sum() >= 0, {"p": array((10**5, 10**5), (0, 1))}),
        (lambda x: x**10**9 >= 0, UNIT),
    ],
)
def test_input_past_a_limit_is_refused(body, over):
    assert checked(body, over).verdict == "error"
