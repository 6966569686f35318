"""The statistical form of the claims: t intervals over seeds, paired where arms are compared."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from powerproof.claims.experiments.protocol import MARGIN, RESOLUTION, Arm, Plan
from powerproof.claims.experiments.study import Outcome, outcome
from powerproof.numerics.instances import Floats
from powerproof.verify import Measurement, Run, Statement, experiment

Range: TypeAlias = tuple[float | None, float | None]
Statistic: TypeAlias = Callable[[Outcome], Floats]

SMALL = "small version"
BETTER_LABELS = (
    "Our high-quality labels are better than the paper's (see `strong_labels`), which favours the "
    "learners that use them."
)


def over_seeds(
    run: Run,
    arms: Sequence[Arm],
    statistic: Statistic,
    *,
    mean_in: Range,
    quantity: str,
    if_all_zero: str = "",
) -> Statement:
    """The statistic of one arm, or that of the first of two less that of the second.

    A miss is undecided if more training could still mend it: in the small version, or if an arm
    whose progress would move the mean towards the range was still rising at the cap. So is
    one where the statistic is zero for every run, if `if_all_zero` says why that shows nothing.
    """
    plan = Plan.of(run)
    count = len(plan.seeds(*arms))

    def measure() -> Measurement:
        outcomes = [outcome(plan, arm) for arm in arms]
        first, *others = (statistic(each)[:count] for each in outcomes)
        values = first - sum(others)
        too_low = mean_in[0] is not None and values.mean() < mean_in[0]
        behind = outcomes[:1] if too_low else outcomes[1:]
        if not plan.full:
            return Measurement(values, f"not met in the {SMALL}; run it with --full")
        if any(each.rising for each in behind):
            cap = plan.steps(arms[0 if too_low else 1])
            return Measurement(values, f"not reached, but still rising at the cap of {cap:,} steps")
        return Measurement(values, "" if np.any([first, *others]) else if_all_zero)

    steps = " and ".join(dict.fromkeys(f"{plan.steps(arm):,}" for arm in arms))
    size = "the paper's sample sizes" if plan.full else f"{SMALL}, far short of the paper's"
    scope = f"{size}, {count} seeds, after {steps} steps and not at convergence"
    return experiment(measure, samples=count, mean_in=mean_in, quantity=quantity, scope=scope)


def held_out_rate(result: Outcome) -> Floats:
    return result.rate


def reaches(run: Run, arm: Arm, published: float) -> Statement:
    """Doing better than the paper counts, since it leaves out how long it trained."""
    quantity = f"the test rate in bit/s/Hz (published: {published:.2f})"
    return over_seeds(
        run, [arm], held_out_rate, mean_in=(published - MARGIN, None), quantity=quantity
    )


def difference(run: Run, first: Arm, second: Arm, mean_in: Range) -> Statement:
    quantity = f"the test rate of {first.name} less that of {second.name}, in bit/s/Hz"
    return over_seeds(run, [first, second], held_out_rate, mean_in=mean_in, quantity=quantity)


def beats(run: Run, better: Arm, worse: Arm, by: float = RESOLUTION) -> Statement:
    return difference(run, better, worse, (by, None))


def in_full(*verdicts: str) -> Callable[[Run], Sequence[str]]:
    """What the full run is expected to find. Shorter or longer training may find otherwise.

    Name "undecided" too where an interval ends near its margin: another processor rounds
    differently, and so trains other networks from the same seeds.
    """

    def expected(run: Run) -> Sequence[str]:
        if not run.full:
            return ("supported", "undecided")
        if run.max_steps is not None:
            return ("supported", "undecided", "contradicted")
        # With two to five seeds, another draw can widen any interval across its margin.
        return verdicts if run.seed == 0 else sorted({*verdicts, "undecided"})

    return expected
