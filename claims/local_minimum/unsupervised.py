"""The bad local minimum, on one instance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import LINEAR, equal, feasible, lagrangian, rate, scoped
from powerproof.claims.local_minimum.family import constructed
from powerproof.claims.local_minimum.instance import (
    AMPLITUDES,
    IN_COQ,
    TRAPPED,
    TRUE_LABELS,
    fitting,
)
from powerproof.claims.local_minimum.landscape import descent_ends, landscape, reached
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Unsupervised
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    all_of,
    array,
    claim,
    coq_theorem,
    derivative,
    exact,
    exists,
    experiment,
    for_all,
    implies,
    maximum,
    named,
)

WEAK_CROSS = [[[1, "1/2"], ["1/2", 2]], [[2, "1/2"], ["1/2", 1]]]


def meets_22_and_23(h: Array) -> Any:
    strong = (constructed(x[0, 0], x[1, 1], x[0, 1]) & (x[0, 1] == x[1, 0]) for x in h)
    return all_of(strong) & (h[0, 0, 0] < h[0, 1, 1]) & (h[1, 1, 1] < h[1, 0, 0])


def is_stationary(objective: Unsupervised, weights: Array, lower: Array, upper: Array) -> Formula:
    """(32), for multipliers that are not negative."""
    p = objective.powers([weights])
    total = lagrangian(objective.of_powers(p), p, lower, upper)
    flat = equal([derivative(total, weight) for weight in weights.flat], 0)
    return flat & feasible(p) & equal(lower * p, 0) & equal(upper * (p - 1), 0)


@claim(
    title="unsupervised training has a local minimum that is not global",
    source="Song, Claim 1",
    origin="paper",
    part_of="Claim 1",
    headline=True,
    faults={
        "weak interference": {"channels": WEAK_CROSS},
        "a neighbourhood that reaches the global minimum": {"reach": 1},
    },
    exhibits=landscape,
)
def bad_local_minimum(*, channels: Any = AMPLITUDES, reach: Any = "1/25") -> Stated:
    """There are two channels with true labels (0, 1) and (1, 0) for which the UL problem (4) on a
    linear network has two stationary solutions: a global minimum that predicts the labels (5), and
    a worse local minimum that predicts (1, 0) for both (6).
    """

    def conditions(
        h: Array, best: Array, trapped: Array, lower: Array, upper: Array, radius: Term
    ) -> Stated:
        objective = Unsupervised(LINEAR, h)
        global_loss = named("global minimum", objective.loss([best]))
        local_loss = named("local minimum", objective.loss([trapped]))

        def change(n: int, powers: Array, since: Array) -> Any:
            """In the loss of sample n."""
            sample = Unsupervised(LINEAR, h[n : n + 1])
            return sample.of_powers(powers[n : n + 1]) - sample.loss([since])

        def is_global(p: Array) -> dict[str, Formula]:
            return {
                f"sample {n + 1}": equal(p[n], TRUE_LABELS[n]) | (change(n, p, best) > 0)
                for n in (0, 1)
            }

        def is_local(move: Array) -> dict[str, Formula]:
            p = objective.powers([trapped + radius * move])
            for n, k in np.ndindex(2, 2):
                p[n, k] = named(f"p{k + 1} on sample {n + 1}", p[n, k])
            return {
                f"sample {n + 1}": implies(feasible(p[n]), change(n, p, trapped) >= 0)
                for n in (0, 1)
            }

        return {
            "the channels meet (22) and (23)": meets_22_and_23(h),
            "both are stationary": is_stationary(objective, best, lower[0], upper[0])
            & is_stationary(objective, trapped, lower[1], upper[1]),
            "predictions (5) and (6)": equal(objective.powers([best]), TRUE_LABELS)
            & equal(objective.powers([trapped]), TRAPPED),
            "the local minimum is worse": (global_loss < local_loss) & (radius > 0),
            "no feasible move within the radius helps": for_all(
                {"move": array((4, 2), (-1, 1))}, is_local
            ),
            "all other feasible powers are worse than (5)": for_all(
                {"p": array((2, 2), UNIT)}, is_global
            ),
        }

    h, weights, nonnegative = exact(channels), array((4, 2), REAL), array((2, 2, 2), NON_NEGATIVE)
    slopes = np.array(
        [Unsupervised(LINEAR, h).power_gradient(exact(p)) for p in (TRUE_LABELS, TRAPPED)]
    )
    positive_part = np.frompyfunc(lambda slope: maximum(slope, 0), 1, 1)
    scope = "K = 2, N = 2, as in the claim"
    explicit = exists(
        {"h": nonnegative, "best": weights, "trapped": weights}
        | {"lower": nonnegative, "upper": nonnegative, "radius": UNIT},
        conditions,
        witness={
            "h": h,
            "best": fitting(h, TRUE_LABELS),
            "trapped": fitting(h, TRAPPED),
            "lower": positive_part(slopes),
            "upper": positive_part(-slopes),
            "radius": reach,
        },
        scope=scope,
    )
    return coq_theorem(IN_COQ, "bad_local_minimum", restated=explicit, scope=scope)


@claim(
    title="the landscape has the maxima that the caption of Figure 2 names",
    source="Song, Figure 2",
    origin="paper",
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
    origin="paper",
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
