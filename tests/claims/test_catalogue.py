"""The catalogue as a whole, and its committed report, whose evidence `tox -e replay` re-checks."""

import subprocess
import sys
from pathlib import Path

import pytest

from powerproof.claims import EISEN, SONG
from powerproof.verify import Run, catalogue
from powerproof.verify.kernel.statements import CoqTheorem, Experiment
from powerproof.verify.run import loading

CLAIMS = {claim.id: claim for claim in catalogue.select([])}
PROVED_IN_COQ = (
    "rates.gradient",
    "rates.scaling_up_helps",
    "local_minimum.bad_local_minimum",
    "local_minimum.supervised_is_convex",
    "stationary_inclusion.inclusion",
    "pyramidal_convergence.lemma_1",
    "pyramidal_convergence.lemma_2",
    "pyramidal_convergence.lemma_3_along_segment",
    "pyramidal_convergence.geometric_rate",
    "pyramidal_convergence.zero_loss_in_the_limit",
    "pyramidal_convergence.unsupervised_stationary",
    "label_consistency.lemma_4",
    "label_consistency.bound_ordering",
    "label_consistency.loss_floor",
    "duality_gap.null_gap",
    "duality_gap.bounds_repaired",
    "duality_gap.multiplier_bound",
)


def test_the_committed_report_is_a_full_run_of_every_claim():
    report = loading.load_report(Path(__file__).parents[2] / "reports")
    assert {record["id"] for record in report["claims"]} == CLAIMS.keys()
    assert (report["full"], report["max_steps"]) == (True, None)
    assert [record["id"] for record in report["claims"] if not record["as_expected"]] == []


def test_each_item_of_the_papers_has_claims_that_exist_or_a_reason():
    for item in (*SONG.coverage, *EISEN.coverage):
        assert item.claims or item.reason, item
        assert set(item.claims) <= CLAIMS.keys(), item


def test_each_claim_that_holds_has_a_planted_fault_unless_it_is_an_experiment():
    for claim in CLAIMS.values():
        if not claim.faults and set(claim.expected(Run())) & {"proved", "supported"}:
            parts = claim.statements(Run()).values()
            assert any(isinstance(part, Experiment) for part in parts), claim


def test_each_claim_says_what_it_checks_and_where_that_comes_from():
    assert [claim for claim in CLAIMS.values() if not (claim.says and claim.source)] == []


def test_no_headline_erratum_or_part_of_a_result_rests_on_prose():
    reported = [c for c in CLAIMS.values() if c.headline or c.erratum or c.part_of or c.gloss_on]
    assert reported
    assert [c for c in reported if any(other.argument for other in c.with_dependencies())] == []


def test_each_erratum_is_graded_and_ours_are_only_questions():
    errata = [claim for claim in CLAIMS.values() if claim.erratum]
    assert errata
    assert [claim for claim in errata if not claim.grade] == []
    assert {claim.grade for claim in errata if claim.origin == "ours"} <= {"question"}


def test_each_published_result_has_parts():
    results = {"Claim 1", "Claim 2", "Claim 3(a)", "Claim 3(b)", "Claim 4", "Theorem 1"}
    assert results <= {claim.part_of for claim in CLAIMS.values()}


@pytest.mark.parametrize("name", PROVED_IN_COQ)
def test_each_main_result_cites_a_coq_theorem_that_takes_nothing_on_trust(name):
    parts = CLAIMS[name].statements(Run()).values()
    theorems = [part for part in parts if isinstance(part, CoqTheorem)]
    assert theorems
    for theorem in theorems:
        assert f"Theorem {theorem.name}_holds" in theorem.file.read_text(encoding="utf-8")
        assert not theorem.assuming


def test_importing_the_claims_loads_no_heavy_library():
    script = (
        "import importlib, pkgutil, sys; from powerproof import claims\n"
        "for module in pkgutil.walk_packages(claims.__path__, 'powerproof.claims.'):\n"
        "    importlib.import_module(module.name)\n"
        "    if heavy := {'torch', 'numba', 'cvxpy'} & {*sys.modules}:\n"
        "        sys.exit(f'{module.name} loads {heavy}')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
