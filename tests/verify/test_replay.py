import copy
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerproof.errors import InputError
from powerproof.pool import Limits
from powerproof.verify import Run, catalogue, claim
from powerproof.verify.kernel.carrying import read_statement, write_statement
from powerproof.verify.kernel.certificates import judge_certificate
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.run import comparing, loading, storage
from powerproof.verify.run.replay import replay
from powerproof.verify.run.runner import check_all
from powerproof.verify.trusted_solvers.steps import confirms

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
    return implies(x**5 + y**3 + x * y == 1, (x > 0) | (y > 0))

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


@pytest.mark.parametrize("with_source", [True, False])
def test_an_honest_report_replays_and_says_what_was_taken_on_trust(saved, with_source):
    outcome = replay(saved, [str(saved / "mine.py")] * with_source)
    assert outcome.rejected == outcome.notes == {}
    assert outcome.replayed == [
        "mine.pieces",
        "mine.tangent",
        "mine.wrong",
        "mine.by_solver",
        "mine.some",
    ]
    assert outcome.not_replayed == {
        "mine.sampled": "sampled",
        "mine.measured": "sampled",
    }


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("wrong", {"verdict": "proved"}),
        ("wrong", {"witness": {"x": "19/20"}}),
        ("tangent", {"verdict": "refuted"}),
        ("tangent", {"scope": "all K"}),
        ("sampled", {"verdict": "proved"}),
        ("measured", {"verdict": "contradicted"}),
        ("by_solver", {"trust": "kernel"}),
        ("by_solver", {"conditional_on": []}),
    ],
)
def test_an_edited_record_is_rejected(saved, name, fields):
    edit_record(saved, name, **fields)
    assert f"mine.{name}" in replay(saved).rejected


def test_the_claim_meant_for_the_solver_still_rests_on_it(original):
    """If the kernel learns to prove it, the tests about z3 need a harder one."""
    records = {record["id"]: record for record in loading.load_report(original)["claims"]}
    assert records["mine.by_solver"]["trust"] == "solver-trusted"


def test_a_report_may_not_show_another_statement_than_its_certificate_has(saved):
    def change(report):
        report["claims"][1]["parts"][0]["statement"] = "for all x: log(1 + x) ≤ x/2"

    rewrite(saved / "report.json", change)
    assert "statement" in replay(saved).rejected["mine.tangent"]


@pytest.mark.parametrize("name", ["2", "log(x)", "x[0] + 1"])
def test_a_variable_may_not_be_named_like_a_number_or_a_term(name):
    written = write_statement(claim(lambda y: y > 4, over={"y": (5, 5)}).statements(Run())[""])
    with pytest.raises(Rejected, match="name"):
        read_statement(json.loads(json.dumps(written).replace('"y"', f'"{name}"')))


def test_an_expectation_that_the_source_does_not_have_is_noted(saved):
    edit_record(saved, "wrong", expected=["proved", "refuted"])
    assert "expected" in replay(saved, [str(saved / "mine.py")]).notes["mine.wrong"][0]


@pytest.mark.parametrize(("other", "excused"), [("proved", True), ("refuted", False)])
def test_thin_samples_in_format_1_excuse_no_support_over_a_refuted_part(other, excused):
    def entry(overall, sampled):
        parts = [{"verdict": v, "trust": "sampled", "form": "for all"} for v in (sampled, other)]
        return {"verdict": overall, "parts": parts}

    today = entry("undecided" if excused else other, "undecided")
    assert comparing.too_thin_today(entry("supported", "supported"), today) is excused


def test_a_forged_solver_step_is_rejected(saved):
    path = saved / "certificates/mine.by_solver.json"
    narrowly_false = claim(
        lambda x, y: (x - 17) ** 2 + (y - 5) ** 2 > 0, over=dict.fromkeys("xy", (None, None))
    )
    statement = write_statement(narrowly_false.statements(Run())[""])
    rewrite(path, lambda certificate: certificate["parts"][""].update(statement=statement))
    edit_evidence(saved, "by_solver", lambda evidence: evidence.update(proof=[["z3"]]))
    assert "z3 does not confirm" in replay(saved).rejected["mine.by_solver"]


def test_reworded_text_is_noted_and_passes(saved):
    reworded = (
        CLAIMS.replace("def tangent(x):\n", 'def tangent(x):\n    """Below its tangent."""\n')
        .replace("log(1 + x) <=", "named('R', log(1 + x)) <=")
        .replace('"no margin"', '"without a margin"')
        .replace("examples=10", "examples=10, scope='ten integers'")
        .replace("samples=3", "samples=3, quantity='a rate'")
    )
    (saved / "mine.py").write_text(reworded)
    edit_record(saved, "wrong", summary="As an earlier release put it.", method="another label")
    outcome = replay(saved, [str(saved / "mine.py")])
    assert outcome.rejected == {}
    assert outcome.notes.keys() == {"mine.tangent", "mine.wrong"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tangent", "log(1 + x) <= x", "log(1 + x) <= 2 * x"),
        ("tangent", "(0, None)})", "(1, None)})"),
        ("tangent", "(0, None)})", "(0, None)}, argument='By symmetry.')"),
        ("tangent", "log(1 + x) <= x", "special_case(log(1 + x) <= x, 'K = 1')"),
        ("pieces", '"margin": 0}', '"margin": -1}'),
        ("by_solver", ", depends_on=[wrong]", ""),
        ("measured", "mean_in=(0, None)", "mean_in=(2, None)"),
    ],
)
def test_a_changed_statement_is_named_and_fails(saved, name, old, new):
    (saved / "mine.py").write_text(CLAIMS.replace(old, new))
    found = replay(saved, [str(saved / "mine.py")]).rejected
    assert found.keys() == {f"mine.{name}"}
    assert "changed in the source" in found[f"mine.{name}"]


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
    assert replay(saved).rejected.keys() == {"mine.pieces"}
    (saved / "certificates/mine.pieces.json").unlink()
    assert rejected(saved) == {"mine.pieces"}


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
    names = {
        "sections": [{"name": "mine", "built_in": True}],
        "built_in_targets": ["mine", "mine.py"],
    }
    rewrite(saved / "report.json", lambda report: report.update(names))
    assert replay(saved).rejected == {}
    assert not marker.exists()


@pytest.mark.parametrize("fields", [{"claims": []}, {"format": 3}, {"seed": "0"}, {"claims": [3]}])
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
    chosen = data.draw(st.sampled_from(catalogue.resolve(str(original / "mine.py"))))
    certificate = loading.read_json(original / f"certificates/{chosen.id}.json")
    before = copy.deepcopy(certificate["parts"][""]["statement"])
    spots = list(places(certificate))
    container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    donor, donated = spots[data.draw(st.integers(0, len(spots) - 1))]
    container[key] = data.draw(JUNK | st.just(copy.deepcopy(donor[donated])))
    if data.draw(st.booleans()):
        del container[key]
    try:
        verdict = judge_certificate(certificate, confirms, argued=False).overall.verdict
    except Rejected:
        return
    if verdict != "error" and certificate["parts"][""]["statement"] == before:
        assert verdict != ("proved" if chosen.id in ("mine.wrong", "mine.sampled") else "refuted")
