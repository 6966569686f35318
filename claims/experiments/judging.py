"""The statistical form of the claims: t intervals over seeds, paired where arms are compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from powerproof.claims.experiments.protocol import CONFIDENCE, MARGIN, RESOLUTION, Arm, Plan
from powerproof.claims.experiments.study import Outcome, outcome
from powerproof.numerics.instances import Floats
from powerproof.verify import Measurement, Run, Statement, experiment

Range: TypeAlias = tuple[float | None, float | None]
Statistic: TypeAlias = Callable[[Outcome], Floats]

SMALL = "small version"
ROUNDING = (
    "Outputs are rounded to on or off. The paper does not say so: we infer it from the public "
    "code of its reference [2], and the tables also give the rates without rounding."
)
BETTER_LABELS = (
    "Our high-quality labels have higher rates than the paper's (see `strong_labels`), which "
    "favours the learners that use them."
)
OUR_CHOICES = f"{ROUNDING} {BETTER_LABELS}"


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

    A miss is undecided in the small version. So is one where the statistic is zero for every run,
    if `if_all_zero` says why that shows nothing.
    """
    plan = Plan.of(run)
    count = len(plan.seeds(*arms))

    def measure() -> Measurement:
        first, *others = (statistic(outcome(plan, arm))[:count] for arm in arms)
        values = first - sum(others)
        if not plan.full:
            return Measurement(values, f"not met in the {SMALL}; run it with --full")
        return Measurement(values, "" if np.any([first, *others]) else if_all_zero)

    length = " and ".join(dict.fromkeys(plan.length(arm) for arm in arms))
    outputs = " and ".join(dict.fromkeys(arm.outputs for arm in arms))
    size = "the paper's sample sizes" if plan.full else f"{SMALL}, far short of the paper's"
    return experiment(
        measure,
        samples=count,
        mean_in=mean_in,
        confidence=CONFIDENCE,
        quantity=quantity,
        scope=f"{size}, {count} seeds, {length}, {outputs} outputs",
    )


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


@dataclass(frozen=True)
class Predicted:
    """A claim's `expect`: the one verdict predicted before the full run, which is never edited.

    Where that run gave another, `found` records it, and later runs are held to that.
    """

    verdict: str
    found: str | None = None

    def __call__(self, run: Run) -> Sequence[str]:
        if not run.full:
            return ("supported", "undecided")
        recorded = self.found or self.verdict
        if run.max_steps is not None or (run.seed != 0 and recorded == "undecided"):
            return ("supported", "undecided", "contradicted")
        # Other seeds can widen any interval across its margin.
        return (recorded,) if run.seed == 0 else (recorded, "undecided")
