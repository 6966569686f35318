"""A Coq theorem as a form of statement. These tests need Coq, and fail without it."""

import json
import shutil

import pytest

from powerproof.pool import Limits
from powerproof.verify import Run, check, claim, coq_theorem
from powerproof.verify.report.rendering import html, markdown
from powerproof.verify.run import storage
from powerproof.verify.run.replay import replay
from powerproof.verify.run.runner import check_all
from powerproof.verify.trusted_solvers import coq

LEMMAS = """
Record pair := { small : nat; large : nat }.
Definition gap (p : pair) := large p - small p.
"""
PROOFS = """
From PowerProof Require Import Library.Instances.
Require Import Lemmas.

Definition closes : Prop := forall p, large p = 0 -> gap p = 0.
Theorem closes_holds : closes. Proof. intros p none. unfold gap. now rewrite none. Qed.
Theorem closes_instance : has_instance closes. Proof. now exists {| small := 1; large := 0 |}. Qed.

Theorem plain : forall n : nat, 0 + n = n. Proof. reflexivity. Qed.

Definition all_zero : Prop := forall n, n = 0.
Theorem all_zero_fails : ~ all_zero. Proof. intro all. discriminate (all 1). Qed.

Theorem empty : forall n, S n = 0 -> 1 = 2. Proof. discriminate. Qed.
Theorem empty_instance : True. Proof. exact I. Qed.

Theorem admitted : 1 = 2. Admitted.

Module Classical_Prop. Axiom classic : False. End Classical_Prop.
Theorem by_a_namesake : 1 = 2. Proof. destruct Classical_Prop.classic. Qed.

Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n. Set Guard Checking.
Theorem by_a_loop : 1 = 2. Proof. destruct (loop 0). Qed.

Definition grand : Prop := 1 = 2.
Theorem grand_holds : True. Proof. exact I. Qed.

Definition borrowed : Prop := forall n, S n = 0 -> 1 = 2.
Theorem borrowed_holds : borrowed. Proof. exact empty. Qed.
Theorem borrowed_instance : has_instance borrowed. Admitted.

Definition never (n : nat) : Prop := S n = 0 -> 1 = 2.
Theorem wrapped : forall n, never n. Proof. discriminate. Qed.
Theorem joined : True /\\ (1 = 0 -> 1 = 2). Proof. now split. Qed.
Theorem both : 1 <> 0 /\\ gap {| small := 0; large := 0 |} = 0. Proof. now split. Qed.

Module Printed. Definition twice : Prop := 1 = 2. End Printed.
Module Repaired. Theorem twice : 1 = 1. Proof. reflexivity. Qed. End Repaired.

Definition differ (a b : nat) := a <> b.
Notation "a = b" := (differ a b) : type_scope.
Theorem disguised : 1 = 2. Proof. unfold differ. discriminate. Qed.
"""
CLAIMS = """
from powerproof.verify import claim, coq_theorem

@claim(over={"x": (0, 1)})
def closes(x):
    return coq_theorem("Mine.v", "closes", cross_checks=x >= 0, assuming="a <named> fact")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    assert coq.installed(), "Coq is not installed"
    folder = tmp_path_factory.mktemp("a folder")
    for name, text in {"Lemmas.v": LEMMAS, "Mine.v": PROOFS, "mine.py": CLAIMS}.items():
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POWERPROOF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield folder


def checked(folder, name, file="Mine.v"):
    return check(claim(lambda: coq_theorem(folder / file, name)))


@pytest.mark.parametrize(
    ("name", "verdict", "reason"),
    [
        ("closes", "proved", "Proved in Coq"),
        ("plain", "proved", "Proved in Coq"),
        ("all_zero", "refuted", "negation"),
        ("empty", "undecided", "has_instance empty"),
        ("admitted", "error", "Mine.admitted"),
        ("by_a_namesake", "error", "Claims.Mine.Classical_Prop.classic"),
        ("by_a_loop", "error", "assumed to be guarded"),
        ("grand", "error", "has no theorem grand"),
        ("borrowed", "error", "borrowed_instance"),
        ("borrowed_holds", "error", "inside a conjunction or another definition"),
        ("wrapped", "error", "inside a conjunction or another definition"),
        ("joined", "error", "inside a conjunction or another definition"),
        ("both", "proved", "Proved in Coq"),
        ("twice", "error", "rename one"),
    ],
)
def test_the_verdict_comes_from_coq(folder, name, verdict, reason):
    result = checked(folder, name)
    assert result.verdict == verdict
    assert reason in result.summary
    assert (result.record["trust"] == "coq") == (verdict in ("proved", "refuted"))


def test_the_statement_is_shown_with_its_definitions_and_without_its_notations(folder):
    (part,) = checked(folder, "closes").record["parts"]
    assert "large p = 0" in part["statement"].replace("%nat", "")
    shown = [definition["text"].split()[:2] for definition in part["definitions"]]
    assert shown == [["Record", "pair"], ["gap", "="]]
    assert "differ 1 2" in checked(folder, "disguised").record["parts"][0]["statement"]


def test_a_proof_that_coq_refuses_is_an_error_with_its_line(folder):
    (folder / "Broken.v").write_text("\nTheorem wrong : 1 = 2. Proof. reflexivity. Qed.")
    result = checked(folder, "wrong", "Broken.v")
    assert result.verdict == "error"
    assert 'Broken.v", line 2' in result.summary


def test_the_cache_follows_imports_and_a_damaged_entry_is_a_miss(folder, tmp_path, monkeypatch):
    copy = shutil.copytree(folder, tmp_path / "copy")
    monkeypatch.setenv("POWERPROOF_CACHE", str(tmp_path / "cache"))
    assert checked(copy, "closes").verdict == "proved"
    assert coq.known_answer((copy / "Mine.v", "closes"))["holds"]
    for entry in (tmp_path / "cache").rglob("*.gz"):
        entry.write_bytes(entry.read_bytes()[:-9])
    assert coq.known_answer((copy / "Mine.v", "closes")) is None
    assert checked(copy, "closes").verdict == "proved"
    (copy / "Lemmas.v").write_text(LEMMAS.replace("large p - small p", "small p"))
    assert checked(copy, "closes").verdict == "error"
    assert not list(copy.glob("*.vo"))


@pytest.fixture(scope="module")
def report(folder):
    report, certificates = check_all([str(folder / "mine.py")], Run(), Limits())
    storage.save(report, certificates, folder / "out")
    return report


def test_the_report_prints_the_statement_and_what_it_assumes(report):
    assert report["claims"][0]["trust"] == "coq"
    for page in (html(report), markdown(report)["report.md"]):
        assert "Record pair" in page
        assert "a &lt;named&gt; fact" in page


def test_replay_runs_a_proof_from_the_source_or_on_request(folder, report):
    assert replay(folder / "out", [str(folder / "mine.py")]).replayed == ["mine.closes"]
    assert replay(folder / "out", run_proofs=True).replayed == ["mine.closes"]
    assert "--run-proofs" in replay(folder / "out").rejected["mine.closes"]


def test_replay_rejects_a_forged_answer_and_a_dropped_assumption(folder, report, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    path = copy / "out/certificates/mine.closes.json"
    certificate = json.loads(path.read_text())
    sources = certificate["parts"]["closes"]["evidence"]["sources"]
    sources["Mine.v"] = PROOFS.replace("now rewrite none. Qed.", "Admitted.")
    path.write_text(json.dumps(certificate))
    assert "Coq now gives error" in replay(copy / "out", run_proofs=True).rejected["mine.closes"]

    (copy / "mine.py").write_text(CLAIMS.replace(', assuming="a <named> fact"', ""))
    assert "on trust" in replay(copy / "out", [str(copy / "mine.py")]).rejected["mine.closes"]


def test_a_forged_coq_statement_does_not_pass_as_an_older_release_s(folder, report, tmp_path):
    out = shutil.copytree(folder / "out", tmp_path / "out")
    for path in (out / "report.json", out / "certificates/mine.closes.json"):
        forged = path.read_text().replace("Build_pair", "Build_other")
        path.write_text(forged.replace('"powerproof": "', '"powerproof": "0'))
    assert "Coq statement" in replay(out, run_proofs=True).rejected["mine.closes"]


def test_replay_names_a_changed_coq_definition(folder, report, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "Lemmas.v").write_text(LEMMAS.replace("large p - small p", "large p"))
    assert "has changed" in replay(copy / "out", [str(copy / "mine.py")]).rejected["mine.closes"]
