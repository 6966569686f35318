"""One policy's audit: what can be learnt before the optimum is known, and what after."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from powerproof.numerics.audit.ascent import climb
from powerproof.numerics.audit.checks.collapse import collapse_warning
from powerproof.numerics.audit.checks.conventions import ConventionCheck
from powerproof.numerics.audit.checks.fairness import measure_fairness
from powerproof.numerics.audit.checks.feasibility import (
    Feasibility,
    check_feasibility,
    excesses,
    misses,
)
from powerproof.numerics.audit.checks.labels import examine_labels
from powerproof.numerics.audit.checks.readings import Suspicion
from powerproof.numerics.audit.checks.scales import suspect_ceiling, suspect_limit
from powerproof.numerics.audit.checks.scores import compare, gaps, measure_gap, share_of_optimum
from powerproof.numerics.audit.checks.stationarity import diagnose
from powerproof.numerics.audit.problems import ROUNDING, Mask, Problem, Scored, is_on_off
from powerproof.numerics.audit.results import Columns, PolicyAudit, Score, finite_mean, spread
from powerproof.numerics.audit.yardsticks import BracketedOptimum
from powerproof.numerics.instances import Floats


@dataclass(frozen=True)
class Candidate:
    """Its powers are those for the solvable channels, and its `columns` cover every channel."""

    name: str
    given: Floats
    feasibility: Feasibility
    columns: Columns
    mended: Scored
    """For feasible powers, this differs from `given` by rounding at most."""
    climbed: Scored
    is_schedule: bool
    suspicion: Suspicion | None

    @property
    def feasible(self) -> bool:
        return not self.feasibility.infeasible_samples


class Examiner:
    """`whole` has every channel of the file, and `problem` only those that are `solvable`."""

    def __init__(self, whole: Problem, solvable: Mask, climbing_steps: int, seed: int) -> None:
        self.whole, self.solvable, self.climbing_steps = whole, solvable, climbing_steps
        self.problem = whole if solvable.all() else whole.subset(np.flatnonzero(solvable))
        self.conventions = ConventionCheck(self.problem, seed)

    def examine(self, name: str, all_powers: Floats) -> Candidate:
        problem, given = self.problem, all_powers[self.solvable]
        missed = misses(self.whole, all_powers, self.solvable)
        feasibility = check_feasibility(self.whole, all_powers, missed)
        columns = {"excess_power": excesses(self.whole, all_powers).max(-1)}
        if len(missed) > 1:
            columns["violation"] = np.max([*missed.values()], axis=0)

        mended = problem.scored(problem.mended(given))
        broken = {breach.constraint for breach in feasibility.broken}
        suspicion = suspect_ceiling(problem, given)
        # Misread channels are a likely cause of missed rates.
        if not suspicion and broken <= {"minimum rate"}:
            powers = mended.powers
            suspicion = self.conventions.suspect(powers) or suspect_limit(problem, powers)
        stays = broken or problem.is_convex
        climbed = mended if stays else climb(problem, mended, self.climbing_steps)
        is_schedule = not broken and bool(given.any()) and is_on_off(problem, given)
        return Candidate(name, given, feasibility, columns, mended, climbed, is_schedule, suspicion)

    def judge(
        self,
        candidate: Candidate,
        rivals: Mapping[str, Scored],
        optimum: BracketedOptimum,
        schedule: BracketedOptimum | None,
        *,
        labels: bool,
    ) -> PolicyAudit:
        problem, policy = self.problem, candidate.mended
        mended_rate, value = problem.sum_rate(policy.powers), problem.value_of(policy.merit)
        if candidate.feasible:
            rate, warning = mended_rate, collapse_warning(problem, policy, optimum.best)
            # In a convex problem, climbing from anywhere ends at the optimum.
            climbed = np.maximum(candidate.climbed.merit, problem.is_convex * optimum.best.merit)
            stationarity, states = diagnose(problem, policy, climbed, optimum.best.merit)
            score = Score(
                gap=measure_gap(policy.merit, rate, optimum, problem.numbers),
                share_of_best_schedule=share_of_optimum(policy.merit, schedule)
                if schedule and candidate.is_schedule
                else None,
                comparisons=[
                    compare(policy.merit, name, rival.merit)
                    for name, rival in rivals.items()
                    if name != candidate.name
                ],
                stationarity=stationarity,
                fairness=measure_fairness(problem, policy.powers),
                earns_nothing=float(((policy.merit == 0) & (optimum.best.merit > 0)).mean()),
                collapsed=warning is not None,
                labels=examine_labels(problem, policy, optimum) if labels else None,
            )
            least, most = gaps(policy.merit, optimum)
            columns = {"gap_lower": least, "gap_upper": most, **states, "value": value}
            if problem.objective.name == "proportional-fair":
                columns["merit"] = policy.merit
        else:
            score, columns = None, {}
            warning = candidate.feasibility.warning(self.whole.samples, problem.samples)
            negative = (candidate.given < -ROUNDING * problem.p_max).any(-1)
            rate = np.where(negative, np.nan, problem.sum_rate(candidate.given.clip(min=0)))

        suspicion = candidate.suspicion
        return PolicyAudit(
            name=candidate.name,
            feasible=candidate.feasible,
            feasibility=candidate.feasibility,
            mean_rate=finite_mean(rate),
            mean_value=finite_mean(value) if score else None,
            mean_merit=float(policy.merit.mean()) if score else None,
            mean_rate_if_clipped=float(mended_rate.mean()),
            mean_merit_if_mended=float(policy.merit.mean()),
            score=score,
            suspected=suspicion.kind if suspicion else None,
            warnings=[text for text in (warning, suspicion and suspicion.warning) if text],
            per_sample=spread({"rate": rate}, self.solvable)
            | candidate.columns
            | spread(columns, self.solvable),
        )
