import pytest

from powerproof.verify.report import findings
from powerproof.verify.report.outline import Outline


def test_the_first_screen_has_one_sentence_for_a_result(catalogue, read):
    assert (
        "Holds: the determinant is at most 1 (proved); "
        "fails as printed and needs repair: "
        "the determinant is never negative (refuted on a stated reading); "
        "of 6 related statements, 2 are proved, 1 is supported, "
        "1 does not hold and 2 are not settled."
    ) in read(catalogue).text


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("refuted", "Does not hold: the determinant is at most 1 (refuted)"),
        ("contradicted", "Does not hold: the determinant is at most 1 (contradicted"),
        ("undecided", "not settled: the determinant is at most 1 (undecided)"),
        ("error", "not settled: the determinant is at most 1 (stopped by an error)"),
    ],
)
def test_the_sentence_cannot_outlive_a_verdict(catalogue, claims, read, verdict, words):
    claims["repaired"].update(verdict=verdict, as_expected=False)
    text = read(catalogue).text
    assert words in text
    assert f"{verdict}, but expected proved or supported" in text
    assert "Holds:" not in text
    assert "eeds repair:" not in text


def test_what_is_only_supported_is_not_said_to_hold_outright(catalogue, claims, read):
    claims["two_parts"]["headline"] = True
    assert "holds where checked: products stay small (partly proved" in read(catalogue).text


def test_a_check_that_misses_its_fault_settles_nothing(catalogue, claims, read):
    missed = {"name": "sign", "caught": False, "summary": "No counterexample was found."}
    claims["repaired"].update(faults=[missed], as_expected=False)
    text = read(catalogue).text
    assert "not settled: the determinant is at most 1" in text
    assert "the planted fault “sign” was not caught" in text


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("square", {}, "proved"),
        ("square", {"trust": "solver-trusted"}, "proved, trusting a solver"),
        ("square", {"trust": "coq", "assuming": ["Zorn"]}, "proved in Coq, assuming Zorn"),
        (
            "square",
            {"argument": "By induction.", "verdict": "supported", "trust": "argued"},
            "supported, with a step in prose",
        ),
        ("square", {"verdict": "supported"}, "proved in special cases"),
        ("two_parts", {"argument": ""}, "partly proved, partly sampled"),
        ("mean_is_one", {"verdict": "supported"}, "supported by samples"),
        ("mean_is_one", {"argument": "So."}, "contradicted by samples, with a step in prose"),
        ("root", {}, "proved, resting on an unproved step"),
        ("root", {"conditional_on": ["sample.as_printed"]}, "proved, resting on a step that fails"),
    ],
)
def test_strength_keeps_every_caveat(report, claims, name, changes, words):
    assert findings.strength(claims[name] | changes, Outline(report)) == words


@pytest.mark.parametrize(
    ("scope", "shown"),
    [
        ("all x in [0, 1]; K = 2", "all x in [0, 1]; K = 2"),
        (
            "all x, y in [0, 1]; K = 2; some z in (-∞, 0]",
            "K = 2; the ranges in the formal statement",
        ),
    ],
)
def test_the_ranges_of_several_parts_are_left_to_those_parts(claims, scope, shown):
    assert findings.scope(claims["square"] | {"scope": scope}) == shown
