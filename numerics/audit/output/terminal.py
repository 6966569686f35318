"""An audit as plain text."""

import textwrap

from rich.console import Console
from rich.table import Column, Table

from powerproof.numerics.audit.output import summary
from powerproof.numerics.audit.output.details import findings, what_mending_gives
from powerproof.numerics.audit.output.passages import Passage, TextTable
from powerproof.numerics.audit.results import Findings

WIDTH = 100
NEVER_WRAPPED = 100_000


def as_text(audit: Findings, *, details: bool) -> str:
    several = len(audit.policies) > 1
    blocks = [
        "\n".join(map(_wrap, summary.setting(audit))),
        "\n".join(_wrap(sentence) for sentence, _ in summary.headlines(audit)),
        *(_wrap(f"Warning: {warning}") for warning in summary.warnings(audit)),
        *map(_section, summary.passages(audit)),
    ]
    if several and not details:
        infeasible = [policy for policy in audit.policies if not policy.feasible]
        mended = [f"{policy.name}: {what_mending_gives(audit, policy)}" for policy in infeasible]
        blocks += [_section(Passage("Broken constraints", mended))] if mended else []
        blocks.append("For each policy's gaps, worst channels and rivals, give --details or --out.")
        return "\n\n".join(blocks)
    for policy in audit.policies:
        suffix = f" ({policy.name})" * several
        blocks += [_section(each, suffix) for each in findings(audit, policy).values()]
    return "\n\n".join(blocks)


def _section(section: Passage, suffix: str = "") -> str:
    lines = [section.title + suffix, *(_wrap(sentence, "  ") for sentence in section.sentences)]
    for table in section.tables:
        lines += ["", *_table(table)]
    return "\n".join(lines)


def _table(table: TextTable) -> list[str]:
    name, *numbers = table.headings
    columns = [Column(heading, justify="right") for heading in numbers]
    grid = Table(f"  {name}", *columns, box=None, padding=(0, 1), pad_edge=False)
    for number, (first, *cells) in enumerate(table.rows):
        grid.add_row(f"{'*' if number in table.marked else ' '} {first}", *cells)
    console = Console(width=NEVER_WRAPPED, markup=False, emoji=False)
    drawn = console.render_lines(grid, pad=False)
    lines = ["".join(piece.text for piece in line).rstrip() for line in drawn]
    caption = ("*: audited. " * bool(table.marked) + table.caption) if table.caption else ""
    return [*lines, _wrap(caption, "  ")] if caption else lines


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
