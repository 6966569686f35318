"""Whether powers keep to their limits, and to the objective's other constraints."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.audit.phrases import listed
from powerproof.numerics.audit.problems import ROUNDING, Mask, Problem, divide
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.objectives import Constraint
from powerproof.plurals import counted

SHORT_DECIMALS = 1e-4
VIOLATIONS_LISTED = 10

FAULTS: dict[Constraint, str] = {
    "power limit": "break the limits",
    "total power": "exceed the total power",
    "on/off": "are not on/off",
    "minimum rate": "miss a minimum rate",
}
WORST_CASES: dict[Constraint, str] = {
    "total power": "they are {} over it",
    "on/off": "a power is {} of its limit away from on or off",
    "minimum rate": "a link falls {} short",
}


@dataclass(frozen=True)
class Violation:
    sample: int
    user: int
    power: float
    p_max: float
    excess: float
    """How far the power is above the limit or below zero."""


@dataclass(frozen=True)
class Breach:
    constraint: Constraint
    samples: int
    worst_samples: list[int]
    largest: float | None
    """The worst miss, as a share of what the constraint asks. It is None if that is zero."""


@dataclass(frozen=True)
class Feasibility:
    infeasible_samples: int
    """Those that break any constraint."""
    worst: list[Violation]
    """The largest violation of a power limit in each of the worst samples."""
    broken: list[Breach]

    def warning(self, samples: int, solvable: int) -> str:
        return "Infeasible: " + " Also, ".join(
            self._told(each, solvable if each.constraint == "minimum rate" else samples)
            for each in self.broken
        )

    def _told(self, breach: Breach, samples: int) -> str:
        text = (
            f"the powers {FAULTS[breach.constraint]} in {breach.samples:,} of "
            f"{counted(samples, 'sample')} (worst first: {listed(breach.worst_samples)})."
        )
        if breach.constraint == "power limit":
            first = self.worst[0]
            where = "below zero" if first.power < 0 else f"above its limit of {first.p_max:.7g}"
            text += (
                f" In sample {first.sample}, user {first.user} has {first.power:.7g}, which is "
                f"{first.excess:.3g} {where}."
            )
        elif breach.largest is not None:
            case = WORST_CASES[breach.constraint].format(f"{100 * breach.largest:.3g}%")
            text += f" In sample {breach.worst_samples[0]}, {case}."
        if breach.largest is not None and breach.largest <= SHORT_DECIMALS:
            text += " So small a miss suggests that the file was saved with too few digits."
        return text


def excesses(batch: Instances, powers: Floats) -> Floats:
    """(N, K) distances from the limits, and zero within rounding of them."""
    outside = np.maximum(powers - batch.p_max, -powers).clip(min=0)
    return np.where(divide(outside, batch.p_max, otherwise=np.inf) > ROUNDING, outside, 0.0)


def misses(problem: Problem, powers: Floats, solvable: Mask) -> dict[Constraint, Floats]:
    """For each sample, as shares of what is asked. No policy is blamed for rates out of reach."""
    found = problem.objective.violations(problem.gains, powers, problem.noise, problem.p_max)
    if "minimum rate" in found:
        found["minimum rate"] = np.where(solvable, found["minimum rate"], 0.0)
    if "on/off" in found:
        found["on/off"] = np.where(found["power limit"] > ROUNDING, 0.0, found["on/off"])
    return {name: np.where(miss <= ROUNDING, 0.0, miss) for name, miss in found.items()}


def check_feasibility(
    problem: Problem, powers: Floats, missed: dict[Constraint, Floats]
) -> Feasibility:
    excess = excesses(problem, powers)
    worst = _worst(excess.max(-1))
    violations = [
        Violation(int(n), int(k), *(float(each[n, k]) for each in (powers, problem.p_max, excess)))
        for n, k in zip(worst, excess[worst].argmax(-1), strict=True)
    ]
    broken = [
        Breach(
            name,
            int(np.count_nonzero(miss)),
            (worst if name == "power limit" else _worst(miss)).tolist(),
            float(miss.max()) if np.isfinite(miss).all() else None,
        )
        for name, miss in missed.items()
        if miss.any()
    ]
    return Feasibility(int(np.any([*missed.values()], axis=0).sum()), violations, broken)


def _worst(amounts: Floats) -> NDArray[np.intp]:
    return np.argsort(-amounts, kind="stable")[: min(np.count_nonzero(amounts), VIOLATIONS_LISTED)]
