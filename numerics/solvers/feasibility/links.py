"""Some samples of a search, with their constraints, in units where noise and limits are 1."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import normalised

Samples: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

FAINTEST = 1e-150
"""A weaker direct gain is raised to this. Bounds can only rise, and underflow does no harm."""
UNREACHABLE_RATE = 200


def margin(users: int) -> float:
    """Bounds the relative rounding error of a sum over the users and some hundred more steps."""
    return (users + 32) * 2.0**-49


class Links(NamedTuple):
    """Every SINR here is already divided by the SNR gap, and x is a fraction of `p_max`."""

    at: Samples
    """(n,) which samples of the batch these are."""
    direct: Floats
    cross: Floats
    """(n, K, K) with a zero diagonal."""
    weights: Floats
    floor: Floats
    """(n, K) the SINR that gives the minimum rate."""
    cap: Floats
    """(n, K) the SINR above which the rate stays the same, or inf."""
    shares: Floats
    """(n, K) the share of the total power that each user takes at its limit, or zeros."""

    @property
    def margin(self) -> float:
        return margin(self.direct.shape[1])

    def take(self, which: NDArray[Any] | slice) -> "Links":
        parts: list[Any] = [field[which] for field in self]
        return Links(*parts)

    def heard(self, x: Floats) -> Floats:
        """The interference and noise at each receiver."""
        return 1 + times(self.cross, x)

    def sinr(self, x: Floats) -> Floats:
        return self.direct * x / self.heard(x)

    def spent(self, x: Floats) -> Any:
        """The share of the total power that `x` takes."""
        return (self.shares * x).sum(-1)

    def load(self, x: Floats) -> Any:
        """At most 1 if `x` is within the power limits and, with room for rounding, the total."""
        return np.maximum(x.max(-1), self.spent(x) * (1 + 2 * self.margin))

    def scaled_to_limits(self, x: Floats) -> Floats:
        """The largest multiple of `x` that is allowed. Scaling up raises every SINR."""
        load = self.load(x)[:, None]
        return np.asarray(x / np.where(load > 0, load, 1))


def links_of(search: Search, at: Samples) -> Links:
    batch, objective = search.batch, search.objective
    problem, p_max = normalised(batch, at), batch.p_max[at]
    users = np.arange(batch.users)
    alive = (batch.gains[at[:, None], users, users] > 0) & (p_max > 0)
    rates = np.minimum(search.min_rate[at], UNREACHABLE_RATE)
    return Links(
        at,
        np.where(alive, np.maximum(problem.direct / objective.snr_gap, FAINTEST), 0),
        problem.cross,
        batch.weights[at],
        np.expm1(rates * NATS_PER_BIT),
        np.full(p_max.shape, (objective.sinr_cap or math.inf) / objective.snr_gap),
        # With a total of zero, `maximise` has made every limit zero.
        p_max / (objective.spendable or math.inf),
    )


def times(matrices: Floats, vectors: Floats) -> Floats:
    """Each matrix times its vector."""
    return np.asarray(np.einsum("nkj,nj->nk", matrices, vectors))
