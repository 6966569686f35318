"""The gated method: gradient ascent on lambda . E f for a `GatedPolicy`, at damped prices.

Each step draws the actions, and then tries every option of each action with the others held. That
gives the exact gradient in the scores, however unlikely an option has become. A continuous power
is tried a random factor above and below its value, which gives an unbiased gradient of the
smoothed reward even where f jumps. Far from a jump that gradient is blind, so each power also tries
a leap to anywhere in its range, and is pulled there if that pays. The factor, the pull and a bonus
for keeping options open all fade with the step size.
"""

import math

import numpy as np
import torch
from numpy.typing import NDArray

from powerproof.numerics.duality.learning.curve import curve_row
from powerproof.numerics.duality.learning.estimators import one_each, power_slopes
from powerproof.numerics.duality.learning.policy import SCORE_GAIN, GatedPolicy, best_option
from powerproof.numerics.duality.learning.prices import Prices
from powerproof.numerics.duality.learning.settings import Settings, decay_at, require_small_batch
from powerproof.numerics.duality.learning.survey import Survey
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.checkpoints import (
    Tensors,
    optimiser_state,
    prefixed,
    restore_optimiser,
    under,
)

PILOT_SAMPLES = 1024
PROBED_NUMBERS = 120_000
"""The default batch is the largest, within its range, whose probes of f hold this many numbers."""

HALF_LIFE = 200
LARGEST_BATCH = 256
CARE_AT_JUMPS = 2
"""Few probes straddle a jump in f, so it multiplies the half-life and the batch by this."""

MOST_BRANCHES = 4
SLOWEST = 0.005
STEPS_PER_PRICE = 4
FIRST_SPREAD = 0.5
"""Of the logarithm of a power."""
FIRST_TEMPERATURE = 0.1
"""The weight of a choice's entropy, as a share of one action's part in the reward."""
FIRST_PULL = 3.0
"""The weight of a gain that a leap finds, against the local slope."""
STUCK = 1e-3
"""An action is stuck if, in every channel of a batch, it leaves one option less often than this."""


class GatedLearner:
    """The policy and its `dual` side, and one step on them."""

    def __init__(
        self, problem: Problem, settings: Settings, survey: Survey, device: torch.device
    ) -> None:
        self.problem, self.settings, self.noise = problem, settings, survey.noise
        care = CARE_AT_JUMPS if survey.jumps else 1
        self.half_life = settings.half_life or care * HALF_LIFE
        levels = problem.allowed.levels
        # On a staircase the best power leaps from step to step, so each gets a branch.
        branches = 0 if levels else min(max(survey.jumps, 1), MOST_BRANCHES)
        probes = problem.actions * (len(levels) - 1 if levels else 2 * branches + 1)
        numbers = probes * problem.numbers_per_channel()
        affordable = max(PROBED_NUMBERS // numbers, 32)
        self.batch = settings.batch or min(affordable, care * LARGEST_BATCH)
        require_small_batch(self.batch, math.ceil(numbers / 3))
        rng = np.random.default_rng([settings.seed, 0, 0])
        pilot = problem.draw(rng, PILOT_SAMPLES)
        default_widths = (16, 16) if problem.local else (64, 64, 64)
        self.policy = GatedPolicy(
            channel_shape=list(pilot.shape[1:]),
            actions=problem.actions,
            p_max=float(problem.p_max),
            hidden=list(default_widths if settings.hidden is None else settings.hidden),
            local=problem.local,
            levels=list(levels) if levels else None,
            total_power=problem.allowed.total_power,
            may_be_silent=survey.may_be_silent,
            branches=branches,
        )
        level, share = survey.start()
        first = _first_outputs(problem, level, share, branches)
        self.lowest_leap = first[-branches] - 4
        self.policy.initialise(rng, pilot, first)
        self.policy.to(device)
        mean = problem.f(self.policy.act(pilot, rng), pilot).mean(0)
        self.dual = Prices(problem, survey, mean, rng)
        # A short memory lets a user who has fallen silent come back.
        self.optimiser = torch.optim.Adam(
            self.policy.parameters(), maximize=True, fused=True, betas=(0.9, 0.98), eps=1e-12
        )
        self.recent, self.unpriced = np.zeros((2, len(mean) + 1))
        """The sum of f since the last row or the last prices, then the number of batches in it."""

    def step(self, index: int) -> float:
        problem, policy, settings = self.problem, self.policy, self.settings
        rng = np.random.default_rng([settings.seed, 1, index])
        decay = decay_at(index, self.half_life, SLOWEST)
        h = problem.draw(rng, self.batch)
        outputs = policy.forward(h)
        scores, log_power = policy.read(outputs)
        if not math.isfinite(scores.sum() + log_power.sum()):
            return math.nan
        chosen = best_option(policy.perturb(scores, rng))
        prices = self.dual.offered * (problem.actions / self.dual.worth)

        log_chances = scores - scores.max(0)
        log_chances -= np.log(np.exp(log_chances).sum(0))
        chances = np.exp(log_chances)
        if levels := problem.allowed.levels:
            options = np.broadcast_to(np.reshape(levels, (-1, 1, 1)), scores.shape)
            rewards, in_power = self._try_options(options, chosen, h, prices), log_power
        else:
            rewards, slope, pull = self._try_powers(log_power, chosen, h, prices, decay, rng)
            # Early on, only the branch that does best learns, so that they part ways.
            winner = (rewards[1:] == rewards[1:].max(0)) * (1 - chances[0])
            in_power = (chances[1:] + math.sqrt(decay) * (winner - chances[1:])) * slope + pull
        # One huge gradient would stall Adam for as long as it remembers it.
        size = max(1.0, np.abs(rewards).mean())
        revival = _revival(chances, rewards)
        rewards -= FIRST_TEMPERATURE * decay * log_chances
        in_scores = SCORE_GAIN * chances * (rewards - (chances * rewards).sum(0)) + revival
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * decay
        self.optimiser.zero_grad()
        gradient = np.concatenate([in_scores[1:], in_power]) / size
        # In single precision the smallest would be subnormal, which is very slow.
        gradient[np.abs(gradient) < 1e-15] = 0
        outputs.backward(torch.from_numpy(gradient).to(outputs))
        self.optimiser.step()

        # The prices answer to the powers that would be sent, without the exploring factor.
        observed = problem.f(problem.allowed.fit(policy.power(chosen, log_power)), h).mean(0)
        self.recent = self.recent + np.append(observed, 1)
        self.unpriced = self.unpriced + np.append(observed, 1)
        if self.unpriced[-1] == STEPS_PER_PRICE:
            rate = STEPS_PER_PRICE * settings.dual_rate * math.sqrt(decay)
            self.dual.update(self.unpriced[:-1] / STEPS_PER_PRICE, rate, rng)
            self.unpriced = np.zeros_like(self.unpriced)
        return -float(observed @ prices)

    def _try_powers(
        self,
        log_power: Floats,
        chosen: NDArray[np.intp],
        h: Floats,
        prices: Floats,
        decay: float,
        rng: np.random.Generator,
    ) -> tuple[Floats, Floats, Floats]:
        """The rewards of silence and of each branch, and a slope and a pull for its log power."""
        if self.settings.estimator == "policy-gradient":
            # A simulator's own noise would drown the effect of a very small factor.
            spread = max(FIRST_SPREAD * decay**1.15, FIRST_SPREAD * self.noise / 2)
            direction = rng.standard_normal(log_power.shape)
        else:
            spread, direction = 1e-3, np.ones_like(log_power)
        centre, sending = np.minimum(log_power, 0), self.policy.sending
        above, below = (sending(centre + s * direction) for s in (spread, -spread))
        silence = np.zeros_like(above[:1]) if self.policy.may_be_silent else above[:1]
        # Leaps are drawn a little past p_max, so that some land exactly on it.
        far = np.minimum(rng.uniform(self.lowest_leap, 0.5, silence.shape), 0)
        options = np.concatenate([silence, above, below, sending(far)])
        rewards = self._try_options(options, chosen, h, prices)
        high, low = rewards[1:-1].reshape(2, *log_power.shape)
        if self.settings.estimator == "autograd":
            drawn = self.policy.power(chosen, centre)
            slope = np.stack([self._exact_slope(drawn, own, h, prices) for own in sending(centre)])
        else:
            slope = (high - low) * direction / (2 * spread)
        # Well past p_max, the output has nothing to gain from rising further.
        slope[(log_power > 1) & (slope > 0)] = 0
        distance = np.abs(far - log_power)
        gain = (rewards[-1] - rewards[:-1].max(0)).clip(0) * (distance == distance.min(0))
        # Luck passes for a gain, so the pull fades, and a noisy simulator gets less of it.
        pull = FIRST_PULL * math.sqrt(decay) * (1 - self.noise) * gain
        pull *= (far - log_power).clip(-1, 1)
        return np.concatenate([rewards[:1], (high + low) / 2]), slope, pull

    def _try_options(
        self, options: Floats, chosen: NDArray[np.intp], h: Floats, prices: Floats
    ) -> Floats:
        """lambda . f for each option of each action, with the other actions as `chosen`."""
        count, samples, actions = options.shape
        order = (chosen + np.arange(count)[:, None, None]) % count
        drawn, *others = np.take_along_axis(options, order, 0)
        powers = np.concatenate([drawn[None], *(one_each(drawn, other) for other in others)])
        allowed = self.problem.allowed.fit(powers.reshape(-1, actions))
        found = self.problem.f(allowed, np.concatenate([h] * len(powers))) @ prices
        gains = (found.reshape(-1, samples)[1:] - found[:samples]).reshape(-1, actions, samples)
        rewards = np.zeros(options.shape)
        np.put_along_axis(rewards, order[1:], gains.transpose(0, 2, 1), 0)
        return rewards

    def _exact_slope(self, drawn: Floats, sending: Floats, h: Floats, prices: Floats) -> Floats:
        actions = self.problem.actions
        asked = one_each(drawn, sending).reshape(-1, actions)
        powers = self.problem.allowed.fit(asked)
        slopes = powers * power_slopes(self.problem, prices, powers, np.concatenate([h] * actions))
        # At the limit on the total, raising one power lowers all of them.
        scaled = (powers < asked).any(1)
        slopes[scaled] -= (asked * slopes.sum(1)[:, None])[scaled] / asked[scaled].sum(1)[:, None]
        return np.array(np.diagonal(slopes.reshape(actions, -1, actions), axis1=0, axis2=2))

    def observe(self) -> dict[str, float]:
        row = curve_row(self.problem, self.recent, self.dual.cuts.point, self.prices, self.mu)
        self.recent = np.zeros_like(self.recent)
        return row

    @property
    def prices(self) -> Floats:
        return self.dual.prices

    @property
    def mu(self) -> Floats:
        return self.dual.mu

    def state(self) -> Tensors:
        return {
            **prefixed("policy", self.policy.state_dict()),
            **prefixed("optimiser", optimiser_state(self.optimiser)),
            **prefixed("dual", self.dual.state()),
            "recent": torch.from_numpy(self.recent),
            "unpriced": torch.from_numpy(self.unpriced),
        }

    def restore(self, state: Tensors) -> None:
        self.policy.load_state_dict(under("policy", state))
        restore_optimiser(self.optimiser, under("optimiser", state))
        self.dual.restore(under("dual", state))
        self.recent, self.unpriced = state["recent"].numpy(), state["unpriced"].numpy()


def _revival(chances: Floats, rewards: Floats) -> Floats:
    """For an action stuck at one option, a push towards the others wherever they would pay.

    The true gradient is in proportion to their chances, so it has vanished.
    """
    stuck = chances.min(1).max(0) > 1 - STUCK
    if not stuck.any():
        return np.zeros(())
    gain = (rewards - (chances * rewards).sum(0)).clip(0) * stuck
    return np.asarray(gain - chances * gain.sum(0))


def _first_outputs(problem: Problem, level: float, share: float, branches: int) -> Floats:
    """Outputs that send about `level` for about `share` of the time, with every option open."""
    odds = share / (1.25 - share)
    if problem.allowed.levels is None:
        fraction = level / problem.p_max if level > 0 else 1
        fan = np.arange(branches) - (branches - 1) / 2
        score = math.log(odds / branches) / SCORE_GAIN
        return np.append(np.full(branches, score), math.log(fraction) + fan)
    higher = np.array(problem.allowed.levels[1:])
    # Levels above the start get less, in step with their cost.
    weights = np.minimum(1, level / higher) ** 2
    scores: Floats = np.log(odds * weights / weights.sum())
    return scores / SCORE_GAIN
