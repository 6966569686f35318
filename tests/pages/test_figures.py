import re

from powerproof.pages.figures import svg_figure


def hatched(axes):
    axes.bar([0], [1], hatch="//")
    axes.plot([0], [1], "o")
    axes.set_title('url(#kept) id="kept"')


def ids(svg):
    return set(re.findall(r'<[^<>]* id="([^"]+)"', svg))


def test_every_reference_names_an_element_of_the_same_figure():
    svg = svg_figure(hatched, "one")
    targets = re.findall(r'(?:url\(|href=")#([^)"]+)(?=[^<>]*>)', svg)
    assert "fill: url(#" in svg
    assert set(targets) <= ids(svg)


def test_two_figures_on_a_page_share_no_id():
    assert not ids(svg_figure(hatched, "one")) & ids(svg_figure(hatched, "two"))


def test_text_that_looks_like_a_reference_is_left_alone():
    assert '>url(#kept) id="kept"<' in svg_figure(hatched, "one")
