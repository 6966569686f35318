"""Recognising our files in a folder that has no list of them, as the first release left it.

An edit is seen if it changes how a file starts or ends, or came well after the rest was written.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias
from urllib.parse import quote

from safetensors import SafetensorError, safe_open

Kind: TypeAlias = Literal["report", "audit", "run"]

SECONDS_TO_WRITE = 60
"""The files of a report or an audit are written, copied or checked out within this time."""

_PAGE = r"<!DOCTYPE html>\n.*<h1>{}</h1>\n.*</main>\n</body>\n</html>\n"
# The form of each file, by a pattern for its name. The first vouches for the rest.
_FORMS = {
    "report": {
        r"report\.json": r'\{\n "format": 1,\n "claims": \[.*\n  "powerproof": .*\n\}\n',
        r"report\.html": _PAGE.format("Verification report"),
        r"report\.md": r"# Verification report\n.*`powerproof replay` on this report's folder "
        r"re-checks its certificates\.\n\npython [^\n]*\.\n",
        r"figures/figure-r\d+\.svg": r'<svg role="img" aria-label="Figure R\d+: .*</svg>\s*',
        r"certificates/.*\.json": r'\{"format":1,"claim":"[^\n]*\}\n',
    },
    "audit": {
        r"audit\.json": r'\{\n  "format": 1,\n  "feasible": .*\n  "baseline_shares": .*\n\}\n',
        r"audit\.html": _PAGE.format("Power control audit"),
        r"samples\.csv": r"sample,[^\n]*,strongest_link,full_power\n(\d+,[^\n]*\n)+",
        r"table\.tex": r"% Needs \\usepackage\{booktabs\}\. .*\\bottomrule\n\\end\{tabular\}\n",
    },
}
_RESULT = r'\{\n  "format": 1,\n  "status": "\w+",\n  "summary": .*\n  "steps": \d+\n\}\n'


def written_without_list(folder: Path, kind: Kind) -> list[str]:
    if kind == "run":
        return _run_files(folder)
    voucher = folder / f"{kind}.json"
    if not _has_form(voucher, next(iter(_FORMS[kind].values()))):
        return []
    latest = voucher.stat().st_mtime + SECONDS_TO_WRITE
    files = [*folder.glob("*"), *folder.glob("figures/*"), *folder.glob("certificates/*")]
    return [
        name
        for file in files
        for pattern, form in _FORMS[kind].items()
        if re.fullmatch(pattern, name := file.relative_to(folder).as_posix())
        and _has_form(file, form)
        and file.stat().st_mtime <= latest
        and (not name.startswith("certificates/") or _is_named_for_its_claim(file))
    ]


def tensor_header(file: Path) -> dict[str, Any]:
    """What we store beside the tensors of a safetensors file. Empty for any other file."""
    try:
        with safe_open(file, framework="numpy") as opened:
            return dict(json.loads((opened.metadata() or {})["powerproof"]))
    except (OSError, SafetensorError, KeyError, TypeError, ValueError):
        return {}


def _run_files(folder: Path) -> list[str]:
    # Labels are saved before the first checkpoint.
    ours = {"labels.safetensors": bool(tensor_header(folder / "labels.safetensors"))}
    match tensor_header(folder / "checkpoint.safetensors"):
        case {"kind": "checkpoint", "record": {"curve": list(curve)}}:
            ours |= {
                "checkpoint.safetensors": True,
                "policy.safetensors": bool(tensor_header(folder / "policy.safetensors")),
                "curve.csv": _is_curve(_text(folder / "curve.csv"), curve),
                "result.json": _has_form(folder / "result.json", _RESULT),
            }
    return [name for name in ours if ours[name]]


def _is_curve(text: str, curve: list[dict[str, float]]) -> bool:
    """The file may lag behind its checkpoint, and may end with a row that the checkpoint lacks."""
    if not re.fullmatch(r"step(,\w+)+\n(\d+(,[-+.\w]+)+\n)+", text):
        return False
    lines = [",".join(row) for row in curve[:1]] or text.splitlines()[:1]
    lines += [",".join(map(str, row.values())) for row in curve]
    *body, last = text.splitlines()
    is_extra = last.partition(",")[0] not in {str(row["step"]) for row in curve}
    written = body if is_extra else [*body, last]
    return written == lines[: len(written)]


def _is_named_for_its_claim(certificate: Path) -> bool:
    with suppress(ValueError):
        return certificate.stem == quote(json.loads(_text(certificate))["claim"], safe="")
    return False


def _has_form(file: Path, form: str) -> bool:
    return re.fullmatch(form, _text(file), re.DOTALL) is not None


def _text(file: Path) -> str:
    """With line ends of any system as \\n. Empty if there is no such file."""
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
