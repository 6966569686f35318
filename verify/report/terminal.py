"""Records as plain text."""

from collections import Counter
from textwrap import indent
from typing import Any

from powerproof.plurals import counted
from powerproof.text import printable
from powerproof.verify.kernel.theorems import INSTALL_COQ
from powerproof.verify.kernel.verdicts import Verdict
from powerproof.verify.report.records import Record, by_origin


def in_brief(record: Record) -> str:
    """What follows the verdict in a list of results: the id, and anything that needs attention."""
    lines = [record["id"] + _expectation(record)]
    if record["verdict"] != Verdict.PROVED or not record["as_expected"]:
        lines.append(record["summary"])
    if record["verdict"] == Verdict.SUPPORTED and len(record["parts"]) > 1:
        lines += _reasons(record["parts"])
    lines += [_fault(fault) for fault in record["faults"] if not fault["caught"]]
    if record["assuming"]:
        lines.append(f"Assuming {' and '.join(record['assuming'])}.")
    if record["needs_coq"]:
        lines.append("Its Coq proof was not checked.")
    if record["conditional_on"]:
        lines.append(f"Conditional on {', '.join(record['conditional_on'])}.")
    return printable("\n".join(lines))


def in_full(record: Record) -> str:
    """Everything in a record. Before a check it holds only what the claim declares and states."""
    verdict = f": {record['verdict']}{_expectation(record)}" if "verdict" in record else ""
    lines = [record["id"] + verdict, *filter(None, [indent(record["says"], "  ")])]
    for label, value in {
        "Source": record["source"],
        "Reading": record["reading"],
        "Argument, not machine-checked": record["argument"],
        "Assuming": " and ".join(record.get("assuming", [])),
        "Depends on": ", ".join(record["depends_on"]),
        "Conditional on": ", ".join(record.get("conditional_on", [])),
        "Repaired by": record["repaired_by"],
        "Outcome": len(record["parts"]) != 1 and record.get("summary"),
    }.items():
        if value:
            lines.append(f"  {label}: {value}")
    lines += [indent(_part(part), "  ") for part in record["parts"]]
    lines += [f"  {_fault(fault)}" for fault in record["faults"]]
    return printable("\n".join(lines))


def tally(records: list[Record]) -> str:
    verdicts = ".\n".join(
        f"{origin}: " * bool(origin) + _counts(group)
        for origin, group in by_origin(records).items()
    )
    surprises = sum(not record["as_expected"] for record in records)
    outcome = f"{surprises} not as expected." if surprises else "all as expected."
    line = f"{verdicts}.\n{outcome.capitalize()}" if "\n" in verdicts else f"{verdicts}; {outcome}"
    if unchecked := sum(record["needs_coq"] for record in records):
        line += (
            f"\nThe Coq proofs of {counted(unchecked, 'claim')} were not checked. {INSTALL_COQ}."
        )
    return line


def _counts(records: list[Record]) -> str:
    counts = Counter(record["verdict"] for record in records)
    return ", ".join(f"{counts[v]} {v}" for v in reversed(Verdict) if counts[v])


def _reasons(parts: list[dict[str, Any]]) -> list[str]:
    """Why the parts are only supported: the first of each form speaks for the rest."""
    first: dict[str, str] = {}
    for part in parts:
        if part["verdict"] == Verdict.SUPPORTED:
            first.setdefault(part["form"], f"{part['name']}: {part['summary']}")
    return list(first.values())


def _expectation(record: Record) -> str:
    if record["verdict"] in record["expected"] or record["as_expected"]:
        return ""
    return f" (expected {' or '.join(record['expected'])})"


def _part(part: dict[str, Any]) -> str:
    lines = [f"where {definition['text']}" for definition in part["definitions"]]
    lines.append(f"Scope: {part['scope']}" + " (a special case)" * part["special_case"])
    if "verdict" in part:
        lines.append(f"{part['verdict']} ({part['method']}; trust: {part['trust']})")
        lines.append(part["summary"])
    title = f"Part {part['name']!r}" if part["name"] else "Statement"
    return f"{title}: {part['statement']}\n" + indent("\n".join(lines), "  ")


def _fault(fault: dict[str, Any]) -> str:
    if "caught" not in fault:
        return f"Planted fault {fault['name']!r}"
    status = "caught" if fault["caught"] else "NOT CAUGHT"
    return f"Planted fault {fault['name']!r}: {status}. {fault['summary']}"
