"""The verification report as a page and as Markdown, each a function of report.json alone."""

from powerproof.verify.report.rendering import html, markdown

__all__ = ["html", "markdown"]
