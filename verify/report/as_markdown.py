"""Text, mathematics and graphs in the Markdown of GitHub and GitLab."""

import re
from collections.abc import Iterable

from powerproof.verify.report import findings, mathml, prose
from powerproof.verify.report.graph import COLOURS, Graph

_INLINE_MARKUP = re.compile(r"[\\`*\[\]$~#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|!$")
_BLOCK_MARKUP = re.compile(r"^( ?\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=](?=[-+= ]|$))")
_LONGEST_TYPESET = 120
"""Characters of a formal statement. Hosts wrap code, but not mathematics."""


def plain(text: object) -> str:
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(text)))
    escaped = _BLOCK_MARKUP.sub(r"\1\\\2", escaped)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def code(text: str) -> str:
    line = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " * (len(fence) > 1 or not line)
    return f"{fence}{padding}{line}{padding}{fence}"


def coq(text: str) -> str:
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}coq\n{text}\n{fence}"


def math(latex: str) -> str:
    """The backticks keep it literal, also where mathematics is not typeset."""
    if re.search(r"[`$]|\\(href|url|style|class|css|html|require)", latex):
        return code(latex)
    # GitHub refuses \operatorname.
    allowed = latex.strip().replace(r"\operatorname", r"\mathrm")
    return f"$`{allowed}`$" if mathml.convert(latex) else code(latex)


def formula(latex: str, text: str) -> str:
    return math(latex) if latex and len(text) <= _LONGEST_TYPESET else code(text)


def inline(text: object) -> str:
    write = {"text": plain, "code": code, "math": math}
    written = ""
    for span in prose.spans(text):
        piece = write[span.kind](span.content)
        # Two code spans that touch would read as one, with a longer fence.
        written += " " * (written.endswith("`") and piece.startswith("`")) + piece
    return written


def paragraphs(text: str) -> str:
    return "\n\n".join(map(inline, prose.paragraphs(text)))


def row(cells: Iterable[str]) -> str:
    """Cells that are Markdown already. A bar ends a cell even inside code."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def matrix(rows: list[list[str]]) -> str:
    """Indented, as code inside a list item."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("      " + "  ".join(map(str.rjust, line, widths)) for line in rows)


def mermaid(graph: Graph) -> str:
    lines = ["flowchart LR"]
    for index, node in enumerate(graph.nodes):
        label = re.sub(r"[^\w .]", lambda found: f"#{ord(found[0])};", node.label)
        verdict = node.claim["verdict"]
        lines.append(f'  n{index}["{findings.SIGNS[verdict]} {label}"]:::{verdict}')
    lines += [
        f"  n{e.start} {'-. repairs .->' if e.repair else '-->'} n{e.end}" for e in graph.edges
    ]
    for verdict in dict.fromkeys(node.claim["verdict"] for node in graph.nodes):
        ink, wash = COLOURS[verdict]
        lines.append(f"  classDef {verdict} fill:{wash},stroke:{ink},color:#1b1f24")
    return "\n".join(lines)
