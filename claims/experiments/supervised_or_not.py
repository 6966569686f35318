"""Figure 1: supervised against unsupervised learning, for 10 users."""

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.judging import (
    OUR_CHOICES,
    Predicted,
    beats,
    over_seeds,
)
from powerproof.claims.experiments.protocol import STRONG_10, WEAK_10, Arm, Plan
from powerproof.claims.experiments.study import outcome, preparing
from powerproof.claims.experiments.supervised import share_of_labels
from powerproof.verify import Exhibit, Run, Statement, Table, claim

UL = Arm(STRONG_10, "ul")
SL = Arm(STRONG_10, "sl", "high", 50_000)
SL_ON_WMMSE = Arm(STRONG_10, "sl", "low", 50_000)
FIGURE_1 = {
    "weak": {"UL": Arm(WEAK_10, "ul"), "SL, low-quality labels": Arm(WEAK_10, "sl", "low", 20_000)},
    "strong": {"UL": UL, "SL, low-quality labels": SL_ON_WMMSE, "SL, high-quality labels": SL},
}
SMALLEST_SL = Arm(STRONG_10, "sl", "high", 30_000)
ARMS = [*(arm for group in FIGURE_1.values() for arm in group.values()), SMALLEST_SL]
PUBLISHED_SHARE = 0.92
SHARE_MARGIN = 0.03
"""The usual margin of 0.05 bit/s/Hz, as a share of WMMSE's 1.65."""

SOURCE = "Song, Figure 1"
WHICH_LABELS = (
    "The caption does not say which labels SL had. We give it 50,000 of high quality. Strong "
    f"interference is as defined in section V. {OUR_CHOICES}"
)
WHICH_SHARE = (
    "The caption says 92% of WMMSE's rate. Table I has no such entry: against plain WMMSE it puts "
    "SL at 84% with WMMSE's labels, and at 104% to 108% with high-quality ones. But its entry "
    "for 30,000 high-quality labels is 1.72 / 1.87 = 92.0% of those labels' rate, and they come "
    f"from WMMSE started at a graph network's output. We test that entry. {OUR_CHOICES}"
)
prepare = preparing(ARMS)


def figure(run: Run) -> list[Exhibit]:
    plan = Plan.of(run)
    caption = (
        "Ten users. The paper states nothing in words about the weak half, so it has no claim."
    )
    return [
        exhibits.bars(plan, "Figure 1: SL, UL and WMMSE", FIGURE_1, caption),
        exhibits.the_runs(plan, "Figure 1", ARMS),
    ]


def shares(run: Run) -> list[Table]:
    plan, rows = Plan.of(run), []
    for arm, of_labels in ((SMALLEST_SL, True), (SMALLEST_SL, False), (SL_ON_WMMSE, False)):
        result = outcome(plan, arm)
        whole = result.label_rate if of_labels else result.solvers["wmmse"]
        baseline = "its labels" if of_labels else "plain WMMSE"
        rows.append([arm.name, baseline, f"{PUBLISHED_SHARE:.0%}", *exhibits.shares(result, whole)])
    title = exhibits.titled(plan, "Figure 1: three readings of SL's share, strong interference")
    columns = ["Learner", "As a share of", "Published", "Ours, rounded", "Ours, soft"]
    caption = "95% intervals over seeds. The verdict uses the first row, with rounded outputs."
    return [Table(title, columns, rows, caption=caption, published=True)]


@claim(
    title="with rounded outputs, SL gets 89% to 95% of the rate of our high-quality labels",
    source="Our reading of Song, Figure 1",
    part_of="Figure 1",
    expect=Predicted("supported"),
    reading=WHICH_SHARE,
    erratum="Is the 92% in the caption of Figure 1 a share of WMMSE's rate, or of the "
    "high-quality labels'? Table I has 1.72 / 1.87 = 92.0% for the labels, and 84% for SL on "
    "WMMSE's own labels. Also, is the figure for 2 users (section III) or 10 (the caption)? And is "
    "strong interference ten times the power (the caption) or the amplitude (section V)? Only the "
    "amplitude fits Table I.",
    grade="question",
    prepare=prepare,
    exhibits=shares,
)
def strong_sl_nears_wmmse(*, run: Run) -> Statement:
    """For 10 users under strong interference, SL on 30,000 high-quality labels gets 92% of those
    labels' sum rate, to within three points either way.
    """
    return over_seeds(
        run,
        [SMALLEST_SL],
        share_of_labels,
        mean_in=(PUBLISHED_SHARE - SHARE_MARGIN, PUBLISHED_SHARE + SHARE_MARGIN),
        quantity=f"SL's test rate over its labels' (published: {PUBLISHED_SHARE})",
    )


@claim(
    title="with rounded outputs and our high-quality labels, SL beats UL under strong interference",
    source=SOURCE,
    origin="paper",
    part_of="Figure 1",
    expect=Predicted("supported"),
    reading=WHICH_LABELS,
    prepare=prepare,
    exhibits=figure,
)
def strong_sl_beats_ul(*, run: Run) -> Statement:
    """For 10 users under strong interference, UL ends at a lower sum rate than SL."""
    return beats(run, SL, UL)
