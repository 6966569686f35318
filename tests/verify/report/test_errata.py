"""One document for each paper, in three formats."""

import pytest

from powerproof.verify import catalogue as built_in
from powerproof.verify.report import as_latex, linear, prose
from powerproof.verify.report.records import declared
from powerproof.verify.report.rendering import errata_files

STEM = "errata/paper-errata"


@pytest.fixture(params=["html", "md", "tex"])
def errata(request, parse, host):
    read = {"html": lambda s: parse(s).text, "md": lambda s: host(s).text, "tex": str}
    return lambda report: read[request.param](errata_files(report)[f"{STEM}.{request.param}"])


def test_findings_are_graded_and_the_weightiest_come_first(catalogue, claims, errata):
    claims["square"].update(erratum="Which norm is meant?", grade="question")
    text = errata(catalogue)
    assert "1 error in a result, 1 question, 1 ungraded finding." in text
    order = [
        "A paper on",
        "Errors in results",
        "1. Lemma 1",
        "Questions",
        "Which norm",
        "3. Table I",
    ]
    assert sorted(order, key=text.index) == order
    assert "Our statement, not the paper's" in text


def test_an_erratum_cannot_outlive_its_verdict(catalogue, claims, errata):
    assert "never printed" not in errata(catalogue)
    assert "no erratum" not in errata(catalogue)
    claims["as_printed"].update(verdict="proved", grade="gap", as_expected=False)
    claims["mean_is_one"]["verdict"] = "error"
    assert errata_files(catalogue) == {}


def test_the_witness_is_in_the_papers_symbols_or_worked_by_hand(catalogue, claims, parse):
    text = parse(errata_files(catalogue)[f"{STEM}.html"]).text
    assert "Witness. γ = (0, 1; 1, 0)." in text
    assert "γ_(0,1)·γ_(1,0) ≤ γ_(0,0)·γ_(1,1), the left side is 1 and the right" in text
    claims["as_printed"]["by_hand"] = "Swap two rows of $I$."
    text = parse(errata_files(catalogue)[f"{STEM}.html"]).text
    assert "By hand. Swap two rows of I." in text
    assert "Witness" not in text


def test_each_paper_and_each_loose_file_has_a_document_of_its_own(catalogue, claims):
    other = {"name": "other", "paper": "../PAPER", "result": None}
    catalogue["sections"].append(catalogue["sections"][0] | other)
    claims["mean_is_one"]["section"] = "other"
    catalogue["claims"].append(claims["as_printed"] | {"id": "mine.x", "section": "mine"})
    files = errata_files(catalogue)
    stems = [f"errata/{name}-errata" for name in ("mine", "paper", "paper-2")]
    assert list(files) == [f"{stem}.{end}" for stem in stems for end in ("html", "md", "tex")]
    assert ["about 2" in files[f"{stem}.md"] for stem in stems] == [False, False, True]


def test_markup_stays_text_on_the_page(catalogue, claims, parse):
    markup = r"<blink>x</blink> $\text{<blink>} a_{<blink>}$"
    claims["as_printed"].update(erratum=markup, source=markup, symbols={"g": markup})
    assert "blink" not in parse(errata_files(catalogue)[f"{STEM}.html"]).tags


@pytest.mark.parametrize(
    ("latex", "copied"),
    [
        (r"2 + |h_{11}|^2", "2 + |h_11|^2"),
        (r"\frac{a + b}{2c} \le x^{n+1}", "(a + b)/(2c) ≤ x^(n+1)"),
        (r"\frac{1}{2} x - \frac{a}{\frac{b}{c}}", "(1/2)x − a/(b/c)"),
        (r"{\frac{a}{b}}^2", "(a/b)^2"),
        (r"\sqrt{1 + x} \log p", "√(1 + x) log p"),
        (r"\beta' = \bar{a}", "β′ = ā"),
    ],
)
def test_mathematics_copies_as_one_line_that_means_the_same(parse, latex, copied):
    assert parse(linear.typeset(latex)).text == copied


@pytest.mark.parametrize(
    "latex", [r"\input{x}", "a % b", "^^5cinput", "a & b", r"\text{\input x}", "}{", r"\left( x"]
)
def test_latex_passes_on_only_known_mathematics(latex):
    assert as_latex.math(latex) == as_latex.code(latex)


def test_each_built_in_erratum_is_graded_fair_and_can_be_set():
    for record in map(declared, built_in.select([])):
        if not record["erratum"]:
            continue
        assert record["grade"], record["id"]
        assert record["origin"] == "paper" or record["grade"] == "question", record["id"]
        texts = [record[key] for key in ("title", "source", "erratum", "reading", "by_hand")]
        formulas = [span.content for span in prose.joined(*texts) if span.kind == "math"]
        for latex in [*formulas, *record["symbols"].values()]:
            assert as_latex.math(latex).startswith("$"), (record["id"], latex)
