"""Filling the templates."""

from typing import Any

from powerproof.pages.templates import environment
from powerproof.plurals import counted
from powerproof.verify.report import (
    as_html,
    as_markdown,
    findings,
    graph,
    layout,
    mathml,
    plots,
    prose,
    tables,
    witnesses,
)
from powerproof.verify.report.outline import Outline
from powerproof.verify.report.records import Report


def html(report: Report) -> str:
    """One file that needs nothing else, apart from the certificates that it links."""
    outline = Outline(report)
    writer = as_html.Writer(outline)
    filters = {
        "inline": writer.inline,
        "paragraphs": writer.paragraphs,
        "formula": mathml.typeset,
        "svg": plots.svg,
        "laid_out": layout.laid_out,
    }
    return _render("report.html.jinja", outline, filters)


def markdown(report: Report) -> dict[str, str]:
    """report.md and the figures that it links, by relative path."""
    outline = Outline(report)
    filters = {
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
    figures = {shown.path: str(plots.svg(shown)) for shown in outline.figures}
    return {"report.md": _render("report.md.jinja", outline, filters)} | figures


def _render(template: str, outline: Outline, filters: dict[str, Any]) -> str:
    templates = environment("powerproof.verify.report", "templates")
    templates.filters |= filters | {
        "regrouped": witnesses.regrouped,
        "opening": prose.opening,
        "grid": tables.grid,
        "graph": lambda chapter: graph.of_chapter(chapter, outline),
    }
    shared = {
        "outline": outline,
        "findings": findings,
        "colours": graph.COLOURS,
        "counted": counted,
    }
    return templates.get_template(template).render(shared)
