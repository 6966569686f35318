"""The best policy that ignores the channel, as far as a local search finds."""

from dataclasses import dataclass

import numpy as np

from powerproof.numerics.duality.learning.aiming import aim, effects, trial_channels
from powerproof.numerics.duality.learning.evaluation import Evaluation, judge
from powerproof.numerics.duality.learning.survey import Survey
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats

TESTED_NUMBERS = 3_000_000
"""A large problem tests its constant policy on fewer channels, to stay within this."""

MOST_SOLOISTS = 20
"""Up to this many actions, the search also starts from each one sending alone."""

_ROUNDS = (
    *((radius, 1 / 64) for radius in (1, 1, 1, 1 / 2, 1 / 2, 1 / 4, 1 / 8)),
    (1 / 16, 1 / 8),
    (1 / 32, 1),
)


@dataclass(frozen=True)
class ConstantPolicy:
    """The same `powers` in every slot, judged by the test that the learned policy takes."""

    powers: Floats
    evaluation: Evaluation


class _Powers:
    def __init__(
        self, problem: Problem, powers: Floats, samples: int, rng: np.random.Generator
    ) -> None:
        self.problem, self.powers = problem, powers
        self.h = trial_channels(problem, min(samples, 16_000), rng)

    def act(self, h: Floats, rng: np.random.Generator) -> Floats:
        return np.tile(self.powers, (len(h), 1))

    def trials(self, radius: float) -> tuple[Floats, Floats]:
        powers, samples = self.powers, (len(self.h), 1)
        higher = np.where(powers > 0, powers * np.exp(radius), radius * powers.mean())
        ends = np.array([np.minimum(higher, self.problem.p_max), powers * np.exp(-radius)])
        changed = (np.tile(end, samples) for end in ends)
        changes = effects(self.problem, self.h, np.tile(powers, samples), changed)
        steps = np.eye(len(powers))[:, None, :] * (ends - powers)
        return np.concatenate(steps), np.concatenate(np.swapaxes(changes, 0, 1))

    def move(self, step: Floats) -> None:
        self.powers = self.problem.allowed.fit((self.powers + step).clip(0, self.problem.p_max))


def best_constant(
    survey: Survey, samples: int, allowed: dict[str, float], rng: np.random.Generator
) -> ConstantPolicy:
    samples = min(samples, max(TESTED_NUMBERS // survey.problem.numbers_per_channel(), 20_000))
    policy = _Powers(survey.problem, _start(survey), samples, rng)
    if survey.problem.allowed.levels:
        policy.powers = _best_levels(survey, policy.powers, policy.h)
    else:
        aim(survey, policy, _ROUNDS, samples, np.zeros_like(survey.least), rng)
    return ConstantPolicy(policy.powers, judge(survey, policy.act, samples, allowed, rng)[0])


def _start(survey: Survey) -> Floats:
    """The best of: one power for all, and one action alone."""
    actions = survey.problem.actions
    senders = np.ones((1, actions))
    if 1 < actions <= MOST_SOLOISTS and survey.may_be_silent:
        senders = np.vstack([senders, np.eye(actions)])
    common = survey.levels[survey.best(survey.means)]
    near = survey.levels[(survey.levels >= common) & (survey.levels <= 4 * actions * common)]
    levels = survey.levels if survey.problem.allowed.levels else near
    powers = np.concatenate(levels[:, None, None] * senders).clip(survey.levels[0])
    best = survey.best(np.array([survey.performance(row).mean(0) for row in powers]))
    return survey.problem.allowed.fit(powers[best])


def _best_levels(survey: Survey, powers: Floats, h: Floats) -> Floats:
    """Change one action's level at a time, for as long as that helps."""
    problem = survey.problem
    for _ in range(4):
        before = powers
        for only in np.eye(problem.actions) > 0:
            changed = problem.allowed.fit(np.where(only, survey.levels[:, None], powers))
            rows = np.vstack([powers, changed])
            means = [problem.f(np.tile(row, (len(h), 1)), h).mean(0) for row in rows]
            powers = rows[survey.best(np.array(means))]
        if np.array_equal(powers, before):
            break
    return powers
