"""No command overwrites a user's file, and none loses its work to the stream that it prints on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from powerproof.errors import InputError
from powerproof.numerics import duality, learners, rayleigh
from powerproof.numerics.audit import audit

RELEASED = Path(__file__).parents[1] / "released/format_1"
CLAIMS = """
from powerproof.verify import claim

@claim(over={"x": (0, 1)})
def λ(x):
    '''Never ≤ −1.'''
    print("≥", flush=True)
    return x >= 0
"""
PRIMAL_DUAL = "train primal-dual --users 2 --budget 0 --steps 2 --samples 400"


@pytest.fixture
def run(tmp_path, monkeypatch, invoke):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CLAIMS, encoding="utf-8")
    invoke("channels", "rayleigh", "--users", "2", "--samples", "9", "-o", "h.npz")
    invoke("solve", "h.npz", "--method", "full-power", "-o", "p.npz")
    return lambda line: invoke(*line.split())


def refusal(run, line):
    def everything():
        files = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path: path.read_bytes() for path in files}

    before = everything()
    status, output, errors = run(line)
    assert (status, output) == (2, "")
    assert everything() == before
    (message,) = errors.splitlines()
    return message


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("check mine.py", "report.md report.json figures/figure-r2.svg"),
        ("check mine.py", "report.html certificates/mine.%CE%BB.json"),
        ("audit h.npz p.npz", "audit.html audit.json samples.csv table.tex"),
        ("train ul h.npz", "curve.csv policy.safetensors checkpoint.safetensors"),
        ("train sl h.npz", "labels.safetensors"),
        (PRIMAL_DUAL, "curve.csv result.json policy.safetensors"),
    ],
)
def test_a_users_file_in_the_folder_is_refused_before_the_work(run, monkeypatch, command, names):
    for work in (
        "verify.run.runner.check_all",
        "numerics.audit.audit",
        "numerics.learners.fit.normalised",
        "numerics.duality.learning.training.PrimalDual",
    ):
        monkeypatch.setattr(f"powerproof.{work}", None)
    for name in names.split():
        theirs = Path("out", name)
        theirs.parent.mkdir(parents=True, exist_ok=True)
        theirs.write_text("![mine](figures/figure-1.svg)")
        assert f"{theirs} would be overwritten" in refusal(run, f"{command} --out out")
        theirs.unlink()


def test_commands_share_a_folder_and_replace_their_own_files(run):
    for _ in range(2):
        for command in ("audit h.npz p.npz", "train sl h.npz --labels wmmse --steps 2"):
            assert run(f"{command} --out .")[0] == 0
    assert "also an input" in refusal(run, "audit h.npz p.npz --weights samples.csv --out .")
    assert "also an input" in refusal(run, "train sl h.npz --labels curve.csv --out .")


def test_the_python_forms_keep_a_users_files_too(tmp_path):
    gains = rayleigh(2, 9, seed=0)
    theirs = [tmp_path / name for name in ("curve.csv", "table.tex", "model.safetensors")]
    for file in theirs:
        file.write_text("mine")
    for call in (
        lambda: learners.train("ul", gains, steps=1, out=tmp_path),
        lambda: learners.train("ul", gains, steps=1).policy.save(theirs[2]),
        lambda: duality.train(duality.capacity(2, 2), steps=1, out=tmp_path),
        lambda: audit(gains, np.zeros((9, 2))).write(tmp_path),
    ):
        with pytest.raises(InputError, match="would be overwritten"):
            call()
    assert {file.read_text() for file in theirs} == {"mine"}


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege there")
@pytest.mark.parametrize(
    "command",
    ["solve h.npz", "channels rayleigh --users 2 --samples 9", "train apply run h.npz"],
)
def test_a_single_output_spares_every_input_and_every_file_of_the_user(run, command):
    np.savez("level.npz", [1.0, 2.0])
    Path("soft.npz").symlink_to("level.npz")
    os.link("level.npz", "hard.npz")
    for option in ("--noise", "--p-max", "--weights"):
        for given, out in (("level", "level"), ("soft", "level"), ("level", "hard"), ("p", "p")):
            assert "also an input" in refusal(run, f"{command} {option} {given}.npz -o {out}.npz")
    Path("broken.npz").symlink_to("nowhere")
    Path("text.npz").write_text("mine")
    for out in ("level", "soft", "broken", "text"):
        assert "did not write it" in refusal(run, f"{command} -o {out}.npz")


def test_a_single_output_replaces_only_an_unedited_file_of_its_kind(run):
    solve = "solve h.npz --method full-power -o"
    shutil.copy(RELEASED / "optimum.npz", "old.npz")
    shutil.copy(RELEASED / "channels.npz", "channels.npz")
    for source, change in (("p.npz", {"powers": 0}), ("old.npz", {"notes": "mine"})):
        with np.load(source) as arrays:
            np.savez("edited.npz", **{**arrays, **change})
        assert "edited since" in refusal(run, f"{solve} edited.npz")
        assert run(f"{solve} {source}")[0] == 0
    assert "holds channels" in refusal(run, f"{solve} channels.npz")
    assert run("channels rayleigh --users 2 --samples 9 -o channels.npz")[0] == 0


def powerproof(line, **options):
    return subprocess.run([sys.executable, "-m", "powerproof", *line.split()], **options)


def test_a_closed_pipe_costs_neither_the_report_nor_the_status(run):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        checked = powerproof("check mine.py --out out", stdout=closed, stderr=closed)
        drawn = powerproof(
            "channels rayleigh --users 2 --samples 9 -o h.npz",
            stdout=closed,
            stderr=subprocess.PIPE,
        )
    assert (checked.returncode, drawn.returncode, drawn.stderr) == (0, 0, b"")
    assert "Never ≤ −1." in Path("out/report.md").read_text(encoding="utf-8")


def test_an_encoding_that_lacks_a_character_gets_its_escape(run):
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for line, text in (("check mine.py --out out", rb"mine.\u03bb"), ("show mine.py", rb"\u2264")):
        done = powerproof(line, env=windows, capture_output=True)
        assert done.returncode == 0, done.stderr
        assert text in done.stdout
