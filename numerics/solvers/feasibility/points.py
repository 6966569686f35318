"""The one gate through which powers become a sample's best: they must meet every constraint."""

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.feasibility.exact import meets_exactly
from powerproof.numerics.solvers.feasibility.links import Flags, Links
from powerproof.numerics.solvers.interface import Search

ROUND_BITS = 32


def offer(search: Search, links: Links, x: Floats) -> Flags:
    """Keep each `x` that is feasible and the best so far. Returns which are feasible."""
    batch, at = search.batch, links.at
    x = np.clip(x, 0, 1)
    powers = x * batch.p_max[at]
    # With a tiny limit, a power can underflow to less than its fraction says.
    sent = np.divide(powers, batch.p_max[at], out=np.zeros(x.shape), where=powers > 0)
    sinr, spent = links.sinr(sent), links.spent(sent)
    doubtful = sinr < links.floor * (1 + links.margin)
    feasible = ~doubtful.any(-1) & (spent <= 1 - links.margin)
    possible = (sinr >= links.floor * (1 - links.margin)).all(-1) & (spent <= 1 + links.margin)
    for n in np.flatnonzero(possible & ~feasible):
        feasible[n] = meets_exactly(search, at[n], powers[n], doubtful[n])

    value = search.objective.value(batch.gains[at], powers, batch.noise[at], links.weights)
    better = feasible & (value >= search.value[at])
    search.fractions[at[better]], search.value[at[better]] = x[better], value[better]
    search.feasible[at[better]] = True
    return np.asarray(feasible)


def rounded(x: Floats) -> Floats:
    """On the very edge of feasibility, the only powers that work are often round, such as 1."""
    mantissa, exponent = np.frexp(x)
    return np.asarray(np.ldexp(np.round(mantissa * 2**ROUND_BITS), exponent - ROUND_BITS))
