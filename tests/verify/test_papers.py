"""A package or folder of claims gets the same report as the built-in papers."""

import json
import shlex
import subprocess
import sys

import pytest

from powerproof.errors import InputError
from powerproof.verify import catalogue

PAPER = """
from powerproof.verify import Coverage, Paper, Section

PAPER = Paper(
    "Third",
    "A third paper",
    sections=[Section("upper", "The upper bound", "Theorem 1", 1), Section("lower", "Below")],
    coverage=[Coverage("Theorem 1", ["upper.bound"]), Coverage("(2)", reason="It is notation.")],
)
"""
BOUND = """
from powerproof.verify import claim
{imports}
@claim(over={{"x": (0, 1)}}, headline=True, depends_on=[{rests_on}])
def bound(x):
    return {formula}
"""
LOWER = BOUND.format(imports="", rests_on="", formula="x >= 0")


def upper(imported_from):
    imports = f"from {imported_from} import bound as lower_bound"
    return BOUND.format(imports=imports, rests_on="lower_bound", formula="x <= 1")


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    before = set(sys.modules)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    yield write
    for name in set(sys.modules) - before:
        if name.startswith(("third", "lower")):
            del sys.modules[name]


PACKAGE = {
    "third/__init__.py": PAPER,
    "third/lower/__init__.py": "",
    "third/lower/lemmas.py": LOWER,
    "third/upper/lemmas.py": upper("third.lower.lemmas"),
    "third/__main__.py": "raise SystemExit('a script')",
}


def ids(*targets):
    return [claim.id for claim in catalogue.select(targets)]


def test_a_package_gets_its_sections_coverage_and_commands_that_run(written, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    written(PACKAGE)
    report = json.loads(run("powerproof", "check", "third", "--out", "out", "--json", "--jobs=1"))
    assert report["about"] == "Machine checks of A third paper."
    assert [item["item"] for item in report["coverage"]] == ["Theorem 1", "(2)"]
    page = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert "The upper bound" in page
    assert "Only selected" not in page
    assert "2 replayed in full" in run("powerproof", "replay", "out", "--claims", "third")
    for record in report["claims"]:
        assert ids(*shlex.split(record["command"])[2:])[0] == record["id"]


@pytest.mark.parametrize(
    ("target", "found"),
    [
        ("third", ["upper.bound", "lower.bound"]),
        ("./third/", ["upper.bound", "lower.bound"]),
        ("third::lower", ["lower.bound"]),
        ("third::upper.bound", ["upper.bound", "lower.bound"]),
        ("third.lower", ["lower.bound"]),
        ("third.lower.lemmas", ["lower.bound"]),
    ],
)
def test_any_part_of_a_package_can_be_named_and_named_again(written, target, found):
    written(PACKAGE)
    assert ids(target) == found
    for claim in catalogue.select([target]):
        assert ids(catalogue.rerun_targets([target], [claim])[claim.id])[0] == claim.id


def test_without_a_declaration_equal_names_stay_apart(written):
    written(PACKAGE | {"third/__init__.py": ""})
    assert ids("third") == ["lower.lemmas.bound", "upper.lemmas.bound"]


@pytest.mark.parametrize("folder", ["third", "my paper", "random"])
def test_a_plain_folder_whose_files_import_each_other(written, folder):
    files = {"paper.py": PAPER, "lower.py": LOWER, "upper.py": upper("lower")}
    written({f"{folder}/{name}": text for name, text in files.items()})
    claims = catalogue.select([folder])
    assert [claim.id for claim in claims] == ["upper.bound", "lower.bound"]
    assert len(catalogue.described([folder], claims)["coverage"]) == 2


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ('Section("lower"', 'Section("lowr"', "section lowr"),
        ("upper.bound", "upper.bond", "mean upper.bound"),
    ],
)
def test_a_declaration_that_names_nothing_is_refused(written, old, new, hint):
    written(PACKAGE | {"third/__init__.py": PAPER.replace(old, new)})
    with pytest.raises(InputError, match=hint):
        ids("third")
