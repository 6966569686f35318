"""Rewrite the README's findings from reports/report.json: `python docs/update_findings.py`."""

from pathlib import Path

from powerproof.verify.report.rendering import findings_table
from powerproof.verify.run.loading import load_report

ROOT = Path(__file__).parents[1]
START = "<!-- Written by docs/update_findings.py from reports/report.json. -->\n"
END = "<!-- End of the findings. -->\n"


def updated(readme: str) -> str:
    table = findings_table(load_report(ROOT / "reports"), "reports")
    return f"{readme[: readme.index(START)]}{START}\n{table}\n{readme[readme.index(END) :]}"


if __name__ == "__main__":
    path = ROOT / "README.md"
    path.write_text(updated(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
