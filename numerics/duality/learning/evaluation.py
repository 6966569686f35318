"""What a policy achieves and whether it meets the constraints, never read from the iterate x."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import optimize
from scipy.special import stdtrit

from powerproof.errors import InputError
from powerproof.numerics.duality.learning.measurement import (
    GROUPS,
    Act,
    Estimate,
    Measurement,
    estimate,
    measure,
)
from powerproof.numerics.duality.learning.survey import Survey, as_divisor
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats

Tolerance: TypeAlias = float | Sequence[float] | Mapping[str, float]
Outcome: TypeAlias = Literal["met", "missed", "undecided"]

RISK = 0.0005
"""The chance that one look passes a constraint that is missed. There are at most two looks."""

SECOND_LOOK = 4
"""If the first channels cannot tell, this many times as many are added."""

UNSEEN = math.log(1 / RISK)
"""An event that n channels do not show may still have a probability of this over n."""

_ROUNDING = 1e-10


@dataclass(frozen=True)
class Evaluation:
    objective: Estimate
    """g0 at the best x that the policy's mean performance supports."""
    performance: tuple[Estimate, ...]
    """E f, component by component."""
    violations: dict[str, Estimate]
    """By how much each constraint is missed, as a fraction of its size. Negative: met."""
    samples: int
    tolerances: dict[str, float]
    outcomes: dict[str, Outcome]
    """What the test shows of each violation against its tolerance."""

    @property
    def status(self) -> Literal["feasible", "unmet", "undecided"]:
        outcomes = self.outcomes.values()
        if "missed" in outcomes:
            return "unmet"
        return "undecided" if "undecided" in outcomes else "feasible"


def tolerances(problem: Problem, constraints: int, stated: Tolerance) -> dict[str, float]:
    """The tolerance of each finite lower end of X, and then of each of the `constraints` in g."""
    low, _ = problem.box
    names = {f"f[{i}]": f"E f[{i}] >= {low[i]:g}" for i in np.flatnonzero(np.isfinite(low))}
    names |= {f"g[{j}]": f"g[{j}] >= 0" for j in range(constraints)}
    choices = f"the constraints are {', '.join(names) or 'none'}"
    if isinstance(stated, Mapping):
        given = {names.get(name, name): value for name, value in stated.items()}
        if unknown := [name for name in given if name not in names.values()]:
            raise InputError(f"there is no constraint {unknown[0]!r} to tolerate: {choices}")
        stated = [given.get(name, 0.0) for name in names.values()]
    try:
        values = np.asarray(stated, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"a tolerance must be a number, not {stated!r}") from None
    if values.shape not in ((), (len(names),)):
        raise InputError(f"give one tolerance, or one for each constraint: {choices}")
    for value in values.flat:
        if not 0 <= value < 1:
            raise InputError(f"a tolerance must be at least 0 and below 1, not {value}")
    return dict(zip(names.values(), np.resize(values, len(names)).tolist(), strict=True))


def judge(
    survey: Survey, act: Act, samples: int, allowed: dict[str, float], rng: np.random.Generator
) -> tuple[Evaluation, Measurement]:
    """Measure a policy on fresh channels, and on more if those cannot decide."""
    measured = measure(survey, act, samples, rng)
    evaluation = evaluate(survey.problem, measured, allowed)
    if evaluation.status == "undecided":
        measured = measured.joined(measure(survey, act, SECOND_LOOK * samples, rng))
        evaluation = evaluate(survey.problem, measured, allowed)
    return evaluation, measured


def evaluate(problem: Problem, measured: Measurement, allowed: dict[str, float]) -> Evaluation:
    """Functions of the mean get jackknife intervals, and each constraint gets a one-sided test."""
    low, _ = problem.box
    mean = measured.mean
    scale = size_of(problem, mean)
    x = attained(problem, mean, scale)
    floors = np.flatnonzero(np.isfinite(low))
    floor_size = np.where(low != 0, np.abs(low), scale)[floors]
    # Write g(x) >= 0 as jacobian . x >= level. Its size is that of the larger side.
    jacobian = problem.slopes(x, scale)[0][1:]
    reach = np.maximum(np.abs(jacobian) @ np.abs(x), np.abs(jacobian @ x - problem.g(x)))
    reach = as_divisor(reach)

    def violations_at(performance: Floats) -> Floats:
        short = (low - performance)[floors] / floor_size
        return np.concatenate([short, -problem.g(attained(problem, performance, scale)) / reach])

    def summary(performance: Floats) -> Floats:
        return np.append(
            problem.g0(attained(problem, performance, scale)), violations_at(performance)
        )

    whole = summary(mean)
    without = np.array([summary((GROUPS * mean - g) / (GROUPS - 1)) for g in measured.means])
    objective, *violations = (
        estimate(value + (GROUPS - 1) * (column.mean() - column))
        for value, column in zip(whole, without.T, strict=True)
    )
    errors = _errors(measured, jacobian)
    unseen = UNSEEN * measured.downside / measured.samples
    lowest = mean - measured.downside
    worst = np.max([violations_at(np.maximum(mean - e - unseen, lowest)) for e in errors], 0)
    best = np.min([violations_at(mean + e) for e in errors], 0)
    limits = np.array(list(allowed.values())) + _ROUNDING
    outcomes: list[Outcome] = [
        "met" if at_worst <= limit else "missed" if at_best > limit else "undecided"
        for at_worst, at_best, limit in zip(worst, best, limits, strict=True)
    ]
    return Evaluation(
        objective,
        tuple(estimate(column) for column in measured.means.T),
        dict(zip(allowed, violations, strict=True)),
        measured.samples,
        allowed,
        dict(zip(allowed, outcomes, strict=True)),
    )


def _errors(measured: Measurement, jacobian: Floats) -> Floats:
    """The largest plausible errors of the mean: in each component, and as each g sees them.

    The constraints are tested at these points and not through their slopes, which an end of X or
    a kink in g can hide.
    """
    scatter = measured.means - measured.mean
    covariance = scatter.T @ scatter / (GROUPS * (GROUPS - 1))
    directions = jacobian.clip(0)
    along = directions @ covariance
    length = np.sqrt((along * directions).sum(1).clip(0))
    errors = np.vstack(
        [np.diag(np.sqrt(covariance.diagonal())), along / as_divisor(length)[:, None]]
    )
    return np.asarray(stdtrit(GROUPS - 1, 1 - RISK) * errors)


def attained(problem: Problem, performance: Floats, scale: Floats) -> Floats:
    """The best x in X with x <= `performance` and g(x) >= 0, or else the nearest miss."""
    low, high = problem.box
    top = performance.clip(low, high)
    slack = problem.g(top)
    if np.all(slack >= 0):
        return top
    first, _ = problem.slopes(top, scale)
    jacobian = first[1:]
    # Some constraint, such as a cap on a rate, may ask for less than the policy delivers.
    if np.all(jacobian >= 0):
        return top
    reach = as_divisor(np.abs(jacobian) @ scale)
    worth = np.abs(first[0]) @ scale or 1.0

    def point(z: Floats) -> Floats:
        return np.clip(z[:-1] * scale, low, top)

    # An exact penalty on the last variable, the worst relative violation. It may go just below
    # zero, so that the solver's rounding leaves x inside.
    found = optimize.minimize(
        lambda z: 1e3 * z[-1] - problem.g0(point(z)) / worth,
        np.append(top / scale, np.max(-slack / reach)),
        method="SLSQP",
        bounds=[*zip(low / scale, top / scale, strict=True), (-1e-7, None)],
        constraints={"type": "ineq", "fun": lambda z: problem.g(point(z)) / reach + z[-1]},
        options={"ftol": 1e-10},
    )
    return point(found.x)


def size_of(problem: Problem, performance: Floats) -> Floats:
    return as_divisor(np.maximum(np.abs(performance), np.abs(performance.clip(*problem.box))))
