"""Figures as inline SVG, in colours that colour-blind readers can tell apart."""

import io
import re
import warnings
from collections.abc import Callable
from hashlib import sha256

import matplotlib.style
from cycler import cycler
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, without the yellow that is faint on white."""

STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "font.size": 9,
    "image.cmap": "cividis",
    "svg.fonttype": "none",
    "svg.hashsalt": "powerproof",
}


def svg_figure(
    draw: Callable[[Axes], object], description: str, *, inches: tuple[float, float] = (6.0, 3.4)
) -> Markup:
    """Call `draw` on fresh axes. The same drawing gives the same bytes, whatever the user's rc.

    `description` is read out by screen readers, and should differ between a page's figures.
    """
    text = io.StringIO()
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=inches, layout="constrained")
        draw(figure.add_subplot())
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=blank)
    body = text.getvalue().partition("<svg ")[2]
    # Element ids and style rules belong to the whole page once the SVG is inside it.
    prefix = "f" + sha256(description.encode()).hexdigest()[:6]
    body = re.sub(r'( id="|href="#|url\(#)(?=[^<>]*>)', rf"\g<1>{prefix}-", body)
    body = re.sub(r"<style.*?</style>", "", body, count=1, flags=re.DOTALL)
    return Markup('<svg role="img" aria-label="{}" ').format(description) + Markup(body)


def literal(text: str) -> str:
    """A user's text as a label: matplotlib typesets between dollars and hides leading `_`."""
    return re.sub(r"^_", " _", text.replace("$", r"\$"))
