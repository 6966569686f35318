"""Table I and Figure 3: supervised learning from labels of low and of high quality."""

import numpy as np

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.judging import (
    BETTER_LABELS,
    OUR_CHOICES,
    Predicted,
    beats,
    over_seeds,
    reaches,
)
from powerproof.claims.experiments.protocol import (
    MARGIN,
    RESOLUTION,
    STRONG_10,
    STRONG_20,
    Arm,
    Plan,
    Quality,
    named,
)
from powerproof.claims.experiments.study import Outcome, outcome, preparing
from powerproof.numerics.instances import Floats
from powerproof.numerics.learners.scenarios import Scenario
from powerproof.verify import Plot, Run, Statement, Table, claim

SIZES = {STRONG_10: (30_000, 40_000, 50_000), STRONG_20: (50_000, 100_000, 200_000)}
ROWS: dict[tuple[Scenario, Quality], tuple[float, ...]] = {
    (STRONG_10, "low"): (1.38, 1.38, 1.39),
    (STRONG_10, "high"): (1.72, 1.76, 1.78),
    (STRONG_20, "low"): (1.11, 1.32, 1.39),
    (STRONG_20, "high"): (1.31, 1.55, 1.74),
}
TABLE_I = {
    Arm(scenario, "sl", quality, size): published
    for (scenario, quality), row in ROWS.items()
    for size, published in zip(SIZES[scenario], row, strict=True)
}
PERCENTAGES = (83.6, 83.6, 84.2, 92.0, 94.1, 95.2, 59.0, 70.2, 73.9, 65.6, 77.5, 87.0)
"""Of the labels' own rate, in the order of TABLE_I."""
FIGURE_3_SHARE = {STRONG_10: 0.80, STRONG_20: 0.75}

SOURCE = "Song, Table I"
OWN_BASELINE = (
    f"The paper's 'baseline sum rate' is taken to be that of each run's own labels. {OUR_CHOICES}"
)
LEVELS = f"A rate above the published one also counts. {OUR_CHOICES}"
prepare = preparing(list(TABLE_I))


def pair(scenario: Scenario, size: int) -> tuple[Arm, Arm]:
    return Arm(scenario, "sl", "high", size), Arm(scenario, "sl", "low", size)


def share_of_labels(result: Outcome) -> Floats:
    return result.rate / result.label_rate


def table(run: Run) -> list[Table]:
    plan = Plan.of(run)
    return [
        exhibits.beside_published(plan, "Table I: supervised learning", TABLE_I, BETTER_LABELS),
        exhibits.the_runs(plan, "Table I", TABLE_I),
    ]


def percentages(run: Run) -> list[Table]:
    plan, rows = Plan.of(run), []
    for arm, published in zip(TABLE_I, PERCENTAGES, strict=True):
        result = outcome(plan, arm)
        ours = exhibits.shares(result, result.label_rate)
        rows.append([named(arm.scenario), arm.name, f"{published:.1f}%", *ours])
    title = exhibits.titled(plan, "Table I: the rate as a share of the labels' own")
    columns = ["Channels", "Learner", "Published", "Ours, rounded", "Ours, soft"]
    return [Table(title, columns, rows, published=True)]


def figure_3(run: Run) -> list[Plot]:
    plan, plots = Plan.of(run), []
    for scenario, share in FIGURE_3_SHARE.items():
        arms = pair(scenario, SIZES[scenario][-1])
        levels = {
            f"{share:.0%} of the {arm.quality}-quality labels": share
            * float(outcome(plan, arm).label_rate.mean())
            for arm in arms
        }
        levels |= exhibits.solver_levels(plan, arms[0])
        plots.append(
            exhibits.curves(plan, f"Figure 3: {named(scenario)}", arms, levels, with_soft=True)
        )
    return plots


def levels(run: Run, scenario: Scenario) -> dict[str, Statement]:
    return {a.name: reaches(run, a, rate) for a, rate in TABLE_I.items() if a.scenario == scenario}


def better_labels_win(run: Run, scenario: Scenario) -> dict[str, Statement]:
    return {f"{size:,} samples": beats(run, *pair(scenario, size)) for size in SIZES[scenario]}


@claim(
    title="with rounded outputs and our high-quality labels, SL reaches Table I for 10 users",
    source=SOURCE,
    origin="paper",
    part_of="Table I",
    expect=Predicted("supported"),
    reading=LEVELS,
    erratum="Were the outputs rounded to on or off for Table I, as in the code of reference [2]? "
    "With rounding we reproduce the entries for 10 users, and without it we fall 0.36 to 0.49 "
    "bit/s/Hz short. Please also give the learning rate and the number of epochs.",
    grade="question",
    prepare=prepare,
    exhibits=table,
)
def supervised_levels(*, run: Run) -> dict[str, Statement]:
    """From 30,000, 40,000 and 50,000 samples SL reaches 1.38, 1.38 and 1.39 bit/s/Hz with
    low-quality labels, and 1.72, 1.76 and 1.78 with high-quality ones. Each figure is allowed 0.05.
    """
    return levels(run, STRONG_10)


@claim(
    title="with rounded outputs and our high-quality labels, SL reaches Table I for 20 users",
    source=SOURCE,
    origin="paper",
    part_of="Table I",
    expect=Predicted("supported", found="undecided"),
    reading="We predicted supported and found undecided. Four of the six rates are reached. With "
    "100,000 low-quality labels ours is short by just about the 0.05 that is allowed, and with "
    f"200,000 it is within 0.01, but on too few seeds. {LEVELS}",
    prepare=prepare,
)
def supervised_levels_20_users(*, run: Run) -> dict[str, Statement]:
    """From 50,000, 100,000 and 200,000 samples SL reaches 1.11, 1.32 and 1.39 bit/s/Hz with
    low-quality labels, and 1.31, 1.55 and 1.74 with high-quality ones. Each figure is allowed 0.05.
    """
    return levels(run, STRONG_20)


@claim(
    title="our high-quality labels give a better network, for 10 users",
    source=SOURCE,
    origin="paper",
    part_of="Table I",
    expect=Predicted("supported"),
    reading=OUR_CHOICES,
    prepare=prepare,
)
def label_quality(*, run: Run) -> dict[str, Statement]:
    """At each sample size, SL on high-quality labels beats SL on WMMSE's labels."""
    return better_labels_win(run, STRONG_10)


@claim(
    title="our high-quality labels give a better network, for 20 users",
    source=SOURCE,
    origin="paper",
    part_of="Table I",
    expect=Predicted("supported"),
    reading=OUR_CHOICES,
    prepare=prepare,
)
def label_quality_20_users(*, run: Run) -> dict[str, Statement]:
    """At each sample size, SL on high-quality labels beats SL on WMMSE's labels."""
    return better_labels_win(run, STRONG_20)


@claim(
    title="our high-quality labels are also imitated better",
    source=SOURCE,
    origin="paper",
    part_of="Table I",
    expect=Predicted("supported"),
    reading=OUR_CHOICES,
    prepare=prepare,
    exhibits=percentages,
)
def label_quality_relative(*, run: Run) -> dict[str, Statement]:
    """SL gets a larger share of its own labels' rate when those are of high quality."""
    quantity = "the share with high-quality labels less that with low-quality ones"
    return {
        f"K = {scenario.users}, {size:,} samples": over_seeds(
            run, pair(scenario, size), share_of_labels, mean_in=(0.001, None), quantity=quantity
        )
        for scenario, sizes in SIZES.items()
        for size in sizes
    }


@claim(
    title="with rounded outputs, more samples give a better network",
    source=SOURCE,
    expect=Predicted("supported"),
    reading="The trend of the table's rows, which the text does not comment on. Every size gets "
    f"the same number of epochs. {OUR_CHOICES}",
    prepare=prepare,
)
def more_samples_help(*, run: Run) -> dict[str, Statement]:
    """In each row of the table, the largest training set beats the smallest, or is no worse where
    the published row is flat.
    """
    return {
        f"K = {scenario.users}, {quality} quality": beats(
            run,
            Arm(scenario, "sl", quality, SIZES[scenario][-1]),
            Arm(scenario, "sl", quality, SIZES[scenario][0]),
            by=RESOLUTION if row[-1] - row[0] > MARGIN else -MARGIN,
        )
        for (scenario, quality), row in ROWS.items()
    }


def head_start(run: Run, scenario: Scenario) -> Statement:
    def steps_to_spare(result: Outcome) -> Floats:
        there = result.curves >= FIGURE_3_SHARE[scenario] * result.label_rate[:, None]
        return np.asarray((there * (result.steps[-1] - result.steps)).max(1))

    return over_seeds(
        run,
        pair(scenario, SIZES[scenario][-1]),
        steps_to_spare,
        mean_in=(1, None),
        quantity="the lead in steps of high quality (a run that never gets there is given the cap)",
        if_all_zero="no run reached the level",
    )


@claim(
    title="with rounded outputs, our high-quality labels are learned faster, for 10 users",
    source="Song, Figure 3(a)",
    origin="paper",
    part_of="Figure 3",
    expect=Predicted("supported"),
    reading=OWN_BASELINE,
    prepare=prepare,
    exhibits=figure_3,
)
def better_labels_train_faster(*, run: Run) -> Statement:
    """SL reaches 80% of its own labels' rate in fewer steps when those are of high quality."""
    return head_start(run, STRONG_10)


@claim(
    title="with rounded outputs, our high-quality labels are learned faster, for 20 users",
    source="Song, Figure 3(b)",
    origin="paper",
    part_of="Figure 3",
    expect=Predicted("supported"),
    reading=OWN_BASELINE,
    prepare=prepare,
)
def better_labels_train_faster_20_users(*, run: Run) -> Statement:
    """SL reaches 75% of its own labels' rate in fewer steps when those are of high quality."""
    return head_start(run, STRONG_20)
