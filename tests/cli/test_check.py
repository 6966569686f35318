"""`check`, `list`, `show` and `replay`, run as a user runs them, outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = (Path(__file__).parents[2] / "examples/for_all.py").read_text(encoding="utf-8")
TROUBLE = """
import os, time
from powerproof.verify import claim

print("noise at import")

@claim()
def crashes():
    os._exit(7)

@claim()
def exits():
    raise SystemExit(0)

@claim(over={"x": (0, 1)})
def malformed(x):
    return x > 0 and x < 1

@claim()
def exhausts_memory():
    hoard = [b"x" * 10**7 for _ in range(100)]
    time.sleep(600)

@claim(over={"x": (0, 1)})
def sound(x):
    print("noise from a claim")
    return x >= 0

@claim()
def hangs():
    time.sleep(600)
"""


@pytest.fixture
def run(tmp_path):
    def run(*args, module="powerproof", **files):
        for stem, source in files.items():
            (tmp_path / f"{stem}.py").write_text(source, encoding="utf-8")
        command = [sys.executable, "-m", module, *args]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False
        )

    return run


@pytest.fixture
def run_here(tmp_path, monkeypatch, invoke):
    """For commands that start no worker, and so need no process of their own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(*args, **files):
        for stem, source in files.items():
            (tmp_path / f"{stem}.py").write_text(source, encoding="utf-8")
        return subprocess.CompletedProcess(args, *invoke(*args))

    return run


def verdicts(done):
    return {claim["id"]: claim["verdict"] for claim in json.loads(done.stdout)["claims"]}


def test_a_users_file_is_checked_reported_and_replayed(run, tmp_path):
    done = run("check", "claims.py", "--out", "out", "--json", claims=EXAMPLE, verify="1 / 0")
    assert done.returncode == 0
    assert verdicts(done)["claims.silence_wins"] == "proved"
    assert json.loads(done.stdout) == json.loads(
        (tmp_path / "out/report.json").read_text(encoding="utf-8")
    )
    assert "silence_wins" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert run("replay", "out", "--claims", "claims.py").returncode == 0
    assert run("replay", "out").returncode == 0


def test_a_false_claim_gives_a_witness_and_status_one(run):
    done = run("check", "mine.py::silence_wins", mine=EXAMPLE.replace("threshold=3", "threshold=1"))
    assert done.returncode == 1
    assert done.stdout.startswith("refuted")
    assert "cross = 1, p = 1" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_a_claim_that_takes_its_process_down_costs_only_itself(run):
    names = ["crashes", "exits", "malformed", "exhausts_memory", "sound"]
    targets = [f"t.py::{name}" for name in names]
    done = run("check", *targets, "--json", "--memory-limit", "0.5", "--jobs", "1", t=TROUBLE)
    assert done.returncode == 1
    assert list(verdicts(done).values()) == ["error", "error", "error", "undecided", "proved"]
    assert "--memory-limit" in done.stdout


def test_a_claim_that_hangs_is_undecided(run):
    done = run("check", "t.py::hangs", "--json", "--time-limit", "2", t=TROUBLE)
    assert verdicts(done) == {"t.hangs": "undecided"}


def test_the_seed_alone_decides_the_evidence(run, tmp_path):
    source = """
from hypothesis import strategies as st
from powerproof.verify import *

@claim(over={"x": (0, 50), "y": (0, 50)})
def searched(x, y):
    return (x - 7 * y) ** 2 + (y - 3) ** 2 > 0.01

@claim()
def drawn():
    return holds_on(st.floats(0, 1e6), lambda value: value >= 0, examples=200)
"""
    run("check", "a.py", "--out", "one", "--jobs", "2", a=source)
    run("check", "b.py", "a.py", "--out", "two", "--jobs", "1", b=source + "NUMBER = 4321.5")
    for name in ("searched", "drawn"):
        one, two = (tmp_path / out / f"certificates/a.{name}.json" for out in ("one", "two"))
        assert one.read_text(encoding="utf-8") == two.read_text(encoding="utf-8")


def test_list_and_show_check_nothing(run_here):
    assert "local_minimum.bad_local_minimum" in run_here("list").stdout
    assert "t.hangs" in run_here("list", "t.py", t=TROUBLE).stdout
    shown = run_here("show", "mine.py::silence_wins", mine=EXAMPLE)
    assert "for all cross in [0, 10]" in shown.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["check", "rates.gradent"], "Did you mean rates.gradient?"),
        (["show", "bad_local_minimum"], "Did you mean local_minimum.bad_local_minimum?"),
        (["show", "mine.silence_wins"], "mine.py::silence_wins"),
        (["check", "mien.py"], "Did you mean mine.py?"),
        (["check", "broken.py"], "SyntaxError"),
        (["check", "twice.py"], "2 claims have the id twice.silence_wins"),
        (["check", "empty.py"], "has no claims"),
        (["check", "mine.py", "--out", "mine.py"], "mine.py"),
        (["check", "--ful"], "--full"),
        (["replay", "nowhere"], "no report.json"),
    ],
)
def test_bad_usage_gets_a_clear_line_and_status_two(run_here, args, message):
    done = run_here(*args, mine=EXAMPLE, broken="def (", empty="", twice=EXAMPLE * 2)
    assert done.returncode == 2
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_claims_run_under_plain_pytest(run):
    looped = "MORE = [silence_wins, claim(lambda x: x > 0, over={'x': (0, 1)}, name='listed')]"
    source = EXAMPLE.replace("threshold=3", "threshold=1") + looped
    done = run("-q", module="pytest", test_mine=source)
    assert "2 failed, 2 passed" in done.stdout
    assert "Fails at cross = 1, p = 1" in done.stdout


def test_help_loads_no_heavy_library():
    code = "import sys, powerproof.cli; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "sympy", "z3", "numba", "cvxpy", "matplotlib"} & {*loaded}
