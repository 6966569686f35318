"""Proportional fairness in log powers: a barrier function, its derivatives and a dual bound.

With y = ln x, the log SINR S_k(y) is concave, and so is the increasing function
u(S) = ln ln(1 + e^S). The barrier function adds to sum_k w_k u(S_k) the logs of the distances to
the constraints, times a number mu that the solver lowers. docs/objectives.md derives the bound.
"""

from typing import Any

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.feasibility.links import Links, times

RIDGE = 1e-14
"""Keeps the Newton system solvable where scaling all powers together changes almost nothing."""


class Barrier:
    """The barrier function at log powers `y`. It is NaN or -inf outside the constraints.

    The largest weight of `links` is 1. A user with no weight and no floor must have no cross gains
    and no share, and its y is ignored.
    """

    def __init__(self, links: Links, y: Floats) -> None:
        self.links, self.y, self.x = links, y, np.exp(y)
        self.heard = links.heard(self.x)
        self.sinr = links.direct * self.x / self.heard
        self.utility = np.log(np.log1p(self.sinr))
        self.has_floor = links.floor > 0
        self.clearance = np.where(self.has_floor, np.log(self.sinr / links.floor), 1)
        self.unspent = 1 - links.spent(self.x)
        # A light user needs a soft wall, or the wall would push its power to nothing.
        self.stiffness = np.where(self.has_floor, 1, links.weights)
        self.capped = bool(np.isfinite(links.cap).any())

    def value(self, mu: Floats) -> Any:
        utility = self.utility
        if self.capped:
            to_rate, to_cap = self._cap_distances(mu)
            utility = utility - to_rate + mu[:, None] * np.log(to_rate * to_cap)
        walls = self.stiffness * np.log(-self.y) + np.log(self.clearance)
        return (self.links.weights * utility).sum(-1) + mu * (walls.sum(-1) + np.log(self.unspent))

    def gradient(self, mu: Floats) -> Floats:
        slope, _ = self._in_log_sinr(mu)
        return slope - self._harm(slope) - self.limit_price(mu) - mu[:, None] * self._spending()

    def newton_steps(self, mu: Floats, gradients: Floats, limit_price: Floats) -> Floats:
        """The step for each column of the (n, K, m) `gradients`.

        `limit_price` estimates the multipliers of the power limits, as in a primal-dual method.
        """
        slope, bend = self._in_log_sinr(mu)
        users, spending = np.arange(self.y.shape[1]), self._spending()
        blame = self.links.cross * self.x[:, None, :]
        blame /= self.heard[:, :, None]
        # With the Jacobian J = 1 - blame of S, this is J' bend J plus the curvature of S itself.
        weighted = (bend - slope)[:, :, None] * blame
        weighted[:, users, users] = -bend
        system = blame.swapaxes(1, 2) @ weighted
        system -= np.multiply(bend[:, :, None], blame, out=weighted)
        if spending.any():
            system += (mu[:, None] * spending)[:, :, None] * spending[:, None, :]
        walls = limit_price / -self.y + mu[:, None] * spending
        system[:, users, users] += bend + self._harm(slope) + walls + (self.stiffness == 0)
        scale = system[:, users, users, None] ** -0.5
        system *= scale
        system *= scale.swapaxes(1, 2)
        system[:, users, users] += RIDGE
        return np.asarray(scale * np.linalg.solve(system, scale * gradients))

    def limit_price(self, mu: Floats) -> Floats:
        """The multipliers of the power limits, if this were the barrier's maximum."""
        return np.asarray(mu[:, None] * self.stiffness / -self.y)

    def bound(self, mu: Floats, newton: Floats, floor: Floats, known: Floats) -> Any:
        """No powers that meet `floor` have a higher sum of w ln(rate in nats), unless `known` is.

        It is the Lagrangian, with each concave part replaced by its tangent here, at the worst
        point of a box. So it holds however poor `y` and the multipliers are. Those are the
        barrier's after the step `newton`, which takes the rounding noise out of them.
        """
        links, eta = self.links, self.links.margin
        weights, counts = links.weights, self.stiffness > 0
        slope, bend = self._in_log_sinr(mu)
        rise = newton - times(links.cross, self.x * newton) / self.heard
        price = np.maximum(slope - bend * rise, 0)
        tightening = 1 + (self._spending() * newton).sum(-1)
        budget_price = np.maximum(mu * links.shares.any(-1) * tightening / self.unspent, 0)
        log_sinr, highest = np.log(self.sinr), np.minimum(links.direct, links.cap)
        touching = np.minimum(self.sinr, links.cap)
        anchor, utility = np.log(touching), np.log(np.log1p(touching))

        # To beat `known`, no user can fall further below its best than all may fall together.
        best = np.log(np.log1p(highest))
        rounding = eta * (weights * (1 + abs(best) + abs(utility))).sum(-1)
        leeway = (weights * best).sum(-1) - known + 2 * rounding
        lowest = np.fmax(best - leeway[:, None] / weights, np.log(floor))
        lowest = np.where(counts, lowest, 0)

        own = weights * touching / ((1 + touching) * np.log1p(touching))
        in_sinr = _most(own, price, lowest - anchor, np.log(highest) - anchor, eta)
        cost = self._harm(price) + budget_price[:, None] * links.shares * self.x
        in_power = _most(price, cost, lowest - np.log(links.direct) - self.y, -self.y, eta)
        terms = weights * utility + price * (log_sinr - anchor) + in_sinr + in_power
        logs = 1 + abs(log_sinr) + abs(anchor) + abs(self.y) + abs(np.log(links.direct))
        rounding += eta * (abs(terms) + abs(in_sinr) + abs(in_power)).sum(-1)
        rounding += eta * (logs * (own + price + cost)).sum(-1)
        return terms.sum(-1) + budget_price * (self.unspent + 2 * eta) + 2 * rounding

    def _in_log_sinr(self, mu: Floats) -> tuple[Floats, Floats]:
        """The first derivative of each user's terms in its log SINR, and minus the second."""
        received = self.sinr / (1 + self.sinr)
        slope = received / np.log1p(self.sinr)
        bend = np.maximum(slope * (slope - 1 / (1 + self.sinr)), 0)
        if self.capped:
            to_rate, to_cap = self._cap_distances(mu)
            share = mu[:, None] / to_rate
            bend = share * bend + slope**2 * mu[:, None] / (to_rate**2 + to_cap**2)
            slope = share * slope
        push = mu[:, None] * self.has_floor / self.clearance
        weights = self.links.weights
        return weights * slope + push, weights * bend + push / self.clearance

    def _cap_distances(self, mu: Floats) -> tuple[Floats, Floats]:
        """u - v and top - v, for the v that maximises v + mu ln(u - v) + mu ln(top - v)."""
        excess, mu = self.utility - np.log(np.log1p(self.links.cap)), mu[:, None]
        nearer = mu + 2 * mu**2 / (np.hypot(excess, 2 * mu) + abs(excess))
        return nearer + np.maximum(excess, 0), nearer + np.maximum(-excess, 0)

    def _harm(self, price: Floats) -> Floats:
        """What a unit of each log power costs the others, at these prices of log SINR."""
        return self.x * times(self.links.cross.swapaxes(1, 2), price / self.heard)

    def _spending(self) -> Floats:
        return np.asarray(self.links.shares * self.x / self.unspent[:, None])


def _most(gain: Floats, loss: Floats, start: Floats, end: Floats, eta: float) -> Floats:
    """The most that (gain - loss) t can be for start <= t <= end, if both are off by `eta`."""
    slope, error = gain - loss, eta * (gain + loss)
    return np.asarray(
        np.maximum(slope * start + error * abs(start), slope * end + error * abs(end))
    )
