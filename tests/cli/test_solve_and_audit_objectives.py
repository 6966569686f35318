"""`solve` and `audit` with objectives and names, slow searches and Ctrl-C."""

import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from powerproof import progress
from powerproof.cli import solve_results
from powerproof.numerics import optimum, rayleigh, solvers, sum_rate
from powerproof.numerics.files import write_channels
from powerproof.numerics.instances import instances
from powerproof.numerics.rates import link_rates

GAINS = rayleigh(3, 20, seed=4)


@pytest.fixture
def run(tmp_path, monkeypatch, invoke):
    """Run a command line in a folder that holds h.npz, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    write_channels("h.npz", instances(GAINS))

    def command(line, status=0):
        code, output, errors = invoke(*line.split())
        assert code == status, errors
        return errors if status == 2 else output

    return command


def test_what_solve_finds_for_an_objective_is_the_best_in_its_audit(run):
    aim = "--objective max-min --snr-gap 3dB --bandwidth 2MHz"
    solved = json.loads(run(f"solve h.npz {aim} -o p.npz --json"))
    audited = json.loads(run(f"audit h.npz p.npz {aim} --name exact --json"))
    best = optimum(GAINS, objective="max-min", snr_gap=10**0.3)
    assert solved["mean_value"] == pytest.approx(2e6 * best.value.mean())
    assert audited["mean_value"] == pytest.approx(solved["mean_value"])
    for printed in solved, audited:
        assert (printed["objective"], printed["unit"]) == ("max-min", "bit/s")
    (policy,) = audited["policies"]
    assert (policy["name"], policy["warnings"]) == ("exact", [])
    assert policy["score"]["gap"]["share_of_optimum"] == pytest.approx([1, 1], abs=1e-4)
    assert "--objective max-min" in " ".join(run("audit h.npz p.npz --snr-gap 3dB").split())


def test_solve_counts_infeasible_channels_apart(run):
    best = optimum(GAINS, min_rate=0.2)
    printed = run("solve h.npz --min-rate 0.2 -o p.npz")
    assert 0 < best.feasible.sum() < 20
    assert f"{(~best.feasible).sum()} of them are infeasible" in printed
    assert f"{best.value[best.feasible].mean():.6f} bit/s/Hz" in printed
    with np.load("p.npz") as written:
        assert written["status"].tolist() == best.status.tolist()
    assert json.loads(run("solve h.npz --min-rate 50 --json"))["mean_value"] is None


def test_a_baseline_is_scored_on_the_objective_and_knows_the_gap(run):
    solved = json.loads(run("solve h.npz --method full-power --objective max-min --json"))
    assert solved["mean_value"] == pytest.approx(link_rates(GAINS, 1).min(-1).mean())
    assert solved["mean_rate"] == pytest.approx(sum_rate(GAINS, 1).mean())
    assert "minus infinity" in run("solve h.npz --method greedy --objective proportional-fair")
    solved = json.loads(run("solve h.npz --method greedy --snr-gap 4 --json"))
    narrowed = GAINS / np.where(np.eye(3), 4, 1)
    assert solved["mean_value"] == pytest.approx(solvers.greedy(narrowed).rate.mean())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve h.npz --method greedy --min-rate 1", "cannot keep to --min-rate"),
        ("solve h.npz --method full-power --total-power 1", "cannot keep to --total-power"),
        ("solve h.npz --method wmmse --on-off", "cannot keep to --on-off"),
        ("solve h.npz --method exhaustive-on-off --objective max-min", "optimum --on-off"),
        ("solve h.npz --min-rate p.npz -o p.npz", "input"),
        ("audit h.npz p.npz p.npz --name one", "once for each policy"),
        ("audit h.npz p.npz p.npz --name one --name one", "must be different"),
        ("audit h.npz p.npz --objective energy-efficiency", "circuit power"),
    ],
)
def test_what_cannot_be_done_gets_one_line(run, line, cause):
    run("solve h.npz --method greedy -o p.npz")
    (message,) = run(line, status=2).splitlines()
    assert cause in message


def test_a_slow_search_shows_its_interval_and_ctrl_c_saves_it(
    run, invoke, monkeypatch, press_ctrl_c
):
    gains = rayleigh(40, 2, seed=0)
    write_channels("hard.npz", instances(gains, noise=0.01))
    monkeypatch.setattr(progress, "SECONDS_BEFORE_HINT", 0)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    news, describe = [], solve_results.interval_so_far

    def then_ctrl_c(*known):
        if sum("between" in each for each in news) == 2:
            press_ctrl_c()
        news.append(describe(*known))
        return news[-1]

    monkeypatch.setattr(solve_results, "interval_so_far", then_ctrl_c)
    status, output, errors = invoke("solve", "hard.npz", "-o", "p.npz")
    assert status == 130
    assert errors.count("--time-limit") == 1
    assert "optimum: 0/2, mean sum rate between" in errors
    assert "Ctrl-C stopped the search on 2" in output
    with np.load("p.npz") as written:
        assert written["status"].tolist() == ["interrupted"] * 2
        assert_allclose(written["value"], sum_rate(gains, written["powers"], 0.01))
        assert (written["value"] > 0).all()
        assert (solvers.multistart_wmmse(gains, 0.01).rate < written["upper"]).all()


def test_a_reader_that_leaves_early_causes_no_traceback(run):
    run("solve h.npz --method full-power -o p.npz")
    command = [sys.executable, "-m", "powerproof", "audit", "h.npz", "p.npz"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert b"Traceback" not in child.stderr.read()
    assert child.returncode == 0
