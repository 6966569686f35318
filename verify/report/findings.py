"""The report's summaries. They are derived from the records, so none can outlive a verdict."""

import re

from powerproof.plurals import counted
from powerproof.verify.kernel.verdicts import FAILING, HOLDING, Trust, Verdict
from powerproof.verify.report.outline import Outline
from powerproof.verify.report.records import Record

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
ORIGINS = {"paper": "the paper's statement", "ours": "our own statement"}
TRUST = {
    Trust.KERNEL: "re-checked by the kernel, in exact or ball arithmetic",
    Trust.COQ: "checked by Coq, with no axioms but those of its standard library",
    Trust.ARGUED: "argued: one step is an argument in prose, which no machine has checked",
    Trust.SOLVER: "solver-trusted: some steps rest on the word of z3 or sympy",
    Trust.SAMPLED: "sampled: at least in part it rests on samples, which are no proof",
    Trust.NONE: "none",
}
WORDS = {
    "In Coq": "the Coq proof assistant checked every step",
    "Refuted": "a counterexample is rigorously checked",
    "Trusting a solver": "some steps rest on the word of z3 or sympy",
    "Assuming": "we take this as a hypothesis, and do not prove it",
    "Samples": "random trials, which are evidence and no proof",
    "Partly sampled": "some parts have only random trials behind them",
    "Special cases": "only some sizes or values are proved",
    "Step in prose": "no machine has checked that step",
    "Stated reading": "the claim's entry says how we read the paper",
}
"""What the words in a `strength` mean."""
RUNS_PROOFS = " It runs the Coq files that the report carries, which are code: trust their author."
ABRIDGED = "An ellipsis stands for a part that is too long to print. The check saw all of it."
CAUTION = (
    "A verdict is about the formal statement, on its stated scope. Whether that statement is "
    "faithful to the words above it is for the reader to judge. A planted fault is a deliberately "
    "false variant of a claim: catching it shows that the check can fail."
)
_RANGES = re.compile(r"(all|some) \S+(, \S+)* in [\[(]")


def strength(record: Record, outline: Outline, *, with_scope: bool = False) -> str:
    """The verdict, with whatever a fair reader must know beside it."""
    verdict = record["verdict"]
    if verdict not in (*HOLDING, *FAILING):
        return "undecided" if verdict == Verdict.UNDECIDED else "stopped by an error"
    beneath = {outline.by_id[name]["verdict"] for name in record["conditional_on"]}
    failing = beneath & set(FAILING)
    caveats = {
        "trusting a solver": verdict == Verdict.PROVED and record["trust"] == Trust.SOLVER,
        "with a step in prose": record["argument"],
        f"assuming {' and '.join(record['assuming'])}": record["assuming"],
        "with its Coq proof not checked": record["needs_coq"],
        "resting on a step that fails": failing,
        # What is only supported loses nothing by resting on what is supported too.
        "resting on an unproved step": not failing and beneath - {verdict},
        "but a planted fault was not caught": verdict in HOLDING and uncaught(record),
    }
    evidence = _evidence(record) + (_reach(record) if with_scope else "")
    return ", ".join([evidence, *(words for words, true in caveats.items() if true)])


def surprise(record: Record) -> str:
    """Why a claim is not as expected."""
    reasons = [f"the planted fault “{name}” was not caught" for name in uncaught(record)]
    if record["verdict"] not in record["expected"]:
        reasons.insert(0, f"{record['verdict']}, but expected {' or '.join(record['expected'])}")
    return "; ".join(reasons)


def doubts(records: list[Record]) -> str:
    """A count of failures must say which of the paper's are only questions."""
    failed = [r for r in records if r["origin"] == "paper" and Outline.failed(r)]
    asked = sum(record["grade"] == "question" for record in failed)
    what = "is only a question" if asked == 1 else "are only questions"
    return f"Of those that fail, {asked} {what}." if asked else ""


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
    caught = f"; {faults - len(uncaught(record))} of {counted(faults, 'planted fault')} caught"
    return "Formal statement" + f" in {parts} parts" * (parts > 1) + caught * bool(faults)


def abridged(record: Record) -> bool:
    parts = [inner for part in record["parts"] for inner in part["conditions"] or [part]]
    texts = [part["statement"] for part in parts if part["latex"]]
    texts += [definition["text"] for part in parts for definition in part["definitions"]]
    # The range of a size, as in {1, 2, …}, leaves nothing out.
    return any("…" in text.replace(", …}", "") for text in texts)


def uncaught(record: Record) -> list[str]:
    return [fault["name"] for fault in record["faults"] if not fault["caught"]]


def _reach(record: Record) -> str:
    """What a proof covers, where the claim says so in words."""
    scopes = record["scope"].split("; ")
    worded = not any(_RANGES.match(text) or text == "as the Coq statement says" for text in scopes)
    if not worded or record["verdict"] != Verdict.PROVED:
        return ""
    of_parts = set(scopes) <= {part["scope"] for part in record["parts"]}
    return " for " + ("; another part for " if of_parts else "; ").join(scopes)


def _evidence(record: Record) -> str:
    sampled = any(part["trust"] == Trust.SAMPLED for part in record["parts"])
    if record["trust"] == Trust.ARGUED and not sampled:
        return str(record["verdict"])
    if record["verdict"] in FAILING:
        how = "refuted" if record["verdict"] == Verdict.REFUTED else "contradicted by samples"
        how += " in Coq" if record["trust"] == Trust.COQ else ""
        return how + " on a stated reading" * bool(record["reading"])
    if record["verdict"] == Verdict.PROVED:
        return "proved in Coq" if record["trust"] == Trust.COQ else "proved"
    checked = [part for part in record["parts"] if part["verdict"] in HOLDING]
    proofs = [part for part in checked if part["trust"] != Trust.SAMPLED]
    if not proofs:
        return "supported by samples"
    if len(proofs) < len(checked):
        return "partly proved, partly sampled"
    return "proved in special cases"
