"""The findings of an audit, as data."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from numpy.typing import NDArray

from powerproof.numerics.audit.checks.fairness import Fairness
from powerproof.numerics.audit.checks.feasibility import Feasibility
from powerproof.numerics.audit.checks.labels import Labels
from powerproof.numerics.audit.checks.scores import HeadToHead, OptimalityGap
from powerproof.numerics.audit.checks.stationarity import Stationarity
from powerproof.numerics.statistics import Range

FORMAT = 1

Columns = dict[str, NDArray[Any]]
"""One value for each sample, by name. They go to the CSV and not to the JSON."""


@dataclass(frozen=True)
class Score:
    """What is said of feasible powers only."""

    gap: OptimalityGap
    comparisons: list[HeadToHead]
    """Against each baseline, and then each other feasible policy."""
    stationarity: Stationarity
    fairness: Fairness
    collapsed: bool
    labels: Labels | None


@dataclass(frozen=True)
class PolicyAudit:
    """What an audit found about one policy. It is an entry of `Audit.policies`.

    `score` holds the gap to the optimum, the comparisons and the diagnosis. It is None if the
    powers are infeasible. `per_sample` holds the policy's columns of samples.csv, so
    `found.policies[0].per_sample["rate"]` is the first policy's rate on each channel.
    """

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
class Findings:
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


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value) if each.repr}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
