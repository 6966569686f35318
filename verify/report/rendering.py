"""Filling the templates."""

from collections.abc import Callable
from typing import Any

from powerproof.pages.templates import environment
from powerproof.plurals import counted
from powerproof.verify.report import (
    as_html,
    as_latex,
    as_markdown,
    errata,
    evidence,
    findings,
    graph,
    layout,
    linear,
    mathml,
    palette,
    prose,
    rulings,
    tables,
    witnesses,
)
from powerproof.verify.report.outline import Outline, Shown
from powerproof.verify.report.records import Report

_MARKDOWN: dict[str, Any] = {
    "inline": as_markdown.inline,
    "paragraphs": as_markdown.paragraphs,
    "plain": as_markdown.plain,
    "code": as_markdown.code,
    "coq": as_markdown.coq,
    "formula": as_markdown.formula,
    "matrix": as_markdown.matrix,
    "row": as_markdown.row,
    "mermaid": as_markdown.mermaid,
}
_LATEX: dict[str, Any] = {
    "inline": as_latex.inline,
    "paragraphs": as_latex.paragraphs,
    "code": as_latex.code,
    "foreign": as_latex.foreign,
}


def html(report: Report) -> str:
    """One file that needs nothing else, apart from the certificates and errata that it links."""
    outline = Outline(report)
    writer = as_html.Writer(outline)
    filters = {
        "inline": writer.inline,
        "paragraphs": writer.paragraphs,
        "formula": mathml.typeset,
        "svg": _drawing(outline),
        "laid_out": layout.laid_out,
    }
    return _render("report.html.jinja", outline, filters)


def markdown(report: Report) -> dict[str, str]:
    """report.md and the figures that it links, by relative path."""
    outline = Outline(report)
    svg = _drawing(outline)
    figures = {shown.path: str(svg(shown)) for shown in outline.figures}
    return {
        "report.md": _render("report.md.jinja", outline, _MARKDOWN, folder="", page="")
    } | figures


def findings_table(report: Report, folder: str) -> str:
    """How report.md opens, for a document from which `folder` leads to the report."""
    place = {"folder": f"{folder}/", "page": f"{folder}/report.md"}
    return _render("findings.md.jinja", Outline(report), _MARKDOWN, **place)


def errata_files(report: Report) -> dict[str, str]:
    """Each paper's errata as a page, Markdown and LaTeX, by relative path."""
    outline = Outline(report)
    writer = as_html.Writer(outline, linear.typeset, "../report.html")
    page: dict[str, Any] = {"inline": writer.inline, "paragraphs": writer.paragraphs}
    return {
        f"{each.stem}.{suffix}": _render(f"errata.{suffix}.jinja", outline, filters, document=each)
        for each in errata.documents(outline)
        for suffix, filters in {"html": page, "md": _MARKDOWN, "tex": _LATEX}.items()
    }


def _drawing(outline: Outline) -> Callable[[Shown], str]:
    places = palette.assigned([shown.content for shown in outline.figures])

    def svg(shown: Shown) -> str:
        # matplotlib is slow to load, and most reports on a user's claims have no figure.
        from powerproof.verify.report import plots

        return plots.svg(shown, palette=places)

    return svg


def _render(template: str, outline: Outline, filters: dict[str, Any], **values: object) -> str:
    templates = environment("powerproof.verify.report", "templates")
    templates.filters |= filters | {
        "regrouped": witnesses.regrouped,
        "evidence": evidence.typeset,
        "symbol": evidence.symbol,
        "opening": prose.opening,
        "grid": tables.grid,
        "graph": lambda chapter: graph.of_chapter(chapter, outline),
    }
    shared = {
        "outline": outline,
        "panels": rulings.panels(outline),
        "documents": errata.documents(outline),
        "errata": errata,
        "findings": findings,
        "colours": graph.COLOURS,
        "counted": counted,
    }
    return templates.get_template(template).render(shared | values)
