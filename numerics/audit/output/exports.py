"""An audit as files: the page, JSON, a CSV with one row for each sample, and a LaTeX table."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path

from powerproof.numerics.audit.output import summary
from powerproof.numerics.audit.results import Columns, Findings
from powerproof.outputs import OutputFolder
from powerproof.pages.latex import escaped

FILE_NAMES = ("audit.html", "audit.json", "samples.csv", "table.tex")


def require_free(folder: Path, inputs: Iterable[Path]) -> None:
    OutputFolder(folder, "audit").require_free(FILE_NAMES, inputs)


def write_folder(audit: Findings, folder: Path) -> None:
    from powerproof.numerics.audit.output.page import as_html

    # All are made before any is written, so that a failure leaves an older audit whole.
    texts = as_html(audit), as_json(audit) + "\n", per_sample_csv(audit), latex_table(audit)
    OutputFolder(folder, "audit").replace(dict(zip(FILE_NAMES, texts, strict=True)))


def as_json(audit: Findings) -> str:
    return json.dumps(audit.to_dict(), indent=2, allow_nan=False)


def per_sample_csv(audit: Findings) -> str:
    """Headings name the objective and its unit, so that no column of text is needed for that."""
    named = {
        "value": f"{audit.objective} in {audit.unit}",
        "merit": f"{audit.merit} in {audit.merit_unit}",
    }
    columns: Columns = {}
    last: Columns = {}
    for policy in audit.policies:
        # No cell may start with the name, even where a spreadsheet splits at semicolons.
        suffix = f" of {policy.name.replace(';', '%3B')}" if len(audit.policies) > 1 else ""
        for name, column in policy.per_sample.items():
            if name in named:
                last[f"{name} ({named[name]}){suffix}"] = column
            else:
                columns[name + suffix] = column
    columns |= audit.per_sample | last
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["sample", *columns])
    writer.writerows(zip(range(audit.samples), *columns.values(), strict=True))
    return text.getvalue()


def latex_table(audit: Findings) -> str:
    table = summary.ranking(audit)

    def line(cells: list[str]) -> str:
        name, *others = map(escaped, cells)
        return " & ".join([name, *(cell.replace("-", "$-$") for cell in others)]) + r" \\"

    headings = [heading.partition("\n") for heading in table.headings]
    comment = " ".join([*summary.setting(audit), table.caption]).rstrip()

    return "\n".join(
        [
            rf"% Needs \usepackage{{booktabs}}. {comment}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
            r"\toprule",
            line([first for first, _, _ in headings]),
            line([second for _, _, second in headings]),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )
