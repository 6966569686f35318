"""The dual side of the gated method: an augmented Lagrangian for x <= E f.

With y the recent mean of f, each update solves

    x = argmax over x in X with g(x) >= 0 of  g0(x) - lambda . x - sum of rho (x - y)^2 / 2

and offers the policy the prices max(0, lambda + rho (x - y)). lambda then moves a little towards
those. Only the set of allowed x enters, and not the way in which it is written. The term in rho
damps the circling of (13) and (14).
"""

import numpy as np
import torch
from scipy import optimize

from powerproof.numerics.duality.learning.cuts import Cuts
from powerproof.numerics.duality.learning.survey import Survey, as_divisor
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.checkpoints import Tensors

DAMPING = 0.5
"""A miss of one `room` raises the offered price by this share."""

DEAREST = 1e4
"""No constraint is priced above this many times the utility, which matters if none can be met."""

_ROUNDS = 4
_SOFTNESS = 1e-8
_UTILITY_WEIGHT = 0.1
_STATE = ("x", "prices", "offered", "mu", "tangent", "fast", "slow", "least", "most", "utility")


class Prices:
    """x, lambda (`prices`), the `offered` prices and mu."""

    def __init__(
        self, problem: Problem, survey: Survey, mean: Floats, rng: np.random.Generator
    ) -> None:
        self.problem = problem
        self.least, self.most = survey.least, survey.most
        self.fast = self.slow = mean
        """The mean of f over the last few updates, and over the last few dozen."""
        self.x = mean.clip(*problem.box)
        room = self.room()
        self.cuts = Cuts(problem, self.x, room, rng)
        slope = self.cuts.slopes[0].clip(0)
        self.utility = as_divisor(np.array([slope @ room]))
        """The most that g0 has been seen to gain from the room in x."""
        # The components that g0 ignores start with equal shares of that worth.
        share = self.utility / max(1, int(np.count_nonzero(slope == 0)))
        self.prices = self.offered = np.where(slope > 0, slope, share / room)
        self.mu = np.zeros(len(self.cuts.table) - 1)
        self.tangent = self.cuts.table[0, 1:]
        """The offset and slope of a plane that lies above g0 wherever g(x) >= 0."""
        self.worth = self._worth(room)

    def room(self) -> Floats:
        """The scale of each component: its distance from the nearer end of the range of f.

        So a success rate of 0.99 has a room of 0.01, as its failure rate would.
        """
        ends = [np.minimum(y - self.least, self.most - y) for y in (self.x, self.slow)]
        floor = 1e-9 * np.minimum(self.most - self.least, np.abs(self.most) + np.abs(self.slow))
        return as_divisor(np.max([*ends, np.abs(self.x - self.slow), floor], axis=0))

    def update(self, performance: Floats, rate: float, rng: np.random.Generator) -> None:
        """Take in the mean of f since the last update. lambda moves by `rate` for each room."""
        self.least = np.minimum(self.least, performance)
        self.most = np.maximum(self.most, performance)
        self.fast = self.fast + 0.5 * (performance - self.fast)
        self.slow = self.slow + 0.05 * (performance - self.slow)
        room = self.room()
        worth = self._worth(room)
        # Each price moves in proportion to its size, and can also rise from zero.
        unit = np.maximum(self.prices, worth / (4 * len(room) * room))
        rho = DAMPING * unit / room
        # Performance beyond x, once it has taken the price to zero, must not pull x up.
        centre = np.minimum(self.fast - self.prices / rho, self.x)
        for remaining in reversed(range(_ROUNDS)):
            x, weights = self._nearest(centre, rho, worth)
            if not (remaining and self.cuts.refine(x.clip(*self.problem.box), room, rng)):
                break
        self.x = x.clip(*self.problem.box)
        owners, table = self.cuts.owners.astype(int), self.cuts.table
        slope = (weights * (owners == 0)) @ self.cuts.slopes
        highest = np.minimum(self.prices + 3 * unit, DEAREST * self.utility / room)
        self.offered = (rho * (x - centre)).clip(0, np.maximum(highest, slope))

        step = min(1.0, rate / DAMPING)
        self.prices = self.prices + step * (self.offered - self.prices)
        self.mu = self.mu + step * (np.bincount(owners, weights)[1:] - self.mu)
        self.tangent = self.tangent + step * (weights @ table[:, 1:] - self.tangent)
        self.utility = np.maximum(self.utility, np.abs(slope) @ room)
        self.worth = self._worth(room)
        self._forget(weights)

    def _worth(self, room: Floats) -> float:
        """The size of the reward lambda . f."""
        return float(max(self.prices @ room, 1e-9 * self.utility[0]))

    def _nearest(self, centre: Floats, rho: Floats, worth: float) -> tuple[Floats, Floats]:
        """Maximise the model's g0 less sum of rho (x - centre)^2 / 2. Also weighs each plane.

        With a slight quadratic cost on the change in g0, this is the search for the shortest
        vector in a polyhedron, whose dual is a non-negative least-squares problem.
        """
        cuts, (low, high) = self.cuts, self.problem.box
        length, of_g0 = np.sqrt(worth / rho), cuts.owners == 0
        hoped = cuts.values(self.x)[0] + worth / _UTILITY_WEIGHT**2
        sides = np.eye(len(centre), len(centre) + 1)
        planes = np.column_stack([cuts.slopes * length, of_g0 * (-worth / _UTILITY_WEIGHT)])
        norms = as_divisor(np.linalg.norm(planes, axis=1))
        rows = np.vstack([planes / norms[:, None], sides, -sides])
        heights = (cuts.offsets + cuts.slopes @ centre - of_g0 * hoped) / norms
        slack = np.concatenate([heights, (centre - low) / length, (high - centre) / length])
        near = slack < 1e3 * (1 + max(0, -slack.min()))
        # Slightly soft constraints give an answer even if no x meets them all.
        soft = _SOFTNESS**0.5
        multipliers = np.zeros(len(rows))
        multipliers[near], _ = optimize.nnls(
            np.vstack([rows[near].T, soft * np.eye(near.sum())]),
            np.concatenate([np.zeros(rows.shape[1]), -slack[near] / soft]),
            maxiter=100 * len(rows),
        )
        weights = multipliers[: len(planes)] / norms
        # Only a utility that has all but vanished beside the prices can end with no weight.
        if not weights[of_g0].any():
            weights[np.flatnonzero(of_g0)[-1]] = 1 / worth
        return centre + length * (multipliers @ rows)[:-1], weights / weights[of_g0].sum()

    def _forget(self, weights: Floats) -> None:
        """Keep the planes in use, and the newest few of each function."""
        owners = self.cuts.owners
        newer = np.triu(owners[:, None] == owners, 1).sum(1)
        self.cuts.table = self.cuts.table[(weights > 0) | (newer < 8)]

    def state(self) -> Tensors:
        arrays = {name: getattr(self, name) for name in _STATE}
        arrays |= {"cuts": self.cuts.table, "point": self.cuts.point, "worth": self.worth}
        return {name: torch.tensor(np.asarray(array)) for name, array in arrays.items()}

    def restore(self, state: Tensors) -> None:
        for name in _STATE:
            setattr(self, name, state[name].numpy())
        self.cuts.table, self.cuts.point = state["cuts"].numpy(), state["point"].numpy()
        self.worth = float(state["worth"])
