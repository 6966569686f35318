"""The errata: one short document for each paper, with its findings in order of weight."""

import re
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from powerproof.verify.kernel.verdicts import HOLDING
from powerproof.verify.report import evidence, findings, prose, witnesses
from powerproof.verify.report.outline import Outline
from powerproof.verify.report.prose import Span, Spans
from powerproof.verify.report.records import Record


class Grade(NamedTuple):
    one: str
    several: str
    meaning: str


GRADES = {
    "error": Grade(
        "error in a result",
        "errors in results",
        "A result, or a conclusion that is drawn from it in words, is false as we read it.",
    ),
    "gap": Grade("gap in a proof", "gaps in proofs", "A step does not follow as it is written."),
    "misprint": Grade("misprint", "misprints", "What was meant is clear."),
    "unreproduced": Grade(
        "experiment not reproduced",
        "experiments not reproduced",
        "Our runs give other numbers. The cause may be a setting that we had to guess.",
    ),
    "question": Grade(
        "question",
        "questions",
        "No error is alleged. We ask for a detail or a clearer statement, or our copy may be "
        "damaged.",
    ),
    None: Grade("ungraded finding", "ungraded findings", "Each comes from a check that failed."),
}
CAUTION = (
    "Each entry comes from a machine check, and holds only on the reading that it names. "
    "What is worked by hand is there for you to check."
)
_MOST_NUMBERS = 24
"""In a witness that a reader could check by hand."""


@dataclass(frozen=True)
class Entry:
    number: int
    source: str
    claim: Record
    notes: dict[str, Spans]
    """What follows the erratum, by its heading."""


@dataclass(frozen=True)
class Document:
    paper: str
    citation: str
    stem: str
    """Its path in the report's folder, without a suffix."""
    sections: dict[Grade, list[Entry]]

    @property
    def counts(self) -> str:
        return ", ".join(
            f"{len(entries)} {grade.several if len(entries) > 1 else grade.one}"
            for grade, entries in self.sections.items()
        )


def stands(record: Record) -> bool:
    """Whether its erratum is borne out. Only a gap or a question can rest on what holds."""
    if record["verdict"] in HOLDING and record["grade"] in ("gap", "question"):
        return bool(record["erratum"] and record["as_expected"])
    return bool(record["erratum"]) and Outline.failed(record)


def documents(outline: Outline) -> list[Document]:
    """Claims that belong to no declared paper get a document for their file."""
    by_paper: dict[str, list[Record]] = {}
    for chapter in outline.chapters:
        for record in filter(stands, chapter.claims):
            by_paper.setdefault(chapter.paper or chapter.title, []).append(record)
    citations = {paper["name"]: paper["citation"] for paper in outline.report["papers"]}
    found: list[Document] = []
    for paper, records in by_paper.items():
        numbers, sections = count(1), {}
        for name, grade in GRADES.items():
            if graded := [record for record in records if _grade(record) == name]:
                sections[grade] = [_entry(next(numbers), r, paper, outline) for r in graded]
        stem = _free_stem(paper, [document.stem for document in found])
        found.append(Document(paper, citations.get(paper, ""), stem, sections))
    return found


def heading(record: Record) -> str:
    return GRADES[_grade(record)].one.capitalize() if _grade(record) else "Erratum"


def _grade(record: Record) -> str | None:
    return record["grade"] if record["grade"] in GRADES else None


def _free_stem(paper: str, taken: list[str]) -> str:
    name = "-".join(re.findall(r"[a-z0-9]+", paper.lower()))[:60] or "paper"
    stems = (f"errata/{name}{f'-{n}' * (n > 1)}-errata" for n in count(1))
    return next(stem for stem in stems if stem not in taken)


def _entry(number: int, record: Record, paper: str, outline: Outline) -> Entry:
    ours = record["origin"] == "ours" and len(outline.by_origin) > 1
    notes = {
        "Our statement, not the paper's" if ours else "Statement": _judged(record, outline),
        "Reading": prose.joined(record["reading"]),
        "By hand": prose.joined(record["by_hand"]),
    }
    if not record["by_hand"]:
        shown = [record, *(leaf for leaf in evidence.leaves(record) if leaf.get("comparison"))]
        best = next((entry for entry in shown if entry["witness"]), record)
        notes["Witness"] = _witness(best["witness"] or {}, record["symbols"])
        notes["Evidence"] = evidence.typeset(best, record)
    if repair := outline.repair(record):
        notes["In its place"] = _judged(repair, outline)
    source = record["source"].removeprefix(f"{paper}, ") or record["title"]
    return Entry(number, prose.opening(source), record, {k: v for k, v in notes.items() if v})


def _judged(record: Record, outline: Outline) -> Spans:
    strength = findings.strength(record, outline, with_scope=True)
    return prose.joined(prose.opening(record["title"]), " (", strength, ").")


def _witness(point: dict[str, str], symbols: dict[str, str]) -> Spans:
    if len(point) > _MOST_NUMBERS:
        return Spans([Span("text", f"It has {len(point)} numbers, which the report lists.")])
    spans = Spans()
    for value in witnesses.regrouped(point):
        rows = [[_entry_latex(entry) for entry in row] for row in value.rows]
        if len(rows) > 1:
            cells = r" \\ ".join(" & ".join(row) for row in rows)
            latex = rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"
        else:
            latex = f"({', '.join(rows[0])})" if value.is_array else rows[0][0]
        sign = r"\approx" if value.rounded else "="
        spans += [Span("math", f"{evidence.symbol(value.name, symbols)} {sign} {latex}")]
        spans += [Span("text", ", ")]
    return Spans([*spans[:-1], Span("text", ".")] if spans else [])


def _entry_latex(entry: str) -> str:
    span = evidence.number(entry)
    return span.content if span.kind == "math" else rf"\text{{{entry}}}"
