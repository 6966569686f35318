"""The plots on an audit's page."""

import textwrap
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from powerproof.numerics.audit.checks.stationarity import STATES
from powerproof.numerics.audit.output.passages import merit_scale, rate_scale, title
from powerproof.numerics.audit.output.summary import methods
from powerproof.numerics.audit.problems import STATIONARY, divide
from powerproof.numerics.audit.results import Findings, PolicyAudit, Score
from powerproof.numerics.instances import Floats
from powerproof.pages.figures import COLOURS, literal, svg_figure

POINTS_DRAWN = 1000
SMALLEST_RESIDUAL = 1e-6
LONGEST_LABEL, CONTEXT = 28, 6
GREY = "#6e7781"


@dataclass(frozen=True)
class CaptionedFigure:
    svg: Markup
    caption: str


def of_shares(audit: Findings) -> CaptionedFigure:
    caption = (
        "Each dot is a share of the best points found, in blue for an audited policy. The share of "
        "the optimum is certified to lie on the line to its left."
    )
    height = 0.9 + 0.24 * len(methods(audit))
    return CaptionedFigure(
        svg_figure(partial(_draw_shares, audit), caption, inches=(7.5, height)), caption
    )


def of_policy(audit: Findings, policy: PolicyAudit) -> dict[str, CaptionedFigure]:
    """By the section that each belongs to."""
    score = policy.score
    if score is None:
        return {}
    drawn = "" if audit.samples <= POINTS_DRAWN else f" ({POINTS_DRAWN:,} are drawn)"
    drawings = {
        "rivals": (
            partial(_draw_leads, audit, score),
            "Each rival's lead, with its paired 95% interval. Right of the line, the rival wins.",
        ),
        "gap": (
            partial(_draw_gaps, audit, policy),
            "The distribution of the gap. The true curve lies in the band, which may be cut off.",
        ),
        "stationarity": (
            partial(_draw_residuals, audit, policy),
            f"One point for each channel{drawn}. Left of the line, the powers are stationary.",
        ),
        "fairness": (partial(_draw_users, audit, score), "The mean rate of each user."),
    }
    if score.stationarity.median_residual is None:
        del drawings["stationarity"]
    if not score.comparisons:
        del drawings["rivals"]
    return {
        section: CaptionedFigure(
            svg_figure(draw, f"{policy.name}: {caption}", inches=(5.2, 3.0)), caption
        )
        for section, (draw, caption) in drawings.items()
    }


def _draw_shares(audit: Findings, axes: Axes) -> None:
    ranked = methods(audit)[::-1]
    for row, method in enumerate(ranked):
        colour = COLOURS[0] if method.audited else GREY
        axes.plot(method.of_optimum, [row, row], color=colour, linewidth=2, alpha=0.4)
        axes.plot(method.of_optimum.high, row, "o" if method.audited else "s", color=colour)
    axes.set_yticks(range(len(ranked)), [_label(audit, method.name) for method in ranked])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(f"Share of the optimal {audit.merit}")


def _draw_leads(audit: Findings, score: Score, axes: Axes) -> None:
    scale = merit_scale(audit)
    rivals = sorted(score.comparisons, key=lambda each: each.advantage)
    for row, rival in enumerate(rivals):
        colour = {"rival": COLOURS[1], "policy": COLOURS[0], None: GREY}[rival.winner]
        if rival.interval:
            axes.plot(
                np.divide(rival.interval, scale.factor), [row, row], color=colour, linewidth=2
            )
        axes.plot(rival.advantage / scale.factor, row, "o", color=colour, markersize=4)
    axes.set_yticks(range(len(rivals)), [_label(audit, each.rival) for each in rivals])
    axes.axvline(0, color="black", linewidth=0.8)
    axes.locator_params("x", nbins=6)
    axes.set_xlabel(f"Lead in {audit.merit} ({scale.unit})")


def _draw_gaps(audit: Findings, policy: PolicyAudit, axes: Axes) -> None:
    levels, scale = np.linspace(0, 1, 401), merit_scale(audit)

    def curve(gaps: Floats) -> Floats:
        return np.asarray(np.nanquantile(gaps, levels, method="inverted_cdf") / scale.factor)

    least, most = curve(policy.per_sample["gap_lower"]), curve(policy.per_sample["gap_upper"])
    axes.fill_betweenx(levels, least, most, color=COLOURS[0], alpha=0.2, linewidth=0)
    axes.plot(least, levels, color=COLOURS[0], label=_labels(audit)[policy.name])
    widest = least[-1]
    if merits := audit.baseline_merits:
        usual = "wmmse" if "wmmse" in merits else max(merits, key=merits.__getitem__)
        baseline = curve(audit.baseline_gaps[usual])
        axes.plot(baseline, levels, "--", color=GREY, label=_label(audit, usual))
        widest = max(widest, baseline[-1])
    # A loose bound would squeeze the curves against the axis.
    if 0 < 2 * widest < most[-1]:
        axes.set_xlim(-0.05 * widest, 2 * widest)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=f"Gap in {audit.merit} ({scale.unit})", ylabel="Channels within this gap")
    axes.legend(loc="lower right", title="To the best point found")


def _draw_residuals(audit: Findings, policy: PolicyAudit, axes: Axes) -> None:
    shown = np.unique(np.linspace(0, audit.samples - 1, POINTS_DRAWN).astype(int))
    columns = {name: values[shown] for name, values in policy.per_sample.items()}
    lost = divide(columns["gap_lower"], audit.per_sample["optimum_lower"][shown])
    residual = columns["kkt_residual"].clip(min=SMALLEST_RESIDUAL)
    for state, marker, colour in zip(STATES, "osx", (2, 1, 0), strict=True):
        here = columns["state"] == state
        points, label = (residual[here], lost[here]), state.replace("_", " ")
        axes.plot(*points, marker, label=label, color=COLOURS[colour], markersize=3, alpha=0.6)
    axes.axvline(STATIONARY, color="black", linewidth=0.8)
    axes.set(
        xscale="log", xlim=(SMALLEST_RESIDUAL / 2, 2), ylabel="Share of the best sum rate lost"
    )
    axes.set_ylim(top=max(0.02, 1.05 * lost.max()), bottom=-0.03 * max(0.02, lost.max()))
    axes.set_xticks([1e-6, 1e-4, 1e-2, 1], ["≤ 0.000001", "0.0001", "0.01", "1"])
    axes.set_xlabel("KKT residual")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, handletextpad=0)


def _draw_users(audit: Findings, score: Score, axes: Axes) -> None:
    users, scale = range(audit.users), rate_scale(audit)
    own, best = np.divide(
        [score.fairness.user_rates, audit.optimum.fairness.user_rates], scale.factor
    )
    axes.bar(users, own, color=COLOURS[0], label="these powers")
    axes.plot(users, best, "D", color="black", markersize=3, label="best points found")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="User", ylabel=f"Mean rate ({scale.unit})", xlim=(-0.6, audit.users - 0.4))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def _label(audit: Findings, method: str) -> str:
    return _labels(audit).get(method) or title(audit, method)


def _labels(audit: Findings) -> dict[str, str]:
    """A label for each policy. Long names lose what they share, and never what tells them apart."""
    names = [policy.name for policy in audit.policies]
    long = [name for name in names if len(name) > LONGEST_LABEL]
    short = {name: "…" + name[1 - LONGEST_LABEL :] for name in long}
    if len(set(short.values())) < len(long):
        start = max(_shared(long) - CONTEXT, 0)
        end = max(_shared([name[::-1] for name in long]) - CONTEXT, 0)
        short = {
            name: "…" * bool(start) + name[start : len(name) - end] + "…" * bool(end)
            for name in long
        }
    if len({*short.values(), *names}) < len(long) + len(names):
        short = {}
    return {name: literal(textwrap.fill(short.get(name, name), LONGEST_LABEL)) for name in names}


def _shared(names: list[str]) -> int:
    """How many first characters they have in common."""
    columns = zip(*names, strict=False)
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, columns)))
