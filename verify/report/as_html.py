"""A claim's text as HTML."""

from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup, escape

from powerproof.verify.report import mathml, prose
from powerproof.verify.report.outline import Outline


@dataclass(frozen=True)
class Writer:
    outline: Outline
    typeset: Callable[[str], Markup] = mathml.typeset
    report: str = ""
    """The address of the report, from another page."""

    def inline(self, text: object, *, links: bool = False) -> Markup:
        return Markup().join(self._span(span, links) for span in prose.spans(text))

    def paragraphs(self, text: str) -> Markup:
        """Here the name of a claim, set as code, links to it."""
        blocks = (self.inline(block, links=True) for block in prose.paragraphs(text))
        return Markup().join(Markup("<p>{}</p>").format(block) for block in blocks)

    def _span(self, span: prose.Span, links: bool) -> Markup:
        if span.kind == "text":
            return escape(span.content)
        if span.kind == "math":
            return self.typeset(span.content)
        code = Markup("<code>{}</code>").format(span.content)
        record = self.outline.mentioned(span.content) if links else None
        link = Markup('<a href="{}#{}">{}</a>')
        return link.format(self.report, record["anchor"], code) if record else code
