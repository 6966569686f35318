import copy
from urllib.parse import unquote

import pytest

from powerproof.verify.report import plots
from powerproof.verify.report.rendering import html, markdown


def between(text, start, end):
    return text.rpartition(start)[2].partition(end)[0]


def test_every_claim_shows_its_evidence_and_how_to_rerun_it(report, read):
    page = read(report)
    for record in report["claims"]:
        assert record["id"] in page.values("id")
        assert record["certificate"] in page.values("href")
        assert record["command"] in page.text
        assert record["summary"] in page.text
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


def test_errata_come_only_from_claims_that_failed(report, claims, read):
    errata = between(read(report).text, "Errata", "What the verdicts mean")
    assert "Lemma 1. Write" in errata
    assert "Table I. The mean is about 2." in errata
    assert "never printed" not in read(report).text
    assert "no erratum" not in read(report).text

    claims["as_printed"]["verdict"] = "undecided"
    claims["mean_is_one"]["verdict"] = "error"
    assert "Errat" not in read(report).text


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
    assert "Does not hold: the determinant is never negative" in text
    assert "Only selected claims were checked" in text


def test_coverage_gives_claims_or_a_reason(catalogue, read):
    coverage = between(read(catalogue).text, "Coverage", "Errata")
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
    assert words in read(catalogue | settings).text.partition("Holds:")[0]


def test_versions_are_recorded(report, read):
    assert f"sympy {report['versions']['sympy']}" in read(report).text


def test_an_exhibit_of_two_claims_is_shown_once(report, claims, read):
    claims["square"]["exhibits"] = claims["repaired"]["exhibits"]
    page = read(report)
    assert page.text.count("2.10 ± 0.02") == 1
    assert "2.10 ± 0.02" in between(page.text, "Published tables beside ours", "Errata")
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
