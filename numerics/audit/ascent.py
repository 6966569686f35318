"""Local search from given powers, by a method that suits the objective.

It shows what refining the powers would gain. It proves nothing: where it gains nothing, a better
local method still might.
"""

import numpy as np

from powerproof.numerics import formulas, solvers
from powerproof.numerics.audit.problems import (
    NEGLIGIBLE,
    Problem,
    Scored,
    best_of,
    rescaled,
)
from powerproof.numerics.audit.water_filling import WaterFilling
from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT, rate_gradient

CLIMBS = 3
STEPS_PER_CLIMB = 500
SEED_POWER = 1e-4

GAINS_PER_CHUNK = 2**18
ROUNDS, STEPS_PER_ROUND = 40, 8
SETTLED = 1e-4


def climb(problem: Problem, start: Scored, steps: int = STEPS_PER_CLIMB) -> Scored:
    """Powers that are no worse than `start`. A convex problem needs its solver instead."""
    if problem.suits_wmmse:
        return _run_wmmse(problem, start, steps)
    search = _switch_links if problem.objective.on_off else _fill_water
    powers, size = start.powers.copy(), GAINS_PER_CHUNK // problem.users**2 + 1
    feasible = np.flatnonzero(problem.meets(powers))
    for first in range(0, len(feasible), size):
        chunk = feasible[first : first + size]
        powers[chunk] = search(problem.subset(chunk), powers[chunk])
    return best_of([start, problem.scored(powers, slack=0)])


def _run_wmmse(problem: Problem, start: Scored, steps: int) -> Scored:
    best, (gains, noise, p_max, weights) = start, rescaled(problem)
    for _ in range(CLIMBS):
        # WMMSE never moves a power off zero, even where the gradient says that it should.
        rising = rate_gradient(gains, best.powers, noise, weights) > 0
        seeded = np.maximum(best.powers, rising * SEED_POWER * p_max)
        reached = solvers.wmmse(gains, noise, p_max, weights, seeded, tol=1e-4, max_iter=steps)
        previous, best = best, best_of([best, problem.scored(reached.powers)])
        if best.merit.sum() <= previous.merit.sum() * (1 + NEGLIGIBLE):
            break
    return best


def _switch_links(problem: Problem, start: Floats) -> Floats:
    """Switch one link at a time, for as long as that helps."""
    goal, powers = problem.objective, start.copy()
    direct, cross = formulas.split_gains(problem.gains)
    least = goal.minimum_rates(powers.shape)
    total = np.inf if goal.spendable is None else goal.spendable

    def value(powers: Floats, heard: Floats) -> Floats:
        sinr = (direct * powers / heard).clip(max=goal.sinr_cap or np.inf)
        rates = np.log1p(sinr / goal.snr_gap) / NATS_PER_BIT
        allowed = (rates >= least).all(-1) & (powers.sum(-1) <= total)
        return np.where(allowed, goal.value_of_rates(rates, powers, problem.weights), -np.inf)

    for _ in range(ROUNDS):
        before = powers.copy()
        _, heard = formulas.signal_and_interference(problem.gains, powers, problem.noise)
        best = value(powers, heard)
        for user in range(problem.users):
            switched = powers.copy()
            switched[:, user] = problem.p_max[:, user] - powers[:, user]
            change = cross[:, :, user] * (switched - powers)[:, user, None]
            then_heard = np.maximum(heard + change, problem.noise)
            better = (reached := value(switched, then_heard)) > best
            powers[better], heard[better] = switched[better], then_heard[better]
            best[better] = reached[better]
        if (powers == before).all():
            break
    return powers


def _fill_water(problem: Problem, start: Floats) -> Floats:
    """The best feasible powers that `WaterFilling` passes on its way to a KKT point."""
    best, running = problem.scored(start.copy()), np.arange(problem.samples)
    search = WaterFilling(problem, start)
    for _ in range(ROUNDS):
        before = search.shares
        for _ in range(STEPS_PER_ROUND):
            search.step()
        reached = search.problem.scored(search.feasible_powers(), slack=0)
        better = reached.merit > best.merit[running]
        best.powers[running[better]] = reached.powers[better]
        best.merit[running[better]] = reached.merit[better]
        moved = abs(search.shares - before) * search.direct
        moving = np.flatnonzero((moved > SETTLED * (1 + before * search.direct)).any(-1))
        if not len(moving):
            break
        running = running[moving]
        search.keep(moving)
    return best.powers
