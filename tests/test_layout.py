import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_every_subpackage_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join((package or "src", *module.parent.relative_to(ROOT / folder).parts))
        for package, folder in settings["package-dir"].items()
        for module in (ROOT / folder).rglob("*.py")
    }
    assert {name.removeprefix("src.") for name in found} == set(settings["packages"])


def test_the_manual_gives_the_true_size_of_what_is_trusted():
    page = (ROOT / "docs/verdicts.md").read_text(encoding="utf-8")
    stated = re.search(r"kernel has about ([\d,]+) lines.* about ([\d,]+) more", page).groups()
    for folder, figure in zip(("kernel", "trusted_solvers"), stated, strict=True):
        files = (ROOT / "verify" / folder).rglob("*.py")
        lines = sum(len(file.read_bytes().splitlines()) for file in files)
        assert int(figure.replace(",", "")) == pytest.approx(lines, rel=0.05)
