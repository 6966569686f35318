"""A realistic bug, planted in a copy of numerics/, turns a claim that holds into one that fails.

test_song_claims.py plants more, such as transposed gains, by patching in the same process.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CHECK = """
import json, sys
from powerproof.verify import Run, catalogue
from powerproof.verify.run.runner import check_one
print(json.dumps(check_one(*catalogue.resolve(sys.argv[1]), Run()).record))
"""
BUGS = {
    "transposed prices in the gradient": (
        "formulas.py",
        "(price[..., :, None] * cross).sum(-2)",
        "(price[..., None, :] * cross).sum(-1)",
        "rates.gradient",
    ),
    "a dropped square": (
        "networks/objectives.py",
        "self.amplitudes**2",
        "self.amplitudes",
        "local_minimum.partial_derivatives",
    ),
    "a flipped dual sign": (
        "duality/formulas.py",
        "return x - expected",
        "return expected - x",
        "primal_dual.gradient_steps",
    ),
}


@pytest.mark.parametrize(("file", "right", "wrong", "claim"), BUGS.values(), ids=BUGS)
def test_a_claim_catches_it(file, right, wrong, claim, tmp_path):
    package = shutil.copytree(ROOT / "src/powerproof", tmp_path / "powerproof")
    module = package / "numerics" / file
    assert module.read_text(encoding="utf-8").count(right) == 1
    module.write_text(module.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")

    done = subprocess.run(
        [sys.executable, "-c", CHECK, claim],
        # Coq is left off the path: its theorems do not read the Python code, and take time.
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PATH": str(Path(sys.executable).parent)},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    record = json.loads(done.stdout)
    assert record["expected"] == ["proved", "supported"]
    assert record["verdict"] in ("refuted", "contradicted"), record["summary"]
    assert not record["as_expected"]
