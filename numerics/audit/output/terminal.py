"""An audit as plain text."""

import textwrap

from rich.console import Console
from rich.table import Column, Table

from powerproof.numerics.audit.output import outline
from powerproof.numerics.audit.results import Findings

WIDTH = 100
NEVER_WRAPPED = 100_000


def as_text(audit: Findings) -> str:
    blocks = [
        _wrap(outline.setting(audit)),
        "\n".join(_wrap(outline.headline(audit, policy)) for policy in audit.policies),
        *(_wrap(f"Warning: {warning}") for warning in audit.warnings),
        _section(outline.overview(audit)),
    ]
    for policy in audit.policies:
        suffix = f" ({policy.name})" if len(audit.policies) > 1 else ""
        blocks += [_section(each, suffix) for each in outline.findings(audit, policy).values()]
    return "\n\n".join(blocks)


def _section(section: outline.Passage, suffix: str = "") -> str:
    lines = [section.title + suffix, *(_wrap(sentence, "  ") for sentence in section.sentences)]
    for table in section.tables:
        lines += ["", *_table(table)]
    return "\n".join(lines)


def _table(table: outline.TextTable) -> list[str]:
    name, *numbers = table.headings
    columns = [Column(heading, justify="right") for heading in numbers]
    grid = Table(name, *columns, box=None, padding=(0, 1, 0, 2))
    for row in table.rows:
        grid.add_row(*row)
    console = Console(width=NEVER_WRAPPED, markup=False, emoji=False)
    drawn = console.render_lines(grid, pad=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in drawn]
    return [*lines, _wrap(table.caption, "  ")] if table.caption else lines


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
