from fractions import Fraction

import pytest

from powerproof.verify import array, exact, for_all, named, printing, wording
from powerproof.verify.report.witnesses import Value, regrouped
from powerproof.verify.terms import variable


def test_entries_are_put_together_as_declared():
    witness = {f"h[{n},{k},{j}]": f"{n}{k}{j}" for n in (0, 1) for k in (0, 1) for j in (0, 1)}
    assert regrouped({"x": "3/7", "p[1]": "0", "p[0]": "sqrt(2)"} | witness) == [
        Value("x", [["3/7"]], is_array=False, rounded=False),
        Value("p", [["sqrt(2)", "0"]], is_array=True, rounded=False),
        Value("h[0]", [["000", "001"], ["010", "011"]], is_array=True, rounded=False),
        Value("h[1]", [["100", "101"], ["110", "111"]], is_array=True, rounded=False),
    ]


def test_entries_that_the_statement_does_not_mention_are_left_open():
    assert regrouped({"g[0,1]": "1", "g[1,0]": "2", "p[3]": "0"}) == [
        Value("g", [["·", "1"], ["2", "·"]], is_array=True, rounded=False),
        Value("p[3]", [["0"]], is_array=False, rounded=False),
    ]


def test_a_long_fraction_is_rounded_and_marked():
    assert regrouped({"x": f"{10**30 + 1}/{3 * 10**30}"}) == [
        Value("x", [["0.3333333"]], is_array=False, rounded=True)
    ]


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
