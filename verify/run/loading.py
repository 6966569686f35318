"""Reading a saved report and its certificates."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from powerproof.errors import InputError
from powerproof.formats import require_readable
from powerproof.verify.kernel.certificates import FORMAT, Certificate
from powerproof.verify.report.records import Report
from powerproof.verify.run.migration import upgraded_report
from powerproof.verify.run.runner import certificate_path

MAX_BYTES = 200_000_000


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
        case {"format": int(version)}:
            require_readable(path, version, FORMAT)
    match report:
        case {
            "format": int(version),
            "claims": [_, *_] as records,
            "seed": int(),
            "full": bool(),
            "max_steps": int() | None,
            "versions": dict(),
            "sections": list(),
        } if all(isinstance(r, dict) and isinstance(r.get("id"), str) for r in records):
            with suppress(KeyError, TypeError):
                loaded: Report = upgraded_report(report) if version == 1 else report
                if all(isinstance(target, str) for target in loaded["built_in_targets"]):
                    return loaded
    raise InputError(f"{path} is not a report with at least one claim")


def load_certificate(folder: Path, claim_id: str, version: int) -> Certificate:
    path = folder / certificate_path(claim_id)
    if not path.is_file():
        raise InputError("its certificate is missing")
    match certificate := read_json(path):
        case {"format": found, "claim": about} if (found, about) == (version, claim_id):
            loaded: Certificate = certificate
            return loaded
    raise InputError("its certificate is empty, of another format, or about another claim")
