"""Tables and plots of the measured gaps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal

from powerproof.claims.duality_gap import measured
from powerproof.numerics.duality.exact.enclosure import Enclosure
from powerproof.numerics.duality.exact.gaps import Gap, multiplier_norm
from powerproof.numerics.duality.exact.waterfilling import equal_power, water_filling
from powerproof.verify import Exhibit, Plot, Run, Series, Table

PROBLEMS = {
    measured.CAPACITY: (
        "Problem (16) with 20 users and budget 20, in nats, on equally likely bins. It has no "
        "finite L, so the bound uses the sharp modulus of continuity in place of Lε. The "
        "multiplier and ε are those of one user, and the bound is 20 times that user's."
    ),
    measured.STAIRCASE: (
        "h is uniform on [0, 4], p is 0, 1, 2 or 3, the rate counts how many of 1, 3 and 7 the "
        "product h p reaches, and the mean power is at most 1. The bins are equal intervals."
    ),
    measured.INTERFERENCE: (
        "Direct gains 4 and 3, a common cross gain uniform on [0, 1], powers 0 to 3 each, and a "
        "mean total power of at most 3. Sum rate in nats, on equal intervals of the cross gain."
    ),
}
EPSILONS = (
    " Definition 1's ε is the class's error at the worst policy, and more bins do not lower it. "
    "The local ε is its error at one policy that reaches the lower end of P*. Where several "
    "multipliers are optimal, the enclosure holds them all."
)
OUTCOMES = {True: "holds", False: "fails", None: "not separated"}


def gap_against_bound(run: Run) -> Iterator[Exhibit]:
    for name, description in PROBLEMS.items():
        gaps = [measured.gap(*case) for case in measured.classes(run.full) if case[0] == name]
        closed = [gap for gap in gaps if gap.gap.low <= 0]
        yield Plot(
            f"The gap and its bound: {name}",
            "bins",
            r"$P^* - D^*_\phi$" + (" (rate steps)" if name == measured.STAIRCASE else " (nats)"),
            [
                _series(
                    "bound, with Definition 1's ε", [(g.bins, g.bound) for g in gaps], "dashed"
                ),
                _series(
                    "bound, with the local ε", [(g.bins, g.local_bound) for g in gaps], "dashed"
                ),
                _series("true gap", [(g.bins, g.gap) for g in gaps], "line"),
            ],
            x_log=True,
            y_log=True,
            caption=description
            + bool(closed)
            * (
                " The gap is left out where its enclosure reaches zero: at "
                f"{', '.join(str(gap.bins) for gap in closed)} bins."
            ),
        )
        yield Table(
            f"Theorem 1, measured: {name}",
            [
                *(
                    "bins",
                    r"$P^*_\phi$",
                    r"$D^*_\phi$",
                    r"$\|\lambda_\phi\|_1$",
                    r"local $\epsilon$",
                    "gap",
                ),
                *("bound", "local bound", "upper side", "lower side"),
            ],
            [_row(gap) for gap in gaps],
            caption=f"P* = {gaps[0].optimum}, L = {gaps[0].lipschitz or 'infinity'}, "
            f"ε = {gaps[0].epsilon}." + EPSILONS,
        )


def gap_against_atoms(run: Run) -> Iterator[Exhibit]:
    counts = measured.atom_counts(run.full)
    values = [measured.on_atoms(measured.evenly_spaced(n), measured.ATOM_BUDGET) for n in counts]
    gaps = [(n, dual - optimum) for n, (optimum, dual) in zip(counts, values, strict=True)]
    yield Plot(
        "The duality gap of (1) as the atoms shrink",
        "equally likely values of h",
        "$D^* - P^*$ (rate steps)",
        [
            _series("3 / n", [(n, Enclosure.exactly(Fraction(3, n))) for n in counts], "dashed"),
            _series("true gap", gaps, "line"),
        ],
        x_log=True,
        y_log=True,
        caption=(
            f"The staircase rate with budget {measured.ATOM_BUDGET}, for h spread over [0, 4]. "
            "Both values are exact. With atoms the dual lies above P*, so the upper side of (10) "
            "needs Assumption 1."
        ),
    )


def capacity_optima(run: Run) -> Iterator[Exhibit]:
    rows = []
    for budget in (10, 20):
        best, equal = water_filling(20, budget), equal_power(20, budget)
        figures = (best.price, best.value, equal, float(equal) / float(best.value))
        rows.append([str(budget), *(f"{float(figure):.6f}" for figure in figures)])
    yield Table(
        "The exact optimum of (16) for 20 users",
        ["budget", "price of power", "P* (nats)", "equal power", "equal power / P*"],
        rows,
        caption="The paper gives 10 as the support of the policy, and no separate budget.",
    )


def _row(gap: Gap) -> list[str | int]:
    enclosures = (gap.parameterised, gap.dual, multiplier_norm(gap.price), gap.local_epsilon)
    return [
        gap.bins,
        *map(str, (*enclosures, gap.gap, gap.bound, gap.local_bound)),
        OUTCOMES[gap.dual.at_most(gap.optimum)],
        OUTCOMES[gap.gap.at_most(gap.bound)],
    ]


def _series(
    label: str, points: Sequence[tuple[int, Enclosure]], style: Literal["line", "dashed"]
) -> Series:
    """The points that a logarithmic axis can show."""
    shown = [(x, value) for x, value in points if value.low > 0]
    return Series(
        label,
        [x for x, _ in shown],
        [float(value) for _, value in shown],
        low=[float(value.low) for _, value in shown],
        high=[float(value.high) for _, value in shown],
        style=style,
    )
