"""The only markup in a claim's text: paragraphs, `code` and $LaTeX$."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# Pandoc's rule, under which "costs $5 or $6" is text.
_MARKUP = re.compile(
    r"(?P<dollar>\\\$)"
    r"|`(?P<code>[^`]+)`"
    r"|\$\$(?P<display>[^$]+)\$\$"
    r"|\$(?P<math>(?!\s)(?:\\.|[^$\\])+)(?<!\s)\$(?!\d)"
)


class Span(NamedTuple):
    kind: Literal["text", "code", "math"]
    content: str


class Spans(list[Span]):
    """Text whose markup has been read already."""


def joined(*texts: str) -> Spans:
    """Each text is read by itself, so that a dollar in one cannot pair with one in the next."""
    found = Spans()
    for text in filter(None, texts):
        found += [Span("text", " ")] * text.startswith(" ") + list(spans(text))
    return found


def paragraphs(text: object) -> list[str]:
    """A blank line or a list item starts a new one."""
    blocks = re.split(r"\n\s*\n|\n(?=\s*[-*•] [^\W\d])", str(text))
    return [block for block in blocks if block.strip()]


def spans(text: object) -> Iterator[Span]:
    if isinstance(text, Spans):
        yield from text
        return
    line, start = " ".join(str(text).split()), 0
    for found in _MARKUP.finditer(line):
        yield Span("text", line[start : found.start()])
        if found["dollar"]:
            yield Span("text", "$")
        elif found["code"]:
            yield Span("code", found["code"])
        else:
            yield Span("math", found["math"] or found["display"])
        start = found.end()
    yield Span("text", line[start:])


def opening(clause: object) -> str:
    """With a capital, unless it starts with what may be a variable."""
    return re.sub(r"^(?=a |[a-z]{2,}[ ,'-])[a-z]", lambda first: first[0].upper(), str(clause))
