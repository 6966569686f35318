import copy
from urllib.parse import unquote

import pytest

from powerproof.verify.report import plots, terminal
from powerproof.verify.report.outline import Outline
from powerproof.verify.report.rendering import html, markdown


def between(text, start, end):
    return text.rpartition(start)[2].partition(end)[0]


def test_every_claim_shows_its_evidence_and_how_to_rerun_it(report, read):
    page = read(report)
    for record in report["claims"]:
        assert record["id"] in page.values("id")
        assert record["certificate"] in page.values("href")
        assert record["command"] in page.text
        assert record["summary"] in page.text or record["verdict"] == "refuted"
        for part in record["parts"]:
            assert part["name"] in page.text
    assert "Argument, not machine-checked" in page.text
    assert "Planted fault “too tight”: caught" in page.text


def test_each_link_within_the_report_has_one_target(catalogue, read):
    page = read(catalogue)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.values("href") if link.startswith("#")} <= set(ids)


def test_markdown_comes_with_the_figures_that_it_links(report, host):
    files = markdown(report)
    assert len(files) == 3
    assert set(host(files["report.md"]).values("src")) == files.keys() - {"report.md"}


def test_the_same_report_gives_the_same_bytes_and_is_left_alone(report):
    before = copy.deepcopy(report)
    first = html(report), markdown(report)
    plots._svg.cache_clear()
    assert (html(report), markdown(report)) == first
    assert report == before


def test_evidence_is_typeset_with_both_sides_and_their_difference(report):
    text = markdown(report)["report.md"]
    relation = r"{{\gamma}_{0,1}} \cdot {{\gamma}_{1,0}} \le {{\gamma}_{0,0}} \cdot"
    assert f"Fails at the witness: in $`{relation}" in text
    assert "left side is $`1`$ and the right side is $`0`$, a difference of $`1`$." in text
    assert r"**caught**. Fails at x = 1: in $`s \le \frac{1}{2}`$, the left side is $`1`$" in text


def test_the_papers_statements_are_counted_apart_from_ours(report, read):
    assert "Published statements (2): " in read(report).text
    assert "Our own statements (6): " in read(report).text
    assert terminal.tally(report["claims"]).splitlines() == [
        "Published statements: 1 contradicted, 1 refuted.",
        "Our own statements: 3 proved, 1 supported, 1 undecided, 1 error.",
        "1 not as expected.",
    ]


def coq_part(report, statement, *definitions):
    printed = [{"text": text, "latex": ""} for text in definitions]
    coq = {"form": "Coq theorem", "statement": statement, "latex": "", "definitions": printed}
    return report["claims"][0]["parts"][0] | coq


def test_a_coq_definition_is_printed_once_and_linked(report, claims, read):
    shared = ["M.loss = M.rate + 1 : R", "M.rate = 7 : R"]
    claims["square"]["parts"] = [coq_part(report, "A.one = M.loss > 0", *shared)]
    claims["repaired"]["parts"] = [coq_part(report, "A.two = M.loss > 1", *shared)]
    page = read(report)
    assert [page.text.count(text) for text in shared] == [1, 1]
    assert [page.values("href").count(f"#coq-{n}") for n in (1, 2)] == [2, 1]
    assert {"coq-1", "coq-2"} <= set(page.values("id"))


def test_definitions_that_only_look_alike_stay_apart(report, claims):
    parts = [
        coq_part(report, "A.one = M.loss > 0", "M.loss = M.rate : R", f"M.rate = {n} : R")
        for n in (7, 8)
    ]
    glossary = Outline(report | {"claims": [claims["square"] | {"parts": parts}]}).glossary
    beneath = [glossary.under(part)[0].uses[0].text for part in parts]
    assert beneath == ["M.rate = 7 : R", "M.rate = 8 : R"]


def test_a_users_coq_proofs_need_an_option_to_be_replayed(catalogue, claims, read):
    claims["square"]["parts"][0]["trust"] = "coq"
    assert "powerproof replay . re-checks" in read(catalogue).text
    assert "powerproof replay . --run-proofs re-checks" in read(catalogue | {"sections": []}).text


def test_one_claim_of_a_user_gets_no_empty_sections(report, claims, read):
    report["claims"] = [claims["square"]]
    page = read(report)
    assert "1 claim:" in page.text
    for absent in ("Dependencies", "Figures", "Published", "Coverage", "Errata", "Only selected"):
        assert absent not in page.text


def test_a_repair_that_was_not_checked_is_not_vouched_for(catalogue, claims, read):
    catalogue.update(claims=[claims["as_printed"]], whole=False)
    text = read(catalogue).text
    assert "sample.repaired (not checked in this run)" in text
    assert "Needs a repair" not in text
    assert "Only selected claims were checked" in text


def test_coverage_gives_claims_or_a_reason(catalogue, read):
    coverage = between(read(catalogue).text, "Coverage", "What the verdicts")
    assert "as_printed" in between(coverage, "Lemma 1", "Remark 2")
    assert "It asserts nothing." in coverage


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"full": True, "seed": 7}, "Full run. Seed 7."),
        ({"full": False}, "Small run"),
        ({"full": True, "max_steps": 5000}, "capped at 5,000 steps"),
    ],
)
def test_the_run_is_described_at_the_top(catalogue, read, settings, words):
    assert words in read(catalogue | settings).text.partition("Needs a repair")[0]


def test_versions_are_recorded(report, read):
    assert f"sympy {report['versions']['sympy']}" in read(report).text


def test_an_exhibit_of_two_claims_is_shown_once(report, claims, read):
    claims["square"]["exhibits"] = claims["repaired"]["exhibits"]
    page = read(report)
    assert page.text.count("2.10 ± 0.02") == 1
    assert "2.10 ± 0.02" in between(page.text, "Published tables beside ours", "What the verdicts")
    assert len(markdown(report)) == 3


def test_ragged_tables_lose_no_cell(report, claims, read):
    claims["repaired"]["exhibits"][2]["rows"] = [["short"], [1, None, 3, "overflow"]]
    assert "overflow" in read(report).text


def test_links_survive_odd_names(report, claims, read):
    odd = claims["square"] | {"id": "my file.a/b (é)", "certificate": "certificates/a%2Fb.json"}
    page = read(report | {"claims": [odd, claims["broken"]]})
    links = page.values("href")
    assert "certificates/a%2Fb.json" in map(unquote, links)
    assert {link[1:] for link in links if link.startswith("#")} <= set(page.values("id"))
