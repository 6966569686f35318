"""Users' text stays text, and their mathematics is typeset or shown as written."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from powerproof.verify import claim
from powerproof.verify.report import as_markdown, mathml, prose
from powerproof.verify.report.records import declared
from powerproof.verify.report.rendering import errata_files, html, markdown

MARKUP = (
    "</script></details><blink x='\"'>&lt; [a](b) ![c](d) *e* _f_ ~~g~~ | {{ 7*7 }} \\\n"
    "# h\n- i\n\n1. j <!-- $5 or $6"
)
TEXT_FIELDS = {
    *("title", "says", "source", "reading", "argument", "erratum", "summary", "scope", "method"),
    *("name", "statement", "text", "command", "caption", "label", "x_label", "y_label"),
    *("columns", "rows", "categories", "paper", "item", "reason", "by_hand", "citation", "part_of"),
}


def filled(value, text, inside=False):
    if isinstance(value, dict):
        return {key: filled(entry, text, key in TEXT_FIELDS) for key, entry in value.items()}
    if isinstance(value, list):
        return [filled(entry, text, inside) for entry in value]
    return text if inside and value != "sample" else value


def test_markup_in_any_field_adds_no_element(catalogue, read):
    def structure(text):
        page = read(filled(catalogue, text))
        # Paragraphs are meant, and a figure's own elements depend on the room that labels take.
        ignored = {"p", "g", "path", "use", "text", "tspan", "defs"}
        return [(tag, sorted(attrs)) for tag, attrs in page.elements if tag not in ignored]

    assert structure(MARKUP) == structure("harmless words, and no markup")
    assert " ".join(MARKUP.split()) in read(filled(catalogue, MARKUP)).text


def test_names_stay_text_in_graphs_and_witnesses(report, claims, read):
    name = 'sample."]\n<blink>```'
    claims["as_printed"].update(id=name, witness={"<blink>[0,0]": "1", "<blink>[1,0]": "2"})
    assert "blink" not in read(report).tags
    graph = markdown(report)["report.md"].partition("```mermaid\n")[2].partition("```")[0]
    assert '"✗ #34;#93;#10;#60;blink#62;#96;#96;#96;"' in graph


def test_unprintable_characters_reach_no_file(report):
    report = filled(report, "a\x00\x1b[31m\ud800\u202eb")
    files = markdown(report) | errata_files(report) | {"report.html": html(report)}
    for name, text in files.items():
        assert text.encode().decode().replace("\n", "").replace("\t", "").count("\x1b") == 0
        assert not {"\x00", "\u202e"} & set(text)
        if name.endswith(".svg"):
            assert ElementTree.fromstring(text).tag.endswith("svg")


AWKWARD = st.lists(
    st.sampled_from([*"\\`*_[]()<>&#!|~$-+=.:1a \n", "www.", "://", "&amp;", "---", "1. "])
).map("".join)


@given(AWKWARD)
def test_plain_text_and_code_read_back_unchanged(host, text):
    wanted = " ".join(text.split())
    for written in (as_markdown.plain(text), as_markdown.code(text)):
        table = f"| a |\n|---|\n{as_markdown.row([written])}"
        assert host(written).text == wanted
        assert host(written).tags <= {"p", "code"}
        assert host(table).text == f"a {wanted}".strip()


@given(AWKWARD)
def test_prose_makes_only_paragraphs_and_code(host, text):
    assert host(as_markdown.paragraphs(text)).tags <= {"p", "code"}


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<blink>x</blink>}",
        r"\text{&lt;blink&gt;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}",
        r'\hspace{1" onclick="x}',
        r"\operatorname{<blink>}",
        r"\unicode{3C}blink\unicode{3E}",
    ],
)
def test_latex_makes_only_mathematics(parse, latex):
    page = parse(mathml.typeset(latex))
    assert all(tag.startswith("m") or tag in ("code", "wbr", "span") for tag in page.tags)
    assert not {"href", "style", "onclick"} & {a for _, at in page.elements for a in at}


@pytest.mark.parametrize(
    "latex", [r"\frac{", "x^", r"\left(", r"\nosuch x", "x_1_2", r"\def\a{\a\a}\a", "{" * 5000]
)
def test_bad_latex_is_shown_as_written(parse, latex):
    page = parse(mathml.typeset(latex))
    assert (page.tags, page.text) == ({"code"}, latex)
    assert as_markdown.math(latex) == f"`{latex}`"


def test_mathematics_is_typeset_and_can_wrap(parse):
    page = parse(mathml.typeset(r"\frac{a}{b} < \lambda + 1"))
    assert page.text == "ab<λ+1"
    assert {"mfrac", "wbr"} <= page.tags


@pytest.mark.parametrize(
    ("text", "mathematics"),
    [("$x$ and $$y$$", ["x", "y"]), ("$5 or $6", []), (r"\$a\$", []), ("`$x$`", []), ("a $ b", [])],
)
def test_dollars_that_are_not_mathematics_are_left_alone(text, mathematics):
    assert [span.content for span in prose.spans(text) if span.kind == "math"] == mathematics


def test_a_claim_named_in_prose_is_linked(report):
    assert 'Compare <a href="#sample.as_printed"><code>as_printed</code></a>' in html(report)


@pytest.mark.parametrize(
    ("latex", "flat"),
    [(r"\log \frac{%s}{b}", "log((%s)/b)"), (r"\sqrt{%s}", "√(%s)"), (r"{(%s)}^{2}", "(%s)2")],
)
def test_what_is_too_wide_to_stack_wraps_and_keeps_its_meaning(parse, latex, flat):
    long_sum = "+".join("a" * 50)
    page = parse(mathml.typeset(latex % long_sum))
    assert page.text == flat % long_sum
    assert "wbr" in page.tags


def test_latex_in_an_ordinary_string_is_read_as_it_was_typed():
    @claim(title="$\alpha \to \rho$", symbols={"x": "\theta"}, erratum="Costs\t$5")
    def ordinary():
        """For $\beta \times \nu + o(1) \to \frac{a}{b}$ and $\theta \ne \varphi +
        u$.
        """

    record = declared(ordinary)
    assert " ".join(record["says"].split()) == (
        r"For $\beta \times \nu + o(1) \to \frac{a}{b}$ and $\theta \ne \varphi + u$."
    )
    assert (record["title"], record["symbols"]) == (r"$\alpha \to \rho$", {"x": r"\theta"})
    assert record["erratum"] == "Costs\t$5"


def test_a_line_that_really_ends_inside_mathematics_is_left_alone():
    text = "\n".join(["$a +", "e^x$"])
    assert declared(claim(reading=text)(lambda: True))["reading"] == text


def test_a_name_with_a_dot_is_the_whole_default_title():
    assert declared(claim(name="slope_0.5")(lambda: True))["title"] == "slope 0.5"
