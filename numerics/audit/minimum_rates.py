"""Powers that meet minimum rates.

With s_k the least SINR of link k, the constraints are linear: p >= F p + u, where
F_kj = s_k g_kj / g_kk off the diagonal and u_k = s_k noise_k / g_kk. If any powers meet them, they
are p = (I - F)^-1 (u + surplus) for a surplus >= 0, and that inverse has no negative entry.
"""

import numpy as np

from powerproof.numerics import formulas
from powerproof.numerics.audit.problems import JUST_UNDER_ONE, Problem, divide
from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT

MARGIN = 1e-9
"""Added to each least SINR, so that rounding does not leave a rate just short."""


def least_sinr(problem: Problem) -> Floats:
    """After the SNR gap."""
    rates = problem.objective.minimum_rates(problem.noise.shape)
    return np.expm1(rates * NATS_PER_BIT) * (1 + MARGIN)


def lifted(problem: Problem, powers: Floats) -> Floats:
    """Powers that meet the minimum rates, and keep as much of each surplus as the limits allow.

    From silence these are Foschini and Miljanic's powers, which give each link just its minimum.
    Where the rates are out of reach the result means nothing, so the caller must check it.
    """
    direct, cross = formulas.split_gains(problem.gains_after_gap)
    need = divide(least_sinr(problem), direct)
    coupling, base = need[..., None] * cross, need * problem.noise
    surplus = (powers - base - (coupling @ powers[..., None])[..., 0]).clip(min=0)
    solved = np.linalg.solve(np.eye(problem.users) - coupling, np.stack([base, surplus], -1))
    least, extra = solved[..., 0] * (need > 0), solved[..., 1]
    return _towards(problem, least.clip(0, problem.p_max), extra.clip(min=0), most=1)


def scaled_up(problem: Problem, powers: Floats) -> Floats:
    """Until a limit or the total is reached, which raises every SINR."""
    return _towards(problem, powers, powers, most=1 / np.finfo(float).tiny)


def _towards(problem: Problem, start: Floats, step: Floats, *, most: float) -> Floats:
    """`start` plus as many steps as the limits and the total allow, up to `most`."""
    room = divide(problem.p_max - start, step, otherwise=most).min(-1)
    if (total := problem.objective.total_power) is not None:
        room = np.minimum(room, divide(total - start.sum(-1), step.sum(-1), otherwise=most))
    reached = start + room.clip(0, most)[:, None] * JUST_UNDER_ONE * step
    return np.asarray(np.minimum(reached, problem.p_max))
