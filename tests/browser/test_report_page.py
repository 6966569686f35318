import json

from playwright.sync_api import expect

from powerproof.verify.report.rendering import html

PHONE = {"width": 360, "height": 740}
A4_TEXT_WIDTH = 688


def shown_verdicts(page):
    return page.locator(".claim:visible").evaluate_all("all => all.map(c => c.dataset.verdict)")


def test_the_five_results_fit_on_the_first_screen(visit, catalogue):
    results = visit(catalogue, height=900).locator(".result:not(.minor)")
    expect(results).to_have_count(5)
    expect(results.last).to_be_in_viewport(ratio=1)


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


def test_the_graph_links_to_claims_and_they_to_certificates(visit, sample):
    page = visit(sample)
    page.locator(".graph a", has_text="as_printed").click()
    expect(page.locator(".claim:target")).to_be_in_viewport()
    page.locator(".claim:target").get_by_role("link", name="certificate").click()
    assert json.loads(page.locator("pre").inner_text())["claim"] == "sample.as_printed"


def test_labels_fit_their_boxes_in_the_graph(visit, either):
    spilling = (
        visit(either)
        .locator(".graph a")
        .evaluate_all(
            """all => all.filter(a => a.querySelector('text').getBBox().width + 7
            > a.querySelector('rect').getBBox().width).map(a => a.textContent)"""
        )
    )
    assert spilling == []


def test_a_phone_never_scrolls_sideways(visit, either):
    page = visit(either, **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.locator(".filters").scroll_into_view_if_needed()
    expect(page.locator(".filters button").last).to_be_in_viewport(ratio=1)


def test_printing_unfolds_everything_and_cuts_nothing_off(visit, either):
    page = visit(either, width=A4_TEXT_WIDTH)
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(folded).to_have_count(0)
    expect(page.locator(".filters button").first).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == A4_TEXT_WIDTH
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(folded).to_have_count(before)


def test_without_scripts_every_claim_is_there(visit, sample):
    page = visit(sample, java_script_enabled=False)
    expect(page.locator(".claim:visible")).to_have_count(8)
    expect(page.locator(".filters")).to_be_hidden()


def test_fractions_are_stacked(visit, sample, tmp_path):
    page = visit(rewritten(sample, tmp_path, says=r"$\frac{a}{b}$"))
    top, bottom = (part.bounding_box() for part in page.locator(".claim > p mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]


def test_markup_in_a_docstring_is_shown_and_not_run(visit, sample, tmp_path):
    markup = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"
    page = visit(rewritten(sample, tmp_path, title=markup, says=rf"{markup} $\text{{{markup}}}$"))
    expect(page.locator(".claim > p").first).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(1)


def rewritten(sample, folder, **fields):
    report = json.loads(sample.with_suffix(".json").read_bytes())
    report["claims"] = [report["claims"][0] | fields]
    (folder / "report.html").write_text(html(report), encoding="utf-8")
    return folder / "report.html"
