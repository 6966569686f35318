import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from powerproof.verify.report.rendering import html

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need `chromium` on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The report on a user's file, written by the command line."""
    folder = tmp_path_factory.mktemp("sample")
    claims = ROOT / "tests/verify/report/sample.py"
    command = [sys.executable, "-m", "powerproof", "check", claims, "--jobs", "1", "--out", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (folder / "report.html").is_file(), done.stderr
    return folder / "report.html"


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    """The last full run, rendered by today's code."""
    path = tmp_path_factory.mktemp("catalogue") / "report.html"
    report = json.loads((ROOT / "reports/report.json").read_bytes())
    path.write_text(html(report), encoding="utf-8")
    return path


@pytest.fixture(params=["sample", "catalogue"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def visit(browser):
    """Opens a file offline. The test fails if the page raises an error or asks for anything."""
    trouble, contexts = [], []

    def open_page(path, width=1280, height=800, fragment="", **options):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble
