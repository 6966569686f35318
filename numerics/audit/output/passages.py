"""Sentences and tables, which the terminal, the page and LaTeX each lay out."""

from dataclasses import dataclass, field

from powerproof.numerics.audit.baselines import BASELINE_TITLES
from powerproof.numerics.audit.phrases import Scale
from powerproof.numerics.audit.results import Findings


@dataclass(frozen=True)
class TextTable:
    """The first column names each row, and the others hold numbers.

    A heading may have a second line, and `marked` numbers the rows of audited policies.
    """

    headings: list[str]
    rows: list[list[str]]
    caption: str = ""
    marked: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Passage:
    title: str
    sentences: list[str]
    tables: list[TextTable] = field(default_factory=list)


def merit_scale(audit: Findings) -> Scale:
    return Scale.fitting(audit.optimum.merit.low, audit.merit_unit)


def rate_scale(audit: Findings) -> Scale:
    """For one user's rate."""
    return Scale.fitting(max(audit.optimum.fairness.user_rates), audit.rate_unit)


def title(audit: Findings, method: str) -> str:
    """Of a baseline or a policy. A baseline gives way to a policy that has taken its title."""
    if method not in audit.baselines:
        return method
    usual = BASELINE_TITLES[method]
    return usual + " (baseline)" * any(policy.name == usual for policy in audit.policies)
