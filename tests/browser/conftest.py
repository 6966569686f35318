import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from powerproof.verify.report.rendering import errata_files, html
from powerproof.verify.run.loading import load_report

ROOT = Path(__file__).parents[2]
PATIENCE = 180_000
"""In milliseconds. On a busy machine, the full report is slow to lay out."""
expect.set_options(timeout=PATIENCE / 6)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"these tests need `{names[0]}` on PATH"
    return found


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, playwright):
    if request.param == "chromium":
        launched = playwright.chromium.launch(executable_path=program("chromium"))
    else:
        firefox = program("firefox", "firefox-esr")
        launched = playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
    yield launched
    launched.close()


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
def render(tmp_path_factory):
    """Writes a report's page and errata to a new folder, and gives the page's path."""

    def write(report):
        folder = tmp_path_factory.mktemp("report")
        (folder / "errata").mkdir()
        for name, text in (errata_files(report) | {"report.html": html(report)}).items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder / "report.html"

    return write


@pytest.fixture(scope="session")
def catalogue(render):
    """The last full run, rendered by today's code."""
    return render(load_report(ROOT / "reports"))


@pytest.fixture(params=["sample", "catalogue"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def visit(browser):
    """Opens a file offline. The test fails if the page raises an error or asks for anything."""
    trouble, contexts = [], []

    def open_page(path, width=1280, height=800, fragment=""):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=viewport, offline=True))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda happened: trouble.append(happened))
        page.on("request", lambda asked: is_local(asked) or trouble.append(asked))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    # Firefox says this of a formula that it lays out before it has read all of it.
    assert [each for each in trouble if "Incorrect number of children" not in str(each)] == []


def is_local(request):
    return request.is_navigation_request() or request.url.startswith("data:")


@pytest.fixture
def on_paper(visit):
    """Opens a file with its print styles, which Firefox applies only while it prints."""

    def open_page(path, width):
        page = visit(path, width=width)
        page.evaluate(
            """for (const rule of document.styleSheets[0].cssRules) {
                 const medium = rule.media?.mediaText ?? '';
                 if (medium.startsWith('screen')) rule.media.mediaText = 'not all';
                 if (medium === 'print') rule.media.mediaText = 'all';
               }"""
        )
        return page

    return open_page


@pytest.fixture(scope="session")
def read_pdf():
    """The text of each page."""

    def read(path):
        command = [program("pdftotext"), "-enc", "UTF-8", path, "-"]
        text = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    return read


@pytest.fixture(scope="session")
def compiled(read_pdf):
    """Compiles a LaTeX file, in which nothing may overflow, and gives the text of each page."""

    def compile_file(path):
        command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        assert "Overfull" not in log
        return read_pdf(path.with_suffix(".pdf"))

    return compile_file
