import json
import subprocess
import sys
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from powerproof.cli import app
from powerproof.errors import InputError
from powerproof.numerics import channels as models
from powerproof.numerics import sum_rate
from powerproof.numerics.rates import link_rates
from powerproof.numerics.training.checkpoints import load_tensors


def powerproof(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    powerproof("channels rayleigh-strong --users 3 --samples 300 -o channels.npz")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "ul",
        "ul --network equivariant",
        "sl --labels wmmse",
        "ssl --labels optimum --labelled 20 --label-weight 2",
        "pretrained --labels wmmse --labelled 20 --pretrain-steps 5",
    ],
)
def test_each_learner_writes_a_policy_that_can_be_applied(command):
    summary = json.loads(
        powerproof(f"train {command} channels.npz --steps 9 --out run --json").stdout
    )
    assert (summary["method"], summary["steps"]) == (command.split()[0], 9)
    applied = json.loads(powerproof("train apply run channels.npz -o p.npz --json").stdout)
    with np.load("p.npz") as written, np.load("channels.npz") as channels:
        rate = sum_rate(channels["gains"], written["powers"])
    assert applied["mean_rate"] == pytest.approx(rate.mean())


@pytest.mark.parametrize(
    ("trained", "applied", "on_off"),
    [
        ("", "", False),
        ("", "--on-off", True),
        ("--on-off", "", True),
        ("--on-off", "--soft", False),
    ],
)
def test_outputs_are_rounded_as_trained_unless_apply_is_told_otherwise(trained, applied, on_off):
    shown = powerproof(f"train ul channels.npz --steps 3 --out run {trained}").stdout
    assert ("on/off" in shown) == bool(trained)
    assert (
        "on/off" in powerproof(f"train apply run channels.npz -o p.npz {applied}").stdout
    ) == on_off
    with np.load("p.npz") as written:
        assert np.isin(written["powers"], [0, 1]).all() == on_off


def test_a_policy_keeps_its_objective_and_constraints_from_training_to_the_audit():
    aim = "--objective max-min --total-power 27dBm --min-rate 40kbit/s --bandwidth 2MHz"
    trained = json.loads(
        powerproof(f"train ul channels.npz --steps 5 --out run {aim} --json").stdout
    )
    applied = json.loads(powerproof("train apply run channels.npz -o p.npz --json").stdout)
    audited = json.loads(powerproof(f"audit channels.npz p.npz {aim} --json").stdout)
    for printed in trained, applied, audited:
        assert (printed["objective"], printed["unit"]) == ("max-min", "bit/s")
    assert min(trained["validation_value"], trained["baselines"]["full_power"]) >= 40e3
    assert 0 < trained["infeasible"] == 300 - applied["feasible_samples"] < 300
    assert (audited["feasible"], audited["infeasible_channels"]) == (True, trained["infeasible"])

    with np.load("p.npz") as written, np.load("channels.npz") as channels:
        least = 2e6 * link_rates(channels["gains"], written["powers"]).min(-1)
        assert written["powers"].sum(-1).max() <= 10**-0.3
        assert (written["feasible"] == (least >= 40e3)).all()
    assert applied["mean_value"] == pytest.approx(least[least >= 40e3].mean())
    assert audited["mean_value"] == pytest.approx(applied["mean_value"])
    shown = powerproof("train apply run channels.npz -o p.npz").stdout
    assert f"On {trained['infeasible']} of them its powers miss the minimum rates" in shown


def test_path_loss_in_a_foreign_file_with_labels_from_another():
    gains = models.device_to_device(4, 500, seed=0, side=100)
    np.save("loss.npy", -10 * np.log10(gains).transpose(0, 2, 1))
    described = "loss.npy --as loss-db --layout tx-rx --noise -102dBm --p-max 40dBm"
    powerproof(f"solve {described} --method greedy -o labels.npz")
    shown = powerproof(f"train ssl {described} --labels labels.npz --steps 200 --out run").stdout
    assert "The 400 labels have a mean of" in shown
    powerproof(f"train apply run/policy.safetensors {described} -o p.npz")
    noise = 10**-13.2
    with np.load("p.npz") as written:
        assert 9 < written["powers"].max() <= 10
        rate = sum_rate(gains, written["powers"], noise).mean()
    assert rate > 1.2 * sum_rate(gains, 10, noise).mean()


def test_a_killed_run_resumes_to_the_same_policy(folder):
    command = "train ssl channels.npz --labels wmmse --labelled 30 --out {} --steps {}"
    checkpoint = folder / "killed" / "checkpoint.safetensors"
    endless = [sys.executable, "-m", "powerproof", *command.format("killed", 10**9).split()]
    with subprocess.Popen(endless) as process:
        deadline = time.monotonic() + 300
        while not checkpoint.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        process.kill()
    steps = load_tensors(checkpoint, "checkpoint")[1]["step"] + 120
    for name in ("killed", "whole"):
        powerproof(command.format(name, steps))
    for file in ("policy.safetensors", "curve.csv"):
        assert (folder / "killed" / file).read_bytes() == (folder / "whole" / file).read_bytes()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sl channels.npz --labels wmse --out run", "Did you mean wmmse"),
        ("ul channels.npz --out channels.npz", "not a folder"),
        ("ul channels.npz --device cuda:99 --out run", "cuda:99"),
        ("apply run channels.npz -o p.npz", "there is no policy"),
        ("apply channels.npz channels.npz -o p.npz", "not a powerproof policy"),
        ("apply run channels.npz -o channels.npz", "also an input"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, message, folder):
    with pytest.raises(InputError, match=message):
        powerproof(f"train {command}")
    assert [path.name for path in folder.iterdir()] == ["channels.npz"]
