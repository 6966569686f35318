"""The findings of an audit, and the ways to get them out."""

from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from powerproof.numerics.audit.fairness import Fairness
from powerproof.numerics.audit.feasibility import Feasibility
from powerproof.numerics.audit.labels import Labels
from powerproof.numerics.audit.scores import Comparison, Gap
from powerproof.numerics.audit.stationarity import Stationarity
from powerproof.numerics.statistics import Range

FORMAT = 1

Columns = dict[str, NDArray[Any]]
"""One value for each sample, by name. They go to the CSV and not to the JSON."""


@dataclass(frozen=True)
class Score:
    """What is said of feasible powers only."""

    gap: Gap
    comparisons: list[Comparison]
    """Against each baseline, and then each other feasible policy."""
    stationarity: Stationarity
    fairness: Fairness
    collapsed: bool
    labels: Labels | None


@dataclass(frozen=True)
class PolicyAudit:
    name: str
    feasible: bool
    feasibility: Feasibility
    mean_rate: float | None
    """Of the powers as given, feasible or not. Negative powers have none."""
    mean_rate_if_clipped: float
    score: Score | None
    suspected: str | None
    """The kind of mistake in the conventions, if one is suspected."""
    warnings: list[str]
    per_sample: Columns = field(repr=False)


@dataclass(frozen=True)
class MeanOptimum:
    lower: float
    upper: float
    certified_samples: int
    """Those whose two ends are within `tol`."""
    tol: float
    time_limit: float | None
    fairness: Fairness


@dataclass(frozen=True)
class Audit:
    feasible: bool
    """Whether every policy is."""
    mean_rate: float | None
    """Of the first policy."""
    optimum: MeanOptimum
    baselines: dict[str, float]
    warnings: list[str]
    """About the channels, and then about each policy."""
    samples: int
    users: int
    median_snr_db: float | None
    baseline_shares: dict[str, Range]
    """Of the optimum."""
    wmmse_converged_samples: int
    wmmse_step_limit: int
    seed: int
    policies: list[PolicyAudit]
    per_sample: Columns = field(repr=False)
    source: str = ""
    """The channel file and how it was read."""

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"format": FORMAT, **_plain(self)}

    def to_latex(self) -> str:
        from powerproof.numerics.audit.exports import latex_table

        return latex_table(self)

    def write(self, folder: Path | str) -> None:
        """Write audit.html, audit.json, samples.csv and table.tex."""
        from powerproof.numerics.audit.exports import write_folder

        write_folder(self, Path(folder))

    def __str__(self) -> str:
        from powerproof.numerics.audit.terminal import as_text

        return as_text(self)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value) if each.repr}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
