"""A report's folder: report.json, report.md, report.html and certificates/."""

import json
import re
from pathlib import Path
from typing import Any

from powerproof.atomic import write_text
from powerproof.errors import InputError
from powerproof.verify.run.certify import Certificate
from powerproof.verify.run.runner import FORMAT, Report, certificate_path

MAX_BYTES = 200_000_000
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


def read_json(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def load_report(folder: Path) -> Report:
    path = folder / "report.json"
    if not path.is_file():
        raise InputError(f"{folder} holds no report.json: write one with `check --out {folder}`")
    match report := read_json(path):
        case {"format": int(version)} if version != FORMAT:
            raise InputError(f"{path} has format {version}, and this release reads {FORMAT}")
        case {
            "format": int(),
            "claims": [_, *_] as records,
            "seed": int(),
            "full": bool(),
            "max_steps": int() | None,
        } if all(isinstance(r, dict) and isinstance(r.get("id"), str) for r in records):
            loaded: Report = report
            return loaded
    raise InputError(f"{path} is not a report with at least one claim")
