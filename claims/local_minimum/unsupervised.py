"""The bad local minimum, on one instance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import LINEAR, equal, feasible, rate, scoped
from powerproof.claims.local_minimum.instance import AMPLITUDES, TRAPPED, TRUE_LABELS, fitting
from powerproof.claims.local_minimum.landscape import descent_ends, landscape, reached
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Unsupervised
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    array,
    claim,
    exact,
    exists,
    experiment,
    for_all,
    implies,
    named,
)

WEAK_CROSS = [[[1, "1/2"], ["1/2", 2]], [[2, "1/2"], ["1/2", 1]]]


@claim(
    title="unsupervised training has a local minimum that is not global",
    source="Song, Claim 1",
    headline=True,
    faults={
        "weak interference": {"channels": WEAK_CROSS},
        "a neighbourhood that reaches the global minimum": {"reach": 1},
    },
    exhibits=landscape,
)
def bad_local_minimum(*, channels: Any = AMPLITUDES, reach: Any = "1/25") -> Stated:
    r"""There are two channels with true labels (0, 1) and (1, 0) for which the UL problem (4) on a
    linear network has a global minimum that predicts them (5), and a worse local minimum that
    predicts (1, 0) for both (6). The neighbourhood is explicit: each of the eight weights may move
    by `radius`.
    """

    def conditions(h: Array, best: Array, trapped: Array, radius: Term) -> Stated:
        objective = Unsupervised(LINEAR, h)
        global_loss = named("global minimum", objective.loss([best]))
        local_loss = named("local minimum", objective.loss([trapped]))

        def no_better(n: int, powers: Array, than: Array) -> Any:
            sample = Unsupervised(LINEAR, h[n : n + 1])
            return sample.of_powers(powers[n : n + 1]) >= sample.loss([than])

        def is_global(p: Array) -> dict[str, Formula]:
            return {f"sample {n + 1}": no_better(n, p, best) for n in (0, 1)}

        def is_local(move: Array) -> dict[str, Formula]:
            p = objective.powers([trapped + radius * move])
            for n, k in np.ndindex(2, 2):
                p[n, k] = named(f"p{k + 1} on sample {n + 1}", p[n, k])
            return {
                f"sample {n + 1}": implies(feasible(p[n]), no_better(n, p, trapped)) for n in (0, 1)
            }

        return {
            "predictions (5) and (6)": equal(objective.powers([best]), TRUE_LABELS)
            & equal(objective.powers([trapped]), TRAPPED),
            "the local minimum is worse": (global_loss < local_loss) & (radius > 0),
            "no feasible move within the radius helps": for_all(
                {"move": array((4, 2), (-1, 1))}, is_local
            ),
            "no feasible powers beat (5)": for_all({"p": array((2, 2), UNIT)}, is_global),
        }

    h, weights = exact(channels), array((4, 2), REAL)
    return exists(
        {"h": array((2, 2, 2), NON_NEGATIVE), "best": weights, "trapped": weights, "radius": UNIT},
        conditions,
        witness={
            "h": h,
            "best": fitting(h, TRUE_LABELS),
            "trapped": fitting(h, TRAPPED),
            "radius": reach,
        },
        scope="K = 2, N = 2, as in the claim",
    )


@claim(
    title="the landscape has the maxima that Figure 2 shows",
    source="Song, Figure 2",
    faults={"weak interference": {"channels": WEAK_CROSS}, "wrong corner": {"highest": (1, 0)}},
    reading="The figure's channels are not printed; we use those of `bad_local_minimum`. On them "
    "the fourth corner is a local maximum too, which the caption does not mention.",
)
def figure_2(*, channels: Any = AMPLITUDES, highest: Sequence[int] = (0, 1)) -> Stated:
    """With powers (x, 1 - x) on the first sample and (y, 1 - y) on the second, the sum rate has
    its global maximum at (x, y) = (0, 1), and lower local maxima at (0, 0) and (1, 1).
    """
    gains = Unsupervised(LINEAR, exact(channels)).gains

    def total(x: Any, y: Any) -> Any:
        return rate(gains, [[x, 1 - x], [y, 1 - y]]).sum()

    def local(corner: int) -> Stated:
        near = ("3/4", 1) if corner else (0, "1/4")
        peak = total(corner, corner)
        return for_all(
            {"x": near, "y": near}, lambda x, y: (total(x, y) <= peak) & (peak < total(*highest))
        )

    parts = {
        "upper left": for_all({"x": UNIT, "y": UNIT}, lambda x, y: total(x, y) <= total(*highest)),
        "lower left": local(0),
        "upper right": local(1),
    }
    return scoped(parts, "the channels of `bad_local_minimum`")


@claim(
    title="projected descent is trapped with non-zero probability",
    source="Song, section I and after Claim 1",
    depends_on=[bad_local_minimum],
    reading="Samples cannot tell a tiny probability from none, so we test for at least 1%.",
)
def descent_is_trapped(*, run: Run) -> Stated:
    """From weights whose outputs are uniformly random, projected gradient descent on (4) can end
    at the local minimum (6).
    """
    starts = 2000 if run.full else 200

    def trapped() -> Any:
        ends = descent_ends(np.random.default_rng(run.seed).random((starts, 2, 2)))
        return reached(ends, TRAPPED).astype(float)

    return experiment(
        trapped,
        samples=starts,
        mean_in=(0.01, None),
        test="proportion",
        quantity="share of starts that end at (6)",
        scope="the channels of `bad_local_minimum`",
    )
