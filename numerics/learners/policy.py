"""A trained network as a rule from channels to powers, and its file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from powerproof.errors import InputError
from powerproof.numerics.instances import instances
from powerproof.numerics.learners.architectures import (
    DenseNetwork,
    EquivariantNetwork,
    forward,
    on_device_of,
    predict,
    seeded,
)
from powerproof.numerics.learners.constraints import require_learnable
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.learners.scoring import usable_fractions
from powerproof.numerics.learners.units import normalised, pieces, snr_of
from powerproof.numerics.objectives import SUM_RATE, Objective
from powerproof.numerics.training.checkpoints import load_tensors, tensor_file
from powerproof.numerics.training.devices import device_named
from powerproof.numerics.training.threads import threads_for
from powerproof.outputs import write_tensor_file

POLICY = "policy.safetensors"


@dataclass(frozen=True)
class Policy:
    """A trained network, as a rule from channels to powers: `policy.powers(gains)`.

    Get one from `train(...).policy` or from `load_policy`. `save` writes it to a file.
    """

    network: nn.Module
    users: int
    """How many it was trained with. An equivariant network serves any number."""
    objective: Objective = SUM_RATE
    """What it was trained for. Its powers meet these constraints wherever any powers do."""

    def powers(
        self,
        gains: ArrayLike,
        noise: ArrayLike = 1,
        p_max: ArrayLike = 1,
        weights: ArrayLike = 1,
        *,
        on_off: bool | None = None,
    ) -> Any:
        """Powers within the limits, for one (K, K) matrix or a batch (N, K, K).

        `on_off` overrides the policy's own choice of whether to round.
        """
        channels = instances(gains, noise, p_max, weights)
        if channels.users != self.users and not isinstance(self.network, EquivariantNetwork):
            raise InputError(
                f"the policy was trained for {self.users} users, but the channels have "
                f"{channels.users}; only an equivariant network serves any number"
            )
        with threads_for(self.network):
            outputs = predict(self.network, normalised(channels))
        _require_fractions(outputs)
        objective = self.objective if on_off is None else replace(self.objective, on_off=on_off)
        require_learnable(objective)
        fractions = np.empty(outputs.shape)
        for rows in pieces(channels.samples, channels.users):
            snr, limits = snr_of(channels, rows), channels.p_max[rows]
            fractions[rows] = usable_fractions(objective, snr, limits, outputs[rows])
        return channels.as_given(fractions * channels.p_max)

    def save(self, path: Path | str) -> None:
        """Write the policy as a safetensors file. It replaces only a policy that we wrote."""
        write_tensor_file(Path(path), "policy", self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes."""
        record = {
            "users": self.users,
            "network": describe(self.network),
            "objective": self.objective.settings(),
        }
        return tensor_file("policy", self.network.state_dict(), record)


def load_policy(path: Path | str, network: nn.Module | None = None, device: str = "cpu") -> Policy:
    """Read a `Policy` from its file, or from a run's folder: `load_policy("run").powers(gains)`.

    A file holds no code. If it was trained from a module of your own, pass one as `network`.
    `device` is where the policy will run: "cpu", "cuda" or "cuda:N".
    """
    target = device_named(device)
    file = Path(path) / POLICY if Path(path).is_dir() else Path(path)
    weights, record = load_tensors(file, "policy")
    if network is None:
        network = _rebuild(file, record)
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        raise InputError(f"the weights in {file} do not fit {type(network).__name__}") from None
    try:
        objective = Objective(**record.get("objective", {}))
    except (TypeError, InputError):
        raise InputError(f"{file} is damaged: its objective is not one that we know") from None
    return Policy(network.to(target).eval(), record["users"], objective)


def describe(network: nn.Module) -> dict[str, Any]:
    """Enough to rebuild one of our networks, and to tell a user's from another."""
    if type(network) is DenseNetwork:
        return {"name": "dense", "widths": network.widths, "inputs": network.inputs}
    if type(network) is EquivariantNetwork:
        return {"name": "equivariant", "width": network.width, "rounds": len(network.rounds)}
    size = sum(parameter.numel() for parameter in network.parameters())
    return {"name": "custom", "class": type(network).__qualname__, "parameters": size}


def require_usable(network: nn.Module, samples: Samples) -> None:
    """Refuse a module that does not map amplitudes (B, K, K) to fractions (B, K)."""
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError("the network has no parameters to train")
    with torch.no_grad():
        arrays = (on_device_of(network, a) for a in (samples.amplitudes, samples.weights))
        output = forward(network.eval(), *arrays)
    if output.shape != samples.weights.shape:
        raise InputError(
            f"the network maps amplitudes of shape {samples.amplitudes.shape} to "
            f"{tuple(output.shape)}, not to {samples.weights.shape}"
        )
    _require_fractions(output.float().cpu().numpy())


def _require_fractions(fractions: Singles) -> None:
    outside = fractions[~((fractions >= 0) & (fractions <= 1))]
    if len(outside):
        hint = "; end it with a sigmoid" if np.isfinite(outside[0]) else ""
        raise InputError(
            f"the network must output fractions of the power limit, but gave {outside[0]:g}{hint}"
        )


def _rebuild(file: Path, record: dict[str, Any]) -> nn.Module:
    with seeded(0):
        match record.get("network"):
            case {"name": "dense", "widths": widths, "inputs": inputs}:
                return DenseNetwork(record["users"], widths, inputs)
            case {"name": "equivariant", "width": width, "rounds": rounds}:
                return EquivariantNetwork(width, rounds)
            case {"name": "custom", "class": name}:
                raise InputError(
                    f"{file} holds the weights of your own {name}; "
                    "load it in Python, with load_policy(path, network=...)"
                )
    raise InputError(f"{file} is damaged: it names no network")
