"""That the search finds things: thin counterexamples, and points that meet thin hypotheses."""

from pathlib import Path

import numpy as np
import pytest

from powerproof.verify import (
    array,
    catalogue,
    check,
    claim,
    exact,
    exp,
    for_all,
    implies,
    log,
    maximum,
    sin,
)
from powerproof.verify.kernel.terms import Formula, Term, UnknownOperator, variable
from powerproof.verify.methods import adversary, universal
from powerproof.verify.methods.cases import failures
from powerproof.verify.methods.floats import Program
from powerproof.verify.report.terminal import in_brief

UNIT = (0, 1)
LEMMAS = {
    lemma.id.rpartition(".")[2]: lemma
    for lemma in catalogue.select([str(Path(__file__).with_name("false_lemmas.py"))])
}
SLOW = {
    "on_off_for_five",
    "max_min_rate_under_a_budget",
    "shapiro_s_cyclic_sum",
    "water_filling_beats_equal_power",
}


@pytest.fixture
def no_prover(monkeypatch):
    """So that a true statement is sampled, and soon."""
    monkeypatch.setattr(universal._Attempt, "_argue", lambda *args, **keywords: None)
    monkeypatch.setattr(universal._Attempt, "_try_convexity", lambda *args: None)
    monkeypatch.setattr(universal._Attempt, "_try_algebra", lambda *args: None)
    monkeypatch.setattr(universal._Attempt, "_ask_z3", lambda *args: None)
    monkeypatch.setattr(universal._Attempt, "_subdivide", lambda *args: None)
    monkeypatch.setattr(adversary, "DIVES", 3)


def checked(body, **over):
    return check(claim(body, over=over))


@pytest.mark.parametrize("name", sorted(LEMMAS.keys() - SLOW))
def test_a_false_lemma_is_refuted(name):
    result = check(LEMMAS[name])
    assert (result.verdict, result.record["trust"]) == ("refuted", "kernel")


def test_a_witness_that_cannot_be_written_down_is_shown_by_its_digits():
    result = check(LEMMAS["sign_change"])
    assert result.witness == {"x": "≈1.505241496"}
    assert "x ≈ 1.505241496, where 3 + x = exp(x)" in result.summary


def test_a_witness_on_a_budget_is_exact():
    assert set(check(LEMMAS["on_a_simplex"]).witness.values()) == {"1/10"}


def test_the_seed_decides_the_witness():
    first, again = (check(LEMMAS["least_power_for_a_rate"], seed=3) for _ in range(2))
    assert first.certificate == again.certificate


def test_a_claim_with_a_cheap_proof_does_not_pay_for_the_search(monkeypatch):
    monkeypatch.setattr(universal, "Adversary", None)
    assert checked(lambda x: log(1 + x) <= x, x=(0, None)).verdict == "proved"


def test_a_point_of_an_implicit_curve_shows_that_a_proof_is_not_empty():
    assert checked(lambda x: implies(exp(x) == 3 + x, x < 2), x=(0, 5)).verdict == "proved"
    assert checked(lambda x: implies(exp(x) == 3 + x, x < 2), x=UNIT).verdict == "undecided"


@pytest.mark.parametrize(
    "hypothesis",
    [
        lambda p: p.sum() == 1,
        lambda p: (p**2).sum() == 1,
        lambda p: (log(1 + p).sum() == 1) & (p[0] + p[1] == p[2] + p[3]),
        lambda p: (p.sum() >= exact("0.999999")) & (p.sum() < 1),
    ],
    ids=["budget", "sphere", "two equations", "thin"],
)
def test_points_are_sampled_on_a_thin_hypothesis(hypothesis, no_prover):
    result = checked(lambda p: implies(hypothesis(p), log(1 + p).sum() < 3), p=array(6, UNIT))
    assert result.verdict == "supported"


def test_a_pinned_variable_and_an_identity_can_be_supported(no_prover):
    pinned = checked(lambda x, y: implies(2 * y == 1, x * y < 1), x=UNIT, y=UNIT)
    assert pinned.verdict == "supported"
    assert checked(lambda x: maximum(x, x * x) == x, x=UNIT).verdict == "supported"


def test_sides_that_are_always_equal_leave_a_claim_undecided(no_prover, monkeypatch):
    monkeypatch.setattr(universal.Prover, "deepening", lambda *args: None)
    result = checked(lambda x: maximum(x, x * x) <= x, x=UNIT)
    assert result.verdict == "undecided"
    assert "the two sides are equal at every sampled point" in in_brief(result.record)


@pytest.mark.parametrize(
    ("ends", "count", "advice"),
    [
        ((0, None), 1, "A bounded range for p[0] may settle it."),
        (UNIT, 1, "The two sides touch somewhere"),
        (UNIT, 9, "9 variables are too many for the other methods"),
    ],
)
def test_the_list_says_what_might_settle_a_supported_claim(ends, count, advice, no_prover):
    result = checked(
        lambda p: {"a": log(1 + p).sum() <= p.sum(), "b": p[0] > -1}, p=array(count, ends)
    )
    assert result.verdict == "supported"
    assert advice in in_brief(result.record)


def test_a_divisor_that_stops_algebra_is_named(monkeypatch):
    """Intervals show that this one is not 0, but only piece by piece."""
    for stage in ("_argue", "_ask_z3", "_subdivide", "_attack"):
        monkeypatch.setattr(universal._Attempt, stage, lambda *args, **keywords: None)

    def divisor(x):
        return 1.1 + x - exp(x) / 2 - sin(x)

    result = checked(
        lambda x, y: (x**2 + y**2) / divisor(x) >= 2 * x * y / divisor(x), x=(0, 0.7), y=UNIT
    )
    assert result.verdict == "supported"
    assert "Algebra could not start, as it could not show 0 ≠ " in result.summary


@pytest.mark.parametrize(("work", "again"), [(1_200_000, False), (3_000, True)])
def test_algebra_is_run_again_only_if_its_budget_cut_it_short(work, again):
    statement = for_all(dict.fromkeys("xy", UNIT), lambda x, y: sin(x * y) <= x * y)
    attempt = universal._Attempt(statement, seed=0)
    attempt._try_algebra(work // 3)
    (first,) = attempt.algebra.values()
    attempt._try_algebra(work)
    (last,) = attempt.algebra.values()
    assert attempt.unproved
    assert (last is not first) == again


def test_the_search_guesses_at_no_operator():
    x = variable("x")
    with pytest.raises(UnknownOperator):
        Program([Term("gamma", x)], ["x"])
    with pytest.raises(UnknownOperator):
        failures(Formula("xor", x > 0, x < 1), np.random.default_rng(0))
