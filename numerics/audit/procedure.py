"""The audit, step by step."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.audit import defaults
from powerproof.numerics.audit.checks.collapse import collapse_warning
from powerproof.numerics.audit.checks.conventions import ConventionCheck, Suspicion
from powerproof.numerics.audit.checks.fairness import measure_fairness
from powerproof.numerics.audit.checks.feasibility import (
    ROUNDING,
    Feasibility,
    check_feasibility,
    excesses,
)
from powerproof.numerics.audit.checks.labels import examine_labels
from powerproof.numerics.audit.checks.scales import (
    median_snr_db,
    snr_warning,
    suspect_ceiling,
    suspect_limit,
)
from powerproof.numerics.audit.checks.scores import compare, measure_gap, share_of_optimum
from powerproof.numerics.audit.checks.stationarity import classify, climb, diagnose
from powerproof.numerics.audit.output import exports, terminal
from powerproof.numerics.audit.policies import PowersOrRule, named_powers
from powerproof.numerics.audit.problems import rate_of, residuals
from powerproof.numerics.audit.results import Findings, MeanOptimum, PolicyAudit, Score
from powerproof.numerics.audit.yardsticks import (
    BracketedOptimum,
    enclose_optimum,
    run_baselines,
    step_limit,
)
from powerproof.numerics.instances import Floats, Instances, instances
from powerproof.numerics.solvers import Allocation

LEAST_FOR_SEARCH = 0.25
"""The share of the time limit that the search gets, however long the rest has taken."""


@dataclass(frozen=True)
class Candidate:
    """All that can be learnt about a policy before the optimum is known."""

    name: str
    given: Floats
    feasibility: Feasibility
    clipped: Allocation
    """For feasible powers, this differs from `given` by rounding at most."""
    climbed: Allocation
    suspicion: Suspicion | None

    @property
    def feasible(self) -> bool:
        return not self.feasibility.infeasible_samples


class Audit(Findings):
    """The findings of `audit`. Print them, `write` them to a folder, or read their fields.

    Attributes:
        feasible: Whether every policy keeps within the power limits.
        mean_rate: The first policy's mean sum rate, in bit/s/Hz.
        optimum: The mean optimum lies between its `lower` and `upper`.
        baselines: The mean rate of each baseline, by name.
        warnings: Sentences about anything that looks wrong, such as a misread file.
        policies: A `PolicyAudit` for each policy, in the order given.
    """

    def to_latex(self) -> str:
        """The ranking of the policies and baselines, as a LaTeX table."""
        return exports.latex_table(self)

    def write(self, folder: Path | str) -> None:
        """Write audit.html, audit.json, samples.csv and table.tex, but never over a user's file."""
        exports.write_folder(self, Path(folder))

    def __str__(self) -> str:
        return terminal.as_text(self)


def audit(
    gains: ArrayLike,
    powers: PowersOrRule | Mapping[str, PowersOrRule],
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    tol: float = defaults.TOL,
    time_limit: float | None = defaults.TIME_LIMIT,
    labels: bool = False,
    seed: int = 0,
) -> Audit:
    """Measure powers against the certified optimum and the baselines, and diagnose them.

    Args:
        gains: (N, K, K) power gains. `gains[n, k, j]` is from transmitter j to receiver k.
        powers: An (N, K) array, a function from the gains to one, or a dict of those by name.
        noise, p_max, weights: The noise power, the power limit and the weight of each link's rate.
            Each is one number, one for each user, or an (N, K) array.
        tol: How closely to certify each optimum, in bit/s/Hz.
        time_limit: The search for the optimum stops about this many seconds into the audit.
            None means no limit.
        labels: Whether to examine the powers as training labels too.
        seed: Seeds WMMSE's restarts and the samples for the convention checks.

    Returns:
        An `Audit`, which prints as a summary.

    >>> from powerproof.numerics import rayleigh, wmmse
    >>> gains = rayleigh(3, 50, seed=0)
    >>> audit(gains, wmmse(gains).powers).feasible
    True
    """
    batch = instances(gains, noise, p_max, weights)
    _require_usable(batch, tol, time_limit)
    policies = named_powers(batch, powers)
    batch = replace(batch, single=False)

    start = time.monotonic()
    steps = step_limit(batch, time_limit)
    baselines, wmmse_converged = run_baselines(batch, steps, seed)
    conventions = ConventionCheck(batch, seed)
    candidates = [_examine(batch, name, given, conventions) for name, given in policies.items()]
    seconds = time_limit and max(
        time_limit - (time.monotonic() - start), LEAST_FOR_SEARCH * time_limit
    )
    known = [*baselines.values(), *(candidate.climbed for candidate in candidates)]
    optimum = enclose_optimum(batch, known, tol=tol, time_limit=seconds)

    rivals = baselines | {each.name: each.clipped for each in candidates if each.feasible}
    audits = [_judge(batch, each, rivals, optimum, labels=labels) for each in candidates]
    snr_db = median_snr_db(batch)
    warnings = [warning] if (warning := snr_warning(snr_db)) else []
    for policy in audits:
        warnings += [f"{policy.name}: " * (len(audits) > 1) + text for text in policy.warnings]
    return Audit(
        feasible=all(policy.feasible for policy in audits),
        mean_rate=audits[0].mean_rate,
        optimum=MeanOptimum(
            lower=float(optimum.best.rate.mean()),
            upper=float(optimum.upper.mean()),
            certified_samples=int((optimum.upper - optimum.best.rate <= tol).sum()),
            tol=tol,
            time_limit=time_limit,
            fairness=measure_fairness(batch, optimum.best.powers),
        ),
        baselines={name: float(each.rate.mean()) for name, each in baselines.items()},
        warnings=warnings,
        samples=batch.samples,
        users=batch.users,
        median_snr_db=snr_db,
        baseline_shares={
            name: share_of_optimum(each.rate, optimum) for name, each in baselines.items()
        },
        wmmse_converged_samples=wmmse_converged,
        wmmse_step_limit=steps,
        seed=seed,
        policies=audits,
        per_sample={"optimum_lower": optimum.best.rate, "optimum_upper": optimum.upper}
        | {name: each.rate for name, each in baselines.items()},
    )


def _require_usable(batch: Instances, tol: float, time_limit: float | None) -> None:
    if not batch.samples:
        raise InputError("there are no channels to audit")
    if not 0 < tol < np.inf:
        raise InputError(f"the tolerance must be positive and finite, not {tol}")
    if time_limit is not None and not 0 <= time_limit < np.inf:
        raise InputError(f"the time limit must be finite and non-negative, not {time_limit}")


def _examine(batch: Instances, name: str, given: Floats, conventions: ConventionCheck) -> Candidate:
    feasibility = check_feasibility(batch, given)
    inside = given.clip(0, batch.p_max)
    clipped = Allocation(inside, rate_of(batch, inside))
    suspicion = suspect_ceiling(batch, given)
    if feasibility.infeasible_samples:
        return Candidate(name, given, feasibility, clipped, clipped, suspicion)
    suspicion = suspicion or conventions.suspect(inside) or suspect_limit(batch, inside)
    return Candidate(name, given, feasibility, clipped, climb(batch, clipped), suspicion)


def _judge(
    batch: Instances,
    candidate: Candidate,
    rivals: Mapping[str, Allocation],
    optimum: BracketedOptimum,
    *,
    labels: bool,
) -> PolicyAudit:
    policy, best = candidate.clipped, optimum.best
    columns = {"excess_power": excesses(batch, candidate.given).max(-1)}
    if candidate.feasible:
        rate, residual = policy.rate, residuals(batch, policy.powers)
        warning = collapse_warning(batch, policy, best)
        score = Score(
            gap=measure_gap(rate, optimum),
            comparisons=[
                compare(rate, name, rival.rate)
                for name, rival in rivals.items()
                if name != candidate.name
            ],
            stationarity=diagnose(rate, residual, candidate.climbed.rate, best.rate),
            fairness=measure_fairness(batch, policy.powers),
            collapsed=warning is not None,
            labels=examine_labels(batch, policy, optimum) if labels else None,
        )
        columns |= {
            "gap_lower": best.rate - rate,
            "gap_upper": optimum.upper - rate,
            "kkt_residual": residual,
            "state": classify(rate, residual, best.rate),
        }
    else:
        score, warning = None, candidate.feasibility.warning(batch.samples)
        negative = (candidate.given < -ROUNDING * batch.p_max).any(-1)
        rate = np.where(negative, np.nan, rate_of(batch, candidate.given.clip(min=0)))

    suspicion = candidate.suspicion
    return PolicyAudit(
        name=candidate.name,
        feasible=candidate.feasible,
        feasibility=candidate.feasibility,
        mean_rate=float(rate.mean()) if np.isfinite(rate).all() else None,
        mean_rate_if_clipped=float(policy.rate.mean()),
        score=score,
        suspected=suspicion.kind if suspicion else None,
        warnings=[text for text in (warning, suspicion.warning if suspicion else None) if text],
        per_sample={"rate": rate} | columns,
    )
