"""A report's folder: report.json, report.md, report.html, errata/ and certificates/."""

import json
from collections.abc import Iterable
from pathlib import Path

from powerproof.outputs import OutputFolder
from powerproof.verify.kernel.certificates import Certificate
from powerproof.verify.report.records import Report
from powerproof.verify.run.runner import certificate_path

RENDERED = (
    *("report.json", "report.md", "report.html", "figures/figure-r[0-9]*.svg"),
    *("errata/*-errata.html", "errata/*-errata.md", "errata/*-errata.tex"),
)
"""Globs for the files that a report may have. `save` guards others too, but only after the work."""


def require_free(folder: Path, claim_ids: Iterable[str]) -> None:
    OutputFolder(folder, "report").require_free([*RENDERED, *map(certificate_path, claim_ids)])


def save(report: Report, certificates: dict[str, Certificate], folder: Path) -> None:
    from powerproof.verify.report.rendering import errata_files, html, markdown

    files = {
        certificate_path(name): json.dumps(certificate, separators=(",", ":")) + "\n"
        for name, certificate in certificates.items()
    }
    files |= markdown(report) | {"report.html": html(report), "report.json": dumps(report) + "\n"}
    OutputFolder(folder, "report").replace(files | errata_files(report))


def dumps(report: Report) -> str:
    return json.dumps(report, indent=1, allow_nan=False)
