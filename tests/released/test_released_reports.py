"""Reports that the first release wrote open whole, and their evidence is checked.

They were made with that release, by `powerproof check mine.py --out .` in format_1/report/ and
`powerproof check local_minimum --out format_1/built_in_report`. The pages are left out.
"""

import json
import shutil
from pathlib import Path

import pytest

from powerproof.verify.report.rendering import html, markdown
from powerproof.verify.run.loading import load_report
from powerproof.verify.run.replay import replay

RELEASED = Path(__file__).parent / "format_1"


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(RELEASED / "report", tmp_path / "report")


def replayed(folder):
    return replay(folder, [str(folder / "mine.py")])


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("name", ["report", "built_in_report"])
def test_it_opens_whole(name):
    stored = json.loads((RELEASED / name / "report.json").read_bytes())
    report = load_report(RELEASED / name)

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    assert holds(report, stored)
    for page in (html(report), markdown(report)["report.md"]):
        assert all(record["id"] in page for record in stored["claims"])


def test_its_evidence_is_checked_against_the_source(saved):
    found = replayed(saved)
    assert found.rejected == found.superseded == {}
    assert {"mine.pieces", "mine.wrong", "mine.by_solver", "mine.some"} <= {*found.replayed}
    assert "rests on prose" in found.notes["mine.argued"][0]
    assert "leave it undecided" in found.notes["mine.thinly_sampled"][0]


def test_rewording_the_source_breaks_nothing(saved):
    for old, new in {
        "A parabola stays above zero.": "Another docstring.",
        '"no margin"': '"another fault"',
        '"here"': '"another part"',
        'named("P"': 'named("Q"',
        'scope="integers"': 'scope="whole numbers"',
        '"a rate"': '"a throughput"',
    }.items():
        edit(saved / "mine.py", old, new)
    assert replayed(saved).rejected == {}


@pytest.mark.parametrize(
    ("file", "old", "new", "name", "reason"),
    [
        ("certificates/mine.wrong.json", '"x":"1"', '"x":"0"', "wrong", "does not break"),
        ("report.json", '"verdict": "refuted"', '"verdict": "proved"', "wrong", "verdict"),
        ("mine.py", "x < 0.9", "x < 0.8", "wrong", "has changed in the source"),
    ],
)
def test_forgery_and_change_are_told_apart(saved, file, old, new, name, reason):
    edit(saved / file, old, new)
    assert reason in replayed(saved).rejected[f"mine.{name}"]


def test_without_the_source_it_says_what_is_needed(saved):
    assert all("--claims" in reason for reason in replay(saved).rejected.values())


def test_a_built_in_claim_that_has_changed_is_named_and_not_rejected():
    found = replay(RELEASED / "built_in_report")
    assert found.rejected == {}
    assert "local_minimum.regulariser_removes_trap" in found.superseded
    assert found.replayed
