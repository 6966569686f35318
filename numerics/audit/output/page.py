"""An audit as one self-contained HTML page."""

import re
import textwrap
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from powerproof.numerics.audit.checks.stationarity import STATES
from powerproof.numerics.audit.output import outline
from powerproof.numerics.audit.problems import STATIONARY, divide
from powerproof.numerics.audit.results import Findings, PolicyAudit, Score
from powerproof.pages.figures import COLOURS, literal, svg_figure
from powerproof.pages.templates import environment

POINTS_DRAWN = 1000
SMALLEST_RESIDUAL = 1e-6
LONGEST_LABEL, CONTEXT = 28, 6
GREY = "#6e7781"


@dataclass(frozen=True)
class CaptionedFigure:
    svg: Markup
    caption: str


def as_html(audit: Findings) -> str:
    policies = [
        (policy, outline.findings(audit, policy), _plots(audit, policy))
        for policy in audit.policies
    ]
    template = environment("powerproof.numerics.audit.output").get_template("audit.html.jinja")
    return template.render(audit=audit, outline=outline, breakable=_breakable, policies=policies)


def _plots(audit: Findings, policy: PolicyAudit) -> dict[str, CaptionedFigure]:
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
            "The distribution of the gap. The true curve lies in the band beside the solid line.",
        ),
        "stationarity": (
            partial(_draw_residuals, audit, policy),
            f"One point for each channel{drawn}. Left of the line, the powers are stationary.",
        ),
        "fairness": (partial(_draw_users, audit, score), "The mean rate of each user."),
    }
    return {
        section: CaptionedFigure(
            svg_figure(draw, f"{policy.name}: {caption}", inches=(5.2, 3.0)), caption
        )
        for section, (draw, caption) in drawings.items()
    }


def _draw_leads(audit: Findings, score: Score, axes: Axes) -> None:
    rivals = sorted(score.comparisons, key=lambda each: each.advantage)
    for row, rival in enumerate(rivals):
        colour = {"rival": COLOURS[1], "policy": COLOURS[0], None: GREY}[rival.winner]
        if rival.interval:
            axes.plot(rival.interval, [row, row], color=colour, linewidth=2)
        axes.plot(rival.advantage, row, "o", color=colour, markersize=4)
    labels = _labels(audit)
    names = [labels.get(each.rival) or outline.title(each.rival) for each in rivals]
    axes.set_yticks(range(len(rivals)), names)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.locator_params("x", nbins=6)
    axes.set_xlabel("Lead in mean rate (bit/s/Hz)")


def _draw_gaps(audit: Findings, policy: PolicyAudit, axes: Axes) -> None:
    levels = np.linspace(0, 1, 401)
    least, most, wmmse = (
        np.quantile(gaps, levels, method="inverted_cdf")
        for gaps in (
            policy.per_sample["gap_lower"],
            policy.per_sample["gap_upper"],
            audit.per_sample["optimum_lower"] - audit.per_sample["wmmse"],
        )
    )
    axes.fill_betweenx(levels, least, most, color=COLOURS[0], alpha=0.2, linewidth=0)
    axes.plot(least, levels, color=COLOURS[0], label=_labels(audit)[policy.name])
    axes.plot(wmmse, levels, "--", color=GREY, label="WMMSE")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Gap (bit/s/Hz)", ylabel="Channels within this gap")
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
    axes.set(xscale="log", xlim=(SMALLEST_RESIDUAL / 2, 2), ylabel="Share of the best rate lost")
    axes.set_ylim(top=max(0.02, 1.05 * lost.max()), bottom=-0.03 * max(0.02, lost.max()))
    axes.set_xticks([1e-6, 1e-4, 1e-2, 1], ["≤ 0.000001", "0.0001", "0.01", "1"])
    axes.set_xlabel("KKT residual")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, handletextpad=0)


def _draw_users(audit: Findings, score: Score, axes: Axes) -> None:
    users = range(audit.users)
    axes.bar(users, score.fairness.user_rates, color=COLOURS[0], label="these powers")
    best = audit.optimum.fairness.user_rates
    axes.plot(users, best, "D", color="black", markersize=3, label="best points found")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="User", ylabel="Mean rate (bit/s/Hz)", xlim=(-0.6, audit.users - 0.4))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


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


def _breakable(name: str) -> Markup:
    """A file's name may wrap after a separator, and a word never does."""
    pieces = re.split(r"(?<=[/\\_])", name) if len(name) > LONGEST_LABEL else [name]
    return Markup("<wbr>").join(pieces)
