"""Our results in the shape of the paper's tables and figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from powerproof.claims.experiments.judging import SMALL
from powerproof.claims.experiments.protocol import CONFIDENCE, MARGIN, Arm, Plan, named
from powerproof.claims.experiments.study import Outcome, outcome
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import student_margin
from powerproof.verify import Plot, Series, Table

BASELINES = {"wmmse": "WMMSE", "strongest_link": "strongest link", "optimum": "optimum"}
RATE = "sum rate (bit/s/Hz)"
ROUNDED = "Unless marked, the outputs of the paper's network are rounded, which is our inference."


def interval(values: Floats) -> tuple[Floats, Floats]:
    """The mean along the first axis, and the half-width of its 95% t interval."""
    return values.mean(0), student_margin(values)


def shown(values: Floats) -> str:
    return "{:.3f} ± {:.3f}".format(*interval(values))


def shares(result: Outcome, whole: Floats) -> list[str]:
    """The rates with rounded and with soft outputs, as percentages of `whole`."""
    rates = result.rates["rounded"], result.rates["soft"]
    return ["{:.1%} ± {:.1%}".format(*interval(rate / whole)) for rate in rates]


def titled(plan: Plan, title: str) -> str:
    title = f"Song's {title}" if title.startswith(("Table", "Figure")) else title
    return title if plan.full else f"{title} ({SMALL})"


def level(rates: Floats, published: float) -> str:
    """What the claims find of this one figure."""
    mean, reach = rates.mean(), student_margin(rates, CONFIDENCE)
    if mean - reach >= published - MARGIN:
        return "reached"
    return "too close to call" if mean + reach >= published - MARGIN else "not reached"


def beside_published(plan: Plan, title: str, published: Mapping[Arm, float], note: str) -> Table:
    rows = []
    for arm, figure in published.items():
        ours = outcome(plan, arm)
        rounded, soft = ours.rates["rounded"], ours.rates["soft"]
        rows.append(
            [
                *(named(arm.scenario), arm.name, f"{figure:.2f}"),
                *(shown(rounded), level(rounded, figure), shown(soft), level(soft, figure)),
            ]
        )
    columns = ["Published", "Ours, rounded", "Level, rounded", "Ours, soft", "Level, soft"]
    caption = (
        "Mean test rates in bit/s/Hz, with 95% intervals over seeds. A level is reached if the "
        f"wider {CONFIDENCE:.2%} interval lies above the published figure less {MARGIN}. Rounding "
        "each output to on or off is our inference, and the verdicts use it; soft outputs are "
        f"the sigmoid's own. {note}"
    ).strip()
    if not plan.full:
        caption += " The sizes named are the paper's: this run had far fewer samples and steps."
    return Table(
        titled(plan, title),
        ["Channels", "Learner", *columns],
        rows,
        caption=caption,
        published=True,
    )


def bars(plan: Plan, title: str, groups: Mapping[str, Mapping[str, Arm]], caption: str) -> Plot:
    """`groups` maps each place on the axis to its arms by label. The solvers stand beside them."""
    values: dict[str, dict[str, Floats]] = {}
    for group, arms in groups.items():
        for label, arm in arms.items():
            values.setdefault(label, {})[group] = outcome(plan, arm).rate
    for name, label in BASELINES.items():
        first = {group: outcome(plan, next(iter(arms.values()))) for group, arms in groups.items()}
        values[label] = {group: result.solvers[name] for group, result in first.items()}
    series = [with_intervals(label, by_group, "bars") for label, by_group in values.items()]
    caption = f"{caption} Test channels; 95% intervals over seeds. {ROUNDED}"
    return Plot(titled(plan, title), "", RATE, series, caption=caption)


def with_intervals(label: str, values: Mapping[Any, Floats], style: Any = "line") -> Series:
    mean, reach = np.transpose([interval(each) for each in values.values()])
    return Series(label, list(values), mean, low=mean - reach, high=mean + reach, style=style)


def curves(
    plan: Plan,
    title: str,
    arms: Sequence[Arm],
    levels: Mapping[str, float],
    *,
    with_soft: bool = False,
) -> Plot:
    series = []
    for arm in arms:
        result = outcome(plan, arm)
        drawn = {arm.name: result.curves}
        if with_soft:
            drawn[f"{arm.name}, soft outputs"] = result.soft_curves
        series += [
            Series(label, result.steps, rates.mean(0), low=rates.min(0), high=rates.max(0))
            for label, rates in drawn.items()
        ]
    ends = [0, plan.steps(arms[0])]
    series += [Series(label, ends, [level] * 2, style="dashed") for label, level in levels.items()]
    caption = f"Validation channels: the mean over seeds, and their range. {ROUNDED}"
    return Plot(titled(plan, title), "steps", RATE, series, caption=caption)


def solver_levels(plan: Plan, arm: Arm) -> dict[str, float]:
    solvers = outcome(plan, arm).solvers
    return {label: float(solvers[name].mean()) for name, label in BASELINES.items()}


def the_runs(plan: Plan, title: str, arms: Iterable[Arm]) -> Table:
    """Each arm's setting, its rates with both kinds of outputs, and how its training ended."""
    rows = []
    for arm in arms:
        result, setting = outcome(plan, arm), arm.setting
        rows.append(
            [
                *(named(arm.scenario), arm.name),
                "its own" if arm.equivariant else f"{setting.learning_rate:g}, {setting.inputs}",
                *(plan.length(arm), len(result.rate)),
                *(shown(result.rates["rounded"]), shown(result.rates["soft"])),
                "yes" if result.rising else "no",
            ]
        )
    columns = ["Learning rate, inputs", "Length", "Seeds", "Rounded", "Soft", "Still rising"]
    caption = "Mean test rates in bit/s/Hz, with 95% intervals over seeds."
    title = titled(plan, f"{title}: the runs")
    return Table(title, ["Channels", "Learner", *columns], rows, caption=caption)
