"""powerproof runs where it can keep nothing between runs, as in many containers and clusters.

A file stands where each cache folder would go. That stops root too, which permissions do not.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HOMES = ("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
CACHES = ("MPLCONFIGDIR", "NUMBA_CACHE_DIR", "POWERPROOF_CACHE")


@pytest.fixture
def python(tmp_path):
    (tmp_path / "blocked").touch()
    nowhere = dict.fromkeys(HOMES + CACHES, str(tmp_path / "blocked" / "home"))

    def run(*arguments, **variables):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | nowhere | variables,
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")

    return run


def read_only_install(folder):
    parts = {"powerproof": "src/powerproof", "powerproof/numerics": "numerics"}
    skipped = shutil.ignore_patterns("__pycache__", "claims", "numerics", "verify")
    for package, source in parts.items():
        shutil.copytree(ROOT / source, folder / package, ignore=skipped)
    for package in list(folder.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    return folder


@pytest.mark.skipif(sys.platform == "win32", reason="numba asks Windows itself for a cache folder")
def test_kernels_run_where_numba_can_cache_nowhere(python, tmp_path):
    install = read_only_install(tmp_path / "install")
    script = """
from powerproof.numerics import learners, optimum, rayleigh, wmmse
from powerproof.numerics.learners import fused_rmsprop
from powerproof.numerics.solvers.baselines import wmmse_kernel

assert abs(wmmse([[1, 100], [100, 1.1]]).rate - 1.0704) < 1e-4
learners.train("ul", rayleigh(2, 20, seed=0), network=learners.DenseNetwork(2, (3,)), steps=2)
for module in (fused_rmsprop, wmmse_kernel):
    used = [each for each in vars(module).values() if getattr(each, "signatures", None)]
    assert used and all(each.stats.cache_path is None for each in used), module
"""
    python("-c", script, PYTHONPATH=str(install))


def test_commands_run_and_draw_with_no_home(python, tmp_path):
    released = ROOT / "tests/released/format_1"
    files = released / "channels.npz", released / "wmmse.npz"
    python("-m", "powerproof", "audit", *files, "--out", "audit")
    assert b"<svg" in (tmp_path / "audit/audit.html").read_bytes()
    python("-m", "powerproof", "check", ROOT / "examples/for_all.py", "--out", "report")
    assert b"silence_wins" in (tmp_path / "report/report.html").read_bytes()
