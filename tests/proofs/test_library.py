"""Every file in proofs/ compiles, and none takes a short cut."""

import os
import re

from powerproof.proofs import PROOFS
from powerproof.verify.trusted_solvers import coq
from powerproof.verify.trusted_solvers.coq import building

FILES = sorted(PROOFS.rglob("*.v"))


def test_every_file_compiles(tmp_path):
    assert coq.installed(), "Coq is not installed"
    assert building.build(FILES, tmp_path, os.cpu_count()) == {}


def test_nothing_is_admitted_or_assumed_even_where_no_claim_cites_it():
    short_cut = re.compile(r"^\s*(Axiom|Parameter|Conjecture|Unset)s?\b|\b(Admitted|admit)\.", re.M)
    assert [file.name for file in FILES if short_cut.search(file.read_text("utf-8"))] == []
