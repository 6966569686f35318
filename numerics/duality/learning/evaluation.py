"""What a policy achieves, measured on fresh channels and never read from the iterate x.

The intervals are statistical. The bounds trust the concavity of g0 and g, their slopes by finite
differences, and the problem's `best_response`.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import optimize

from powerproof.errors import InputError
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import CONFIDENCE, student_margin
from powerproof.progress import progress

Act: TypeAlias = Callable[[Floats, np.random.Generator], Floats]

GROUPS = 40
"""Fresh samples come in this many equal groups, whose scatter gives the intervals."""

INFEASIBILITY_CONFIDENCE = 0.9999
_CHUNK = 4096


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.6g} [{self.low:.6g}, {self.high:.6g}]"


@dataclass(frozen=True)
class Evaluation:
    objective: Estimate
    """g0 at the best x that the policy's mean performance supports."""
    performance: tuple[Estimate, ...]
    """E f, component by component."""
    violations: dict[str, Estimate]
    """By how much each constraint is missed, as a fraction of its size. Negative: met."""
    samples: int

    def meets_constraints(self, tolerance: float) -> bool:
        return all(violation.value <= tolerance for violation in self.violations.values())


def estimate(draws: Floats, confidence: float = CONFIDENCE) -> Estimate:
    """The mean of independent draws, with Student's interval."""
    mean, margin = float(draws.mean()), float(student_margin(draws, confidence))
    return Estimate(mean, mean - margin, mean + margin)


def require_enough(samples: int) -> None:
    if samples < 10 * GROUPS:
        raise InputError(f"the evaluation needs at least {10 * GROUPS} samples, not {samples}")


def group_means(problem: Problem, act: Act, samples: int, rng: np.random.Generator) -> Floats:
    """(GROUPS, u) means of f under the policy, on at least `samples` channels in all."""
    require_enough(samples)
    size = math.ceil(samples / GROUPS)
    totals = np.zeros((GROUPS, len(problem.box[0])))
    with progress("evaluating", GROUPS * size) as advance:
        for total, start in itertools.product(totals, range(0, size, _CHUNK)):
            h = problem.draw(rng, min(_CHUNK, size - start))
            total += problem.f(act(h, rng), h).sum(0)
            advance(len(h))
    return totals / size


def evaluate(problem: Problem, means: Floats, samples: int) -> Evaluation:
    """Judge a policy by its `group_means`. Functions of the mean get jackknife intervals."""
    low, _ = problem.box
    mean = means.mean(0)
    scale = _scale(problem, mean)
    x = attained(problem, mean, scale)
    floors = np.flatnonzero(np.isfinite(low))
    floor_size = np.where(low != 0, np.abs(low), scale)[floors]
    # Write g(x) >= 0 as jacobian . x >= level. Its size is that of the larger side.
    jacobian = problem.slopes(x, scale)[0][1:]
    reach = np.maximum(np.abs(jacobian) @ np.abs(x), np.abs(jacobian @ x - problem.g(x)))
    reach = _as_divisor(reach)

    def summary(performance: Floats) -> Floats:
        best = attained(problem, performance, scale)
        short = (low - performance)[floors] / floor_size
        return np.concatenate([[problem.g0(best)], short, -problem.g(best) / reach])

    whole = summary(mean)
    without = np.array([summary((GROUPS * mean - group) / (GROUPS - 1)) for group in means])
    objective, *violations = (
        estimate(value + (GROUPS - 1) * (column.mean() - column))
        for value, column in zip(whole, without.T, strict=True)
    )
    names = [f"E f[{i}] >= {low[i]:g}" for i in floors] + [
        f"g[{j}] >= 0" for j in range(len(reach))
    ]
    return Evaluation(
        objective,
        tuple(estimate(column) for column in means.T),
        dict(zip(names, violations, strict=True)),
        samples,
    )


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
    reach = _as_divisor(np.abs(jacobian) @ scale)
    worth = np.abs(first[0]) @ scale or 1.0

    def point(z: Floats) -> Floats:
        return np.clip(z[:-1] * scale, low, top)

    # An exact penalty on the last variable, the worst relative violation.
    found = optimize.minimize(
        lambda z: 1e3 * z[-1] - problem.g0(point(z)) / worth,
        np.append(top / scale, np.max(-slack / reach)),
        method="SLSQP",
        bounds=[*zip(low / scale, top / scale, strict=True), (0, None)],
        constraints={"type": "ineq", "fun": lambda z: problem.g(point(z)) / reach + z[-1]},
        options={"ftol": 1e-10},
    )
    return point(found.x)


def dual_bound(
    problem: Problem,
    act: Act,
    means: Floats,
    prices: Floats,
    mu: Floats,
    samples: int,
    rng: np.random.Generator,
) -> Estimate | None:
    """An upper bound on P*: the dual function of (1) near the learned multipliers.

    It is the policy's own Lagrangian plus its regret against the best response to each channel.
    The regret varies little, so few global searches are needed.
    """
    if problem.best_response is None:
        return None
    low, high = problem.box
    mean = means.mean(0)
    scale = _scale(problem, mean)
    x = attained(problem, mean, scale)
    first, _ = problem.slopes(x, scale)
    pull = first[0] + mu @ first[1:]
    # Where X leaves room, the dual function is small, or even finite, only at lambda = pull.
    at_floor, at_ceiling = x <= low + 0.05 * scale, x >= high
    prices = np.clip(
        prices, np.where(at_ceiling, 0, pull), np.where(at_floor, math.inf, pull)
    ).clip(0)
    constant = problem.g0(x) + mu @ problem.g(x) - prices @ x + _rise(pull - prices, x, low, high)
    if not math.isfinite(constant):
        return None
    h = problem.draw(rng, samples)
    regret = problem.best_response(prices, h)[1] - problem.f(act(h, rng), h) @ prices
    own, extra = (estimate(draws, (1 + CONFIDENCE) / 2) for draws in (means @ prices, regret))
    return Estimate(
        float(constant + own.value + extra.value),
        float(constant + own.low + extra.low),
        float(constant + own.high + extra.high),
    )


def infeasibility(
    problem: Problem, performance: Floats, samples: int, rng: np.random.Generator
) -> Estimate | None:
    """Evidence that no policy meets the constraints, if any can be found.

    For multipliers lambda, mu >= 0, every feasible point has mu . g(x) + lambda . (E f - x) >= 0.
    The result is the largest value that any policy and any x give that sum, when its interval at
    INFEASIBILITY_CONFIDENCE is below zero. The multipliers are fitted on other channels.
    """
    if problem.best_response is None:
        return None
    low, high = problem.box
    scale = _scale(problem, performance)
    x = attained(problem, performance, scale)
    slack, jacobian = problem.g(x), problem.slopes(x, scale)[0][1:]
    pilot = problem.draw(rng, samples // 4)
    reachable = [problem.f(np.zeros((len(pilot), problem.actions)), pilot).mean(0), performance]
    best, choice = 0.0, None
    for _ in range(25):
        margin, prices, mu = _widest_margin(problem, np.array(reachable), x, slack, jacobian, scale)
        if margin >= 0:
            break
        pull = mu @ jacobian
        # The solver's rounding must not leave a slope along a direction in which X is unbounded.
        prices = prices.clip(
            np.where(np.isinf(high), pull, 0), np.where(np.isinf(low), pull, math.inf)
        ).clip(0)
        constant = mu @ slack - prices @ x + _rise(pull - prices, x, low, high)
        powers, upper = problem.best_response(prices, pilot)
        reachable.append(problem.f(powers, pilot).mean(0))
        if constant + upper.mean() < best:
            best, choice = constant + upper.mean(), (prices, constant)
        if best < 0.9 * margin:
            break
    if choice is None:
        return None
    prices, constant = choice
    upper = problem.best_response(prices, problem.draw(rng, samples))[1]
    found = estimate(constant + upper, INFEASIBILITY_CONFIDENCE)
    return found if found.high < 0 else None


def _widest_margin(
    problem: Problem, reachable: Floats, x: Floats, slack: Floats, jacobian: Floats, scale: Floats
) -> tuple[float, Floats, Floats]:
    """How well a mixture of known performances can meet the constraints, with g linearised at x.

    Returns the least relative slack and the multipliers lambda and mu that limit it.
    """
    low, high = problem.box
    count, size = reachable.shape
    reach = _as_divisor(np.abs(jacobian) @ scale)
    rows = np.block(
        [
            [-(reachable / scale).T, np.eye(size)],
            [np.zeros((len(slack), count)), -jacobian * scale / reach[:, None]],
        ]
    )
    solved = optimize.linprog(
        np.append(np.zeros(count + size), -1),
        A_ub=np.column_stack([rows, np.ones(len(rows))]),
        b_ub=np.concatenate([np.zeros(size), (slack - jacobian @ x) / reach]),
        A_eq=[[1] * count + [0] * (size + 1)],
        b_eq=[1],
        bounds=[*[(0, None)] * count, *zip(low / scale, high / scale, strict=True), (None, 1)],
    )
    multipliers = np.maximum(-solved.ineqlin.marginals, 0)
    return -solved.fun, multipliers[:size] / scale, multipliers[size:] / reach


def _rise(slope: Floats, x: Floats, low: Floats, high: Floats) -> float:
    """How much a linear function can gain from x within X. A concave one gains no more."""
    return float(slope @ np.select([slope > 0, slope < 0], [high - x, low - x], 0.0))


def _scale(problem: Problem, performance: Floats) -> Floats:
    return _as_divisor(np.maximum(np.abs(performance), np.abs(performance.clip(*problem.box))))


def _as_divisor(sizes: Floats) -> Floats:
    return np.where(sizes > 0, sizes, 1.0)
