"""The verdicts, what each may rest on, and their order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeAlias

from powerproof.verify.kernel.truth import Point

Evidence: TypeAlias = dict[str, Any]


class Verdict(StrEnum):
    """The outcome of a check, from weakest to strongest. Each equals its name in lower case.

    `proved` and `refuted` rest on a checked proof or witness. `supported` and `contradicted` rest
    on less, such as samples. `undecided` means that nothing settled the claim, and `error` that it
    could not be stated or run. docs/verdicts.md has the rules.
    """

    ERROR = "error"
    REFUTED = "refuted"
    CONTRADICTED = "contradicted"
    UNDECIDED = "undecided"
    SUPPORTED = "supported"
    PROVED = "proved"


HOLDING = (Verdict.PROVED, Verdict.SUPPORTED)
FAILING = (Verdict.REFUTED, Verdict.CONTRADICTED)


class Trust(StrEnum):
    """What a verdict rests on, from weakest to strongest."""

    NONE = "none"
    ARGUED = "argued"
    SAMPLED = "sampled"
    SOLVER = "solver-trusted"
    COQ = "coq"
    KERNEL = "kernel"


@dataclass(frozen=True, eq=False)
class Finding:
    verdict: Verdict
    trust: Trust
    reason: str = ""
    witness: Point = field(default_factory=dict)
    witness_rejected: bool = False
    """The witness offered for an existence statement certainly fails."""
    certificate_rejected: bool = False
    needs_coq: bool = False
    """Coq is not installed, so a theorem was not checked."""
    interval: tuple[float, float] | None = None
    conditions: dict[str, "Finding"] = field(default_factory=dict)

    def as_special_case(self) -> "Finding":
        """A proof of one case only supports the wider claim."""
        return replace(self, verdict=Verdict.SUPPORTED) if self.verdict is Verdict.PROVED else self

    @property
    def catches_fault(self) -> bool:
        return self.witness_rejected or self.verdict in FAILING


def weakest(findings: Iterable[Finding]) -> Finding:
    """The lowest verdict. One refutation stands alone; anything else needs all its parts."""
    order, trusts, findings = list(Verdict), list(Trust), list(findings)
    lowest = min(
        findings, key=lambda found: (order.index(found.verdict), -trusts.index(found.trust))
    )
    if lowest.verdict in HOLDING:
        return replace(lowest, trust=min((found.trust for found in findings), key=trusts.index))
    return lowest
