"""The last stage of learning: small shifts that put a policy safely inside its constraints.

Training leaves the mean of f scattered around each limit, where no test could pass it. Each round
here measures the policy on fresh channels, takes off a margin, and combines trial moves by a linear
program so that the rest meets the constraints. The rounds use more channels and shorter moves.
"""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
import torch
from scipy import optimize

from powerproof.numerics.duality.learning.cuts import Cuts
from powerproof.numerics.duality.learning.evaluation import UNSEEN, size_of
from powerproof.numerics.duality.learning.measurement import CHUNK, measure
from powerproof.numerics.duality.learning.policy import GatedPolicy, as_floats, best_option
from powerproof.numerics.duality.learning.survey import Survey, as_divisor
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats

MARGIN = 6
"""In standard errors of the final test. It covers the test's threshold, its noise and ours."""

ROUNDS = ((1, 1 / 64), (1 / 2, 1 / 16), (1 / 4, 1 / 4), (1 / 8, 1))
"""The length of each round's moves, and its share of the final test's channels."""

BOLD_ROUNDS = ((1 / 2, 1), (1 / 4, 1))
"""They follow if moves that were shortened beside a step in f fall short of the constraints."""

TRIAL_NUMBERS = 25_000_000
"""How many numbers the trial moves of one round may pass to f."""

_ATTEMPTS = 3
_MISS_COST = 1e3


class Adjustable(Protocol):
    def act(self, h: Floats, rng: np.random.Generator) -> Floats: ...

    def trials(self, radius: float) -> tuple[Floats, Floats]:
        """Pairs of opposite moves: the step of each, and what it adds to the mean of f."""

    def move(self, step: Floats) -> None: ...


def aim(
    survey: Survey,
    policy: Adjustable,
    rounds: Iterable[tuple[float, float]],
    samples: int,
    caution: Floats,
    rng: np.random.Generator,
) -> bool:
    """Move `policy` to pass a test on `samples` channels, and say if the moves should suffice.

    `caution` prices each change in f.
    """
    inside = False
    for radius, share in rounds:
        for _ in range(_ATTEMPTS):
            measured = measure(survey, policy.act, max(int(share * samples), 2000), rng)
            margin = MARGIN * measured.deviation / math.sqrt(samples)
            margin += 1.5 * UNSEEN * measured.downside / samples
            safe = measured.mean - np.minimum(margin, measured.downside)
            # A simulator's own noise would drown a short move.
            steps, changes = policy.trials(max(radius, survey.noise))
            shares, inside = best_shares(survey.problem, measured.mean, safe, changes, caution, rng)
            policy.move(np.tensordot(shares, steps, 1))
            if inside:
                break
    return inside


def best_shares(
    problem: Problem,
    mean: Floats,
    safe: Floats,
    changes: Floats,
    caution: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, bool]:
    """How much of each move to take, and whether `safe` then meets the constraints.

    The variables are the shares, the change in x, the miss in each component, and the gain in g0.
    """
    low, high = problem.box
    (moves, size), origin = changes.shape, mean.clip(low, high)
    scale = np.maximum(np.abs(changes).max(0), 1e-6 * size_of(problem, mean))
    cuts = Cuts(problem, origin, scale, rng)
    worth = np.abs(cuts.slopes[0]) @ scale or 1.0
    costs = np.minimum(np.abs(changes) @ caution / worth, 1)
    # The slight reward for x keeps it from sinking where nothing depends on it.
    objective = np.concatenate(
        [costs + 1e-5, np.full(size, -1e-6), np.full(size, _MISS_COST), [-1]]
    )
    supported = np.hstack([-(changes / scale).T, np.eye(size), -np.eye(size), np.zeros((size, 1))])
    one_of_each_pair = np.kron(np.eye(moves // 2), [1, 1]) @ np.eye(moves, len(objective))
    ends = zip((low - origin) / scale, (high - origin) / scale, strict=True)
    bounds = [*[(0, 1)] * moves, *ends, *[(0, None)] * size, (None, None)]
    for _ in range(10):
        of_g0 = cuts.owners == 0
        norms = np.where(of_g0, worth, as_divisor(np.abs(cuts.slopes) @ scale))
        planes = np.zeros((len(norms), len(objective)))
        planes[:, moves : moves + size] = -cuts.slopes * scale / norms[:, None]
        planes[:, -1] = of_g0
        heights = cuts.offsets + cuts.slopes @ origin - of_g0 * cuts.values(origin)[0]
        solved = optimize.linprog(
            objective,
            A_ub=np.vstack([supported, one_of_each_pair, planes]),
            b_ub=np.concatenate([(safe - origin) / scale, np.ones(moves // 2), heights / norms]),
            bounds=bounds,
        )
        # No x at all meets g, whatever the policy does.
        if not solved.success:
            return np.zeros(moves), True
        shares, shift, misses, _ = np.split(solved.x, np.cumsum([moves, size, size]))
        if not cuts.refine((origin + scale * shift).clip(low, high), scale, rng):
            break
    return shares, bool(misses.max() < 1e-6)


def trial_channels(problem: Problem, most: int, rng: np.random.Generator) -> Floats:
    affordable = TRIAL_NUMBERS // (4 * problem.actions * problem.numbers_per_channel())
    return problem.draw(rng, int(np.clip(affordable, 400, most)))


def effects(
    problem: Problem, h: Floats, asked: Floats, changed: Iterable[Floats]
) -> list[list[Floats]]:
    """For each `changed` request and each action, what taking only that action adds to E f."""

    def mean_at(powers: Floats) -> Floats:
        return np.ones(len(h)) @ problem.f(problem.allowed.fit(powers), h) / len(h)

    base = mean_at(asked)
    return [
        [mean_at(np.where(only, other, asked)) - base for only in np.eye(problem.actions) > 0]
        for other in changed
    ]


class ShiftedPolicy:
    """A trained policy, whose scores can be tilted and whose powers scaled, action by action."""

    def __init__(
        self, survey: Survey, policy: GatedPolicy, samples: int, rng: np.random.Generator
    ) -> None:
        self.problem, self.policy = survey.problem, policy
        self.has_cliffs = survey.jumps > 0 and not survey.noise
        self.bold = False
        """Whether a rise in power is long, even near a cliff, and comes with a tilt."""
        self.act: Callable[[Floats, np.random.Generator], Floats] = policy.act
        self.h = trial_channels(self.problem, min(samples, 250_000), rng)
        with torch.no_grad():
            chunks = np.split(self.h, range(CHUNK, len(self.h), CHUNK))
            outputs = torch.cat([policy.forward(chunk) for chunk in chunks], 1)
        self.sharp, self.log_power = policy.read(outputs)
        self.scores = policy.perturb(self.sharp, rng)

    def stop_drawing(self, room: Floats) -> None:
        """Always take the best option, unless the policy relies on chance to share out time."""
        states = self.h[:400].reshape(len(self.h[:400]), self.policy.networks, -1)
        if min(len(np.unique(seen, axis=0)) for seen in states.swapaxes(0, 1)) < 0.9 * len(states):
            return
        drawn, best = (
            self.problem.f(self.problem.allowed.fit(self._asked(scores, 0)), self.h)
            for scores in (self.scores, self.sharp)
        )
        error = 3 * (best - drawn).std(0) / math.sqrt(len(best))
        if np.all(np.abs((best - drawn).mean(0)) <= 0.05 * room + error):
            self.policy.description["random"], self.scores = False, self.sharp

    def trials(self, radius: float) -> tuple[Floats, Floats]:
        actions = self.problem.actions
        nothing, stretch = np.zeros(actions), np.full(actions, 0.15 * radius)
        shifts = []
        if self.policy.may_be_silent:
            shifts += [[self._tilt(sign, 0.1 * radius), nothing] for sign in (1, -1)]
        if not self.problem.allowed.levels:
            cut = self._short_of_cliffs(stretch) if self.has_cliffs else stretch
            if self.bold:
                # A channel that is newly served may also need more power, and neither pays alone.
                shifts += [[self._tilt(1, radius), stretch], [nothing, -cut]]
            else:
                shifts += [[nothing, cut], [nothing, -cut]]
        changed = (self._asked(self.scores, np.array(shift)) for shift in shifts)
        changes = effects(self.problem, self.h, self._asked(self.scores, 0), changed)
        steps = np.eye(actions)[:, None, None, :] * np.array(shifts)
        return np.concatenate(steps), np.concatenate(np.swapaxes(changes, 0, 1))

    def move(self, step: Floats) -> None:
        self.policy.shift += torch.from_numpy(step).to(self.policy.shift)

    def _asked(self, scores: Floats, step: Floats | float) -> Floats:
        return self.policy.request(scores, self.log_power, as_floats(self.policy.shift) + step)

    def _short_of_cliffs(self, stretch: Floats) -> Floats:
        """Shorten each action's stretch until a part of it has that part of its effect.

        A policy sits just above a step in f, where a small part of a cut does all of its harm.
        """
        asked = self._asked(self.scores, 0)
        for _ in range(3):
            cuts = (np.array([0 * stretch, -part * stretch]) for part in (1, 1 / 8))
            changed = (self._asked(self.scores, cut) for cut in cuts)
            whole, eighth = np.array(effects(self.problem, self.h, asked, changed))
            bent = (np.abs(8 * eighth - whole) > 0.5 * np.abs(whole)).any(1)
            if not bent.any():
                break
            stretch = np.where(bent, stretch / 8, stretch)
        return stretch

    def _tilt(self, sign: int, share: float) -> Floats:
        """For each action, the tilt that changes about `share` of its rarer choices."""
        heights = self.policy.heights(self.log_power)
        scores = self.scores + heights * as_floats(self.policy.shift)[0]
        chosen, options = best_option(scores), np.arange(len(scores))[:, None, None]
        ahead = sign * (heights - (heights * (options == chosen)).sum(0))
        behind = scores.max(0) - scores
        distances = np.where(ahead > 0, behind / ahead.clip(1e-30), np.inf).min(0)
        if not self.problem.allowed.levels:
            # Where the power is next to nothing, the choice changes nothing.
            power = self.policy.sending(self.log_power.max(0))
            distances[power < 0.05 * self.policy.power(chosen, self.log_power).mean(0)] = np.inf
        rarer = len(chosen) - (chosen == options).sum(1).max(0)
        tilts = []
        for distance, count in zip(distances.T, rarer, strict=True):
            finite = np.append(distance[np.isfinite(distance)], 0)
            rank = min(max(30, int(share * count)), len(finite) - 1)
            tilts.append(sign * 1.0001 * np.partition(finite, rank)[rank])
        return np.array(tilts)


def aim_policy(
    survey: Survey,
    policy: GatedPolicy,
    prices: Floats,
    room: Floats,
    samples: int,
    rng: np.random.Generator,
) -> None:
    shifted = ShiftedPolicy(survey, policy, samples, rng)
    shifted.stop_drawing(room)
    # A move's effect is known only roughly, so one that is not needed must clearly pay.
    caution = 0.05 * prices
    if not aim(survey, shifted, ROUNDS, samples, caution, rng) and shifted.has_cliffs:
        shifted.bold = True
        aim(survey, shifted, BOLD_ROUNDS, samples, caution, rng)
