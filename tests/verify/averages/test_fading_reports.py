"""Claims about fading in a saved report: replay, forged evidence and typesetting."""

import json

import pytest

from powerproof.verify import Run, expectation, exponential, normal, probability, uniform
from powerproof.verify.kernel.certificates import judge_certificate
from powerproof.verify.kernel.terms import variable
from powerproof.verify.report import as_latex, mathml, notation
from powerproof.verify.run import runner, storage
from powerproof.verify.run.replay import replay
from powerproof.verify.trusted_solvers.steps import confirms

CLAIMS = """
from powerproof.verify import *

@claim(over={"s": (1, 2)}, expect="proved")
def jensen(s):
    return expectation(lambda h: log(1 + s * h), exponential(1)) <= log(1 + s)

@claim(over={"s": (1, 2)}, expect="refuted")
def nested(s):
    given = lambda g: probability(lambda h: h < s * g, exponential(1))
    return expectation(given, exponential(1)) < 0.6
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fading")
    (folder / "fading.py").write_text(CLAIMS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner.Pool, "run", lambda pool, work, names: ((n, work(n)) for n in names))
        report, certificates = runner.check_all([str(folder / "fading.py")], Run(), limits=None)
    storage.save(report, certificates, folder)
    return folder, report, certificates


def test_a_report_replays_and_shows_the_law(saved):
    folder, report, _ = saved
    assert [record["verdict"] for record in report["claims"]] == ["proved", "refuted"]
    assert not replay(folder).rejected
    assert "Exp" in (folder / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("fading.jensen", '["average", "$u0"', '["average", "s"'),
        ("fading.nested", '"witness": {"s": "2"}', '"witness": {"s": "1"}'),
    ],
)
def test_edited_evidence_gives_no_verdict(saved, name, old, new):
    text = json.dumps(saved[2][name])
    assert old in text
    judgement = judge_certificate(json.loads(text.replace(old, new)), confirms, argued=False)
    assert judgement.overall.certificate_rejected


h, s = variable("h"), variable("s")


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        (expectation(lambda g: g**2, exponential(s)), "E_{g ~ Exp(mean s)}[g^2]"),
        (probability(lambda x: x < 1, normal(0, s)), "Pr_{x ~ N(0, s^2)}[x < 1]"),
        (expectation(lambda h, gain=h: h + gain, uniform(0, 1)), "E_{h' ~ U(0, 1)}[h' + h]"),
        (
            expectation(lambda h: expectation(lambda h, g=h: g + h, normal()), uniform(0, 1)),
            "E_{h ~ U(0, 1)}[E_{h' ~ N(0, 1)}[h + h']]",
        ),
    ],
    ids=range(4),
)
def test_typesetting(term, shown):
    assert notation.text(term) == shown
    latex = notation.latex(term)
    assert latex in as_latex.math(latex)
    assert "<msub>" in mathml.convert(latex)
