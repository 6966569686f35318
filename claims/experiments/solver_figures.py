"""The published rates that need no learner: WMMSE in Table II, and the labels of Table I."""

from functools import cache, partial

import numpy as np

from powerproof.claims.experiments.exhibits import BASELINES, shown, titled
from powerproof.claims.experiments.judging import SMALL, Range
from powerproof.claims.experiments.protocol import (
    CONFIDENCE,
    MARGIN,
    RESOLUTION,
    STRONG_10,
    STRONG_20,
    WEAK_5,
    WEAK_10,
    Plan,
    Quality,
    named,
)
from powerproof.claims.experiments.study import OPTIMUM_TOLERANCE, SOLVE, Study
from powerproof.numerics import rayleigh, solvers
from powerproof.numerics.channels import STRONG_CROSS_AMPLITUDE
from powerproof.numerics.instances import Floats
from powerproof.numerics.jobs import Job, Runner
from powerproof.numerics.learners.scenarios import Draw, Scenario
from powerproof.verify import Measurement, Run, Statement, Table, claim, experiment

WMMSE_WEAK = {WEAK_5: 2.06, WEAK_10: 2.74}
LOW_QUALITY = {STRONG_10: 1.65, STRONG_20: 1.88}
HIGH_QUALITY = {STRONG_10: 1.87, STRONG_20: 2.00}
EARLY_STOPS = (3, 5, 10, 20, 100)
OFFSET = (
    "At K = 10 our WMMSE is above the paper's by about as much, so that lead may come from the "
    "channels that were drawn."
)


def channels(plan: Plan, scenario: Scenario, quality: Quality) -> Draw:
    """WMMSE alone is quick enough to need no small version."""
    return Draw(
        scenario, "test", 10 * plan.seed, 40_000 if plan.full or quality == "low" else 2_000
    )


@cache
def label_rates(plan: Plan, scenario: Scenario, quality: Quality) -> Floats:
    with Runner() as runner:
        return Study(plan, runner).labels([(quality, channels(plan, scenario, quality))])[0][
            "rates"
        ]


def label_mean(run: Run, scenario: Scenario, quality: Quality, mean_in: Range) -> Statement:
    plan = Plan.of(run)
    count = channels(plan, scenario, quality).stop
    cut_short = quality == "high" and (not plan.full or plan.max_steps is not None)
    unfinished = "the graph network was trained only briefly" * cut_short
    return experiment(
        lambda: Measurement(label_rates(plan, scenario, quality), unfinished),
        samples=count,
        mean_in=mean_in,
        confidence=CONFIDENCE,
        quantity="the sum rate in bit/s/Hz",
        scope=f"{count:,} channels" + f", {SMALL}" * (quality == "high" and not plan.full),
    )


def published_table(plan: Plan, title: str, figures: dict[Quality, dict[Scenario, float]]) -> Table:
    rows = []
    for quality, published in figures.items():
        for scenario, figure in published.items():
            draw = Draw(scenario, "test", 10 * plan.seed, plan.test)
            with Runner() as runner:
                (solved,) = runner.run([Job(SOLVE, draw=draw, tol=OPTIMUM_TOLERANCE)])
            rows.append(
                [
                    named(scenario),
                    "WMMSE" if quality == "low" else "graph network, then WMMSE",
                    *(f"{figure:.2f}", shown(label_rates(plan, scenario, quality))),
                    *(f"{solved['wmmse']:.3f}", f"{solved['strongest_link']:.3f}"),
                    f"{solved['optimum']:.3f} to {solved['upper']:.3f}",
                ]
            )
    solver_columns = (f"{name}, first {plan.test:,}" for name in BASELINES.values())
    columns = ["Channels", "Powers", "Published", "Ours", *solver_columns]
    caption = (
        "Mean rates in bit/s/Hz, with 95% intervals over channels. "
        f"The last three columns are for the first {plan.test:,} of them."
    )
    return Table(titled(plan, title), columns, rows, caption=caption, published=True)


def weak_exhibits(run: Run) -> list[Table]:
    plan, rows = Plan.of(run), []
    for scenario, figure in WMMSE_WEAK.items():
        gains = channels(plan, scenario, "low").gains()
        rates = (solvers.wmmse(gains, tol=0, max_iter=steps).rate for steps in EARLY_STOPS)
        rows.append([named(scenario), f"{figure:.2f}", *map(shown, rates)])
    columns = ["Channels", "Published", *(f"{steps} steps" for steps in EARLY_STOPS)]
    return [
        published_table(plan, "Table II: WMMSE", {"low": WMMSE_WEAK}),
        Table("WMMSE stopped early", columns, rows, caption="The paper gives no stop rule."),
    ]


def strong_exhibits(run: Run) -> list[Table]:
    plan, rows = Plan.of(run), []
    for scenario, figure in LOW_QUALITY.items():
        draw = partial(rayleigh, scenario.users, plan.test, seed=plan.seed)
        rates = (
            solvers.wmmse(draw(cross_amplitude=amplitude), tol=0, max_iter=100).rate
            for amplitude in (10, 10**0.5)
        )
        rows.append([named(scenario), f"{figure:.2f}", *map(shown, rates)])
    columns = ["Channels", "Published", "Amplitude x 10 (section V)", "Power x 10 (Figure 1)"]
    return [
        published_table(plan, "Table I: the labels", {"low": LOW_QUALITY, "high": HIGH_QUALITY}),
        Table("WMMSE under the two definitions of strong interference", columns, rows),
    ]


@claim(
    title="WMMSE has the published rates under weak interference",
    source="Song, Table II",
    origin="paper",
    part_of="Table II",
    expect="contradicted",
    reading="WMMSE takes 100 steps from full power, with noise and power limit 1. The paper gives "
    "no stop rule, and stopping after about five steps gives rates close to both of its figures.",
    erratum="State WMMSE's stop rule. After 100 steps it averages about 2.83 bit/s/Hz at K = 10, "
    "not 2.74.",
    grade="unreproduced",
    exhibits=weak_exhibits,
)
def wmmse_weak(*, run: Run) -> dict[str, Statement]:
    """Under weak interference WMMSE averages 2.06 bit/s/Hz for 5 users and 2.74 for 10, to
    within 0.05.
    """
    return {
        named(scenario): label_mean(run, scenario, "low", (figure - MARGIN, figure + MARGIN))
        for scenario, figure in WMMSE_WEAK.items()
    }


@claim(
    title="WMMSE's labels have the published rates, and our high-quality ones are no worse",
    source="Song, section III and Table I",
    origin="paper",
    part_of="Table I",
    expect=lambda run: (
        "supported" if run.full and not run.max_steps else ("supported", "undecided")
    ),
    reading="The test of the high-quality labels is one-sided, and does not reproduce their rates. "
    "Ours are within 1% of the optimum, and above the paper's: about 1.91 against 1.87 "
    f"for 10 users, and 2.15 against 2.00 for 20. {OFFSET}",
    exhibits=strong_exhibits,
)
def strong_labels(*, run: Run) -> dict[str, Statement]:
    """Under strong interference WMMSE's labels average 1.65 bit/s/Hz for 10 users and 1.88 for 20.

    Started from a graph network's output, they reach 1.87 and 2.00. Our network is not the
    paper's, so for these a higher rate also counts. Each figure is allowed 0.05.
    """
    low = {
        f"low quality, K = {s.users}": label_mean(run, s, "low", (figure - MARGIN, figure + MARGIN))
        for s, figure in LOW_QUALITY.items()
    }
    high = {
        f"high quality, K = {s.users}": label_mean(run, s, "high", (figure - MARGIN, None))
        for s, figure in HIGH_QUALITY.items()
    }
    return low | high


@claim(
    title="the strongest link alone beats the published rates of the high-quality labels",
    source="Ours",
    reading="Noise and power limit are 1, and cross amplitudes ten times the direct ones. The "
    "published means are taken as exact: at K = 10 the lead is only 0.04 bit/s/Hz, inside the "
    f"0.05 that we allow published figures elsewhere. {OFFSET}",
)
def strongest_link_beats_labels(*, run: Run) -> dict[str, Statement]:
    """Under strong interference, switching on only the link with the largest direct gain does
    better than the paper's high-quality labels, and so than every network in its Table I.
    """

    def rates(users: int) -> Floats:
        gains = rayleigh(users, count, seed=run.seed, cross_amplitude=STRONG_CROSS_AMPLITUDE)
        return np.asarray(solvers.strongest_link(gains).rate)

    count = 10_000
    return {
        named(scenario): experiment(
            partial(rates, scenario.users),
            samples=count,
            mean_in=(figure + RESOLUTION, None),
            confidence=CONFIDENCE,
            quantity=f"the sum rate in bit/s/Hz (published labels: {figure:.2f})",
            scope=f"{count:,} channels",
        )
        for scenario, figure in HIGH_QUALITY.items()
    }
