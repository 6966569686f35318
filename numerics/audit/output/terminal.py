"""An audit as plain text."""

import textwrap

from rich.cells import cell_len

from powerproof.numerics.audit.output import outline
from powerproof.numerics.audit.results import Findings

WIDTH = 100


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
    rows = [table.headings, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *numbers in rows:
        cells = [number.rjust(width) for number, width in zip(numbers, widths[1:], strict=True)]
        padded = name + " " * (widths[0] - cell_len(name))
        lines.append(("  " + "   ".join([padded, *cells])).rstrip())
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
