"""The least powers that give each link a required SINR.

Link k needs x_k >= need_k (1 + sum_j cross_kj x_j), where need_k is its SINR over its direct gain.
Substituting one such inequality into another is Gaussian elimination, and each step is increasing
in all of its inputs. So rounding every step down gives a lower bound on every solution, however
badly conditioned the system is. Powers beyond the limits then prove that there is no solution.
"""

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.compiled import kernel
from powerproof.numerics.solvers.feasibility.links import Flags, Links

DOWN = 1 - 2.0**-51
"""Outweighs three roundings."""
HUGE = 1e150
"""Stands for anything larger, infinity included, which keeps the bound a lower one."""
MOST_NEED = 1e100
SPARE_MARGINS = 4
"""Asking for this many margins more gives powers that meet the SINRs in spite of rounding."""


def need_for(links: Links, sinr: Floats) -> Floats:
    """The power that each link needs for each unit of interference and noise, rounded down."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        need = np.minimum(sinr / links.direct, MOST_NEED)
    return np.where(sinr > 0, need * (1 - links.margin), 0)


def least_powers(links: Links, sinr: Floats) -> Floats:
    """No powers that reach `sinr` are lower in any entry. These miss it only by rounding."""
    need = need_for(links, sinr)
    return respond(links, need, need[..., None])[..., 0]


def with_spare(links: Links, sinr: Floats) -> Floats:
    return sinr * (1 + SPARE_MARGINS * links.margin)


def beyond_limits(links: Links, x: Floats) -> Flags:
    """Whether `x` surely exceeds a power limit or the total power."""
    return np.asarray((x.max(-1) > 1) | (links.spent(x) > 1 + links.margin))


def respond(links: Links, need: Floats, sources: Floats) -> Floats:
    """Solve x = need * (cross @ x) + source, rounding down, for each of (n, K, m) sources."""
    solved = np.array(sources, order="C")
    # Another memory layout would be compiled anew, within the caller's time limit.
    _eliminate(np.ascontiguousarray(links.cross), np.ascontiguousarray(need), solved)
    return solved


@kernel
def _eliminate(cross: Floats, need: Floats, solved: Floats) -> None:
    samples, users, columns = solved.shape
    table = np.empty((users, users + columns))
    for n in range(samples):
        for k in range(users):
            for j in range(users):
                table[k, j] = need[n, k] * cross[n, k, j] * DOWN
            for c in range(columns):
                table[k, users + c] = solved[n, k, c]
        for k in range(users):
            # table[k, k] is what link k's own power comes back as. From 1 up, no power is enough.
            echo, pivot = DOWN / max(1 - table[k, k], 1 / HUGE), table[k, k + 1 :]
            for j in range(len(pivot)):
                pivot[j] = min(pivot[j] * echo, HUGE)
            for i in range(k + 1, users):
                factor, row = table[i, k], table[i, k + 1 :]
                if factor > 0:
                    for j in range(len(pivot)):
                        row[j] = min((row[j] + factor * pivot[j]) * DOWN, HUGE)
        for k in range(users - 1, -1, -1):
            for c in range(columns):
                total = table[k, users + c]
                for j in range(k + 1, users):
                    total = min((total + table[k, j] * solved[n, j, c]) * DOWN, HUGE)
                solved[n, k, c] = total
