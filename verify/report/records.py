"""A claim's entry in report.json: what it declares, and the kernel's judgement in words."""

from typing import Any, TypeAlias

from powerproof.verify.declaring import Claim
from powerproof.verify.escapes import as_typed
from powerproof.verify.kernel.certificates import Judgement, Part
from powerproof.verify.kernel.statements import CoqTheorem
from powerproof.verify.kernel.verdicts import HOLDING, Verdict
from powerproof.verify.report import sentences, sides

Record: TypeAlias = dict[str, Any]
Report: TypeAlias = dict[str, Any]
"""The content of report.json."""


def declared(claim: Claim) -> Record:
    """What is known without checking anything."""

    def typed(text: str) -> str:
        return as_typed(text, claim.definition)

    return {
        "id": claim.id,
        "section": claim.section,
        "title": typed(claim.title) or claim.id.removeprefix(f"{claim.section}.").replace("_", " "),
        "says": claim.says,
        "source": typed(claim.source),
        "origin": claim.origin,
        "part_of": claim.part_of,
        "gloss_on": claim.gloss_on,
        "headline": claim.headline,
        "reading": typed(claim.reading),
        "argument": typed(claim.argument),
        "erratum": typed(claim.erratum),
        "grade": claim.grade,
        "by_hand": typed(claim.by_hand),
        "symbols": {name: typed(f"${latex}$").strip("$") for name, latex in claim.symbols.items()},
        "depends_on": [other.id for other in claim.dependencies],
        "repaired_by": claim.repaired_by.id if isinstance(claim.repaired_by, Claim) else None,
    }


def outcome(judgement: Judgement, expected: list[str]) -> Record:
    """The rest of the entry. It follows from the certificate, so replay can derive it again."""
    verdict = judgement.overall.verdict
    parts = {n: {"name": n} | sentences.describe(*part) for n, part in judgement.parts.items()}
    deciding = [parts[name] for name in judgement.counted]
    if verdict not in HOLDING and deciding:
        lowest = next(v for v in Verdict if any(part["verdict"] == v for part in deciding))
        deciding = [part for part in deciding if part["verdict"] == lowest]
    methods = (method for part in deciding for method in part["method"].split(", "))
    theorems = [
        p.statement for p in judgement.parts.values() if isinstance(p.statement, CoqTheorem)
    ]
    return {
        "verdict": str(verdict),
        "scope": "; ".join(dict.fromkeys(part["scope"] for part in deciding)) or "not checked",
        "method": ", ".join(dict.fromkeys(methods)) or "none",
        "trust": str(judgement.overall.trust),
        "assuming": list(dict.fromkeys(each.assuming for each in theorems if each.assuming)),
        "needs_coq": any(part.finding.needs_coq for part in judgement.parts.values()),
        "summary": sentences.summarise(judgement, deciding),
        "witness": next(filter(None, (part["witness"] for part in deciding)), None),
        "rejected": any(part["rejected"] for part in parts.values()),
        "parts": list(parts.values()),
        "faults": [
            {"name": name, "caught": judgement.caught(name)} | _fault(part)
            for name, part in judgement.faults.items()
        ],
        "expected": expected,
        "as_expected": judgement.meets(expected),
    }


def _fault(part: Part | str) -> Record:
    if isinstance(part, str):
        return {"summary": sentences.sentence(part), "comparison": None}
    return {"summary": sentences.outcome(*part), "comparison": sides.comparison(*part)}


def with_conditions(records: list[Record]) -> list[Record]:
    """Add `conditional_on`: the unproved claims beneath each one that holds."""
    by_id = {record["id"]: record for record in records}

    def beneath(record: Record) -> list[str]:
        found = list(record["depends_on"])
        for step in found:
            found.extend(d for d in by_id.get(step, {}).get("depends_on", []) if d not in found)
        return [step for step in found if by_id.get(step, {}).get("verdict") != Verdict.PROVED]

    return [
        record | {"conditional_on": beneath(record) if record["verdict"] in HOLDING else []}
        for record in records
    ]


def by_origin(records: list[Record]) -> dict[str, list[Record]]:
    """The paper's statements apart from ours, each under its name; or all, if none is marked."""
    theirs = [record for record in records if record["origin"] == "paper"]
    ours = [record for record in records if record["origin"] != "paper"]
    if not theirs:
        return {"": records}
    named = {"Published statements": theirs, "Our own statements": ours}
    return {name: group for name, group in named.items() if group}
