import copy
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.errors import InputError
from powerproof.pool import Limits
from powerproof.verify import Run, catalogue
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.run import loading, storage
from powerproof.verify.run.records import assess
from powerproof.verify.run.replay import replay
from powerproof.verify.run.runner import check_all

CLAIMS = """
from hypothesis import strategies as st
from powerproof.verify import *

@claim(over={"x": (0, 3)}, faults={"no margin": {"margin": 0}})
def pieces(x, *, margin=0.1):
    return x * x - 2 * x + 1 + margin > 0

@claim(over={"x": (0, None)})
def tangent(x):
    return log(1 + x) <= x

@claim(over={"x": (0, 1)}, expect="refuted")
def wrong(x):
    return x < 0.9

@claim(over={"x": (None, None), "y": (None, None)}, depends_on=[wrong])
def by_solver(x, y):
    return x**2 + 2 * y**2 >= 2 * x * y

@claim()
def some():
    below = lambda c: for_all({"x": (0, 1)}, lambda x: x <= c)
    return exists({"c": (0, 2)}, below, witness={"c": 1})

@claim()
def sampled():
    return holds_on(st.integers(), lambda n: at_most(0, abs(n), tolerance=0), examples=10)

@claim()
def measured():
    return experiment(lambda: [0.9, 1.0, 1.1], samples=3, mean_in=(0, None))
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "mine.py").write_text(CLAIMS)
    storage.save(*check_all([str(folder / "mine.py")], Run(), Limits(600, 2)), folder)
    return folder


@pytest.fixture
def saved(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def rejected(folder):
    return set(replay(folder, [str(folder / "mine.py")]).rejected)


def rewrite(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def edit_record(folder, name, **fields):
    def change(report):
        next(r for r in report["claims"] if r["id"] == f"mine.{name}").update(fields)

    rewrite(folder / "report.json", change)


def edit_evidence(folder, name, change):
    path = folder / f"certificates/mine.{name}.json"
    rewrite(path, lambda certificate: change(certificate["parts"][""]["evidence"]))


def test_an_honest_report_replays_and_says_what_was_taken_on_trust(saved):
    outcome = replay(saved, [str(saved / "mine.py")])
    assert outcome.rejected == {}
    assert outcome.replayed == ["mine.pieces", "mine.tangent", "mine.wrong", "mine.some"]
    assert outcome.not_replayed == {
        "mine.by_solver": "solver-trusted",
        "mine.sampled": "sampled",
        "mine.measured": "sampled",
    }


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("wrong", {"verdict": "proved"}),
        ("wrong", {"witness": {"x": "19/20"}}),
        ("tangent", {"verdict": "refuted"}),
        ("tangent", {"says": "Something grander."}),
        ("tangent", {"scope": "all K"}),
        ("sampled", {"verdict": "proved"}),
        ("measured", {"verdict": "contradicted"}),
        ("by_solver", {"trust": "kernel"}),
        ("by_solver", {"conditional_on": []}),
    ],
)
def test_an_edited_record_is_rejected(saved, name, fields):
    edit_record(saved, name, **fields)
    assert rejected(saved) == {f"mine.{name}"}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pieces", lambda evidence: evidence["proof"].pop()),
        ("pieces", lambda evidence: evidence.update(proof=[["ball"]])),
        ("pieces", lambda evidence: evidence.update(proof=[["z3"]])),
        ("pieces", lambda evidence: evidence.update(points=[])),
        ("tangent", lambda evidence: evidence.clear()),
        ("wrong", lambda evidence: evidence.update(witness={"x": "1/2"})),
        ("some", lambda evidence: evidence.update(witness={"c": "1/2"})),
        ("sampled", lambda evidence: evidence.update(cases=evidence["cases"][:1])),
        ("measured", lambda evidence: evidence.update(values=[-0.9, -1.0, -1.1])),
    ],
)
def test_edited_evidence_is_rejected(saved, name, change):
    edit_evidence(saved, name, change)
    assert rejected(saved) == {f"mine.{name}"}


@pytest.mark.parametrize("content", [None, "", "{}", "[]", '{"format": 2}', "[" * 100_000])
def test_a_missing_or_empty_certificate_is_rejected(saved, content):
    path = saved / "certificates/mine.tangent.json"
    path.unlink() if content is None else path.write_text(content)
    assert rejected(saved) == {"mine.tangent"}


def test_a_claim_cut_from_the_report_is_missed(saved):
    rewrite(saved / "report.json", lambda report: report["claims"].pop(0))
    assert rejected(saved) == {"mine.pieces"}


def test_a_certificate_does_not_carry_over_to_another_statement(saved):
    (saved / "mine.py").write_text(CLAIMS.replace("log(1 + x) <= x", "log(1 + x) <= 2 * x"))
    assert rejected(saved) == {"mine.tangent"}


def test_a_fault_counts_as_caught_only_on_evidence(saved):
    def change(certificate):
        certificate["faults"]["no margin"]["evidence"]["witness"] = {"x": "2"}

    rewrite(saved / "certificates/mine.pieces.json", change)
    assert rejected(saved) == {"mine.pieces"}


def test_a_new_report_removes_the_old_one_s_certificates_and_nothing_else(saved):
    (saved / "certificates/notes.json").touch()
    report = loading.load_report(saved)
    kept = {"mine.pieces": loading.read_json(saved / "certificates/mine.pieces.json")}
    storage.save(report | {"claims": report["claims"][:1]}, kept, saved)
    assert {path.stem for path in saved.glob("certificates/*")} == {"mine.pieces", "notes"}


def test_nothing_that_the_report_names_is_run(saved, monkeypatch):
    marker = saved / "ran"
    (saved / "mine.py").write_text(f"open({str(marker)!r}, 'w').close()")
    monkeypatch.syspath_prepend(saved)
    monkeypatch.chdir(saved)
    outcome = replay(saved)
    assert "--claims" in outcome.rejected["mine.tangent"]
    assert not marker.exists()


@pytest.mark.parametrize("fields", [{"claims": []}, {"format": 2}, {"seed": "0"}, {"claims": [3]}])
def test_a_report_that_is_not_one_is_refused(saved, fields):
    rewrite(saved / "report.json", lambda report: report.update(fields))
    with pytest.raises(InputError):
        replay(saved)


WORDS = ["ball", "z3", "split", "x", "0", "1/0", "-3", "log", "var", "pow", "witness", "proof", ""]
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=6,
)


def places(container):
    for key in list(container) if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from places(container[key])


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_certificate_never_crashes_the_reader_or_turns_a_verdict(original, data):
    claim = data.draw(st.sampled_from(catalogue.resolve(str(original / "mine.py"))))
    certificate = loading.read_json(original / f"certificates/{claim.id}.json")
    spots = list(places(certificate))
    container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    donor, donated = spots[data.draw(st.integers(0, len(spots) - 1))]
    container[key] = data.draw(JUNK | st.just(copy.deepcopy(donor[donated])))
    if data.draw(st.booleans()):
        del container[key]
    try:
        verdict = assess(claim, Run(), certificate)["verdict"]
    except Rejected:
        return
    assert verdict != ("proved" if claim.id in ("mine.wrong", "mine.sampled") else "refuted")
