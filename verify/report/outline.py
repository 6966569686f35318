"""What the report holds and in which order, whatever its format."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from powerproof.text import printable
from powerproof.verify.kernel.verdicts import FAILING, Trust, Verdict
from powerproof.verify.report.coq_definitions import Glossary
from powerproof.verify.report.records import Record, Report, by_origin

VERDICTS = (Verdict.PROVED, Verdict.SUPPORTED, *FAILING, Verdict.UNDECIDED, Verdict.ERROR)


@dataclass(frozen=True)
class Chapter:
    """A section that a paper declares, or a file of claims."""

    name: str
    title: str
    source: str
    result: int | None
    paper: str
    declared: bool
    claims: list[Record]

    @property
    def anchor(self) -> str:
        return f"section-{quote(self.name, safe='')}"

    @property
    def headlines(self) -> list[Record]:
        return [record for record in self.claims if record["headline"]]


@dataclass(frozen=True)
class Shown:
    """An exhibit, numbered apart from the papers' own figures and tables."""

    content: dict[str, Any]
    label: str
    claim: Record
    """The first claim that gives it."""

    @property
    def anchor(self) -> str:
        return self.label.lower().replace(" ", "-")

    @property
    def path(self) -> str:
        return f"figures/{self.anchor}.svg"

    @property
    def published(self) -> bool:
        return bool(self.content.get("published"))


class Outline:
    def __init__(self, report: Report) -> None:
        self.report: Report = _sanitised(report)
        records = [record | _names(record) for record in self.report["claims"]]
        self.chapters = _chapters(records, self.report)
        self.claims = [record for chapter in self.chapters for record in chapter.claims]
        self.by_id = {record["id"]: record for record in records}
        self.surprises = [record for record in self.claims if not record["as_expected"]]
        self.by_origin = by_origin(self.claims)
        self.glossary = Glossary(self.claims)
        self.has_graph = any(record["depends_on"] or self.repair(record) for record in records)

        self.exhibits = _numbered(self.claims)
        distinct = {shown.label: shown for group in self.exhibits.values() for shown in group}
        self.figures = [shown for shown in distinct.values() if shown.content["kind"] == "plot"]
        self.published = [shown for shown in distinct.values() if shown.published]

    @property
    def contents(self) -> dict[str, str]:
        """The anchor and name of each part of the report that is not empty."""
        parts = [
            ("graph", "Dependencies", self.has_graph),
            ("claims", "Claims", True),
            ("figures", "Figures", self.figures),
            ("published", "Published tables", self.published),
            ("coverage", "Coverage", self.coverage),
            ("definitions", "Coq definitions", self.glossary.definitions),
            ("verdicts", "What the verdicts mean", True),
            ("run", "This run", True),
        ]
        return {anchor: name for anchor, name, present in parts if present}

    @property
    def coverage(self) -> dict[str, list[dict[str, Any]]]:
        items = self.report["coverage"]
        return {i["paper"]: [j for j in items if j["paper"] == i["paper"]] for i in items}

    @property
    def selection(self) -> bool:
        """Whether a paper's claims were picked by name, so that some may be missing."""
        return bool(self.report["sections"]) and not self.report["whole"]

    @property
    def replay(self) -> str:
        """The command that re-checks the report, in its folder."""
        built_in = {each["name"] for each in self.report["sections"] if each["built_in"]}
        own = (p for r in self.claims if r["section"] not in built_in for p in r["parts"])
        return "powerproof replay ." + " --run-proofs" * any(p["trust"] == Trust.COQ for p in own)

    def beside(self, record: Record) -> list[Shown]:
        """The exhibits that stand with this claim."""
        return [s for s in self.exhibits[record["id"]] if s.claim is record and not s.published]

    def elsewhere(self, record: Record) -> list[Shown]:
        return [s for s in self.exhibits[record["id"]] if s.claim is not record or s.published]

    @staticmethod
    def failed(record: Record) -> bool:
        return record["verdict"] in FAILING

    def repair(self, record: Record) -> Record | None:
        """The claim offered in place of this one, if this one failed and that one was checked."""
        return self.by_id.get(record["repaired_by"]) if self.failed(record) else None

    def repairs(self, record: Record) -> list[Record]:
        return [other for other in self.claims if self.repair(other) is record]

    def mentioned(self, name: str) -> Record | None:
        """The claim with this id, or the only one with this as the last part of its id."""
        found = [r for r in self.claims if r["id"] == name or r["id"].endswith(f".{name}")]
        return found[0] if len(found) == 1 else None

    @staticmethod
    def tally(records: Iterable[Record]) -> dict[str, int]:
        counts = Counter(record["verdict"] for record in records)
        return {str(verdict): counts[verdict] for verdict in VERDICTS if counts[verdict]}


def _sanitised(value: Any) -> Any:
    match value:
        case str():
            return printable(value)
        case dict():
            return {_sanitised(key): _sanitised(entry) for key, entry in value.items()}
        case list() | tuple():
            return [_sanitised(entry) for entry in value]
    return value


def _names(record: Record) -> Record:
    # A claim's id holds a dot and the page's own anchors do not, so they cannot clash.
    return {
        "name": record["id"].removeprefix(f"{record['section']}."),
        "anchor": quote(record["id"], safe=""),
        "certificate_url": quote(record["certificate"]),
    }


def _chapters(records: list[Record], report: Report) -> list[Chapter]:
    """Users' files, the numbered results, then the rest; in each, the headline claims first."""
    sections, papers = report["sections"], report["papers"]
    known = {section["name"]: section for section in sections}
    own = dict.fromkeys(record["section"] for record in records if record["section"] not in known)
    # A user's one paper need not declare its sections.
    sole = len(papers) == 1 and not any(section["built_in"] for section in sections)
    undeclared = {"source": "", "result": None, "paper": papers[0]["name"] if sole else ""}
    headings = [{"name": name, "title": name, **undeclared} for name in own]
    headings += sorted(sections, key=lambda section: (not section["result"], section["result"]))
    ranked = sorted(records, key=lambda record: not record["headline"])
    return [
        Chapter(
            **{key: heading[key] for key in ("name", "title", "source", "result", "paper")},
            declared=heading["name"] in known,
            claims=[record for record in ranked if record["section"] == heading["name"]],
        )
        for heading in headings
    ]


def _numbered(records: list[Record]) -> dict[str, list[Shown]]:
    """Each claim's exhibits. One that several claims give is shown once."""
    seen: dict[str, Shown] = {}
    counts: Counter[str] = Counter()

    def shown(exhibit: dict[str, Any], record: Record) -> Shown:
        key = json.dumps(exhibit)
        if key not in seen:
            series = "Figure R" if exhibit["kind"] == "plot" else "Table R"
            counts[series] += 1
            seen[key] = Shown(exhibit, f"{series}{counts[series]}", record)
        return seen[key]

    return {r["id"]: [shown(exhibit, r) for exhibit in r["exhibits"]] for r in records}
