import csv
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from powerproof.numerics import rayleigh, sum_rate, wmmse
from powerproof.numerics.audit import audit
from powerproof.numerics.audit.output import page, plots
from powerproof.numerics.audit.phrases import percent, percent_range
from powerproof.numerics.statistics import Range

GAINS = rayleigh(3, 20, seed=0)
AWKWARD = "=<i>$\\x$_&%\x1b[1m;=功率"


@pytest.fixture(scope="module")
def found():
    return audit(GAINS, {AWKWARD: wmmse, "over": np.full((20, 3), 2)}, labels=True)


@pytest.fixture(scope="module")
def folder(found, tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "new"
    found.write(path)
    return path


def test_the_page_is_self_contained_and_keeps_names_as_text(folder):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((folder / "audit.html").read_text(encoding="utf-8"))
    names = [tag for tag, _ in tags]
    assert names.count("svg") == 5
    assert not {"i", "script", "img"} & set(names)
    ids = [attributes["id"] for _, attributes in tags if "id" in attributes]
    assert len(ids) == len(set(ids))
    links = {attributes[key] for _, attributes in tags for key in attributes if "href" in key}
    files = {path.name for path in folder.iterdir()}
    assert links <= {"data:,", *files, *(f"#{each}" for each in ids)}
    # In four tables, and in two plots.
    assert texts.count(AWKWARD.replace("\x1b", "\\x1b")) == 6


def test_the_csv_has_every_sample_at_full_precision(folder):
    with (folder / "samples.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert all(name[0].isalpha() and ";" not in name for name in rows[0])
    assert [row["sample"] for row in rows] == [str(n) for n in range(20)]
    assert_array_equal([float(row["rate of over"]) for row in rows], sum_rate(GAINS, 2))
    assert {row["excess_power of over"] for row in rows} == {"1.0"}


def test_the_json_is_the_dictionary(found, folder):
    assert json.loads((folder / "audit.json").read_text()) == found.to_dict()


def test_latex_and_the_terminal_keep_names_as_text(found):
    assert r"=\textless{}i\textgreater{}\$\textbackslash{}x\$\_\&\%" in found.to_latex()
    rows = [line for line in found.to_latex().splitlines() if line.endswith(r"\\")]
    assert [row.count(" & ") for row in rows] == [4] * 11
    assert "\x1b" not in str(found)


def test_a_failure_leaves_an_older_audit_whole(found, folder, monkeypatch):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(page, "as_html", lambda _: "new")
    monkeypatch.setattr(found.__class__, "to_dict", lambda _: {"rate": np.nan})
    with pytest.raises(ValueError, match="JSON"):
        found.write(folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_rounding_never_flatters():
    assert percent_range(Range(0.97999, 0.98001)) == "97.9% to 98.1%"
    assert [percent(share) for share in (0, 1e-5, 0.99999, 1)] == [
        "0%",
        "under 0.1%",
        "over 99.9%",
        "100%",
    ]


@pytest.mark.parametrize(
    "names",
    [
        [f"runs/{size}/checkpoints/best_validation/powers.npz" for size in ("small", "large")],
        [f"{first}{'x' * 40}{last}" for first, last in ("ab", "bb", "ac")],
        ["a" * 40, "a" * 41, "short"],
    ],
)
def test_long_names_get_labels_that_tell_them_apart(found, names):
    policies = [replace(found.policies[0], name=name) for name in names]
    labels = plots._labels(replace(found, policies=policies)).values()
    assert len(set(labels)) == len(names)
    assert all(len(line) <= plots.LONGEST_LABEL for label in labels for line in label.splitlines())
