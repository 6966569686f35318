import io
import json
import shlex
import subprocess
import sys

import pytest
from PIL import Image
from playwright.sync_api import expect

from powerproof.verify.run.loading import load_report

PHONE = {"width": 360, "height": 740}
A4_TEXT_WIDTH, A4_TEXT_HEIGHT = 688, 1016
LEAST_POINTS = 7
OVERFLOWING = """[...document.querySelectorAll('main *')].filter(box =>
  box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX === 'auto')"""
POINTS = """texts => texts.map(text =>
  0.75 * parseFloat(getComputedStyle(text).fontSize)
  * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"""


def shown_verdicts(page):
    return page.locator(".claim:visible").evaluate_all("all => all.map(c => c.dataset.verdict)")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")


def test_the_main_results_and_their_words_are_on_the_first_screen(visit, catalogue):
    panel = visit(catalogue, height=900).locator(".panel").first
    assert panel.locator(".result").count() >= 5
    expect(panel).to_be_in_viewport(ratio=0.999)
    for words in panel.locator(".ruling").all_text_contents():
        expect(panel.locator(".key")).to_contain_text(f"{words}:")


def test_claim_4_does_not_open_as_a_result_that_holds(visit, catalogue):
    ruling = visit(catalogue).locator(".result", has_text="Song, Claim 4").locator(".ruling")
    assert not ruling.inner_text().startswith("Holds")
    assert not {"proved", "supported"} & set(ruling.get_attribute("class").split())


def test_evidence_is_typeset(visit, sample):
    evidence = visit(sample).locator('[id="sample.as_printed"] dd', has_text="a difference of")
    expect(evidence.locator("msub").first).to_be_visible()


def test_the_replay_command_works_as_printed(visit, sample):
    command = shlex.split(visit(sample).locator("#run .command").inner_text())
    subprocess.run([sys.executable, "-m", *command], cwd=sample.parent, check=True)


def test_the_page_is_light_enough_to_send(catalogue):
    assert catalogue.stat().st_size < 3_500_000


def test_all_built_in_mathematics_is_typeset_and_every_plot_drawn(visit, catalogue):
    page = visit(catalogue)
    assert page.locator("code.latex").all_text_contents() == []
    expect(page.get_by_text("This plot cannot be drawn")).to_have_count(0)


def test_each_filter_shows_its_verdict_alone(visit, either):
    page = visit(either)
    everything = shown_verdicts(page)
    for verdict in set(everything):
        page.locator(f".filters button[value={verdict}]").click()
        assert shown_verdicts(page) == [verdict] * everything.count(verdict)
    page.locator(".filters button").first.click()
    assert shown_verdicts(page) == everything


def test_a_link_reaches_a_claim_that_the_filter_hides(visit, sample):
    page = visit(sample, fragment="#sample.repaired")
    target = page.locator('[id="sample.repaired"] h4')
    expect(target).to_be_in_viewport()
    page.locator(".filters button[value=refuted]").click()
    expect(target).to_be_hidden()
    page.locator(".claim:visible .chip").click()
    expect(target).to_be_in_viewport()
    bar = page.locator(".filters").bounding_box()
    assert target.bounding_box()["y"] >= bar["y"] + bar["height"]


def test_back_and_reload_keep_the_filter_and_the_place(visit, catalogue):
    page = visit(catalogue)
    page.locator(".filters button[value=refuted]").click()
    assert "?verdict=refuted" in page.url
    link = page.locator(".claim:visible dt:text-is('Repair') + dd a").nth(5)
    link.scroll_into_view_if_needed()
    start = page.locator(f"""[id="{link.evaluate("a => a.closest('.claim').id")}"]""")
    repair = page.locator(f'[id="{link.get_attribute("href")[1:]}"] h4')
    link.click()
    expect(repair).to_be_in_viewport()
    page.reload()
    expect(repair).to_be_in_viewport()
    for step in (page.go_back, page.reload):
        step()
        expect(repair).to_be_hidden()
        expect(start).to_be_in_viewport()
        assert set(shown_verdicts(page)) == {"refuted"}
    page.go_forward()
    expect(repair).to_be_in_viewport()


def test_the_graph_links_to_claims_and_they_to_certificates(visit, sample):
    page = visit(sample)
    page.locator(".graph a", has_text="as_printed").click()
    expect(page.locator(".claim:target")).to_be_in_viewport()
    page.locator(".claim:target").get_by_role("link", name="certificate").click()
    assert json.loads(page.locator("pre").inner_text())["claim"] == "sample.as_printed"


def test_labels_fit_their_boxes_in_the_graph(visit, either):
    spilling = """texts => texts.filter(text => text.getBBox().x + text.getBBox().width
      > text.parentNode.querySelector('rect').getBBox().width).map(text => text.textContent)"""
    assert visit(either).locator(".graph text").evaluate_all(spilling) == []


def test_nothing_overflows_on_a_laptop(visit, either):
    page = visit(either)
    unfold(page)
    assert page.evaluate(f"{OVERFLOWING}.map(box => box.textContent.slice(0, 80))") == []


def test_on_a_phone_whatever_is_cut_off_has_a_shadow_at_that_edge(visit, catalogue):
    def shaded_edges():
        picture = Image.open(io.BytesIO(table.screenshot())).convert("L")
        return [picture.getpixel((x, 2)) < 220 for x in (1, picture.width - 2)]

    page = visit(catalogue, **PHONE)
    unfold(page)
    styles = page.evaluate(f"{OVERFLOWING}.map(box => getComputedStyle(box).backgroundAttachment)")
    assert set(styles) == {"local, local, scroll, scroll"}
    table = page.locator("#published .scroll").last
    assert shaded_edges() == [False, True]
    table.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert shaded_edges() == [True, False]
    lines = """cells => cells.map(cell => {
      const text = new Range();
      text.selectNodeContents(cell);
      return text.getClientRects().length;
    })"""
    assert set(table.locator("td.number").evaluate_all(lines)) == {1}


def test_a_phone_never_scrolls_sideways(visit, either):
    page = visit(either, **PHONE)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".filters").scroll_into_view_if_needed()
    expect(page.locator(".filters button").last).to_be_in_viewport(ratio=1)


def test_printing_unfolds_everything_and_cuts_nothing_off(on_paper, either):
    page = on_paper(either, A4_TEXT_WIDTH)
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(folded).to_have_count(0)
    expect(page.locator(".filters button").first).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(folded).to_have_count(before)


@pytest.mark.parametrize(("part", "width"), [(".graph", A4_TEXT_HEIGHT), ("figure", A4_TEXT_WIDTH)])
def test_drawings_print_large_enough_to_read(on_paper, catalogue, part, width):
    """The graphs have pages of their own, turned on their side."""
    page = on_paper(catalogue, width)
    labels = page.locator(f"{part} svg:visible text:not(:has(tspan))")
    assert min(labels.evaluate_all(POINTS)) >= LEAST_POINTS


def test_without_scripts_every_claim_is_there(visit, sample, tmp_path):
    # Playwright cannot turn Firefox's scripts off.
    inert = sample.read_bytes().replace(b"<script>", b'<script type="text/plain">')
    (tmp_path / "report.html").write_bytes(inert)
    page = visit(tmp_path / "report.html")
    expect(page.locator(".claim:visible")).to_have_count(8)
    expect(page.locator(".filters")).to_be_hidden()


def test_fractions_are_stacked(visit, rewritten):
    page = visit(rewritten(says=r"$\frac{a}{b}$"))
    top, bottom = (part.bounding_box() for part in page.locator(".claim > p mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]


def test_markup_in_a_docstring_is_shown_and_not_run(visit, rewritten):
    markup = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"
    page = visit(rewritten(title=markup, says=rf"{markup} $\text{{{markup}}}$"))
    expect(page.locator(".claim > p").first).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)


@pytest.fixture
def rewritten(sample, render):
    report = load_report(sample.parent)
    return lambda **fields: render(report | {"claims": [report["claims"][0] | fields]})
