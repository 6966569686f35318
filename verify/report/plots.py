"""Drawing a plot exhibit. Series differ in marker, dashes or position as well as in colour."""

import json
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, to_hex, to_rgb
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from powerproof.pages.figures import COLOURS, literal, svg_figure
from powerproof.verify.report import prose
from powerproof.verify.report.outline import Shown

# Grey for black, which would hide a bar's interval.
_PALETTE = (*COLOURS[:-1], "#6b6b6b")
_MARKERS = "osD^vPX"
_DASHES = ((0, (6, 2)), (0, (3, 2)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.5)))
_MARKED_POINTS = 12
_UPRIGHT = 48
"""Characters that fit along the height of the axes."""
_MOST_VECTOR_POINTS = 1_500
_WIDTH, _HEIGHT, _LEGEND_ROW, _LEGEND_CHARACTERS = 5.2, 3.1, 0.19, 74


def svg(shown: Shown, palette: Mapping[str, int]) -> Markup:
    """`palette` gives each label its colour, marker and dashes."""
    labels = [str(series["label"]) for series in shown.content["series"]]
    spare = count(max((palette[label] for label in labels), default=0) + 1)
    # A label that is repeated, or left empty, names no method.
    places = [next(spare) if x in labels[:i] else palette[x] for i, x in enumerate(labels)]
    content = json.dumps(shown.content | {"places": places})
    return _svg(content, f"{shown.label}: {shown.content['title']}")


# Drawing is most of the cost of a report, and both formats show the same figures.
@lru_cache(maxsize=256)
def _svg(content: str, description: str) -> Markup:
    plot = json.loads(content)
    try:
        names = [s["label"] for s in plot["series"]] + (plot["field"] or {}).get("categories", [])
        longest = max((len(str(name)) for name in names), default=0)
        columns = max(1, min(len(names), _LEGEND_CHARACTERS // (longest + 8)))
        height = _HEIGHT + 0.7 * bool(plot["field"]) + _LEGEND_ROW * -(-len(names) // columns)
        return svg_figure(partial(_draw, plot, columns), description, inches=(_WIDTH, height))
    except (ValueError, TypeError, IndexError, OverflowError) as error:
        # An exhibit never decides a verdict, so a bad one must not cost the report.
        return svg_figure(partial(_apologise, str(error)), description, inches=(_WIDTH, 1))


def _apologise(reason: str, axes: Axes) -> None:
    axes.set_axis_off()
    axes.text(0, 0.5, literal(f"This plot cannot be drawn:\n{reason:.80}"), va="center")


def _draw(plot: dict[str, Any], legend_columns: int, axes: Axes) -> None:
    handles = _field(plot["field"], axes) if plot["field"] else []
    bars = [series for series in plot["series"] if series["style"] == "bars"]
    named = [s for s in plot["series"] if s in bars or any(isinstance(x, str) for x in s["x"])]
    groups = list(dict.fromkeys(x for series in named for x in series["x"]))
    for index, series in zip(plot["places"], plot["series"], strict=True):
        x = _numbers([groups.index(x) for x in series["x"]] if series in named else series["x"])
        y, low, high = (
            _numbers(series["y"] if series[k] is None else series[k]) for k in ("y", "low", "high")
        )
        if plot["y_log"]:
            y[y <= 0] = np.nan
        if plot["x_log"] and not groups:
            x[x <= 0] = np.nan
        if series in bars:
            width = 0.8 / len(bars)
            x += width * (bars.index(series) - (len(bars) - 1) / 2)
            handles.append(axes.bar(x, y, 0.92 * width, color=_colour(index)))
        else:
            handles.append(_curve(x, y, series["style"], index, bool(plot["field"]), axes))
        handles[-1].set_label(_label(series["label"]))
        if series["low"] is not None or series["high"] is not None:
            if series["style"] in ("line", "dashed") and len(x) > 1:
                axes.fill_between(x, low, high, color=_colour(index), alpha=0.18, linewidth=0)
            else:
                axes.vlines(x, low, high, color="black", linewidth=1, zorder=3)
    _axes(plot, groups, axes)
    if handles := [handle for handle in handles if handle.get_label()]:
        axes.figure.legend(handles=handles, loc="outside lower center", ncols=legend_columns)


def _axes(plot: dict[str, Any], groups: list[Any], axes: Axes) -> None:
    axes.set(xlabel=_label(plot["x_label"]), ylabel=_label(plot["y_label"], _UPRIGHT))
    if plot["y_log"] and axes.dataLim.y1 > 0:
        axes.set_yscale("log")
        _plain_ticks(axes.yaxis)
    if groups:
        crowded = max(len(str(group)) for group in groups) * len(groups) > _LEGEND_CHARACTERS
        slant: dict[str, Any] = {"rotation": 25, "ha": "right"} if crowded else {}
        axes.set_xticks(
            range(len(groups)), [_label(group, _UPRIGHT // 2) for group in groups], **slant
        )
        axes.grid(visible=False, axis="x")
    elif plot["x_log"] and axes.dataLim.x1 > 0:
        axes.set_xscale("log")
        _plain_ticks(axes.xaxis)
    elif not plot["field"] and all(x % 1 == 0 for s in plot["series"] for x in s["x"] if x):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _plain_ticks(axis: Axis) -> None:
    """A short logarithmic axis would otherwise have only one or two labels."""
    low, high = axis.get_view_interval()
    if 5 * low < high < 400 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")


def _curve(
    x: NDArray[Any], y: NDArray[Any], style: str, index: int, on_field: bool, axes: Axes
) -> Any:
    points = style == "points"
    return axes.plot(
        x,
        y,
        color=_colour(index),
        linestyle={"points": "none", "dashed": _DASHES[index % len(_DASHES)]}.get(style, "-"),
        linewidth=1.4,
        marker=_MARKERS[index % len(_MARKERS)] if points or style == "line" or len(x) < 2 else "",
        markevery=None if points else max(1, len(x) // _MARKED_POINTS),
        markersize=8 if on_field and points and len(x) < _MARKED_POINTS else 3.5,
        markeredgecolor="white" if on_field else None,
        clip_on=not (on_field and points),
        rasterized=points and len(x) > _MOST_VECTOR_POINTS,
        zorder=3,
    )[0]


def _field(field: dict[str, Any], axes: Axes) -> list[Any]:
    """Returns the legend's entries."""
    x, y, z = (_numbers(field[key]) for key in "xyz")
    axes.grid(visible=False)
    if not (names := field["categories"]):
        levels = axes.contourf(x, y, z, levels=14)
        axes.figure.colorbar(levels, label=_label(field["label"], _UPRIGHT))
        return []
    tints = [0.4 + 0.6 * np.array(to_rgb(_colour(index))) for index in range(len(names))]
    colours = ListedColormap(tints)
    axes.pcolormesh(x, y, z, cmap=colours, vmin=-0.5, vmax=len(names) - 0.5, rasterized=True)
    axes.set_title(_label(field["label"]), fontsize="medium")
    # Tints alone are hard to tell apart, so each region is numbered at its deepest point.
    for index in range(len(names)):
        depth = distance_transform_edt(np.pad(z == index, 1))[1:-1, 1:-1]
        if depth.any():
            row, column = divmod(int(depth.argmax()), depth.shape[1])
            axes.text(x[column], y[row], str(index + 1), ha="center", va="center", weight="bold")
    return [Patch(color=tints[i], label=f"{i + 1}: {_label(name)}") for i, name in enumerate(names)]


def _colour(index: int) -> str:
    """Past the end of the palette, its colours return lighter."""
    turn, place = divmod(index, len(_PALETTE))
    red, green, blue = (1 - (1 - part) * 0.5 ** (turn % 2) for part in to_rgb(_PALETTE[place]))
    return to_hex((red, green, blue))


def _numbers(values: Any) -> NDArray[np.float64]:
    """Null, which stands for a value that is not finite, becomes a gap."""
    return np.array(values, dtype=float)


def _label(text: object, width: int = _LEGEND_CHARACTERS) -> str:
    """With its mathematics typeset if matplotlib can, and otherwise as it was written."""
    spans = list(prose.spans(text))
    if any(span.kind == "math" for span in spans):
        label = "".join(f"${s.content}$" if s.kind == "math" else literal(s.content) for s in spans)
        with suppress(ValueError, RecursionError):
            MathTextParser("path").parse(label)
            return label
    return literal(textwrap.fill(str(text), width, max_lines=3, placeholder=" …"))
