"""Figure 1: supervised against unsupervised learning, for 10 users."""

from powerproof.claims.experiments import exhibits
from powerproof.claims.experiments.judging import BETTER_LABELS, beats, in_full, over_seeds
from powerproof.claims.experiments.protocol import STRONG_10, WEAK_10, Arm, Plan
from powerproof.claims.experiments.study import outcome, preparing
from powerproof.verify import Exhibit, Run, Statement, Table, claim

UL = Arm(STRONG_10, "ul")
SL = Arm(STRONG_10, "sl", "high", 50_000)
SL_ON_WMMSE = Arm(STRONG_10, "sl", "low", 50_000)
FIGURE_1 = {
    "weak": {"UL": Arm(WEAK_10, "ul"), "SL, WMMSE's labels": Arm(WEAK_10, "sl", "low", 20_000)},
    "strong": {"UL": UL, "SL, WMMSE's labels": SL_ON_WMMSE, "SL, high-quality labels": SL},
}
ARMS = [arm for group in FIGURE_1.values() for arm in group.values()]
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
        *exhibits.what_was_tried(plan, "Figure 1", ARMS),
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
    title="SL gets 92% of WMMSE's rate under strong interference",
    source=SOURCE,
    expect=in_full("supported"),
    reading=READING,
    prepare=prepare,
    exhibits=shares,
)
def strong_sl_nears_wmmse(*, run: Run) -> Statement:
    """For 10 users under strong interference, SL reaches 92% of WMMSE's sum rate, to within three
    points.
    """
    return over_seeds(
        run,
        [SL],
        lambda result: result.rate / result.solvers["wmmse"],
        mean_in=(PUBLISHED_SHARE - SHARE_MARGIN, None),
        quantity=f"SL's test rate over WMMSE's (published: {PUBLISHED_SHARE})",
    )


@claim(
    title="SL beats UL under strong interference",
    source=SOURCE,
    expect=in_full("supported", "undecided"),
    reading=READING,
    prepare=prepare,
    exhibits=figure,
)
def strong_sl_beats_ul(*, run: Run) -> Statement:
    """For 10 users under strong interference, UL ends at a lower sum rate than SL."""
    return beats(run, SL, UL)
