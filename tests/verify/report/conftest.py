import copy
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from powerproof.verify import Run
from powerproof.verify.report.rendering import html, markdown
from powerproof.verify.run import runner

SAMPLE = str(Path(__file__).with_name("sample.py"))


class Page(HTMLParser):
    """What a reader gets: the elements, and the text outside styles and scripts."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.raw = [], ""
        self.feed(str(source))
        self.text = " ".join(self.raw.split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem not in ("style", "script"):
            self.raw += data

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.elements if attribute in attrs]

    @property
    def tags(self):
        return {tag for tag, _ in self.elements}


@pytest.fixture(scope="session")
def parse():
    return Page


@pytest.fixture(scope="session")
def host():
    """Markdown as a code host reads it, raw HTML included."""
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return lambda text: Page(renderer.render(text))


@pytest.fixture(params=["html", "markdown"])
def read(request, host):
    if request.param == "html":
        return lambda report: Page(html(report))
    return lambda report: host(markdown(report)["report.md"])


@pytest.fixture(scope="session")
def checked():
    def in_this_process(pool, work, names):
        return ((name, work(name)) for name in names)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner.Pool, "run", in_this_process)
        report, _ = runner.check_all([SAMPLE], Run(), limits=None)
    return json.loads(json.dumps(report))


@pytest.fixture
def report(checked):
    return copy.deepcopy(checked)


@pytest.fixture
def claims(report):
    """The report's records by function name, to be edited in place."""
    return {record["id"].removeprefix("sample."): record for record in report["claims"]}


@pytest.fixture
def catalogue(report):
    """The same claims, as if they were a built-in result."""
    section = {"name": "sample", "title": "Bounds", "source": "Lemma 1", "result": 1}
    report["sections"] = [section | {"paper": "Paper", "built_in": True}]
    report["papers"] = [{"name": "Paper", "citation": "A paper on bounds"}]
    report["coverage"] = [
        {"paper": "Paper", "item": "Lemma 1", "claims": ["sample.as_printed"], "reason": ""},
        {"paper": "Paper", "item": "Remark 2", "claims": [], "reason": "It asserts nothing."},
    ]
    return report
