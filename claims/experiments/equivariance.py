"""Beyond the paper: the same unsupervised loss, on a network that treats all users alike."""

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.judging import Predicted, beats, held_out_rate, over_seeds
from powerproof.claims.experiments.protocol import MARGIN, STRONG_10, WEAK_10, Arm, Plan, named
from powerproof.claims.experiments.study import preparing
from powerproof.verify import Exhibit, Run, Statement, claim

EQUIVARIANT = {s: Arm(s, "ul", equivariant=True) for s in (WEAK_10, STRONG_10)}
DENSE = {
    WEAK_10: {"UL": Arm(WEAK_10, "ul"), "regularised SSL, high": Arm(WEAK_10, "ssl", "high", 100)},
    STRONG_10: {
        "UL": Arm(STRONG_10, "ul", tuned=True),
        "regularised SSL, high": Arm(STRONG_10, "ssl", "high", 400, tuned=True),
    },
}
BEST_PUBLISHED = {WEAK_10: 2.64, STRONG_10: 1.78}
"""The paper's best networks for 10 users, in Tables II and I."""


def comparison(run: Run) -> list[Exhibit]:
    plan = Plan.of(run)
    groups = {named(s): DENSE[s] | {"UL, equivariant": arm} for s, arm in EQUIVARIANT.items()}
    caption = "UL and SSL use the paper's network."
    return [
        exhibits.bars(plan, "The equivariant network against the paper's", groups, caption),
        exhibits.the_runs(plan, "The equivariant network", EQUIVARIANT.values()),
    ]


@claim(
    title="an equivariant network gets 98% of the optimum with no labels",
    source="Ours",
    expect=Predicted("supported"),
    prepare=preparing(list(EQUIVARIANT.values())),
)
def equivariant_near_optimal(*, run: Run) -> dict[str, Statement]:
    """For 10 users, under weak and under strong interference, a small permutation-equivariant
    network trained on the unsupervised loss (4) reaches 98% of the certified optimum.
    """
    return {
        named(scenario): over_seeds(
            run,
            [arm],
            lambda result: result.rate / result.solvers["upper"],
            mean_in=(0.98, None),
            quantity="the test rate over the certified upper bound on the optimum",
        )
        for scenario, arm in EQUIVARIANT.items()
    }


@claim(
    title="changing the network does more for UL than adding labels",
    source="Ours",
    expect=Predicted("supported"),
    reading="The equivariant network's outputs are used as they are, and those of the paper's "
    "network are rounded. That network has the settings of Table II under weak interference, and "
    "those of Figure 4 under strong.",
    prepare=preparing([*EQUIVARIANT.values(), *(a for s in DENSE for a in DENSE[s].values())]),
    exhibits=comparison,
)
def equivariant_beats_dense(*, run: Run) -> dict[str, Statement]:
    """For 10 users, UL on the equivariant network is significantly ahead of both UL and SSL on the
    paper's network, and of the best published network. So the loss (4) alone does not cause the
    trap under strong interference.

    It has its own optimiser, Adam, and its rounds compute interference from the channel: the
    comparison is of the two designs as wholes, and does not isolate the symmetry.
    """
    ours = {
        f"{named(scenario)}, against {label}": beats(run, EQUIVARIANT[scenario], arm, by=MARGIN)
        for scenario, arms in DENSE.items()
        for label, arm in arms.items()
    }
    published = {
        f"{named(scenario)}, against the paper": over_seeds(
            run,
            [EQUIVARIANT[scenario]],
            held_out_rate,
            mean_in=(best + MARGIN, None),
            quantity=f"the test rate in bit/s/Hz (best published: {best})",
        )
        for scenario, best in BEST_PUBLISHED.items()
    }
    return ours | published
