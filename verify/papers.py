"""What a package of claims declares about the paper that it checks."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Section:
    """One chapter of the report: `Section("outage", "The outage bound", "Theorem 2", result=1)`.

    `name` is the module or sub-package that holds its claims, and begins their ids. `source` says
    where the paper has it. The report opens with the sections that have a `result`, in its order.
    """

    name: str
    title: str
    source: str = ""
    result: int | None = None


@dataclass(frozen=True)
class Coverage:
    """One item of a paper, with the ids of the claims that check it or the reason that none can.

    For example, `Coverage("Lemma 1", ["outage.lemma_1"])` or `Coverage("(2)", reason="Notation.")`.
    """

    item: str
    claims: Sequence[str] = ()
    reason: str = ""


@dataclass(frozen=True)
class Paper:
    """A paper that a package checks. Assign one, or a list of them, in its `__init__.py`.

    For example, `PAPER = Paper("Yates", "Yates, “A Framework for Uplink Power Control”",
    sections=[...], coverage=[...])`. `name` is the short name that the report uses.
    """

    name: str
    citation: str = ""
    _: KW_ONLY
    sections: Sequence[Section] = ()
    coverage: Sequence[Coverage] = ()
