"""A claim's entry in report.json: a function of its statements and its certificate alone.

Because nothing else goes in, replay can derive the entry again and compare.
"""

from typing import Any, TypeAlias

from powerproof.verify.declaring import HOLDING, Claim, Run
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.statements import Statement
from powerproof.verify.kernel.verdicts import Finding, Trust, Verdict, weakest
from powerproof.verify.report import sentences
from powerproof.verify.run.certify import FORMAT, Certificate
from powerproof.verify.trusted_solvers.steps import confirms

Record: TypeAlias = dict[str, Any]


def declared(claim: Claim) -> Record:
    """What is known without checking anything."""
    return {
        "id": claim.id,
        "section": claim.section,
        "title": claim.title or claim.id.rpartition(".")[2].replace("_", " "),
        "says": claim.says,
        "source": claim.source,
        "origin": claim.origin,
        "headline": claim.headline,
        "reading": claim.reading,
        "argument": claim.argument,
        "erratum": claim.erratum,
        "depends_on": [other.id for other in claim.dependencies],
        "repaired_by": claim.repaired_by.id if isinstance(claim.repaired_by, Claim) else None,
    }


def assess(claim: Claim, run: Run, certificate: Certificate) -> Record:
    """Raises Rejected if the certificate is not about this claim as it is stated now."""
    match certificate:
        case {"format": int(version)} if version != FORMAT:
            raise Rejected(f"its format is {version}, and this release reads format {FORMAT}")
        case {"format": int(), "claim": claim.id, "failure": {"error": str(reason)}}:
            outcome = _failure(Verdict.ERROR, reason)
        case {"format": int(), "claim": claim.id, "failure": {"undecided": str(reason)}}:
            outcome = _failure(Verdict.UNDECIDED, reason)
        case {"format": int(), "claim": claim.id, "parts": dict(parts), "faults": dict(faults)}:
            outcome = _outcome(claim, run, parts, faults)
        case _:
            raise Rejected("it is empty, malformed, or about another claim")
    try:
        expected = claim.expected(run)
    except Exception:  # The certificate already records it as the claim's error.
        expected = list(HOLDING)
    caught = all(fault["caught"] for fault in outcome["faults"])
    return (
        declared(claim)
        | outcome
        | {
            "expected": [str(verdict) for verdict in expected],
            "as_expected": outcome["verdict"] in expected and caught,
        }
    )


def _failure(verdict: Verdict, reason: str) -> Record:
    return {
        "verdict": str(verdict),
        "scope": "not checked",
        "method": "none",
        "trust": str(Trust.NONE),
        "summary": sentences.sentence(reason),
        "witness": None,
        "rejected": False,
        "parts": [],
        "faults": [],
    }


def _outcome(claim: Claim, run: Run, parts: dict[str, Any], faults: dict[str, Any]) -> Record:
    statements = claim.statements(run)
    if parts.keys() != statements.keys() or faults.keys() != claim.faults.keys():
        raise Rejected("its parts or planted faults are not the claim's")
    findings, records = [], []
    for name, statement in statements.items():
        finding, evidence = _judged(statement, parts[name])
        findings.append(finding)
        records.append({"name": name} | sentences.describe(statement, evidence, finding))

    overall = weakest(findings)
    deciding = [r for r in records if r["verdict"] == overall.verdict]
    if overall.verdict in HOLDING:
        deciding = records
    return {
        "verdict": str(overall.verdict),
        "scope": "; ".join(dict.fromkeys(record["scope"] for record in deciding)),
        "method": ", ".join(dict.fromkeys(m for r in deciding for m in r["method"].split(", "))),
        "trust": str(overall.trust),
        "summary": sentences.summarise(records, overall.verdict),
        "witness": next(filter(None, (record["witness"] for record in deciding)), None),
        "rejected": any(record["rejected"] for record in records),
        "parts": records,
        "faults": [_fault(claim, run, name, faults[name]) for name in claim.faults],
    }


def _judged(statement: Statement, entry: Any) -> tuple[Finding, Any]:
    match entry:
        case {"statement": statement.digest, "evidence": evidence}:
            return judge(statement, evidence, confirms), evidence
    raise Rejected("it is about a different statement")


def _fault(claim: Claim, run: Run, name: str, entry: Any) -> Record:
    match entry:
        case {"part": str(part)} if part in (faulty := claim.statements(run, name)):
            finding, evidence = _judged(faulty[part], entry)
            summary = sentences.outcome(faulty[part], evidence, finding)
            return {"name": name, "caught": finding.catches_fault, "summary": summary}
        case {"error": str(reason)} | {"undecided": str(reason)}:
            return {"name": name, "caught": False, "summary": sentences.sentence(reason)}
    raise Rejected(f"the entry for the fault {name!r} is malformed")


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
