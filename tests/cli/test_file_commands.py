import json

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from powerproof.numerics import rayleigh, sum_rate, wmmse
from powerproof.numerics.files import read_channels

GAINS = rayleigh(3, 20, seed=4)
MAT_OPTIONS = "--key X --as amplitude --layout tx-rx --noise 1"


@pytest.fixture
def run(tmp_path, monkeypatch, invoke):
    """Run a command line in a folder that holds h.npz, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        code, output, errors = invoke(*line.split())
        assert code == status, errors
        return errors if status == 2 else output

    command("channels rayleigh --users 3 --samples 20 --seed 4 -o h.npz")
    return command


@pytest.fixture
def matlab(run):
    labels = wmmse(GAINS).powers
    columns = np.sqrt(GAINS).swapaxes(1, 2).reshape(20, 9).T
    scipy.io.savemat("data.mat", {"X": columns, "Y": labels.T, "pred": np.sqrt(0.9 * labels)})
    return labels


def test_solve_says_how_it_read_the_file_and_rounds_its_bound_up(run, invoke):
    _, output, errors = invoke("solve", "h.npz", "--noise", "1e9", "--tol", "1e-12")
    assert "noise 1e+09" in errors
    assert "implausibly low" in errors
    assert "above 0.000001" in output


def test_a_decimal_comma_before_a_unit_is_not_read_as_two_users(run):
    run("channels rayleigh --users 2 --samples 3 -o two.npz")
    assert "write -44.5dBm" in run("solve two.npz --noise -44,5dBm", status=2)


def test_channels_describe_themselves(run):
    assert_array_equal(read_channels("h.npz").gains, GAINS)
    run("channels rayleigh-strong --users 3 --samples 20 --seed 4 -o s.npz --noise -30dBm")
    strong = read_channels("s.npz")
    assert_allclose(strong.gains, GAINS * np.where(np.eye(3), 1, 100))
    assert_allclose(strong.noise, 1e-6)
    run("channels d2d --users 2 --samples 1 -o d.npz --side 100 --fading")
    d2d = read_channels("d.npz")
    assert_allclose(10 * np.log10([d2d.noise[0, 0], d2d.p_max[0, 0]]) + 30, [-102, 40], atol=0.02)
    run("channels rician --users 2 --samples 5 -o r.npz --k-factor 1e8")
    assert_allclose(read_channels("r.npz").gains, 1, atol=1e-3)


@pytest.mark.parametrize(
    ("method", "rate"),
    [
        ("optimum", None),
        ("exhaustive-on-off", None),
        ("wmmse", "wmmse"),
        ("multistart-wmmse", "multistart_wmmse"),
        ("fplinq", "fplinq"),
        ("greedy", "greedy"),
        ("strongest-link", "strongest_link"),
        ("full-power", "full_power"),
    ],
)
def test_what_solve_writes_can_be_audited(run, method, rate):
    solved = json.loads(run(f"solve h.npz --method {method} -o p.npz --json"))
    audited = json.loads(run("audit h.npz p.npz --json"))
    with np.load("p.npz") as written:
        assert_allclose(written["rate"], sum_rate(GAINS, written["powers"]))
        assert ("upper" in written) == (method == "optimum")
    assert audited["feasible"] is True
    assert audited["mean_rate"] == pytest.approx(solved["mean_rate"])
    expected = audited["baselines"][rate] if rate else audited["optimum"]["lower"]
    assert audited["mean_rate"] == pytest.approx(expected, abs=1e-4 if rate else 0.01)


def test_solve_says_when_it_stopped_early(run):
    assert "stopped at --max-iter" in run("solve h.npz --method wmmse --max-iter 1")
    run("channels rayleigh --users 30 --samples 1 --noise 0.01 -o big.npz")
    assert "stopped early on 1" in run("solve big.npz --time-limit 0.01")


def test_several_policies_from_one_matlab_file(run, matlab):
    keys = "--powers-key Y --powers-key pred --powers-as power --powers-as amplitude"
    found = json.loads(run(f"audit data.mat data.mat {MAT_OPTIONS} {keys} --json"))
    rates = {policy["name"]: policy["mean_rate"] for policy in found["policies"]}
    assert rates == pytest.approx(
        {
            "data.mat:Y": sum_rate(GAINS, matlab).mean(),
            "data.mat:pred": sum_rate(GAINS, 0.9 * matlab).mean(),
        }
    )


def test_our_files_mix_with_others(run, matlab):
    run("solve h.npz --method greedy -o greedy.npz")
    table = run("audit h.npz data.mat greedy.npz --powers-key pred --powers-as amplitude --latex")
    assert f"data.mat & {sum_rate(GAINS, 0.9 * matlab).mean():.4f}" in table
    assert "greedy.npz & " in table


def test_infeasible_powers_exit_with_one_and_still_get_their_page(run, tmp_path):
    np.save("p.npy", np.full((20, 3), 1.5))
    printed = run("audit h.npz p.npy --out report --json", status=1)
    assert printed == (tmp_path / "report/audit.json").read_text()
    assert json.loads(printed)["feasible"] is False
    assert "INFEASIBLE" in (tmp_path / "report/audit.html").read_text(encoding="utf-8")
    assert "is feasible" in run("audit h.npz p.npy --p-max 2")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("channels rayleigh --users 1000 --samples 1000 -o x.npz", "limit"),
        ("channels rayleigh --users 2 --samples 2 -o x.mat", "end in .npz"),
        ("channels rayleigh --users 2 --samples 2 -o x.npz --fading", "d2d"),
        ("channels rayleigh --users 2 --samples 2 -o x.npz --noise -44", "-44dBm"),
        ("solve h.npz -o h.npz", "overwritten"),
        ("solve h.npz -o h.npz/x.npz", "not a folder"),
        ("solve h.npz --method greedy --tol 1", "does not apply"),
        ("solve h.npz --tol inf", "finite"),
        ("solve data.mat", "--key"),
        ("solve data.mat --key X", "--layout"),
        ("audit h.npz data.mat", "--powers-key"),
        ("audit h.npz data.mat --powers-key X", "(9, 20), but h.npz, of shape (20, 3, 3)"),
        ("audit h.npz data.mat --powers-key Y --powers-as sqrt", "one of power"),
        ("audit h.npz data.mat --powers-as power --powers-as power", "once for each"),
        ("audit h.npz data.mat --powers-key Y --out h.npz", "not a folder"),
        ("audit h.npz h.npz", "order of files"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, matlab, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (message,) = run(line, status=2).splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
