"""Figures 4 and 5: a few labels under strong interference."""

from dataclasses import replace
from functools import partial

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.choices import choices
from powerproof.claims.experiments.judging import (
    OUR_CHOICES,
    Predicted,
    beats,
    difference,
    reaches,
)
from powerproof.claims.experiments.protocol import (
    MARGIN,
    STRONG_5,
    STRONG_10,
    STRONG_20,
    Arm,
    Plan,
    named,
)
from powerproof.claims.experiments.study import outcome, preparing
from powerproof.claims.experiments.supervised import TABLE_I
from powerproof.verify import Exhibit, Plot, Run, Series, Statement, claim

Tuned = partial(Arm, tuned=True)

FIGURE_4 = {
    named(scenario): {
        "UL": Tuned(scenario, "ul"),
        "pre-trained SSL": Tuned(scenario, "pretrained", "high", labels),
        "regularised SSL, low": Tuned(scenario, "ssl", "low", labels),
        "regularised SSL, high": Tuned(scenario, "ssl", "high", labels),
    }
    for scenario, labels in ((STRONG_5, 100), (STRONG_10, 400))
}
UL, PRETRAINED, SSL_ON_WMMSE, SSL = FIGURE_4[named(STRONG_10)].values()
SL = Tuned(STRONG_10, "sl", "high", 50_000)
UNTUNED = [replace(arm, tuned=False) for arm in (UL, PRETRAINED, SSL)]
FIGURE_5 = {
    STRONG_10: [
        *(Tuned(STRONG_10, "ssl", "high", labels) for labels in (100, 200, 400)),
        *(Tuned(STRONG_10, "pretrained", "high", labels) for labels in (100, 400)),
    ],
    STRONG_20: [Tuned(STRONG_20, "ssl", "high", labels) for labels in (100, 400)],
}
FIGURE_4_ARMS = [arm for group in FIGURE_4.values() for arm in group.values()] + UNTUNED
FIGURE_5_ARMS = [arm for group in FIGURE_5.values() for arm in group]

READING = (
    "The paper gives no learning rate and no scaling of the inputs. We use 0.01 and standardised "
    f"amplitudes, which suited SSL best on other seeds. {OUR_CHOICES}"
)
prepare_figure_4 = preparing(FIGURE_4_ARMS)
prepare_figure_5 = preparing(FIGURE_5_ARMS)


def figure_4(run: Run) -> list[Exhibit]:
    plan = Plan.of(run)
    caption = "100 labels for 5 users, and 400 for 10. Low and high are the labels' quality."
    arms = [UL, PRETRAINED, SSL_ON_WMMSE, SSL]
    return [
        exhibits.bars(plan, "Figure 4: UL and SSL", FIGURE_4, caption),
        exhibits.curves(plan, "Training for 10 users", arms, exhibits.solver_levels(plan, UL)),
        exhibits.the_runs(plan, "Figure 4", FIGURE_4_ARMS),
        choices(plan),
    ]


def figure_5(run: Run) -> list[Exhibit]:
    plan, plots = Plan.of(run), []
    for scenario, arms in FIGURE_5.items():
        series = [
            exhibits.with_intervals(
                f"{learner}, high",
                {a.labelled: outcome(plan, a).rate for a in arms if a.learner == learner},
            )
            for learner in dict.fromkeys(arm.learner for arm in arms)
        ]
        for label, level in exhibits.solver_levels(plan, arms[0]).items():
            series.append(Series(label, [100, 400], [level, level], style="dashed"))
        title = exhibits.titled(plan, f"Figure 5: {named(scenario)}")
        caption = f"Test channels; 95% intervals over seeds. {exhibits.ROUNDED}"
        plots.append(Plot(title, "high-quality labels", exhibits.RATE, series, caption=caption))
    return [*plots, exhibits.the_runs(plan, "Figure 5", FIGURE_5_ARMS)]


@claim(
    title="with our high-quality labels, SSL beats UL under strong interference",
    source="Song, Figure 4",
    origin="paper",
    part_of="Figure 4",
    expect=Predicted("supported"),
    reading=READING,
    prepare=prepare_figure_4,
    exhibits=figure_4,
)
def strong_ssl_beats_ul(*, run: Run) -> Statement:
    """For 10 users, adding 400 labelled samples to 50,000 unlabelled ones, as in (14), raises the
    sum rate significantly.
    """
    return beats(run, SSL, UL, by=MARGIN)


@claim(
    title="pre-training on our high-quality labels helps little",
    source="Song, Figure 4",
    origin="paper",
    part_of="Figure 4",
    expect=Predicted("contradicted"),
    reading="The paper says only that there is no 'significant improvement', which we take to mean "
    "at most 0.05 bit/s/Hz. We pre-train for 300 steps. A larger gain with our choices means that "
    f"we do not reproduce the remark, and not that it was wrong with the paper's. {READING}",
    erratum="With our settings, pre-training on 400 labels raises the rate of UL for 10 users by "
    "about 0.4 bit/s/Hz, though regularising does better still. Please give the learning rate, "
    "the epochs and the pre-training that were used for Figure 4.",
    grade="unreproduced",
    prepare=prepare_figure_4,
)
def pretraining_helps_little(*, run: Run) -> Statement:
    """For 10 users, starting UL from a fit to the same 400 labels brings no significant gain."""
    return difference(run, PRETRAINED, UL, (None, MARGIN))


@claim(
    title="with our high-quality labels, regularising beats pre-training",
    source="Song, Figure 4",
    expect=Predicted("supported"),
    reading=f"The paper implies this, and does not state it. {READING}",
    prepare=prepare_figure_4,
)
def regularising_beats_pretraining(*, run: Run) -> Statement:
    """For 10 users, the 400 labels do more in the loss (14) than as a starting point."""
    return beats(run, SSL, PRETRAINED)


@claim(
    title="our high-quality labels give a better SSL",
    source="Song, Figure 4",
    origin="paper",
    part_of="Figure 4",
    expect=Predicted("supported"),
    reading=READING,
    prepare=prepare_figure_4,
)
def ssl_label_quality(*, run: Run) -> Statement:
    """For 10 users, regularised SSL does better with high-quality labels than with WMMSE's."""
    return beats(run, SSL, SSL_ON_WMMSE)


@claim(
    title="with rounded outputs, SSL on 1% of our high-quality labels comes within 0.05 bit/s/Hz "
    "of SL",
    source="Song, section I",
    origin="paper",
    part_of="Section I, that 1% of the labels suffice",
    expect=Predicted("undecided"),
    reading="The paper says only 'similar performance', which we take to mean within 0.05 "
    "bit/s/Hz. SSL reaches the published SL, and trails ours by just about that margin. A "
    f"slightly wider gap would not show the authors wrong. {READING}",
    prepare=preparing([SSL, SL]),
)
def few_labels_suffice(*, run: Run) -> dict[str, Statement]:
    """For 10 users, regularised SSL with 400 labels is at most 0.05 bit/s/Hz behind SL with 50,000:
    both as we trained it, and as Table I gives it.
    """
    return {
        "against our SL": difference(run, SSL, SL, (-MARGIN, None)),
        "against the published SL": reaches(run, SSL, TABLE_I[replace(SL, tuned=False)]),
    }


@claim(
    title="more of our high-quality labels help SSL, for 10 users",
    source="Song, Figure 5(a)",
    origin="paper",
    part_of="Figure 5",
    expect=Predicted("supported"),
    reading=READING,
    prepare=prepare_figure_5,
    exhibits=figure_5,
)
def more_labels_help(*, run: Run) -> Statement:
    """Regularised SSL does better with 400 high-quality labels than with 100."""
    return beats(run, SSL, Tuned(STRONG_10, "ssl", "high", 100))


@claim(
    title="more of our high-quality labels help SSL, for 20 users",
    source="Song, Figure 5(b)",
    origin="paper",
    part_of="Figure 5",
    expect=Predicted("supported"),
    reading=READING,
    prepare=prepare_figure_5,
)
def more_labels_help_20_users(*, run: Run) -> Statement:
    """Regularised SSL does better with 400 high-quality labels than with 100."""
    return beats(run, Tuned(STRONG_20, "ssl", "high", 400), Tuned(STRONG_20, "ssl", "high", 100))
