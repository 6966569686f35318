"""Each kind of evidence about any size survives a saved report, and is typeset in it."""

import html

from powerproof.pool import Limits
from powerproof.verify import Run
from powerproof.verify.run import storage
from powerproof.verify.run.replay import replay
from powerproof.verify.run.runner import check_all

CLAIMS = """
from powerproof.verify import *

USERS = {"K": size(1), "p": array("K", (0, 1))}

@claim(over=USERS, faults={"too tight": {"limit": 0.9}})
def holds(K, p, *, limit=1):
    return (p**2).sum() <= limit * p.sum()

@claim(expect="refuted")
def fails():
    hint = {"K": 2, "p": [1, 0.75]}
    return for_all(USERS, lambda K, p: p.sum() <= 1.5, candidates=[hint])

@claim(over={"K": size(1)}, expect="supported")
def seems_to_hold(K):
    return total(lambda k: 1 / (k + 1) ** 2, K) <= 2
"""


def test_a_report_is_typeset_and_replays(tmp_path):
    (tmp_path / "mine.py").write_text(CLAIMS)
    report, certificates = check_all([str(tmp_path / "mine.py")], Run(), Limits(600, 2))
    storage.save(report, certificates, tmp_path)
    assert [record["as_expected"] for record in report["claims"]] == [True] * 3
    markdown = (tmp_path / "report.md").read_text("utf-8")
    assert "witness by supplied point" in markdown
    assert "too long to print" not in markdown
    assert r"\sum_{k=0}^{K-1}" in markdown
    assert "∑" in html.unescape((tmp_path / "report.html").read_text("utf-8"))
    assert not replay(tmp_path).rejected
    assert not replay(tmp_path, [str(tmp_path / "mine.py")]).rejected
