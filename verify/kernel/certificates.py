"""Judging a whole certificate: its parts, the claim that they make up, and its planted faults.

Nothing but the certificate goes in, so anyone can derive the same judgement again.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from powerproof.verify.kernel.carrying import read_statement
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.rules import Solvers
from powerproof.verify.kernel.statements import CoqTheorem, Statement
from powerproof.verify.kernel.theorems import judge_claim
from powerproof.verify.kernel.verdicts import FAILING, Finding, Trust, Verdict

FORMAT = 2
Certificate: TypeAlias = dict[str, Any]


class Part(NamedTuple):
    statement: Statement
    evidence: Any
    finding: Finding


@dataclass(frozen=True)
class Judgement:
    overall: Finding
    parts: dict[str, Part] = field(default_factory=dict)
    counted: list[str] = field(default_factory=list)
    """The parts that the verdict was taken from. The others only cross-check a theorem."""
    faults: dict[str, Part | str] = field(default_factory=dict)
    """For each planted fault, the part that was examined, or why there is none."""

    def caught(self, fault: str) -> bool:
        part = self.faults[fault]
        return isinstance(part, Part) and part.finding.catches_fault

    def meets(self, expected: list[str]) -> bool:
        """Whether the verdict is expected, no part crashed unseen, and each fault is caught."""
        verdict, findings = self.overall.verdict, [part.finding for part in self.parts.values()]
        if not all(map(self.caught, self.faults)):
            return False
        if verdict is Verdict.ERROR or any(found.verdict is Verdict.ERROR for found in findings):
            return verdict is Verdict.ERROR and verdict in expected
        # Without Coq, what remains need only not go against the expectation.
        if any(found.needs_coq for found in findings) and verdict is not Verdict.PROVED:
            return verdict not in FAILING or any(failing in expected for failing in FAILING)
        return verdict in expected


def judge_certificate(certificate: Any, solvers: Solvers, *, argued: bool) -> Judgement:
    """`argued` says that the claim reaches its statement through an argument in prose."""
    match certificate:
        case {"failure": {"error": str(reason)}}:
            return Judgement(Finding(Verdict.ERROR, Trust.NONE, reason))
        case {"failure": {"undecided": str(reason)}}:
            return Judgement(Finding(Verdict.UNDECIDED, Trust.NONE, reason))
        case {"parts": dict(entries), "faults": dict(faults)}:
            parts = {name: _part(entry, solvers) for name, entry in entries.items()}
        case _:
            raise Rejected("it is empty or malformed")
    theorems = [p.statement.name for p in parts.values() if isinstance(p.statement, CoqTheorem)]
    served = {part.statement.serves for part in parts.values()} - {""}
    if not all(theorems.count(name) == 1 for name in served):
        raise Rejected("a cross-check does not belong to exactly one of its theorems")
    overall, counted = judge_claim(
        {name: part.statement for name, part in parts.items()},
        {name: part.finding for name, part in parts.items()},
        argued=argued,
    )
    return Judgement(overall, parts, counted, {n: _fault(e, solvers) for n, e in faults.items()})


def _part(entry: Any, solvers: Solvers) -> Part:
    match entry:
        case {"statement": data, "evidence": evidence}:
            statement = read_statement(data)
            return Part(statement, evidence, judge(statement, evidence, solvers))
    raise Rejected("one of its parts is malformed")


def _fault(entry: Any, solvers: Solvers) -> Part | str:
    match entry:
        case {"error": str(reason)} | {"undecided": str(reason)}:
            return reason
    return _part(entry, solvers)
