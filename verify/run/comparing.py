"""Comparing a report's entry with what its certificate gives, and with the claim's source."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from powerproof.verify.declaring import Claim, Run
from powerproof.verify.kernel.carrying import write_statement
from powerproof.verify.kernel.certificates import Judgement, Part
from powerproof.verify.kernel.statements import CoqTheorem, Exists, ForAll, Statement
from powerproof.verify.kernel.terms import Formula, ordered
from powerproof.verify.kernel.verdicts import Trust, Verdict
from powerproof.verify.matrices.labels import is_label
from powerproof.verify.report.records import Record, declared

_JUDGED = ("verdict", "trust", "witness", "special_case", "cross_check", "caught", "as_expected")
_SHOWN = (
    *("name", "form", "statement", "latex", "definitions"),
    *("values", "comparison", "assuming", "needs_coq"),
)
"""The formal statement as it is printed. A release that prints it otherwise has a new format."""


def falsified(saved: Record, derived: Record, *, same_format: bool) -> str | None:
    """The first field, wording aside, that the entry's certificate does not bear out."""
    for key in _JUDGED + _SHOWN * same_format:
        if key in derived and derived[key] != saved.get(key):
            return key
    for key in ("parts", "conditions", "faults"):
        ours, theirs = derived.get(key, []), saved.get(key, [])
        if len(ours) != len(theirs):
            return key
        for inner, shown in zip(ours, theirs, strict=True):
            if field := falsified(shown, inner, same_format=same_format):
                return field
    return None


def misstated_scope(saved: Record, derived: Record, judgement: Judgement) -> bool:
    """Whether the entry shows another scope than the one that the certificate has."""
    parts = zip(saved["parts"], judgement.parts.values(), strict=True)
    written = [(shown["scope"], part.statement.scope) for shown, part in parts]
    of_parts = {piece for shown, _ in written for piece in shown.split("; ")}
    strays = set(saved["scope"].split("; ")) - of_parts - {derived["scope"]}
    return bool(strays) or any(own and shown != own for shown, own in written)


def too_thin_today(saved: Record, derived: Record) -> bool:
    """Whether the only difference is in samples that format 1 took as support, and we do not."""

    def leaves(entry: Record) -> list[Record]:
        inner = entry.get("parts") or entry.get("conditions")
        return [leaf for part in inner for leaf in leaves(part)] if inner else [entry]

    pairs = zip(leaves(saved), leaves(derived), strict=False)
    changes = {(a["verdict"], b["verdict"], b["trust"], b.get("form")) for a, b in pairs}
    thin = (Verdict.SUPPORTED, Verdict.UNDECIDED, Trust.SAMPLED, "for all")
    only_those = {change for change in changes if change[0] != change[1]} == {thin}
    overall = (saved["verdict"], derived["verdict"])
    return only_those and (overall == thin[:2] or overall[0] == overall[1])


def reworded(saved: Record, today: Record) -> list[str]:
    """The fields of text that differ."""
    return [key for key in today if saved.get(key) is not None and saved[key] != today[key]]


def changed_in_source(saved: Record, judgement: Judgement, claim: Claim, run: Run) -> str | None:
    """What the source now states otherwise. Names, labels and descriptions do not count."""
    if bool(claim.argument) != bool(saved["argument"]):
        return "its argument in prose"
    if set(declared(claim)["depends_on"]) != set(saved["depends_on"]):
        return "what it depends on"
    if not judgement.parts:
        return None
    certified = _meanings(part.statement for part in judgement.parts.values())
    stated = claim.statements(run).values()
    if _meanings(stated) != certified:
        return "its statement"
    if _assuming(stated) != _assuming(part.statement for part in judgement.parts.values()):
        return "what it takes on trust"
    if len(claim.faults) != len(judgement.faults):
        return "a planted fault"
    for in_its_place, (name, part) in zip(claim.faults, judgement.faults.items(), strict=True):
        faulty = claim.statements(run, name if name in claim.faults else in_its_place).values()
        if isinstance(part, Part) and not _meanings([part.statement]) <= _meanings(faulty):
            return "a planted fault"
    return None


def unconfirmed_notation(judgement: Judgement, claim: Claim | None, run: Run) -> bool:
    """Whether the report prints a label in the place of a term, and the source does not vouch.

    The kernel proves the real terms, and cannot tell whether `det(A)` is the truth about one.
    """
    certified = _labelled(part.statement for part in judgement.parts.values())
    return bool(certified and (not claim or certified - _labelled(claim.statements(run).values())))


def _labelled(statements: Iterable[Statement]) -> set[Formula]:
    groups = (s.conditions.values() if isinstance(s, Exists) else [s] for s in statements)
    formulas = (each.formula for group in groups for each in group if isinstance(each, ForAll))
    return {formula for formula in formulas if any(map(is_label, ordered(formula)))}


def _assuming(statements: Iterable[Statement]) -> set[str]:
    return {each.name for each in statements if isinstance(each, CoqTheorem) and each.assuming}


def _meanings(statements: Iterable[Statement]) -> Counter[Any]:
    written = (write_statement(statement, words=False) for statement in statements)
    return Counter(json.dumps(meaning, sort_keys=True) for meaning in written)
