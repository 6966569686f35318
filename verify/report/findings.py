"""The report's summaries. They are derived from the records, so none can outlive a verdict."""

import re
from dataclasses import dataclass
from enum import Enum

from powerproof.plurals import counted
from powerproof.verify.kernel.verdicts import FAILING, HOLDING, Trust, Verdict
from powerproof.verify.report.outline import Chapter, Outline
from powerproof.verify.report.records import Record


class Standing(Enum):
    """How a sentence introduces such claims, and how it counts one or several."""

    PROVED = "holds", "is proved", "are proved"
    SUPPORTED = "holds where checked", "is supported", "are supported"
    REPAIRED = "fails as printed and needs repair", "needs repair", "need repair"
    FAILS = "does not hold", "does not hold", "do not hold"
    OPEN = "not settled", "is not settled", "are not settled"

    def __init__(self, lead: str, one: str, several: str) -> None:
        self.lead, self.one, self.several = lead, one, several


SIGNS = {
    Verdict.PROVED: "✓",
    Verdict.SUPPORTED: "≈",
    Verdict.REFUTED: "✗",
    Verdict.CONTRADICTED: "≠",
    Verdict.UNDECIDED: "?",
    Verdict.ERROR: "!",
}
MEANINGS = {
    Verdict.PROVED: "It holds on the whole stated scope, and some point meets the hypotheses.",
    Verdict.SUPPORTED: "No proof, but samples, a statistical test or proved special cases agree.",
    Verdict.REFUTED: "A rigorously checked witness meets the hypotheses and breaks the conclusion.",
    Verdict.CONTRADICTED: "Statistical or floating-point evidence is against it.",
    Verdict.UNDECIDED: "The evidence settles it neither way.",
    Verdict.ERROR: "The check itself failed, which says nothing of the statement.",
}
TRUST = {
    Trust.KERNEL: "re-checked by the kernel, in exact or ball arithmetic",
    Trust.COQ: "checked by Coq, with no axioms but those of its standard library",
    Trust.ARGUED: "argued: one step is an argument in prose, which no machine has checked",
    Trust.SOLVER: "solver-trusted: some steps rest on the word of z3 or sympy",
    Trust.SAMPLED: "sampled: at least in part it rests on samples, which are no proof",
    Trust.NONE: "none",
}
ABRIDGED = "An ellipsis stands for a part that is too long to print. The check saw all of it."
CAUTION = (
    "A verdict is about the formal statement, on its stated scope. Whether that statement is "
    "faithful to the words above it is for the reader to judge. A planted fault is a deliberately "
    "false variant of a claim: catching it shows that the check can fail."
)
_RANGES = re.compile(r"(all|some) \S+(, \S+)* in [\[(]")


@dataclass(frozen=True)
class Group:
    """Claims of one standing whose evidence is equally strong."""

    claims: list[Record]
    strength: str


@dataclass(frozen=True)
class Clause:
    standing: Standing
    groups: list[Group]


@dataclass(frozen=True)
class Summary:
    """One sentence: the headline claims by standing, then what fails among the others."""

    clauses: list[Clause]
    others: str


def summary(chapter: Chapter, outline: Outline) -> Summary:
    clauses = []
    for wanted in Standing:
        groups: dict[str, list[Record]] = {}
        for record in chapter.headlines:
            if standing(record, outline) == wanted:
                groups.setdefault(strength(record, outline), []).append(record)
        if groups:
            clauses.append(Clause(wanted, [Group(found, how) for how, found in groups.items()]))
    others = [standing(record, outline) for record in chapter.claims if not record["headline"]]
    return Summary(clauses, _others(others))


def standing(record: Record, outline: Outline) -> Standing:
    if record["verdict"] in FAILING:
        repair = outline.repair(record)
        holds = repair and standing(repair, outline) in (Standing.PROVED, Standing.SUPPORTED)
        return Standing.REPAIRED if holds else Standing.FAILS
    if record["verdict"] not in HOLDING or _uncaught(record):
        return Standing.OPEN
    return Standing.PROVED if record["verdict"] == Verdict.PROVED else Standing.SUPPORTED


def strength(record: Record, outline: Outline) -> str:
    """The verdict, with whatever a fair reader must know beside it."""
    verdict = record["verdict"]
    if verdict not in (*HOLDING, *FAILING):
        return "undecided" if verdict == Verdict.UNDECIDED else "stopped by an error"
    beneath = {outline.by_id[name]["verdict"] for name in record["conditional_on"]}
    failing = beneath & set(FAILING)
    caveats = {
        "with a step in prose": record["argument"],
        f"assuming {' and '.join(record['assuming'])}": record["assuming"],
        "with its Coq proof not checked": record["needs_coq"],
        "resting on a step that fails": failing,
        # What is only supported loses nothing by resting on what is supported too.
        "resting on an unproved step": not failing and beneath - {verdict},
        "but a planted fault was not caught": verdict in HOLDING and _uncaught(record),
    }
    return ", ".join([_evidence(record), *(words for words, true in caveats.items() if true)])


def surprise(record: Record) -> str:
    """Why a claim is not as expected."""
    reasons = [f"the planted fault “{name}” was not caught" for name in _uncaught(record)]
    if record["verdict"] not in record["expected"]:
        reasons.insert(0, f"{record['verdict']}, but expected {' or '.join(record['expected'])}")
    return "; ".join(reasons)


def run(outline: Outline) -> str:
    report = outline.report
    if report["full"]:
        size = "Full run"
    elif any(section.get("built_in") for section in report["sections"]):
        size = "Small run: experiments are scaled down"
    else:
        size = "Small run (without --full)"
    notes = [size, f"Seed {report['seed']}"]
    if report["max_steps"] is not None:
        notes.append(f"Training was capped at {report['max_steps']:,} steps")
    if outline.selection:
        notes.append("Only selected claims were checked")
    return ". ".join(notes) + "."


def scope(record: Record) -> str:
    """Ranges of variables from several parts are not strung together: each part gives its own."""
    scopes = record["scope"].split("; ")
    ranges = [text for text in scopes if _RANGES.match(text)]
    if len(ranges) > 1:
        scopes = [s for s in scopes if s not in ranges] + ["the ranges in the formal statement"]
    special = all(part["special_case"] for part in record["parts"])
    return "; ".join(scopes) + " (a special case)" * special


def folded(record: Record) -> str:
    """What a claim's folded half holds."""
    parts, faults = len(record["parts"]), len(record["faults"])
    caught = f"; {faults - len(_uncaught(record))} of {counted(faults, 'planted fault')} caught"
    return "Formal statement" + f" in {parts} parts" * (parts > 1) + caught * bool(faults)


def abridged(record: Record) -> bool:
    parts = [inner for part in record["parts"] for inner in part["conditions"] or [part]]
    texts = [part["statement"] for part in parts if part["latex"]]
    texts += [definition["text"] for part in parts for definition in part["definitions"]]
    return any("…" in text for text in texts)


def _uncaught(record: Record) -> list[str]:
    return [fault["name"] for fault in record["faults"] if not fault["caught"]]


def _evidence(record: Record) -> str:
    sampled = any(part["trust"] == Trust.SAMPLED for part in record["parts"])
    if record["trust"] == Trust.ARGUED and not sampled:
        return str(record["verdict"])
    if record["verdict"] in FAILING:
        how = "refuted" if record["verdict"] == Verdict.REFUTED else "contradicted by samples"
        return how + " on a stated reading" * bool(record["reading"])
    if record["verdict"] == Verdict.PROVED:
        ways = {Trust.SOLVER: "proved, trusting a solver", Trust.COQ: "proved in Coq"}
        return ways.get(record["trust"], "proved")
    checked = [part for part in record["parts"] if part["verdict"] in HOLDING]
    proofs = [part for part in checked if part["trust"] != Trust.SAMPLED]
    if not proofs:
        return "supported by samples"
    if len(proofs) < len(checked):
        return "partly proved, partly sampled"
    return "proved in special cases"


def _others(standings: list[Standing]) -> str:
    counts = [
        f"{count} {kind.several if count > 1 else kind.one}"
        for kind in Standing
        if (count := standings.count(kind))
    ]
    if not counts:
        return ""
    listed = " and ".join(filter(None, [", ".join(counts[:-1]), counts[-1]]))
    return f"of {counted(len(standings), 'related statement')}, {listed}"
