"""One verdict on each published result, derived from the records of its parts."""

from dataclasses import dataclass
from enum import Enum

from powerproof.verify.kernel.verdicts import HOLDING, Trust, Verdict
from powerproof.verify.report import findings
from powerproof.verify.report.outline import Chapter, Outline
from powerproof.verify.report.records import Record

_REPAIR = "In its place"
_ROLES = ("As printed", "Our runs", "Checked", "The gloss", "On one reading", "Our statement")


class Ruling(Enum):
    """Its words, the verdict whose colour it takes, and its meaning."""

    PRINTED = "Holds as printed", Verdict.PROVED, "every part is proved as the paper states it"
    READ = (
        "Holds as we state it",
        Verdict.PROVED,
        "proved, in a form that is at least partly ours: a reading, a repair or a new result",
    )
    CHECKED = (
        "Holds where checked",
        Verdict.SUPPORTED,
        "the form that we give holds wherever we checked it, short of a whole proof",
    )
    MISPRINTED = (
        "Holds but for a misprint",
        Verdict.SUPPORTED,
        "it fails to the letter, and holds with the evident correction",
    )
    GLOSS = (
        "Only the gloss fails",
        Verdict.CONTRADICTED,
        "its formulas hold, but the conclusion that the authors draw in words does not",
    )
    REPAIRED = "Needs a repair", Verdict.REFUTED, "it fails as printed, and a changed form holds"
    FAILS = "Fails", Verdict.REFUTED, "it fails as printed, and we have no repair that holds"
    REPRODUCED = "Reproduced", Verdict.SUPPORTED, "our experiments agree with it"
    REPRODUCED_AS_READ = (
        "Reproduced as read",
        Verdict.SUPPORTED,
        "our experiments agree with a form of it that is partly ours",
    )
    PARTLY = "Partly reproduced", Verdict.CONTRADICTED, "some of our experiments go against it"
    UNREPRODUCED = (
        "Not reproduced",
        Verdict.CONTRADICTED,
        "our experiments go against it, which does not show that the authors' own were wrong",
    )
    OPEN = "Not settled", Verdict.UNDECIDED, "the evidence leaves some part of it open"

    def __init__(self, words: str, colour: Verdict, meaning: str) -> None:
        self.words, self.colour, self.meaning = words, colour, meaning


@dataclass(frozen=True)
class Ground:
    """Claims with the same role in a result, and equally strong evidence."""

    role: str
    strength: str
    claims: list[Record]

    @property
    def failed(self) -> bool:
        return Outline.failed(self.claims[0])


@dataclass(frozen=True)
class Published:
    name: str
    paper: str
    ruling: Ruling
    grounds: list[Ground]
    main: bool
    """Whether it is in one of the sections that the paper numbers as its results."""


@dataclass(frozen=True)
class Panel:
    """Some results, and the meanings of the words that no earlier panel has explained."""

    results: list[Published]
    key: dict[str, str]


def panels(outline: Outline) -> list[Panel]:
    """The main results, then the others. A selection may lack parts, so it gets no verdicts."""
    everything = results(outline) if outline.report["whole"] else []
    found: list[Panel] = []
    for main in (True, False):
        chosen = [result for result in everything if result.main == main]
        strengths = " ".join(ground.strength for each in chosen for ground in each.grounds)
        key = {each.ruling.words: each.ruling.meaning for each in chosen}
        key |= {w: told for w, told in findings.WORDS.items() if w.lower() in strengths.lower()}
        new = {word: key[word] for word in key if not any(word in panel.key for panel in found)}
        found += [Panel(chosen, new)] * bool(chosen)
    return found


def results(outline: Outline) -> list[Published]:
    """In the order of the sections, and by name within one. New results of ours come last."""
    members: dict[tuple[str, str], list[Record]] = {}
    main = set()
    for chapter in outline.chapters:
        for name, record in sorted(_named(chapter), key=lambda pair: pair[0]):
            key = name, chapter.paper if _is_published(name, chapter, outline) else ""
            members.setdefault(key, []).append(record)
            if chapter.result is not None and key[1]:
                main.add(key)
    return [
        Published(*key, ruling(claims, outline), _grounds(claims, outline), key in main)
        for key, claims in sorted(members.items(), key=lambda entry: not entry[0][1])
    ]


def _named(chapter: Chapter) -> list[tuple[str, Record]]:
    """Its claims that belong to a result. If none does, a numbered section is one result."""
    named = [(name, r) for r in chapter.claims if (name := r["part_of"] or r["gloss_on"])]
    if named or chapter.result is None:
        return named
    source = chapter.source.removeprefix(f"{chapter.paper}, ")
    return [(source or chapter.title, record) for record in chapter.headlines]


def _is_published(name: str, chapter: Chapter, outline: Outline) -> bool:
    """Whether the paper has a result of this name, though we may have checked only our form."""
    claims = [r for r in outline.claims if name in (r["part_of"], r["gloss_on"])]
    return not claims or name in chapter.source or not all(map(_ours, claims))


def ruling(claims: list[Record], outline: Outline) -> Ruling:
    """A statement of ours that fails never counts against the paper."""
    counted = [r for r in claims if not (_ours(r) and outline.failed(r))]
    parts = [r for r in counted if not r["gloss_on"]] or counted
    failed = [r for r in parts if outline.failed(r)]
    faulted = [
        record
        for record in failed
        if record["grade"] != "question"
        and not (record["grade"] == "misprint" and _repair(record, outline))
    ]
    if faulted and all(map(_is_experiment, faulted)):
        return Ruling.PARTLY if any(_holds(r, outline) for r in parts) else Ruling.UNREPRODUCED
    if faulted:
        return Ruling.REPAIRED if all(_repair(r, outline) for r in faulted) else Ruling.FAILS

    standing = [_repair(record, outline) or record for record in parts]
    unrefuted = [record for record in counted if not outline.failed(record)]
    if not standing or not all(_holds(record, outline) for record in [*standing, *unrefuted]):
        return Ruling.OPEN
    if any(outline.failed(r) and r["grade"] != "question" for r in counted if r not in parts):
        return Ruling.GLOSS
    if any(record["grade"] == "misprint" for record in failed):
        return Ruling.MISPRINTED
    if all(map(_is_experiment, standing)) and not all(map(_ours, standing)):
        return Ruling.REPRODUCED_AS_READ if any(map(_ours, standing)) else Ruling.REPRODUCED
    if any(
        r["verdict"] != Verdict.PROVED or r["conditional_on"] or r["argument"] for r in standing
    ):
        return Ruling.CHECKED
    return Ruling.READ if failed or any(map(_ours, parts)) else Ruling.PRINTED


def _grounds(claims: list[Record], outline: Outline) -> list[Ground]:
    """In the order of their roles, with each repair after the claims that it replaces."""
    ordered = sorted(claims, key=lambda record: _ROLES.index(_role(record)))
    repairs = {
        repair["id"]
        for record in claims
        if (repair := _repair(record, outline)) and (_ours(repair) or repair not in claims)
    }
    grounds: list[Ground] = []
    placed: set[str] = set()
    for ground in _grouped([r for r in ordered if r["id"] not in repairs], outline):
        offered = dict.fromkeys(r["repaired_by"] for r in ground.claims if _repair(r, outline))
        new = [outline.by_id[name] for name in offered if name in repairs - placed]
        placed.update(offered)
        grounds += [ground, *_grouped(new, outline, _REPAIR)]
    return grounds


def _grouped(records: list[Record], outline: Outline, role: str = "") -> list[Ground]:
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        strength = findings.strength(record, outline, with_scope=True)
        groups.setdefault((role or _role(record), strength), []).append(record)
    return [Ground(*key, group) for key, group in groups.items()]


def _role(record: Record) -> str:
    if record["origin"] != "paper":
        return "Our statement" if _ours(record) else "Checked"
    if record["grade"] == "question" and Outline.failed(record):
        return "On one reading"
    if record["gloss_on"]:
        return "The gloss"
    # An experiment is never quite the printed one: some of its settings are ours.
    measured = any(part["form"] == "experiment" for part in record["parts"])
    return "Our runs" if measured and record["trust"] == Trust.SAMPLED else "As printed"


def _ours(record: Record) -> bool:
    return bool(record["origin"] == "ours")


def _is_experiment(record: Record) -> bool:
    forms = {part["form"] for part in record["parts"]}
    return record["grade"] == "unreproduced" or ("experiment" in forms and len(forms) == 1)


def _holds(record: Record, outline: Outline) -> bool:
    beneath = (outline.by_id[name] for name in record["conditional_on"])
    return (
        record["verdict"] in HOLDING
        and not findings.uncaught(record)
        and not any(map(outline.failed, beneath))
    )


def _repair(record: Record, outline: Outline) -> Record | None:
    repair = outline.repair(record)
    return repair if repair and _holds(repair, outline) else None
