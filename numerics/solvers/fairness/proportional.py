"""The highest sum of log rates, by Newton's method on a barrier function in log powers."""

import math
import time
from collections.abc import Generator, Iterator
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.fairness.barrier import Barrier
from powerproof.numerics.solvers.feasibility.least_powers import least_powers
from powerproof.numerics.solvers.feasibility.links import Flags, Links
from powerproof.numerics.solvers.feasibility.points import offer
from powerproof.numerics.solvers.feasibility.screening import load_elimination, screen, sweep
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import SMALLEST_UNIT

GAP_PER_WEIGHT = 1e-6
"""The search goes on to this gap even if the tolerance is wider: it takes only a few more steps."""
FIRST_MU, LAST_MU, MU_FACTOR = 0.1, 1e-13, 0.1
MOST_STEPS, MOST_IDLE_STEPS = 300, 20
"""A step is idle if mu can fall no further and the gap hardly closes."""
LONGEST_STEP = 4.0
PRICE_RANGE = 100
"""The multiplier of a power limit stays within this factor of the barrier's own."""
EDGE_RELIEF = 1e-7
"""Floors that leave no interior are lowered by this share. Only the bound is of use then."""


def solve(search: Search) -> None:
    if search.objective.min_rate is not None:
        load_elimination()
    libraries = _libraries()
    deadline = search.start_clock()
    screen(search, deadline)

    def task(links: Links) -> Iterator[int]:
        wanted = (links.weights > 0) | (links.floor > 0)
        offer(search, links, links.scaled_to_limits(wanted.astype(float)))
        # With no weights the value is 0, and with a dead link it is -inf, whatever the powers.
        rest = links.take(links.weights.any(-1) & (search.upper[links.at] > -np.inf))
        x = yield from _follow_path(search, rest, deadline)
        offer(search, rest, rest.scaled_to_limits(x))
        in_time = time.monotonic() < deadline
        search.finished[links.at] = in_time
        yield len(links.at) * in_time

    # The samples have the threads, and a threaded solve could round differently.
    with libraries.limit(limits=1, user_api="blas"):
        sweep(search, search.feasible, task)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _follow_path(search: Search, links: Links, deadline: float) -> Generator[int, None, Floats]:
    """Lower the upper bounds step by step, and return the last powers."""
    unit, wanted = links.weights.max(-1), (links.weights > 0) | (links.floor > 0)
    smooth = links._replace(
        direct=np.where(wanted, links.direct, 1),
        cross=links.cross * wanted[:, None, :],
        weights=np.maximum(links.weights / unit[:, None], SMALLEST_UNIT * (links.weights > 0)),
        shares=links.shares * wanted,
    )
    smooth, y = _inner_point(smooth)
    to_bits = -math.log(NATS_PER_BIT) * links.weights.sum(-1)
    aim = np.minimum(search.tol / 2 / unit, GAP_PER_WEIGHT * smooth.weights.sum(-1))
    last_mu = np.maximum(aim / (8 * (smooth.weights + (links.floor > 0)).sum(-1)), LAST_MU)
    mu, patience = np.full(len(y), FIRST_MU), np.full(len(y), MOST_IDLE_STEPS)
    going, gap = np.arange(len(y)), np.full(len(y), np.inf)
    limit_price = mu[:, None] * smooth.weights / -y
    for _ in range(MOST_STEPS):
        if not len(going) or time.monotonic() >= deadline:
            break
        at = links.at[going]
        with np.errstate(all="ignore"):
            here = Barrier(smooth, y[going])
            capped = np.log(np.log1p(np.minimum(here.sinr, smooth.cap)))
            value = (smooth.weights * capped).sum(-1)
            newton, stepped, next_mu, limit_price[going] = _step(
                here, mu[going], last_mu[going], limit_price[going]
            )
            bound = np.maximum(here.bound(mu[going], newton, links.floor[going], value), value)
            upper = bound * unit[going] + to_bits[going]
            upper += links.margin * (abs(upper) + 2 * to_bits[going])
            search.upper[at] = np.fmin(search.upper[at], upper)
            search.iterations[at] += 1
        mu[going] = next_mu
        closing = bound - value < 0.7 * gap[going]
        gap[going] = np.fmin(gap[going], bound - value)
        patience[going] -= (mu[going] <= last_mu[going]) & ~closing
        still = (gap[going] > aim[going]) & (patience[going] > 0)
        y[going[still]] = stepped[still]
        if not still.all():
            going, smooth = going[still], smooth.take(still)
        yield 0
    return np.asarray(np.exp(y) * wanted)


def _step(
    here: Barrier, mu: Floats, last_mu: Floats, limit_price: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Newton's step, and the next point, mu and multipliers of the power limits.

    Far from the barrier's maximum the step is damped. Near it, we follow it to a lower mu instead.
    """
    gradient, central = here.gradient(mu), here.limit_price(mu)
    limit_price = np.fmax(np.fmin(limit_price, central * PRICE_RANGE), central / PRICE_RANGE)
    drift = (gradient - here.gradient(0.99 * mu)) / 0.01
    lower_mu = np.maximum(MU_FACTOR * mu, np.minimum(last_mu, mu))
    predicted = gradient - (1 - lower_mu / mu)[:, None] * drift
    newton, following = np.moveaxis(
        here.newton_steps(mu, np.stack([gradient, predicted], -1), limit_price), -1, 0
    )
    promise = (gradient * newton).sum(-1)
    centred = (promise <= mu * _closeness(here)) & (lower_mu < mu)
    step = np.where(centred[:, None], following, newton)

    to_limit = np.where(step > 0, step / -here.y, 0).max(-1) / 0.95
    length = 1 / np.maximum(np.maximum(to_limit, abs(step).max(-1) / LONGEST_STEP), 1)
    before = here.value(mu)
    before -= 1e-14 * (abs(before) + abs(here.utility * here.links.weights).sum(-1))
    accepted, y = np.zeros(len(mu), dtype=bool), here.y.copy()
    for _ in range(40):
        trial = Barrier(here.links, here.y + length[:, None] * step)
        needed = np.where(centred, -np.inf, before + 0.1 * length * promise)
        good = ~accepted & (trial.value(mu) > needed) & _keeps_its_distance(here, trial)
        y[good], accepted = trial.y[good], accepted | good
        if accepted.all():
            break
        length /= 2
    next_mu = np.where(centred | ~accepted, lower_mu, mu)
    next_price = here.limit_price(next_mu) + limit_price * step / -here.y
    return newton, y, next_mu, np.maximum(next_price, limit_price / 20)


def _closeness(here: Barrier) -> Floats:
    """How close to the maximum is near. The multipliers of the limits forgive a loose approach."""
    only_limits = ~(here.has_floor.any(-1) | here.links.shares.any(-1) | here.capped)
    return np.asarray(np.where(only_limits, 2 * here.links.weights.sum(-1), 0.5))


def _keeps_its_distance(here: Barrier, trial: Barrier) -> Flags:
    """Newton's method leaves a curved wall very slowly, so no step may end close to one."""
    clear = (trial.clearance > here.clearance / 30).all(-1)
    return np.asarray(clear & (trial.unspent > here.unspent / 30))


def _inner_point(links: Links) -> tuple[Links, Floats]:
    """Log powers strictly inside every constraint, and the links with the floors that they meet."""
    x, floor = np.zeros(links.direct.shape), links.floor.copy()
    spare = np.ones(len(x))
    todo = np.flatnonzero(floor.any(-1))
    while len(todo):
        on_edge = todo[spare[todo] < 100 * links.margin]
        floor[on_edge] *= 1 - EDGE_RELIEF
        spare[on_edge] = EDGE_RELIEF / 2
        part = links.take(todo)
        x[todo] = least_powers(part, floor[todo] * (1 + spare[todo, None]))
        todo = todo[part.load(x[todo]) * (1 + spare[todo] / 4) >= 1]
        spare[todo] /= 8

    # The users without a floor may take a part of what the others have to spare.
    users, has_floor = links.cross.shape[-1], floor > 0
    tolerance = np.where(has_floor, 1 / (spare[:, None] * links.heard(x)), 0)
    unspent = 1 - links.spent(x)
    harm = (links.cross * tolerance[:, :, None]).max(1) + links.shares / unspent[:, None]
    x = np.where(has_floor, x, 0.5 / np.maximum(users * harm, 1))
    return links._replace(floor=floor), np.log(x)
