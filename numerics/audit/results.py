"""The findings of an audit, as data.

A `rate` is a weighted sum rate, a `value` is the objective, and a `merit` is what gaps, shares and
comparisons are of. Every mean is over the channels on which the constraints can be met.
"""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.audit.checks.fairness import Fairness
from powerproof.numerics.audit.checks.feasibility import Feasibility
from powerproof.numerics.audit.checks.labels import Labels
from powerproof.numerics.audit.checks.scores import HeadToHead, OptimalityGap
from powerproof.numerics.audit.checks.stationarity import Stationarity
from powerproof.numerics.audit.problems import Mask
from powerproof.numerics.instances import Floats
from powerproof.numerics.objectives import Name
from powerproof.numerics.statistics import Range

FORMAT = 2

Columns = dict[str, NDArray[Any]]
"""One value for each sample, by name. They go to the CSV and not to the JSON."""


@dataclass(frozen=True)
class Score:
    """What is said of feasible powers only."""

    gap: OptimalityGap
    share_of_best_schedule: Range | None
    """If the powers are on/off although they need not be."""
    comparisons: list[HeadToHead]
    """Against each baseline, and then each other feasible policy."""
    stationarity: Stationarity
    fairness: Fairness
    earns_nothing: float
    """The share of samples on which its merit is zero, and that of the best point is not."""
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
    mean_value: float | None
    """None if the powers are infeasible, or if it is minus infinity."""
    mean_merit: float | None
    """None if the powers are infeasible."""
    mean_rate_if_clipped: float
    mean_merit_if_mended: float
    """Clipped, scaled to the total or rounded to on/off, and zero where that is not enough."""
    score: Score | None
    suspected: str | None
    """The kind of mistake in the conventions, if one is suspected."""
    warnings: list[str]
    per_sample: Columns = field(repr=False)


@dataclass(frozen=True)
class MeanOptimum:
    lower: float | None
    upper: float | None
    """Both are values, and None only for minus infinity."""
    merit: Range
    certified_samples: int
    """Those whose two ends are within `tol`."""
    tol: float
    time_limit: float | None
    fairness: Fairness


@dataclass(frozen=True)
class Findings:
    objective: Name
    objective_settings: dict[str, Any]
    objective_description: str
    unit: str
    """Of values."""
    rate_unit: str
    merit: str
    merit_unit: str
    feasible: bool
    """Whether every policy is."""
    mean_rate: float | None
    mean_value: float | None
    """Both are of the first policy."""
    optimum: MeanOptimum
    best_schedule: MeanOptimum | None
    """The optimum over on/off powers, if some policy is a schedule although it need not be."""
    baselines: dict[str, float | None]
    """Their mean values."""
    warnings: list[str]
    """About the channels, and then about each policy."""
    samples: int
    infeasible_channels: int
    """Those on which no powers meet the minimum rates."""
    undecided_channels: int
    """Those on which that could not be told. Neither kind counts in any mean."""
    users: int
    median_snr_db: float | None
    baseline_merits: dict[str, float]
    baseline_shares: dict[str, Range]
    """Of the optimum."""
    baseline_shares_of_schedule: dict[str, Range]
    """For the baselines that are schedules, if there is a `best_schedule`."""
    wmmse_converged_samples: int | None
    """None if WMMSE is not a baseline."""
    wmmse_step_limit: int
    seed: int
    policies: list[PolicyAudit]
    per_sample: Columns = field(repr=False)
    baseline_gaps: Columns = field(repr=False)
    """To the best point found, on the audited samples."""
    source: str = ""
    """The channel file and how it was read."""

    @property
    def audited_samples(self) -> int:
        return self.samples - self.infeasible_channels - self.undecided_channels

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"format": FORMAT, **_plain(self)}


def finite_mean(amounts: Floats) -> float | None:
    return float(amounts.mean()) if np.isfinite(amounts).all() else None


def spread(columns: Columns, audited: Mask) -> Columns:
    """Over every sample of the file, with NaN or no text for those that were set apart."""
    places = audited.cumsum() - 1
    return {
        name: np.where(audited, column[places], "" if column.dtype.kind == "U" else np.nan)
        for name, column in columns.items()
    }


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value) if each.repr}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
