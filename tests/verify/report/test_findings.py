import pytest

from powerproof.verify.report import findings
from powerproof.verify.report.outline import Outline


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


@pytest.mark.parametrize(
    ("scopes", "words"),
    [
        (["any K", "K = 2"], "proved for any K; another part for K = 2"),
        (["any K; equal gains"], "proved for any K; equal gains"),
    ],
)
def test_the_scopes_of_two_parts_are_told_apart(report, claims, scopes, words):
    parts = [claims["square"]["parts"][0] | {"scope": scope} for scope in scopes]
    record = claims["square"] | {"scope": "; ".join(scopes), "parts": parts}
    assert findings.strength(record, Outline(report), with_scope=True) == words
