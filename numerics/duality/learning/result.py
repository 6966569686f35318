"""What `train` returns, in numbers and in words."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from powerproof.errors import InputError
from powerproof.numerics.duality.learning.bounds import INFEASIBILITY_CONFIDENCE
from powerproof.numerics.duality.learning.constant import ConstantPolicy
from powerproof.numerics.duality.learning.evaluation import Evaluation, attained, size_of
from powerproof.numerics.duality.learning.measurement import Estimate
from powerproof.numerics.duality.learning.policy import Policy
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.loop import Curve

FORMAT = 1

NOTABLE_SLACK = 0.01
NOTABLE_LOSS = 0.005
"""Slack is reported if it exceeds both shares: of its constraint, and, priced, of the utility."""

NOTABLE_GAP = 0.1
"""A feasible policy is reported if the dual value is better by this share."""


@dataclass(frozen=True)
class Result:
    """What `train` found. Print it for a summary.

    Attributes:
        status: "feasible" if fresh channels show that the policy meets the constraints, "unmet" if
            they show that it misses one, "undecided" if they cannot tell, and "infeasible" if
            every policy must miss one.
        policy: The trained `Policy`. Reading it raises an error unless the status is "feasible".
        last_iterate: The same policy, whatever the status.
        evaluation: The `objective`, `performance`, `violations` and `outcomes` on fresh channels.
        prices, mu: The multipliers of x <= E f and of g(x) >= 0.
        history: The rows of curve.csv.
        upper_bound: A bound on the optimum P*, for a problem that has a `best_response`.
        dual_estimate: An estimate of that bound, from a search that may fall short. It is no bound.
        certificate: For an infeasible problem, the best value of a sum that feasibility makes
            non-negative.
        constant: The best constant `powers` that were found, and their `evaluation`.
        warnings: Signs that the policy is poor, even if it is feasible.
        method: "gated" or "paper".
    """

    status: Literal["feasible", "unmet", "undecided", "infeasible"]
    last_iterate: Policy
    prices: Floats
    mu: Floats
    history: Curve
    evaluation: Evaluation
    upper_bound: Estimate | None
    certificate: Estimate | None
    dual_estimate: Estimate | None
    constant: ConstantPolicy | None
    warnings: tuple[str, ...]
    method: str

    @property
    def policy(self) -> Policy:
        """The trained policy. There is none unless it meets the constraints."""
        if self.status != "feasible":
            raise InputError(self.summary())
        return self.last_iterate

    def summary(self) -> str:
        """The status in words."""
        if self.status == "feasible":
            return "the policy meets the constraints"
        if self.status == "infeasible":
            confidence = f"{INFEASIBILITY_CONFIDENCE:.2%}"
            return f"the problem is infeasible: no policy meets it ({confidence} confidence)"
        measured, failed = self.evaluation, "missed" if self.status == "unmet" else "undecided"
        names = [name for name, outcome in measured.outcomes.items() if outcome == failed]
        name = max(names, key=lambda name: measured.violations[name].value)
        if self.status == "undecided":
            return (
                f"{measured.samples:,} fresh channels cannot tell whether {name} is met; "
                "give more samples, or a tolerance"
            )
        return (
            f"no feasible policy was found: {name} is missed by "
            f"{100 * measured.violations[name].value:.3g}%; "
            "the problem may be infeasible, or may need more steps"
        )

    def verdict(self) -> str:
        """The status in words, and any warnings."""
        return "; ".join([self.summary(), *self.warnings])

    def comparisons(self) -> dict[str, str]:
        """What to hold the objective against, by name."""
        rows, objective = {}, self.evaluation.objective.value
        # A policy that misses a constraint can be anywhere, even above the optimum.
        feasible = self.status == "feasible"
        if self.constant is not None:
            found = self.constant.evaluation
            rows["best constant policy"] = f"{found.objective}, {found.status}"
        if self.upper_bound is not None:
            rows["dual bound on P*"] = str(self.upper_bound)
            if feasible:
                rows["gap to the bound"] = f"{self.upper_bound.value - objective:.3g}"
        if self.dual_estimate is not None:
            rows["dual estimate"] = f"{self.dual_estimate}, from a search: not a bound"
            if feasible:
                rows["gap to the estimate"] = f"{self.dual_estimate.value - objective:.3g}"
        return rows

    def __str__(self) -> str:
        rows = {"objective": str(self.evaluation.objective), **self.comparisons()}
        return "\n".join(
            [
                f"{self.status}: {self.summary()}",
                *(f"  {name:<22}{value}" for name, value in rows.items()),
                *(f"Warning: {warning}" for warning in self.warnings),
            ]
        )

    def as_json(self) -> dict[str, Any]:
        constant = self.constant and {
            "powers": self.constant.powers.tolist(),
            "status": self.constant.evaluation.status,
            **asdict(self.constant.evaluation),
        }
        return {
            "format": FORMAT,
            "status": self.status,
            "summary": self.summary(),
            "warnings": list(self.warnings),
            **asdict(self.evaluation),
            "upper_bound": self.upper_bound and asdict(self.upper_bound),
            "dual_estimate": self.dual_estimate
            and {**asdict(self.dual_estimate), "note": "an estimate from a search, not a bound"},
            "certificate": self.certificate and asdict(self.certificate),
            "constant": constant,
            "lambda": self.prices.tolist(),
            "mu": self.mu.tolist(),
            "method": self.method,
            "steps": self.history[-1]["step"],
        }


def repeated_channels(problem: Problem) -> list[str]:
    once, again = (problem.draw(np.random.default_rng(seed), 4096) for seed in (0, 1))
    if np.array_equal(once, again) and np.any(once != once[0]):
        return [
            "sample returns the same channels at every call, so the test had no fresh ones and "
            "its verdict holds only for those; draw them with the generator that it is given"
        ]
    return []


def loses_to_constant(learned: Evaluation, constant: ConstantPolicy | None) -> list[str]:
    if constant is None or constant.evaluation.status != "feasible":
        return []
    theirs = constant.evaluation.objective
    if theirs.low > learned.objective.high:
        return [
            f"the policy loses to constant power, which gets {theirs.value:.6g} against "
            f"{learned.objective.value:.6g}"
        ]
    if learned.status != "feasible":
        return [f"constant power meets the constraints, and gets {theirs.value:.6g}"]
    return []


def far_from_the_dual(learned: Evaluation, dual: Estimate | None) -> list[str]:
    if dual is None or learned.status != "feasible":
        return []
    if dual.low - learned.objective.high <= NOTABLE_GAP * max(
        abs(dual.low), abs(learned.objective.high)
    ):
        return []
    return [
        f"the policy gets {learned.objective.value:.6g}, and the dual suggests up to "
        f"{dual.value:.6g}; a longer half-life or another seed may do better"
    ]


def unspent(
    problem: Problem, learned: Evaluation, prices: Floats, mu: Floats, pull: Floats
) -> list[str]:
    """At the optimum, no priced constraint has slack. `pull` is the slope of g0 + mu . g."""
    low, _ = problem.box
    least = np.array([component.low for component in learned.performance])
    mean = np.array([component.value for component in learned.performance])
    scale = size_of(problem, mean)
    x, floors = attained(problem, mean, scale), np.isfinite(low)
    worth = np.abs(problem.slopes(x, scale)[0][0]) @ scale
    costs = np.concatenate([(prices - pull)[floors], mu]).clip(0)
    slacks = np.concatenate([(least - low)[floors], problem.g(x)])
    return [
        f"{name} is left with {slack:.3g} unspent at a positive price, {cost:.3g}, which is worth "
        f"about {cost * slack:.3g} of the objective; more steps or samples may use it"
        for (name, violation), cost, slack in zip(
            learned.violations.items(), costs, slacks, strict=True
        )
        if violation.high < -NOTABLE_SLACK and cost * slack > NOTABLE_LOSS * worth > 0
    ]
