"""Estimates of the gradient of lambda . f in the policy's outputs, for update (12).

The network is ours, so the chain rule takes these on to theta exactly. Only f is unknown. Each
estimator returns the derivatives in the mean and in the spread, for each sample and action.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import ndtr

from powerproof.errors import InputError
from powerproof.numerics.duality.formulas import truncated_gaussian_score, weighted
from powerproof.numerics.duality.learning.policy import (
    WIDEST_SPREAD,
    GaussianPolicy,
    draw_truncated,
)
from powerproof.numerics.duality.problem import Problem, columns
from powerproof.numerics.instances import Floats

Batch: TypeAlias = tuple[Floats, Floats, Floats]
"""Channel states, then the policy's means and spreads for them as fractions of p_max."""

Slopes: TypeAlias = tuple[Floats, Floats]
Estimator: TypeAlias = Callable[[Problem, Floats, Batch, Generator], Slopes]


def policy_gradient(problem: Problem, prices: Floats, at: Batch, rng: Generator) -> Slopes:
    """The score estimate, crediting each action with what redrawing it alone changes.

    It is unbiased for any f, steps included, and probes f at m + 1 points for each channel.
    """
    h, mean, spread = at
    first, second = draw_truncated(rng, mean, spread), draw_truncated(rng, mean, spread)
    rewards = _rewards(problem, prices, h, np.concatenate([first[None], one_each(first, second)]))
    credit = (rewards[0] - rewards[1:]).T / 2
    in_mean, in_spread = _score(np.stack([first, second]), mean, spread)
    return credit * (in_mean[0] - in_mean[1]), credit * (in_spread[0] - in_spread[1])


def joint_policy_gradient(problem: Problem, prices: Floats, at: Batch, rng: Generator) -> Slopes:
    """The textbook score estimate: one probe, one reward for all actions, and no baseline."""
    h, mean, spread = at
    action = draw_truncated(rng, mean, spread)
    reward = _rewards(problem, prices, h, action[None]).T
    in_mean, in_spread = _score(action, mean, spread)
    return reward * in_mean, reward * in_spread


def finite_differences(problem: Problem, prices: Floats, at: Batch, rng: Generator) -> Slopes:
    """Central differences in each action, at 2m points that stay within the power limits."""
    h, mean, spread = at
    probe = 1e-3 * mean + 1e-5 * spread
    ahead, behind = np.minimum(mean + probe, 1), np.maximum(mean - probe, 0)
    points = np.concatenate([one_each(mean, ahead), one_each(mean, behind)])
    at_ahead, at_behind = np.split(_rewards(problem, prices, h, points), 2)
    return (at_ahead - at_behind).T / (ahead - behind), np.zeros_like(spread)


def autograd(problem: Problem, prices: Floats, at: Batch, rng: Generator) -> Slopes:
    """The exact derivative, for an f that runs on torch tensors."""
    h, mean, spread = at
    slope = power_slopes(problem, prices, problem.p_max * mean, h)
    return problem.p_max * slope, np.zeros_like(spread)


def power_slopes(problem: Problem, prices: Floats, powers: Floats, h: Floats) -> Floats:
    """The derivative of lambda . f in each power, by autograd."""
    at = torch.tensor(powers, requires_grad=True)
    try:
        parts = columns(problem.performance(at, torch.tensor(h)), len(h))
        reward = weighted(torch.cat(parts, 1), torch.tensor(prices)).sum()
        (slope,) = torch.autograd.grad(reward, at)
    except (AttributeError, RuntimeError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"autograd needs a performance function that torch can differentiate ({cause}); "
            "use policy-gradient or finite-differences for a black box"
        ) from error
    return slope.numpy()


ESTIMATORS: dict[str, Estimator] = {
    "policy-gradient": policy_gradient,
    "finite-differences": finite_differences,
    "autograd": autograd,
    "joint-policy-gradient": joint_policy_gradient,
}


def accumulate_gradient(
    estimator: Estimator,
    problem: Problem,
    policy: GaussianPolicy,
    prices: Floats,
    h: Floats,
    rng: Generator,
) -> None:
    """Add the estimate of the gradient of lambda . E f in theta to the parameters' `grad`."""
    outputs = policy.forward(h)
    in_mean, in_spread = estimator(problem, prices, (h, *policy.distribution(outputs)), rng)
    slopes = np.stack([in_mean, WIDEST_SPREAD * in_spread], -1) / len(h)
    outputs.backward(torch.from_numpy(slopes).to(outputs))


def one_each(base: Floats, changed: Floats) -> Floats:
    """(m, n, m): copy j of `base` takes action j from `changed`."""
    return np.where(np.eye(base.shape[1], dtype=bool)[:, None, :], changed, base)


def _rewards(problem: Problem, prices: Floats, h: Floats, fractions: Floats) -> Floats:
    """lambda . f for several sets of actions at the same channels, in one call of f."""
    sets, samples, actions = fractions.shape
    performance = problem.f(
        problem.p_max * fractions.reshape(-1, actions), np.concatenate([h] * sets)
    )
    return np.reshape(weighted(performance, prices), (sets, samples))


def _score(action: Floats, mean: Floats, spread: Floats) -> Slopes:
    return truncated_gaussian_score(action, mean, spread, pdf=_normal_density, cdf=ndtr)


def _normal_density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
