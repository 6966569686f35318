"""Statements and witnesses as they stand in report.json."""

from fractions import Fraction

import pytest

from powerproof.verify import array, exact, for_all, named, printing, wording
from powerproof.verify.terms import variable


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
    assert printing.exactly(exact(value)) == shown
    assert Fraction(shown) == value


def test_a_summary_prints_arrays_whole_or_not_at_all():
    point = {f"g[{k},{j}]": exact(2 * k + j) for k in (0, 1) for j in (0, 1)} | {"x": exact(5)}
    assert printing.point_text(point) == "g = [[0, 1], [2, 3]], x = 5"
    assert printing.point_text(point, limit=3) == "g = […], x = 5"


def test_a_quantifier_gives_the_shape():
    statement = for_all({"g": array((2, 3), (0, 1))}, lambda g: g.sum() <= 6)
    assert wording.stated(statement)["scope"] == "all g in [0, 1]^(2×3)"


def test_a_huge_term_is_printed_from_the_top_at_the_cost_of_its_text(monkeypatch):
    x = term = variable("x")
    for _ in range(3000):
        term = term * term + x
    composed = []
    compose = printing._compose
    monkeypatch.setattr(printing, "_compose", lambda *a: composed.append(a) or compose(*a))
    shown = printing.text(term <= named("bound", term + 1), 200)
    assert shown.endswith(" + x ≤ bound")
    assert "…" in shown
    assert len(shown) < 250
    assert len(composed) < 500


def test_long_terms_that_recur_get_a_name_that_is_free():
    def body(p, T1):
        total = (p * p).sum() + T1
        return (total >= 0) & (total**2 <= 7 * total) & (total <= 7)

    stated = wording.stated(for_all({"p": array(6, (0, 1)), "T1": (0, 1)}, body))
    assert stated["statement"].endswith(": 0 ≤ T2 and T2^2 ≤ 7·T2 and T2 ≤ 7")
    squares = " + ".join(f"p[{k}]^2" for k in range(6))
    assert [entry["text"] for entry in stated["definitions"]] == [f"T2 = {squares} + T1"]
