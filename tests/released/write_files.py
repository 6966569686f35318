"""Write one small file of each stored format, but for reports and certificates.

Run it with a release installed, as `python write_files.py FOLDER`, when that release has a new
format. `format_1` was written by commit bce2a13, and must never be written again.

`extended` holds the same runs taken further, and `applied.npz` what each policy chose.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from powerproof.numerics import duality, learners
from powerproof.numerics.files import read_channels

COMMANDS = (
    "channels rayleigh --users 3 --samples 12 --seed 0 --noise 0.5 --p-max 1,2,3 --weights 1,1,2"
    " -o channels.npz",
    "solve channels.npz --method optimum -o optimum.npz",
    "solve channels.npz --method wmmse -o wmmse.npz",
    "audit channels.npz wmmse.npz --labels --out audit",
)


def train_networks(steps: int, folder: Path) -> None:
    channels = read_channels("channels.npz")
    problem = channels.gains, channels.noise, channels.p_max, channels.weights
    torch.manual_seed(0)
    runs = {
        "dense": ("ssl", learners.DenseNetwork(3, (4, 4), "log"), {"labels": "wmmse"}),
        "equivariant": ("ul", learners.EquivariantNetwork(3, 1), {}),
        "custom": ("ul", nn.Sequential(nn.Flatten(), nn.Linear(9, 3), nn.Sigmoid()), {}),
    }
    for name, (method, network, options) in runs.items():
        options |= {"steps": steps, "log_every": 2, "batch_size": 8, "out": folder / name}
        learners.train(method, *problem, network=network, **options)


def train_primal_dual(steps: int, folder: Path) -> None:
    problems = {
        "capacity": (duality.capacity(2, 2), "policy-gradient"),
        "fairness": (duality.fairness(2, 2, min_rate=0.1), "autograd"),
    }
    for name, (problem, estimator) in problems.items():
        settings = duality.Settings(estimator=estimator, hidden=(3,))
        options = {"steps": steps, "samples": 400, "tolerance": 0.9, "log_every": 2}
        duality.train(problem, settings, **options, out=folder / name)


def apply_policies() -> None:
    channels = read_channels("channels.npz")
    problem = channels.gains, channels.noise, channels.p_max, channels.weights
    custom = nn.Sequential(nn.Flatten(), nn.Linear(9, 3), nn.Sigmoid())
    powers = {
        name: learners.load_policy(name, network).powers(*problem)
        for name, network in (("dense", None), ("equivariant", None), ("custom", custom))
    }
    for name, h in (
        ("capacity", channels.gains[:, 0, :2]),
        ("fairness", channels.gains[:, :2, :2]),
    ):
        powers[name] = duality.Policy.load(f"{name}/policy.safetensors").act(h)
    np.savez("applied.npz", **powers)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    for command in COMMANDS:
        subprocess.run([sys.executable, "-m", "powerproof", *command.split()], check=True)
    for steps, folder in ((4, Path()), (8, Path("extended"))):
        train_networks(steps, folder)
        train_primal_dual(steps, folder)
    apply_policies()
    for path in Path("extended").glob("*/*.safetensors"):
        path.unlink()
