"""When is it enough to switch users on and off?"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims._song.exact import positive, rate, scoped
from powerproof.numerics import strategies, sum_rate
from powerproof.numerics.formulas import Array
from powerproof.numerics.strategies import Problem
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    any_of,
    array,
    at_most,
    claim,
    for_all,
    holds_on,
    implies,
    maximum,
)

CORNERS = ((1, 0), (0, 1), (1, 1))


@claim(
    over={"g": array((2, 2), NON_NEGATIVE)},
    title="two users: some optimum is on/off",
    source="Song, section III, citing [13] and [14]",
    origin="paper",
    faults={"unequal weights": {"weights": (1, 3)}, "never both on": {"corners": CORNERS[:2]}},
)
def two_users_on_off(
    g: Array, *, weights: Sequence[int] = (1, 1), corners: Sequence[Sequence[int]] = CORNERS
) -> Stated:
    """For two users of equal weight, on any channel, (1, 0), (0, 1) or (1, 1) solves (1)."""

    def on_off(p: Array) -> Any:
        best = maximum(rate(g, corner, weights=np.array(weights)) for corner in corners)
        return rate(g, p, weights=np.array(weights)) <= best

    def units(share: Array, limit: Array, noise: Array) -> Formula:
        rescaled = g * limit / noise[:, None]
        return implies(positive(noise), rate(g, share * limit, noise) == rate(rescaled, share))

    per_user = array(2, NON_NEGATIVE)
    scope = "K = 2, all gains, noises and power limits"
    return {
        "no powers beat the best corner": for_all({"p": array(2, UNIT)}, on_off, scope=scope),
        "noise and limits of 1 lose nothing": for_all(
            {"share": array(2, UNIT), "limit": per_user, "noise": per_user}, units, scope=scope
        ),
    }


@claim(
    title="two users: on/off beats a grid of powers",
    source="Song, section III",
    depends_on=[two_users_on_off],
    faults={"never both on": {"corners": CORNERS[:2]}},
)
def two_users_on_numbers(*, corners: Sequence[Sequence[int]] = CORNERS) -> Stated:
    """On random two-user channels, no point of a 21 by 21 grid beats the best on/off powers."""
    grid = np.array(list(product(np.linspace(0, 1, 21), repeat=2)))

    def holds(x: Problem) -> Any:
        """No point of the grid has a higher sum rate than the best corner."""
        best = sum_rate(x.gains, np.array(corners) * x.p_max, x.noise).max()
        return at_most(sum_rate(x.gains, grid * x.p_max, x.noise), best, tolerance=1e-12 * best)

    return holds_on(strategies.problems(strategies.channels(2)), holds, scope="K = 2")


@claim(
    over={"direct": (0, 100), "cross": (0, 10), "q": UNIT},
    title="three users: some optimum is on/off",
    source="Ours, extending Song, section III",
    expect="refuted",
    reading="The paper claims only `two_users_on_off`. We search the channels on which user 3 "
    "disturbs two users who are otherwise alone, at the powers (1, 1, q).",
)
def three_users_on_off(direct: Term, cross: Term, q: Term) -> Stated:
    """For three users of equal weight, no powers beat all eight on/off choices."""
    g = np.array([[direct, 0, cross], [0, direct, cross], [0, 0, direct]])
    return scoped(
        any_of(rate(g, (1, 1, q)) <= rate(g, corner) for corner in product((0, 1), repeat=3)),
        "K = 3, one family of channels",
    )
