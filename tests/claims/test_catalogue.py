"""The catalogue as a whole, and its committed report, whose evidence `tox -e replay` re-checks."""

import subprocess
import sys
from pathlib import Path

from powerproof.claims import EISEN, SONG
from powerproof.verify import Run, catalogue
from powerproof.verify.kernel.statements import Experiment
from powerproof.verify.run import loading

CLAIMS = {claim.id: claim for claim in catalogue.select([])}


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


def test_importing_the_claims_loads_no_heavy_library():
    script = (
        "import importlib, pkgutil, sys; from powerproof import claims\n"
        "for module in pkgutil.walk_packages(claims.__path__, 'powerproof.claims.'):\n"
        "    importlib.import_module(module.name)\n"
        "    if heavy := {'torch', 'numba', 'cvxpy'} & {*sys.modules}:\n"
        "        sys.exit(f'{module.name} loads {heavy}')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
