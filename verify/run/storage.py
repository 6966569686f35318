"""A report's folder: report.json, report.md, report.html and certificates/."""

import json
import re
from pathlib import Path

from powerproof.atomic import write_text
from powerproof.verify.kernel.certificates import Certificate
from powerproof.verify.report.records import Report
from powerproof.verify.run.runner import certificate_path

_LINK = re.compile(r"\]\((certificates/[\w.-]+\.json|figures/figure-[\w.-]+\.svg)\)")


def save(report: Report, certificates: dict[str, Certificate], folder: Path) -> None:
    from powerproof.verify.report.rendering import html, markdown

    files = {
        certificate_path(name): json.dumps(certificate, separators=(",", ":")) + "\n"
        for name, certificate in certificates.items()
    }
    files |= markdown(report) | {"report.html": html(report), "report.json": dumps(report) + "\n"}
    earlier = folder / "report.md"
    linked = _LINK.findall(earlier.read_text("utf-8", "replace")) if earlier.is_file() else []
    for name, content in files.items():
        write_text(folder / name, content)
    # Only what the report that was just replaced linked to: other files here are the user's.
    for name in set(linked) - files.keys():
        (folder / name).unlink(missing_ok=True)


def dumps(report: Report) -> str:
    return json.dumps(report, indent=1, allow_nan=False)
