"""Statements and witnesses as they stand in report.json."""

from fractions import Fraction

import pytest

from powerproof.verify import all_of, array, check, claim, exact, for_all, implies, named
from powerproof.verify.kernel.terms import variable
from powerproof.verify.report import notation, sentences


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0, "0"),
        (Fraction(-3, 7), "-3/7"),
        (1000, "1000"),
        (10**616, "1e616"),
        (Fraction(-3, 10**40), "-3e-40"),
        (Fraction(1, 3**200), f"1/{3**200}"),
    ],
    ids=range(6),
)
def test_report_json_keeps_witnesses_exact(value, shown):
    assert notation.exactly(exact(value)) == shown
    assert Fraction(shown) == value


def test_a_summary_prints_arrays_whole_or_not_at_all():
    point = {f"g[{k},{j}]": exact(2 * k + j) for k in (0, 1) for j in (0, 1)} | {"x": exact(5)}
    assert notation.point_text(point) == "g = [[0, 1], [2, 3]], x = 5"
    assert notation.point_text(point, limit=3) == "g = […], x = 5"


def test_a_quantifier_gives_the_shape():
    statement = for_all({"g": array((2, 3), (0, 1))}, lambda g: g.sum() <= 6)
    assert sentences.stated(statement)["scope"] == "all g in [0, 1]^(2×3)"


def test_a_huge_term_is_printed_from_the_top_at_the_cost_of_its_text(monkeypatch):
    x = term = variable("x")
    for _ in range(3000):
        term = term * term + x
    composed = []
    compose = notation._compose
    monkeypatch.setattr(notation, "_compose", lambda *a: composed.append(a) or compose(*a))
    shown = notation.text(term <= named("bound", term + 1), 200)
    assert shown.endswith(" + x ≤ bound")
    assert "…" in shown
    assert len(shown) < 250
    assert len(composed) < 500


def test_long_terms_that_recur_get_a_name_that_is_free():
    def body(p, T1):
        total = (p * p).sum() + T1
        return (total >= 0) & (total**2 <= 7 * total) & (total <= 7)

    stated = sentences.stated(for_all({"p": array(6, (0, 1)), "T1": (0, 1)}, body))
    assert stated["statement"].endswith(": 0 ≤ T2 and T2^2 ≤ 7·T2 and T2 ≤ 7")
    squares = " + ".join(f"p[{k}]^2" for k in range(6))
    assert [entry["text"] for entry in stated["definitions"]] == [f"T2 = {squares} + T1"]


def test_a_long_conjunction_keeps_its_first_clauses_whole():
    clauses = all_of(variable(f"x{k}") + 1 <= variable("y") for k in range(100))
    assert notation.text(clauses, 30) == "x0 + 1 ≤ y and x1 + 1 ≤ y and …"


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (
            lambda x: implies(x > 0, (x < 5) & (2 * x <= 1)),
            "in “2·x ≤ 1”, the left side is 2 and the right side is 1, a difference of 1.",
        ),
        (lambda x: x - 1 < 0, "in “x - 1 < 0”, both sides are 0."),
        (lambda x: ~((x > 0) & (x < 5)), "what it denies is true there."),
    ],
)
def test_a_refutation_says_what_broke(body, summary):
    assert check(claim(over={"x": (1, 1)})(body)).summary == f"Fails at x = 1: {summary}"


def test_a_long_comparison_still_shows_both_sides():
    def body(x):
        return sum(x / k for k in range(1, 200)) <= named("budget", x)

    summary = check(claim(over={"x": (1, 1)})(body)).summary
    assert "x/199 ≤ budget”, the left side is 5.87303 and the right side is 1, a diff" in summary
