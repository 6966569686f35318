"""The examples hold, and the code in the manual runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from powerproof.verify import catalogue, check

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NUMERICAL_COMMAND = re.compile(
    r"^powerproof ((?:channels|solve|audit|train) (?:[\w ./:,=+-]|\\\n)*)(?: #.*)?\n", re.MULTILINE
)
"""One whose words need no shell. It runs in the page's process, where torch loads only once."""
PREAMBLE = """
def _shell(code):
    import subprocess
    subprocess.run(["bash", "-ec", code], check=True)

def _powerproof(arguments):
    import sys
    from powerproof.cli import main
    sys.argv = ["powerproof", *arguments]
    try:
        main()
    except SystemExit as stopped:
        assert not stopped.code, sys.argv
"""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def as_python(shell_code):
    pieces = NUMERICAL_COMMAND.split(shell_code)
    for number, piece in enumerate(pieces):
        if number % 2:
            words = piece.replace("\\\n", "").split()
            yield f"_powerproof({words!r})"
        elif piece.strip():
            yield f"_shell({piece!r})"


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples(path):
    for claim in catalogue.resolve(str(path)):
        result = check(claim)
        assert result, result


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:python|sh)")], ids=lambda page: page.name
)
def test_the_code_on_a_page_runs(page, tmp_path):
    """Python blocks share one namespace, and all blocks share one folder."""
    if sys.platform == "win32" and blocks(page, "sh"):
        pytest.skip("the page's commands are for a POSIX shell")
    steps = [
        "\n".join(as_python(code)) if language == "sh" else code
        for language, code in blocks(page, "(python|sh)")
    ]
    (tmp_path / "page.py").write_text("\n".join([PREAMBLE, *steps]), encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
