"""Reading a saved report and its certificates."""

import json
from pathlib import Path
from typing import Any

from powerproof.errors import InputError
from powerproof.verify.run.runner import FORMAT, Report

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
