"""Which claims rest on which, and which repair which."""

from dataclasses import dataclass
from typing import NamedTuple

from powerproof.verify.kernel.verdicts import Verdict
from powerproof.verify.report.outline import Chapter, Outline
from powerproof.verify.report.records import Record

COLOURS = {
    Verdict.PROVED: ("#00684c", "#d5f0e6"),
    Verdict.SUPPORTED: ("#005a8f", "#dcedf9"),
    Verdict.REFUTED: ("#a63f00", "#fcdfcb"),
    Verdict.CONTRADICTED: ("#7a5400", "#fbeec4"),
    Verdict.UNDECIDED: ("#4a525b", "#e9ecef"),
    Verdict.ERROR: ("#8c2f66", "#f7dfec"),
}
"""Ink and wash, after Okabe and Ito. A sign or the verdict's name always goes with them."""


class ClaimNode(NamedTuple):
    claim: Record
    label: str


class Edge(NamedTuple):
    """From a claim to one that rests on it, or that it repairs."""

    start: int
    end: int
    repair: bool


@dataclass(frozen=True)
class Graph:
    nodes: list[ClaimNode]
    edges: list[Edge]


def of_chapter(chapter: Chapter, outline: Outline) -> Graph:
    """Its claims, and those of other chapters that they use directly."""
    links = [(name, r["id"], False) for r in chapter.claims for name in r["depends_on"]]
    links += [(r["repaired_by"], r["id"], True) for r in chapter.claims if outline.repair(r)]
    ids = list(dict.fromkeys([r["id"] for r in chapter.claims] + [start for start, *_ in links]))
    claims = [outline.by_id[name] for name in ids]
    return Graph(
        [ClaimNode(r, r["name"] + " ↗" * (r["section"] != chapter.name)) for r in claims],
        [Edge(ids.index(start), ids.index(end), repair) for start, end, repair in links],
    )
