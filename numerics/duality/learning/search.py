"""A response to prices for a black box: a coordinate search from several starts on each channel.

It may miss the best powers, so the dual value that follows is an estimate and not a bound.
"""

import math

import numpy as np

from powerproof.numerics.duality.learning.measurement import Act
from powerproof.numerics.duality.learning.survey import Survey
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import student_margin

STARTS = 6
SEARCHED_NUMBERS = 40_000_000
"""Roughly how many numbers the whole search passes to f. It sets the number of channels."""

_GRID = 16
_HALVINGS = 9
_REPEATS = 64
"""How often a fully random f is averaged at each point."""


class Search:
    def __init__(self, survey: Survey, act: Act, rng: np.random.Generator) -> None:
        self.survey, self.problem, self.act, self.rng = survey, survey.problem, act, rng
        self.repeats = max(1, math.ceil(_REPEATS * survey.noise))

    def channels(self, most: int) -> int:
        trials = STARTS * self.problem.actions * 2 * (_GRID + _HALVINGS) * self.repeats
        affordable = SEARCHED_NUMBERS // (trials * self.problem.numbers_per_channel())
        return min(max(affordable, 40), most)

    def respond(self, prices: Floats, h: Floats) -> tuple[Floats, Floats]:
        """The best powers found for each channel, and prices . f at them."""
        own = self.act(h, self.rng)
        states = np.concatenate([h] * STARTS)
        powers = self.problem.allowed.fit(self._starts(own))
        value = self._reward(prices, powers, states)

        def offer(action: int, level: Floats) -> None:
            trial = powers.copy()
            trial[:, action] = level
            trial = self.problem.allowed.fit(trial)
            reward = self._reward(prices, trial, states)
            better = reward > value
            powers[better], value[better] = trial[better], reward[better]

        for _ in range(2):
            for action in self.rng.permutation(self.problem.actions):
                for level in self._grid(own, len(states)):
                    offer(action, level)
        for halving in range(0 if self.problem.allowed.levels else _HALVINGS):
            for action in range(self.problem.actions):
                for factor in np.exp(np.array([1, -1]) * 0.4 / 2**halving):
                    offer(action, np.minimum(factor * powers[:, action], self.problem.p_max))
        winner = value.reshape(STARTS, -1).argmax(0)
        best = powers.reshape(STARTS, *own.shape)[winner, np.arange(len(h))]
        if self.repeats > 1:
            gains = [self.problem.f(best, h) - self.problem.f(own, h) for _ in range(self.repeats)]
            gain = np.array(gains) @ prices
            lucky = gain.mean(0) <= student_margin(gain)
            best[lucky] = own[lucky]
        # Measured again, because the best of many noisy values is too high.
        return best, self._reward(prices, best, h)

    def _starts(self, own: Floats) -> Floats:
        """The policy's own powers, the lowest, and random sets of senders."""
        lowest, shape = self.survey.levels[0], (STARTS - 2, *own.shape)
        grid = self._grid(own, 1)[1:, 0]
        sending = self.rng.random(shape) < np.linspace(0.25, 1, STARTS - 2)[:, None, None]
        drawn = np.where(sending, self.rng.choice(grid[len(grid) // 2 :], shape), lowest)
        return np.concatenate([own, np.full_like(own, lowest), *drawn])

    def _grid(self, own: Floats, rows: int) -> Floats:
        """(levels, rows): the lowest power, then powers from far below the policy's up to p_max."""
        levels, p_max = self.survey.levels, self.problem.p_max
        if self.problem.allowed.levels or p_max == 0:
            return np.repeat(levels[:, None], rows, 1)
        span = math.log(p_max / (own.mean() or p_max) * 100)
        depths = (np.arange(_GRID - 1)[::-1, None] - self.rng.random(rows)).clip(0) / (_GRID - 2)
        return np.vstack([np.full(rows, levels[0]), p_max * np.exp(-span * depths)])

    def _reward(self, prices: Floats, powers: Floats, h: Floats) -> Floats:
        rewards = [self.problem.f(powers, h) @ prices for _ in range(self.repeats)]
        return np.asarray(np.mean(rewards, axis=0))
