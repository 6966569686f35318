"""Re-checking a saved report from its certificates, and against the claims' source if at hand.

Nothing that the report holds or names is run, unless the caller asks for its Coq proofs to be.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

from powerproof.errors import InputError
from powerproof.progress import progress
from powerproof.verify import catalogue
from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.certificates import FORMAT, Judgement, Part, judge_certificate
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.statements import CoqTheorem
from powerproof.verify.kernel.verdicts import Trust
from powerproof.verify.report.records import Record, Report, declared, outcome, with_conditions
from powerproof.verify.run import comparing
from powerproof.verify.run.certify import explain
from powerproof.verify.run.loading import load_certificate, load_report
from powerproof.verify.run.migration import upgraded_certificate
from powerproof.verify.trusted_solvers import coq
from powerproof.verify.trusted_solvers.steps import confirms


@dataclass
class Replay:
    replayed: list[str] = field(default_factory=list)
    """Claims whose whole evidence was checked again."""
    not_replayed: dict[str, str] = field(default_factory=dict)
    """Claims whose verdict follows from their evidence, with the kinds taken on trust."""
    superseded: dict[str, str] = field(default_factory=dict)
    """Built-in claims that a later release states otherwise."""
    rejected: dict[str, str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    """Differences that change no verdict."""


class _Changed(Exception):
    """The claim's source no longer says what the report checked."""


def replay(folder: Path, files: Sequence[str] = (), *, run_proofs: bool = False) -> Replay:
    return _Replaying(folder, load_report(folder), files, run_proofs).everything()


class _Replaying:
    def __init__(
        self, folder: Path, report: Report, files: Sequence[str], run_proofs: bool
    ) -> None:
        self.folder, self.format, self.run_proofs = folder, report["format"], run_proofs
        self.run = Run(report["seed"], report["full"], max_steps=report["max_steps"])
        self.saved: dict[str, Record] = {record["id"]: record for record in report["claims"]}
        self.found = Replay()
        if len(self.saved) < len(report["claims"]):
            self.found.rejected["report.json"] = "it lists a claim twice"

        written_by = (self.format, report["versions"].get("powerproof"))
        self.this_release = written_by == (FORMAT, version("powerproof"))
        sections = [each for each in report["sections"] if isinstance(each, dict)]
        listed = [str(each.get("name")) for each in sections if each.get("built_in")]
        self.built_in_sections = catalogue.built_in_among(listed) if listed else []
        self.given = _select(files)
        self.source = _select(self.built_in_sections) | self.given
        wanted = report["built_in_targets"] if self.this_release else []
        self.required = {*self.given, *_select(wanted and catalogue.built_in_among(wanted))}
        self.theorems: dict[str, list[tuple[Part, Path | None]]] = {}
        """For each claim, its Coq parts, and the file of each if the source gives one."""
        self.in_unconfirmed_notation: set[str] = set()

    def everything(self) -> Replay:
        self.find_missing()
        derived = []
        with progress("Replaying", len(self.saved)) as advance:
            for name in self.saved:
                with self.reporting(name):
                    derived.append(self.one(name))
                advance(1)
        self.recheck_theorems()

        # Each verdict has been checked by itself, so the conditions may be read from the report.
        with suppress(KeyError, TypeError):  # An entry that is this malformed is rejected above.
            for record in with_conditions(list(self.saved.values())):
                if record["conditional_on"] != self.saved[record["id"]].get("conditional_on"):
                    reason = "the report's conditional_on does not follow from its verdicts"
                    self.found.rejected.setdefault(record["id"], reason)
        for record in derived:
            name = record["id"]
            if name in self.found.rejected or name in self.found.superseded:
                continue
            trusted = _taken_on_trust(record)
            if name in self.in_unconfirmed_notation:
                trusted.append("complex or matrix notation that no source confirms (--claims)")
            if trusted:
                self.found.not_replayed[name] = ", ".join(trusted)
            else:
                self.found.replayed.append(name)
        return self.found

    @contextmanager
    def reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except (Rejected, InputError) as rejection:
            self.found.rejected[name] = str(rejection)
        except _Changed as change:
            built_in = self.saved[name]["section"] in self.built_in_sections
            if self.this_release or name in self.given or not built_in:
                self.found.rejected[name] = f"{change} has changed in the source since this report"
            else:
                self.found.superseded[name] = (
                    f"{change} has changed since the release that wrote this"
                )
        except Exception as error:
            self.found.rejected[name] = f"it cannot be read or stated: {explain(error)}"

    def note(self, name: str, text: str) -> None:
        self.found.notes.setdefault(name, []).append(text)

    def find_missing(self) -> None:
        certified = {unquote(path.stem) for path in self.folder.glob("certificates/*.json")}
        for name in sorted((self.required | certified) - self.saved.keys()):
            if name in self.required and (self.format == FORMAT or name in certified):
                self.found.rejected[name] = (
                    "the source has this claim, but the report leaves it out"
                )
            elif name in self.required:
                self.note(name, "the source has this claim, and the report does not")
            else:
                with suppress(InputError):  # The file may be one of the user's own.
                    load_certificate(self.folder, name, self.format)
                    self.found.rejected[name] = "it has a certificate, but the report leaves it out"

    def one(self, name: str) -> Record:
        saved, claim = self.saved[name], self.source.get(name)
        current = self.format == FORMAT
        judgement = self.judged(name) if current else self.judged_from_format_1(name)
        derived = outcome(judgement, saved["expected"])
        if derived["rejected"]:
            raise Rejected(next(part["summary"] for part in derived["parts"] if part["rejected"]))
        if not current and comparing.too_thin_today(saved, derived):
            self.note(name, f"today its samples leave it undecided. {derived['summary']}")
        elif key := comparing.falsified(saved, derived, same_format=current):
            gives = f" ({derived[key]})" if key == "verdict" and saved[key] != derived[key] else ""
            raise Rejected(f"the report's {key} is not what the certificate gives{gives}")
        elif current and comparing.misstated_scope(saved, derived, judgement):
            raise Rejected("the report's scope is not what the certificate gives")
        elif current and derived["summary"] != saved["summary"]:
            self.note(name, f"its outcome is worded differently. Today: {derived['summary']}")
        if not current and saved["argument"]:
            self.note(name, "it rests on prose, so today it is at most supported or contradicted")

        stated = claim.statements(self.run).values() if claim and _theorems(judgement) else ()
        files = {part.name: part.file for part in stated if isinstance(part, CoqTheorem)}
        self.theorems[name] = [(part, files.get(key)) for key, part in _theorems(judgement)]
        expected = {"expected": claim.expected(self.run)} if claim and current else {}
        if claim is None:
            if saved["section"] in self.built_in_sections:
                raise _Changed("the list of claims")
        elif current and (change := comparing.changed_in_source(saved, judgement, claim, self.run)):
            raise _Changed(change)
        elif keys := comparing.reworded(saved, declared(claim) | expected):
            self.note(name, f"the source now gives another {', '.join(keys)}")
        if comparing.unconfirmed_notation(judgement, claim, self.run):
            self.in_unconfirmed_notation.add(name)
        return derived | {"id": name}

    def judged(self, name: str) -> Judgement:
        certificate = load_certificate(self.folder, name, FORMAT)
        return judge_certificate(certificate, confirms, argued=bool(self.saved[name]["argument"]))

    def judged_from_format_1(self, name: str) -> Judgement:
        saved, certificate = self.saved[name], load_certificate(self.folder, name, 1)
        if name not in self.source:
            if saved["section"] in self.built_in_sections:
                raise _Changed("the list of claims")
            raise InputError("format 1 holds no statements: give the claim's file with --claims")
        certificate, whole = upgraded_certificate(certificate, saved, self.source[name], self.run)
        if whole:
            return judge_certificate(certificate, confirms, argued=False)
        if certificate["parts"]:
            judgement = judge_certificate(certificate, confirms, argued=False)
            shown = {part["name"]: part for part in saved["parts"]}
            for part in outcome(judgement, [])["parts"]:
                then = shown[part["name"]]
                if part["verdict"] != then["verdict"] and not comparing.too_thin_today(then, part):
                    raise Rejected(f"the evidence for the part “{part['name']}” does not hold")
            self.note(name, f"{len(judgement.parts)} of {len(shown)} parts are unchanged, and hold")
        raise _Changed("its statement")

    def recheck_theorems(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            questions: list[tuple[str, Part, coq.Question]] = []
            for name, parts in self.theorems.items():
                if name in self.found.rejected or name in self.found.superseded:
                    continue
                with self.reporting(name):
                    for part, file in parts:
                        assert isinstance(part.statement, CoqTheorem)
                        if not (file or self.run_proofs):
                            raise InputError(
                                "its Coq proof is code, so it was not run: give the claim's file "
                                "with --claims, or let --run-proofs run the report's copy"
                            )
                        file = file or coq.unpacked(part.statement, part.evidence, Path(scratch))
                        questions.append((name, part, (file, part.statement.name)))
            answers = coq.answers([question for *_, question in questions], os.cpu_count() or 1)
        for name, part, question in questions if coq.installed() else ():
            with self.reporting(name):
                again, answer = judge(part.statement, answers[question]), answers[question]
                shown = ("statement", "definitions") if "statement" in answer else ()
                if any(answer[key] != part.evidence.get(key) for key in shown):
                    raise _Changed("its Coq statement")
                if again.verdict is not part.finding.verdict:
                    raise Rejected(f"Coq now gives {again.verdict}. {again.reason}".strip())
                if answer["axioms"] != part.evidence["axioms"]:
                    self.note(name, f"Coq now lists the axioms {', '.join(answer['axioms'])}")


def _select(targets: Sequence[str]) -> dict[str, Claim]:
    return {claim.id: claim for claim in catalogue.select(targets)} if targets else {}


def _theorems(judgement: Judgement) -> list[tuple[str, Part]]:
    """The parts that rest on Coq, planted faults included, each with its theorem's name."""
    parts = [*judgement.parts.values(), *judgement.faults.values()]
    return [
        (part.statement.name, part)
        for part in parts
        if isinstance(part, Part)
        and isinstance(part.statement, CoqTheorem)
        and part.finding.trust is Trust.COQ
    ]


def _taken_on_trust(record: Record) -> list[str]:
    parts = [part for part in record["parts"] if record["needs_coq"] or not part["cross_check"]]
    leaves = [leaf for part in parts for leaf in part["conditions"] or [part]]
    trusts = {entry["trust"] for entry in [record, *leaves]}
    words = {Trust.ARGUED: "argued", Trust.SAMPLED: "sampled", Trust.NONE: "no evidence"}
    if not coq.installed():
        words[Trust.COQ] = "a Coq proof, and Coq is not installed"
    return [word for trust, word in words.items() if trust in trusts]
