"""Reading format 1, whose certificates hold a hash of each statement in place of the statement."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.calculus import derivative
from powerproof.verify.kernel.carrying import write_statement
from powerproof.verify.kernel.certificates import Certificate
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.statements import Exists, Experiment, ForAll, Property, Statement
from powerproof.verify.kernel.terms import Formula, Node, fold, ordered, variable
from powerproof.verify.report import notation
from powerproof.verify.report.records import Record, Report

_QUANTITY = re.compile(r"the mean of (.*) is (?:at most|at least|between) ", re.DOTALL)


def upgraded_report(report: Report) -> Report:
    """With the fields that format 2 added. Its `format` stays 1, as its certificates do."""

    def part(entry: Record) -> Record:
        return entry | {"cross_check": False, "conditions": list(map(part, entry["conditions"]))}

    added: Record = {"origin": None, "assuming": [], "needs_coq": False}
    added |= {"part_of": "", "gloss_on": "", "grade": None, "by_hand": "", "symbols": {}}
    claims = [added | r | {"parts": list(map(part, r["parts"]))} for r in report["claims"]]
    sections = [
        section | {"paper": str(section["source"]).partition(",")[0], "built_in": True}
        for section in report["sections"]
    ]
    new = {"papers": [], "whole": bool(report["coverage"]), "built_in_targets": []}
    return report | new | {"claims": claims, "sections": sections}


def upgraded_certificate(
    certificate: Certificate, record: Record, claim: Claim, run: Run
) -> tuple[Certificate, bool]:
    """The entries whose statements the claim still makes, with those; and whether that is all."""
    match certificate:
        case {"failure": _}:
            return certificate, True
        case {"parts": dict(parts), "faults": dict(faults)}:
            pass
        case _:
            raise Rejected("it is empty or malformed")
    shown = {part["name"]: part for part in record["parts"]}
    stated = claim.statements(run).values()
    found = {name: _matched(entry, stated, shown.get(name, {})) for name, entry in parts.items()}
    caught = {}
    for name, entry in faults.items():
        if isinstance(entry, dict) and "statement" in entry:
            # The fault may have been renamed.
            variants = [name] if name in claim.faults else claim.faults
            faulty = (s for fault in variants for s in claim.statements(run, fault).values())
            entry = _matched(entry, faulty, shown.get(entry.get("part"), {}))
        caught[name] = entry
    kept = {"parts": found, "faults": caught}
    whole = all(entry is not None for entries in kept.values() for entry in entries.values())
    return {key: {n: e for n, e in kept[key].items() if e is not None} for key in kept}, whole


def _matched(entry: Any, statements: Iterable[Statement], shown: Record) -> Any:
    """The entry with the statement that has its hash, as it was worded then; or None."""
    if not (isinstance(entry, dict) and isinstance(entry.get("statement"), str)):
        raise Rejected("one of its parts is malformed")
    for today in map(_with_logs, statements):
        if today.serves:  # It stood by itself then.
            special = bool(shown.get("special_case"))
            today = replace(today, serves="", restates=False, special=special)
        wordings = [today, replace(today, scope=""), replace(today, scope=shown.get("scope", ""))]
        if isinstance(today, Experiment) and (then := _QUANTITY.match(shown.get("statement", ""))):
            wordings.append(replace(today, quantity=then[1]))
        if isinstance(today, ForAll):
            wordings = [today, replace(today, formula=_relabelled(today.formula, shown))]
        for statement in wordings if not isinstance(today, Exists) else [today]:
            if _hash(statement) == entry["statement"]:
                return entry | {"statement": write_statement(statement)}
    return None


def _with_logs(statement: Any) -> Any:
    """With exp(b log a) for each real power, as it was stated then.

    That is defined at fewer points and agrees at those, so a verdict on it holds for the power.
    """
    if isinstance(statement, Exists):
        conditions = {name: _with_logs(part) for name, part in statement.conditions.items()}
        return replace(statement, conditions=conditions)
    if not isinstance(statement, ForAll):
        return statement

    def visit(node: Any, args: list[Any]) -> Any:
        if node.op == "rpow":
            return (args[1] * args[0].log()).exp()
        if node.op == "derivative":
            return derivative(args[0], variable(node.value))
        return type(node)(node.op, *args, value=node.value)

    return replace(statement, formula=fold(statement.formula, visit)[statement.formula])


def _relabelled(formula: Formula, shown: Record) -> Formula:
    """With the labels that the old entry shows, since the hash covers labels too."""
    then = (definition["text"].partition(" = ")[0] for definition in shown.get("definitions", []))
    labels = dict(zip(notation.labels(formula), then, strict=False))

    def visit(node: Any, args: list[Any]) -> Any:
        return type(node)(node.op, *args, value=labels.get(node, node.value))

    relabelled: Formula = fold(formula, visit)[formula]
    return relabelled


def _hash(statement: Statement) -> str:
    match statement:
        case ForAll():
            return _sha256("for all", statement.domain.box, statement.formula)
        case Exists():
            inner = [(name, _hash(part)) for name, part in statement.conditions.items()]
            return _sha256("exists", statement.domain.box, inner)
        case Property():
            return _sha256("property", statement.scope, statement.examples)
        case Experiment(samples=samples, low=low, high=high, confidence=confidence, test=test):
            return _sha256("experiment", (samples, low, high, confidence, test, statement.quantity))
    return ""


def _sha256(*pieces: object) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        if isinstance(piece, Node):
            index = {node: position for position, node in enumerate(ordered(piece))}
            piece = [
                (node.op, str(node.value), [index[arg] for arg in node.args]) for node in index
            ]
        digest.update(repr(piece).encode())
    return digest.hexdigest()
