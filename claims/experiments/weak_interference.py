"""Table II: under weak interference, labels add nothing to unsupervised learning."""

from powerproof.claims.experiments.exhibits import beside_published, the_runs
from powerproof.claims.experiments.judging import (
    ROUNDING,
    Predicted,
    difference,
    over_seeds,
    reaches,
)
from powerproof.claims.experiments.protocol import (
    MARGIN,
    RESOLUTION,
    WEAK_5,
    WEAK_10,
    Arm,
    Plan,
    named,
)
from powerproof.claims.experiments.study import Outcome, preparing
from powerproof.numerics.instances import Floats
from powerproof.verify import Run, Statement, Table, claim

UL = {scenario: Arm(scenario, "ul") for scenario in (WEAK_5, WEAK_10)}
SSL = {scenario: Arm(scenario, "ssl", "high", 100) for scenario in (WEAK_5, WEAK_10)}
TABLE_II = {SSL[WEAK_5]: 2.09, UL[WEAK_5]: 2.09, SSL[WEAK_10]: 2.60, UL[WEAK_10]: 2.64}

SOURCE = "Song, Table II"
prepare = preparing(list(TABLE_II))


def table(run: Run) -> list[Table]:
    plan = Plan.of(run)
    return [
        beside_published(plan, "Table II: weak interference", TABLE_II, ""),
        the_runs(plan, "Table II", TABLE_II),
    ]


def lead_over_wmmse(result: Outcome) -> Floats:
    return result.rate - result.solvers["wmmse"]


@claim(
    title="UL and SSL reach the published rates under weak interference",
    source=SOURCE,
    origin="paper",
    part_of="Table II",
    expect=Predicted("supported"),
    reading=f"A rate above the published one also counts. {ROUNDING}",
    prepare=prepare,
    exhibits=table,
)
def weak_levels(*, run: Run) -> dict[str, Statement]:
    """UL reaches 2.09 bit/s/Hz for 5 users and 2.64 for 10; SSL reaches 2.09 and 2.60. Each
    figure is allowed 0.05.
    """
    return {
        f"{arm.learner}, K = {arm.scenario.users}": reaches(run, arm, published)
        for arm, published in TABLE_II.items()
    }


@claim(
    title="UL and SSL do equally well under weak interference",
    source=SOURCE,
    origin="paper",
    part_of="Table II",
    expect=Predicted("supported"),
    reading=ROUNDING,
    prepare=prepare,
)
def weak_ul_matches_ssl(*, run: Run) -> dict[str, Statement]:
    """With 20,000 unlabelled samples, 100 labelled ones change the rate by at most 0.05."""
    return {named(s): difference(run, UL[s], SSL[s], (-MARGIN, MARGIN)) for s in UL}


@claim(
    title="with rounded outputs, the learners beat WMMSE for 5 users",
    source=SOURCE,
    expect=Predicted("undecided"),
    reading="The order of the table's entries, which the text does not comment on, with 100 steps "
    "of WMMSE. Both learners are ahead, but by just about "
    f"the 0.01 bit/s/Hz that we ask for. {ROUNDING}",
    prepare=prepare,
)
def weak_learners_beat_wmmse(*, run: Run) -> dict[str, Statement]:
    """For 5 users both learners are ahead of WMMSE on the same channels: 2.09 against 2.06."""
    quantity = "the test rate less WMMSE's, in bit/s/Hz"
    return {
        arm.learner: over_seeds(
            run, [arm], lead_over_wmmse, mean_in=(RESOLUTION, None), quantity=quantity
        )
        for arm in (UL[WEAK_5], SSL[WEAK_5])
    }


@claim(
    title="WMMSE beats the learners for 10 users",
    source=SOURCE,
    expect=Predicted("supported"),
    reading=f"The order of the table's entries, which the text does not comment on. {ROUNDING}",
    prepare=prepare,
)
def weak_wmmse_beats_learners(*, run: Run) -> dict[str, Statement]:
    """For 10 users both learners are behind WMMSE on the same channels, even when they have been
    trained to their published rates.
    """
    arms, quantity = (UL[WEAK_10], SSL[WEAK_10]), "the test rate less WMMSE's, in bit/s/Hz"
    behind = {
        arm.learner: over_seeds(
            run, [arm], lead_over_wmmse, mean_in=(None, -RESOLUTION), quantity=quantity
        )
        for arm in arms
    }
    return behind | {f"{a.learner} is trained": reaches(run, a, TABLE_II[a]) for a in arms}
