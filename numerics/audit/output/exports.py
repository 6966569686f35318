"""An audit as files: the page, JSON, a CSV with one row for each sample, and a LaTeX table."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path

from powerproof.numerics.audit.output import outline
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
    columns: Columns = {}
    for policy in audit.policies:
        # No cell may start with the name, even where a spreadsheet splits at semicolons.
        suffix = f" of {policy.name.replace(';', '%3B')}" if len(audit.policies) > 1 else ""
        columns |= {name + suffix: values for name, values in policy.per_sample.items()}
    columns |= audit.per_sample
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["sample", *columns])
    writer.writerows(zip(range(audit.samples), *columns.values(), strict=True))
    return text.getvalue()


def latex_table(audit: Findings) -> str:
    table = outline.ranking(audit)

    def line(cells: list[str]) -> str:
        name, *others = map(escaped, cells)
        return " & ".join([name, *(cell.replace("-", "$-$") for cell in others)]) + r" \\"

    return "\n".join(
        [
            rf"% Needs \usepackage{{booktabs}}. {outline.setting(audit)} {table.caption}".rstrip(),
            rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
            r"\toprule",
            line(table.headings),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )
