"""Every problem of this family in one form, in which lowering a variable is always allowed.

    maximise    (base + sum_k w_k ln(1 + min(d_k z_k / I_k, cap_k))) / (1 + cost . z)
    where       I_k = 1 + own_k z_k + sum_j cross_kj z_j
    subject to  0 <= z <= 1  and  rows @ z <= room,  with no negative coefficient anywhere.

Without minimum rates z is the power. With them, z_k is what link k sends beyond the power that its
minimum rate needs. The powers are then least + response @ z, because each link that hears more must
send more, and the power limits become rows. docs/objectives.md has the derivation.
"""

from typing import Any, NamedTuple

import numpy as np

from powerproof.numerics.instances import Floats
from powerproof.numerics.rates import NATS_PER_BIT
from powerproof.numerics.solvers.constrained.boxes import Records, record_type
from powerproof.numerics.solvers.feasibility.least_powers import need_for, respond, with_spare
from powerproof.numerics.solvers.feasibility.links import Links, times
from powerproof.numerics.solvers.feasibility.points import offer, rounded
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import NEGLIGIBLE, SMALLEST_UNIT

LINK = record_type("direct own weight cap cost", "low high")
"""`low` and `high` are the first box, and each is 0 or 1."""


class Packing(NamedTuple):
    """One such problem, or a batch with a leading axis on every field."""

    links: Records
    cross: Floats
    rows: Floats
    room: Floats
    base: Any


class Packed:
    """The `problem` of some links, which rounding only relaxes, and the way back from it."""

    def __init__(self, search: Search, links: Links) -> None:
        self.search, self.links = search, links
        objective, eta = search.objective, links.margin
        (samples, users), p_max = links.direct.shape, search.batch.p_max[links.at]
        self.shifted = objective.min_rate is not None and not objective.on_off
        least, floor = np.zeros((samples, users)), np.zeros((samples, users))
        cross, consumption, spending = links.cross, p_max, links.shares
        rows, room = np.zeros((samples, 0, users)), np.zeros((samples, 0))
        if self.shifted:
            need = need_for(links, links.floor)
            identity = np.broadcast_to(np.eye(users), cross.shape)
            solved = respond(links, need, np.concatenate([need[..., None], identity], -1))
            least, response, floor = solved[..., 0], solved[..., 1:], need * links.direct
            cross = np.einsum("nki,nij->nkj", cross, response)
            consumption, spending = (times(response.swapaxes(1, 2), v) for v in (p_max, spending))
            rows, room = response, 1 + 2 * eta - least
            self.least, self.response = least, response
        elif objective.min_rate is not None:
            # A user with a minimum rate is on, so it can bear only so much interference.
            bearing = np.divide(
                links.floor, links.direct, out=np.zeros(least.shape), where=links.floor > 0
            )
            rows, room = cross * bearing[:, :, None], 1 + 2 * eta - bearing
        if objective.total_power is not None:
            rows = np.concatenate([rows, spending[:, None]], 1)
            room = np.concatenate([room, 1 + 4 * eta - links.spent(least)[:, None]], 1)

        self.scale = np.ones(least.shape)
        if not objective.on_off:
            self.scale /= (rows / room[:, :, None]).max(1, initial=1) * (1 - eta * self.shifted)
        heard = links.heard(least)
        direct = links.direct * self.scale / (heard * (1 + floor))
        cross = cross * self.scale[:, None, :] / heard[:, :, None]
        own = cross.diagonal(0, 1, 2).copy()
        cross[:, np.arange(users), np.arange(users)] = 0

        price = objective.inefficiency if objective.circuit_power else 0
        fixed = (objective.circuit_power or 1) + price * (p_max * least).sum(-1)
        heaviest = links.weights.max(-1, initial=SMALLEST_UNIT)
        weights = links.weights / heaviest[:, None]
        counts = (direct >= NEGLIGIBLE) & (weights >= NEGLIGIBLE)
        required = (links.floor > 0) & objective.on_off
        self.unit = heaviest / (NATS_PER_BIT * fixed)
        """The objective's value for each unit of the problem's."""
        self.ignored = (weights * np.log1p(direct) * ~counts).sum(-1)
        """The most that the links which are too weak to search could add, in the problem's unit."""
        table = np.empty((samples, users), LINK)
        table["direct"], table["own"], table["weight"] = direct, own, weights * counts
        table["cap"] = np.maximum(links.cap * (1 + eta) - floor, NEGLIGIBLE * eta) / (1 + floor)
        table["cost"] = price * consumption * self.scale / fixed[:, None]
        table["low"], table["high"] = required, counts | required
        parts = (
            table,
            cross,
            rows * self.scale[:, None, :],
            room,
            (weights * np.log1p(floor)).sum(-1),
        )
        self.problem = Packing(*map(np.ascontiguousarray, parts))

    def offer(self, which: slice, z: Floats) -> None:
        """Offer the powers of the points `z`, moved by a rounding error into the feasible set."""
        search, links = self.search, self.links.take(which)
        extra = z * self.scale[which]
        if search.objective.on_off:
            offer(search, links, z)
        elif not self.shifted:
            offer(search, links, extra / np.maximum(links.load(extra), 1)[:, None])
        else:
            need = need_for(links, with_spare(links, links.floor))
            least, added = np.moveaxis(respond(links, need, np.stack([need, extra], -1)), -1, 0)
            with np.errstate(all="ignore"):
                unspent = (1 - 2 * links.margin - links.spent(least)) / links.spent(added)
                share = np.fmin(np.fmin.reduce((1 - least) / added, -1), unspent)
            offer(search, links, least + np.clip(np.nan_to_num(share), 0, 1)[:, None] * added)
            on_edge = ~(share > 1 - 1e-6)
            relaxed = self.least[which] + times(self.response[which], extra)
            offer(search, links.take(on_edge), rounded(relaxed[on_edge]))
