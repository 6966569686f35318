"""The audit, step by step."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.audit import defaults
from powerproof.numerics.audit.baselines import PASSES, run_baselines, step_limit
from powerproof.numerics.audit.checks.fairness import measure_fairness
from powerproof.numerics.audit.checks.scales import median_snr_db, snr_warning
from powerproof.numerics.audit.checks.scores import gaps, share_of_optimum
from powerproof.numerics.audit.judging import Candidate, Examiner
from powerproof.numerics.audit.output import exports, terminal
from powerproof.numerics.audit.policies import PowersOrRule, named_powers
from powerproof.numerics.audit.problems import Problem, Scored, is_on_off, posed
from powerproof.numerics.audit.results import Findings, MeanOptimum, finite_mean, spread
from powerproof.numerics.audit.yardsticks import BracketedOptimum, enclose_optimum, screen_channels
from powerproof.numerics.instances import Instances, instances
from powerproof.numerics.objectives import Name, Objective
from powerproof.numerics.statistics import Range
from powerproof.progress import progress

LEAST_FOR_SEARCH = 0.25
"""The share of the time limit that the search gets, however long the rest has taken."""

FOR_SCHEDULES = 0.5
"""The share of the search's time that the best schedule may take, if it is needed."""

STEPS_PER_CLIMBING_STEP = 20
"""A climb from a policy's powers gets this many times fewer steps than the WMMSE baseline."""


class Audit(Findings):
    """The findings of `audit`. Print them, `write` them to a folder, or read their fields.

    Attributes:
        objective, unit: What was maximised, and the unit of its values.
        feasible: Whether every policy keeps to every constraint.
        mean_value: The first policy's mean objective. It is None if that policy is infeasible, or
            if the mean is minus infinity.
        mean_rate: The first policy's mean sum rate, whatever the objective, in `rate_unit`.
        optimum: The mean optimum lies between its `lower` and `upper`.
        baselines: The mean objective of each baseline, by name.
        infeasible_channels: On how many no powers meet the minimum rates. No mean includes them.
        warnings: Sentences about anything that looks wrong, such as a misread file.
        policies: A `PolicyAudit` for each policy, in the order given.
    """

    def to_text(self, *, details: bool = False) -> str:
        """What `print` shows. Of several policies it is a summary, unless you ask for `details`."""
        return terminal.as_text(self, details=details)

    def to_latex(self) -> str:
        """The ranking of the policies and baselines, as a LaTeX table."""
        return exports.latex_table(self)

    def write(self, folder: Path | str) -> None:
        """Write audit.html, audit.json, samples.csv and table.tex, but never over a user's file."""
        exports.write_folder(self, Path(folder))

    def __str__(self) -> str:
        return self.to_text()


def audit(
    gains: ArrayLike,
    powers: PowersOrRule | Mapping[str, PowersOrRule],
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    objective: Name | Objective = "sum-rate",
    min_rate: ArrayLike | None = None,
    total_power: float | None = None,
    on_off: bool = False,
    snr_gap: float = 1,
    sinr_cap: float | None = None,
    circuit_power: float | None = None,
    inefficiency: float = 1,
    bandwidth: float | None = None,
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
        objective, min_rate, total_power, on_off, snr_gap, sinr_cap, circuit_power, inefficiency:
            What the powers were chosen for, as in `optimum`.
        bandwidth: In Hz. With it, results are in bit/s. `min_rate` and `tol` stay per hertz.
        tol: How closely to certify each optimum, in the objective's unit.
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
    goal = Objective.of(
        objective,
        min_rate=min_rate,
        total_power=total_power,
        on_off=on_off,
        snr_gap=snr_gap,
        sinr_cap=sinr_cap,
        circuit_power=circuit_power,
        inefficiency=inefficiency,
        bandwidth=bandwidth,
    )
    _require_usable(batch, tol, time_limit)
    whole, policies = posed(batch, goal), named_powers(batch, powers)

    kinds = screen_channels(whole, tol)
    solvable = kinds == "feasible"
    if not solvable.any():
        nearly = " or within rounding of it" * bool((kinds == "undecided").any())
        raise InputError(
            f"with these minimum rates every channel is infeasible{nearly}, so there is nothing "
            "to audit; lower them, or check the noise and the limits"
        )
    start, steps = time.monotonic(), step_limit(batch, time_limit)
    examiner = Examiner(whole, solvable, steps // STEPS_PER_CLIMBING_STEP, seed)
    problem = examiner.problem
    with progress("baselines", PASSES * problem.samples) as advance:
        baselines, wmmse_converged = run_baselines(problem, steps, seed, advance)
    candidates = []
    with progress("policies", len(policies)) as advance:
        for name, given in policies.items():
            candidates.append(examiner.examine(name, given))
            advance(1)
    seconds = time_limit and max(
        time_limit - (time.monotonic() - start), LEAST_FOR_SEARCH * time_limit
    )
    optimum, schedule = _search(problem, baselines, candidates, tol, seconds)

    rivals = baselines | {each.name: each.mended for each in candidates if each.feasible}
    audits = [examiner.judge(each, rivals, optimum, schedule, labels=labels) for each in candidates]
    snr_db = median_snr_db(batch)
    warnings = [warning] if (warning := snr_warning(snr_db)) else []
    for policy in audits:
        warnings += [f"{policy.name}: " * (len(audits) > 1) + text for text in policy.warnings]

    merits = {"optimum_lower": optimum.best.merit, "optimum_upper": optimum.upper}
    merits |= {name: each.merit for name, each in baselines.items()}
    if schedule:
        merits |= {"schedule_lower": schedule.best.merit, "schedule_upper": schedule.upper}
    values = {name: problem.value_of(merit) for name, merit in merits.items()}
    is_log = goal.name == "proportional-fair"
    return Audit(
        objective=goal.name,
        objective_settings=goal.settings(),
        objective_description=goal.description,
        unit=goal.unit,
        rate_unit=goal.rate_unit,
        merit="geometric mean rate" if is_log else goal.title,
        merit_unit=goal.rate_unit if is_log else goal.unit,
        feasible=all(policy.feasible for policy in audits),
        mean_rate=audits[0].mean_rate,
        mean_value=audits[0].mean_value,
        optimum=_mean_optimum(problem, optimum, tol, time_limit),
        best_schedule=_mean_optimum(problem, schedule, tol, time_limit) if schedule else None,
        baselines={name: finite_mean(values[name]) for name in baselines},
        warnings=warnings,
        samples=batch.samples,
        infeasible_channels=int((kinds == "infeasible").sum()),
        undecided_channels=int((kinds == "undecided").sum()),
        users=batch.users,
        median_snr_db=snr_db,
        baseline_merits={name: float(merits[name].mean()) for name in baselines},
        baseline_shares={name: share_of_optimum(merits[name], optimum) for name in baselines},
        baseline_shares_of_schedule={
            name: share_of_optimum(each.merit, schedule)
            for name, each in baselines.items()
            if schedule and is_on_off(problem, each.powers)
        },
        wmmse_converged_samples=wmmse_converged,
        wmmse_step_limit=steps,
        seed=seed,
        policies=audits,
        per_sample=spread(values, solvable) | ({} if goal.min_rate is None else {"channel": kinds}),
        baseline_gaps={name: gaps(merits[name], optimum)[0] for name in baselines},
    )


def _require_usable(batch: Instances, tol: float, time_limit: float | None) -> None:
    if not batch.samples:
        raise InputError("there are no channels to audit")
    if not 0 < tol < np.inf:
        raise InputError(f"the tolerance must be positive and finite, not {tol}")
    if time_limit is not None and not 0 <= time_limit < np.inf:
        raise InputError(f"the time limit must be finite and non-negative, not {time_limit}")


def _search(
    problem: Problem,
    baselines: Mapping[str, Scored],
    candidates: list[Candidate],
    tol: float,
    seconds: float | None,
) -> tuple[BracketedOptimum, BracketedOptimum | None]:
    """The optimum, and the best schedule too if some policy is one although it need not be."""
    known = [each.powers for each in (*baselines.values(), *(c.climbed for c in candidates))]
    schedule = None
    if not problem.objective.on_off and any(each.is_schedule for each in candidates):
        start = time.monotonic()
        on_off = replace(problem, objective=replace(problem.objective, on_off=True))
        schedule = enclose_optimum(
            on_off,
            map(on_off.mended, [*known, *(each.mended.powers for each in candidates)]),
            tol=tol,
            time_limit=seconds and FOR_SCHEDULES * seconds,
            label="best schedule",
        )
        known.append(schedule.best.powers)
        seconds = seconds and max(seconds - (time.monotonic() - start), FOR_SCHEDULES * seconds)
    optimum = enclose_optimum(problem, known, tol=tol, time_limit=seconds)
    if schedule:
        # A bound on all powers also bounds the schedules.
        schedule = replace(schedule, upper=np.minimum(schedule.upper, optimum.upper))
    return optimum, schedule


def _mean_optimum(
    problem: Problem, optimum: BracketedOptimum, tol: float, time_limit: float | None
) -> MeanOptimum:
    return MeanOptimum(
        lower=finite_mean(problem.value_of(optimum.best.merit)),
        upper=finite_mean(problem.value_of(optimum.upper)),
        merit=Range(float(optimum.best.merit.mean()), float(optimum.upper.mean())),
        certified_samples=int(optimum.certified.sum()),
        tol=tol,
        time_limit=time_limit,
        fairness=measure_fairness(problem, optimum.best.powers),
    )
