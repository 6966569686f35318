import pytest

from powerproof.numerics import rayleigh, wmmse
from powerproof.numerics.audit import audit
from powerproof.pages.latex import SYMBOLS
from powerproof.verify.report import as_latex
from powerproof.verify.run.loading import load_report

AWKWARD = r"a_b & 5% #1 {x} ~y^z <|> \input{missing} [1] --full"
MOST_PAGES = 6


@pytest.fixture
def erratum(sample, render, compiled):
    """The compiled text of the errata, with some fields of the refuted claim replaced."""

    def compile_with(**fields):
        report = load_report(sample.parent)
        report["claims"] = [r | fields for r in report["claims"] if r["verdict"] == "refuted"]
        return " ".join(compiled(render(report).parent / "errata/sample-errata.tex"))

    return compile_with


@pytest.mark.parametrize("paper", ["song", "eisen"])
def test_each_papers_errata_compile_to_a_few_pages(catalogue, compiled, paper):
    pages = compiled(catalogue.parent / f"errata/{paper}-errata.tex")
    assert pages[0].startswith(f"Errata for {paper.capitalize()}")
    assert len(pages) <= MOST_PAGES


def test_users_text_stays_text(erratum):
    fields = dict.fromkeys(("title", "source", "reading", "by_hand"), AWKWARD)
    text = erratum(**fields, erratum=r"Café 功 costs $5: $\input{missing}$, $\text{a_b %} + 功$.")
    assert text.count(AWKWARD) == len(fields)
    assert r"[U+529F] costs $5: \input{missing}, a_b % + [U+529F]" in text


def test_every_command_that_is_passed_on_compiles(erratum):
    formulas = [
        *(rf"x \{name} y" for name in as_latex.BARE_COMMANDS),
        *(rf"\{name}{{A}}" for name in as_latex.COMMANDS_OF_ONE),
        *(rf"\{name}{{a}}{{b}}" for name in as_latex.COMMANDS_OF_TWO),
        *(rf"\begin{{{name}}} 1 & 2 \\ 3 & 4 \end{{{name}}}" for name in ("bmatrix", "cases")),
        r"\left\| x \right\| \bigl( a \, b \bigr)",
    ]
    assert [latex for latex in formulas if not as_latex.math(latex).startswith("$")] == []
    signs = " ".join(f"{sign} $x {sign} y$" for sign in SYMBOLS)
    assert "\\" not in erratum(erratum=" ".join(f"${latex}$" for latex in formulas) + signs)[:200]


def test_the_audits_table_compiles_and_keeps_a_name(tmp_path, compiled):
    found = audit(rayleigh(3, 20, seed=0), {f"{AWKWARD} λ": wmmse})
    (tmp_path / "table.tex").write_text(found.to_latex(), encoding="utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
        r"\setlength{\textwidth}{30cm}\pdfpagewidth=40cm"
        r"\begin{document}\input{table}\end{document}"
    )
    (page,) = compiled(tmp_path / "paper.tex")
    assert f"{AWKWARD} λ" in page
    assert "Share of optimum" in page
