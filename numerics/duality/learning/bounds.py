"""The dual function near the learned multipliers, and evidence that a problem is infeasible.

The intervals are statistical. The bounds trust the concavity of g0 and g, their slopes by finite
differences, and the problem's `best_response`.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import optimize

from powerproof.errors import InputError
from powerproof.numerics.duality.learning.cuts import Cuts
from powerproof.numerics.duality.learning.evaluation import attained, size_of
from powerproof.numerics.duality.learning.measurement import Act, Estimate, Measurement, estimate
from powerproof.numerics.duality.learning.survey import Survey, as_divisor
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import CONFIDENCE

Respond: TypeAlias = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""(prices, h) -> powers, and the most that prices . f is in each state."""

INFEASIBILITY_CONFIDENCE = 0.9999
_INWARD = 1e-4


class BeatenBound(InputError):
    """Some allowed powers did better than `best_response` said was possible."""


def require_upper_bounds(survey: Survey, prices: Floats) -> None:
    """Refuse a `best_response` that constant powers beat, since its bound on P* would be false."""
    problem, channels = survey.problem, 8
    prices = np.where(prices > 0, prices, 1 / as_divisor(np.abs(survey.means[-1])))
    _, upper = problem.respond(prices, survey.h[:channels])
    for level in [] if survey.noise else survey.levels[::-4]:
        values = survey.performance(level)[:channels]
        _require_below(values, prices, upper, f"a power of {level:.3g} for every action")


def checked_response(survey: Survey, act: Act, rng: np.random.Generator) -> Respond:
    """The problem's `best_response`, with each of its bounds held against the trained policy."""

    def respond(prices: Floats, h: Floats) -> tuple[Floats, Floats]:
        powers, upper = survey.problem.respond(prices, h)
        if not survey.noise:
            _require_below(survey.problem.f(act(h, rng), h), prices, upper, "the trained policy")
        return powers, upper

    return respond


def _require_below(values: Floats, prices: Floats, upper: Floats, rival: str) -> None:
    if np.any(values @ prices > upper + 1e-6 * (np.abs(values) @ prices + np.abs(upper).max())):
        raise BeatenBound(
            f"best_response must bound prices . f from above, but {rival} beats its bound"
        )


def tangent_at(problem: Problem, performance: Floats, mu: Floats) -> Floats:
    """The offset and slope of a plane above g0 + mu . g, touching where `performance` puts x."""
    scale = size_of(problem, performance)
    return np.asarray(
        np.append(1, mu) @ _planes_near(problem, attained(problem, performance, scale), scale)
    )


def _planes_near(problem: Problem, x: Floats, scale: Floats) -> Floats:
    """The offset and slope of a plane above g0, and then of one above each g.

    They touch a little inside X, since a kink such as that of min(x) can lie in its corner.
    """
    low, high = problem.box
    rng = np.random.default_rng(0)
    step = _INWARD * np.minimum(scale, high - low) * rng.uniform(1, 2, len(x))
    return Cuts(problem, x.clip(low + step, high - step), scale, rng).table[:, 1:]


def dual_value(
    problem: Problem,
    respond: Respond,
    act: Act,
    measured: Measurement,
    prices: Floats,
    tangent: Floats,
    samples: int,
    rng: np.random.Generator,
) -> Estimate | None:
    """The dual function of (1) near `prices`. It bounds P* if `respond` is a global solver.

    It is the policy's own Lagrangian plus its regret against the response to each channel. The
    regret varies little, so few searches are needed. `tangent` must lie above g0 wherever g >= 0.
    """
    low, high = problem.box
    scale = size_of(problem, measured.mean)
    x, pull = attained(problem, measured.mean, scale), tangent[1:]
    # Where X leaves room, the dual function is small, or even finite, only at lambda = pull.
    at_floor, at_ceiling = x <= low + 0.05 * np.maximum(scale, measured.deviation), x >= high
    prices = np.clip(
        prices, np.where(at_ceiling, 0, pull), np.where(at_floor, math.inf, pull)
    ).clip(0)
    constant = tangent[0] + (pull - prices) @ x + _rise(pull - prices, x, low, high)
    if not math.isfinite(constant):
        return None
    h = problem.draw(rng, samples)
    regret = respond(prices, h)[1] - problem.f(act(h, rng), h) @ prices
    own, extra = (
        estimate(draws, (1 + CONFIDENCE) / 2) for draws in (measured.means @ prices, regret)
    )
    return Estimate(
        float(constant + own.value + extra.value),
        float(constant + own.low + extra.low),
        float(constant + own.high + extra.high),
    )


def infeasibility(
    problem: Problem, respond: Respond, performance: Floats, samples: int, rng: np.random.Generator
) -> Estimate | None:
    """Evidence that no policy meets the constraints, if any can be found.

    For multipliers lambda, mu >= 0, every feasible point has mu . g(x) + lambda . (E f - x) >= 0.
    The result is the largest value that any policy and any x give that sum, when its interval at
    INFEASIBILITY_CONFIDENCE is below zero. The multipliers are fitted on other channels.
    """
    low, high = problem.box
    scale = size_of(problem, performance)
    x = attained(problem, performance, scale)
    planes = _planes_near(problem, x, scale)[1:]
    slack, jacobian = planes @ np.append(1, x), planes[:, 1:]
    pilot = problem.draw(rng, samples // 4)
    least = problem.allowed.round_down(np.zeros((len(pilot), problem.actions)))
    reachable = [problem.f(least, pilot).mean(0), performance]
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
        powers, upper = respond(prices, pilot)
        reachable.append(problem.f(powers, pilot).mean(0))
        if constant + upper.mean() < best:
            best, choice = constant + upper.mean(), (prices, constant)
        if best < 0.9 * margin:
            break
    if choice is None:
        return None
    prices, constant = choice
    upper = respond(prices, problem.draw(rng, samples))[1]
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
    reach = as_divisor(np.abs(jacobian) @ scale)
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
