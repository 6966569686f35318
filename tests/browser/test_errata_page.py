import pytest

COPY = """element => {
  getSelection().selectAllChildren(element);
  return getSelection().toString();
}"""
MOST_PAGES = 6


def test_the_report_leads_to_the_errata_and_they_lead_back(visit, sample):
    page = visit(sample)
    page.get_by_role("link", name="Errata for sample").click()
    page.get_by_role("link", name="sample.as_printed").click()
    assert page.locator(".claim:target").get_attribute("data-verdict") == "refuted"


def test_an_entry_copies_as_sentences(visit, sample):
    entry = visit(sample.parent / "errata/sample-errata.html").locator("article").first
    lines = [" ".join(line.split()) for line in entry.evaluate(COPY).splitlines()]
    assert "Write det G ≤ 1." in lines
    assert "Witness. γ = (0, 1; 1, 0)." in lines
    assert any("in γ_(0,1)·γ_(1,0) ≤ γ_(0,0)·γ_(1,1), the left side is 1" in x for x in lines)


@pytest.mark.parametrize("paper", ["song", "eisen"])
def test_a_papers_errata_are_short_whole_and_typeset(visit, catalogue, read_pdf, tmp_path, paper):
    page = visit(catalogue.parent / f"errata/{paper}-errata.html", width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("code.latex").all_text_contents() == []
    lines = list(filter(str.strip, page.locator("main").evaluate(COPY).splitlines()))
    assert len(lines) == page.locator("h1, h2, h3, p, nav").count()
    # Playwright gives Firefox a size in inches, which Firefox takes for centimetres.
    unit = "in" if page.context.browser.browser_type.name == "firefox" else "cm"
    page.pdf(path=tmp_path / "errata.pdf", width=f"21{unit}", height=f"29.7{unit}")
    assert 1 <= len(read_pdf(tmp_path / "errata.pdf")) <= MOST_PAGES
