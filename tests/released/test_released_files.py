"""What a release stored opens whole, gives the same numbers, and can be resumed."""

import csv
import json
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from powerproof.cli import main
from powerproof.numerics import sum_rate
from powerproof.numerics.duality.learning.learner import PrimalDual
from powerproof.numerics.files import read_channels, read_powers, write_powers
from powerproof.numerics.learners import fit
from powerproof.numerics.learners.steps import Trainer

RELEASED = Path(__file__).with_name("format_1")
WRITER = runpy.run_path(str(Path(__file__).with_name("write_files.py")))
SINGLE_PRECISION = 1e-3
"""Allows for a few steps of training on another processor, or with another torch."""


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "copy"))


def leaves(tree, name=""):
    if not isinstance(tree, dict | list):
        return {name: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {k: v for key, each in branches for k, v in leaves(each, f"{name}/{key}").items()}


def stored(path):
    """Every value of a JSON or CSV file, by its place."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        return leaves(json.loads(text))
    cells = leaves(list(csv.DictReader(text.splitlines())))
    return {place: cell if "state" in place else float(cell) for place, cell in cells.items()}


def assert_repeats(today, released, tolerance):
    """Fields may be added, but none is lost or changed, except the version."""
    found, expected = stored(today), stored(released)
    assert found.pop("/format", 0) >= expected.pop("/format", 0)
    assert expected
    for place, value in expected.items():
        near = pytest.approx(value, tolerance, tolerance) if isinstance(value, float) else value
        assert found[place] == near, place


def record_steps(monkeypatch, learner):
    taken, step = [], learner.step
    monkeypatch.setattr(learner, "step", lambda self, n: taken.append(n) or step(self, n))
    return taken


def test_channels():
    channels = read_channels("channels.npz")
    with np.load("channels.npz") as arrays:
        assert_array_equal(channels.gains, arrays["gains"])
    assert channels.noise.tolist() == [[0.5] * 3] * 12
    assert channels.p_max.tolist() == [[1, 2, 3]] * 12
    assert channels.weights.tolist() == [[1, 1, 2]] * 12


@pytest.mark.parametrize("name", ["optimum.npz", "wmmse.npz"])
def test_powers_earn_the_rate_stored_beside_them(name):
    channels = read_channels("channels.npz")
    rate = sum_rate(channels.gains, read_powers(name, channels), channels.noise, channels.weights)
    with np.load(name) as arrays:
        assert_allclose(rate, arrays["rate"], rtol=1e-12)


def test_powers_are_replaced_by_the_next_format():
    before = read_powers("wmmse.npz", channels := read_channels("channels.npz"))
    write_powers("wmmse.npz", before / 2, method="halved")
    with np.load("wmmse.npz") as today, np.load(RELEASED / "wmmse.npz") as released:
        assert (released["format"], today["format"]) == (1, 2)
    assert_array_equal(read_powers("wmmse.npz", channels), before / 2)


def test_an_audit_is_repeated_in_its_own_folder(monkeypatch):
    before = Path("audit/audit.json").stat().st_mtime_ns
    monkeypatch.setattr(sys, "argv", ["powerproof", *WRITER["COMMANDS"][-1].split()])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    assert Path("audit/audit.json").stat().st_mtime_ns > before
    assert stored(Path("audit/audit.json"))["/format"] == 2
    # The audit finds the optimum to within this.
    for name in ("audit/audit.json", "audit/samples.csv"):
        assert_repeats(Path(name), RELEASED / name, tolerance=0.01)


def test_policies_choose_the_same_powers():
    Path("applied.npz").unlink()
    WRITER["apply_policies"]()
    with np.load("applied.npz") as today, np.load(RELEASED / "applied.npz") as released:
        assert len(released) == 5
        for name, powers in released.items():
            assert_allclose(today[name], powers, rtol=1e-5, err_msg=name)


def test_networks_resume_with_their_stored_labels(monkeypatch):
    monkeypatch.setattr(fit, "label_samples", lambda *_, **__: pytest.fail("labelled again"))
    taken = record_steps(monkeypatch, Trainer)
    WRITER["train_networks"](8, Path())
    assert taken == [4, 5, 6, 7] * 3
    for run in ("dense", "equivariant", "custom"):
        curve = Path(run, "curve.csv")
        assert_repeats(curve, RELEASED / "extended" / curve, SINGLE_PRECISION)


@pytest.mark.parametrize(("steps", "folder"), [(4, RELEASED), (8, RELEASED / "extended")])
def test_primal_dual_runs_resume(monkeypatch, steps, folder):
    taken = record_steps(monkeypatch, PrimalDual)
    WRITER["train_primal_dual"](steps, Path())
    assert taken == [*range(4, steps)] * 2
    for run in ("capacity", "fairness"):
        for name in ("curve.csv", "result.json"):
            assert_repeats(Path(run, name), folder / run / name, SINGLE_PRECISION)
