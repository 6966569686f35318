"""One verdict on each published result."""

import runpy
from pathlib import Path

import pytest

from powerproof.verify.report import rulings
from powerproof.verify.report.outline import Outline

ROOT = Path(__file__).parents[3]
REFUTED = {"verdict": "refuted", "grade": "error"}
MENDED = REFUTED | {"repaired_by": "sample.repaired"}
GLOSS = {"part_of": "", "gloss_on": "Lemma 1"}
OURS = {"origin": "ours"}
MISSED = {"faults": [{"name": "sign", "caught": False, "summary": "Nothing was found."}]}


def with_parts(catalogue, claims, changes, like="square"):
    """The report, with one part of Lemma 1 for each change to a claim."""
    part = claims[like] | {"origin": "paper", "part_of": "Lemma 1", "faults": []}
    parts = [part | {"id": f"sample.part_{n}"} | change for n, change in enumerate(changes)]
    claims["as_printed"]["part_of"] = ""
    return catalogue | {"claims": catalogue["claims"] + parts}


def verdict_on(report):
    (result,) = rulings.results(Outline(report))
    return result.ruling.words


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([{}, {}], "Holds as printed"),
        ([{}, {"verdict": "supported"}], "Holds where checked"),
        ([{"conditional_on": ["sample.two_parts"]}], "Holds where checked"),
        ([{}, OURS], "Holds as we state it"),
        ([{}, MENDED | {"grade": "question"}], "Holds as we state it"),
        ([{}, MENDED | {"grade": "misprint"}], "Holds but for a misprint"),
        ([{}, MENDED | GLOSS], "Only the gloss fails"),
        ([{}, GLOSS], "Holds as printed"),
        ([{}, MENDED], "Needs a repair"),
        ([MENDED, MENDED | GLOSS], "Needs a repair"),
        ([{}, REFUTED], "Fails"),
        ([REFUTED | GLOSS], "Fails"),
        ([REFUTED | {"grade": "misprint"}], "Fails"),
        ([REFUTED | {"repaired_by": "sample.too_few_samples"}], "Fails"),
        ([REFUTED | {"repaired_by": "sample.not_checked"}], "Fails"),
        ([{}, REFUTED | OURS], "Holds as printed"),
        ([REFUTED | OURS], "Not settled"),
        ([{}, REFUTED | {"grade": "question"}], "Not settled"),
        ([{}, {"verdict": "undecided"}], "Not settled"),
        ([{}, {"verdict": "undecided"} | GLOSS], "Not settled"),
        ([{"verdict": "error"}, MENDED | GLOSS], "Not settled"),
        ([MISSED], "Not settled"),
        ([{"conditional_on": ["sample.as_printed"]}], "Not settled"),
    ],
)
def test_the_verdict_follows_from_the_parts(catalogue, claims, changes, words):
    assert verdict_on(with_parts(catalogue, claims, changes)) == words


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (["supported", "supported"], "Reproduced"),
        (["supported", "contradicted"], "Partly reproduced"),
        (["undecided", "contradicted"], "Not reproduced"),
        (["supported", "undecided"], "Not settled"),
    ],
)
def test_an_experiment_is_at_worst_not_reproduced(catalogue, claims, verdicts, words):
    changes = [{"verdict": verdict} for verdict in verdicts]
    assert verdict_on(with_parts(catalogue, claims, changes, like="mean_is_one")) == words


def test_an_experiment_is_not_called_the_printed_one(catalogue, claims):
    changes = [{"verdict": "supported"}, {"verdict": "supported"} | OURS]
    (result,) = rulings.results(Outline(with_parts(catalogue, claims, changes, like="mean_is_one")))
    assert result.ruling.words == "Reproduced as read"
    assert [ground.role for ground in result.grounds] == ["Our runs", "Our statement"]


def test_each_repair_follows_the_first_claim_that_it_replaces(catalogue, claims):
    by_part_3 = {"repaired_by": "sample.part_3"}
    changes = [OURS, MENDED | GLOSS, REFUTED | by_part_3, OURS, MENDED | {"grade": "question"}]
    (result,) = rulings.results(Outline(with_parts(catalogue, claims, changes)))
    assert [(each.role, each.claims[0]["name"], each.failed) for each in result.grounds] == [
        ("As printed", "part_2", True),
        ("In its place", "part_3", False),
        ("The gloss", "part_1", True),
        ("In its place", "repaired", False),
        ("On one reading", "part_4", True),
        ("Our statement", "part_0", False),
    ]


def test_the_count_of_failures_says_which_are_only_questions(catalogue, claims, read):
    assert "only a question" not in read(catalogue).text
    asked = REFUTED | {"grade": "question"}
    report = with_parts(catalogue, claims, [asked, asked | OURS, {"grade": "question"}])
    assert read(report).text.count("Of those that fail, 1 is only a question.") == 1


def test_the_first_screen_gives_the_verdict_its_grounds_and_their_meaning(catalogue, claims, read):
    coq = {"title": "the bound", "trust": "coq", "scope": "any K", "assuming": ["Zorn"]}
    report = with_parts(catalogue, claims, [coq, MENDED | GLOSS | {"title": "it is faster"}])
    opening = read(report).text.partition("Dependencies")[0]
    assert (
        "Paper, Lemma 1 Only the gloss fails "
        "As printed: the bound (proved in Coq for any K, assuming Zorn). "
        "The gloss: it is faster (refuted). In its place: the determinant is at most 1 (proved)."
    ) in opening
    for word in ("Only the gloss fails", "In Coq", "Assuming", "Refuted"):
        assert f"{word}: " in opening
    assert "Holds" not in opening


def test_a_selection_may_lack_parts_and_so_gets_no_verdict(catalogue, claims, read):
    text = read(with_parts(catalogue, claims, [{}]) | {"whole": False}).text
    assert "Holds as printed" not in text


def test_the_readme_has_the_findings_of_the_committed_report():
    updated = runpy.run_path(str(ROOT / "docs/update_findings.py"))["updated"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert updated(readme) == readme, "run python docs/update_findings.py"
    assert "| Song, Claim 1 | **" in readme
    assert updated(readme.replace("| Song, Claim 1 | **", "| Song, Claim 1 | **Not ")) == readme


def test_a_new_result_of_ours_is_not_put_down_to_the_paper(catalogue, claims):
    claims["square"]["part_of"] = "Beyond the paper"
    found = [(each.paper, each.name, each.main) for each in rulings.results(Outline(catalogue))]
    assert found == [("Paper", "Lemma 1", True), ("", "Beyond the paper", False)]
