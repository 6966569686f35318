"""Figure 1: supervised against unsupervised learning, for 10 users."""

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.judging import BETTER_LABELS, Predicted, beats, over_seeds
from powerproof.claims.experiments.protocol import STRONG_10, WEAK_10, Arm, Plan
from powerproof.claims.experiments.study import outcome, preparing
from powerproof.claims.experiments.supervised import share_of_labels
from powerproof.verify import Exhibit, Run, Statement, Table, claim

UL = Arm(STRONG_10, "ul")
SL = Arm(STRONG_10, "sl", "high", 50_000)
SL_ON_WMMSE = Arm(STRONG_10, "sl", "low", 50_000)
FIGURE_1 = {
    "weak": {"UL": Arm(WEAK_10, "ul"), "SL, WMMSE's labels": Arm(WEAK_10, "sl", "low", 20_000)},
    "strong": {"UL": UL, "SL, WMMSE's labels": SL_ON_WMMSE, "SL, high-quality labels": SL},
}
SMALLEST_SL = Arm(STRONG_10, "sl", "high", 30_000)
ARMS = [*(arm for group in FIGURE_1.values() for arm in group.values()), SMALLEST_SL]
PUBLISHED_SHARE = 0.92
SHARE_MARGIN = 0.03
"""The usual margin of 0.05 bit/s/Hz, as a share of WMMSE's 1.65."""

SOURCE = "Song, Figure 1"
READING = (
    "The caption does not say which labels SL had. We give it 50,000 of high quality, as Table I "
    "puts SL on WMMSE's own labels at 84%. Strong interference is as defined in section V. "
) + BETTER_LABELS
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
    for arm in (SL, SL_ON_WMMSE):
        result = outcome(plan, arm)
        mean, reach = exhibits.interval(result.rate / result.solvers["wmmse"])
        rows.append([arm.name, f"{PUBLISHED_SHARE:.0%}", f"{mean:.1%} ± {reach:.1%}"])
    title = exhibits.titled(plan, "Figure 1: SL's share of WMMSE's rate, strong interference")
    return [Table(title, ["Learner", "Published", "Ours"], rows, caption=READING, published=True)]


@claim(
    title="SL with rounded outputs gets 92% of the rate of WMMSE started from a graph network",
    source=SOURCE,
    expect=Predicted("supported"),
    reading=READING,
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
    title="SL beats UL under strong interference",
    source=SOURCE,
    expect=Predicted("supported"),
    reading=READING,
    prepare=prepare,
    exhibits=figure,
)
def strong_sl_beats_ul(*, run: Run) -> Statement:
    """For 10 users under strong interference, UL ends at a lower sum rate than SL."""
    return beats(run, SL, UL)
